#include "motion/gaits.h"

/* How far a blocked body looks sideways for a way on. Three bits for each bit gained covers
 * diagonals, and the shallow edges of flattened hexagons. */
enum { SIDESTEP_UNITS = 3 * TW_BIT_UNITS };

/* Spends `budget` on getting past a slanted wall or the tip of a corner. Sideways distance is paid
 * for like forward distance, so sliding is never faster than walking. */
static void deflect(tw_body *body, tw_walls *walls, tw_point forward, int32_t budget) {
    tw_point plus = {forward.y != 0, forward.x != 0}, minus = tw_point_scale(plus, -1);
    budget = tw_gait_advance(body, walls, tw_point_scale(forward, budget));
    while (budget > 0) {
        int32_t by_plus = tw_gait_way_around(body, walls, forward, plus, SIDESTEP_UNITS);
        int32_t by_minus = tw_gait_way_around(body, walls, forward, minus, SIDESTEP_UNITS);
        if (!by_plus && !by_minus) return;
        bool take_plus = by_plus && (!by_minus || by_plus <= by_minus);
        int32_t aside = tw_min(take_plus ? by_plus : by_minus, budget);
        body->position =
            tw_point_add(body->position, tw_point_scale(take_plus ? plus : minus, aside));
        budget = tw_gait_advance(body, walls, tw_point_scale(forward, budget - aside));
    }
}

/* Whether the wall ahead slants less than a diagonal, so that a body that pushes as much along
 * `into` as `forward` still gains by following it. */
static bool is_gentle(const tw_body *body, tw_walls *walls, tw_point forward, tw_point into) {
    tw_point by = tw_point_subtract(tw_point_scale(forward, 4 * TW_BIT_UNITS),
                                    tw_point_scale(into, 3 * TW_BIT_UNITS));
    return !tw_walls_overlap(walls, tw_rect_move(tw_body_box(body), by));
}

/* Returns the distance that the walls took from each axis. */
static tw_point step_piece(tw_body *body, tw_walls *walls, tw_point by) {
    tw_point lost;
    lost.x = tw_gait_advance(body, walls, (tw_point){by.x, 0});
    lost.y = tw_gait_advance(body, walls, (tw_point){0, by.y});
    /* Only a body that the walls have stopped is deflected, and only by as much as it leans on one
     * axis more than on the other: pushing squarely into a slant or a corner goes nowhere. A
     * diagonal push is not square to the side of a hexagon, and is paid for the ground that the
     * next step will take back. */
    if ((by.x && !lost.x) || (by.y && !lost.y)) return lost;
    tw_point across = {tw_sign(by.x), 0}, down = {0, tw_sign(by.y)};
    tw_point push = {tw_abs(by.x), tw_abs(by.y)};
    bool diagonal = 4 * tw_min(push.x, push.y) >= 3 * tw_max(push.x, push.y);
    if (diagonal && is_gentle(body, walls, across, down))
        deflect(body, walls, across, lost.x + lost.y / 3);
    else if (diagonal && is_gentle(body, walls, down, across))
        deflect(body, walls, down, lost.y + lost.x / 3);
    else if (lost.x > push.y)
        deflect(body, walls, across, lost.x - push.y);
    else if (lost.y > push.x)
        deflect(body, walls, down, lost.y - push.x);
    return lost;
}

/* Kept apart, so that what is left of a step in the open is small enough to be inlined. */
static __attribute__((noinline)) tw_drift step_by_pieces(tw_body *body, tw_walls *walls,
                                                         int32_t pieces) {
    tw_point velocity = body->velocity, lost = {0};
    for (int32_t i = 0; i < pieces; i++)
        lost = step_piece(body, walls, tw_piece(velocity, i, pieces));
    return (tw_drift){.step = {lost.x ? 0 : velocity.x, lost.y ? 0 : velocity.y}};
}

tw_drift tw_gait_free(tw_body *body, tw_walls *walls) {
    tw_point velocity = body->velocity;
    int32_t pieces = tw_piece_count(velocity, TW_PIECE_UNITS);
    tw_rect box = tw_body_box(body);
    if (pieces != 1 || tw_walls_overlap(walls, tw_rect_union(box, tw_rect_move(box, velocity))))
        return step_by_pieces(body, walls, pieces);
    body->position = tw_point_add(body->position, velocity);
    return (tw_drift){.step = velocity};
}
