/* Motion records. Server and client hold the same track for an entity, and the server sends a move
 * only on a tick where the track would be wrong. docs/protocol.md gives the codes. */
#pragma once
#include "motion/geometry.h"

typedef struct {
    uint64_t tick;
    tw_point position; /* At the end of `tick`. */
    tw_point velocity; /* Added on each later tick. */
} tw_track;

enum {
    TW_MOVE_CODE_BITS = 4,
    TW_COURSE_COUNT = 13,             /* Lower codes name a velocity, given the entity's speed. */
    TW_MOVE_STOP_X = TW_COURSE_COUNT, /* Values: the last step along x. */
    TW_MOVE_STOP_Y,                   /* Values: the last step along y. */
    TW_MOVE_STEP,                     /* Values: the step's x and y, then a course or the below. */
    TW_THEN_REPEAT = TW_COURSE_COUNT, /* The step is also the new velocity. */
};

typedef struct {
    uint32_t code;
    int32_t values[3];
} tw_move;

/* Where the entity is at the end of `tick`, which must not be before the track's own. */
tw_point tw_track_position(const tw_track *track, uint64_t tick);

/* How many of its values a move with this code uses. */
int tw_move_value_count(uint32_t code);

/* The shortest move that makes an entity on `track` take `step`, and if possible `next` after it.
 */
tw_move tw_move_choose(const tw_track *track, int32_t speed, tw_point step, tw_point next);

/* Amends the track with a move made on `tick`. False, changing nothing, if the move is not valid.
 */
bool tw_track_apply(tw_track *track, uint64_t tick, int32_t speed, const tw_move *move);
