#include "net/connection.h"

#include "base/log.h"
#include "base/text.h"
#include "net/allowance.h"

#include <stdarg.h>
#include <unistd.h>

enum {
    PARTING_MS = 1000,
    LONGEST_PAUSE_MS =
        60 * 1000, /* Clients are not blamed for what piles up while the server stalls. */
    /* Left alone, the kernel would hold megabytes for a client that does not read. */
    SOCKET_BUFFER_BYTES = 128 * 1024,
    SNAPSHOT_BACKLOGS = 16, /* How many times the backlog limit is allowed for snapshots. */
    MAX_STALLS = 3,         /* More, with no good run between, and the client will never keep up. */
    LOGGED_DROPS_PER_S = 5,
};

bool tw_hub_afford(const tw_hub *hub, uint64_t *allowance_us, uint64_t count, uint32_t per_s) {
    uint64_t oldest_ms = hub->now_ms - TW_MIN(hub->now_ms, LONGEST_PAUSE_MS);
    return tw_allowance_spend(allowance_us, count, per_s, TW_MAX(hub->read_ms, oldest_ms),
                              hub->now_ms);
}

void tw_connection_emit(tw_connection *connection, tw_event event) {
    event.seat = connection->feed.seat;
    tw_vec_push(&connection->hub->events, event);
}

void tw_connection_enter(tw_connection *connection, tw_connection_state state) {
    if (tw_connection_has_joined(connection) && state >= TW_PARTING)
        tw_connection_emit(connection,
                           (tw_event){.kind = TW_EVENT_LEAVE, .dropped = connection->may_resume});
    if (connection->state == TW_STALLED) connection->hub->shared->stats.stalled--;
    if (state == TW_STALLED) connection->hub->shared->stats.stalled++;
    connection->state = state;
    connection->since_ms = connection->hub->now_ms;
    connection->alarm_ms = 0;
}

static void on_closed(uv_handle_t *handle) {
    tw_connection *connection = handle->data;
    tw_hub *hub = connection->hub;
    hub->slots.items[connection->slot] = NULL;
    tw_vec_push(&hub->free_slots, connection->slot);
    hub->shared->stats.connections--;
    tw_feed_clear(&connection->feed);
    tw_outbox_clear(&connection->outbox);
    tw_splitter_clear(&connection->splitter);
    tw_vec_clear(&connection->opening);
    tw_vec_clear(&connection->bulk);
    tw_websocket_destroy(connection->websocket);
    tw_door_exit(hub->shared->config.door, connection->peer);
    tw_login_clear(&connection->login);
    free(connection);
}

void tw_connection_close(tw_connection *connection) {
    if (connection->state == TW_CLOSED) return;
    tw_connection_enter(connection, TW_CLOSED);
    /* A reset, so that the kernel does not go on holding what the client will not read. */
    if (tw_outbox_is_busy(&connection->outbox) &&
        uv_tcp_close_reset(&connection->tcp, on_closed) == 0)
        return;
    uv_close((uv_handle_t *)&connection->tcp, on_closed);
}

static void on_progress(uv_stream_t *stream) {
    tw_connection *connection = stream->data;
    /* A socket that has failed is closed once it has been read, since a farewell may be in it. */
    if (connection->outbox.failed || tw_outbox_is_busy(&connection->outbox)) return;
    uv_os_fd_t socket;
    if (connection->state == TW_PARTING && uv_fileno((uv_handle_t *)stream, &socket) == 0)
        shutdown(socket, SHUT_WR);
    if (connection->state != TW_STALLED) return;
    tw_connection_enter(connection, TW_PLAYING);
    tw_connection_emit(connection, (tw_event){.kind = TW_EVENT_RESYNC});
    connection->hub->shared->stats.resyncs++;
}

bool tw_connection_has_room(tw_connection *connection) {
    const tw_net_config *config = &connection->hub->shared->config;
    if (!tw_outbox_is_busy(&connection->outbox)) {
        connection->snapshot_bytes = 0;
        return true;
    }
    size_t excused =
        TW_MIN(connection->snapshot_bytes, (size_t)SNAPSHOT_BACKLOGS * config->backlog_bytes);
    if (tw_outbox_backlog(&connection->outbox) <= config->backlog_bytes + excused) return true;
    bool soon = connection->hub->now_ms - connection->since_ms < config->stall_ms;
    connection->stalls = soon ? connection->stalls + 1 : 1;
    tw_feed_pause(&connection->feed);
    tw_connection_enter(connection, TW_STALLED);
    return false;
}

void tw_connection_note_snapshots(tw_connection *connection, size_t size) {
    connection->snapshot_bytes += size;
}

void tw_connection_end(const tw_connection *connection, tw_buffer *out) {
    if (!connection->websocket) return;
    tw_hub *hub = connection->hub;
    tw_framer_add(hub->framer, tw_buffer_bytes(&hub->payload), out);
    hub->payload.count = 0;
}

void tw_connection_flush(tw_connection *connection) {
    tw_buffer *bytes = &connection->hub->reply;
    if (connection->state != TW_CLOSED) tw_outbox_send(&connection->outbox, tw_buffer_bytes(bytes));
    bytes->count = 0;
}

void tw_connection_reply(tw_connection *connection, const Tileward__ServerMessage *message) {
    tw_buffer *bytes = &connection->hub->reply;
    tw_wire_add_message(tw_connection_begin(connection, bytes), &message->base);
    tw_connection_end(connection, bytes);
}

