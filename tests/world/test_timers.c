#include "support/test.h"
#include "support/worlds.h"
#include "world/timers.h"

#define MONDAY_MS INT64_C(1704067200000)
#define HOUR_MS INT64_C(3600000)

/* Rules that write down the first letter of each timer's name. */
typedef struct {
    tw_world *world;
    char heard[2 * TW_TIMERS_PER_TICK + 1];
    size_t count, allowed;
    json_t *last;
} listener;

static bool hear(void *context, const tw_happening *happening) {
    listener *rules = context;
    if (rules->count == rules->allowed) return false;
    rules->heard[rules->count++] = *happening->name;
    json_decref(rules->last);
    rules->last = json_incref(happening->more);
    if (strcmp(happening->name, "cancel") == 0) tw_timers_cancel(rules->world, "victim");
    return true;
}

static int set_up(void **state) {
    listener *rules = *state = tw_alloc(1, sizeof *rules);
    rules->world = test_world(test_drawn_map("..\n"), test_world_config());
    rules->world->hooks.referee = (tw_referee){1U << TW_ON_TIMER, rules, .tell = hear};
    rules->world->time_ms = MONDAY_MS;
    rules->allowed = sizeof rules->heard - 1;
    return 0;
}

static int tear_down(void **state) {
    listener *rules = *state;
    tw_world_destroy(rules->world);
    json_decref(rules->last);
    free(rules);
    return 0;
}

static const tw_timer *set(listener *rules, const char *id, const char *name, tw_timing timing) {
    const tw_timer *timer;
    assert_ok(tw_timers_set(rules->world, id, name, NULL, &timing, &timer, &err));
    return timer;
}

static void daily(listener *rules, const char *name, const char *time) {
    tw_timing timing = {.kind = TW_TIMER_SCHEDULE};
    assert_ok(tw_schedule_parse_weekly("*", time, &timing.schedule, &err));
    set(rules, NULL, name, timing);
}

static const char *after_steps(listener *rules, int count) {
    test_steps(rules->world, count);
    return rules->heard;
}

static const char *at_hour(listener *rules, int64_t hour) {
    rules->world->time_ms = MONDAY_MS + hour * HOUR_MS;
    return after_steps(rules, 1);
}

TEST(test_timers_fire_by_tick_and_then_as_they_were_set) {
    listener *rules = *state;
    set(rules, NULL, "r", (tw_timing){.due = 2, .period_ticks = 2});
    set(rules, "z", "b", (tw_timing){.due = 4});
    set(rules, "y", "c", (tw_timing){.due = 4});
    set(rules, NULL, "a", (tw_timing){.due = 0});
    assert_string_equal(after_steps(rules, 1), "a");
    assert_string_equal(after_steps(rules, 2), "ar");
    assert_string_equal(after_steps(rules, 3), "arrbcr");
    assert_null(tw_timers_find(rules->world, "z"));
}

TEST(test_timers_are_replaced_and_cancelled_by_id) {
    listener *rules = *state;
    set(rules, "#2", "a", (tw_timing){.due = 1});
    assert_string_equal(set(rules, NULL, "b", (tw_timing){.due = 2})->id, "#3");
    set(rules, "#2", "d", (tw_timing){.due = 3});
    set(rules, NULL, "cancel", (tw_timing){.due = 4});
    set(rules, "victim", "v", (tw_timing){.due = 4});
    assert_true(tw_timers_cancel(rules->world, "#3"));
    assert_false(tw_timers_cancel(rules->world, "#3"));
    assert_string_equal(after_steps(rules, 9), "dc");
}

TEST(test_timers_carry_their_data_exactly) {
    listener *rules = *state;
    json_t *data = json_pack("[f, I, s%]", 0.1 + 0.2, INT64_MAX, "a\0b", (size_t)3);
    const tw_timer *timer;
    assert_ok(tw_timers_set(rules->world, "x", "a", data, &(tw_timing){0}, &timer, &err));
    after_steps(rules, 1);
    assert_true(json_equal(json_object_get(rules->last, "data"), data));
    assert_string_equal(json_string_value(json_object_get(rules->last, "id")), "x");
    json_decref(data);
}

