#include "base/time.h"
#include "store/bulk.h"
#include "store/format.h"
#include "store/home.h"
#include "store/inside.h"
#include "store/rows.h"
#include "store/tables.h"

#include <assert.h>

enum { RETRY_NS = 250 * TW_NS_PER_MS };

typedef struct tw_fetch {
    tw_fetched *done;
    void *context;
    tw_buffer names; /* The scope and the kind, each with its zero, and then the key. */
    bool answered;
    tw_status status;
    tw_buffer value;
    tw_error err;
} fetch;

static tw_record_id id_of(const fetch *job) {
    const char *scope = (const char *)job->names.items, *kind = strchr(scope, 0) + 1;
    const uint8_t *key = (const uint8_t *)strchr(kind, 0) + 1;
    return (tw_record_id){scope, kind, {key, job->names.count - (size_t)(key - job->names.items)}};
}

static tw_status write_commit(tw_store *store, const tw_commit *commit, tw_error *err) {
    if (!commit->size_bytes) return TW_OK;
    if (tw_store_is_shared(store))
        return tw_bulk_write(store->writer, &store->progress, commit, err);
    TW_TRY(tw_rows_write(store->writer, commit, err));
    return store->claim->driver->vouch(store->claim, ++store->commits, err);
}

/* These two are called with the lock held, and let go of it while they work. */
static void answer_fetches(tw_store *store) {
    tw_fetch_list jobs = store->shared.asked;
    store->shared.asked = (tw_fetch_list){0};
    uv_mutex_unlock(&store->lock);
    TW_EACH (each, &jobs) {
        fetch *job = *each;
        if (!job->answered)
            job->status = tw_tables_get(store->writer, id_of(job), &job->value, &job->err);
    }
    uv_mutex_lock(&store->lock);
    TW_EACH (job, &jobs) tw_vec_push(&store->shared.fetched, *job);
    tw_vec_clear(&jobs);
}

static void try_to_write(tw_store *store) {
    const tw_commit *commit = store->shared.unwritten;
    store->progress.number = store->shared.number;
    uv_mutex_unlock(&store->lock);
    tw_error err;
    uint64_t start_ns = uv_hrtime();
    tw_status status = write_commit(store, commit, &err);
    uint64_t end_ns = uv_hrtime();
    uv_mutex_lock(&store->lock);
    store->shared.failing = status != TW_OK;
    store->shared.fenced = status == TW_ERR_BLOCKED;
    if (status != TW_OK) {
        store->shared.failure = err;
        store->shared.failures++;
        store->shared.due_ns = end_ns + RETRY_NS;
    } else {
        store->shared.unwritten = NULL;
        store->shared.duration_ns = end_ns - start_ns;
    }
}

static void work(void *context) {
    tw_store *store = context;
    uv_mutex_lock(&store->lock);
    for (;;) {
        uint64_t now_ns = uv_hrtime();
        bool pending = store->shared.unwritten && !store->shared.fenced;
        bool due = pending && now_ns >= store->shared.due_ns;
        if (due || store->shared.asked.count) {
            if (store->shared.asked.count) answer_fetches(store);
            if (due) try_to_write(store);
            uv_cond_broadcast(&store->changed);
            if (store->wake) store->wake(store->wake_context);
        } else if (store->shared.closing) {
            break;
        } else if (pending) {
            uv_cond_timedwait(&store->changed, &store->lock, store->shared.due_ns - now_ns);
        } else {
            uv_cond_wait(&store->changed, &store->lock);
        }
    }
    uv_mutex_unlock(&store->lock);
}

static tw_status prepare(tw_database *database, void *context, tw_error *err) {
    (void)context;
    return tw_format_migrate(database, &tw_current_format, 0, err);
}

static tw_status check_data(tw_store *store, tw_error *err) {
    TW_TRY(tw_format_count_commits(store->reader, &store->commits, err));
    TW_TRY(store->claim->driver->check(store->claim, store->reader, store->commits, err));
    TW_TRY(tw_tables_scan(store->reader, NULL, NULL, NULL, NULL, err));
    return tw_tables_scan_events(store->reader, 0, INT64_MAX, NULL, NULL, err);
}

tw_status tw_store_start_thread(uv_thread_t *thread, void (*run)(void *context), void *context,
                                tw_error *err) {
    int failure = uv_thread_create(thread, run, context);
    if (!failure) return TW_OK;
    return tw_fail(err, TW_ERR_SYSTEM, "cannot start a thread: %s", uv_strerror(failure));
}

