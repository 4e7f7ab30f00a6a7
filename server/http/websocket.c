#include "http/websocket.h"

#include <openssl/rand.h>
#include <wslay/wslay.h>

/* It takes 8 kB, which is too much to keep for each socket, and to fetch for each small input. */
typedef struct {
    wslay_event_context_ptr events;
    tw_websocket *user;
} reader;

struct tw_framer {
    wslay_frame_context_ptr frames;
    bool masks;
    tw_buffer *out;
    reader *spare;
};

struct tw_websocket {
    tw_framer *framer;
    reader *reader; /* NULL between messages. */
    tw_websocket_state state;
    uint64_t message_bytes;
    uint64_t due_bytes; /* Those of the frames that have begun, less those fed. It may wrap. */
    bool in_data;       /* The frame being read is part of the stream. */
    bool in_message;    /* More fragments are to come. */

    /* The arguments of the call in progress. */
    tw_bytes input;
    bool (*take)(void *context, tw_bytes piece);
    void *context;
    tw_buffer *out;
};

/* With our callbacks, wslay fails only for want of memory. */
static void must(bool succeeded) {
    if (!succeeded) tw_allocated(NULL);
}

static void destroy_reader(reader *done) {
    if (!done) return;
    wslay_event_context_free(done->events);
    free(done);
}

static ssize_t write_frame(const uint8_t *data, size_t size, int flags, void *framer) {
    (void)flags;
    tw_buffer_append(((tw_framer *)framer)->out, data, size);
    return (ssize_t)size;
}

static int make_mask(uint8_t *mask, size_t size, void *unused) {
    (void)unused;
    return RAND_bytes(mask, (int)size) == 1 ? 0 : -1;
}

tw_framer *tw_framer_create(tw_websocket_side side) {
    static const struct wslay_frame_callbacks callbacks = {.send_callback = write_frame,
                                                           .genmask_callback = make_mask};
    tw_framer *framer = tw_alloc(1, sizeof *framer);
    framer->masks = side == TW_WEBSOCKET_CLIENT;
    must(wslay_frame_context_init(&framer->frames, &callbacks, framer) == 0);
    return framer;
}

void tw_framer_destroy(tw_framer *framer) {
    if (!framer) return;
    wslay_frame_context_free(framer->frames);
    destroy_reader(framer->spare);
    free(framer);
}

void tw_framer_add(tw_framer *framer, tw_bytes payload, tw_buffer *out) {
    if (!payload.size) return;
    struct wslay_frame_iocb frame = {.fin = 1,
                                     .opcode = WSLAY_BINARY_FRAME,
                                     .payload_length = payload.size,
                                     .mask = framer->masks,
                                     .data = payload.data,
                                     .data_length = payload.size};
    framer->out = out;
    must(wslay_frame_send(framer->frames, &frame) == (ssize_t)payload.size);
}

