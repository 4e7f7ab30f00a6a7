#include "app/dispatch.h"
#include "support/test.h"

/* Takes longer than a tick's budget, and obeys those with odd numbers. */
static bool give_slowly(void *last_given, const tw_event *order) {
    assert_int_equal(order->order.sequence, ++*(uint32_t *)last_given);
    assert_string_equal(order->order.purpose, "raid");
    uv_sleep(10);
    return order->order.sequence % 2;
}

TEST(slow_orders_wait_their_turn_and_only_the_obeyed_wait_for_the_disk) {
    tw_dispatch dispatch = {0};
    for (uint32_t sequence = 1; sequence <= 5; sequence++)
        tw_dispatch_add(&dispatch, NULL,
                        &(tw_event){TW_EVENT_ORDER, .order = {sequence, .purpose = "raid"}});
    uint32_t last_given = 0;
    for (uint64_t tick = 1; tick <= 4; tick++) {
        tw_dispatch_run(&dispatch, tick, give_slowly, &last_given);
        assert_int_equal(last_given, tick);
        assert_int_equal(tw_dispatch_awaits_commit(&dispatch, tick - 1), tick % 2);
        assert_false(tw_dispatch_awaits_commit(&dispatch, tick));
    }
    tw_dispatch_clear(&dispatch);
}

RUN_TESTS(cmocka_unit_test(slow_orders_wait_their_turn_and_only_the_obeyed_wait_for_the_disk))
