#include "net/sender.h"

#include <errno.h>
#include <liburing.h>

/* A group stays small enough to be in the cache still when the kernel copies it. */
enum { GROUP_FRAMES = 128, GROUP_BYTES = 128 * 1024 };

typedef struct {
    tw_outbox *outbox;
    size_t start, size;
} frame;

struct tw_sender {
    bool uses_uring;
    struct io_uring ring;
    tw_buffer bytes;
    size_t queued_bytes;
    frame frames[GROUP_FRAMES];
    unsigned count;
};

tw_sender *tw_sender_create(bool try_uring) {
    tw_sender *sender = tw_alloc(1, sizeof *sender);
    /* SUBMIT_ALL also rules out kernels before 5.18, which may put a send off to another thread. */
    sender->uses_uring =
        try_uring && io_uring_queue_init(GROUP_FRAMES, &sender->ring, IORING_SETUP_SUBMIT_ALL) == 0;
    return sender;
}

void tw_sender_destroy(tw_sender *sender) {
    if (!sender) return;
    if (sender->uses_uring) io_uring_queue_exit(&sender->ring);
    tw_vec_clear(&sender->bytes);
    free(sender);
}

bool tw_sender_uses_uring(const tw_sender *sender) {
    return sender->uses_uring;
}

tw_buffer *tw_sender_buffer(tw_sender *sender) {
    return &sender->bytes;
}

size_t tw_sender_queue(tw_sender *sender, tw_outbox *outbox) {
    size_t start = sender->queued_bytes, size = sender->bytes.count - start;
    if (!sender->uses_uring || tw_outbox_is_busy(outbox) || outbox->failed) {
        tw_outbox_send(outbox, (tw_bytes){sender->bytes.items + start, size});
        sender->bytes.count = start;
        return size;
    }
    sender->frames[sender->count++] = (frame){outbox, start, size};
    sender->queued_bytes = sender->bytes.count;
    if (sender->count == GROUP_FRAMES || sender->queued_bytes >= GROUP_BYTES)
        tw_sender_flush(sender);
    return size;
}

/* Takes off each frame what the kernel accepted of it. No send waits, so all are done on return. */
static void send_through_uring(tw_sender *sender) {
    for (frame *each = sender->frames; each < sender->frames + sender->count; each++) {
        uv_os_fd_t socket = -1;
        uv_fileno((uv_handle_t *)each->outbox->stream, &socket);
        struct io_uring_sqe *entry = io_uring_get_sqe(&sender->ring);
        io_uring_prep_send(entry, socket, sender->bytes.items + each->start, each->size,
                           MSG_DONTWAIT | MSG_NOSIGNAL);
        io_uring_sqe_set_data(entry, each);
    }
    int submitted = io_uring_submit(&sender->ring);
    for (int done = 0; done < submitted;) {
        struct io_uring_cqe *result;
        if (io_uring_wait_cqe(&sender->ring, &result) != 0) continue; /* Interrupted. */
        frame *each = io_uring_cqe_get_data(result);
        size_t sent = (size_t)TW_MAX(result->res, 0);
        each->start += sent;
        each->size -= sent;
        io_uring_cqe_seen(&sender->ring, result);
        done++;
    }
    if (submitted == (int)sender->count) return;
    /* What is left in the ring must never run, since those frames are about to be written. */
    io_uring_queue_exit(&sender->ring);
    sender->uses_uring = false;
}

void tw_sender_flush(tw_sender *sender) {
    if (sender->count) send_through_uring(sender);
    /* The outbox finds out for itself whether a socket is full or broken. */
    for (const frame *each = sender->frames; each < sender->frames + sender->count; each++)
        tw_outbox_send(each->outbox, (tw_bytes){sender->bytes.items + each->start, each->size});
    sender->bytes.count = sender->queued_bytes = sender->count = 0;
}
