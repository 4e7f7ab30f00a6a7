#include "motion/gaits.h"

int32_t tw_gait_advance(tw_body *body, tw_walls *walls, tw_point by) {
    tw_point gone = tw_walls_sweep(walls, tw_body_box(body), by);
    body->position = tw_point_add(body->position, gone);
    return tw_abs(by.x + by.y) - tw_abs(gone.x + gone.y);
}

int32_t tw_gait_way_around(const tw_body *body, tw_walls *walls, tw_point forward, tw_point side,
                           int32_t reach) {
    /* Only a move that takes the trailing edge out of a bit can open the way. */
    tw_rect box = tw_body_box(body);
    int32_t trailing = side.x > 0   ? box.left
                       : side.x < 0 ? -box.right
                       : side.y > 0 ? box.top
                                    : -box.bottom;
    int32_t distance = TW_BIT_UNITS - tw_floor_mod(trailing, TW_BIT_UNITS);
    for (; distance <= reach; distance += TW_BIT_UNITS) {
        tw_point aside = tw_point_scale(side, distance);
        if (tw_point_is_zero(tw_walls_sweep(walls, tw_rect_move(box, aside), forward))) continue;
        return tw_point_equal(tw_walls_sweep(walls, box, aside), aside) ? distance : 0;
    }
    return 0;
}
