#include "api/api.h"
#include "base/shortlist.h"
#include "world/timers.h"
#include "world/units.h"

#include <math.h>

enum { LIST_MAX_TIMERS = 1000, MAX_DAYS = 16, DAY_MAX_BYTES = 24, SEARCH_WORK = 100 };

#define LAST_TIME_S 253402300799.0 /* The end of the year 9999. */

// clang-format off
#define ID_PARAM(required, summary) {"id", TW_PARAM_TEXT, required, 1, 128, summary}
#define HANDLER_PARAMS                                                                             \
    TW_NAME_PARAM("name", true, "Its handler, in `tw.timers`."),                                   \
    {"data", TW_PARAM_ANY, false, 0, 0, "Plain data for the handler."},                            \
    ID_PARAM(false, "Replaces the timer that has this id. By default a new id is made.")
#define TIME_PARAM(required, summary) {"time", TW_PARAM_NUMBER, required, 0, LAST_TIME_S, summary}
#define OFFSET_PARAM                                                                               \
    {"utc_offset", TW_PARAM_NUMBER, false, -12, 14, "Hours ahead of UTC; 0 by default."}
#define SCHEDULE_PARAMS                                                                            \
    {"at", TW_PARAM_TEXT, false, 1, 16, "The time of day, such as `20:00` or `20:00:30`."},        \
    {"days", TW_PARAM_TEXTS, false, 1, DAY_MAX_BYTES,                                              \
     "Days of the week, such as `sat` or `mon-fri`; every day by default."},                       \
    {"cron", TW_PARAM_TEXT, false, 1, 255, "Five fields as in a crontab, in place of those two."}, \
    OFFSET_PARAM
#define TIMER_TYPE "{id: string, name: string, data: any, seconds: number, time: number, repeats: boolean}"
// clang-format on

static int32_t offset_s(const json_t *params) {
    return (int32_t)lround(tw_rpc_number(params, "utc_offset", 0) * 60) * 60;
}

static tw_status read_weekly(const json_t *params, tw_schedule *out, tw_error *err) {
    const json_t *list = json_object_get(params, "days");
    if (tw_rpc_has(params, "days") && (!json_array_size(list) || json_array_size(list) > MAX_DAYS))
        return tw_fail(err, TW_ERR_ARGUMENT, "days must have 1 to %d items", MAX_DAYS);
    char days[MAX_DAYS * (DAY_MAX_BYTES + 1)] = "*";
    for (size_t i = 0, used = 0; i < json_array_size(list); i++)
        used += (size_t)snprintf(days + used, sizeof days - used, "%s%s", i ? "," : "",
                                 json_string_value(json_array_get(list, i)));
    return tw_schedule_parse_weekly(days, tw_rpc_text(params, "at", ""), out, err);
}

static tw_status read_schedule(tw_caller *caller, const json_t *params, tw_schedule *out,
                               tw_error *err) {
    const char *cron = tw_rpc_text(params, "cron", NULL);
    if (cron ? tw_rpc_has(params, "at") || tw_rpc_has(params, "days") : !tw_rpc_has(params, "at"))
        return tw_fail(err, TW_ERR_ARGUMENT, "give either `at`, with any `days`, or `cron`");
    TW_TRY(cron ? tw_schedule_parse_cron(cron, out, err) : read_weekly(params, out, err));
    out->utc_offset_s = offset_s(params);
    caller->work += SEARCH_WORK;
    return TW_OK;
}

/* A search for a date costs about this much for each day that it passes over. */
static void charge_search(tw_caller *caller, int64_t seconds) {
    caller->work += 4 * (uint64_t)seconds / 86400;
}

static double now_s(const tw_world *world) {
    return (double)world->time_ms / 1000;
}

static double seconds_left(const tw_world *world, const tw_timing *timing) {
    if (timing->kind != TW_TIMER_TICKS)
        return (double)TW_MAX((int64_t)timing->due - world->time_ms, 0) / 1000;
    return tw_ticks_to_seconds(world, TW_MAX(timing->due, world->tick) - world->tick);
}

