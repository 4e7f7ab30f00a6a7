/* Bytes that are made from memory as it is at one moment, while the caller goes on changing it.
 *
 * A forked process makes them, and sends them down a pipe. Starting costs only a copy of the page
 * tables, and the system copies each page that either side then writes to. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

typedef struct tw_aside tw_aside;

/* Appends to an empty buffer. It runs with no other thread, and their locks stay as they were; so
 * it may allocate, but must not lock, log, or use anything that is open. Its other effects are
 * lost. */
typedef void tw_aside_maker(void *context, tw_buffer *out);

/* `context` is borrowed for this call alone. The process ends if the calling thread does. NULL,
 * with the cause in the log, if none can be forked. A build with a sanitizer forks only until the
 * program starts a thread. */
tw_aside *tw_aside_start(tw_aside_maker *make, void *context);

/* Waits for the bytes, appends them, and frees `aside`. Any thread may call either of these. */
tw_status tw_aside_finish(tw_aside *aside, tw_buffer *out, tw_error *err);

/* Ends the process, and frees `aside`, which may be NULL. */
void tw_aside_cancel(tw_aside *aside);
