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

static struct tw_timers *timers_of(tw_world *world) {
    if (!world->timers) world->timers = tw_alloc(1, sizeof *world->timers);
    return world->timers;
}

static void note_unsaved(tw_world *world, const tw_timer *timer) {
    if (world->unsaved.tracked) tw_vec_push(&world->unsaved.timers, timer->serial);
}

static void plan(tw_world *world, tw_timer *timer, uint64_t due) {
    note_unsaved(world, timer);
    timer->timing.due = due;
    tw_agenda_set(agenda_of(world->timers, timer), timer->serial, due);
}

/* For its first time after the present. */
static void plan_ahead(tw_world *world, tw_timer *timer) {
    const tw_timing *timing = &timer->timing;
    uint64_t now = timing->kind == TW_TIMER_TICKS ? world->tick : (uint64_t)world->time_ms;
    plan(world, timer,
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

static void add(struct tw_timers *timers, tw_timer *timer) {
    tw_table_put(&timers->by_serial, timer->serial, timer);
    tw_table_put(&timers->by_id, tw_name_of(timer->id), timer);
    timers->data_bytes += bytes_of(timer->data);
    timers->last_serial = TW_MAX(timers->last_serial, timer->serial);
}

static void drop(tw_world *world, tw_timer *timer) {
    struct tw_timers *timers = world->timers;
    note_unsaved(world, timer);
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

static bool same_schedule(const tw_schedule *a, const tw_schedule *b) {
    return a->minutes == b->minutes && a->hours == b->hours && a->days == b->days &&
           a->months == b->months && a->weekdays == b->weekdays && a->either_day == b->either_day &&
           a->second == b->second && a->utc_offset_s == b->utc_offset_s;
}

/* Rules set what repeats as they load, which after a restart is before what was missed has fired.
 */
static bool is_owed(const tw_world *world, const tw_timer *old, const tw_timer *timer) {
    const tw_timing *was = &old->timing, *is = &timer->timing;
    if (was->kind != is->kind || strcmp(old->name, timer->name) != 0) return false;
    if (is->kind == TW_TIMER_SCHEDULE)
        return same_schedule(&was->schedule, &is->schedule) && was->due <= (uint64_t)world->time_ms;
    return is->period_ticks && is->period_ticks == was->period_ticks && was->due <= world->tick;
}

tw_status tw_timers_set(tw_world *world, const char *id, const char *name, const json_t *data,
                        const tw_timing *timing, const tw_timer **out, tw_error *err) {
    struct tw_timers *timers = timers_of(world);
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
    uint64_t owed = replaced && is_owed(world, replaced, timer) ? replaced->timing.due : 0;
    if (replaced) drop(world, replaced);
    add(timers, timer);
    timers->latest_ms = TW_MAX(timers->latest_ms, world->time_ms);
    if (owed)
        plan(world, timer, owed);
    else
        plan_ahead(world, timer);
    *out = timer;
    return TW_OK;
}

const tw_timer *tw_timers_find(const tw_world *world, const char *id) {
    return find(world, id);
}

const tw_timer *tw_timers_get(const tw_world *world, uint64_t serial) {
    return world->timers ? tw_table_get(&world->timers->by_serial, serial) : NULL;
}

bool tw_timers_cancel(tw_world *world, const char *id) {
    tw_timer *timer = find(world, id);
    if (!timer) return false;
    drop(world, timer);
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
        drop(world, timer);
}

/* Moves a schedule that has been due more than once to the last of those times. So after a war's
 * start and end have both been missed, the rules hear last of the one that holds now. */
static bool catch_up(tw_world *world, tw_timer *timer) {
    if (timer->timing.kind != TW_TIMER_SCHEDULE) return false;
    int64_t last_ms = tw_schedule_last(&timer->timing.schedule, world->time_ms / 1000) * 1000;
    if (last_ms <= (int64_t)timer->timing.due) return false;
    plan(world, timer, (uint64_t)last_ms);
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

static void archive_schedule(tw_archive *archive, tw_schedule *schedule) {
    TW_ARCHIVE(archive, 1, schedule->minutes);
    TW_ARCHIVE(archive, 2, schedule->hours);
    TW_ARCHIVE(archive, 3, schedule->days);
    TW_ARCHIVE(archive, 4, schedule->months);
    TW_ARCHIVE(archive, 5, schedule->weekdays);
    TW_ARCHIVE(archive, 6, schedule->either_day);
    TW_ARCHIVE_WITHIN(archive, 7, schedule->second, 0, 59);
    TW_ARCHIVE_WITHIN(archive, 8, schedule->utc_offset_s, -86400, 86400);
}

static void archive_members(tw_archive *archive, const tw_keeping *keeping, tw_timer *timer) {
    tw_timing *timing = &timer->timing;
    TW_ARCHIVE_WITHIN(archive, 1, timer->serial, 1, INT64_MAX);
    tw_keep_text(archive, 2, &timer->id);
    tw_keep_text(archive, 3, &timer->name);
    tw_archive_text(archive, 4, &timer->data);
    TW_ARCHIVE_WITHIN(archive, 5, timing->kind, TW_TIMER_TICKS, TW_TIMER_SCHEDULE);
    if (timing->kind == TW_TIMER_TICKS) {
        tw_keep_ticks(archive, 6, keeping, &timing->due);
        tw_keep_ticks(archive, 7, keeping, &timing->period_ticks);
    } else {
        TW_ARCHIVE_WITHIN(archive, 8, timing->due, 0, INT64_MAX);
    }
    if (timing->kind != TW_TIMER_SCHEDULE) return;
    TW_ARCHIVE_PART (part, archive, 9, true) archive_schedule(part, &timing->schedule);
    tw_archive_require(archive, tw_schedule_is_valid(&timing->schedule), "a schedule is never due");
}

void tw_timer_archive(tw_archive *archive, const tw_keeping *keeping, const tw_timer *timer) {
    if (!tw_archive_reads(archive)) {
        archive_members(archive, keeping, (tw_timer *)timer);
        return;
    }
    tw_world *world = keeping->world;
    struct tw_timers *timers = timers_of(world);
    tw_timer *read = tw_alloc(1, sizeof *read);
    archive_members(archive, keeping, read);
    bool is_new = !find(world, read->id) && !tw_timers_get(world, read->serial);
    if (!tw_archive_require(archive, is_new, "two timers have one id")) {
        destroy(read);
        return;
    }
    add(timers, read);
    tw_agenda_set(agenda_of(timers, read), read->serial, read->timing.due);
}

static int compare_serials(const void *a, const void *b) {
    uint64_t left = (*(tw_timer *const *)a)->serial, right = (*(tw_timer *const *)b)->serial;
    return TW_ORDER(left, right);
}

void tw_timers_archive_all(tw_archive *archive, const tw_keeping *keeping) {
    TW_VEC(const tw_timer *) all = {0};
    const tw_timer *each;
    for (size_t cursor = 0; (each = tw_timers_next(keeping->world, &cursor));)
        tw_vec_push(&all, each);
    tw_vec_sort(&all, compare_serials);
    TW_ARCHIVE_EACH (part, archive, 1, timer, &all) tw_timer_archive(part, keeping, *timer);
    tw_vec_clear(&all);
}

void tw_timers_archive(tw_archive *archive, const tw_keeping *keeping) {
    TW_ARCHIVE_PART (part, archive, 1, keeping->world->timers) {
        struct tw_timers *timers = timers_of(keeping->world);
        TW_ARCHIVE_WITHIN(part, 1, timers->last_serial, (int64_t)timers->last_serial,
                          INT64_MAX / 2);
        /* Only to the hour when saving, or an idle world would have news on each tick. */
        int64_t grain_ms = tw_keeping_is_exact(keeping) ? 1 : CORRECTION_MS / 3;
        int64_t latest_ms = timers->latest_ms - timers->latest_ms % grain_ms;
        TW_ARCHIVE_WITHIN(part, 2, latest_ms, 0, INT64_MAX);
        if (tw_archive_reads(part)) timers->latest_ms = latest_ms;
    }
}