static tw_status set(tw_caller *caller, tw_world *world, const json_t *params,
                     const tw_timing *timing, json_t **result, tw_error *err) {
    const tw_timer *timer;
    TW_TRY(tw_timers_set(world, tw_rpc_text(params, "id", NULL), tw_rpc_text(params, "name", ""),
                         tw_rpc_has(params, "data") ? json_object_get(params, "data") : NULL,
                         timing, &timer, err));
    if (timer->data) caller->work += strlen(timer->data);
    if (timing->kind == TW_TIMER_SCHEDULE)
        charge_search(caller, (int64_t)seconds_left(world, &timer->timing));
    *result = json_string(timer->id);
    return TW_OK;
}

static tw_status run_after(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_timing timing = {.due = world->tick + tw_api_ticks(world, params, "seconds", 0)};
    return set(context, world, params, &timing, result, err);
}

static tw_status run_every(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    double period_s = tw_rpc_number(params, "seconds", 0);
    tw_timing timing = {.due = world->tick + tw_api_ticks(world, params, "first", period_s),
                        .period_ticks = TW_MAX(tw_ticks_of(world, period_s), 1)};
    return set(context, world, params, &timing, result, err);
}

static tw_status run_at(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_timing timing = {.kind = TW_TIMER_MOMENT,
                        .due = (uint64_t)llround(tw_rpc_number(params, "time", 0) * 1000)};
    return set(context, world, params, &timing, result, err);
}

static tw_status run_schedule(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_timing timing = {.kind = TW_TIMER_SCHEDULE};
    TW_TRY(read_schedule(context, params, &timing.schedule, err));
    return set(context, world, params, &timing, result, err);
}

static json_t *describe(tw_caller *caller, const tw_world *world, const tw_timer *timer) {
    const tw_timing *timing = &timer->timing;
    double left = seconds_left(world, timing);
    caller->work += 100 + (timer->data ? 4 * strlen(timer->data) : 0);
    return json_pack("{s:s, s:s, s:o*, s:f, s:f, s:b}", "id", timer->id, "name", timer->name,
                     "data", tw_timer_data(timer), "seconds", left, "time",
                     timing->kind == TW_TIMER_TICKS ? now_s(world) + left
                                                    : (double)timing->due / 1000,
                     "repeats", timing->kind == TW_TIMER_SCHEDULE || timing->period_ticks);
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    const char *id = tw_rpc_text(params, "id", "");
    const tw_timer *timer = tw_timers_find(world, id);
    if (!timer)
        return tw_fail(err, TW_ERR_NOT_FOUND, "map %s has no timer \"%s\"", world->map->name, id);
    *result = describe(context, world, timer);
    return TW_OK;
}

typedef struct {
    double left;
    const tw_timer *timer;
} listed;

static int soonest_first(const void *a, const void *b) {
    const listed *x = a, *y = b;
    if (x->left != y->left) return TW_ORDER(x->left, y->left);
    return x->timer->serial < y->timer->serial ? -1 : 1;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    const char *name = tw_rpc_text(params, "name", NULL);
    TW_VEC(listed) found = {0};
    const tw_timer *timer;
    for (size_t cursor = 0; (timer = tw_timers_next(world, &cursor)); caller->work += 8)
        if (!name || strcmp(name, timer->name) == 0)
            tw_vec_push(&found, (listed){seconds_left(world, &timer->timing), timer});
    tw_vec_shortlist(&found, LIST_MAX_TIMERS, soonest_first);
    *result = json_array();
    TW_EACH (each, &found) {
        tw_timer bare = *each->timer;
        bare.data = NULL;
        json_array_append_new(*result, describe(caller, world, &bare));
    }
    tw_vec_clear(&found);
    return TW_OK;
}

static tw_status run_cancel(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    bool found = tw_timers_cancel(world, tw_rpc_text(params, "id", ""));
    *result = json_boolean(found);
    return TW_OK;
}

