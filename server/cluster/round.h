/* One visit to the tables of players.h, with all that a node has to ask of them just then. What it
 * writes is one transaction, which fails if the node's session has ended. */
#pragma once
#include "cluster/players.h"

enum { TW_ROUND_MOST = 256 }; /* Of claims, of looks, and of strays. */

/* The lists are the round's own, but not the petitions. */
typedef struct {
    int64_t session, watch_ms;
    tw_petitions claims, looks; /* In that order. */
    bool reserves, sweeps;
    tw_login_ids watchers; /* To keep, if it sweeps. */

    /* Unless it has `written`, a claim that has `won` may have, or not, and no ids are reserved. */
    bool written, looked;
    int64_t first_id;
    tw_login_ids strays, replaced_watchers;
} tw_round;

/* For a tw_job's `run`, with a round at the start of its context. */
tw_status tw_round_run(tw_database *database, void *round, tw_error *err);

void tw_round_clear(tw_round *round);
