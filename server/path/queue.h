/* The nodes that a search has yet to expand, by their estimates, in a ring of buckets. Nothing is
 * compared, which makes it several times as fast as a heap. Within a bucket the newest comes
 * first, so a search must go back over a node that it later finds a better way to, and must
 * finish the bucket in which it meets its goal. */
#pragma once
#include "base/vec.h"
#include "path/lattice.h"

enum { TW_QUEUE_BUCKETS = 8192, TW_QUEUE_WORDS = TW_QUEUE_BUCKETS / 64 };

typedef struct {
    tw_length so_far;
    uint32_t id;
    uint32_t next; /* In its bucket; 0 for none. */
} tw_queue_item;

/* A zeroed one is ready to be started. */
typedef struct {
    TW_VEC(tw_queue_item) items;
    size_t waiting;
    int shift;       /* From an estimate to its bucket. */
    uint64_t bucket; /* The current one, counted from 0 and not around the ring. */
    uint64_t filled[TW_QUEUE_WORDS];
    uint32_t heads[TW_QUEUE_BUCKETS];
} tw_queue;

/* Empties it. No estimate may be below that of the item last taken, which is `first` until one has
 * been, or more than `spread` above it. */
void tw_queue_start(tw_queue *queue, tw_length first, tw_length spread);

static inline void tw_queue_push(tw_queue *queue, tw_length estimate, tw_length so_far,
                                 uint32_t id) {
    uint64_t slot = (estimate >> queue->shift) % TW_QUEUE_BUCKETS;
    tw_vec_push(&queue->items, (tw_queue_item){so_far, id, queue->heads[slot]});
    queue->heads[slot] = (uint32_t)queue->items.count - 1;
    queue->filled[slot / 64] |= (uint64_t)1 << slot % 64;
    queue->waiting++;
}

/* False if nothing is left whose estimate could be below `bound`. */
static inline bool tw_queue_pop(tw_queue *queue, tw_length bound, tw_queue_item *out) {
    if (!queue->waiting) return false;
    uint64_t bucket = queue->bucket, ahead;
    while (!(ahead = queue->filled[bucket / 64 % TW_QUEUE_WORDS] >> bucket % 64))
        bucket = (bucket | 63) + 1;
    queue->bucket = bucket += (uint64_t)__builtin_ctzll(ahead);
    if (bucket << queue->shift >= bound) return false;
    uint64_t slot = bucket % TW_QUEUE_BUCKETS;
    *out = queue->items.items[queue->heads[slot]];
    queue->heads[slot] = out->next;
    queue->filled[slot / 64] ^= (uint64_t)!out->next << slot % 64;
    queue->waiting--;
    return true;
}
