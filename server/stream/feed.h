/* One client's place in the stream: the channels that it holds and the last tick that it was sent.
 * Its frames are spliced together from the ready-made bytes of recent batches.
 *
 * A feed must be polled with every batch, in order, and written whenever the poll says so. */
#pragma once
#include "stream/batch.h"

/* The recent batches, which is as far back as a change can have waited. Zeroed, it is empty. */
typedef struct {
    TW_VEC(tw_batch *) batches; /* Consecutive, oldest first. */
} tw_history;

/* Takes over one reference to the batch of the next tick. */
void tw_history_add(tw_history *history, tw_batch *batch);

/* Lets go of what no feed can need, once all have been polled with the newest batch. */
void tw_history_trim(tw_history *history);

void tw_history_clear(tw_history *history);

/* A feed that is zeroed but for its seat sends nothing until the batch that resets its client. */
typedef struct {
    tw_seat seat;
    bool live;
    uint32_t section;
    uint64_t sent_tick;
    uint64_t waiting_since; /* The tick of the oldest change not yet sent; 0 if there is none. */
    TW_VEC(uint32_t) held;  /* Channel indexes by channel number; 0 where there is none. */

    /* The terrains that the client has promised to keep, as a ring. */
    TW_VEC(uint64_t) cached;
    uint32_t cache_size, oldest_cached;
} tw_feed;

typedef enum {
    TW_FEED_WAIT,
    TW_FEED_SEND,
    TW_FEED_SEND_FIRST, /* The player is waiting to see the result of an input. */
} tw_feed_need;

void tw_feed_clear(tw_feed *feed);

/* Notes that the client has a terrain, in place of the oldest if its cache is full. */
void tw_feed_note_cached(tw_feed *feed, uint64_t hash);

/* Sends nothing more until the client is reset. */
void tw_feed_pause(tw_feed *feed);

tw_feed_need tw_feed_poll(tw_feed *feed, const tw_batch *batch, uint32_t heartbeat_ticks);

/* Appends the messages that take the client to the newest tick. Returns whether they start any
 * channel. */
bool tw_feed_write(tw_feed *feed, const tw_history *history, tw_buffer *out);
