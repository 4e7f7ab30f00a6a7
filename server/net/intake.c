#include "net/intake.h"

#include "http/answer.h"
#include "net/dialogue.h"

enum {
    CATCHING_UP_MS = 500,
    PARTING_READ_BYTES = 1 << 16,
    BULK_BYTES = 1024, /* Far more than a tick's worth of play. */
};

static void take_stream(tw_connection *connection, tw_bytes bytes) {
    uint32_t limit = connection->hub->shared->config.message_bytes;
    if (tw_splitter_feed(&connection->splitter, bytes, limit, tw_dialogue_take, connection) ==
        TW_SPLIT_TOO_LARGE)
        TW_CONNECTION_DROP(connection, TOO_LARGE, "a message is longer than the limit of %u bytes",
                           limit);
}

static bool take_piece(void *context, tw_bytes piece) {
    tw_connection *connection = context;
    if (!piece.size) return tw_dialogue_pay(connection, 1);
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
    case TW_WEBSOCKET_CLOSED: tw_connection_part(connection); break;
    case TW_WEBSOCKET_STOPPED: break;
    case TW_WEBSOCKET_TEXT:
        TW_CONNECTION_DROP(connection, PROTOCOL, "WebSocket messages must be binary");
        break;
    case TW_WEBSOCKET_MALFORMED:
        TW_CONNECTION_DROP(connection, PROTOCOL, "a WebSocket frame is malformed");
        break;
    case TW_WEBSOCKET_TOO_LARGE:
        TW_CONNECTION_DROP(connection, TOO_LARGE,
                           "a WebSocket message is longer than the limit of %d bytes",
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
        TW_CONNECTION_DROP(connection, FULL, "%s", refusal);
    else
        connection->peer = real;
}

/* No Hello starts like this. A browser would make nothing of a Goodbye, so a page goes first. */
static bool refuse_http(tw_connection *connection, tw_bytes first) {
    if (first.size < 4 || memcmp(first.data, "GET ", 4) != 0) return false;
    tw_http_answer answer = {0};
    tw_http_answer_text(&answer, 400,
                        "This is the game's TCP port. The viewer and WebSocket are on the server's "
                        "--http port, by default 7401.");
    tw_buffer *reply = &connection->hub->reply;
    tw_http_answer_add_head(&answer, answer.body.count, true, reply);
    tw_buffer_append(reply, answer.body.items, answer.body.count);
    tw_http_answer_clear(&answer);
    TW_CONNECTION_DROP(connection, PROTOCOL, "HTTP and WebSocket belong on the --http port");
    return true;
}

static void take_opening(tw_connection *connection, tw_bytes bytes) {
    tw_buffer *opening = &connection->opening;
    tw_buffer_append(opening, bytes.data, bytes.size);
    tw_proxy_header header;
    tw_error err;
    if (tw_proxy_read(connection->peer, tw_buffer_bytes(opening), &header, &err) != TW_OK) {
        TW_CONNECTION_DROP(connection, PROTOCOL, "%s", err.message);
    } else if (header.decided) {
        connection->opened = true;
        if (connection->peer.is_proxy) mark_forwarded(connection, header.peer.host);
        tw_bytes first = {opening->items + header.size, opening->count - header.size};
        if (connection->state == TW_GREETING && !refuse_http(connection, first))
            take_stream(connection, first);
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
    tw_connection_flush(connection);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    tw_connection *connection = stream->data;
    tw_hub *hub = connection->hub;
    if (size < 0) tw_connection_close(connection);
    if (size <= 0) return;
    tw_bytes bytes = {(uint8_t *)buffer->base, (size_t)size};
    hub->bytes_received += bytes.size;
    /* A server that is catching up may find a lot in any socket. */
    if (size > BULK_BYTES && tw_connection_has_joined(connection) &&
        hub->now_ms - hub->read_ms < CATCHING_UP_MS) {
        uv_read_stop(stream);
        tw_buffer_append(&connection->bulk, bytes.data, bytes.size);
        tw_vec_push(&hub->bulky, connection->feed.seat);
    } else {
        take_bytes(connection, bytes);
    }
}

void tw_intake_take_bulk(tw_connection *connection) {
    if (connection->state == TW_CLOSED) return;
    uv_read_start(connection->outbox.stream, on_allocate, on_read);
    take_bytes(connection, tw_buffer_bytes(&connection->bulk));
    tw_vec_clear(&connection->bulk);
}

tw_seat tw_intake_open(tw_hub *hub, const tw_newcomer *newcomer) {
    tw_connection *connection = tw_connection_open(hub, newcomer);
    if (connection->state == TW_CLOSED) return connection->feed.seat;
    uv_read_start(connection->outbox.stream, on_allocate, on_read);
    if (newcomer->refusal)
        TW_CONNECTION_DROP(connection, FULL, "%s", newcomer->refusal);
    else if (newcomer->early.count)
        take_bytes(connection, tw_buffer_bytes(&newcomer->early));
    return connection->feed.seat;
}
