#include "app/metrics.h"
#include "base/random.h"
#include "base/text.h"
#include "support/test.h"

static void assert_has_line(const tw_sample *sample, const char *line) {
    tw_buffer text = {0};
    tw_metrics_write(sample, &text);
    tw_vec_push(&text, 0);
    char whole[256];
    tw_text_format(whole, sizeof whole, "\n%s\n", line);
    bool found = strstr((const char *)text.items, whole) != NULL;
    tw_vec_clear(&text);
    if (!found) fail_msg("no line %s", line);
}

TEST(test_metrics_buckets_are_cumulative_and_hold_their_bounds) {
    tw_sample sample = {0};
    tw_durations_add(&sample.ticks, 1000000);
    tw_durations_add(&sample.ticks, 1000001);
    tw_durations_add(&sample.ticks, UINT64_C(60000000000));
    assert_has_line(&sample, "tileward_tick_duration_seconds_bucket{le=\"0.0005\"} 0");
    assert_has_line(&sample, "tileward_tick_duration_seconds_bucket{le=\"0.001\"} 1");
    assert_has_line(&sample, "tileward_tick_duration_seconds_bucket{le=\"5\"} 2");
    assert_has_line(&sample, "tileward_tick_duration_seconds_bucket{le=\"+Inf\"} 3");
    assert_has_line(&sample, "tileward_tick_duration_seconds_sum 60.002000001");
}

TEST(test_metrics_escape_labels) {
    tw_sample sample = {0};
    tw_sample_map(&sample, "a\"} 1\nb\\\xff")->players = 7;
    assert_has_line(&sample, "tileward_map_players{map=\"a\\\"} 1?b\\\\?\"} 7");
}

TEST(test_metrics_labels_are_few_and_distinct_and_lose_no_count) {
    tw_random random = {1};
    for (uint32_t names = 1; names < 400; names += 7) {
        tw_sample sample = {0};
        for (uint32_t i = 0; i < names; i++) {
            char name[400] = {0};
            uint32_t length = tw_random_below(&random, 20) ? tw_random_below(&random, 5) : 300;
            while (length--) name[length] = "ab?\n\xff\"\\"[tw_random_below(&random, 7)];
            tw_sample_map(&sample, name)->players++;
        }
        assert_in_range(sample.map_count, 1, TW_METRICS_MAX_MAPS + 1);
        uint64_t players = 0;
        for (size_t i = 0; i < sample.map_count; i++) {
            players += sample.maps[i].players;
            assert_true(tw_text_is_plain(sample.maps[i].name));
            for (size_t j = 0; j < i; j++)
                assert_string_not_equal(sample.maps[i].name, sample.maps[j].name);
        }
        assert_int_equal(players, names);
    }
}

RUN_TESTS(cmocka_unit_test(test_metrics_buckets_are_cumulative_and_hold_their_bounds),
          cmocka_unit_test(test_metrics_escape_labels),
          cmocka_unit_test(test_metrics_labels_are_few_and_distinct_and_lose_no_count))
