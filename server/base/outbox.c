#include "base/outbox.h"

struct tw_outbox_write {
    uv_write_t request;
    tw_buffer bytes;
};

static void on_written(uv_write_t *request, int status);

static void end_write(tw_outbox *outbox) {
    tw_vec_clear(&outbox->writing->bytes);
    free(outbox->writing);
    outbox->writing = NULL;
}

static void start_write(tw_outbox *outbox) {
    struct tw_outbox_write *write = outbox->writing = tw_alloc(1, sizeof *write);
    write->request.data = outbox;
    write->bytes = outbox->waiting;
    outbox->waiting = (tw_buffer){0};
    uv_buf_t buffer = {.base = (char *)write->bytes.items, .len = write->bytes.count};
    if (uv_write(&write->request, outbox->stream, &buffer, 1, on_written) == 0) return;
    outbox->failed = true;
    end_write(outbox);
}

static void on_written(uv_write_t *request, int status) {
    tw_outbox *outbox = request->data;
    end_write(outbox);
    if (uv_is_closing((uv_handle_t *)outbox->stream)) return;
    if (status < 0) outbox->failed = true;
    if (!outbox->failed && outbox->waiting.count) start_write(outbox);
    if (outbox->on_progress) outbox->on_progress(outbox->stream);
}

void tw_outbox_send(tw_outbox *outbox, tw_bytes bytes) {
    if (outbox->failed || bytes.size == 0) return;
    size_t sent = 0;
    if (!outbox->writing) {
        uv_buf_t buffer = {.base = (char *)bytes.data, .len = bytes.size};
        int result = uv_try_write(outbox->stream, &buffer, 1);
        outbox->failed = result < 0 && result != UV_EAGAIN;
        sent = result < 0 ? 0 : (size_t)result;
        if (outbox->failed || sent == bytes.size) return;
    }
    tw_buffer_append(&outbox->waiting, bytes.data + sent, bytes.size - sent);
    if (!outbox->writing) start_write(outbox);
}

size_t tw_outbox_backlog(const tw_outbox *outbox) {
    return uv_stream_get_write_queue_size(outbox->stream) + outbox->waiting.count;
}

void tw_outbox_clear(tw_outbox *outbox) {
    tw_vec_clear(&outbox->waiting);
}
