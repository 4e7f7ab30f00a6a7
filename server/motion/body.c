#include "motion/body.h"

#include "motion/gaits.h"

enum { JUMP_PATIENCE_TICKS = 3 };

void tw_body_steer(tw_body *body, tw_point heading) {
    heading.x = tw_clamp(heading.x, -TW_HEADING_FULL, TW_HEADING_FULL);
    heading.y = tw_clamp(heading.y, -TW_HEADING_FULL, TW_HEADING_FULL);
    /* The length, rounded up, lies between a full heading and a full diagonal. */
    int32_t squared = heading.x * heading.x + heading.y * heading.y;
    int32_t length = TW_HEADING_FULL - 1;
    for (int32_t bit = 32; bit; bit /= 2)
        if ((length + bit) * (length + bit) < squared) length += bit;
    length++;
    body->heading = heading;
    body->velocity = (tw_point){body->speed * heading.x / length, body->speed * heading.y / length};
}

void tw_body_jump(tw_body *body, const tw_physics *physics) {
    if (physics->gait == TW_GAIT_SIDE) body->jump_ticks = JUMP_PATIENCE_TICKS;
}

void tw_body_put(tw_body *body, tw_point position) {
    body->position = position;
    body->leg = (tw_point){0};
    body->fall = body->jump_ticks = 0;
}

tw_drift tw_body_step(tw_body *body, const tw_physics *physics, tw_walls *walls) {
    if (physics->gait == TW_GAIT_CELLS) return tw_gait_cells(body, physics, walls);
    if (physics->gait == TW_GAIT_SIDE) return tw_gait_side(body, physics, walls);
    return tw_gait_free(body, walls);
}

bool tw_body_is_at_rest(const tw_body *body, tw_drift drift) {
    return tw_point_is_zero(body->heading) && tw_point_is_zero(body->leg) &&
           tw_point_is_zero(drift.step) && !drift.falling && !body->jump_ticks;
}
