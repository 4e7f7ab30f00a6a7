/* Queries off the main thread. A clerk is a thread with a connection of its own, which runs jobs
 * one at a time, in order, and connects again whenever it must. Its store owns it.
 * Call only from the thread that opened the store. */
#pragma once
#include "store/sql.h"
#include "store/store.h"

typedef struct tw_clerk tw_clerk;

typedef struct {
    /* On the clerk's thread, outside any transaction. It is not tried again if it fails. */
    tw_status (*run)(tw_database *database, void *context, tw_error *err);
    /* Optional. A later tw_store_poll calls it with what `run` gave. It may start jobs, but must
     * not close the store. */
    void (*done)(void *context, tw_status status, const tw_error *err);
    /* Optional. Called after `done`, or in its place if the store is closed first. */
    void (*release)(void *context);
    void *context; /* The clerk's to use from now until `done`. */
} tw_job;

/* `patience_ms` is how long the database may leave a statement unanswered; 0 for the default. */
tw_status tw_clerk_create(tw_store *store, int patience_ms, tw_clerk **out, tw_error *err);

void tw_clerk_run(tw_clerk *clerk, tw_job job);

/* Gives the clerk its one standing job. That is run at once; then `period_ms` after each run
 * began, or sooner if it is prompted; but never again before its `done` has returned, so the two
 * may share their context without a lock. It is released when the store is closed.
 *
 * `listen` is NULL, or a LISTEN statement in constant text. A notification prompts the job, and so
 * does a break in the connection, so none is missed. */
void tw_clerk_repeat(tw_clerk *clerk, tw_job job, int period_ms, const char *listen);

/* Has the standing job begin a run as soon as it can. */
void tw_clerk_prompt(tw_clerk *clerk);
