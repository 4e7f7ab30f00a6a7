/* Shapes as lists of corners, and the transforms that carry them from one space to another. */
#pragma once
#include "map/map.h"

/* Takes (1, 0) to origin + x, and (0, 1) to origin + y. */
typedef struct {
    tw_pixels x, y, origin;
} tw_transform;

tw_transform tw_transform_move(double x, double y);
tw_transform tw_transform_scale(double x, double y);

/* Clockwise about `pivot`. */
tw_transform tw_transform_turn(double degrees, tw_pixels pivot);

tw_transform tw_transform_then(tw_transform first, tw_transform second);
tw_transform tw_transform_invert(tw_transform transform);
tw_pixels tw_transform_apply(tw_transform transform, tw_pixels point);

/* The nearest position within the limit of the coordinates, whatever the numbers are. */
tw_point tw_nearest_position(tw_pixels units);

enum { TW_OUTLINE_STRAY = 3 }; /* An outline keeps within this many units of a curve. */

/* In units, and always finite. A zeroed one is empty; free it with tw_vec_clear(&corners). */
typedef struct {
    TW_VEC(tw_pixels) corners;
    bool open; /* A line, with no inside. */
} tw_outline;

/* Replaces the outline with an object's shape, from a space in which the object's position is the
 * origin. A tile or text is its rectangle. */
void tw_outline_trace(tw_outline *outline, const tw_object *object, tw_transform to_units);

/* The box around it, rounded to units; it is empty for a point or a level line. */
tw_rect tw_outline_box(const tw_outline *outline);

/* Where an outline crosses itself, what it goes around an odd number of times is inside. */
bool tw_outline_contains(const tw_outline *outline, tw_pixels point);
