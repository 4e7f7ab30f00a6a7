/* An I/O thread. It owns its sockets, and wakes twice a tick: just before it, to read what clients
 * have sent, and just after, to send the batch. Waking for each packet would cost far more. */
#pragma once
#include "net/shared.h"
#include "stream/batch.h"

typedef struct tw_worker tw_worker;

/* The calls below are for the thread that starts the worker. None waits for a socket. */
tw_status tw_worker_start(tw_net_shared *shared, uint32_t index, tw_worker **out, tw_error *err);

/* Has the worker say Goodbye to each client; tw_worker_destroy waits for that. */
void tw_worker_stop(tw_worker *worker);
void tw_worker_destroy(tw_worker *worker);

/* Takes over the socket and its early bytes. This one call may come from any thread. */
void tw_worker_adopt(tw_worker *worker, tw_newcomer newcomer);

/* Takes a reference. `next_tick_ns` is when the following tick is due, by uv_hrtime. */
void tw_worker_publish(tw_worker *worker, tw_batch *batch, uint64_t next_tick_ns);

/* Takes over its texts. It waits until the worker next wakes. */
void tw_worker_dismiss(tw_worker *worker, tw_farewell farewell);

/* An answer waits until the worker next wakes. */
void tw_worker_answer(tw_worker *worker, tw_answer answer);
void tw_worker_wake(tw_worker *worker);

/* How many published batches it has yet to finish. */
uint32_t tw_worker_lag(const tw_worker *worker);
