#include "net/pass.h"

#include "base/text.h"
#include "jws.h"

#include <openssl/hmac.h>

/* No JWT starts so, since that has only base64url before its first dot. */
static const char prefix[] = "pass:";

/* One that never expires is a resume key, so neither can stand in for the other. */
static void archive_pass(tw_archive *archive, int64_t *expires_ms, tw_login *login) {
    TW_ARCHIVE_WITHIN(archive, 1, *expires_ms, 0, INT64_MAX);
    TW_ARCHIVE_PART (part, archive, 2, true) tw_login_archive(part, login);
}

static char *sign(const tw_pass_secret *secret, int64_t expires_ms, tw_login login) {
    tw_buffer payload = {0};
    tw_archive archive = tw_archive_writer(&payload);
    archive_pass(&archive, &expires_ms, &login);
    char *text =
        tw_jws_sign((tw_bytes){secret->bytes, sizeof secret->bytes}, tw_buffer_bytes(&payload));
    tw_vec_clear(&payload);
    return text;
}

/* Leaves *login for the caller to clear, whatever happens. */
static bool unseal(const tw_pass_secret *secret, const char *text, int64_t *expires_ms,
                   tw_login *login) {
    tw_buffer payload = {0};
    tw_error unsigned_by_us;
    bool ours = tw_jws_open((tw_bytes){secret->bytes, sizeof secret->bytes}, text, &payload,
                            &unsigned_by_us) == TW_OK;
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&payload));
    if (ours) archive_pass(&archive, expires_ms, login);
    tw_vec_clear(&payload);
    return ours && !archive.problem;
}

tw_pass_secret tw_pass_derive(const tw_pass_secret *secret, tw_bytes other) {
    tw_pass_secret derived;
    tw_allocated(HMAC(EVP_sha256(), secret->bytes, sizeof secret->bytes, other.data, other.size,
                      derived.bytes, NULL));
    return derived;
}

char *tw_pass_make_key(const tw_pass_secret *secret, tw_login_id login, tw_role role) {
    return sign(secret, 0, (tw_login){.resumes = login, .role = role});
}

char *tw_pass_make(const tw_pass_secret *secret, const tw_login *login, int64_t now_ms) {
    char *sealed = sign(secret, now_ms + TW_PASS_LIFE_MS, *login);
    tw_buffer text = {0};
    tw_buffer_append(&text, prefix, strlen(prefix));
    tw_buffer_append(&text, sealed, strlen(sealed) + 1);
    free(sealed);
    return (char *)text.items;
}

bool tw_pass_is_meant(const char *ticket) {
    return tw_text_starts_with(ticket, prefix);
}

tw_status tw_pass_read_key(const tw_pass_secret *secret, const char *key, tw_login *out,
                           tw_error *err) {
    tw_login login = {0};
    int64_t expires_ms = 0;
    if (unseal(secret, key, &expires_ms, &login) && !expires_ms) {
        *out = login;
        return TW_OK;
    }
    tw_login_clear(&login);
    return tw_fail(err, TW_ERR_BLOCKED, "the resume key is not from this run of the server");
}

tw_status tw_pass_read(const tw_pass_secret *secrets, size_t count, const char *pass,
                       int64_t now_ms, tw_login *out, tw_error *err) {
    tw_login login = {0};
    int64_t expires_ms = 0;
    bool ours = false;
    for (size_t i = 0; i < count && !ours && tw_pass_is_meant(pass); i++) {
        tw_login_clear(&login);
        ours = unseal(&secrets[i], pass + strlen(prefix), &expires_ms, &login);
    }
    if (ours && now_ms < expires_ms) {
        *out = login;
        return TW_OK;
    }
    tw_login_clear(&login);
    return tw_fail(err, TW_ERR_BLOCKED, "the ticket %s",
                   ours ? "has expired" : "is not from this cluster, or its nodes' secrets differ");
}
