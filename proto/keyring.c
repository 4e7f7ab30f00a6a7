#include "keyring.h"

#include "base/text_file.h"

#include <ctype.h>

enum { MAX_FILE_BYTES = 1 << 14 };

static tw_bytes trim(const uint8_t *start, const uint8_t *end) {
    while (start < end && isspace(*start)) start++;
    while (start < end && isspace(end[-1])) end--;
    return (tw_bytes){start, (size_t)(end - start)};
}

static tw_status split(tw_keyring *keyring, const char *source, tw_error *err) {
    tw_vec_push(&keyring->text, '\n');
    const uint8_t *start = keyring->text.items, *last = start + keyring->text.count;
    for (tw_place place = {source, 1}; start < last; place.line++) {
        const uint8_t *end = memchr(start, '\n', (size_t)(last - start));
        tw_bytes secret = trim(start, end);
        start = end + 1;
        if (!secret.size) continue;
        /* Taken for a secret, a comment would let in whoever could guess it. */
        if (*secret.data == '#')
            return tw_fail_at(err, TW_ERR_FORMAT, place,
                              "there can be no comments, and no secret may start with #");
        if (secret.size < TW_SECRET_MIN_BYTES)
            return tw_fail_at(err, TW_ERR_FORMAT, place,
                              "a secret needs at least %d bytes; `openssl rand -hex 32` makes one",
                              TW_SECRET_MIN_BYTES);
        if (keyring->count == TW_KEYRING_MAX_SECRETS)
            return tw_fail_at(err, TW_ERR_LIMIT, place, "there may be at most %d secrets",
                              TW_KEYRING_MAX_SECRETS);
        keyring->secrets[keyring->count++] = secret;
    }
    if (keyring->count) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, ((tw_place){source, 0}), "there is no secret in it");
}

tw_status tw_keyring_load(const char *path, tw_keyring *out, tw_error *err) {
    tw_keyring keyring = {0};
    const char *variable = getenv(TW_SECRET_VARIABLE);
    tw_status status = TW_OK;
    if (*path) {
        status = tw_text_file_read(path, MAX_FILE_BYTES, &keyring.text, err);
        if (status == TW_OK) status = split(&keyring, path, err);
    } else if (variable) {
        tw_buffer_append(&keyring.text, variable, strlen(variable));
        status = split(&keyring, TW_SECRET_VARIABLE, err);
    }
    if (status == TW_OK)
        *out = keyring;
    else
        tw_keyring_clear(&keyring);
    return status;
}

void tw_keyring_clear(tw_keyring *keyring) {
    if (keyring->text.items) explicit_bzero(keyring->text.items, keyring->text.count);
    tw_vec_clear(&keyring->text);
    *keyring = (tw_keyring){0};
}