TEST(test_timers_missed_in_a_jump_fire_once_and_end_on_what_holds_now) {
    listener *rules = *state;
    daily(rules, "start", "20:00");
    daily(rules, "end", "22:00");
    set(rules, NULL, "moment",
        (tw_timing){.kind = TW_TIMER_MOMENT, .due = MONDAY_MS + 30 * HOUR_MS});
    set(rules, NULL, "ticks", (tw_timing){.due = 100});
    assert_string_equal(at_hour(rules, 19), "");
    assert_string_equal(at_hour(rules, 72 + 21), "mes");
    assert_true(json_real_value(json_object_get(rules->last, "due")) * 1000 ==
                (double)(MONDAY_MS + 92 * HOUR_MS));
    assert_string_equal(at_hour(rules, 72 + 21), "mes");
    assert_string_equal(at_hour(rules, 72 + 22), "mese");
}

TEST(test_timers_repeat_nothing_for_a_small_step_back_but_follow_a_large_one) {
    listener *rules = *state;
    daily(rules, "a", "20:00");
    assert_string_equal(at_hour(rules, 20), "a");
    assert_string_equal(at_hour(rules, 19), "a");
    assert_string_equal(at_hour(rules, 21), "a");
    assert_string_equal(at_hour(rules, 24000), "aa");
    assert_string_equal(at_hour(rules, 43), "aa");
    assert_string_equal(at_hour(rules, 44), "aaa");
}

TEST(test_timers_wait_for_busy_rules_and_are_paced) {
    listener *rules = *state;
    for (int i = 0; i < 2 * TW_TIMERS_PER_TICK; i++)
        set(rules, NULL, (char[]){(char)('a' + i % 26), 0}, (tw_timing){0});
    rules->allowed = 2;
    assert_string_equal(after_steps(rules, 5), "ab");
    assert_int_equal(rules->world->hooks.waiting.count, 1);
    rules->allowed = sizeof rules->heard - 1;
    assert_int_equal(strlen(after_steps(rules, 1)), 3 + TW_TIMERS_PER_TICK);
    after_steps(rules, 1);
    for (int i = 0; i < 2 * TW_TIMERS_PER_TICK; i++)
        assert_int_equal(rules->heard[i], 'a' + i % 26);
}

TEST(test_timers_past_a_limit_change_nothing) {
    listener *rules = *state;
    tw_world *world = rules->world;
    char text[TW_TIMER_MAX_DATA_BYTES];
    memset(text, 'x', sizeof text);
    json_t *fits = json_stringn(text, sizeof text - 2), *over = json_stringn(text, sizeof text - 1);
    const tw_timer *timer;
    tw_timing late = {.due = 99};
    set(rules, "kept", "a", late);
    assert_fails(tw_timers_set(world, "kept", "b", over, &late, &timer, &err), TW_ERR_LIMIT,
                 "16384");
    int large = TW_TIMERS_MAX_DATA_BYTES / TW_TIMER_MAX_DATA_BYTES;
    for (int i = 0; i < large; i++)
        assert_ok(tw_timers_set(world, i ? NULL : "big", "b", fits, &late, &timer, &err));
    assert_fails(tw_timers_set(world, "kept", "b", fits, &late, &timer, &err), TW_ERR_LIMIT,
                 "hold");
    assert_string_equal(tw_timers_find(world, "kept")->name, "a");
    for (int i = large + 1; i < TW_TIMERS_MAX_COUNT; i++) set(rules, NULL, "c", late);
    assert_fails(tw_timers_set(world, NULL, "b", NULL, &late, &timer, &err), TW_ERR_LIMIT, "65536");
    assert_ok(tw_timers_set(world, "big", "b", fits, &late, &timer, &err));
    json_decref(fits);
    json_decref(over);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN_TESTS(CASE(test_timers_fire_by_tick_and_then_as_they_were_set),
          CASE(test_timers_are_replaced_and_cancelled_by_id),
          CASE(test_timers_carry_their_data_exactly),
          CASE(test_timers_missed_in_a_jump_fire_once_and_end_on_what_holds_now),
          CASE(test_timers_repeat_nothing_for_a_small_step_back_but_follow_a_large_one),
          CASE(test_timers_wait_for_busy_rules_and_are_paced),
          CASE(test_timers_past_a_limit_change_nothing))
