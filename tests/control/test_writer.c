#include "base/random.h"
#include "control/writer.h"
#include "support/test.h"

static json_t *random_value(tw_random *random, int depth) {
    uint32_t kind = depth ? tw_random_below(random, 4) : 0;
    if (kind == 0) return json_real(tw_random_below(random, 1000) / 10.0);
    if (kind == 1) return json_null();
    json_t *value = kind == 2 ? json_array() : json_object();
    for (uint32_t left = tw_random_below(random, 2) ? tw_random_below(random, 70) : 0; left--;) {
        json_t *member = random_value(random, depth - 1);
        char name[16];
        snprintf(name, sizeof name, "\"%u\n", left);
        if (kind == 2)
            json_array_append_new(value, member);
        else
            json_object_set_new(value, name, member);
    }
    return value;
}

TEST(test_writer_gives_the_same_text_and_spares_what_others_hold) {
    tw_random random = {4};
    for (int round = 0; round < 200; round++) {
        json_t *held = random_value(&random, 2), *before = json_deep_copy(held);
        json_t *value = json_pack("{s:O, s:o}", "held", held, "own", random_value(&random, 2));
        tw_buffer whole = {0}, parts = {0};
        tw_writer writer = {0};
        tw_write_json(value, &whole);
        tw_writer_start(&writer, value, &parts);
        while (tw_writer_is_busy(&writer)) tw_writer_continue(&writer, &parts);
        assert_int_equal(parts.count, whole.count);
        assert_memory_equal(parts.items, whole.items, whole.count);
        assert_true(json_equal(held, before));
        tw_writer_clear(&writer);
        tw_vec_clear(&whole);
        tw_vec_clear(&parts);
        json_decref(held);
        json_decref(before);
    }
}

RUN_TESTS(cmocka_unit_test(test_writer_gives_the_same_text_and_spares_what_others_hold))
