/* A client's hold on a server, or on a cluster of them: when a connection is to be given up, and
 * where, when and with what papers to make the next. docs/protocol.md gives the rules. */
#pragma once
#include "base/error.h"
#include "base/random.h"
#include "wire.h"

typedef struct {
    const char *name, *map; /* Either may be NULL. */
    const char *ticket;     /* NULL for a guest. */
    /* Servers to try, ending with NULL; the caller connects to the first. May be NULL. */
    const char *const *addresses;
    bool websocket; /* They are URLs, and so nodes' URLs are wanted too. */
} tw_tether_config;

/* Each return to the game is a handoff if it began with a redirect and no connection was lost on
 * the way, and otherwise a resume. A resume in a cluster is also a failover. */
typedef struct {
    uint64_t redirects, handoffs, resumes, failovers;
    uint64_t gap_us; /* Of the last return, from frame to frame or from leaving the map. */
} tw_tether_tally;

/* Something to show in a Hello. */
typedef struct {
    enum { TW_PAPER_FIRST, TW_PAPER_PASS, TW_PAPER_KEY } kind;
    char *text; /* A guest's first is NULL. */
} tw_tether_paper;

/* Others may read the first three members. */
typedef struct {
    char *address;  /* Of this connection; "" for the first, if the config gave none. */
    bool clustered; /* A server has shown itself to be a node. */
    tw_tether_tally tally;

    char *name, *map;
    bool websocket;
    TW_VEC(tw_tether_paper)
    papers;                   /* The last is shown, until it is refused. With none, it is over. */
    char *offered_key;        /* From a Welcome that no Reset has followed yet. */
    TW_VEC(char *) addresses; /* Those that were given, and then the cluster's. */
    size_t given, turn;
    char *shunned; /* The last that failed. */
    uint64_t shunned_until_us, strays_until_us;

    enum { TW_TETHER_BROKEN, TW_TETHER_SENT_AWAY, TW_TETHER_REDIRECTED, TW_TETHER_REFUSED } ending;
    bool inside, has_been_in, away, handing_off;
    uint32_t tries, hops; /* Since it was last in; and redirects in a row. */
    uint64_t grace_us, heard_us, polled_us, lost_us, gap_from_us;
    tw_random random;
} tw_tether;

/* Copies the config. */
void tw_tether_init(tw_tether *tether, const tw_tether_config *config, uint64_t now_us);
void tw_tether_clear(tw_tether *tether);

/* Fills in who the client is. The texts last until the next call that changes the tether. */
void tw_tether_introduce(const tw_tether *tether, Tileward__Hello *hello);

/* Call when any bytes arrive, and then with each message. The latter fails on a Goodbye. */
void tw_tether_hear(tw_tether *tether, uint64_t now_us);
tw_status tw_tether_take(tw_tether *tether, const Tileward__Glance *message, uint64_t now_us,
                         tw_error *err);

/* Fails if the server has been silent for too long. Time between calls that are over a second apart
 * does not count, since what was said meanwhile may have yet to be read. */
tw_status tw_tether_poll(tw_tether *tether, uint64_t now_us, tw_error *err);

/* A frame is overdue. A server that is alive but has none to send will answer a Ping. */
bool tw_tether_is_quiet(const tw_tether *tether, uint64_t now_us);

/* The connection is over. False if all is; otherwise connect to `address` after *wait_us. */
bool tw_tether_retry(tw_tether *tether, uint64_t now_us, uint64_t *wait_us);

/* There is to be no other connection. */
void tw_tether_end(tw_tether *tether);
