/* Writing a commit to a shared database: thousands of rows to a statement, and exactly once. */
#pragma once
#include "store/commit.h"

typedef struct {
    const char *identity;
    int64_t number;  /* Of the commit in hand. It must rise with each. */
    int64_t written; /* Of the last that succeeded. */
} tw_bulk_writer;

/* A commit that is found to have been written already succeeds, and none of it is run again. Fails
 * with TW_ERR_BLOCKED if the database lacks an earlier one, on which this one builds. */
tw_status tw_bulk_write(tw_database *database, tw_bulk_writer *writer, const tw_commit *commit,
                        tw_error *err);

/* Only a commit's changes, within a transaction. */
tw_status tw_bulk_apply(tw_database *database, const tw_commit *commit, tw_error *err);

/* Forgets the numbers of writers that have long been gone. */
tw_status tw_bulk_tidy(tw_database *database, tw_error *err);
