/* Smooth random fields. All the arithmetic is on integers, so that a seed gives the same field on
 * every machine. Any thread may read one. */
#pragma once
#include "motion/geometry.h"

enum {
    TW_NOISE_LEVELS = 1024,
    TW_NOISE_MAX_SIDE = 64, /* Of a rectangle that is read at once. */
    TW_NOISE_MAX_OCTAVES = 4,
};

typedef struct {
    struct tw_octave {
        uint64_t seed;
        uint64_t along, across; /* How far one cell goes in its turned lattice, in 2^-32ths. */
    } octaves[TW_NOISE_MAX_OCTAVES];
    int octave_count;
    int step_bits; /* The octaves are summed every 2^step_bits cells, and blended in between. */
} tw_noise;

/* Hills and hollows about `scale` cells across, from 4 to 65,536. Each octave after the first adds
 * detail of half the size. */
tw_noise tw_noise_of(uint64_t seed, int32_t scale, int octaves);

/* The level of each of `cells`, row by row. A cell's does not depend on the rectangle. */
void tw_noise_read(const tw_noise *noise, tw_rect cells, uint16_t *levels);

/* Estimates for each level the share of all cells that lie below it, from 0 up to but not 1. */
void tw_noise_ranks(const tw_noise *noise, double ranks[TW_NOISE_LEVELS]);
