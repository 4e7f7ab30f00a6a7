#include "base/histogram.h"
#include "base/random.h"
#include "base/table.h"
#include "base/text.h"
#include "base/vec.h"
#include "support/test.h"

TEST(test_table_agrees_with_an_array) {
    enum { KEYS = 300 };
    uint32_t expected[KEYS] = {0};
    tw_table table = {0};
    tw_random random = {1};
    for (uint32_t step = 1; step < 20000; step++) {
        uint32_t key = tw_random_below(&random, KEYS), probe = tw_random_below(&random, KEYS);
        expected[key] = tw_random_below(&random, 2) ? step : 0;
        if (expected[key])
            tw_table_put_number(&table, key, step);
        else
            tw_table_remove(&table, key);
        assert_int_equal(tw_table_get_number(&table, probe), expected[probe]);
    }
    size_t present = 0, visited = 0;
    for (size_t key = 0; key < KEYS; key++) present += expected[key] != 0;
    for (size_t cursor = 0; tw_table_next(&table, &cursor);) visited++;
    assert_int_equal(table.count, present);
    assert_int_equal(visited, present);
    tw_table_clear(&table);
}

TEST(test_an_array_kept_by_bisection_agrees_with_a_sorted_one) {
    TW_VEC(uint32_t) kept = {0}, sorted = {0};
    tw_random random = {1};
    for (int step = 0; step < 2000; step++) {
        uint32_t key = tw_random_below(&random, 100);
        size_t at = tw_vec_bisect(each, &kept, *each < key), was = 0;
        if (at < kept.count && kept.items[at] == key)
            tw_vec_remove(&kept, at);
        else
            tw_vec_insert(&kept, at, key);

        while (was < sorted.count && sorted.items[was] != key) was++;
        if (was < sorted.count)
            sorted.items[was] = sorted.items[--sorted.count];
        else
            tw_vec_push(&sorted, key);
        tw_vec_sort(&sorted, tw_compare_u32);
        assert_int_equal(kept.count, sorted.count);
        assert_memory_equal(kept.items, sorted.items, kept.count * sizeof key);
    }
    tw_vec_clear(&kept);
    tw_vec_clear(&sorted);
}

TEST(test_histogram_is_within_two_percent) {
    tw_histogram histogram = {0};
    for (uint64_t us = 1; us <= 100000; us++) tw_histogram_add(&histogram, us);
    assert_in_range(tw_histogram_ms(&histogram, 0.001) * 1000, 100, 102);
    assert_in_range(tw_histogram_ms(&histogram, 0.5) * 1000, 50000, 51000);
    assert_in_range(tw_histogram_ms(&histogram, 0.99) * 1000, 99000, 100000);
    tw_histogram_add(&histogram, UINT64_MAX);
    assert_true(tw_histogram_ms(&histogram, 1) > 4e6);
}

TEST(test_text_from_users_stays_one_line) {
    char text[] = "caf\xc3\xa9\n\033[2J \xff \xc2\x85 \xe2\x80\xa8";
    assert_false(tw_text_is_plain(text));
    tw_text_make_plain(text);
    assert_string_equal(text, "caf\xc3\xa9??[2J ? ?? ???");
    assert_true(tw_text_is_plain(text));
    assert_fails(tw_fail_at(&err, TW_ERR_FORMAT, ((tw_place){"a\nb", 3}), "%s", "c\rd"),
                 TW_ERR_FORMAT, "a?b:3: c?d");
}

TEST(test_text_numbers_are_whole_and_finite) {
    double value = 0;
    assert_true(tw_text_to_number(" -1.5e2 ", &value) && value == -150);
    const char *const wrong[] = {"", "1,5", "nan", "inf", "1e999", "2px"};
    for (size_t i = 0; i < 6; i++) assert_false(tw_text_to_number(wrong[i], &value));
}

RUN_TESTS(cmocka_unit_test(test_table_agrees_with_an_array),
          cmocka_unit_test(test_an_array_kept_by_bisection_agrees_with_a_sorted_one),
          cmocka_unit_test(test_histogram_is_within_two_percent),
          cmocka_unit_test(test_text_from_users_stays_one_line),
          cmocka_unit_test(test_text_numbers_are_whole_and_finite))
