#include "net/worker.h"

#include "base/time.h"
#include "net/dialogue.h"
#include "net/intake.h"
#include "net/sender.h"

enum { READ_MARGIN_NS = 500 * TW_NS_PER_US };

enum { CHECK_TIMES_MS = 200 }; /* No deadline needs to be more exact. */

typedef struct {
    TW_VEC(tw_batch *) batches;
    TW_VEC(tw_newcomer) newcomers;
    TW_VEC(tw_farewell) dismissals;
    TW_VEC(tw_answer) answers;
    uint64_t next_tick_ns;
    bool stop;
} mail;

struct tw_worker {
    uv_thread_t thread;
    uv_mutex_t lock; /* Guards `posted`. */
    uv_cond_t wake;
    mail posted;
    atomic_uint lag;

    /* The rest is the thread's own. */
    mail taken;
    tw_history history;
    tw_sender *sender;
    TW_VEC(tw_seat) later;
    uint64_t read_at_ns; /* 0 if this tick's reading is done. */
    uint64_t read_cost_ns, checked_ms;
    uint64_t backlog_bytes; /* Its part of the shared figure. */
    tw_hub hub;
};

static void admit_some(tw_hub *hub) {
    const tw_net_config *config = &hub->shared->config;
    bool held = hub->shared->joins_held;
    size_t left = (config->joins_per_tick + config->threads - 1) / config->threads, seen = 0;
    for (; left && seen < hub->queue.count; seen++) {
        tw_connection *connection = tw_connection_find(hub, hub->queue.items[seen]);
        if (!connection || connection->state != TW_QUEUED) continue;
        if (held && hub->now_ms < connection->since_ms + config->handshake_ms) break;
        if (held)
            tw_connection_drop(connection, TILEWARD__REASON__REASON_FULL,
                               "the server is overloaded");
        else
            tw_connection_admit(connection);
        left--;
    }
    tw_vec_shift(&hub->queue, seen);
}

static void hand_over_events(tw_hub *hub) {
    if (!hub->events.count) return;
    uv_mutex_lock(&hub->shared->lock);
    TW_EACH (event, &hub->events) tw_vec_push(&hub->shared->events, *event);
    uv_mutex_unlock(&hub->shared->lock);
    hub->events.count = 0;
}

static void check_times(tw_hub *hub) {
    TW_EACH (connection, &hub->slots)
        if (*connection) tw_connection_check_time(*connection);
}

static void read_clients(tw_worker *worker) {
    tw_hub *hub = &worker->hub;
    uint64_t start_ns = uv_hrtime();
    hub->now_ms = start_ns / TW_NS_PER_MS;
    uv_run(&hub->loop, UV_RUN_NOWAIT);
    hub->read_ms = hub->now_ms;
    hub->shared->stats.bytes_received += hub->bytes_received;
    hub->bytes_received = 0;
    admit_some(hub);
    hand_over_events(hub);
    /* Quick to rise and slow to fall, since an input that misses its tick waits a whole one. */
    worker->read_cost_ns = TW_MAX(uv_hrtime() - start_ns, worker->read_cost_ns / 8 * 7);
    worker->read_at_ns = 0;
    if (hub->now_ms - worker->checked_ms < CHECK_TIMES_MS) return;
    worker->checked_ms = hub->now_ms;
    check_times(hub);
}

/* On a busy core, sending lasts until the next tick, and the inputs for that must not wait for it.
 */
static void read_if_due(tw_worker *worker) {
    if (!worker->read_at_ns || uv_hrtime() < worker->read_at_ns) return;
    tw_sender_flush(worker->sender);
    read_clients(worker);
}

static size_t send_frame(tw_worker *worker, tw_connection *connection) {
    if (!tw_connection_has_room(connection)) return 0;
    tw_buffer *out = tw_sender_buffer(worker->sender);
    bool loads =
        tw_feed_write(&connection->feed, &worker->history, tw_connection_begin(connection, out));
    tw_connection_end(connection, out);
    size_t size = tw_sender_queue(worker->sender, &connection->outbox);
    if (loads) tw_connection_note_snapshots(connection, size);
    return size;
}

/* The kernel's work pushes everything out of the cache between one tick and the next. */
static inline __attribute__((always_inline)) void look_ahead(const tw_hub *hub,
                                                             tw_connection *const *slot) {
    enum { STRIDE = 6 };
    if (hub->slots.items + hub->slots.count - slot <= 2 * STRIDE) return;
    if (slot[2 * STRIDE]) tw_prefetch(slot[2 * STRIDE], offsetof(tw_connection, heard_ms));
    const tw_feed *feed = slot[STRIDE] ? &slot[STRIDE]->feed : NULL;
    if (feed && feed->held.count) tw_prefetch(feed->held.items, 16 * sizeof *feed->held.items);
}

