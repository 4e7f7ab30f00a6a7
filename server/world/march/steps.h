/* Lists of steps, and the stretches that they pack into. The same steps give the same codes. */
#pragma once
#include "base/vec.h"
#include "motion/march.h"

/* In order of time. */
typedef TW_VEC(tw_march_step) tw_march_steps;

typedef struct {
    tw_stretch *items; /* One allocation, codes and all. NULL if there are none. */
    uint32_t count;
} tw_stretches;

/* Steps that each start where and when the last ended, of which there must be one. The caller owns
 * the codes. */
tw_stretch tw_march_steps_join(const tw_march_steps *steps);

/* Any steps. A stretch ends at each gap. */
tw_stretches tw_march_steps_pack(const tw_march_steps *steps);

/* Whether they are just those of `stretches` that end after `beat`. */
bool tw_march_steps_match(const tw_march_steps *steps, tw_stretches stretches, uint64_t beat);

/* Appends a step from one cell to another, or to the same. */
static inline void tw_march_steps_add(tw_march_steps *steps, tw_point from, tw_point to,
                                      uint64_t start, uint64_t beats) {
    beats = TW_CLAMP(beats, 1, (uint64_t)TW_MARCH_MAX_STEP_BEATS);
    tw_vec_push(steps, (tw_march_step){from, to, start, start + beats, 0});
}
