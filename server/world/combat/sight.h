/* Lines of sight between fighters, some of which are themselves walls. They meet the walls as they
 * are now, wherever in time the target is taken to be. */
#pragma once
#include "motion/geometry.h"
#include "world/types.h"

/* Where the actor's lines towards `toward` start: at its centre or, if it is built into a wall, on
 * its outside. */
tw_point tw_sight_origin(tw_world *world, const tw_entity *actor, tw_point toward);

/* As tw_ray_cast, but *stop is `to` if the line is clear. */
bool tw_sight_line(tw_world *world, tw_point from, tw_point to, tw_point *stop);

/* Whether the middle or the nearest part of a target, whose box is taken to be `box`, can be seen.
 * If so *mark is that point, or just short of it if the target is a wall. */
bool tw_sight_mark(tw_world *world, tw_point from, const tw_entity *target, tw_rect box,
                   tw_point *mark);

/* The box that a line must reach to touch the target. */
tw_rect tw_sight_outline(const tw_entity *target, tw_rect box);
