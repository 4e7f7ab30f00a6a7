#include "motion/gaits.h"

enum { MAX_WAYS = 8 };

static bool is_clear(const tw_body *body, tw_walls *walls, tw_point step) {
    tw_rect box = tw_body_box(body);
    if (!tw_walls_overlap(walls, tw_rect_union(box, tw_rect_move(box, step)))) return true;
    int32_t pieces = tw_piece_count(step, TW_BIT_UNITS / 2);
    for (int32_t i = 0; i < pieces; i++) {
        tw_rect next = tw_rect_move(box, tw_piece(step, i, pieces));
        if (tw_walls_overlap(walls, tw_rect_union(box, next))) return false;
        box = next;
    }
    return true;
}

typedef struct {
    tw_point step; /* From the centre of the body's cell. */
    bool open;
} way;

/* The sides come first, so that on a tie a body goes straight. */
static int list_ways(const tw_body *body, const tw_physics *physics, tw_walls *walls,
                     tw_point centre, way ways[MAX_WAYS]) {
    tw_point neighbours[TW_GRID_MAX_NEIGHBOURS];
    int count =
        tw_grid_neighbours(&physics->grid, tw_grid_cell_at(&physics->grid, centre), neighbours);
    for (int i = 0; i < count; i++) {
        tw_point there = tw_grid_centre(&physics->grid, neighbours[i]);
        ways[i] = (way){tw_point_subtract(there, centre),
                        !tw_walls_overlap(walls, tw_rect_around(there, body->size))};
    }
    if (count != 4 || !physics->diagonals) return count;
    /* A diagonal needs both of the cells that flank it. */
    for (int i = 0; i < 4; i++)
        ways[4 + i] = (way){tw_point_add(ways[i].step, ways[(i + 1) % 4].step),
                            ways[i].open && ways[(i + 1) % 4].open};
    return MAX_WAYS;
}

/* The open way that is nearest to the heading, if any is within 50 degrees of it. */
static tw_point choose_leg(const tw_body *body, const tw_physics *physics, tw_walls *walls) {
    enum { COSINE_PER_MILLE = 643 };
    tw_point centre = tw_gait_centre_near(physics, body->position);
    way ways[MAX_WAYS];
    int count = list_ways(body, physics, walls, centre, ways);
    tw_point heading = tw_point_scale(body->heading, TW_BIT_UNITS), best = {0};
    int64_t best_score = (int64_t)tw_point_length(heading) * COSINE_PER_MILLE;
    for (const way *each = ways; each < ways + count; each++) {
        int64_t score = ((int64_t)each->step.x * heading.x + (int64_t)each->step.y * heading.y) *
                        1000 / tw_max(tw_point_length(each->step), 1);
        tw_point leg = tw_point_subtract(tw_point_add(centre, each->step), body->position);
        if (score <= best_score || !each->open || !is_clear(body, walls, leg)) continue;
        best_score = score;
        best = leg;
    }
    return best;
}

/* The point of `line` that is as far along its longer axis as `point` is. */
static tw_point onto_line(tw_point line, tw_point point) {
    if (tw_abs(line.x) >= tw_abs(line.y)) return (tw_point){point.x, point.x * line.y / line.x};
    return (tw_point){point.y * line.x / line.y, point.y};
}

/* Steps of a few units cannot have a line's slope, so their errors would add up to a detour. If the
 * body is on the line between two centres, this gives a step like `step` that ends on it too. */
static tw_point keep_to_line(const tw_body *body, const tw_grid *grid, tw_point step) {
    enum { SLACK = 2 };
    tw_point end = tw_point_add(body->position, body->leg), cells[TW_GRID_MAX_NEIGHBOURS];
    tw_point least = {step.x ? step.x : tw_sign(body->leg.x),
                      step.y ? step.y : tw_sign(body->leg.y)};
    /* Near the centre it is close to several lines, and only the nearest leads it past no wall. */
    uint64_t least_miss = SLACK * SLACK + 1;
    for (int i = tw_grid_neighbours(grid, tw_grid_cell_at(grid, end), cells); i--;) {
        tw_point line = tw_point_subtract(end, tw_grid_centre(grid, cells[i]));
        if (tw_point_is_zero(line)) continue;
        uint64_t miss = tw_distance_squared(onto_line(line, body->leg), body->leg);
        if (miss >= least_miss) continue;
        least_miss = miss;
        step = tw_point_subtract(body->leg, onto_line(line, tw_point_subtract(body->leg, least)));
    }
    return step;
}

/* A leg takes a whole number of ticks, and they share it evenly. */
static tw_point next_step(const tw_body *body, const tw_physics *physics) {
    int32_t ticks = (tw_point_length(body->leg) + body->speed - 1) / body->speed;
    if (ticks <= 1) return body->leg;
    tw_point step = {body->leg.x / ticks, body->leg.y / ticks};
    bool strays = body->speed < TW_BIT_UNITS && body->leg.x && body->leg.y;
    return strays ? keep_to_line(body, &physics->grid, step) : step;
}

tw_drift tw_gait_cells(tw_body *body, const tw_physics *physics, tw_walls *walls) {
    if (body->speed == 0) return (tw_drift){0};
    if (tw_point_is_zero(body->leg) && !tw_point_is_zero(body->heading))
        body->leg = choose_leg(body, physics, walls);
    tw_point step = next_step(body, physics);
    /* The slowest bodies would round a diagonal down to nothing. */
    if (tw_point_is_zero(step))
        step = (tw_point){tw_sign(body->leg.x), body->leg.x ? 0 : tw_sign(body->leg.y)};
    if (!is_clear(body, walls, step)) {
        /* A wall has gone up in its way. It makes for the middle of the cell that it is in. */
        tw_point centre = tw_gait_centre_near(physics, body->position);
        tw_point back = tw_point_subtract(centre, body->position);
        body->leg =
            !tw_point_equal(back, body->leg) && is_clear(body, walls, back) ? back : (tw_point){0};
        step = (tw_point){0};
    }
    body->position = tw_point_add(body->position, step);
    body->leg = tw_point_subtract(body->leg, step);
    bool goes_on = tw_point_is_zero(body->leg) && !tw_point_is_zero(body->heading);
    return (tw_drift){.step = goes_on ? step : next_step(body, physics)};
}
