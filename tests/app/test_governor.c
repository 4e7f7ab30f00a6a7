#include "app/governor.h"
#include "support/test.h"

static void run_for(tw_governor *governor, uint64_t *now_ns, int seconds, int rate,
                    int behind_of_four) {
    for (int i = 0; i < seconds * rate; i++, *now_ns += 1000000000 / (uint64_t)rate)
        tw_governor_note(governor, *now_ns, i % 4 < behind_of_four);
}

TEST(test_governor_gives_things_up_in_order_and_takes_them_back) {
    tw_governor governor = {.rate = 20};
    uint64_t now_ns = 0;
    run_for(&governor, &now_ns, 1, 5, 4); /* A hiccup. */
    run_for(&governor, &now_ns, 30, 20, 1);
    assert_int_equal(tw_governor_delay_ms(&governor, 200), 200);
    run_for(&governor, &now_ns, 3, 20, 3);
    assert_int_equal(governor.load, TW_LOAD_LONGER_DELAY);
    assert_int_equal(tw_governor_delay_ms(&governor, 200), 600);
    run_for(&governor, &now_ns, 30, 20, 3);
    assert_int_equal(governor.load, TW_LOAD_NO_JOINS);
    run_for(&governor, &now_ns, 3, 10, 4);
    assert_int_equal(governor.load, TW_LOAD_SLOW_TICKS);
    run_for(&governor, &now_ns, 5, 20, 0);
    assert_int_equal(governor.load, TW_LOAD_NO_JOINS);
    run_for(&governor, &now_ns, 20, 20, 0);
    assert_int_equal(governor.load, TW_LOAD_NORMAL);
}

RUN_TESTS(cmocka_unit_test(test_governor_gives_things_up_in_order_and_takes_them_back))
