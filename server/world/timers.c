#include "world/timers.h"

#include "base/agenda.h"
#include "base/text.h"
#include "world/world.h"

#include <inttypes.h>

/* A clock that goes back by more than this is taken to have been wrong. After a smaller step, a
 * schedule waits for the time that it had in mind, and so does not fire twice. */
enum { CORRECTION_MS = 3 * 3600 * 1000 };

struct tw_timers {
    tw_agenda by_tick, by_time; /* Their keys are serials. */
    tw_table by_serial, by_id;
    uint64_t last_serial;
    size_t data_bytes;
    int64_t latest_ms; /* The furthest that the clock has got. */
};

static size_t bytes_of(const char *data) {
    return data ? strlen(data) : 0;
}

static tw_agenda *agenda_of(struct tw_timers *timers, const tw_timer *timer) {
    return timer->timing.kind == TW_TIMER_TICKS ? &timers->by_tick : &timers->by_time;
}

static void plan(struct tw_timers *timers, tw_timer *timer, uint64_t due) {
    timer->timing.due = due;
    tw_agenda_set(agenda_of(timers, timer), timer->serial, due);
}

/* For its first time after the present. */
static void plan_ahead(const tw_world *world, tw_timer *timer) {
    const tw_timing *timing = &timer->timing;
    uint64_t now = timing->kind == TW_TIMER_TICKS ? world->tick : (uint64_t)world->time_ms;
    plan(world->timers, timer,
         timing->kind == TW_TIMER_SCHEDULE
             ? (uint64_t)tw_schedule_next(&timing->schedule, world->time_ms / 1000) * 1000
             : TW_MAX(timing->due, now + 1));
}

static void destroy(tw_timer *timer) {
    free(timer->id);
    free(timer->name);
    free(timer->data);
    free(timer);
}

static void drop(struct tw_timers *timers, tw_timer *timer) {
    tw_agenda_cancel(agenda_of(timers, timer), timer->serial);
    tw_table_remove(&timers->by_serial, timer->serial);
    tw_table_remove(&timers->by_id, tw_name_of(timer->id));
    timers->data_bytes -= bytes_of(timer->data);
    destroy(timer);
}

static tw_timer *find(const tw_world *world, const char *id) {
    return world->timers && id ? tw_table_get(&world->timers->by_id, tw_name_of(id)) : NULL;
}

static tw_status check_room(const tw_world *world, const tw_timer *replaced, size_t data_bytes,
                            tw_error *err) {
    const struct tw_timers *timers = world->timers;
    if (data_bytes > TW_TIMER_MAX_DATA_BYTES)
        return tw_fail(err, TW_ERR_LIMIT, "a timer's data may be at most %d bytes of JSON, not %zu",
                       TW_TIMER_MAX_DATA_BYTES, data_bytes);
    if (!replaced && timers->by_id.count >= TW_TIMERS_MAX_COUNT)
        return tw_fail(err, TW_ERR_LIMIT, "map %s has its limit of %d timers", world->map->name,
                       TW_TIMERS_MAX_COUNT);
    size_t others = timers->data_bytes - (replaced ? bytes_of(replaced->data) : 0);
    if (others + data_bytes > TW_TIMERS_MAX_DATA_BYTES)
        return tw_fail(err, TW_ERR_LIMIT, "the timers of map %s may hold at most %d bytes of data",
                       world->map->name, TW_TIMERS_MAX_DATA_BYTES);
    return TW_OK;
}

tw_status tw_timers_set(tw_world *world, const char *id, const char *name, const json_t *data,
                        const tw_timing *timing, const tw_timer **out, tw_error *err) {
    if (!world->timers) world->timers = tw_alloc(1, sizeof *world->timers);
    struct tw_timers *timers = world->timers;
    tw_timer *replaced = find(world, id);
    char *text = data ? tw_allocated(json_dumps(data, JSON_ENCODE_ANY | JSON_COMPACT)) : NULL;
    tw_status status = check_room(world, replaced, bytes_of(text), err);
    if (status != TW_OK) {
        free(text);
        return status;
    }
    char new_id[24];
    do tw_text_format(new_id, sizeof new_id, "#%" PRIu64, ++timers->last_serial);
    while (!id && find(world, new_id));

    tw_timer *timer = tw_alloc(1, sizeof *timer);
    *timer = (tw_timer){timers->last_serial, tw_strdup(id ? id : new_id), tw_strdup(name), text,
                        *timing};
    if (replaced) drop(timers, replaced);
    tw_table_put(&timers->by_serial, timer->serial, timer);
    tw_table_put(&timers->by_id, tw_name_of(timer->id), timer);
    timers->data_bytes += bytes_of(text);
    timers->latest_ms = TW_MAX(timers->latest_ms, world->time_ms);
    plan_ahead(world, timer);
    *out = timer;
    return TW_OK;
}

