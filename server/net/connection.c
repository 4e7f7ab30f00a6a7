#include "net/connection.h"

#include "base/log.h"
#include "base/text.h"
#include "net/allowance.h"
#include "net/request.h"

#include <stdarg.h>
#include <unistd.h>

enum {
    PARTING_MS = 1000,
    CATCHING_UP_MS = 500,
    LONGEST_PAUSE_MS =
        60 * 1000, /* Clients are not blamed for what piles up while the server stalls. */
    PARTING_READ_BYTES = 1 << 16,
    /* Left alone, the kernel would hold megabytes for a client that does not read. */
    SOCKET_BUFFER_BYTES = 128 * 1024,
    BULK_BYTES = 1024,       /* Far more than a tick's worth of play. */
    BYTES_PER_MESSAGE = 256, /* A longer message counts as several. */
    SNAPSHOT_BACKLOGS = 16,  /* How many times the backlog limit is allowed for snapshots. */
    MAX_STALLS = 3, /* More, with no good run between, and the client will never keep up. */
    MAP_NAME_MAX_BYTES = 255,
    CHECKS_PER_S = 4,
    RESYNCS_PER_S = 1,
    CUSTOMS_PER_S = 20, /* Each runs the rules. */
    ORDERS_PER_S = 10,  /* Each may search for a way, too. */
    FIGURES_PER_S = 2,
    OVERVIEWS_PER_S = 1,
    STROKES_PER_S = 30,
    CELLS_PER_STROKE = 256, /* A larger one counts as several. */
    LOGGED_DROPS_PER_S = 5,
};

static bool afford(const tw_hub *hub, uint64_t *allowance_us, uint64_t count, uint32_t per_s) {
    uint64_t oldest_ms = hub->now_ms - TW_MIN(hub->now_ms, LONGEST_PAUSE_MS);
    return tw_allowance_spend(allowance_us, count, per_s, TW_MAX(hub->read_ms, oldest_ms),
                              hub->now_ms);
}

static void emit(tw_connection *connection, tw_event event) {
    event.seat = connection->feed.seat;
    tw_vec_push(&connection->hub->events, event);
}

static bool has_joined(const tw_connection *connection) {
    return connection->state == TW_PLAYING || connection->state == TW_STALLED;
}

