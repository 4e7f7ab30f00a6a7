#include "motion/body.h"

enum {
    /* A step is taken one axis at a time. In pieces this short, that path strays too little from
     * the straight line to lead around a tile. */
    PIECE_UNITS = TW_TILE_UNITS / 2,
    /* How far a blocked body looks sideways for a way on. Three bits for each bit gained covers
     * diagonals, and the shallow edges of flattened hexagons. */
    SIDESTEP_UNITS = 3 * TW_BIT_UNITS,
};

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

static int32_t length_along_axis(tw_point by) {
    return tw_abs(by.x + by.y);
}

static tw_point times(tw_point direction, int32_t length) {
    return (tw_point){direction.x * length, direction.y * length};
}

/* Moves along one axis as far as the walls allow, and returns the distance left over. */
static int32_t advance(tw_body *body, tw_walls *walls, tw_point by) {
    tw_point gone = tw_walls_sweep(walls, tw_body_box(body), by);
    body->position = tw_point_add(body->position, gone);
    return length_along_axis(by) - length_along_axis(gone);
}

/* How far `box` must go towards `side` before it can go `forward`; 0 if that is out of reach. */
static int32_t way_around(tw_walls *walls, tw_rect box, tw_point forward, tw_point side) {
    /* Only a move that takes the trailing edge out of a bit can open the way. */
    int32_t trailing = side.x > 0   ? box.left
                       : side.x < 0 ? -box.right
                       : side.y > 0 ? box.top
                                    : -box.bottom;
    int32_t distance = TW_BIT_UNITS - tw_floor_mod(trailing, TW_BIT_UNITS);
    for (; distance <= SIDESTEP_UNITS; distance += TW_BIT_UNITS) {
        tw_point aside = times(side, distance);
        if (tw_point_is_zero(tw_walls_sweep(walls, tw_rect_move(box, aside), forward))) continue;
        return tw_point_equal(tw_walls_sweep(walls, box, aside), aside) ? distance : 0;
    }
    return 0;
}

/* Spends `budget` on getting past a slanted wall or the tip of a corner. Sideways distance is paid
 * for like forward distance, so sliding is never faster than walking. */
static void deflect(tw_body *body, tw_walls *walls, tw_point forward, int32_t budget) {
    tw_point plus = {forward.y != 0, forward.x != 0}, minus = times(plus, -1);
    while (budget > 0) {
        int32_t by_plus = way_around(walls, tw_body_box(body), forward, plus);
        int32_t by_minus = way_around(walls, tw_body_box(body), forward, minus);
        if (!by_plus && !by_minus) return;
        bool take_plus = by_plus && (!by_minus || by_plus <= by_minus);
        int32_t aside = tw_min(take_plus ? by_plus : by_minus, budget);
        body->position = tw_point_add(body->position, times(take_plus ? plus : minus, aside));
        budget = advance(body, walls, times(forward, budget - aside));
    }
}

static int32_t sign(int32_t value) {
    return (value > 0) - (value < 0);
}

/* Returns the distance that the walls took from each axis. */
static tw_point step_piece(tw_body *body, tw_walls *walls, tw_point by) {
    tw_point lost;
    lost.x = advance(body, walls, (tw_point){by.x, 0});
    lost.y = advance(body, walls, (tw_point){0, by.y});
    /* Only a body that the walls have stopped is deflected, and only by as much as it leans on one
     * axis more than on the other: pushing squarely into a slant or a corner goes nowhere. */
    if ((by.x && !lost.x) || (by.y && !lost.y)) return lost;
    if (lost.x > tw_abs(by.y))
        deflect(body, walls, (tw_point){sign(by.x), 0}, lost.x - tw_abs(by.y));
    else if (lost.y > tw_abs(by.x))
        deflect(body, walls, (tw_point){0, sign(by.y)}, lost.y - tw_abs(by.x));
    return lost;
}

tw_point tw_body_step(tw_body *body, tw_walls *walls) {
    tw_point velocity = body->velocity;
    if (tw_point_is_zero(velocity)) return velocity;
    int32_t longest = tw_max(tw_abs(velocity.x), tw_abs(velocity.y));
    tw_rect box = tw_body_box(body);
    if (longest <= PIECE_UNITS &&
        !tw_walls_overlap(walls, tw_rect_union(box, tw_rect_move(box, velocity)))) {
        body->position = tw_point_add(body->position, velocity);
        return velocity;
    }

    int32_t pieces = (longest + PIECE_UNITS - 1) / PIECE_UNITS;
    tw_point done = {0}, lost = {0};
    for (int32_t i = 1; i <= pieces; i++) {
        tw_point due = {velocity.x * i / pieces, velocity.y * i / pieces};
        lost = step_piece(body, walls, tw_point_subtract(due, done));
        done = due;
    }
    return (tw_point){lost.x ? 0 : velocity.x, lost.y ? 0 : velocity.y};
}
