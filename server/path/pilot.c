#include "path/pilot.h"

#include "motion/gaits.h"

enum {
    TURN_EARLY_UNITS = TW_TILE_UNITS / 2,
    MAX_MISS_UNITS = TW_BIT_UNITS,
};

static int32_t speed_of(const tw_body *body) {
    return (body->speed * (100 - body->hindrance.slow_percent) + 99) / 100;
}

static tw_point step_of(tw_point heading, int32_t speed) {
    tw_body trial = {.speed = speed};
    tw_body_steer(&trial, heading);
    return trial.velocity;
}

/* Those of the eight compass points are as a keyboard gives them, which are the shortest to send.
 */
static tw_point heading_along(tw_point way) {
    int32_t longer = tw_max(tw_abs(way.x), tw_abs(way.y));
    if (!longer) return way;
    int64_t x = (int64_t)way.x * TW_HEADING_FULL, y = (int64_t)way.y * TW_HEADING_FULL;
    return (tw_point){(int32_t)((x + tw_sign(way.x) * longer / 2) / longer),
                      (int32_t)((y + tw_sign(way.y) * longer / 2) / longer)};
}

static int32_t part_for(int32_t units, int32_t speed) {
    return tw_sign(units) * ((tw_abs(units) * TW_HEADING_FULL + speed - 1) / speed);
}

/* For one step of just this much. */
static tw_pilot_order aim_short(tw_pilot *pilot, tw_point way) {
    pilot->heading = (tw_point){part_for(way.x, pilot->speed), part_for(way.y, pilot->speed)};
    pilot->step = way;
    pilot->hold_ticks = 1;
    return tw_point_equal(step_of(pilot->heading, pilot->speed), way) ? TW_PILOT_STEERS
                                                                      : TW_PILOT_PLACES;
}

/* Whether the body can go `by` so much, and still have a clear line for the rest of its `way`. */
static bool keeps_line(tw_chart *chart, const tw_body *body, tw_point way, tw_point by) {
    tw_rect box = tw_body_box(body);
    return tw_chart_is_clear(chart, box, by) &&
           tw_chart_is_clear(chart, tw_rect_move(box, by), tw_point_subtract(way, by));
}

static int64_t cross(tw_point a, tw_point b) {
    return llabs((int64_t)a.x * b.y - (int64_t)a.y * b.x);
}

/* With a wall right beside it, one step is rounded so as to keep to the line known to be clear. */
static tw_pilot_order aim_finely(tw_pilot *pilot, tw_point way) {
    int64_t length = tw_point_length(way), speed = pilot->speed, least_miss = INT64_MAX;
    tw_point best = pilot->step;
    for (int i = 0; i < 4; i++) {
        tw_point step = {(int32_t)(way.x * speed / length) + i % 2 * tw_sign(way.x),
                         (int32_t)(way.y * speed / length) + i / 2 * tw_sign(way.y)};
        int64_t miss = cross(pilot->clear_way, tw_point_subtract(way, step));
        if (tw_point_is_zero(step) || tw_point_length(step) > speed || miss >= least_miss) continue;
        least_miss = miss;
        best = step;
    }
    return aim_short(pilot, best);
}

/* Steps are whole units, so a body strays from the line to its target. The heading is held for as
 * much of the way as that does no harm, and leaves room to mend the miss gently. */
static tw_pilot_order aim_long(tw_pilot *pilot, tw_chart *chart, const tw_body *body,
                               tw_point way) {
    pilot->heading = heading_along(way);
    if (tw_point_is_zero(step_of(pilot->heading, pilot->speed))) /* The very slowest. */
        *(tw_abs(way.x) < tw_abs(way.y) ? &pilot->heading.x : &pilot->heading.y) = 0;
    tw_point step = pilot->step = step_of(pilot->heading, pilot->speed);
    int64_t along = (int64_t)way.x * step.x + (int64_t)way.y * step.y;
    int64_t aside = cross(way, step);
    int32_t ticks = tw_max((int32_t)(along / (int64_t)tw_distance_squared(step, (tw_point){0})), 1);
    if (aside > (int64_t)MAX_MISS_UNITS * pilot->speed) ticks -= ticks / 4;
    while (aside && ticks && !keeps_line(chart, body, way, tw_point_scale(step, ticks))) ticks /= 2;
    pilot->hold_ticks = ticks;
    return ticks ? TW_PILOT_STEERS : aim_finely(pilot, way);
}

