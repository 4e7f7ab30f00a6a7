/* Growable arrays. A zeroed one is empty. Growing moves the items, and the macros evaluate their
 * arguments more than once. */
#pragma once
#include "base/alloc.h"

#include <string.h>

#define TW_VEC(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Visits each item through a pointer. The array must not grow meanwhile. */
#define TW_EACH(item, vec)                                                                         \
    for (__typeof__((vec)->items[0]) *item = (vec)->items;                                         \
         item && item != (vec)->items + (vec)->count; item++)

#define tw_vec_reserve(vec, needed)                                                                \
    ((vec)->items && (vec)->capacity >= (needed)                                                   \
         ? (void)0                                                                                 \
         : (void)((vec)->items =                                                                   \
                      tw_grow((vec)->items, &(vec)->capacity, (needed), sizeof *(vec)->items)))

#define tw_vec_push(vec, ...)                                                                      \
    (tw_vec_reserve(vec, (vec)->count + 1), (vec)->items[(vec)->count] = (__VA_ARGS__),            \
     (void)(vec)->count++)

#define tw_vec_pop(vec) ((vec)->items[--(vec)->count])

/* Lengthens the array with zeroed items until it has at least `length`. */
#define tw_vec_extend(vec, length)                                                                 \
    do {                                                                                           \
        size_t length_ = (length);                                                                 \
        tw_vec_reserve(vec, length_);                                                              \
        if (length_ <= (vec)->count) break;                                                        \
        memset((vec)->items + (vec)->count, 0, (length_ - (vec)->count) * sizeof *(vec)->items);   \
        (vec)->count = length_;                                                                    \
    } while (0)

/* Drops the first `dropped` items and keeps the order of the rest. */
#define tw_vec_shift(vec, dropped)                                                                 \
    do {                                                                                           \
        size_t dropped_ = (dropped);                                                               \
        if (dropped_ == 0) break;                                                                  \
        (vec)->count -= dropped_;                                                                  \
        memmove((vec)->items, (vec)->items + dropped_, (vec)->count * sizeof *(vec)->items);       \
    } while (0)

#define tw_vec_sort(vec, compare)                                                                  \
    ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

#define tw_vec_clear(vec) (free((vec)->items), (void)memset((vec), 0, sizeof *(vec)))
