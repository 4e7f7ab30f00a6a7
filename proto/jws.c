#include "jws.h"

#include <cjose/cjose.h>

#define ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

enum { SIGNATURE_CHARACTERS = 43 };

static cjose_jwk_t *make_key(tw_bytes key) {
    return tw_allocated(cjose_jwk_create_oct_spec(key.data, key.size, NULL));
}

char *tw_jws_sign(tw_bytes key, tw_bytes payload) {
    cjose_jwk_t *jwk = make_key(key);
    cjose_header_t *header = tw_allocated(cjose_header_new(NULL));
    cjose_header_set(header, CJOSE_HDR_ALG, CJOSE_HDR_ALG_HS256, NULL);
    cjose_header_set(header, "typ", "JWT", NULL);
    cjose_jws_t *jws = tw_allocated(cjose_jws_sign(jwk, header, payload.data, payload.size, NULL));
    const char *compact = NULL;
    cjose_jws_export(jws, &compact, NULL);
    char *text = tw_strdup(tw_allocated((char *)compact));
    cjose_jws_release(jws);
    cjose_header_release(header);
    cjose_jwk_release(jwk);
    return text;
}

/* Three parts of unpadded base64url, with dots between. */
static bool is_compact(const char *text) {
    for (const char *ending = "..";; ending++) {
        size_t length = strspn(text, ALPHABET);
        if (!length || length % 4 == 1 || text[length] != *ending) return false;
        if (!*ending) return true;
        text += length + 1;
    }
}

static tw_status verify(cjose_jws_t *jws, tw_bytes key, const char *signature, tw_error *err) {
    cjose_header_t *header = cjose_jws_get_protected(jws);
    const char *algorithm = cjose_header_get(header, CJOSE_HDR_ALG, NULL);
    if (!algorithm || strcmp(algorithm, CJOSE_HDR_ALG_HS256) != 0 ||
        strlen(signature) != SIGNATURE_CHARACTERS)
        return tw_fail(err, TW_ERR_FORMAT, "is not signed with HS256");
    char *extensions = cjose_header_get_raw(header, "crit", NULL);
    if (extensions) {
        free(extensions);
        return tw_fail(err, TW_ERR_FORMAT, "has a crit header, and no extension is known here");
    }
    cjose_jwk_t *jwk = make_key(key);
    bool genuine = cjose_jws_verify(jws, jwk, NULL);
    cjose_jwk_release(jwk);
    return genuine ? TW_OK : tw_fail(err, TW_ERR_BLOCKED, "has a wrong signature");
}

tw_status tw_jws_open(tw_bytes key, const char *text, tw_buffer *payload, tw_error *err) {
    size_t length = strlen(text);
    if (length > TW_JWS_MAX_BYTES)
        return tw_fail(err, TW_ERR_FORMAT, "is longer than %d bytes", TW_JWS_MAX_BYTES);
    cjose_err cause;
    cjose_jws_t *jws = is_compact(text) ? cjose_jws_import(text, length, &cause) : NULL;
    if (!jws) return tw_fail(err, TW_ERR_FORMAT, "is not a JWT signed with HS256");
    tw_status status = verify(jws, key, strrchr(text, '.') + 1, err);
    uint8_t *data;
    size_t size;
    if (status == TW_OK && cjose_jws_get_plaintext(jws, &data, &size, NULL))
        tw_buffer_append(payload, data, size);
    cjose_jws_release(jws);
    return status;
}