static ssize_t read_input(wslay_event_context_ptr events, uint8_t *out, size_t room, int flags,
                          void *context) {
    (void)flags;
    tw_websocket *socket = ((reader *)context)->user;
    size_t size = TW_MIN(room, socket->input.size);
    if (!size || socket->state != TW_WEBSOCKET_OPEN) {
        wslay_event_set_error(events, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(out, socket->input.data, size);
    socket->input = (tw_bytes){socket->input.data + size, socket->input.size - size};
    return (ssize_t)size;
}

static ssize_t write_control(wslay_event_context_ptr events, const uint8_t *data, size_t size,
                             int flags, void *context) {
    (void)events;
    (void)flags;
    tw_buffer_append(((reader *)context)->user->out, data, size);
    return (ssize_t)size;
}

static int mask_control(wslay_event_context_ptr events, uint8_t *mask, size_t size, void *unused) {
    (void)events;
    return make_mask(mask, size, unused);
}

static void pass_on(tw_websocket *socket, tw_bytes piece) {
    if (socket->state == TW_WEBSOCKET_OPEN && !socket->take(socket->context, piece))
        socket->state = TW_WEBSOCKET_STOPPED;
}

static void on_frame(wslay_event_context_ptr events,
                     const struct wslay_event_on_frame_recv_start_arg *frame, void *context) {
    (void)events;
    tw_websocket *socket = ((reader *)context)->user;
    if (socket->state != TW_WEBSOCKET_OPEN) return;
    /* wslay refuses a length that is not in its shortest form. */
    bool serves = !socket->framer->masks;
    uint64_t length = frame->payload_length;
    socket->due_bytes += (length < 126           ? 2U
                          : length <= UINT16_MAX ? 4U
                                                 : 10U) +
                         4U * serves + length;
    if (!wslay_is_ctrl_frame(frame->opcode)) socket->in_message = !frame->fin;
    socket->in_data = !wslay_is_ctrl_frame(frame->opcode) && frame->payload_length;
    if (frame->opcode == WSLAY_BINARY_FRAME) socket->message_bytes = 0;
    if (socket->in_data) socket->message_bytes += frame->payload_length;
    if (frame->opcode == WSLAY_TEXT_FRAME)
        socket->state = TW_WEBSOCKET_TEXT;
    else if (socket->message_bytes > (serves ? TW_WEBSOCKET_MESSAGE_MAX_BYTES : UINT32_MAX))
        socket->state = TW_WEBSOCKET_TOO_LARGE;
    else if (!socket->in_data)
        pass_on(socket, (tw_bytes){0});
}

static void on_piece(wslay_event_context_ptr events,
                     const struct wslay_event_on_frame_recv_chunk_arg *piece, void *context) {
    (void)events;
    tw_websocket *socket = ((reader *)context)->user;
    if (socket->in_data && piece->data_length)
        pass_on(socket, (tw_bytes){piece->data, piece->data_length});
}

static reader *create_reader(bool serves) {
    static const struct wslay_event_callbacks callbacks = {.recv_callback = read_input,
                                                           .send_callback = write_control,
                                                           .genmask_callback = mask_control,
                                                           .on_frame_recv_start_callback = on_frame,
                                                           .on_frame_recv_chunk_callback =
                                                               on_piece};
    reader *made = tw_alloc(1, sizeof *made);
    must((serves ? wslay_event_context_server_init
                 : wslay_event_context_client_init)(&made->events, &callbacks, made) == 0);
    /* Or it would allocate whatever length a frame declares. It then allocates only for control
     * frames, and the limit is checked in on_frame, which can say that this was the fault. */
    wslay_event_config_set_no_buffering(made->events, 1);
    wslay_event_config_set_max_recv_msg_length(made->events, UINT64_MAX);
    return made;
}

static wslay_event_context_ptr borrow_reader(tw_websocket *socket) {
    if (!socket->reader) {
        tw_framer *framer = socket->framer;
        socket->reader = framer->spare ? framer->spare : create_reader(!framer->masks);
        socket->reader->user = socket;
        framer->spare = NULL;
    }
    return socket->reader->events;
}

static void return_reader_if_idle(tw_websocket *socket) {
    if (socket->state != TW_WEBSOCKET_OPEN || socket->due_bytes || socket->in_message ||
        wslay_event_want_write(socket->reader->events))
        return;
    destroy_reader(socket->framer->spare);
    socket->framer->spare = socket->reader;
    socket->reader = NULL;
}

tw_websocket *tw_websocket_create(tw_framer *framer) {
    tw_websocket *socket = tw_alloc(1, sizeof *socket);
    socket->framer = framer;
    return socket;
}

void tw_websocket_destroy(tw_websocket *socket) {
    if (!socket) return;
    destroy_reader(socket->reader);
    free(socket);
}

tw_websocket_state tw_websocket_feed(tw_websocket *socket, tw_bytes input,
                                     bool (*take)(void *context, tw_bytes piece), void *context) {
    if (socket->state != TW_WEBSOCKET_OPEN) return socket->state;
    socket->input = input;
    socket->take = take;
    socket->context = context;
    socket->due_bytes -= input.size;
    wslay_event_context_ptr events = borrow_reader(socket);
    bool failed = false;
    /* It may return with input left, when a frame's header is cut by the end of its own buffer. */
    do failed = wslay_event_recv(events) != 0 || !wslay_event_want_read(events);
    while (!failed && socket->input.size && socket->state == TW_WEBSOCKET_OPEN);
    if (failed && socket->state == TW_WEBSOCKET_OPEN)
        socket->state =
            wslay_event_get_close_received(events) ? TW_WEBSOCKET_CLOSED : TW_WEBSOCKET_MALFORMED;
    return_reader_if_idle(socket);
    return socket->state;
}

void tw_websocket_add_pongs(tw_websocket *socket, tw_buffer *out) {
    if (socket->state != TW_WEBSOCKET_OPEN || !socket->reader) return;
    socket->out = out;
    wslay_event_send(socket->reader->events);
    return_reader_if_idle(socket);
}

void tw_websocket_add_close(tw_websocket *socket, tw_buffer *out) {
    /* For a malformed frame and for the peer's close, wslay has queued its own already. */
    uint16_t code = socket->state == TW_WEBSOCKET_TEXT        ? WSLAY_CODE_UNSUPPORTED_DATA
                    : socket->state == TW_WEBSOCKET_TOO_LARGE ? WSLAY_CODE_MESSAGE_TOO_BIG
                                                              : WSLAY_CODE_NORMAL_CLOSURE;
    if (socket->state == TW_WEBSOCKET_OPEN) socket->state = TW_WEBSOCKET_STOPPED;
    wslay_event_context_ptr events = borrow_reader(socket);
    wslay_event_queue_close(events, code, NULL, 0);
    socket->out = out;
    wslay_event_send(events);
}
