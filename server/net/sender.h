/* Hands one frame each to many sockets. Through io_uring a whole group takes one system call; where
 * that is not allowed, each frame is a plain write. */
#pragma once
#include "base/outbox.h"

typedef struct tw_sender tw_sender;

/* Must be used, and destroyed, on the thread that creates it. */
tw_sender *tw_sender_create(bool try_uring);
void tw_sender_destroy(tw_sender *sender);

bool tw_sender_uses_uring(const tw_sender *sender);

/* Append a frame to this, then queue it. */
tw_buffer *tw_sender_buffer(tw_sender *sender);

/* Sends what was just appended, by the next flush at the latest, and returns its size. Until that
 * flush the outbox must not be written to or queued again, and its loop must not run. */
size_t tw_sender_queue(tw_sender *sender, tw_outbox *outbox);

void tw_sender_flush(tw_sender *sender);