/* The gait takes one axis at a time, so a body may brush a wall that its line was clear of. That
 * does no harm while it slides the right way. */
static bool has_gained(const tw_pilot *pilot, const tw_body *body, tw_point target) {
    tw_point before = tw_point_subtract(pilot->expected, pilot->step);
    int32_t gain = tw_point_length(tw_point_subtract(target, before)) -
                   tw_point_length(tw_point_subtract(target, body->position));
    return pilot->under_way && (tw_point_equal(body->position, pilot->expected) ||
                                4 * gain > tw_point_length(pilot->step));
}

static tw_pilot_order aim(tw_pilot *pilot, tw_course *course, tw_chart *chart,
                          const tw_body *body) {
    pilot->speed = speed_of(body);
    bool may_turn = !tw_course_is_on_last_leg(course) &&
                    (!pilot->under_way || tw_point_is_within(body->position, course->target,
                                                             pilot->speed + TURN_EARLY_UNITS));
    bool turned = may_turn && tw_course_advance(course, chart, body);
    tw_point way = tw_point_subtract(course->target, body->position);
    if (tw_point_is_zero(way)) {
        if (tw_course_is_on_last_leg(course)) return TW_PILOT_DONE;
        if (!turned) return TW_PILOT_LOST;
    }
    if (turned || tw_chart_is_clear(chart, tw_body_box(body), way))
        pilot->clear_way = way;
    else if (!has_gained(pilot, body, course->target))
        return TW_PILOT_LOST;
    pilot->under_way = true;
    if (tw_point_is_within(body->position, course->target, pilot->speed))
        return aim_short(pilot, way);
    return aim_long(pilot, chart, body, way);
}

static tw_pilot_order steer_freely(tw_pilot *pilot, tw_course *course, tw_chart *chart,
                                   const tw_body *body) {
    tw_pilot_order order = TW_PILOT_STEERS;
    if (pilot->hold_ticks <= 0 || !tw_point_equal(body->position, pilot->expected) ||
        pilot->speed != speed_of(body))
        order = aim(pilot, course, chart, body);
    pilot->hold_ticks--;
    pilot->expected = tw_point_add(body->position, pilot->step);
    return order;
}

static tw_pilot_order steer_by_cells(tw_pilot *pilot, tw_course *course, tw_chart *chart,
                                     const tw_body *body) {
    if (!tw_point_is_zero(body->leg)) {
        /* The body ends a leg of itself. Letting go early tells its viewers that it will stop. */
        pilot->heading = tw_course_is_on_last_leg(course) ? (tw_point){0} : body->heading;
        return TW_PILOT_STEERS;
    }
    bool was_under_way = pilot->under_way;
    pilot->under_way = true;
    if (!tw_point_equal(body->position, course->target)) {
        if (was_under_way) return TW_PILOT_LOST;
        /* It starts off the middle of a cell, and no heading leads there. */
        pilot->heading = (tw_point){0};
        pilot->step = tw_point_subtract(course->target, body->position);
        return TW_PILOT_PLACES;
    }
    if (tw_course_is_on_last_leg(course)) return TW_PILOT_DONE;
    if (!tw_course_advance(course, chart, body)) return TW_PILOT_LOST;
    pilot->heading = heading_along(tw_point_subtract(course->target, body->position));
    return TW_PILOT_STEERS;
}

tw_pilot_order tw_pilot_steer(tw_pilot *pilot, tw_course *course, tw_chart *chart,
                              const tw_body *body) {
    return chart->physics->gait == TW_GAIT_CELLS ? steer_by_cells(pilot, course, chart, body)
                                                 : steer_freely(pilot, course, chart, body);
}

void tw_pilot_place(const tw_pilot *pilot, const tw_physics *physics, tw_body *body) {
    *(physics->gait == TW_GAIT_CELLS ? &body->leg : &body->velocity) = pilot->step;
}
