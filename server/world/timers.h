/* What the rules have asked to be told of later. Some timers count ticks, and so stand still while
 * the world does. The others go by world->time_ms, which may jump, and must not be negative.
 *
 * On each tick the first kind fire before the second: each by when it fell due, and then by when it
 * was set. A schedule that fell due several times in a jump fires once, as of the last of them. */
#pragma once
#include "world/calendar.h"
#include "world/keeping.h"

#include <jansson.h>

enum {
    TW_TIMERS_MAX_COUNT = 1 << 16,
    TW_TIMER_MAX_DATA_BYTES = 1 << 14, /* As JSON. */
    TW_TIMERS_MAX_DATA_BYTES = 1 << 24,
    TW_TIMERS_PER_TICK = 1024, /* The rest fire on later ticks, in order. */
};

typedef struct {
    enum { TW_TIMER_TICKS, TW_TIMER_MOMENT, TW_TIMER_SCHEDULE } kind;
    uint64_t due;          /* A tick, or a time in ms. That of a schedule is worked out. */
    uint64_t period_ticks; /* If it counts ticks and repeats. */
    tw_schedule schedule;
} tw_timing;

typedef struct {
    uint64_t serial; /* Counts the timers that have been set. */
    char *id, *name;
    char *data; /* As JSON, or NULL. */
    tw_timing timing;
} tw_timer;

/* Sets a timer in place of any with that `id`, or under a new id if that is NULL. `data` may be
 * NULL. It fires no sooner than the next step; but one that repeats just as the one that it
 * replaces stays due, if that was. The result lasts until any timer is next set, cancelled or
 * fired. Fails, changing nothing, past the limits above. */
tw_status tw_timers_set(tw_world *world, const char *id, const char *name, const json_t *data,
                        const tw_timing *timing, const tw_timer **out, tw_error *err);

/* NULL if there is none. */
const tw_timer *tw_timers_find(const tw_world *world, const char *id);
const tw_timer *tw_timers_get(const tw_world *world, uint64_t serial);

/* Returns whether there was one. */
bool tw_timers_cancel(tw_world *world, const char *id);

/* Yields each timer in no useful order, then NULL. Start with *cursor at 0. */
const tw_timer *tw_timers_next(const tw_world *world, size_t *cursor);

/* NULL if it has none. The caller owns the result. */
json_t *tw_timer_data(const tw_timer *timer);

/* Writes `timer`; or ignores that, and sets the timer that it reads. */
void tw_timer_archive(tw_archive *archive, const tw_keeping *keeping, const tw_timer *timer);

/* For world/archive.h: all the timers, and then what is no one timer's. */
void tw_timers_archive_all(tw_archive *archive, const tw_keeping *keeping);
void tw_timers_archive(tw_archive *archive, const tw_keeping *keeping);

/* For the world. The step runs the hooks before each timer, so that none fires once cancelled. */
void tw_timers_step(tw_world *world);
void tw_timers_clear(tw_world *world);
