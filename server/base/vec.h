/* Growable arrays. A zeroed one is empty. Growing moves the items, and the macros evaluate their
 * arguments more than once. */
#pragma once
#include "base/alloc.h"

#include <stdint.h>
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

/* These keep the order of the other items. */
#define tw_vec_insert(vec, index, ...)                                                             \
    do {                                                                                           \
        size_t index_ = (index);                                                                   \
        tw_vec_reserve(vec, (vec)->count + 1);                                                     \
        memmove((vec)->items + index_ + 1, (vec)->items + index_,                                  \
                ((vec)->count++ - index_) * sizeof *(vec)->items);                                 \
        (vec)->items[index_] = (__VA_ARGS__);                                                      \
    } while (0)

#define tw_vec_remove(vec, index)                                                                  \
    do {                                                                                           \
        size_t index_ = (index);                                                                   \
        memmove((vec)->items + index_, (vec)->items + index_ + 1,                                  \
                (--(vec)->count - index_) * sizeof *(vec)->items);                                 \
    } while (0)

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

/* For sorting plain numbers, least first. */
static inline int tw_compare_u32(const void *a, const void *b) {
    return TW_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static inline int tw_compare_u64(const void *a, const void *b) {
    return TW_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* How many items `is_before` holds for, given that those come first. It is an expression in `item`,
 * a pointer. So in a sorted array this is where a key is, or belongs. */
#define tw_vec_bisect(item, vec, is_before)                                                        \
    __extension__({                                                                                \
        size_t low_ = 0;                                                                           \
        for (size_t high_ = (vec)->count; low_ < high_;) {                                         \
            size_t middle_ = (low_ + high_) / 2;                                                   \
            __typeof__((vec)->items[0]) *item = &(vec)->items[middle_];                            \
            if (is_before)                                                                         \
                low_ = middle_ + 1;                                                                \
            else                                                                                   \
                high_ = middle_;                                                                   \
        }                                                                                          \
        low_;                                                                                      \
    })

#define tw_vec_clear(vec) (free((vec)->items), (void)memset((vec), 0, sizeof *(vec)))
