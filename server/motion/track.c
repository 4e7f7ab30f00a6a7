#include "motion/track.h"

/* In each part, 2 is the full speed and 1 is that part of a diagonal. The last four courses are
 * what is left of a diagonal when it slides along a wall. */
static const struct {
    int8_t x, y;
} courses[TW_COURSE_COUNT] = {{0, 0},  {2, 0},  {1, 1}, {0, 2}, {-1, 1}, {-2, 0}, {-1, -1},
                              {0, -2}, {1, -1}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static tw_point course_velocity(uint32_t course, int32_t speed) {
    int32_t diagonal = (int32_t)((int64_t)speed * 127 / 180); /* As tw_body_steer has it. */
    const int32_t parts[] = {-speed, -diagonal, 0, diagonal, speed};
    return (tw_point){parts[courses[course].x + 2], parts[courses[course].y + 2]};
}

/* TW_COURSE_COUNT if no course has this velocity. */
static uint32_t course_of(tw_point velocity, int32_t speed) {
    uint32_t course = 0;
    while (course < TW_COURSE_COUNT && !tw_point_equal(course_velocity(course, speed), velocity))
        course++;
    return course;
}

/* Wraps instead of overflowing, since a client evaluates whatever it was sent. */
static tw_point travel(tw_point from, tw_point velocity, uint64_t ticks) {
    return (tw_point){(int32_t)((uint32_t)from.x + (uint32_t)velocity.x * (uint32_t)ticks),
                      (int32_t)((uint32_t)from.y + (uint32_t)velocity.y * (uint32_t)ticks)};
}

tw_point tw_track_position(const tw_track *track, uint64_t tick) {
    return travel(track->position, track->velocity, tick - track->tick);
}

int tw_move_value_count(uint32_t code) {
    return code < TW_COURSE_COUNT ? 0 : code == TW_MOVE_STEP ? 3 : 1;
}

tw_move tw_move_choose(const tw_track *track, int32_t speed, tw_point step, tw_point next) {
    uint32_t course = course_of(step, speed);
    if (course < TW_COURSE_COUNT) return (tw_move){.code = course};
    tw_point old = track->velocity;
    if (step.y == old.y && tw_point_equal(next, (tw_point){0, old.y}))
        return (tw_move){TW_MOVE_STOP_X, {step.x}};
    if (step.x == old.x && tw_point_equal(next, (tw_point){old.x, 0}))
        return (tw_move){TW_MOVE_STOP_Y, {step.y}};
    return (tw_move){TW_MOVE_STEP, {step.x, step.y, (int32_t)course_of(next, speed)}};
}

bool tw_track_apply(tw_track *track, uint64_t tick, int32_t speed, const tw_move *move) {
    tw_point step = track->velocity, next = track->velocity;
    if (move->code < TW_COURSE_COUNT) {
        step = next = course_velocity(move->code, speed);
    } else if (move->code == TW_MOVE_STOP_X) {
        step.x = move->values[0];
        next.x = 0;
    } else if (move->code == TW_MOVE_STOP_Y) {
        step.y = move->values[0];
        next.y = 0;
    } else {
        uint32_t then = (uint32_t)move->values[2];
        if (then > TW_THEN_REPEAT) return false;
        step = (tw_point){move->values[0], move->values[1]};
        next = then == TW_THEN_REPEAT ? step : course_velocity(then, speed);
    }
    *track = (tw_track){tick, travel(tw_track_position(track, tick - 1), step, 1), next};
    return true;
}