/* Nothing that could write is opened until the data has passed. */
static tw_status open_data(tw_store *store, const char *place, tw_error *err) {
    const tw_driver *driver;
    int64_t version;
    TW_TRY(tw_driver_for(place, &driver, err));
    TW_TRY(driver->claim(place, false, prepare, &store->claim, err));
    TW_TRY(driver->connect(store->claim, false, &store->reader, err));
    TW_TRY(tw_format_read(store->reader, &tw_current_format, &version, err));
    if (!driver->is_shared) TW_TRY(check_data(store, err));
    TW_TRY(driver->connect(store->claim, true, &store->writer, err));
    TW_TRY(tw_format_migrate(store->writer, &tw_current_format, version, err));
    TW_TRY(tw_home_settle(store->writer, store->claim, err));
    if (!driver->is_shared) TW_TRY(driver->vouch(store->claim, store->commits, err));
    /* After a failover, it may be to another server that the connection is made again. */
    store->writer->greeting = (struct tw_greeting){tw_home_settle, store->claim};
    store->progress.identity = store->claim->identity;
    if (driver->is_shared) TW_TRY(tw_bulk_tidy(store->writer, err));
    TW_TRY(tw_store_start_thread(&store->thread, work, store, err));
    store->started = true;
    return TW_OK;
}

tw_status tw_store_open(const char *place, tw_store **out, tw_error *err) {
    tw_store *store = tw_alloc(1, sizeof *store);
    if (uv_mutex_init(&store->lock) || uv_cond_init(&store->changed)) abort();
    tw_status status = open_data(store, place, err);
    if (status == TW_OK)
        *out = store;
    else
        tw_store_close(store);
    return status;
}

bool tw_store_is_shared(const tw_store *store) {
    return store->claim->driver->is_shared;
}

const char *tw_store_identity(const tw_store *store) {
    return store->claim->identity;
}

tw_database *tw_store_database(tw_store *store) {
    return store->reader;
}

tw_status tw_store_connect(const tw_store *store, tw_database **out, tw_error *err) {
    return store->claim->driver->connect(store->claim, tw_store_is_shared(store), out, err);
}

static void clear_fetches(tw_fetch_list *jobs) {
    TW_EACH (job, jobs) {
        tw_vec_clear(&(*job)->names);
        tw_vec_clear(&(*job)->value);
        free(*job);
    }
    tw_vec_clear(jobs);
}

static void tell_and_unlock(tw_store *store) {
    uv_cond_broadcast(&store->changed);
    uv_mutex_unlock(&store->lock);
}

void tw_store_close(tw_store *store) {
    if (!store) return;
    TW_EACH (clerk, &store->clerks) tw_clerk_stop(*clerk);
    if (store->writer) tw_database_interrupt(store->writer);
    uv_mutex_lock(&store->lock);
    store->shared.closing = true;
    tell_and_unlock(store);
    if (store->started) uv_thread_join(&store->thread);
    TW_EACH (clerk, &store->clerks) tw_clerk_destroy(*clerk);
    tw_vec_clear(&store->clerks);
    tw_held_clear(&store->held);
    /* The writer goes last, so that it can leave everything in one file. */
    tw_database_close(store->reader);
    tw_database_close(store->writer);
    if (store->claim) store->claim->driver->release(store->claim);
    clear_fetches(&store->shared.fetched);
    tw_commit_destroy(store->submitted);
    uv_cond_destroy(&store->changed);
    uv_mutex_destroy(&store->lock);
    free(store);
}

void tw_store_set_waker(tw_store *store, void (*wake)(void *context), void *context) {
    store->wake = wake;
    store->wake_context = context;
}

static void note_written(tw_store *store, uint64_t duration_ns) {
    tw_store_state *state = &store->state;
    state->written++;
    state->written_bytes += tw_commit_size_bytes(store->submitted);
    if (store->submitted->size_bytes) tw_histogram_add(&store->durations, duration_ns / 1000);
    state->p50_ms = tw_histogram_ms(&store->durations, 0.5);
    state->p99_ms = tw_histogram_ms(&store->durations, 0.99);
    state->max_ms = tw_histogram_ms(&store->durations, 1);
    tw_commit *commit = store->submitted;
    store->submitted = NULL;
    commit->written = true;
    tw_commit_destroy(commit);
    tw_held_tend(store);
}

