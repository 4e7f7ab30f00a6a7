/* Who may come in: limits by address, guests, tickets and resume keys. Any thread may call. */
#pragma once
#include "http/proxy.h"
#include "net/pass.h"
#include "ticket.h"
#include "world/login.h"

typedef struct {
    enum tw_guest_policy { TW_GUESTS_NEVER, TW_GUESTS_LOCAL, TW_GUESTS_ALWAYS } guests;
    const char *audience;
    uint32_t longest_ticket_s;
    uint32_t grace_ms;
    uint32_t connections_per_address, connects_per_address_s;
} tw_door_config;

typedef struct tw_door tw_door;

/* Copies the config. The door starts with no secrets. */
tw_status tw_door_create(const tw_door_config *config, tw_door **out, tw_error *err);
void tw_door_destroy(tw_door *door);

/* Takes over the keyring, in place of the last. */
void tw_door_set_keyring(tw_door *door, tw_keyring keyring);
size_t tw_door_secret_count(tw_door *door);

/* Makes it a door of the cluster that has this secret, whose resume keys it then takes; and
 * the passes of those of its doors that sign tickets with a secret of this one's keyring. */
void tw_door_join_cluster(tw_door *door, const tw_pass_secret *secret);

/* A pass to any of the cluster's doors, for one use. It stands for the login's ticket if that is
 * `unspent`. The caller frees it. */
char *tw_door_make_pass(tw_door *door, const tw_login *login, bool unspent);

bool tw_door_takes_guests(const tw_door *door);

/* Counts a new connection and gives NULL; or gives, as constant text, the limit that forbids it.
 * This machine has no limit, and nor has a proxy until it says whom it speaks for. */
const char *tw_door_enter(tw_door *door, tw_peer peer, uint64_t now_ms);

/* For each connection that was counted, once it has closed. */
void tw_door_exit(tw_door *door, tw_peer peer);

/* Finds who a client is, and sets the role, grace_ms and resume_key of its Welcome. The caller owns
 * the login and that key. The Hello's name must be plain. */
tw_status tw_door_identify(tw_door *door, const Tileward__Hello *hello, tw_peer peer, tw_seat seat,
                           tw_login *login, Tileward__Welcome *welcome, tw_error *err);