static void enter(tw_connection *connection, tw_connection_state state) {
    if (has_joined(connection) && state >= TW_PARTING)
        emit(connection, (tw_event){.kind = TW_EVENT_LEAVE, .dropped = connection->may_resume});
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
    enter(connection, TW_CLOSED);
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
    enter(connection, TW_PLAYING);
    emit(connection, (tw_event){.kind = TW_EVENT_RESYNC});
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
    enter(connection, TW_STALLED);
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

static void send_reply(tw_connection *connection) {
    tw_buffer *bytes = &connection->hub->reply;
    if (connection->state != TW_CLOSED) tw_outbox_send(&connection->outbox, tw_buffer_bytes(bytes));
    bytes->count = 0;
}

/* All replies to one read share a write. With one each, a burst of pings would take so long that
 * other clients' inputs missed their tick. */
static void reply(tw_connection *connection, const Tileward__ServerMessage *message) {
    tw_buffer *bytes = &connection->hub->reply;
    tw_wire_add_message(tw_connection_begin(connection, bytes), &message->base);
    tw_connection_end(connection, bytes);
}

/* Sends the hub's reply, which may be empty, as the connection's last. */
static void part(tw_connection *connection) {
    if (connection->websocket)
        tw_websocket_add_close(connection->websocket, &connection->hub->reply);
    send_reply(connection);
    enter(connection, TW_PARTING);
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
    if (!afford(hub, &hub->log_allowance_us, 1, LOGGED_DROPS_PER_S)) return;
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
    part(connection);
}

static Tileward__Node node_at(const tw_gate *gate) {
    Tileward__Node node = TILEWARD__NODE__INIT;
    node.address = gate->address;
    node.websocket = gate->websocket;
    return node;
}

void tw_connection_dismiss(tw_connection *connection, const tw_farewell *farewell) {
    if (!farewell->ticket) tw_connection_drop(connection, farewell->reason, "%s", farewell->text);
    if (connection->state >= TW_PARTING) return;
    Tileward__Node node = node_at(&farewell->gate);
    Tileward__Redirect redirect = TILEWARD__REDIRECT__INIT;
    redirect.node = &node;
    redirect.ticket = farewell->ticket;
    redirect.waited_ms = farewell->waited_ms;
    Tileward__Goodbye goodbye = TILEWARD__GOODBYE__INIT;
    goodbye.reason = farewell->reason;
    goodbye.text = farewell->text;
    goodbye.redirect = &redirect;
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.goodbye = &goodbye;
    connection->hub->shared->stats.drops[farewell->reason]++;
    reply(connection, &message);
    part(connection);
}

static void reply_welcome(tw_connection *connection, Tileward__Welcome terms) {
    tw_hub *hub = connection->hub;
    const tw_gates *gates = &hub->shared->gates;
    uv_mutex_lock(&hub->shared->gates_lock);
    Tileward__Node *nodes = tw_alloc(gates->count + 1, sizeof *nodes);
    terms.nodes = tw_alloc(gates->count + 1, sizeof(Tileward__Node *));
    for (; terms.n_nodes < gates->count; terms.n_nodes++) {
        nodes[terms.n_nodes] = node_at(&gates->items[terms.n_nodes]);
        terms.nodes[terms.n_nodes] = &nodes[terms.n_nodes];
    }
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.welcome = &terms;
    reply(connection, &message);
    uv_mutex_unlock(&hub->shared->gates_lock);
    free(terms.nodes);
    free(nodes);
}

#define drop(connection, reason, ...)                                                              \
    tw_connection_drop(connection, TILEWARD__REASON__REASON_##reason, __VA_ARGS__)

static void welcome(tw_connection *connection, const Tileward__Hello *hello) {
    const tw_net_config *config = &connection->hub->shared->config;
    Tileward__Welcome terms = TILEWARD__WELCOME__INIT;
    tw_error err;
    if (tw_door_identify(config->door, hello, connection->peer, connection->feed.seat,
                         &connection->login, &terms, &err) != TW_OK) {
        drop(connection, UNAUTHORIZED, "%s", err.message);
        return;
    }
    connection->watches = connection->login.role == TW_ROLE_WATCHER;
    /* They would show a player that somebody hidden is there, or busy. */
    connection->gets_figures = config->public_figures || connection->login.role != TW_ROLE_PLAYER;
    terms.figures = connection->gets_figures;
    connection->feed.cache_size = hello->terrain_cache_size;
    for (size_t i = 0; i < hello->n_cached_terrain; i++)
        tw_feed_note_cached(&connection->feed, hello->cached_terrain[i]);
    enter(connection, TW_QUEUED);
    tw_vec_push(&connection->hub->queue, connection->feed.seat);

    terms.version = TILEWARD__VERSION__VERSION_CURRENT;
    terms.tick_rate = config->tick_rate;
    terms.silence_ms = config->silence_ms;
    terms.input_lead_ticks = config->input_lead_ticks;
    reply_welcome(connection, terms);
    free(terms.resume_key);
}

static void take_hello(tw_connection *connection, const Tileward__ClientMessage *message) {
    if (message->body_case != TILEWARD__CLIENT_MESSAGE__BODY_HELLO)
        drop(connection, PROTOCOL, "the first message must be a Hello");
    else if (message->hello->version != TILEWARD__VERSION__VERSION_CURRENT)
        drop(connection, VERSION, "the client speaks version %u, and this server speaks %d",
             message->hello->version, TILEWARD__VERSION__VERSION_CURRENT);
    else if (strlen(message->hello->name) > TW_NAME_MAX_BYTES ||
             !tw_text_is_plain(message->hello->name))
        drop(connection, PROTOCOL, "a name is up to %d bytes of UTF-8, with no control character",
             TW_NAME_MAX_BYTES);
    else if (strlen(message->hello->map) > MAP_NAME_MAX_BYTES ||
             !tw_text_is_plain(message->hello->map))
        drop(connection, REFUSED, "no map is named so: a name is up to %d bytes of plain UTF-8",
             MAP_NAME_MAX_BYTES);
    else if (message->hello->terrain_cache_size > TW_TERRAIN_CACHE_MAX)
        drop(connection, PROTOCOL, "terrain_cache_size is at most %d", TW_TERRAIN_CACHE_MAX);
    else
        welcome(connection, message->hello);
}

static void reply_result(tw_connection *connection, const tw_answer *answer) {
    if (connection->state != TW_QUEUED &&
        (connection->state != TW_PLAYING || !tw_connection_has_room(connection)))
        return;
    Tileward__Result result = TILEWARD__RESULT__INIT, *results[] = {&result};
    result.sequence = answer->sequence;
    result.outcome = (Tileward__Outcome)answer->outcome;
    result.reason = (char *)answer->reason;
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.results = results;
    message.n_results = 1;
    reply(connection, &message);
}

void tw_connection_answer(tw_connection *connection, const tw_answer *answer) {
    reply_result(connection, answer);
    send_reply(connection);
}

static void refuse(tw_connection *connection, const Tileward__ClientMessage *asked,
                   tw_outcome outcome, char *reason) {
    tw_text_make_plain(reason);
    reply_result(connection,
                 &(tw_answer){connection->feed.seat, tw_request_sequence(asked), outcome, reason});
}

static bool afford_stroke(tw_connection *connection, const tw_stroke *stroke) {
    return afford(connection->hub, &connection->stroke_allowance_us,
                  1 + tw_rect_area(stroke->cells) / CELLS_PER_STROKE, STROKES_PER_S);
}

/* What a player types may be at fault here, so a refusal does not cost the connection. */
static void take_play(tw_connection *connection, const Tileward__ClientMessage *message) {
    tw_event event;
    tw_error err;
    if (connection->watches && message->body_case != TILEWARD__CLIENT_MESSAGE__BODY_CAMERA) {
        refuse(connection, message, TW_VETOED, (char[]){"watching"});
    } else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_CUSTOM &&
               !afford(connection->hub, &connection->custom_allowance_us, 1, CUSTOMS_PER_S)) {
        tw_error_set(&err, (tw_place){0}, "more than %d custom messages a second", CUSTOMS_PER_S);
        refuse(connection, message, TW_TOO_FAST, err.message);
    } else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_ORDER &&
               !afford(connection->hub, &connection->order_allowance_us, 1, ORDERS_PER_S)) {
        tw_error_set(&err, (tw_place){0}, "more than %d orders a second", ORDERS_PER_S);
        refuse(connection, message, TW_TOO_FAST, err.message);
    } else if (tw_request_read(message, &event, &err) != TW_OK) {
        refuse(connection, message, TW_INVALID, err.message);
    } else if (event.kind == TW_EVENT_STROKE && !afford_stroke(connection, &event.stroke)) {
        refuse(connection, message, TW_TOO_FAST, (char[]){"too much painting and picking at once"});
    } else if (!has_joined(connection)) {
        tw_answer answer;
        if (tw_event_is_untimely(&event, &answer)) reply_result(connection, &answer);
        tw_event_clear(&event);
    } else {
        emit(connection, event);
        if (event.kind != TW_EVENT_INPUT || connection->moving) return;
        connection->moving = true;
        connection->alarm_ms = 0;
    }
}

