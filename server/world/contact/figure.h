/* The shapes of colliders, and exact tests of bodies against them. As with walls, shapes that only
 * touch do not overlap. */
#pragma once
#include "map/outline.h"

/* A box whose corners may be rounded, up to a circle. Every body meets figures as one of these. */
typedef struct {
    tw_rect box;
    int32_t radius;
} tw_slab;

/* A slab; or, if it has corners, a polygon or line within the slab's box. */
typedef struct {
    tw_slab slab;
    TW_VEC(tw_point) corners;
    bool open; /* A line, with no inside. */
    /* If it has many corners, the rows that each run of edges spans. Most runs are then passed by.
     */
    struct tw_figure_run *runs;
} tw_figure;

/* If `round`, its radius is half its shorter side. */
tw_slab tw_slab_of(tw_rect box, bool round);

static inline tw_slab tw_slab_move(tw_slab slab, tw_point by) {
    return (tw_slab){tw_rect_move(slab.box, by), slab.radius};
}

/* The way from `a` to `b`, between the nearest points of what is left without their radii. */
tw_point tw_slab_gap(tw_slab a, tw_slab b);

/* An upright rectangle becomes a slab, which is `round` or not. */
tw_figure tw_figure_of_outline(const tw_outline *outline, bool round);
void tw_figure_to_outline(const tw_figure *figure, tw_outline *outline);

/* Call after setting its corners other than through this module. */
void tw_figure_index(tw_figure *figure);

void tw_figure_move(tw_figure *figure, tw_point by);
void tw_figure_clear(tw_figure *figure);

/* WITHIN is certain, but a body that is wholly inside a rounded corner may be called ASTRIDE. */
typedef enum { TW_APART, TW_ASTRIDE, TW_WITHIN } tw_meeting;

/* A polygon is met by the body's whole box. */
tw_meeting tw_figure_meet(const tw_figure *figure, tw_slab body);

/* A straight way, which is taken in steps of at most one unit on each axis. */
typedef struct {
    tw_point from, to;
} tw_segment;

int32_t tw_segment_steps(tw_segment segment);
tw_point tw_segment_point(tw_segment segment, int32_t step);

/* The box that holds `box`, which is around the origin, all along the segment. */
static inline tw_rect tw_segment_cover(tw_segment segment, tw_rect box) {
    return tw_rect_union(tw_rect_move(box, segment.from), tw_rect_move(box, segment.to));
}

typedef TW_VEC(int32_t) tw_step_numbers;

/* Replaces `steps` with those at which `body`, which is around the origin, comes to overlap the
 * figure or ceases to, in order. Returns whether it overlaps at the start. */
bool tw_figure_trace(const tw_figure *figure, tw_slab body, tw_segment segment,
                     tw_step_numbers *steps);
