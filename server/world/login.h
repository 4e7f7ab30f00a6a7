/* Who is asking to play. Its ticket or resume key has been checked already, and is not here. */
#pragma once
#include "base/host.h"
#include "world/types.h"

typedef enum { TW_ROLE_PLAYER, TW_ROLE_WATCHER, TW_ROLE_ADMIN } tw_role;

const char *tw_role_name(tw_role role);
tw_rights tw_role_rights(tw_role role);

/* Names that start so are the server's to give, and it gives them to guests alone. */
#define TW_GUEST_PREFIX "guest-"

/* Both ignore case, Unicode form and characters that are not seen. */
bool tw_login_is_guest_name(const char *name);
tw_name tw_login_name_key(const char *name);

/* Tells a login from all others, however many seats it has resumed in. Never 0. */
typedef uint64_t tw_login_id;

static inline tw_login_id tw_login_id_of(tw_seat seat) {
    return (uint64_t)seat.serial << 32 | seat.index;
}

/* What tells a ticket from others. It is of no use for logging in. */
typedef struct {
    uint64_t digest;
    int64_t expires_ms; /* Since 1970 in UTC. */
} tw_stub;

/* It owns its texts, any of which may be NULL. Zeroed, it is a guest with no name. */
typedef struct {
    char *name, *map;
    char *account; /* Only with a ticket, as are the next three. */
    char *guild;   /* NULL leaves the account's as it is, and "" means none. */
    tw_role role;
    tw_stub stub;
    tw_login_id resumes; /* If this is not 0, only `host` matters besides. */
    tw_host host;
    tw_login_id id; /* If this is 0, it goes by its seat. */

    /* Set by a cluster's node. Then the rest is filled in even if it resumes. */
    tw_player_id player;
    bool returns; /* The player has not left the game, though it may be on no map. */
} tw_login;

static inline tw_login_id tw_login_id_in(const tw_login *login, tw_seat seat) {
    return login->resumes ? login->resumes : login->id ? login->id : tw_login_id_of(seat);
}

tw_login tw_login_copy(const tw_login *login);
void tw_login_clear(tw_login *login);

/* Each takes up a whole archive or part. */
void tw_login_archive(tw_archive *archive, tw_login *login);
void tw_stub_archive(tw_archive *archive, tw_stub *stub);