static void take_ping(tw_connection *connection, const Tileward__Ping *ping) {
    if (connection->state == TW_STALLED) return;
    Tileward__Pong pong = TILEWARD__PONG__INIT;
    pong.client_time = ping->client_time;
    pong.tick = connection->hub->tick + 1;
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.pong = &pong;
    reply(connection, &message);
}

static void leave(tw_connection *connection) {
    connection->may_resume = false;
    if (connection->websocket)
        part(connection); /* A browser reports a socket that ends with no close frame. */
    else
        tw_connection_close(connection);
}

/* Whether a request is within its rate, and can be answered now. */
static bool allow(tw_connection *connection, uint64_t *allowance_us, uint32_t per_s,
                  const char *what) {
    if (!afford(connection->hub, allowance_us, 1, per_s))
        drop(connection, TOO_FAST, "more than %u %s a second", per_s, what);
    return connection->state == TW_PLAYING;
}

static void send_figures(tw_connection *connection) {
    Tileward__Figures figures = tw_figures_read(&connection->hub->shared->figures);
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.figures = &figures;
    reply(connection, &message);
}

static void take_request(tw_connection *connection, Tileward__Request request) {
    switch (request) {
    case TILEWARD__REQUEST__REQUEST_LEAVE: leave(connection); break;
    case TILEWARD__REQUEST__REQUEST_CHECKSUM:
        if (allow(connection, &connection->check_allowance_us, CHECKS_PER_S, "checksum requests"))
            emit(connection, (tw_event){.kind = TW_EVENT_CHECK});
        break;
    case TILEWARD__REQUEST__REQUEST_RESYNC:
        if (allow(connection, &connection->resync_allowance_us, RESYNCS_PER_S, "resync request"))
            emit(connection, (tw_event){.kind = TW_EVENT_RESYNC});
        break;
    case TILEWARD__REQUEST__REQUEST_OVERVIEW:
        if (allow(connection, &connection->overview_allowance_us, OVERVIEWS_PER_S,
                  "request for the overview"))
            emit(connection, (tw_event){.kind = TW_EVENT_OVERVIEW});
        break;
    case TILEWARD__REQUEST__REQUEST_FIGURES:
        if (allow(connection, &connection->figures_allowance_us, FIGURES_PER_S,
                  "requests for figures") &&
            connection->gets_figures)
            send_figures(connection);
        break;
    default: drop(connection, PROTOCOL, "there is no request %d", request);
    }
}

