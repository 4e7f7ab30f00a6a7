#include "base/alloc.h"
#include "base/random.h"
#include "base/text.h"
#include "support/test.h"
#include "world/calendar.h"

#include <time.h>

enum { MONDAY = 1704067200, HOUR = 3600, DAY = 24 * HOUR }; /* The start of 2024. */

static struct tm utc(int64_t time) {
    struct tm parts;
    assert_non_null(gmtime_r(&(time_t){time}, &parts));
    return parts;
}

static tw_schedule cron(const char *text) {
    tw_schedule schedule;
    assert_ok(tw_schedule_parse_cron(text, &schedule, &err));
    return schedule;
}

TEST(test_calendar_dates_agree_with_the_c_library) {
    tw_random random = {1};
    for (int64_t day = -800; day < 200000; day += 1 + tw_random_below(&random, 3)) {
        int64_t time = day * DAY + tw_random_below(&random, DAY);
        struct tm want = utc(time);
        tw_date got = tw_calendar_date(time),
                expected = {want.tm_year + 1900, want.tm_mon + 1, want.tm_mday, want.tm_wday,
                            want.tm_hour,        want.tm_min,     want.tm_sec};
        require(memcmp(&got, &expected, sizeof got) == 0, "at %lld", (long long)time);
    }
}

TEST(test_calendar_reads_each_form_of_field) {
    static const struct {
        const char *text;
        uint64_t days;
    } weeks[] = {{"*", 0x7f},
                 {"0", 1},
                 {"7", 1},
                 {"Mon-FRI", 0x3e},
                 {"5-7", 0x61},
                 {"fri-mon", 0x63},
                 {"tues,saturday", 0x44},
                 {"*/2", 0x55},
                 {"1-5/2", 0x2a}};
    for (size_t i = 0; i < TW_COUNT(weeks); i++) {
        tw_schedule schedule;
        assert_ok(tw_schedule_parse_weekly(weeks[i].text, "7:05", &schedule, &err));
        require(schedule.weekdays == weeks[i].days, "%s", weeks[i].text);
    }
    tw_schedule schedule = cron(" 10/20  22-1\t*/10 nov-feb * ");
    assert_int_equal(schedule.minutes, 1ULL << 10 | 1ULL << 30 | 1ULL << 50);
    assert_int_equal(schedule.hours, 3 | 3 << 22);
    assert_int_equal(schedule.days, 1U << 1 | 1U << 11 | 1U << 21 | 1U << 31);
    assert_int_equal(schedule.months, 3 << 1 | 3 << 11);
}

TEST(test_calendar_says_what_is_wrong) {
    static const char *const crons[][2] = {{"", "five fields"},
                                           {"* * * *", "five fields"},
                                           {"* * * * * *", "five fields"},
                                           {"60 * * * *", "\"60\" is no minute"},
                                           {"* 99999999999 * * *", "is no hour"},
                                           {"* * 0 * *", "is no day of the month"},
                                           {"* * * ju *", "is no month"},
                                           {"* * * * mondays", "is no day of the week"},
                                           {"*/0 * * * *", "is no minute"},
                                           {"1, * * * *", "is no minute"},
                                           {"1- * * * *", "is no minute"},
                                           {"0 0 30,31 feb *", "never due"}};
    tw_schedule schedule;
    for (size_t i = 0; i < TW_COUNT(crons); i++)
        assert_fails(tw_schedule_parse_cron(crons[i][0], &schedule, &err), TW_ERR_ARGUMENT,
                     crons[i][1]);
    static const char *const times[] = {"", "8", "24:00", "8:60", "8:00:", "8:00pm", "-1:00"};
    for (size_t i = 0; i < TW_COUNT(times); i++)
        assert_fails(tw_schedule_parse_weekly("*", times[i], &schedule, &err), TW_ERR_ARGUMENT,
                     "no time of day");
}

TEST(test_calendar_days_are_those_of_the_offset) {
    tw_schedule schedule;
    assert_ok(tw_schedule_parse_weekly("tue", "01:00:30", &schedule, &err));
    schedule.utc_offset_s = 9 * HOUR;
    int64_t due = MONDAY + 16 * HOUR + 30;
    assert_int_equal(tw_schedule_next(&schedule, due - 1), due);
    assert_int_equal(tw_schedule_next(&schedule, due), due + 7 * DAY);
    assert_int_equal(tw_schedule_last(&schedule, due), due);
    assert_int_equal(tw_schedule_last(&schedule, due - 1), due - 7 * DAY);
}

TEST(test_calendar_joins_its_two_kinds_of_day_as_cron_does) {
    tw_schedule either = cron("0 0 13 * fri"), both = cron("0 0 */12 * fri"),
                rare = cron("0 0 29 2 */7");
    assert_int_equal(tw_schedule_next(&either, MONDAY), MONDAY + 4 * DAY);
    assert_int_equal(tw_schedule_next(&either, MONDAY + 11 * DAY), MONDAY + 12 * DAY);
    assert_int_equal(utc(tw_schedule_next(&both, MONDAY)).tm_yday, 60); /* The first of March. */
    assert_int_equal(utc(tw_schedule_next(&rare, MONDAY)).tm_year + 1900, 2032);
}

TEST(test_calendar_search_agrees_with_trying_every_minute) {
    tw_random random = {1};
    for (int round = 0; round < 100; round++) {
        int minute = 1 + (int)tw_random_below(&random, 59), hour = 1 + round % 23, day = round % 7;
        char text[64];
        tw_text_format(text, sizeof text, "*/%d */%d * * %d", minute, hour, day);
        tw_schedule schedule = cron(text);
        schedule.utc_offset_s = tw_random_between(&random, -48, 57) * 900;
        int64_t time = MONDAY + (int64_t)tw_random_below(&random, 1000 * DAY);
        for (int way = -1; way <= 1; way += 2) {
            int64_t want = time / 60 * 60 + (way > 0) * 60;
            for (;; want += 60 * way) {
                struct tm local = utc(want + schedule.utc_offset_s);
                if (local.tm_min % minute == 0 && local.tm_hour % hour == 0 && local.tm_wday == day)
                    break;
            }
            require((way > 0 ? tw_schedule_next : tw_schedule_last)(&schedule, time) == want,
                    "round %d", round);
        }
    }
}

RUN_TESTS(cmocka_unit_test(test_calendar_dates_agree_with_the_c_library),
          cmocka_unit_test(test_calendar_reads_each_form_of_field),
          cmocka_unit_test(test_calendar_says_what_is_wrong),
          cmocka_unit_test(test_calendar_days_are_those_of_the_offset),
          cmocka_unit_test(test_calendar_joins_its_two_kinds_of_day_as_cron_does),
          cmocka_unit_test(test_calendar_search_agrees_with_trying_every_minute))
