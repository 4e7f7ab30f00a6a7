/* Idempotency keys across nodes. A call cannot be undone once it has run, so a node reserves its
 * key first, and the commit that holds the change holds the receipt too. */
#pragma once
#include "control/receipts.h"
#include "store/commit.h"

/* Makes the table of reservations, if need be. */
tw_status tw_keys_prepare(tw_database *database, tw_error *err);

typedef struct {
    bool is_ours;       /* The call may run, if it does so at once. */
    tw_receipt receipt; /* If it has an answer, which the caller then owns, the call has run. */
} tw_reservation;

/* If that gives neither, another node is running the call: try again. A reservation that brings no
 * receipt ends with its session, or after twice its lease. */
tw_status tw_keys_reserve(tw_database *database, int64_t session, uint64_t key, tw_reservation *out,
                          tw_error *err);

/* Gives up a reservation whose call is not to run here after all. */
tw_status tw_keys_release(tw_database *database, int64_t session, uint64_t key, tw_error *err);

/* Adds the unsaved receipts to a commit, which is fenced if another node has one of their keys. */
void tw_keys_write(tw_commit *commit, int64_t session, tw_receipts *receipts);

/* Forgets the oldest keys, down to the limits of control/receipts.h. */
tw_status tw_keys_tidy(tw_database *database, tw_error *err);