static bool pay_for_messages(tw_connection *connection, uint64_t count) {
    uint32_t per_s = connection->hub->shared->config.messages_per_s;
    if (afford(connection->hub, &connection->message_allowance_us, count, per_s)) return true;
    drop(connection, TOO_FAST, "more than %u messages a second", per_s);
    return false;
}

static bool take_message(void *context, tw_bytes bytes) {
    tw_connection *connection = context;
    tw_hub *hub = connection->hub;
    connection->heard_ms = hub->now_ms;
    if (!pay_for_messages(connection, 1 + bytes.size / BYTES_PER_MESSAGE)) return false;
    tw_arena_reset(&hub->scratch);
    const Tileward__ClientMessage *message = tw_wire_unpack(
        &tileward__client_message__descriptor, bytes, &hub->scratch, 4096 + 8 * bytes.size);
    if (!message)
        drop(connection, PROTOCOL, "a message is not a valid ClientMessage");
    else if (connection->state == TW_GREETING)
        take_hello(connection, message);
    else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_HELLO)
        drop(connection, PROTOCOL, "a second Hello");
    else if (tw_request_is_for_game(message))
        take_play(connection, message);
    else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_PING)
        take_ping(connection, message->ping);
    else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_REQUEST)
        take_request(connection, message->request);
    return connection->state < TW_PARTING;
}

static void take_stream(tw_connection *connection, tw_bytes bytes) {
    uint32_t limit = connection->hub->shared->config.message_bytes;
    if (tw_splitter_feed(&connection->splitter, bytes, limit, take_message, connection) ==
        TW_SPLIT_TOO_LARGE)
        drop(connection, TOO_LARGE, "a message is longer than the limit of %u bytes", limit);
}

static bool take_piece(void *context, tw_bytes piece) {
    tw_connection *connection = context;
    if (!piece.size) return pay_for_messages(connection, 1);
    take_stream(connection, piece);
    return connection->state < TW_PARTING;
}

static void take_frames(tw_connection *connection, tw_bytes bytes) {
    tw_buffer *pongs = &connection->hub->reply;
    switch (tw_websocket_feed(connection->websocket, bytes, take_piece, connection)) {
    case TW_WEBSOCKET_OPEN:
        tw_websocket_add_pongs(connection->websocket, pongs);
        if (connection->state == TW_STALLED) pongs->count = 0;
        break;
    case TW_WEBSOCKET_CLOSED: part(connection); break;
    case TW_WEBSOCKET_STOPPED: break;
    case TW_WEBSOCKET_TEXT: drop(connection, PROTOCOL, "WebSocket messages must be binary"); break;
    case TW_WEBSOCKET_MALFORMED:
        drop(connection, PROTOCOL, "a WebSocket frame is malformed");
        break;
    case TW_WEBSOCKET_TOO_LARGE:
        drop(connection, TOO_LARGE, "a WebSocket message is longer than the limit of %d bytes",
             TW_WEBSOCKET_MESSAGE_MAX_BYTES);
        break;
    }
}

/* From here on limits, bans and logs go by `host`, and it is not loopback whatever it says. */
static void mark_forwarded(tw_connection *connection, tw_host host) {
    tw_peer real = {host, .forwarded = true};
    const char *refusal =
        tw_door_enter(connection->hub->shared->config.door, real, connection->hub->now_ms);
    connection->peer.host = host;
    if (refusal)
        drop(connection, FULL, "%s", refusal);
    else
        connection->peer = real;
}

