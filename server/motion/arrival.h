/* For clients that predict a body on a route. */
#pragma once
#include "motion/body.h"

/* Whether the body is as near to `destination` as the server will take it. */
static inline bool tw_body_has_arrived(const tw_body *body, const tw_physics *physics,
                                       tw_point destination) {
    if (physics->gait == TW_GAIT_CELLS)
        return tw_point_equal(
            tw_grid_cell_at(&physics->grid, tw_point_add(body->position, body->leg)),
            tw_grid_cell_at(&physics->grid, destination));
    if (physics->gait == TW_GAIT_SIDE) destination.y = body->position.y;
    return 4 * tw_distance_squared(body->position, destination) <=
           (uint64_t)body->speed * (uint64_t)body->speed;
}
