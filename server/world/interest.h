/* Which channels a client holds.
 *
 * It wants a square of chunks around the one that it is in. It lets a chunk go only
 * when it is more than the margin away from wanting it, so pacing on a border reloads nothing.
 * Chunks go at once, and come nearest first, a budget's worth on each tick. */
#pragma once
#include "motion/geometry.h"
#include "world/types.h"

/* A channel number starts to mean `channel`, or nothing if that is NULL. */
typedef struct {
    uint32_t number;
    tw_channel *channel;
} tw_swap;

typedef struct {
    tw_rect calm;         /* While the position stays in here, there is nothing to do. */
    int32_t span;         /* Or if this has changed. */
    tw_rect anchors;      /* The one to four chunks that the view is around. */
    tw_rect view;         /* The chunks that it last wanted. */
    tw_audience audience; /* Besides everyone. */
    tw_audience held_audience;
    bool hidden;       /* Its player is, or the map has fog. */
    tw_channel **held; /* By channel number. */
} tw_interest;

void tw_interest_init(const tw_world *world, tw_interest *interest);
void tw_interest_clear(tw_world *world, tw_interest *interest);

/* Lets go of everything without recording it, for a client that will start again from nothing. */
void tw_interest_reset(tw_world *world, tw_interest *interest);

void tw_interest_set_audience(tw_interest *interest, tw_audience audience);

void tw_interest_set_hidden(const tw_world *world, tw_interest *interest, bool hidden);

/* Appends to the world's swaps: first what goes, then what comes. `span` is the side of the square:
 * odd and at most the widest, or 0 to hold nothing. */
void tw_interest_update(tw_world *world, tw_interest *interest, tw_point position, int32_t span);
