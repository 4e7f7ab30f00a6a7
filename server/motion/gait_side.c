#include "motion/gaits.h"

/* The highest step that a body walks up, which makes slopes of up to 2 in 1 walkable. */
enum { CLIMB_UNITS = 2 * TW_BIT_UNITS };

/* How much of `distance` the body can go down. Holding down drops it through platforms. */
static int32_t room_below(const tw_body *body, tw_walls *walls, int32_t distance) {
    tw_rect box = tw_body_box(body);
    distance = tw_walls_sweep(walls, box, (tw_point){0, distance}).y;
    /* A platform that the feet are already past is no longer below them. */
    int32_t top = box.bottom + tw_floor_mod(-box.bottom, TW_BIT_UNITS);
    if (body->heading.y > TW_HEADING_FULL / 2 || top >= box.bottom + distance) return distance;
    walls->plane = TW_PLANE_ONE_WAY;
    tw_rect platform =
        tw_walls_within(walls, (tw_rect){box.left, top, box.right, box.bottom + distance});
    walls->plane = TW_PLANE_SOLID;
    return tw_rect_is_empty(platform) ? distance : platform.top - box.bottom;
}

static bool is_on_ground(const tw_body *body, tw_walls *walls) {
    return body->fall >= 0 && room_below(body, walls, 1) == 0;
}

/* Follows the ground up and down slopes. Returns the distance that a wall took. */
static int32_t walk(tw_body *body, tw_walls *walls, int32_t by) {
    tw_point forward = {tw_sign(by), 0};
    int32_t left = tw_gait_advance(body, walls, (tw_point){by, 0});
    for (int32_t rise; left && (rise = tw_gait_way_around(body, walls, forward, (tw_point){0, -1},
                                                          CLIMB_UNITS));) {
        body->position.y -= rise;
        left = tw_gait_advance(body, walls, tw_point_scale(forward, left));
    }
    int32_t reach = tw_abs(by) + CLIMB_UNITS, drop = room_below(body, walls, reach + 1);
    if (drop <= reach) body->position.y += drop;
    return left;
}

/* Returns the distance that a wall took from `by.x`. */
static int32_t fly(tw_body *body, tw_walls *walls, tw_point by) {
    int32_t lost = tw_gait_advance(body, walls, (tw_point){by.x, 0});
    int32_t gone = by.y > 0 ? room_below(body, walls, by.y)
                            : tw_walls_sweep(walls, tw_body_box(body), (tw_point){0, by.y}).y;
    body->position.y += gone;
    if (gone != by.y) body->fall = 0;
    return lost;
}

tw_drift tw_gait_side(tw_body *body, const tw_physics *physics, tw_walls *walls) {
    bool standing = is_on_ground(body, walls), jumps = standing && body->jump_ticks;
    if (standing) body->fall = jumps ? -physics->jump_speed : 0;
    body->jump_ticks = jumps ? 0 : tw_max(body->jump_ticks - 1, 0);

    tw_point step = {body->speed * body->heading.x / TW_HEADING_FULL, body->fall};
    int32_t pieces = tw_piece_count(step, TW_PIECE_UNITS), lost = 0;
    for (int32_t i = 0; i < pieces; i++) {
        tw_point piece = tw_piece(step, i, pieces);
        if (!body->fall) piece.y = 0;
        lost = !body->fall && is_on_ground(body, walls) ? walk(body, walls, piece.x)
                                                        : fly(body, walls, piece);
    }
    bool falling = !is_on_ground(body, walls);
    body->fall =
        falling ? tw_min(body->fall + physics->gravity.pull, physics->gravity.terminal) : 0;
    return (tw_drift){{lost ? 0 : step.x, body->fall}, falling};
}
