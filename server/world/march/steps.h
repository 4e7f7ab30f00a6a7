/* Lists of steps, and the stretches that they pack into. The same steps give the same codes. */
#pragma once
#include "base/arena.h"
#include "base/vec.h"
#include "motion/march.h"

/* In order of time. */
typedef TW_VEC(tw_march_step) tw_march_steps;

typedef struct {
    tw_stretch *items; /* Their codes follow them. */
    uint32_t count;
} tw_stretches;

/* Steps that each start where and when the last ended, of which there must be one. The caller owns
 * the codes. */
tw_stretch tw_march_steps_join(const tw_march_steps *steps);

/* Any steps. A stretch ends at each gap. The caller frees the items. */
tw_stretches tw_march_steps_pack(const tw_march_steps *steps);

/* Consecutive steps of a stretch. */
typedef struct {
    const tw_stretch *of;
    tw_march_step first;
    uint32_t end; /* The `codes_read` of the last. */
} tw_march_cut;

typedef TW_VEC(tw_march_cut) tw_march_cuts;

/* Parts of `whole`, in order and not adjoining, as their steps would pack. The result is in
 * `arena`, or is `whole` itself. */
tw_stretches tw_stretches_cut(tw_stretches whole, const tw_march_cuts *cuts, tw_arena *arena);

bool tw_stretches_equal(tw_stretches a, tw_stretches b);

static inline void tw_stretches_prefetch(tw_stretches stretches) {
    enum { USUAL_BYTES = 128 }; /* Of those in one chunk. */
    tw_prefetch(stretches.items, USUAL_BYTES);
}

/* Appends a step from one cell to another, or to the same. */
static inline void tw_march_steps_add(tw_march_steps *steps, tw_point from, tw_point to,
                                      uint64_t start, uint64_t beats) {
    beats = TW_CLAMP(beats, 1, (uint64_t)TW_MARCH_MAX_STEP_BEATS);
    tw_vec_push(steps, (tw_march_step){from, to, start, start + beats, 0});
}
