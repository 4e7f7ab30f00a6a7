/* Writing a commit to a shared database: thousands of rows to a statement, and exactly once. */
#pragma once
#include "store/commit.h"

/* `number` must rise with each commit of the writer that has that `identity`. A commit that is
 * found to have been written already succeeds, and none of it is run again. */
tw_status tw_bulk_write(tw_database *database, const char *identity, int64_t number,
                        const tw_commit *commit, tw_error *err);

/* Only a commit's changes, within a transaction. */
tw_status tw_bulk_apply(tw_database *database, const tw_commit *commit, tw_error *err);

/* Forgets the numbers of writers that have long been silent. */
tw_status tw_bulk_tidy(tw_database *database, tw_error *err);
