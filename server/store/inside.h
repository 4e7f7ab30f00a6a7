/* The inside of a store, for its own files. */
#pragma once
#include "base/histogram.h"
#include "store/bulk.h"
#include "store/clerk.h"
#include "store/driver.h"
#include "store/held.h"

#include <uv.h>

typedef TW_VEC(struct tw_fetch *) tw_fetch_list;

struct tw_store {
    tw_claim *claim;
    tw_database *writer; /* The store's thread has this one, and its owner the other. */
    tw_database *reader;
    int64_t commits;         /* Ever, unless it is shared. The store's thread counts. */
    tw_bulk_writer progress; /* What that thread counts if it is. */
    void (*wake)(void *context);
    void *wake_context;

    /* The owner's alone. */
    tw_commit *submitted; /* Until it is known to be written. */
    tw_store_state state;
    tw_error failure;
    tw_histogram durations;
    TW_VEC(tw_clerk *) clerks;
    tw_holdings held;

    uv_thread_t thread;
    bool started;
    uv_mutex_t lock;
    uv_cond_t changed;
    struct {
        const tw_commit *unwritten;
        int64_t number;
        uint64_t due_ns, duration_ns, failures;
        bool failing, fenced, closing;
        tw_error failure;
        tw_fetch_list asked, fetched;
    } shared; /* Under the lock. */
};

tw_status tw_store_start_thread(uv_thread_t *thread, void (*run)(void *context), void *context,
                                tw_error *err);

/* Calls the `done` of each job that has been run. */
void tw_clerk_deliver(tw_clerk *clerk);

/* The first breaks off its work, and the second waits for that. */
void tw_clerk_stop(tw_clerk *clerk);
void tw_clerk_destroy(tw_clerk *clerk);
