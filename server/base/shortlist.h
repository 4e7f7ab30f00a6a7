/* The first few of many, without sorting the rest: what a page of a long list needs. */
#pragma once
#include <stddef.h>

/* Moves the least `most` of the items to the front, in order, and returns how many that is. The
 * others are overwritten. No two items may compare equal. */
size_t tw_shortlist(void *items, size_t count, size_t item_size, size_t most,
                    int (*compare)(const void *, const void *));

/* Sorts a TW_VEC, and cuts it to at most `most` items. */
#define tw_vec_shortlist(vec, most, compare)                                                       \
    ((void)((vec)->count =                                                                         \
                tw_shortlist((vec)->items, (vec)->count, sizeof *(vec)->items, most, compare)))
