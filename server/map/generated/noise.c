#include "map/generated/noise.h"

#include "base/random.h"

#include <assert.h>

enum {
    FRACTION_BITS = 12, /* Of a position within a square of a lattice. */
    ONE = 1 << FRACTION_BITS,
    MAX_STEP_BITS = 4,
    MAX_KNOTS = TW_NOISE_MAX_SIDE / 2 + 2, /* In a row, at the shortest step. */
    FINE_BITS = 6,                         /* Knots are this much finer than levels. */
};

tw_noise tw_noise_of(uint64_t seed, int32_t scale, int octaves) {
    /* Each lattice is turned by a right triangle with whole sides, to hide its rows. */
    static const int64_t turns[TW_NOISE_MAX_OCTAVES][3] = {
        {12, 5, 13}, {3, 4, 5}, {24, 7, 25}, {8, 15, 17}};
    tw_noise noise = {.step_bits = 1};
    while (noise.step_bits < MAX_STEP_BITS && 32 << noise.step_bits <= scale) noise.step_bits++;
    tw_random random = {seed};
    for (int i = 0; i < octaves && scale >> i >= 2 << noise.step_bits; i++) {
        int64_t frequency = (INT64_C(1) << (32 + i)) / scale;
        noise.octaves[noise.octave_count++] = (struct tw_octave){
            tw_random_next(&random), (uint64_t)(frequency * turns[i][0] / turns[i][2]),
            (uint64_t)(frequency * turns[i][1] / turns[i][2])};
    }
    return noise;
}

/* The height at (dx, dy) of a random slope through the lattice point (u, v). */
static inline int32_t slope(uint64_t seed, uint32_t u, uint32_t v, int32_t dx, int32_t dy) {
    uint64_t bits = tw_mix(seed ^ ((uint64_t)v << 32 | u));
    return (((int32_t)(bits & 255) - 128) * dx + ((int32_t)(bits >> 8 & 255) - 128) * dy) / 16;
}

static inline int32_t ease(int32_t t) {
    return (t * t >> FRACTION_BITS) * (3 * ONE - 2 * t) >> FRACTION_BITS;
}

static inline int32_t blend(int32_t from, int32_t to, int32_t t) {
    return from + (to - from) * t / ONE;
}

/* Gradient noise, within 2^15 of zero. */
static int32_t octave_at(const struct tw_octave *octave, tw_point cell) {
    uint64_t x = (uint64_t)cell.x, y = (uint64_t)cell.y, seed = octave->seed;
    uint64_t exact_u = x * octave->along + y * octave->across + seed;
    uint64_t exact_v = y * octave->along - x * octave->across + (seed >> 32);
    uint32_t u = (uint32_t)(exact_u >> 32), v = (uint32_t)(exact_v >> 32);
    int32_t dx = (int32_t)((uint32_t)exact_u >> (32 - FRACTION_BITS));
    int32_t dy = (int32_t)((uint32_t)exact_v >> (32 - FRACTION_BITS));
    int32_t top = blend(slope(seed, u, v, dx, dy), slope(seed, u + 1, v, dx - ONE, dy), ease(dx));
    int32_t bottom = blend(slope(seed, u, v + 1, dx, dy - ONE),
                           slope(seed, u + 1, v + 1, dx - ONE, dy - ONE), ease(dx));
    return blend(top, bottom, ease(dy));
}

static int32_t knot_at(const tw_noise *noise, tw_point cell) {
    enum { RANGE = TW_NOISE_LEVELS << FINE_BITS };
    int32_t sum = RANGE / 2;
    for (int i = 0; i < noise->octave_count; i++)
        sum += octave_at(&noise->octaves[i], cell) / (1 << i);
    return tw_clamp(sum, 0, RANGE - 1);
}

/* The field along row `y`, which is a row of knots, times the step. */
static void read_row(const tw_noise *noise, tw_rect cells, int32_t y, int32_t *out) {
    int32_t step = 1 << noise->step_bits, knots[MAX_KNOTS] = {0};
    int32_t first = tw_floor_div(cells.left, step) * step;
    for (int32_t x = first, i = 0; x < cells.right + step; x += step)
        knots[i++] = knot_at(noise, (tw_point){x, y});
    for (int32_t x = cells.left - first; x < cells.right - first; x++) {
        const int32_t *pair = &knots[x >> noise->step_bits];
        *out++ = pair[0] * step + (pair[1] - pair[0]) * (x & (step - 1));
    }
}

void tw_noise_read(const tw_noise *noise, tw_rect cells, uint16_t *levels) {
    int32_t step = 1 << noise->step_bits, width = tw_rect_width(cells);
    assert(width <= TW_NOISE_MAX_SIDE);
    int32_t rows[2][TW_NOISE_MAX_SIDE] = {0}, *above = rows[0], *below = rows[1];
    int32_t top = tw_floor_div(cells.top, step) * step, shift = 2 * noise->step_bits + FINE_BITS;
    read_row(noise, cells, top, above);
    for (; top < cells.bottom; top += step) {
        read_row(noise, cells, top + step, below);
        for (int32_t y = tw_max(top, cells.top); y < tw_min(top + step, cells.bottom); y++)
            for (int32_t x = 0; x < width; x++)
                *levels++ =
                    (uint16_t)((above[x] * step + (below[x] - above[x]) * (y - top)) >> shift);
        int32_t *spare = above;
        above = below;
        below = spare;
    }
}

void tw_noise_ranks(const tw_noise *noise, double ranks[TW_NOISE_LEVELS]) {
    enum { SAMPLES = 1 << 14, REACH = 1 << 22 };
    uint32_t counts[TW_NOISE_LEVELS] = {0}, below = 0;
    tw_random random = {0};
    for (int i = 0; i < SAMPLES; i++) {
        tw_point cell;
        cell.x = tw_random_between(&random, -REACH, REACH);
        cell.y = tw_random_between(&random, -REACH, REACH);
        counts[knot_at(noise, cell) >> FINE_BITS]++;
    }
    for (int level = 0; level < TW_NOISE_LEVELS; level++) {
        ranks[level] = (double)tw_min((int32_t)below, SAMPLES - 1) / SAMPLES;
        below += counts[level];
    }
}
