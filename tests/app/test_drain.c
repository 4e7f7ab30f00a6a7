#include "app/drain.h"
#include "support/test.h"

#define SECOND UINT64_C(1000000000)

TEST(test_drain_warns_at_its_start_and_at_round_times) {
    static const char *const expected[] = {
        "The server stops in 301 seconds. Sorry.", "The server stops in 5 minutes. Sorry.",
        "The server stops in 1 minute. Sorry.", "The server stops in 30 seconds. Sorry.",
        "The server stops in 10 seconds. Sorry."};
    tw_drain drain = tw_drain_begin(SECOND, 301, "Sorry.");
    char notice[TW_DRAIN_NOTICE_BYTES];
    size_t count = 0;
    uint64_t now_ns = SECOND;
    for (; !tw_drain_is_over(&drain, now_ns, 1); now_ns += SECOND / 20) {
        if (!tw_drain_warn(&drain, now_ns, notice)) continue;
        assert_in_range(count, 0, 4);
        assert_string_equal(notice, expected[count++ % 5]);
    }
    assert_int_equal(count, 5);
    assert_int_equal(now_ns, 302 * SECOND);
}

TEST(test_drain_skips_the_warnings_that_a_stall_has_made_stale) {
    tw_drain drain = tw_drain_begin(0, 600, "");
    char notice[TW_DRAIN_NOTICE_BYTES];
    assert_true(tw_drain_warn(&drain, 700 * SECOND, notice));
    assert_string_equal(notice, "The server stops now.");
    assert_false(tw_drain_warn(&drain, 701 * SECOND, notice));
}

RUN_TESTS(cmocka_unit_test(test_drain_warns_at_its_start_and_at_round_times),
          cmocka_unit_test(test_drain_skips_the_warnings_that_a_stall_has_made_stale))