static void deliver(tw_worker *worker, tw_batch *batch) {
    tw_hub *hub = &worker->hub;
    tw_net_stats *stats = &hub->shared->stats;
    hub->tick = batch->tick;
    tw_history_add(&worker->history, batch);
    uint32_t heartbeat_ticks = hub->shared->config.tick_rate;
    size_t bytes = 0, frames = 0, backlog_bytes = 0;
    worker->later.count = 0;
    TW_EACH (each, &hub->slots) {
        look_ahead(hub, each);
        tw_connection *connection = *each;
        if (connection && tw_outbox_is_busy(&connection->outbox))
            backlog_bytes += tw_outbox_backlog(&connection->outbox);
        if (!connection || connection->state != TW_PLAYING) continue;
        tw_feed_need need = tw_feed_poll(&connection->feed, batch, heartbeat_ticks);
        if (need == TW_FEED_SEND) tw_vec_push(&worker->later, connection->feed.seat);
        if (need == TW_FEED_SEND_FIRST) bytes += send_frame(worker, connection);
        frames += need != TW_FEED_WAIT;
    }
    TW_EACH (seat, &worker->later) {
        if ((seat - worker->later.items) % 64 == 0) read_if_due(worker);
        tw_connection *connection = tw_connection_find(hub, *seat);
        if (connection && connection->state == TW_PLAYING) bytes += send_frame(worker, connection);
    }
    tw_sender_flush(worker->sender);
    tw_history_trim(&worker->history);
    stats->bytes_sent += bytes;
    stats->frames_sent += frames;
    stats->backlog_bytes += backlog_bytes - worker->backlog_bytes; /* A fall wraps round. */
    worker->backlog_bytes = backlog_bytes;
    stats->uses_uring = tw_sender_uses_uring(worker->sender);
    worker->lag--;
}

static bool has_connections(const tw_hub *hub) {
    return hub->slots.count > hub->free_slots.count;
}

/* Sleeps until there is a batch, an answer or a dismissal, or it is time to read; then takes all
 * that was posted. */
static void wait_for_work(tw_worker *worker) {
    uv_mutex_lock(&worker->lock);
    while (!worker->posted.batches.count && !worker->posted.answers.count &&
           !worker->posted.dismissals.count && !worker->posted.stop) {
        uint64_t now_ns = uv_hrtime();
        if (!worker->read_at_ns)
            uv_cond_wait(&worker->wake, &worker->lock);
        else if (now_ns < worker->read_at_ns)
            uv_cond_timedwait(&worker->wake, &worker->lock, worker->read_at_ns - now_ns);
        else
            break;
    }
    mail emptied = worker->taken;
    worker->taken = worker->posted;
    worker->posted = emptied;
    uv_mutex_unlock(&worker->lock);
}

static void take_bulk(tw_hub *hub) {
    TW_EACH (seat, &hub->bulky) {
        tw_connection *connection = tw_connection_find(hub, *seat);
        if (connection) tw_intake_take_bulk(connection);
    }
    hub->bulky.count = 0;
}

static void open_mail(tw_worker *worker) {
    tw_hub *hub = &worker->hub;
    mail *taken = &worker->taken;
    hub->now_ms = uv_hrtime() / TW_NS_PER_MS;
    TW_EACH (batch, &taken->batches) deliver(worker, *batch);
    if (taken->batches.count) take_bulk(hub);
    if (!has_connections(hub)) hub->read_ms = hub->now_ms;
    TW_EACH (each, &taken->newcomers) {
        tw_intake_open(hub, each);
        tw_vec_clear(&each->early);
    }
    TW_EACH (each, &taken->answers) {
        tw_connection *connection = tw_connection_find(hub, each->seat);
        if (connection) tw_dialogue_answer(connection, each);
    }
    TW_EACH (each, &taken->dismissals) {
        tw_connection *connection = tw_connection_find(hub, each->seat);
        if (connection) tw_dialogue_dismiss(connection, each);
        free(each->text);
        free(each->gate.address);
        free(each->gate.websocket);
        free(each->ticket);
    }
    taken->batches.count = taken->newcomers.count = taken->dismissals.count = 0;
    taken->answers.count = 0;
}

static void say_goodbye(tw_hub *hub) {
    TW_EACH (connection, &hub->slots)
        if (*connection)
            tw_connection_drop(*connection, TILEWARD__REASON__REASON_SHUTDOWN,
                               "the server is shutting down");
    for (uv_run(&hub->loop, UV_RUN_NOWAIT); has_connections(hub);
         uv_run(&hub->loop, UV_RUN_NOWAIT)) {
        uv_sleep(5);
        hub->now_ms = uv_hrtime() / TW_NS_PER_MS;
        check_times(hub);
    }
}

