#include "base/random.h"
#include "base/shortlist.h"
#include "base/vec.h"
#include "support/test.h"

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

TEST(test_shortlist_is_the_start_of_the_sorted_list) {
    tw_random random = {5};
    for (int round = 0; round < 600; round++) {
        TW_VEC(int) numbers = {0};
        uint32_t count = tw_random_below(&random, 200), most = tw_random_below(&random, 40);
        for (uint32_t i = 0; i < count; i++) {
            tw_vec_push(&numbers, (int)(round % 3 ? i : count - 1 - i));
            int *other = &numbers.items[round % 3 == 1 ? tw_random_below(&random, i + 1) : i];
            int newest = numbers.items[i];
            numbers.items[i] = *other;
            *other = newest;
        }
        tw_vec_shortlist(&numbers, most, compare);
        assert_int_equal(numbers.count, TW_MIN(count, most));
        TW_EACH (number, &numbers) assert_int_equal(*number, number - numbers.items);
        tw_vec_clear(&numbers);
    }
}

RUN_TESTS(cmocka_unit_test(test_shortlist_is_the_start_of_the_sorted_list))
