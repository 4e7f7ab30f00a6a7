#include "world/calendar.h"

#include "base/alloc.h"

#include <string.h>
#include <strings.h>

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400, DAY_MINUTES = DAY_S / MINUTE_S };

static const char *const weekday_names[] = {"sunday",   "monday", "tuesday",  "wednesday",
                                            "thursday", "friday", "saturday", NULL};
static const char *const month_names[] = {"january",  "february", "march",  "april",     "may",
                                          "june",     "july",     "august", "september", "october",
                                          "november", "december", NULL};

static int64_t floor_div(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

/* Counted from the first day of 1970. */
static int64_t first_day_of(int64_t year) {
    enum { LEAP_YEARS_BEFORE_1970 = 477 };
    int64_t leaps = floor_div(year - 1, 4) - floor_div(year - 1, 100) + floor_div(year - 1, 400);
    return (year - 1970) * 365 + leaps - LEAP_YEARS_BEFORE_1970;
}

static int32_t days_in(int32_t month, bool leap) {
    static const int8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (leap && month == 2);
}

tw_date tw_calendar_date(int64_t time) {
    enum { DAYS_IN_400_YEARS = 146097, THURSDAY = 4 };
    int64_t day = floor_div(time, DAY_S), year = 1970 + floor_div(day * 400, DAYS_IN_400_YEARS) + 1;
    while (first_day_of(year) > day) year--;
    int32_t second = (int32_t)(time - day * DAY_S);
    tw_date date = {.year = (int32_t)year,
                    .month = 1,
                    .day = (int32_t)(day - first_day_of(year)) + 1,
                    .weekday = (int32_t)((day % 7 + 7 + THURSDAY) % 7),
                    .hour = second / HOUR_S,
                    .minute = second % HOUR_S / MINUTE_S,
                    .second = second % MINUTE_S};
    bool leap = first_day_of(year + 1) - first_day_of(year) > 365;
    while (date.day > days_in(date.month, leap)) date.day -= days_in(date.month++, leap);
    return date;
}

const char *tw_calendar_weekday_name(int32_t weekday) {
    return weekday_names[weekday];
}

typedef struct {
    const char *what;
    int32_t low, high;
    const char *const *names; /* Of the values from `low` on, or NULL. */
} field;

enum { MINUTES, HOURS, DAYS, MONTHS, WEEKDAYS, FIELD_COUNT };

static const field fields[FIELD_COUNT] = {
    [MINUTES] = {"minute", 0, 59, NULL},
    [HOURS] = {"hour", 0, 23, NULL},
    [DAYS] = {"day of the month", 1, 31, NULL},
    [MONTHS] = {"month", 1, 12, month_names},
    [WEEKDAYS] = {"day of the week", 0, 7, weekday_names}, /* Both 0 and 7 are Sunday. */
};

static bool skip(const char **text, char mark) {
    if (**text != mark) return false;
    ++*text;
    return true;
}

static bool read_number(const char **text, int32_t low, int32_t high, int32_t *out) {
    const char *start = *text;
    for (*out = 0; **text >= '0' && **text <= '9' && *out <= high; ++*text)
        *out = *out * 10 + (**text - '0');
    return *text > start && *out >= low && *out <= high;
}

/* A name may be cut short, down to three letters. */
static bool read_value(const char **text, const field *kind, int32_t *out) {
    size_t length = strcspn(*text, ",-/ \t");
    for (int32_t i = 0; length >= 3 && kind->names && kind->names[i]; i++) {
        if (strncasecmp(*text, kind->names[i], length) != 0) continue;
        *text += length;
        *out = kind->low + i;
        return true;
    }
    return read_number(text, kind->low, kind->high, out);
}

/* One of `*`, `A` and `A-B`, perhaps with a step. A range may wrap, as `fri-mon` does. */
static bool read_range(const char **text, const field *kind, uint64_t *set) {
    int32_t first = kind->low, last = kind->high, step = 1;
    if (!skip(text, '*')) {
        if (!read_value(text, kind, &first)) return false;
        if (**text != '/') last = first;
        if (skip(text, '-') && !read_value(text, kind, &last)) return false;
    }
    if (skip(text, '/') && !read_number(text, 1, kind->high + 1, &step)) return false;
    int32_t cycle = kind == &fields[WEEKDAYS] ? 7 : kind->high - kind->low + 1;
    if (last < first) last += cycle;
    for (int32_t value = first; value <= last; value += step)
        *set |= (uint64_t)1 << (kind->low + (value - kind->low) % cycle);
    return true;
}

static tw_status read_field(const char *text, size_t length, const field *kind, uint64_t *set,
                            tw_error *err) {
    const char *at = text;
    *set = 0;
    while (read_range(&at, kind, set)) {
        if (at == text + length) return TW_OK;
        if (!skip(&at, ',')) break;
    }
    return tw_fail(
        err, TW_ERR_ARGUMENT, "\"%.*s\" is no %s: expected %s%d to %d, or a list or range of those",
        (int)length, text, kind->what, kind->names ? "a name or " : "", kind->low, kind->high);
}

static bool has_a_date(const tw_schedule *schedule) {
    for (int32_t month = 1; month <= 12; month++)
        if (schedule->months >> month & 1 &&
            __builtin_ctzll(schedule->days) <= days_in(month, true))
            return true;
    return schedule->either_day;
}

bool tw_schedule_is_valid(const tw_schedule *schedule) {
    uint64_t sets[FIELD_COUNT] = {schedule->minutes, schedule->hours, schedule->days,
                                  schedule->months, schedule->weekdays};
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        int32_t high = i == WEEKDAYS ? 6 : fields[i].high;
        uint64_t possible = ((uint64_t)2 << high) - ((uint64_t)1 << fields[i].low);
        sets[i] &= possible;
        if (!sets[i]) return false;
    }
    return has_a_date(&(tw_schedule){
        .days = sets[DAYS], .months = sets[MONTHS], .either_day = schedule->either_day});
}