void tw_connection_part(tw_connection *connection) {
    if (connection->websocket)
        tw_websocket_add_close(connection->websocket, &connection->hub->reply);
    tw_connection_flush(connection);
    tw_connection_enter(connection, TW_PARTING);
    on_progress(connection->outbox.stream);
}

void tw_connection_add_goodbye(tw_buffer *out, Tileward__Reason reason, const char *text) {
    Tileward__Goodbye goodbye = TILEWARD__GOODBYE__INIT;
    goodbye.reason = reason;
    goodbye.text = (char *)text;
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.goodbye = &goodbye;
    tw_wire_add_message(out, &message.base);
}

static void log_drop(tw_connection *connection, Tileward__Reason reason, const char *text) {
    tw_hub *hub = connection->hub;
    hub->shared->stats.drops[reason]++;
    if (reason == TILEWARD__REASON__REASON_SHUTDOWN) return;
    if (!tw_hub_afford(hub, &hub->log_allowance_us, 1, LOGGED_DROPS_PER_S)) return;
    char address[TW_RANGE_TEXT_BYTES];
    tw_range_format((tw_range){connection->peer.host, TW_HOST_BITS}, address);
    tw_log(TW_LOG_INFO, "dropped %s (%s): %s", address, tw_wire_reason_name(reason), text);
}

void tw_connection_drop(tw_connection *connection, Tileward__Reason reason, const char *format,
                        ...) {
    if (connection->state >= TW_PARTING) return;
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    tw_text_make_plain(text);
    log_drop(connection, reason, text);
    connection->may_resume = tw_wire_may_resume(reason);

    tw_buffer *bytes = &connection->hub->reply;
    tw_connection_add_goodbye(tw_connection_begin(connection, bytes), reason, text);
    tw_connection_end(connection, bytes);
    tw_connection_part(connection);
}

tw_connection *tw_connection_open(tw_hub *hub, const tw_newcomer *newcomer) {
    if (!hub->free_slots.count) {
        tw_vec_push(&hub->free_slots, (uint32_t)hub->slots.count);
        tw_vec_push(&hub->slots, NULL);
    }
    uint32_t slot = tw_vec_pop(&hub->free_slots);
    if (++hub->last_serial == 0) hub->last_serial = 1;
    tw_connection *connection = hub->slots.items[slot] = tw_alloc(1, sizeof *connection);
    *connection = (tw_connection){
        .feed.seat = {slot * hub->shared->config.threads + hub->thread_index, hub->last_serial},
        .outbox = {.stream = (uv_stream_t *)&connection->tcp, .on_progress = on_progress},
        .since_ms = hub->now_ms,
        .websocket = newcomer->is_websocket ? tw_websocket_create(hub->framer) : NULL,
        .peer = newcomer->peer,
        .may_resume = true,
        .hub = hub,
        .slot = slot};
    uv_tcp_init(&hub->loop, &connection->tcp);
    connection->tcp.data = connection;
    if (uv_tcp_open(&connection->tcp, newcomer->socket) != 0) {
        close(newcomer->socket);
        tw_connection_close(connection);
        return connection;
    }
    int buffer_bytes = SOCKET_BUFFER_BYTES;
    uv_send_buffer_size((uv_handle_t *)&connection->tcp, &buffer_bytes);
    uv_tcp_nodelay(&connection->tcp, true);
    return connection;
}

tw_connection *tw_connection_find(const tw_hub *hub, tw_seat seat) {
    tw_connection *connection = hub->slots.items[seat.index / hub->shared->config.threads];
    return connection && connection->feed.seat.serial == seat.serial ? connection : NULL;
}

void tw_connection_admit(tw_connection *connection) {
    tw_connection_emit(connection, (tw_event){.kind = TW_EVENT_JOIN, .login = connection->login});
    connection->login = (tw_login){0};
    tw_connection_enter(connection, TW_PLAYING);
}

/* Whether a deadline has passed. If not, the alarm is set to ring no later than it. */
static bool is_past(tw_connection *connection, uint64_t deadline_ms) {
    if (connection->hub->now_ms >= deadline_ms) return true;
    connection->alarm_ms = TW_MIN(connection->alarm_ms, deadline_ms);
    return false;
}

void tw_connection_check_time(tw_connection *connection) {
    if (connection->hub->now_ms < connection->alarm_ms) return;
    const tw_net_config *config = &connection->hub->shared->config;
    uint64_t since_ms = connection->since_ms, heard_ms = connection->heard_ms;
    connection->alarm_ms = UINT64_MAX;
    if (connection->state >= TW_PARTING) {
        if (is_past(connection, since_ms + PARTING_MS)) tw_connection_close(connection);
    } else if (connection->state == TW_GREETING) {
        if (is_past(connection, since_ms + config->handshake_ms))
            TW_CONNECTION_DROP(connection, TIMEOUT, "no Hello within %u ms", config->handshake_ms);
    } else if (connection->stalls > MAX_STALLS) {
        TW_CONNECTION_DROP(connection, TOO_SLOW, "the client keeps falling behind");
    } else if (connection->state == TW_STALLED &&
               is_past(connection, since_ms + config->stall_ms)) {
        TW_CONNECTION_DROP(connection, TOO_SLOW, "the client has been behind for %u ms",
                           config->stall_ms);
    } else if (is_past(connection, heard_ms + config->idle_ms)) {
        TW_CONNECTION_DROP(connection, TIMEOUT, "nothing heard for %u ms", config->idle_ms);
    } else if (connection->moving && is_past(connection, heard_ms + config->silence_ms)) {
        connection->moving = false;
        tw_connection_emit(connection, (tw_event){.kind = TW_EVENT_SILENCE});
    }
}
