/* What a search has yet to expand, least estimate first. Unlike path/queue.h it takes estimates
 * that fall, as those of a greedy search do. A zeroed one is empty. */
#pragma once
#include "base/vec.h"

#include <assert.h>
#include <stdint.h>

enum { TW_HEAP_ID_BITS = 24 };

typedef TW_VEC(uint64_t) tw_heap;

/* Estimates from 2^40 up count as equal. Among equals, the least id comes first. */
static inline void tw_heap_push(tw_heap *heap, uint64_t estimate, uint32_t id) {
    uint64_t item = TW_MIN(estimate, UINT64_MAX >> TW_HEAP_ID_BITS) << TW_HEAP_ID_BITS | id;
    size_t at = heap->count;
    tw_vec_push(heap, item);
    for (; at && heap->items[(at - 1) / 2] > item; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static inline uint32_t tw_heap_pop(tw_heap *heap) {
    assert(heap->items && heap->count);
    uint64_t *items = heap->items, first = items[0], last = tw_vec_pop(heap);
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += items[child + 1] < items[child]; /* Just past the end is `last`. */
        if (items[child] >= last) break;
        items[at] = items[child];
    }
    items[at] = last;
    return (uint32_t)first & ((1U << TW_HEAP_ID_BITS) - 1);
}
