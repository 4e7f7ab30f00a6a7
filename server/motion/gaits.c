#include "motion/gaits.h"

int32_t tw_gait_advance(tw_body *body, tw_walls *walls, tw_point by) {
    tw_point gone = tw_walls_sweep(walls, tw_body_box(body), by);
    body->position = tw_point_add(body->position, gone);
    return tw_abs(by.x + by.y) - tw_abs(gone.x + gone.y);
}

/* The edge of `box` that is last to pass when it moves towards `side`, measured that way. */
static int32_t trailing_edge(tw_rect box, tw_point side) {
    return side.x > 0 ? box.left : side.x < 0 ? -box.right : side.y > 0 ? box.top : -box.bottom;
}

int32_t tw_gait_way_around(const tw_body *body, tw_walls *walls, tw_point forward, tw_point side,
                           int32_t reach) {
    tw_rect box = tw_body_box(body), ahead = tw_rect_ahead(box, forward);
    int32_t trailing = trailing_edge(box, side);
    /* Only a move that takes the trailing edge out of a bit can open the way; and none that leaves
     * it short of the far end of a wall that has been met. */
    for (int32_t distance = TW_BIT_UNITS - tw_floor_mod(trailing, TW_BIT_UNITS);
         distance <= reach;) {
        tw_point aside = tw_point_scale(side, distance);
        tw_rect solid = tw_walls_within(walls, tw_rect_move(ahead, aside));
        if (tw_rect_is_empty(solid))
            return tw_point_equal(tw_walls_sweep(walls, box, aside), aside) ? distance : 0;
        distance = -trailing_edge(solid, tw_point_scale(side, -1)) - trailing;
    }
    return 0;
}
