/* The three ways to move, behind tw_body_step, and what they share. docs/movement.md has the rules.
 */
#pragma once
#include "motion/body.h"

tw_drift tw_gait_free(tw_body *body, tw_walls *walls);
tw_drift tw_gait_cells(tw_body *body, const tw_physics *physics, tw_walls *walls);
tw_drift tw_gait_side(tw_body *body, const tw_physics *physics, tw_walls *walls);

/* A step is taken one axis at a time. In pieces this short, that path strays too little from the
 * straight line to lead around a tile. */
enum { TW_PIECE_UNITS = TW_TILE_UNITS / 2 };

static inline int32_t tw_sign(int32_t value) {
    return (value > 0) - (value < 0);
}

/* How many pieces of at most `piece_units` on either axis a step takes. */
static inline int32_t tw_piece_count(tw_point step, int32_t piece_units) {
    return (tw_max(tw_abs(step.x), tw_abs(step.y)) + piece_units - 1) / piece_units;
}

/* The one with this index, from 0. */
static inline tw_point tw_piece(tw_point step, int32_t index, int32_t count) {
    return (tw_point){step.x * (index + 1) / count - step.x * index / count,
                      step.y * (index + 1) / count - step.y * index / count};
}

/* The centre of the cell that `position` is in. */
static inline tw_point tw_gait_centre_near(const tw_physics *physics, tw_point position) {
    return tw_grid_centre(&physics->grid, tw_grid_cell_at(&physics->grid, position));
}

/* Moves along one axis as far as the walls allow, and returns the distance left over. */
int32_t tw_gait_advance(tw_body *body, tw_walls *walls, tw_point by);

/* How far the body must go towards `side` before it can go `forward`, both being one unit along an
 * axis. 0 if that is further than `reach`. */
int32_t tw_gait_way_around(const tw_body *body, tw_walls *walls, tw_point forward, tw_point side,
                           int32_t reach);
