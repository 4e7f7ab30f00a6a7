/* Steers a body along a course. It holds each heading for as long as it can, since viewers are sent
 * nothing while a body goes straight. */
#pragma once
#include "path/course.h"

/* Plain data. Zero it whenever the course is replaced. */
typedef struct {
    tw_point heading;
    tw_point step;      /* What that heading should make of a tick. */
    tw_point expected;  /* Where the body should be on the next. */
    tw_point clear_way; /* To the target, from where the body last had a clear line to it. */
    int32_t speed;      /* The body's, less any slow, when the heading was chosen. */
    int32_t hold_ticks; /* How much longer the heading is good for. */
    bool under_way;
} tw_pilot;

typedef enum {
    TW_PILOT_STEERS, /* Give the body the pilot's heading. */
    TW_PILOT_PLACES, /* Do that, then call tw_pilot_place, since no heading is exact enough. */
    TW_PILOT_DONE,   /* The body is at the end. */
    TW_PILOT_LOST,   /* It can no longer follow the course from where it is. */
} tw_pilot_order;

/* Call before each step of a body that has speed, unless it is stunned or being pushed. */
tw_pilot_order tw_pilot_steer(tw_pilot *pilot, tw_course *course, tw_chart *chart,
                              const tw_body *body);

/* Has the body's next step, or its next leg if it goes cell by cell, end right on the target. */
void tw_pilot_place(const tw_pilot *pilot, const tw_physics *physics, tw_body *body);
