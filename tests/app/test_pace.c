#include "app/pace.h"
#include "base/random.h"
#include "support/test.h"

#define SECOND UINT64_C(1000000000)

TEST(test_pace_does_not_drift_however_late_each_tick_is) {
    tw_pace pace = {.start_ns = 5,
                    .rate = 60}; /* A period that is no whole number of nanoseconds. */
    tw_random random = {1};
    for (int tick = 0; tick < 60 * 86400; tick++)
        tw_pace_take(&pace, tw_pace_due_ns(&pace) + tw_random_below(&random, SECOND / 10));
    assert_int_equal(tw_pace_due_ns(&pace), 5 + 86400 * SECOND);
    assert_int_equal(pace.missed, 0);
}

TEST(test_pace_slips_after_a_long_stall) {
    tw_pace pace = {.rate = 20};
    tw_pace_take(&pace, 10 * SECOND);
    assert_int_equal(tw_pace_due_ns(&pace), 10 * SECOND + SECOND / 20);
    assert_int_equal(pace.missed, 200);
}

TEST(test_pace_that_keeps_time_catches_up_and_is_steered_gently) {
    tw_pace pace = {.rate = 20, .keeps_time = true};
    int taken = 0;
    for (; tw_pace_due_ns(&pace) < 10 * SECOND; taken++) tw_pace_take(&pace, 10 * SECOND);
    assert_int_equal(taken, 200);
    tw_pace_steer(&pace, 10 * SECOND - 7);
    assert_int_equal(tw_pace_due_ns(&pace), 10 * SECOND - 7);
    tw_pace_steer(&pace, 3600 * SECOND);
    assert_in_range(tw_pace_due_ns(&pace), 10 * SECOND, 10 * SECOND + SECOND / 100);
}

RUN_TESTS(cmocka_unit_test(test_pace_that_keeps_time_catches_up_and_is_steered_gently),
          cmocka_unit_test(test_pace_does_not_drift_however_late_each_tick_is),
          cmocka_unit_test(test_pace_slips_after_a_long_stall))
