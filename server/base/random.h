/* Seeded randomness (SplitMix64): the same seed gives the same numbers on every machine.
 * Not for secrets. */
#pragma once
#include <stdint.h>

typedef struct {
    uint64_t state; /* Any value is a good seed. */
} tw_random;

/* Scrambles a number so that every bit of it affects every bit of the result. */
static inline uint64_t tw_mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

static inline uint64_t tw_random_next(tw_random *random) {
    return tw_mix(random->state += 0x9e3779b97f4a7c15U);
}

/* From 0 up to, but not including, `bound`. */
static inline uint32_t tw_random_below(tw_random *random, uint32_t bound) {
    return (uint32_t)(((tw_random_next(random) >> 32) * bound) >> 32);
}

/* From `low` up to, but not including, `high`. */
static inline int32_t tw_random_between(tw_random *random, int32_t low, int32_t high) {
    return (int32_t)((int64_t)low + tw_random_below(random, (uint32_t)((int64_t)high - low)));
}