static void take_opening(tw_connection *connection, tw_bytes bytes) {
    tw_buffer *opening = &connection->opening;
    tw_buffer_append(opening, bytes.data, bytes.size);
    tw_proxy_header header;
    tw_error err;
    if (tw_proxy_read(connection->peer, tw_buffer_bytes(opening), &header, &err) != TW_OK) {
        drop(connection, PROTOCOL, "%s", err.message);
    } else if (header.decided) {
        connection->opened = true;
        if (connection->peer.is_proxy) mark_forwarded(connection, header.peer.host);
        if (connection->state == TW_GREETING)
            take_stream(connection,
                        (tw_bytes){opening->items + header.size, opening->count - header.size});
        tw_vec_clear(opening);
    }
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    tw_hub *hub = ((tw_connection *)handle->data)->hub;
    *buffer = uv_buf_init(hub->read_buffer, sizeof hub->read_buffer);
}

static void take_bytes(tw_connection *connection, tw_bytes bytes) {
    if (connection->state >= TW_PARTING) {
        connection->discarded_bytes += bytes.size;
        if (connection->discarded_bytes >= PARTING_READ_BYTES)
            uv_read_stop(connection->outbox.stream);
    } else if (connection->websocket) {
        take_frames(connection, bytes);
    } else if (connection->opened) {
        take_stream(connection, bytes);
    } else {
        take_opening(connection, bytes);
    }
    send_reply(connection);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    tw_connection *connection = stream->data;
    tw_hub *hub = connection->hub;
    if (size < 0) tw_connection_close(connection);
    if (size <= 0) return;
    tw_bytes bytes = {(uint8_t *)buffer->base, (size_t)size};
    hub->bytes_received += bytes.size;
    /* A server that is catching up may find a lot in any socket. */
    if (size > BULK_BYTES && has_joined(connection) &&
        hub->now_ms - hub->read_ms < CATCHING_UP_MS) {
        uv_read_stop(stream);
        tw_buffer_append(&connection->bulk, bytes.data, bytes.size);
        tw_vec_push(&hub->bulky, connection->feed.seat);
    } else {
        take_bytes(connection, bytes);
    }
}

void tw_connection_take_bulk(tw_connection *connection) {
    if (connection->state == TW_CLOSED) return;
    uv_read_start(connection->outbox.stream, on_allocate, on_read);
    take_bytes(connection, tw_buffer_bytes(&connection->bulk));
    tw_vec_clear(&connection->bulk);
}

tw_seat tw_connection_open(tw_hub *hub, const tw_newcomer *newcomer) {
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
        return connection->feed.seat;
    }
    int buffer_bytes = SOCKET_BUFFER_BYTES;
    uv_send_buffer_size((uv_handle_t *)&connection->tcp, &buffer_bytes);
    uv_tcp_nodelay(&connection->tcp, true);
    uv_read_start(connection->outbox.stream, on_allocate, on_read);
    if (newcomer->refusal)
        drop(connection, FULL, "%s", newcomer->refusal);
    else if (newcomer->early.count)
        take_bytes(connection, tw_buffer_bytes(&newcomer->early));
    return connection->feed.seat;
}

tw_connection *tw_connection_find(const tw_hub *hub, tw_seat seat) {
    tw_connection *connection = hub->slots.items[seat.index / hub->shared->config.threads];
    return connection && connection->feed.seat.serial == seat.serial ? connection : NULL;
}

void tw_connection_admit(tw_connection *connection) {
    emit(connection, (tw_event){.kind = TW_EVENT_JOIN, .login = connection->login});
    connection->login = (tw_login){0};
    enter(connection, TW_PLAYING);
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
            drop(connection, TIMEOUT, "no Hello within %u ms", config->handshake_ms);
    } else if (connection->stalls > MAX_STALLS) {
        drop(connection, TOO_SLOW, "the client keeps falling behind");
    } else if (connection->state == TW_STALLED &&
               is_past(connection, since_ms + config->stall_ms)) {
        drop(connection, TOO_SLOW, "the client has been behind for %u ms", config->stall_ms);
    } else if (is_past(connection, heard_ms + config->idle_ms)) {
        drop(connection, TIMEOUT, "nothing heard for %u ms", config->idle_ms);
    } else if (connection->moving && is_past(connection, heard_ms + config->silence_ms)) {
        connection->moving = false;
        emit(connection, (tw_event){.kind = TW_EVENT_SILENCE});
    }
}
