#include "base/time.h"
#include "store/inside.h"

#include <assert.h>
#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct {
    tw_job job;
    bool stands;
    tw_status status;
    tw_error err;
} errand;

typedef TW_VEC(errand *) errand_list;

struct tw_clerk {
    tw_store *store;
    tw_database *database;
    uv_thread_t thread;
    int nudge; /* An eventfd. */

    uv_mutex_t lock; /* Over the rest. */
    errand_list asked, finished;
    bool closing;
    struct {
        errand *errand; /* NULL from when a run begins until it has been delivered. */
        const char *listen;
        uint64_t period_ns, due_ns;
    } standing;
};

static tw_status run_statement(tw_database *database, void *sql, tw_error *err) {
    return tw_database_run(database, err, sql);
}

/* These two are called with the lock held, and let go of it meanwhile. */
static void carry_out(tw_clerk *clerk, errand *next) {
    const char *listen = next->stands ? clerk->standing.listen : NULL;
    uv_mutex_unlock(&clerk->lock);
    next->status = TW_OK;
    if (listen && !clerk->database->greeting.run) { /* It may be connected already. */
        clerk->database->greeting = (struct tw_greeting){run_statement, (void *)listen};
        next->status = tw_database_run(clerk->database, &next->err, listen);
    }
    if (next->status == TW_OK)
        next->status = next->job.run(clerk->database, next->job.context, &next->err);
    uv_mutex_lock(&clerk->lock);
    tw_vec_push(&clerk->finished, next);
    if (clerk->store->wake && !clerk->closing) clerk->store->wake(clerk->store->wake_context);
}

static void rest(tw_clerk *clerk) {
    uint64_t now_ns = uv_hrtime(), due_ns = TW_MAX(clerk->standing.due_ns, now_ns);
    int timeout_ms = clerk->asked.count ? 0
                     : clerk->standing.errand
                         ? (int)((due_ns - now_ns + TW_NS_PER_MS - 1) / TW_NS_PER_MS)
                         : -1;
    uv_mutex_unlock(&clerk->lock);
    bool news = clerk->database->driver->await(clerk->database, clerk->nudge, timeout_ms);
    eventfd_read(clerk->nudge, &(eventfd_t){0});
    uv_mutex_lock(&clerk->lock);
    if (news) clerk->standing.due_ns = 0;
}

static void work(void *context) {
    tw_clerk *clerk = context;
    uv_mutex_lock(&clerk->lock);
    while (!clerk->closing) {
        errand *next = clerk->standing.errand;
        if (next && uv_hrtime() >= clerk->standing.due_ns) {
            clerk->standing.errand = NULL;
            clerk->standing.due_ns = uv_hrtime() + clerk->standing.period_ns;
            carry_out(clerk, next);
        }
        if (clerk->asked.count) {
            next = clerk->asked.items[0];
            tw_vec_shift(&clerk->asked, 1);
            carry_out(clerk, next);
        }
        if (!clerk->closing) rest(clerk);
    }
    uv_mutex_unlock(&clerk->lock);
}

static void release(errand *it) {
    if (it && it->job.release) it->job.release(it->job.context);
    free(it);
}

static void free_clerk(tw_clerk *clerk) {
    TW_EACH (each, &clerk->finished) release(*each);
    TW_EACH (each, &clerk->asked) release(*each);
    release(clerk->standing.errand);
    tw_vec_clear(&clerk->finished);
    tw_vec_clear(&clerk->asked);
    tw_database_close(clerk->database);
    if (clerk->nudge >= 0) close(clerk->nudge);
    uv_mutex_destroy(&clerk->lock);
    free(clerk);
}

static tw_status start(tw_clerk *clerk, int patience_ms, tw_error *err) {
    clerk->nudge = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (clerk->nudge < 0)
        return tw_fail(err, TW_ERR_SYSTEM, "cannot start a thread: %s", strerror(errno));
    TW_TRY(tw_store_connect(clerk->store, &clerk->database, err));
    if (patience_ms) clerk->database->patience_ms = patience_ms;
    return tw_store_start_thread(&clerk->thread, work, clerk, err);
}

tw_status tw_clerk_create(tw_store *store, int patience_ms, tw_clerk **out, tw_error *err) {
    tw_clerk *clerk = tw_alloc(1, sizeof *clerk);
    clerk->store = store;
    if (uv_mutex_init(&clerk->lock)) abort();
    tw_status status = start(clerk, patience_ms, err);
    if (status == TW_OK)
        tw_vec_push(&store->clerks, *out = clerk);
    else
        free_clerk(clerk);
    return status;
}

static void nudge_and_unlock(tw_clerk *clerk) {
    eventfd_write(clerk->nudge, 1);
    uv_mutex_unlock(&clerk->lock);
}

void tw_clerk_stop(tw_clerk *clerk) {
    tw_database_interrupt(clerk->database);
    uv_mutex_lock(&clerk->lock);
    clerk->closing = true;
    nudge_and_unlock(clerk);
}

void tw_clerk_destroy(tw_clerk *clerk) {
    uv_thread_join(&clerk->thread);
    free_clerk(clerk);
}

static errand *make_errand(tw_job job, bool stands) {
    errand *made = tw_alloc(1, sizeof *made);
    made->job = job;
    made->stands = stands;
    return made;
}

void tw_clerk_run(tw_clerk *clerk, tw_job job) {
    uv_mutex_lock(&clerk->lock);
    tw_vec_push(&clerk->asked, make_errand(job, false));
    nudge_and_unlock(clerk);
}

void tw_clerk_repeat(tw_clerk *clerk, tw_job job, int period_ms, const char *listen) {
    uv_mutex_lock(&clerk->lock);
    assert(period_ms > 0 && !clerk->standing.period_ns);
    clerk->standing.errand = make_errand(job, true);
    clerk->standing.period_ns = (uint64_t)period_ms * TW_NS_PER_MS;
    clerk->standing.listen = listen;
    nudge_and_unlock(clerk);
}

void tw_clerk_prompt(tw_clerk *clerk) {
    uv_mutex_lock(&clerk->lock);
    clerk->standing.due_ns = 0;
    nudge_and_unlock(clerk);
}

static errand *take_finished(tw_clerk *clerk) {
    uv_mutex_lock(&clerk->lock);
    errand *first = clerk->finished.count ? clerk->finished.items[0] : NULL;
    if (first) tw_vec_shift(&clerk->finished, 1);
    uv_mutex_unlock(&clerk->lock);
    return first;
}

/* One at a time, to keep their order if a callback polls; and only those that were there at first,
 * so that a busy clerk cannot hold its owner. */
void tw_clerk_deliver(tw_clerk *clerk) {
    uv_mutex_lock(&clerk->lock);
    size_t left = clerk->finished.count;
    uv_mutex_unlock(&clerk->lock);
    for (errand *it; left-- && (it = take_finished(clerk));) {
        if (it->job.done) it->job.done(it->job.context, it->status, &it->err);
        if (!it->stands) {
            release(it);
            continue;
        }
        uv_mutex_lock(&clerk->lock);
        clerk->standing.errand = it;
        nudge_and_unlock(clerk);
    }
}