static void plan_reading(tw_worker *worker) {
    /* If this tick came before its reading, that is overdue. */
    if (worker->read_at_ns) read_clients(worker);
    uint64_t period_ns = TW_NS_PER_S / worker->hub.shared->config.tick_rate;
    uint64_t lead_ns = worker->read_cost_ns * 5 / 4 + READ_MARGIN_NS;
    worker->read_at_ns = worker->taken.next_tick_ns - TW_MIN(lead_ns, period_ns / 2);
}

static void run(void *context) {
    tw_worker *worker = context;
    tw_hub *hub = &worker->hub;
    worker->sender = tw_sender_create(hub->shared->config.use_uring);
    hub->framer = tw_framer_create(TW_WEBSOCKET_SERVER);
    while (!worker->taken.stop) {
        wait_for_work(worker);
        if (worker->taken.batches.count) plan_reading(worker);
        open_mail(worker);
        if (!has_connections(hub) && !hub->events.count) worker->read_at_ns = 0;
        read_if_due(worker);
    }
    say_goodbye(hub);
    tw_framer_destroy(hub->framer);
    tw_sender_destroy(worker->sender);
}

static void clear_mail(mail *unread) {
    tw_vec_clear(&unread->batches);
    tw_vec_clear(&unread->newcomers);
    tw_vec_clear(&unread->dismissals);
    tw_vec_clear(&unread->answers);
}

static void free_worker(tw_worker *worker) {
    tw_hub *hub = &worker->hub;
    uv_loop_close(&hub->loop);
    tw_events_reset(&hub->events);
    tw_vec_clear(&hub->events);
    tw_vec_clear(&hub->slots);
    tw_vec_clear(&hub->free_slots);
    tw_vec_clear(&hub->queue);
    tw_vec_clear(&hub->bulky);
    tw_vec_clear(&hub->reply);
    tw_vec_clear(&hub->payload);
    tw_arena_clear(&hub->scratch);
    tw_vec_clear(&worker->later);
    tw_history_clear(&worker->history);
    clear_mail(&worker->posted);
    clear_mail(&worker->taken);
    uv_cond_destroy(&worker->wake);
    uv_mutex_destroy(&worker->lock);
    free(worker);
}

tw_status tw_worker_start(tw_net_shared *shared, uint32_t index, tw_worker **out, tw_error *err) {
    tw_worker *worker = tw_alloc(1, sizeof *worker);
    worker->hub.shared = shared;
    worker->hub.thread_index = index;
    uv_mutex_init(&worker->lock);
    uv_cond_init(&worker->wake);
    int failure = uv_loop_init(&worker->hub.loop);
    if (failure) {
        free(worker);
    } else {
        failure = uv_thread_create(&worker->thread, run, worker);
        if (failure) free_worker(worker);
    }
    if (failure)
        return tw_fail(err, TW_ERR_SYSTEM, "cannot start an I/O thread: %s", uv_strerror(failure));
    *out = worker;
    return TW_OK;
}

void tw_worker_stop(tw_worker *worker) {
    uv_mutex_lock(&worker->lock);
    worker->posted.stop = true;
    uv_mutex_unlock(&worker->lock);
    uv_cond_signal(&worker->wake);
}

void tw_worker_destroy(tw_worker *worker) {
    uv_thread_join(&worker->thread);
    free_worker(worker);
}

void tw_worker_adopt(tw_worker *worker, tw_newcomer newcomer) {
    uv_mutex_lock(&worker->lock);
    tw_vec_push(&worker->posted.newcomers, newcomer);
    uv_mutex_unlock(&worker->lock);
}

void tw_worker_publish(tw_worker *worker, tw_batch *batch, uint64_t next_tick_ns) {
    worker->lag++;
    uv_mutex_lock(&worker->lock);
    tw_vec_push(&worker->posted.batches, tw_batch_retain(batch));
    worker->posted.next_tick_ns = next_tick_ns;
    uv_mutex_unlock(&worker->lock);
    uv_cond_signal(&worker->wake);
}

void tw_worker_dismiss(tw_worker *worker, tw_farewell farewell) {
    uv_mutex_lock(&worker->lock);
    tw_vec_push(&worker->posted.dismissals, farewell);
    uv_mutex_unlock(&worker->lock);
}

void tw_worker_answer(tw_worker *worker, tw_answer answer) {
    uv_mutex_lock(&worker->lock);
    tw_vec_push(&worker->posted.answers, answer);
    uv_mutex_unlock(&worker->lock);
}

void tw_worker_wake(tw_worker *worker) {
    uv_cond_signal(&worker->wake);
}

uint32_t tw_worker_lag(const tw_worker *worker) {
    return worker->lag;
}
