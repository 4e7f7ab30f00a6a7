/* A path as one body follows it: from wherever the body stands, to a point that need be no node. */
#pragma once
#include "path/finder.h"

/* What is a wall to one body, though not to all. If zeroed, nothing is. One that the body is in is
 * no wall to it until it has left, so each call is told where it stands. */
typedef struct {
    /* Whether any is in the way of `box`, which is where the body is or may come to be. */
    bool (*bar)(void *context, tw_rect body, tw_rect box, tw_point by);
    /* One that has them as walls, but for those that the body is in. */
    tw_finder *(*finder)(void *context, tw_rect body);
    tw_rect (*around)(void *context, tw_rect body); /* A box around those; empty for none. */
    void *context;
    tw_rect body; /* As it stands now. */
} tw_barriers;

/* What a course is planned and followed on. Like its walls, it is short-lived. */
typedef struct {
    tw_finder *finder;
    const tw_physics *physics;
    tw_walls walls;
    tw_barriers barriers;
} tw_chart;

/* As tw_line_is_clear, of both walls and barriers. */
bool tw_chart_is_clear(tw_chart *chart, tw_rect box, tw_point by);

/* A place on a path of nodes. */
typedef struct {
    tw_point node;
    uint32_t next_turn; /* The index of the first that is still ahead. */
} tw_mark;

/* Plain data. A zeroed one leads nowhere. */
typedef struct {
    tw_points turns; /* Nodes. There are none if it goes straight to its end. */
    tw_mark mark;
    tw_point target; /* Where the body is making for: the mark's position, or the end. */
    tw_point end;
    tw_path_outcome outcome; /* If TW_PATH_TOO_FAR, it ends on the way to the goal. */
    tw_length length;        /* From its first node to its last. */
} tw_course;

void tw_course_clear(tw_course *course);

/* Sets a straight course to within a distance of `goal`, if the body moves freely, and the goal is
 * near, and nothing could be better. Otherwise returns false, and leaves the course alone. */
bool tw_course_go_straight(tw_course *course, tw_chart *chart, const tw_body *body, tw_point goal,
                           int32_t within_units);

typedef struct {
    uint32_t work;
    bool done; /* If not, the course is as it was, and the next round must be asked for. */
    uint32_t likely_work; /* As a tw_path has it. */
} tw_planning;

/* Searches. Where the body cannot stand at `goal`, the node of that cell will do. */
tw_planning tw_course_plan(tw_course *course, tw_chart *chart, const tw_body *body, tw_point goal,
                           int32_t within_units, tw_limits limits);

static inline bool tw_course_is_on_last_leg(const tw_course *course) {
    return course->mark.next_turn == course->turns.count &&
           tw_point_equal(course->target, course->end);
}

/* Moves the target on: by one cell if the body goes cell by cell, else as far as it can go
 * straight. False if it cannot even reach the next node from where it is. */
bool tw_course_advance(tw_course *course, tw_chart *chart, const tw_body *body);

/* Whether the body could touch `box` on what is left of the course. It errs towards yes. */
bool tw_course_passes(const tw_course *course, const tw_physics *physics, const tw_body *body,
                      tw_rect box);
