/* Writes to a libuv stream, keeping in one buffer whatever the socket will not take yet. */
#pragma once
#include "base/buffer.h"

#include <stdbool.h>
#include <uv.h>

/* Zeroed but for `stream`, it is ready. It must stay in place until the stream has closed. */
typedef struct {
    uv_stream_t *stream;
    void (*on_progress)(uv_stream_t *stream); /* Optional: a backlog has shrunk, or has failed. */
    struct tw_outbox_write *writing;
    tw_buffer waiting;
    bool failed; /* The peer has gone, and writes do nothing. */
} tw_outbox;

/* Copies what cannot be sent at once. */
void tw_outbox_send(tw_outbox *outbox, tw_bytes bytes);

/* Whether a write to the socket itself would jump the queue. */
static inline bool tw_outbox_is_busy(const tw_outbox *outbox) {
    return outbox->writing != NULL;
}

size_t tw_outbox_backlog(const tw_outbox *outbox);

/* Call from the stream's close callback. */
void tw_outbox_clear(tw_outbox *outbox);
