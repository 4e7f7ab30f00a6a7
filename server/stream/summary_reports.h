/* Summaries, encoded once for each audience, in districts of several chunks.
 *
 * A district has its beat once a second, on a tick that follows from its place alone, and is looked
 * at on no other. So what one audience is told, and when, owes nothing to where others look. */
#pragma once
#include "base/arena.h"
#include "base/buffer.h"
#include "world/summary.h"

enum {
    TW_DISTRICT_SIDE = 8,   /* In chunks, counted from the corner of the map's. */
    TW_VIEW_DISTRICTS = 11, /* Across what one client is told of. */
};

/* What one audience knows of one district. */
typedef struct tw_report tw_report;

/* Zeroed, there are none. */
typedef struct {
    TW_VEC(struct tw_district *) districts;
    tw_table district_at;
    uint64_t edit_history;     /* The world's, on the last step. */
    uint64_t terrain_revision; /* Grows when tiles may have changed. */
    tw_roll roll;
    TW_VEC(tw_report *) due, idle;
    tw_arena scratch;
} tw_reports;

/* Call when the map is new, too. No report may be held. */
void tw_reports_clear(tw_reports *reports);

/* On each tick. Each report that is held and has its beat is worked out, unless that has been done
 * already in this period, which is a whole number of seconds. */
void tw_reports_step(tw_reports *reports, tw_world *world, uint64_t period_ticks);

/* The chunks of the map that are in these districts. */
tw_rect tw_district_chunks(const tw_world *world, tw_rect districts);

/* Has the report on the district `at` kept up to date, from its next beat until it is released. */
tw_report *tw_report_hold(tw_reports *reports, const tw_world *world, tw_point at,
                          tw_audience audience);
void tw_report_release(tw_report *report);

bool tw_report_has_beat(const tw_report *report, const tw_world *world);

/* What a client has of a report, as the ticks on which it was last told. Zeroed, it has nothing. */
typedef struct {
    uint64_t ground; /* Of terrain, owners and landmarks. */
    uint64_t all;    /* Of crowds and what is seen as well, which change far more often. */
} tw_told;

/* Appends, as fields of Summaries, what has changed since the client was told, and the banners of
 * the guilds in that which are not yet in `named`. The report must have had a beat while held. */
void tw_report_tell(const tw_report *report, const tw_world *world, bool ground_only, tw_told *told,
                    tw_table *named, tw_buffer *out);
