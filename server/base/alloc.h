/* Heap memory. Every input is bounded before it is stored, so running out of memory is not an
 * error that a caller could mend: these calls say so and abort. Release results with free(). */
#pragma once
#include <stddef.h>
#include <stdlib.h>

#define TW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TW_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TW_CLAMP(value, low, high) TW_MIN(TW_MAX(value, low), high)

/* -1, 0 or 1, as a comparison for qsort gives. */
#define TW_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Zeroed room for `count` items. */
__attribute__((returns_nonnull)) void *tw_alloc(size_t count, size_t item_size);

/* Like realloc: added room is not zeroed. */
__attribute__((returns_nonnull)) void *tw_realloc(void *items, size_t count, size_t item_size);

/* Grows `items` geometrically to hold at least `needed`, and updates *capacity. */
__attribute__((returns_nonnull)) void *tw_grow(void *items, size_t *capacity, size_t needed,
                                               size_t item_size);

__attribute__((returns_nonnull)) char *tw_strdup(const char *text);

static inline char *tw_strdup_or_null(const char *text) {
    return text ? tw_strdup(text) : NULL;
}

/* Passes on what a library allocated, or aborts if that is NULL. */
__attribute__((returns_nonnull)) void *tw_allocated(void *memory);

enum { TW_CACHE_LINE_BYTES = 64 };

/* Starts fetching memory into the cache. Any address will do. */
static inline __attribute__((always_inline)) void tw_prefetch(const void *memory, size_t size) {
    for (size_t at = 0; at < size; at += TW_CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)memory + at);
    __builtin_prefetch((const char *)memory + size - 1);
}

/* Likewise, for a pass over so much that it would push out what is used again. */
static inline __attribute__((always_inline)) void tw_prefetch_once(const void *memory,
                                                                   size_t size) {
    for (size_t at = 0; at < size; at += TW_CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)memory + at, 0, 0);
    __builtin_prefetch((const char *)memory + size - 1, 0, 0);
}
