#include "ticket.h"

#include "base/random.h"
#include "base/text.h"
#include "jws.h"
#include "wire.h"

#include <inttypes.h>
#include <math.h>
#include <uv.h>

enum {
    MAX_KEY_BYTES = 255,
    MAX_GUILD_BYTES = 64,
    SKEW_MS = 30 * 1000, /* How far the backend's clock may be ahead. */
};

static const char *const roles[] = {"player", "watcher", "admin"};

tw_status tw_ticket_find_role(const char *name, Tileward__Role *out, tw_error *err) {
    for (size_t i = 0; i < TW_COUNT(roles); i++) {
        if (name && strcmp(name, roles[i]) != 0) continue;
        *out = (Tileward__Role)i;
        return TW_OK;
    }
    return tw_fail(err, TW_ERR_ARGUMENT, "the ticket's role must be player, watcher or admin");
}

static tw_status check_text(const char *claim, const char *text, size_t limit_bytes,
                            tw_error *err) {
    if (!text || (strlen(text) <= limit_bytes && tw_text_is_plain(text))) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT,
                   "the ticket's %s must be up to %zu bytes of UTF-8, with no control character",
                   claim, limit_bytes);
}

static tw_status check_texts(const tw_ticket *ticket, tw_error *err) {
    if (!ticket->account || !*ticket->account)
        return tw_fail(err, TW_ERR_ARGUMENT, "the ticket has no sub");
    TW_TRY(check_text("sub", ticket->account, MAX_KEY_BYTES, err));
    TW_TRY(check_text("name", ticket->name, TW_NAME_MAX_BYTES, err));
    TW_TRY(check_text("guild", ticket->guild, MAX_GUILD_BYTES, err));
    return check_text("map", ticket->map, MAX_KEY_BYTES, err);
}

tw_status tw_ticket_sign(const tw_ticket *ticket, const char *audience, const tw_keyring *keyring,
                         char **out, tw_error *err) {
    TW_TRY(check_texts(ticket, err));
    TW_TRY(check_text("aud", audience, MAX_KEY_BYTES, err));
    uint64_t chance;
    int failure = uv_random(NULL, NULL, &chance, sizeof chance, 0, NULL);
    if (failure) return tw_fail(err, TW_ERR_SYSTEM, "no randomness: %s", uv_strerror(failure));
    char id[17];
    tw_text_format(id, sizeof id, "%016" PRIx64, chance);
    json_t *claims =
        json_pack("{s:s, s:s*, s:s*, s:s*, s:s*, s:s, s:I, s:s}", "sub", ticket->account, "name",
                  ticket->name, "guild", ticket->guild, "role",
                  ticket->role ? roles[ticket->role] : NULL, "map", ticket->map, "aud", audience,
                  "exp", (json_int_t)(ticket->expires_ms / 1000), "jti", id);
    char *payload = tw_allocated(json_dumps(claims, JSON_COMPACT));
    *out = tw_jws_sign(keyring->secrets[0], (tw_bytes){(uint8_t *)payload, strlen(payload)});
    free(payload);
    json_decref(claims);
    return TW_OK;
}

static tw_status open_claims(const char *text, const tw_keyring *keyring, json_t **out,
                             tw_error *err) {
    if (!keyring->count) return tw_fail(err, TW_ERR_BLOCKED, "the server takes no tickets");
    tw_buffer payload = {0};
    tw_status status = TW_ERR_BLOCKED;
    for (size_t i = 0; i < keyring->count && status == TW_ERR_BLOCKED; i++)
        status = tw_jws_open(keyring->secrets[i], text, &payload, err);
    if (status != TW_OK) return tw_fail(err, status, "the ticket %s", err->message);
    json_t *claims = json_loadb((const char *)payload.items, payload.count,
                                JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
    tw_vec_clear(&payload);
    if (!json_is_object(claims)) {
        json_decref(claims);
        return tw_fail(err, TW_ERR_FORMAT, "the ticket's claims are not a JSON object");
    }
    *out = claims;
    return TW_OK;
}

static bool is_text(const json_t *value, const char *text) {
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static tw_status check_audience(const json_t *claims, const char *audience, tw_error *err) {
    const json_t *claim = json_object_get(claims, "aud");
    bool ours = is_text(claim, audience);
    for (size_t i = 0; i < json_array_size(claim); i++)
        ours |= is_text(json_array_get(claim, i), audience);
    return ours ? TW_OK : tw_fail(err, TW_ERR_BLOCKED, "the ticket's aud is not this server's");
}

static tw_status read_times(const json_t *claims, const tw_ticket_terms *terms, int64_t *expires_ms,
                            tw_error *err) {
    const json_t *expiry = json_object_get(claims, "exp"), *start = json_object_get(claims, "nbf");
    if (!json_is_number(expiry) || (start && !json_is_number(start)))
        return tw_fail(err, TW_ERR_FORMAT, "the ticket's exp, and any nbf, must be in seconds");
    double until_ms = json_number_value(expiry) * 1000, now_ms = (double)terms->now_ms;
    if (until_ms <= now_ms) return tw_fail(err, TW_ERR_BLOCKED, "the ticket has expired");
    if (until_ms > now_ms + (double)(terms->longest_ms + SKEW_MS))
        return tw_fail(err, TW_ERR_BLOCKED, "the ticket's exp is more than %" PRId64 " s away",
                       terms->longest_ms / 1000);
    if (json_number_value(start) * 1000 > now_ms + SKEW_MS)
        return tw_fail(err, TW_ERR_BLOCKED, "the ticket is not valid yet");
    *expires_ms = (int64_t)ceil(until_ms);
    return TW_OK;
}

static uint64_t digest_of(const char *text, size_t length) {
    uint64_t digest = length;
    for (size_t i = 0; i < length; i++) digest = tw_mix(digest + (uint8_t)text[i]);
    return digest;
}

static tw_status read_claims(const char *text, const tw_ticket_terms *terms, tw_ticket *ticket,
                             tw_error *err) {
    TW_TRY(check_audience(ticket->claims, terms->audience, err));
    TW_TRY(read_times(ticket->claims, terms, &ticket->expires_ms, err));
    const char *role, *id;
    const struct {
        const char *claim, **text;
    } texts[] = {{"sub", &ticket->account}, {"name", &ticket->name}, {"guild", &ticket->guild},
                 {"map", &ticket->map},     {"role", &role},         {"jti", &id}};
    for (size_t i = 0; i < TW_COUNT(texts); i++) {
        const json_t *value = json_object_get(ticket->claims, texts[i].claim);
        *texts[i].text = json_string_value(value);
        if (value && !json_is_string(value) && !json_is_null(value))
            return tw_fail(err, TW_ERR_FORMAT, "the ticket's %s must be a string", texts[i].claim);
    }
    /* Anyone can respell a signature, whose last character has spare bits; but not what it signs.
     */
    ticket->digest = id && *id ? digest_of(id, strlen(id))
                               : digest_of(text, (size_t)(strrchr(text, '.') - text));
    TW_TRY(check_texts(ticket, err));
    return tw_ticket_find_role(role, &ticket->role, err);
}

tw_status tw_ticket_read(const char *text, const tw_keyring *keyring, const tw_ticket_terms *terms,
                         tw_ticket *out, tw_error *err) {
    tw_ticket ticket = {0};
    TW_TRY(open_claims(text, keyring, &ticket.claims, err));
    tw_status status = read_claims(text, terms, &ticket, err);
    if (status == TW_OK)
        *out = ticket;
    else
        json_decref(ticket.claims);
    return status;
}
