#include "motion/track.h"

/* In each part, 2 is the full speed and 1 is that part of a diagonal. The last four courses are
 * what is left of a diagonal when it slides along a wall. */
static const struct {
    int8_t x, y;
} courses[TW_COURSE_COUNT] = {{0, 0},  {2, 0},  {1, 1}, {0, 2}, {-1, 1}, {-2, 0}, {-1, -1},
                              {0, -2}, {1, -1}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static inline tw_point course_velocity(uint32_t course, int32_t speed) {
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

/* Of the first `ticks` steps of a falling track, how many are short of terminal velocity. */
static uint64_t speeding_up(const tw_track *track, uint64_t ticks) {
    int64_t short_by = (int64_t)track->gravity.terminal - track->velocity.y;
    uint64_t needed = short_by > 0 ? (uint64_t)((short_by - 1) / track->gravity.pull + 1) : 0;
    return ticks < needed ? ticks : needed;
}

tw_point tw_track_position(const tw_track *track, uint64_t tick) {
    uint64_t ticks = tick - track->tick;
    if (!track->gravity.pull) return travel(track->position, track->velocity, ticks);
    uint64_t early = speeding_up(track, ticks);
    tw_point at = travel(track->position, track->velocity, early);
    at = travel(at, (tw_point){0, track->gravity.pull}, early * (early - 1) / 2);
    return travel(at, (tw_point){track->velocity.x, track->gravity.terminal}, ticks - early);
}

/* Kept apart, so that the step of a body that walks is small enough to be inlined. */
static __attribute__((noinline)) tw_point falling_step(const tw_track *track, uint64_t tick) {
    uint64_t ticks = tick - track->tick;
    if (speeding_up(track, ticks) < ticks)
        return (tw_point){track->velocity.x, track->gravity.terminal};
    return travel(track->velocity, (tw_point){0, track->gravity.pull}, ticks - 1);
}

tw_point tw_track_step(const tw_track *track, uint64_t tick) {
    return track->gravity.pull ? falling_step(track, tick) : track->velocity;
}

int tw_move_value_count(uint32_t code) {
    return code < TW_COURSE_COUNT ? 0 : code == TW_MOVE_STEP ? 3 : 1;
}

tw_move tw_move_choose(int32_t speed, tw_point expected, tw_point step, tw_drift next) {
    if (next.falling) return (tw_move){TW_MOVE_STEP, {step.x, step.y, TW_THEN_FALL}};
    uint32_t course = course_of(step, speed);
    if (course < TW_COURSE_COUNT) return (tw_move){.code = course};
    if (step.y == expected.y && tw_point_equal(next.step, (tw_point){0, expected.y}))
        return (tw_move){TW_MOVE_STOP_X, {step.x}};
    if (step.x == expected.x && tw_point_equal(next.step, (tw_point){expected.x, 0}))
        return (tw_move){TW_MOVE_STOP_Y, {step.y}};
    return (tw_move){TW_MOVE_STEP, {step.x, step.y, (int32_t)course_of(next.step, speed)}};
}

bool tw_track_apply(tw_track *track, uint64_t tick, int32_t speed, tw_gravity gravity,
                    const tw_move *move) {
    tw_point step = tw_track_step(track, tick), next = step;
    uint32_t then = move->code == TW_MOVE_STEP ? (uint32_t)move->values[2] : 0;
    if (then > TW_THEN_FALL) return false;
    if (move->code < TW_COURSE_COUNT) {
        step = next = course_velocity(move->code, speed);
    } else if (move->code == TW_MOVE_STOP_X) {
        step.x = move->values[0];
        next.x = 0;
    } else if (move->code == TW_MOVE_STOP_Y) {
        step.y = move->values[0];
        next.y = 0;
    } else {
        step = (tw_point){move->values[0], move->values[1]};
        next = then < TW_COURSE_COUNT ? course_velocity(then, speed) : step;
    }
    if (then == TW_THEN_FALL)
        next.y = tw_min(step.y, gravity.terminal - gravity.pull) + gravity.pull;
    else
        gravity = (tw_gravity){0};
    *track = (tw_track){tick, travel(tw_track_position(track, tick - 1), step, 1), next, gravity};
    return true;
}
