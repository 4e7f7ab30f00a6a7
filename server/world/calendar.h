/* Dates, and schedules by the calendar. Times are seconds since 1970 in UTC, with no leap seconds.
 * An offset from UTC is fixed, since a time zone's rules would make the world depend on files. */
#pragma once
#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t year, month, day; /* Months and days count from 1. */
    int32_t weekday;          /* Sunday is 0. */
    int32_t hour, minute, second;
} tw_date;

tw_date tw_calendar_date(int64_t time);

/* Such as "sunday". */
const char *tw_calendar_weekday_name(int32_t weekday);

/* Each set has a bit for each value that is due, numbered as in a tw_date. */
typedef struct {
    uint64_t minutes, hours, days, months, weekdays;
    bool either_day; /* A date need match only one of `days` and `weekdays`. */
    int32_t second;
    int32_t utc_offset_s; /* East is positive. Parsing leaves it 0. */
} tw_schedule;

/* From the five fields of a crontab line. Fails for a schedule that would never be due. */
tw_status tw_schedule_parse_cron(const char *text, tw_schedule *out, tw_error *err);

/* From cron's field for the days of the week, and a time of day as HH:MM or HH:MM:SS. */
tw_status tw_schedule_parse_weekly(const char *days, const char *time, tw_schedule *out,
                                   tw_error *err);

/* Whether it is ever due, as each that is parsed is. */
bool tw_schedule_is_valid(const tw_schedule *schedule);

/* When it is first due after `time`, and when it was last due at or before it. */
int64_t tw_schedule_next(const tw_schedule *schedule, int64_t time);
int64_t tw_schedule_last(const tw_schedule *schedule, int64_t time);