void tw_store_poll(tw_store *store) {
    uv_mutex_lock(&store->lock);
    bool written = store->submitted && !store->shared.unwritten;
    uint64_t duration_ns = store->shared.duration_ns;
    store->state.failures = store->shared.failures;
    store->state.failure = store->shared.failing ? store->failure.message : NULL;
    store->state.fenced = store->shared.fenced;
    if (store->shared.failing) store->failure = store->shared.failure;
    tw_fetch_list jobs = store->shared.fetched;
    store->shared.fetched = (tw_fetch_list){0};
    uv_mutex_unlock(&store->lock);

    if (written) note_written(store, duration_ns);
    TW_EACH (each, &jobs) {
        const fetch *job = *each;
        job->done(job->context, job->status, tw_buffer_bytes(&job->value), &job->err);
    }
    clear_fetches(&jobs);
    for (size_t i = 0; i < store->clerks.count; i++) tw_clerk_deliver(store->clerks.items[i]);
}

const tw_store_state *tw_store_status(const tw_store *store) {
    return &store->state;
}

bool tw_store_is_busy(const tw_store *store) {
    return store->submitted != NULL;
}

void tw_store_submit(tw_store *store, tw_commit *commit) {
    assert(!store->submitted);
    store->submitted = commit;
    store->state.submitted++;
    uv_mutex_lock(&store->lock);
    store->shared.unwritten = commit;
    store->shared.number++;
    store->shared.due_ns = 0;
    tell_and_unlock(store);
    tw_held_apply(&store->held, commit);
}

static tw_status wait_for_commit(tw_store *store, tw_error *err) {
    uv_mutex_lock(&store->lock);
    uint64_t failures = store->shared.failures;
    while (store->shared.unwritten && store->shared.failures == failures && !store->shared.fenced)
        uv_cond_wait(&store->changed, &store->lock);
    tw_status status = store->shared.unwritten ? TW_ERR_SYSTEM : TW_OK;
    if (status != TW_OK) *err = store->shared.failure;
    uv_mutex_unlock(&store->lock);
    return status;
}

tw_status tw_store_flush(tw_store *store, tw_error *err) {
    tw_status status = wait_for_commit(store, err);
    tw_store_poll(store);
    return status;
}

static const tw_change *unwritten_change(tw_store *store, tw_record_id id) {
    return store->submitted ? tw_commit_find(store->submitted, id) : NULL;
}

tw_status tw_store_get(tw_store *store, tw_record_id id, tw_buffer *out, tw_error *err) {
    const tw_holding *holding = tw_held_find(&store->held, id.scope, id.kind);
    if (holding) return tw_held_get(holding, id, out, err);
    const tw_change *change = unwritten_change(store, id);
    if (!change) return tw_tables_get(store->reader, id, out, err);
    if (change->type != TW_PUT) return tw_tables_missing(id, err);
    tw_buffer_append(out, change->value.data, change->value.size);
    return TW_OK;
}

void tw_store_fetch(tw_store *store, tw_record_id id, tw_fetched *done, void *context) {
    fetch *job = tw_alloc(1, sizeof *job);
    job->done = done;
    job->context = context;
    tw_buffer_append(&job->names, id.scope, strlen(id.scope) + 1);
    tw_buffer_append(&job->names, id.kind, strlen(id.kind) + 1);
    tw_buffer_append(&job->names, id.key.data, id.key.size);
    /* It joins the queue even so, to keep its turn. */
    job->answered = tw_held_find(&store->held, id.scope, id.kind) || unwritten_change(store, id);
    if (job->answered) job->status = tw_store_get(store, id, &job->value, &job->err);
    uv_mutex_lock(&store->lock);
    tw_vec_push(&store->shared.asked, job);
    tell_and_unlock(store);
}

tw_status tw_store_scan(tw_store *store, const char *scope, const char *kind,
                        tw_record_visitor *visit, void *context, tw_error *err) {
    const tw_holding *holding = tw_held_find(&store->held, scope, kind);
    if (holding) return tw_held_scan(holding, kind, visit, context, err);
    TW_TRY(wait_for_commit(store, err));
    return tw_tables_scan(store->reader, scope, kind, visit, context, err);
}

tw_status tw_store_scan_events(tw_store *store, tw_event_visitor *visit, void *context,
                               tw_error *err) {
    TW_TRY(wait_for_commit(store, err));
    return tw_tables_scan_events(store->reader, 0, INT64_MAX, visit, context, err);
}
