/* Sessions and leases as rows, timed by the database's clock.
 *
 * A node holds its leases for as long as its session's row is there. That row is deleted once it
 * has expired, and every commit locks it against deletion and checks that it has not. So a commit
 * is either written before its maps are free, or never. */
#pragma once
#include "store/commit.h"

#include <jansson.h>

#define TW_LEASE_LISTEN "LISTEN tileward_leases"
#define TW_LEASE_NOTIFY "NOTIFY tileward_leases"

enum { TW_INSTANCE_NUMBERS_AT_ONCE = 10000 };

typedef struct {
    const char *name, *address, *websocket;
    const char *identity; /* That of the store which its commits go through. */
    uint32_t lease_ms;
    const json_t *maps;   /* A list of names, each of which gets a lease if it has none. */
    const json_t *offers; /* As in tw_node. */
    /* The first node ever to join starts the cluster's counters from these, and gives a lease to
     * each saved map and instance. */
    uint64_t clock_us, last_instance_number;
} tw_candidate;

typedef struct {
    int64_t session;
    uint64_t last_instance_number; /* The block after this one is the node's. */
    int64_t namesake_expires_us;   /* If there is no session: when that which has the name ends. */
} tw_entrance;

tw_status tw_lease_join(tw_database *database, const tw_candidate *candidate, tw_entrance *out,
                        tw_error *err);

/* Fails with TW_ERR_BLOCKED if the session is over. */
tw_status tw_lease_renew(tw_database *database, int64_t session, bool draining, uint32_t players,
                         tw_error *err);

/* Ends this session, which may be 0, and all that have expired; so their maps are free. */
tw_status tw_lease_reap(tw_database *database, int64_t session, tw_error *err);

/* Zeroed, nothing has been read. */
typedef struct {
    json_t *rows;     /* For tw_directory_init. The reader owns a reference. */
    char digest[33];  /* Of what seldom changes, which is sent again only if it has. */
    int64_t clock_us; /* The game's. */
} tw_survey;

/* Brings it up to date, with a new object for `rows`. */
tw_status tw_lease_survey(tw_database *database, tw_survey *survey, tw_error *err);

/* What a node may do at any time, each with its arguments. */
typedef enum {
    TW_ERRAND_REAP,
    TW_ERRAND_TAKE,    /* A list of the `map`, `epoch` and any `heir` of leases that were free. */
    TW_ERRAND_OFFER,   /* The node's offers. */
    TW_ERRAND_RESERVE, /* Yields the number before a new block of instances' numbers. */
    TW_ERRAND_PIN,     /* A `map` and its `heir`. Yields whether there is such a map. */
    TW_ERRAND_ADD,     /* A `map` and its `origin`. Yields whether it has been taken. */
    TW_ERRAND_DROP, /* A `map` and whether to `forget` it. Yields whether it was free, and is gone.
                     */
} tw_lease_errand;

tw_status tw_lease_run(tw_database *database, tw_lease_errand errand, int64_t session,
                       const char *arguments, int64_t *out, tw_error *err);

/* What a commit does to leases, in this order. Each is a list, or NULL. */
typedef enum {
    TW_LEASES_HELD,     /* `map` and `epoch`: unless the node has all of these, it is fenced. */
    TW_LEASES_OPENED,   /* `map` and `fingerprint`. */
    TW_LEASES_RELEASED, /* `map`. */
    TW_LEASES_ENDED,    /* `map`: its lease is deleted. */
    TW_LEASES_CLAIMED,  /* `map`, `origin` and `instance`: it is the node's, if the name is free. */
    TW_LEASES_CONDEMNED, /* `map`: an instance, which its holder is to end. */
    TW_LEASE_CHANGE_COUNT
} tw_lease_change;

/* Fences the commit, and adds those changes. Takes over the lists. Returns whether it
 * changes any lease. */
bool tw_lease_fence(tw_commit *commit, int64_t session, json_t *lists[TW_LEASE_CHANGE_COUNT]);
