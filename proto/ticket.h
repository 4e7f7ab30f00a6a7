/* Tickets: the JWTs by which a game's backend lets a player in. See docs/tickets.md. Any thread may
 * call, and no message quotes a ticket. */
#pragma once
#include "keyring.h"
#include "tileward.pb-c.h"

#include <jansson.h>

/* Of the texts, all but the first may be NULL. */
typedef struct {
    const char *account, *name, *guild, *map;
    Tileward__Role role;
    int64_t expires_ms; /* Since 1970 in UTC. */

    /* Set by reading. */
    uint64_t digest; /* The same for all spellings of a ticket, and for all with its `jti`. */
    json_t *claims;  /* Holds the texts. The caller releases it. */
} tw_ticket;

/* What a server asks of a ticket. */
typedef struct {
    const char *audience;
    int64_t now_ms, longest_ms;
} tw_ticket_terms;

/* Signs with the first secret, adding a random `jti`. The caller frees the result. Fails with
 * TW_ERR_ARGUMENT if no server would take one of the texts. */
tw_status tw_ticket_sign(const tw_ticket *ticket, const char *audience, const tw_keyring *keyring,
                         char **out, tw_error *err);

/* Checks all but whether it has been used. */
tw_status tw_ticket_read(const char *text, const tw_keyring *keyring, const tw_ticket_terms *terms,
                         tw_ticket *out, tw_error *err);

/* NULL is a player. */
tw_status tw_ticket_find_role(const char *name, Tileward__Role *out, tw_error *err);