tw_status tw_schedule_parse_cron(const char *text, tw_schedule *out, tw_error *err) {
    tw_schedule schedule = {.either_day = true};
    uint64_t *sets[FIELD_COUNT] = {&schedule.minutes, &schedule.hours, &schedule.days,
                                   &schedule.months, &schedule.weekdays};
    const char *at = text + strspn(text, " \t");
    size_t count = 0;
    for (; count < FIELD_COUNT && *at; count++) {
        size_t length = strcspn(at, " \t");
        TW_TRY(read_field(at, length, &fields[count], sets[count], err));
        if ((count == DAYS || count == WEEKDAYS) && *at == '*') schedule.either_day = false;
        at += length + strspn(at + length, " \t");
    }
    if (count < FIELD_COUNT || *at)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "\"%s\" must have five fields: minute, hour, day, month and day of the week",
                       text);
    if (!has_a_date(&schedule))
        return tw_fail(err, TW_ERR_ARGUMENT, "\"%s\" is never due: its months have no such day",
                       text);
    *out = schedule;
    return TW_OK;
}

tw_status tw_schedule_parse_weekly(const char *days, const char *time, tw_schedule *out,
                                   tw_error *err) {
    tw_schedule schedule = {.days = UINT64_MAX, .months = UINT64_MAX};
    TW_TRY(read_field(days, strlen(days), &fields[WEEKDAYS], &schedule.weekdays, err));
    const char *at = time;
    int32_t hour, minute;
    if (!read_number(&at, 0, 23, &hour) || !skip(&at, ':') || !read_number(&at, 0, 59, &minute) ||
        (skip(&at, ':') && !read_number(&at, 0, 59, &schedule.second)) || *at)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "\"%s\" is no time of day: expected 00:00 to 23:59, with or without seconds",
                       time);
    schedule.hours = (uint64_t)1 << hour;
    schedule.minutes = (uint64_t)1 << minute;
    *out = schedule;
    return TW_OK;
}

static bool is_due_on(const tw_schedule *schedule, int64_t day) {
    tw_date date = tw_calendar_date(day * DAY_S);
    bool by_date = schedule->days >> date.day & 1, by_week = schedule->weekdays >> date.weekday & 1;
    return schedule->months >> date.month & 1 &&
           (schedule->either_day ? by_date || by_week : by_date && by_week);
}

/* The first time that is due, from the local `minute` on, going one `way`. It ends, since every
 * date falls on each day of the week within forty years. */
static int64_t search(const tw_schedule *schedule, int64_t minute, int way) {
    int64_t day = floor_div(minute, DAY_MINUTES);
    for (int64_t at = minute - day * DAY_MINUTES;; day += way, at = way > 0 ? 0 : DAY_MINUTES - 1) {
        if (!is_due_on(schedule, day)) continue;
        for (; at >= 0 && at < DAY_MINUTES; at += way)
            if (schedule->hours >> (at / 60) & schedule->minutes >> (at % 60) & 1)
                return day * DAY_S + at * MINUTE_S + schedule->second - schedule->utc_offset_s;
    }
}

/* The last local minute whose `second` has come by `time`. */
static int64_t minute_reached(const tw_schedule *schedule, int64_t time) {
    return floor_div(time + schedule->utc_offset_s - schedule->second, MINUTE_S);
}

int64_t tw_schedule_next(const tw_schedule *schedule, int64_t time) {
    return search(schedule, minute_reached(schedule, time) + 1, 1);
}

int64_t tw_schedule_last(const tw_schedule *schedule, int64_t time) {
    return search(schedule, minute_reached(schedule, time), -1);
}
