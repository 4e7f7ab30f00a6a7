/* All that one tick has to tell clients, encoded once. The tick fills a batch; from then on it is
 * immutable, and any thread that holds a reference may read it. */
#pragma once
#include "base/buffer.h"
#include "motion/grid.h"
#include "world/types.h"

#include <stdatomic.h>

/* Encoded bytes that outlive a tick. */
typedef struct {
    atomic_uint references;
    uint64_t hash; /* Of a terrain. */
    size_t size;
    uint8_t data[];
} tw_blob;

/* A stretch of one of the batch's arrays. */
typedef struct {
    uint32_t start, count;
} tw_span;

/* The looks of entities that came from one channel, for clients that did not hold it. */
typedef struct {
    uint32_t from_index, from_number;
    tw_span bytes;
} tw_introduction;

typedef struct {
    tw_span bytes;
    tw_span introductions;
    tw_span spots;  /* Where each change happened. */
    tw_rect bounds; /* Around the spots. With none, all of it has changed. */
} tw_delta;

/* A channel number starts to mean the channel with this index, or nothing if that is 0. */
typedef struct {
    uint32_t number, index;
    tw_span snapshot;
    const tw_blob *terrain; /* NULL if the channel has none. */
} tw_subscription;

/* What is for one client alone. */
typedef struct {
    tw_span bytes;
    tw_span opening, standing, guild_posts; /* Bytes that other letters may share. */
    tw_span subscriptions;
    const tw_blob *map; /* Set if the client is to start again from nothing. */
    bool has_ack;
} tw_letter;

typedef struct {
    uint32_t serial; /* 0 if the seat has no player. */
    uint32_t letter; /* 0 for none. */
    uint32_t section;
    tw_point position;
} tw_seat_news;

/* One world's part of the batch. */
typedef struct {
    uint32_t first_channel; /* Where its channels start in `delta_of`. */
    int32_t near_units;     /* The batch's, on this world's grid. */
    tw_span bytes;          /* For all its players, but those who start again on this tick. */
    tw_span posts;          /* For all of them. */
} tw_section;

typedef struct {
    atomic_uint references;
    uint64_t tick;
    int32_t near_units;   /* On square tiles, a change this close to a player is sent at once. */
    uint32_t delay_ticks; /* Others may wait this long. */
    tw_span notices;      /* Bytes for everyone. */

    tw_buffer bytes;
    TW_VEC(tw_seat_news) seats; /* By seat index. */
    TW_VEC(tw_section) sections;
    TW_VEC(uint32_t) delta_of; /* By channel index; 0 if nothing changed. */
    /* A bit for each of those that is not 0. Under fog there are so many channels that only this
     * stays in the cache. */
    TW_VEC(uint64_t) has_delta;
    TW_VEC(tw_delta) deltas;
    TW_VEC(tw_introduction) introductions;
    TW_VEC(tw_point) spots;
    TW_VEC(tw_letter) letters;
    TW_VEC(tw_subscription) subscriptions;
    TW_VEC(tw_blob *) blobs; /* Kept alive for the pointers above. */
} tw_batch;

/* Each starts with one reference. Releasing NULL does nothing. */
tw_blob *tw_blob_create(const tw_buffer *bytes, uint64_t hash);
tw_blob *tw_blob_retain(tw_blob *blob);
void tw_blob_release(tw_blob *blob);

tw_batch *tw_batch_create(uint64_t tick, int32_t near_units, uint32_t delay_ticks);
tw_batch *tw_batch_retain(tw_batch *batch);
void tw_batch_release(tw_batch *batch);

/* Keeps `blob`, which may be NULL, for as long as the batch lasts. */
const tw_blob *tw_batch_hold(tw_batch *batch, tw_blob *blob);

/* The stretch from `start` up to `end`. */
static inline tw_span tw_span_between(size_t start, size_t end) {
    return (tw_span){(uint32_t)start, (uint32_t)(end - start)};
}

/* Makes room for a world's channels, none of which has changed, and returns where they start. */
uint32_t tw_batch_add_channels(tw_batch *batch, uint32_t count);

static inline void tw_batch_set_delta(tw_batch *batch, size_t channel, uint32_t delta) {
    batch->delta_of.items[channel] = delta;
    batch->has_delta.items[channel / 64] |= (uint64_t)(delta != 0) << channel % 64;
}

/* NULL if nothing changed on that channel. */
static inline const tw_delta *tw_batch_delta(const tw_batch *batch, size_t channel) {
    if (!(batch->has_delta.items[channel / 64] >> channel % 64 & 1)) return NULL;
    return &batch->deltas.items[batch->delta_of.items[channel]];
}

/* Sets the operator's notices for this tick. */
void tw_batch_add_notices(tw_batch *batch, char **notices, size_t count);

/* NULL unless that occupant of the seat was playing on this tick. */
static inline const tw_seat_news *tw_batch_seat(const tw_batch *batch, tw_seat seat) {
    if (seat.index >= batch->seats.count) return NULL;
    const tw_seat_news *news = &batch->seats.items[seat.index];
    return news->serial == seat.serial ? news : NULL;
}

static inline int32_t tw_batch_near_units(const tw_batch *batch, const tw_grid *grid) {
    return (int32_t)((int64_t)batch->near_units * tw_grid_tile_units(grid) / TW_TILE_UNITS);
}
