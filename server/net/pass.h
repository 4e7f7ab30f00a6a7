/* What a server signs for its own clients: resume keys, and the passes that a cluster's nodes
 * redirect them with. Either says all that it stands for, so there is no table of them. Any thread
 * may call. */
#pragma once
#include "base/error.h"
#include "world/login.h"

enum { TW_PASS_SECRET_BYTES = 32, TW_PASS_LIFE_MS = 30 * 1000 };

typedef struct {
    uint8_t bytes[TW_PASS_SECRET_BYTES];
} tw_pass_secret;

/* A secret that cannot be had without both of these. The second may be empty. */
tw_pass_secret tw_pass_derive(const tw_pass_secret *secret, tw_bytes other);

/* The caller frees the text of each. A key is the same each time that it is made. */
char *tw_pass_make_key(const tw_pass_secret *secret, tw_login_id login, tw_role role);
char *tw_pass_make(const tw_pass_secret *secret, const tw_login *login, int64_t now_ms);

/* Whether the ticket in a Hello claims to be a pass, and not one from the game's backend. */
bool tw_pass_is_meant(const char *ticket);

/* The caller owns the login. A pass may be signed with any of the secrets; whether it has been
 * used is not checked here. */
tw_status tw_pass_read_key(const tw_pass_secret *secret, const char *key, tw_login *out,
                           tw_error *err);
tw_status tw_pass_read(const tw_pass_secret *secrets, size_t count, const char *pass,
                       int64_t now_ms, tw_login *out, tw_error *err);
