/* Marches, as server and client both hold them: a path of cells with a time for each step, from
 * which either works out a position when it wants one. */
#pragma once
#include "motion/grid.h"

enum {
    TW_BEATS_PER_TICK = 256,
    TW_MARCH_FIRST_PACE = 32,         /* Lower codes are steps. */
    TW_MARCH_MAX_STEP_BEATS = 1 << 30 /* Two days, at 20 ticks a second. */
};

/* No stretch ends later, so a beat fits a JSON number. */
#define TW_MARCH_MAX_BEAT ((uint64_t)1 << 53)

/* As the protocol's Stretch. */
typedef struct {
    tw_point cell;
    uint64_t start;
    const uint32_t *codes;
    uint32_t code_count;
} tw_stretch;

/* From one cell's centre to that of another; or to the same, which is a wait. */
typedef struct {
    tw_point from, to;
    uint64_t start, end; /* In beats. */
    uint32_t codes_read; /* Of its stretch. */
} tw_march_step;

/* The end of a tick. */
static inline uint64_t tw_beat_of(uint64_t tick) {
    return tick * TW_BEATS_PER_TICK;
}

/* The code of a step between two cells, whose numbers differ by no more than 2. */
static inline uint32_t tw_march_code(tw_point from, tw_point to) {
    return (uint32_t)((to.y - from.y + 2) * 5 + to.x - from.x + 2);
}

static inline tw_point tw_march_offset(uint32_t code) {
    return (tw_point){(int32_t)(code % 5) - 2, (int32_t)(code / 5) - 2};
}

/* Whether it has a step, a pace before its first, and nothing out of range. Check what comes from
 * outside with this: the calls below take it for granted. */
bool tw_stretch_is_valid(const tw_grid *grid, const tw_stretch *stretch);

/*     for (tw_march_step step = tw_stretch_begin(stretch); tw_stretch_next(stretch, &step);)
 *
 * After the last step, `step` is left as it was. */
static inline tw_march_step tw_stretch_begin(const tw_stretch *stretch) {
    return (tw_march_step){stretch->cell, stretch->cell, stretch->start, stretch->start, 0};
}

static inline bool tw_stretch_next(const tw_stretch *stretch, tw_march_step *step) {
    uint64_t beats = step->end - step->start;
    for (uint32_t read = step->codes_read; read < stretch->code_count;) {
        uint32_t code = stretch->codes[read++];
        if (code >= TW_MARCH_FIRST_PACE) {
            beats = code - TW_MARCH_FIRST_PACE;
            continue;
        }
        *step = (tw_march_step){step->to, tw_point_add(step->to, tw_march_offset(code)), step->end,
                                step->end + beats, read};
        return true;
    }
    return false;
}

/* The first step that ends after `beat`; or if none does, the last. */
tw_march_step tw_stretch_step_at(const tw_stretch *stretch, uint64_t beat);

/* The beat on which its last step ends. */
uint64_t tw_stretch_end(const tw_stretch *stretch);

/* Along the straight line between the two centres, rounded towards the first. Before the step and
 * after it, the nearer end. */
tw_point tw_march_step_position(const tw_grid *grid, const tw_march_step *step, uint64_t beat);

/* Writes the position at `beat`, held to the stretch's ends, and returns whether the marcher is
 * then on it: from its start, up to but not at its end. */
bool tw_stretch_position(const tw_grid *grid, const tw_stretch *stretch, uint64_t beat,
                         tw_point *position);
