/* Fills in a sketch, cell by cell. Each leg is a greedy A* in the tracts of its next few regions
 * and those around. It aims further ahead than it goes, so the way need not pass any anchor. */
#pragma once
#include "path/ways/sketch.h"

/* A node of a way, and the step that leads onto it. */
typedef struct {
    tw_point node;
    uint32_t effort;
} tw_way_stride;

typedef TW_VEC(tw_way_stride) tw_way_strides;

/* A zeroed one is ready, and serves any number of searches. */
typedef struct {
    uint32_t expanded; /* How many cells the last took. */
    TW_VEC(struct tw_plot) plots;
} tw_legs;

void tw_legs_clear(tw_legs *legs);

/* Extends `way`, which ends in the sketch's first region, to `end`, which is in its last. False if
 * it stopped between legs, because more than `limit` cells had been expanded. */
bool tw_legs_walk(tw_legs *legs, tw_way_atlas *atlas, const tw_sketch *sketch, tw_point end,
                  tw_way_permit permit, uint32_t limit, tw_way_strides *way);
