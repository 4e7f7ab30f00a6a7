/* Motion records. Server and client hold the same track for an entity, and the server sends a move
 * only on a tick where the track would be wrong. docs/protocol.md gives the codes. */
#pragma once
#include "motion/geometry.h"

typedef struct {
    int32_t pull;     /* Added to a falling body's velocity after each tick, */
    int32_t terminal; /* up to this. */
} tw_gravity;

/* What a body is expected to do next. Aligned, it is returned without a trip through memory. */
typedef struct {
    _Alignas(8) tw_point step;
    bool falling;
} tw_drift;

typedef struct {
    uint64_t tick;
    tw_point position;  /* At the end of `tick`. */
    tw_point velocity;  /* The step of the tick after. */
    tw_gravity gravity; /* Zero unless it is falling. */
} tw_track;

enum {
    TW_MOVE_CODE_BITS = 4,
    TW_COURSE_COUNT = 13,             /* Lower codes name a velocity, given the entity's speed. */
    TW_MOVE_STOP_X = TW_COURSE_COUNT, /* Values: the last step along x. */
    TW_MOVE_STOP_Y,                   /* Values: the last step along y. */
    TW_MOVE_STEP, /* Values: the step's x and y, then a course or one of these: */
    TW_THEN_REPEAT = TW_COURSE_COUNT, /* The step is also the new velocity. */
    TW_THEN_FALL,                     /* Likewise, and gravity acts on it. */
};

typedef struct {
    uint32_t code;
    int32_t values[3];
} tw_move;

/* Where the entity is at the end of `tick`, which must not be before the track's own. */
tw_point tw_track_position(const tw_track *track, uint64_t tick);

/* The step that the entity takes on `tick`, which must be after the track's own. */
tw_point tw_track_step(const tw_track *track, uint64_t tick);

/* How many of its values a move with this code uses. */
int tw_move_value_count(uint32_t code);

/* The shortest move that takes `step` in place of the `expected` one, and if it can, then `next`.
 */
tw_move tw_move_choose(int32_t speed, tw_point expected, tw_point step, tw_drift next);

/* Amends the track with a move made on `tick`. False, changing nothing, if that is not valid. */
bool tw_track_apply(tw_track *track, uint64_t tick, int32_t speed, tw_gravity gravity,
                    const tw_move *move);
