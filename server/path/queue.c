#include "path/queue.h"

enum { FINEST_SHIFT = 28 }; /* A sixteenth of a tile. */

void tw_queue_start(tw_queue *queue, tw_length first, tw_length spread) {
    for (size_t word = 0; word < TW_QUEUE_WORDS; word++)
        for (uint64_t *bits = &queue->filled[word]; *bits; *bits &= *bits - 1)
            queue->heads[word * 64 + (size_t)__builtin_ctzll(*bits)] = 0;
    queue->items.count = queue->waiting = 0;
    tw_vec_push(&queue->items, (tw_queue_item){0});
    queue->shift = FINEST_SHIFT;
    while (spread >> queue->shift >= TW_QUEUE_BUCKETS - 2) queue->shift++;
    queue->bucket = first >> queue->shift;
}
