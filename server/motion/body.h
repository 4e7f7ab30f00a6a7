/* One tick of movement. The server, and a client that predicts it, both call this. */
#pragma once
#include "motion/grid.h"
#include "motion/track.h"
#include "motion/walls.h"

enum {
    TW_HEADING_FULL = 127,                /* A heading this long, or longer, is full speed. */
    TW_BODY_MAX_SIZE = 8 * TW_TILE_UNITS, /* Half of it must fit in the smallest chunk. */
    TW_BODY_MAX_SPEED = 1024 * TW_TILE_UNITS,
    TW_BODY_MAX_LEG = 4 * TW_GRID_MAX_ASPECT * TW_TILE_UNITS,
    TW_BODY_MAX_PUSH = 1024 * TW_TILE_UNITS, /* On each axis. */
};

typedef enum { TW_GAIT_FREE, TW_GAIT_CELLS, TW_GAIT_SIDE } tw_gait;

/* How bodies move on one map. Zeroed, they move freely. */
typedef struct {
    tw_gait gait;
    tw_grid grid;       /* Cell by cell. */
    bool diagonals;     /* Cell by cell, where a cell has four sides. */
    tw_gravity gravity; /* Side view. */
    int32_t jump_speed; /* Side view. */
} tw_physics;

/* What keeps a body from going as it is steered. Each count is of the steps still affected. */
typedef struct {
    uint16_t stun_ticks, slow_ticks;
    uint8_t push_ticks;
    uint8_t slow_percent; /* Of its speed that is lost: at most 100, and 0 once the slow is over. */
    tw_point push;        /* What is left of a knockback. */
} tw_hindrance;

/* All of a body's movement state. */
typedef struct {
    tw_point position; /* Its centre. */
    tw_point size;
    int32_t speed;      /* Units a tick. */
    tw_point heading;   /* Set through tw_body_steer. */
    tw_point velocity;  /* Units a tick where nothing is in the way; follows from the two above. */
    tw_point leg;       /* Cell by cell: what is left of the way to the next cell. */
    int32_t fall;       /* Side view: its next step downwards. */
    int32_t jump_ticks; /* Side view: how much longer it wants to jump. */
    tw_hindrance hindrance;
} tw_body;

static inline bool tw_body_is_hindered(const tw_body *body) {
    return body->hindrance.stun_ticks | body->hindrance.slow_ticks | body->hindrance.push_ticks;
}

static inline tw_rect tw_body_box(const tw_body *body) {
    return tw_rect_around(body->position, body->size);
}

/* Turns the body. Each part of `heading` is clamped to TW_HEADING_FULL, and then its length, so no
 * heading is faster than another. */
void tw_body_steer(tw_body *body, tw_point heading);

/* In side view, has the body jump if it is on the ground, or lands within a few ticks. */
void tw_body_jump(tw_body *body, const tw_physics *physics);

/* None of these adds up. The longer stun holds; the stronger slow, or of equals the longer; and the
 * later push, which takes the body `by` over `ticks`, walls allowing, in place of its own steps. */
void tw_body_stun(tw_body *body, uint16_t ticks);
void tw_body_slow(tw_body *body, uint8_t percent, uint16_t ticks);
void tw_body_push(tw_body *body, const tw_physics *physics, tw_point by, uint8_t ticks);

/* Puts the body somewhere, with no step, fall or push under way. */
void tw_body_put(tw_body *body, tw_point position);

/* Moves the body for one tick. A body that starts clear of the walls never overlaps or crosses one.
 * Returns what to expect of the next tick. */
tw_drift tw_body_step(tw_body *body, const tw_physics *physics, tw_walls *walls);

/* Whether a body, whose last step returned `drift`, will stay where it is until it is steered or
 * the walls that it touches change. */
bool tw_body_is_at_rest(const tw_body *body, tw_drift drift);