const tw_timer *tw_timers_find(const tw_world *world, const char *id) {
    return find(world, id);
}

bool tw_timers_cancel(tw_world *world, const char *id) {
    tw_timer *timer = find(world, id);
    if (!timer) return false;
    drop(world->timers, timer);
    return true;
}

const tw_timer *tw_timers_next(const tw_world *world, size_t *cursor) {
    return world->timers ? tw_table_next(&world->timers->by_serial, cursor) : NULL;
}

json_t *tw_timer_data(const tw_timer *timer) {
    return timer->data ? json_loads(timer->data, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL) : NULL;
}

static void fire(tw_world *world, tw_timer *timer) {
    tw_timing *timing = &timer->timing;
    json_t *due = timing->kind == TW_TIMER_TICKS ? NULL : json_real((double)timing->due / 1000);
    tw_hooks_tell(&world->hooks,
                  (tw_happening){.hook = TW_ON_TIMER,
                                 .name = timer->name,
                                 .more = json_pack("{s:s, s:o*, s:o*}", "id", timer->id, "data",
                                                   tw_timer_data(timer), "due", due)});
    timing->due += timing->period_ticks;
    if (timing->kind == TW_TIMER_SCHEDULE || timing->period_ticks)
        plan_ahead(world, timer);
    else
        drop(world->timers, timer);
}

/* Moves a schedule that has been due more than once to the last of those times. So after a war's
 * start and end have both been missed, the rules hear last of the one that holds now. */
static bool catch_up(const tw_world *world, tw_timer *timer) {
    if (timer->timing.kind != TW_TIMER_SCHEDULE) return false;
    int64_t last_ms = tw_schedule_last(&timer->timing.schedule, world->time_ms / 1000) * 1000;
    if (last_ms <= (int64_t)timer->timing.due) return false;
    plan(world->timers, timer, (uint64_t)last_ms);
    return true;
}

static void follow_clock(tw_world *world) {
    struct tw_timers *timers = world->timers;
    bool corrected = world->time_ms < timers->latest_ms - CORRECTION_MS;
    if (corrected || world->time_ms > timers->latest_ms) timers->latest_ms = world->time_ms;
    tw_timer *timer;
    for (size_t cursor = 0; corrected && (timer = tw_table_next(&timers->by_serial, &cursor));)
        if (timer->timing.kind == TW_TIMER_SCHEDULE) plan_ahead(world, timer);
}

void tw_timers_step(tw_world *world) {
    struct tw_timers *timers = world->timers;
    if (!timers) return;
    follow_clock(world);
    for (int i = 0; i < TW_TIMERS_PER_TICK; i++) {
        tw_hooks_run(&world->hooks);
        tw_agenda_item item;
        if (world->hooks.waiting.count ||
            !(tw_agenda_take(&timers->by_tick, world->tick, &item) ||
              tw_agenda_take(&timers->by_time, (uint64_t)world->time_ms, &item)))
            return;
        tw_timer *timer = tw_table_get(&timers->by_serial, item.key);
        if (!catch_up(world, timer)) fire(world, timer);
    }
}

void tw_timers_clear(tw_world *world) {
    struct tw_timers *timers = world->timers;
    if (!timers) return;
    tw_timer *timer;
    for (size_t cursor = 0; (timer = tw_table_next(&timers->by_serial, &cursor));) destroy(timer);
    tw_agenda_clear(&timers->by_tick);
    tw_agenda_clear(&timers->by_time);
    tw_table_clear(&timers->by_serial);
    tw_table_clear(&timers->by_id);
    free(timers);
    world->timers = NULL;
}
