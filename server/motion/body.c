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

void tw_body_stun(tw_body *body, uint16_t ticks) {
    if (ticks > body->hindrance.stun_ticks) body->hindrance.stun_ticks = ticks;
}

void tw_body_slow(tw_body *body, uint8_t percent, uint16_t ticks) {
    tw_hindrance *now = &body->hindrance;
    if (!percent || !ticks || percent < now->slow_percent) return;
    if (percent > now->slow_percent || ticks > now->slow_ticks) now->slow_ticks = ticks;
    now->slow_percent = percent;
}

void tw_body_push(tw_body *body, const tw_physics *physics, tw_point by, uint8_t ticks) {
    if (physics->gait == TW_GAIT_SIDE) by.y = 0;
    if (!ticks || tw_point_is_zero(by)) return;
    if (physics->gait == TW_GAIT_CELLS)
        by = tw_point_subtract(tw_gait_centre_near(physics, tw_point_add(body->position, by)),
                               body->position);
    body->hindrance.push = by;
    body->hindrance.push_ticks = ticks;
}

void tw_body_put(tw_body *body, tw_point position) {
    body->position = position;
    body->leg = body->hindrance.push = (tw_point){0};
    body->fall = body->jump_ticks = 0;
    body->hindrance.push_ticks = 0;
}

static inline __attribute__((always_inline)) tw_drift walk(tw_body *body, const tw_physics *physics,
                                                           tw_walls *walls) {
    if (physics->gait == TW_GAIT_CELLS) return tw_gait_cells(body, physics, walls);
    if (physics->gait == TW_GAIT_SIDE) return tw_gait_side(body, physics, walls);
    return tw_gait_free(body, walls);
}

/* Takes this tick's share of the push, as if the body had chosen to. */
static tw_drift slide(tw_body *body, const tw_physics *physics, tw_walls *walls) {
    tw_hindrance *left = &body->hindrance;
    tw_point share = {left->push.x / left->push_ticks, left->push.y / left->push_ticks};
    left->push = tw_point_subtract(left->push, share);
    left->push_ticks--;
    if (physics->gait == TW_GAIT_SIDE) {
        body->speed = tw_abs(share.x);
        body->heading = (tw_point){tw_sign(share.x) * TW_HEADING_FULL, 0};
        return tw_gait_side(body, physics, walls);
    }
    body->velocity = share;
    tw_drift drift = tw_gait_free(body, walls);
    /* If a wall has left it between two cells, it will walk to the nearer. */
    if (physics->gait == TW_GAIT_CELLS && body->speed)
        body->leg = tw_point_subtract(tw_gait_centre_near(physics, body->position), body->position);
    return drift;
}

/* The gaits know nothing of hindrances: for one step, the body is given another will. */
static __attribute__((noinline)) tw_drift step_hindered(tw_body *body, const tw_physics *physics,
                                                        tw_walls *walls) {
    const tw_body willed = *body;
    tw_hindrance *left = &body->hindrance;
    if (left->stun_ticks || left->push_ticks) body->jump_ticks = 0;
    tw_drift drift;
    if (left->push_ticks) {
        drift = slide(body, physics, walls);
    } else {
        int32_t percent = left->stun_ticks ? 0 : 100 - left->slow_percent;
        body->speed = (body->speed * percent + 99) / 100;
        tw_body_steer(body, left->stun_ticks ? (tw_point){0} : body->heading);
        drift = walk(body, physics, walls);
    }
    body->speed = willed.speed;
    body->heading = willed.heading;
    body->velocity = willed.velocity;
    if (left->stun_ticks) left->stun_ticks--;
    if (left->slow_ticks && !--left->slow_ticks) left->slow_percent = 0;
    return drift;
}

tw_drift tw_body_step(tw_body *body, const tw_physics *physics, tw_walls *walls) {
    return tw_body_is_hindered(body) ? step_hindered(body, physics, walls)
                                     : walk(body, physics, walls);
}

bool tw_body_is_at_rest(const tw_body *body, tw_drift drift) {
    return tw_point_is_zero(body->heading) && tw_point_is_zero(body->leg) &&
           tw_point_is_zero(drift.step) && !drift.falling && !body->jump_ticks &&
           !tw_body_is_hindered(body);
}
