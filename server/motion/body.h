/* One tick of movement. The server, and a client that predicts it, both call this. */
#pragma once
#include "motion/walls.h"

enum {
    TW_HEADING_FULL = 127,                /* A heading this long, or longer, is full speed. */
    TW_BODY_MAX_SIZE = 8 * TW_TILE_UNITS, /* Half of it must fit in the smallest chunk. */
    TW_BODY_MAX_SPEED = 1024 * TW_TILE_UNITS,
};

/* All of a body's movement state. */
typedef struct {
    tw_point position; /* Its centre. */
    tw_point size;
    int32_t speed;     /* Units a tick. */
    tw_point heading;  /* Set through tw_body_steer. */
    tw_point velocity; /* Units a tick where nothing is in the way; follows from the two above. */
} tw_body;

static inline tw_rect tw_body_box(const tw_body *body) {
    return tw_rect_around(body->position, body->size);
}

/* Turns the body. Each part of `heading` is clamped to TW_HEADING_FULL, and then its length, so no
 * heading is faster than another. */
void tw_body_steer(tw_body *body, tw_point heading);

/* Moves the body for one tick, sliding along whatever it meets. A body that starts clear of the
 * walls never overlaps or crosses one. Returns the step to expect of the next tick. */
tw_point tw_body_step(tw_body *body, tw_walls *walls);
