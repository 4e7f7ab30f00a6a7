#include "base/agenda.h"
#include "base/random.h"
#include "support/test.h"

enum { KEYS = 200 };
#define ABSENT UINT64_MAX

static size_t first_of(const uint64_t due[KEYS]) {
    size_t first = 0;
    for (size_t key = 1; key < KEYS; key++)
        if (due[key] < due[first]) first = key;
    return first;
}

TEST(test_agenda_agrees_with_a_plain_array) {
    tw_random random = {1};
    tw_agenda agenda = {0};
    uint64_t due[KEYS];
    memset(due, 0xff, sizeof due);
    int taken = 0;
    for (int i = 0; i < 50000; i++) {
        uint32_t key = tw_random_below(&random, KEYS), time = tw_random_below(&random, 40);
        uint32_t choice = tw_random_below(&random, 5);
        if (choice < 3) {
            tw_agenda_set(&agenda, key, due[key] = time);
        } else if (choice == 3) {
            tw_agenda_cancel(&agenda, key);
            due[key] = ABSENT;
        } else {
            size_t first = first_of(due);
            tw_agenda_item item;
            assert_int_equal(tw_agenda_take(&agenda, time, &item), due[first] <= time);
            if (due[first] > time) continue;
            assert_int_equal(item.key, first);
            assert_int_equal(item.due, due[first]);
            due[first] = ABSENT;
            taken++;
        }
        key = tw_random_below(&random, KEYS);
        const tw_agenda_item *found = tw_agenda_find(&agenda, key);
        assert_int_equal(found ? found->due : ABSENT, due[key]);
    }
    assert_true(taken > 1000);
    tw_agenda_clear(&agenda);
}

RUN_TESTS(cmocka_unit_test(test_agenda_agrees_with_a_plain_array))