static tw_status run_now(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_date date = tw_calendar_date(world->time_ms / 1000 + offset_s(params));
    *result =
        json_pack("{s:f, s:I, s:f, s:i, s:i, s:i, s:s, s:i, s:i, s:i}", "time", now_s(world),
                  "tick", (json_int_t)world->tick, "seconds",
                  tw_ticks_to_seconds(world, world->tick), "year", date.year, "month", date.month,
                  "day", date.day, "weekday", tw_calendar_weekday_name(date.weekday), "hour",
                  date.hour, "minute", date.minute, "second", date.second);
    return TW_OK;
}

static tw_status run_due(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_schedule schedule;
    TW_TRY(read_schedule(context, params, &schedule, err));
    int64_t from = (int64_t)tw_rpc_number(params, "time", now_s(world));
    json_int_t next = tw_schedule_next(&schedule, from), last = tw_schedule_last(&schedule, from);
    charge_search(context, next - last);
    *result = json_pack("{s:I, s:I}", "next", next, "last", last);
    return TW_OK;
}

const tw_method tw_timer_methods[] = {
    {.name = "timer.after",
     .summary = "Call a handler once, after some time in play. Gives the timer's id.",
     .example = "seconds=600 name=open_gate id=gate",
     .returns = "string",
     .params = {TW_MAP_PARAM, TW_SECONDS_PARAM("seconds", true, "At least one tick."),
                HANDLER_PARAMS},
     .run = run_after},
    {.name = "timer.every",
     .summary = "Call a handler again and again. Gives the timer's id.",
     .example = "seconds=60 name=pay_taxes",
     .returns = "string",
     .params = {TW_MAP_PARAM, TW_SECONDS_PARAM("seconds", true, "The period: at least one tick."),
                HANDLER_PARAMS,
                TW_SECONDS_PARAM("first", false, "Until the first call; one period by default.")},
     .run = run_every},
    {.name = "timer.at",
     .summary = "Call a handler once, at a time by the calendar. Gives the timer's id.",
     .example = "time=4102444800 name=end_season",
     .returns = "string",
     .params = {TW_MAP_PARAM, TIME_PARAM(true, "In seconds since 1970, in UTC."), HANDLER_PARAMS},
     .run = run_at},
    {.name = "timer.schedule",
     .summary = "Call a handler at set times by the calendar. Gives the timer's id.",
     .example = "name=start_war days=wed,sat at=20:00 utc_offset=9",
     .returns = "string",
     .params = {TW_MAP_PARAM, HANDLER_PARAMS, SCHEDULE_PARAMS},
     .run = run_schedule},
    {.name = "timer.get",
     .summary = "A timer, with the `seconds` until it is next due and the `time` that will be.",
     .example = "id=gate",
     .returns = TIMER_TYPE,
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, ID_PARAM(true, "The timer.")},
     .run = run_get},
    {.name = "timer.list",
     .summary = "The 1,000 timers that are due soonest, without their data.",
     .example = "",
     .returns = TIMER_TYPE "[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_NAME_PARAM("name", false, "Only those with this handler.")},
     .run = run_list},
    {.name = "timer.cancel",
     .summary = "Stop a timer. Gives whether there was one.",
     .example = "id=gate",
     .returns = "boolean",
     .params = {TW_MAP_PARAM, ID_PARAM(true, "The timer.")},
     .run = run_cancel},
    {.name = "time.now",
     .summary = "The `time` in seconds since 1970, its date, and the map's `tick`, which is also "
                "given in `seconds` of play.",
     .example = "utc_offset=-5",
     .returns = "{time: number, tick: integer, seconds: number, year: integer, month: integer, "
                "day: integer, weekday: string, hour: integer, minute: integer, second: integer}",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, OFFSET_PARAM},
     .run = run_now},
    {.name = "time.due",
     .summary = "When a schedule is `next` due, and when it `last` was, in seconds since 1970.",
     .example = "days=sat at=20:00",
     .returns = "{next: integer, last: integer}",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, SCHEDULE_PARAMS, TIME_PARAM(false, "As of this time, and not now.")},
     .run = run_due},
    {0},
};
