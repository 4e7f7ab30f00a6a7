#include "base/random.h"
#include "realm/journal.h"
#include "support/test.h"

static json_int_t number_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static tw_status add_text(tw_journal *journal, size_t length, tw_error *err) {
    char *text = memset(tw_alloc(length + 1, 1), 'x', length);
    json_t *data = json_string(text);
    tw_status status = tw_journal_add(journal, &(tw_entry){.type = "text", .data = data}, err);
    json_decref(data);
    free(text);
    return status;
}

TEST(test_journal_reader_gets_each_event_once_or_is_told_of_the_gap) {
    enum { KEPT = 50 };
    tw_journal journal = {.max_events = KEPT};
    tw_random random = {1};
    uint64_t after = 0, written = 0, gaps = 0;
    size_t read_bytes = 0;
    for (int round = 0; round < 400; round++) {
        for (uint32_t left = tw_random_below(&random, 30); left; left--)
            assert_ok(tw_journal_add(&journal, &(tw_entry){"tick", .tick = 3 * ++written}, &err));
        size_t limit = 1 + tw_random_below(&random, 30);
        json_t *events = tw_journal_read(&journal, after, journal.last_seq, limit, &read_bytes);
        for (size_t i = 0; i < json_array_size(events); i++) {
            const json_t *event = json_array_get(events, i);
            bool is_gap = written - after > KEPT;
            assert_string_equal(json_string_value(json_object_get(event, "type")),
                                is_gap ? "events.lost" : "tick");
            if (is_gap)
                assert_int_equal(number_in(json_object_get(event, "data"), "count"),
                                 written - KEPT - after);
            else
                assert_int_equal(number_in(event, "tick"), 3 * (after + 1));
            after = is_gap ? written - KEPT : after + 1;
            gaps += is_gap;
            assert_int_equal(number_in(event, "seq"), after);
        }
        assert_true(json_array_size(events) == limit || after == written);
        json_decref(events);
    }
    assert_in_range(gaps, 5, 300);
    tw_journal_clear(&journal);
}

TEST(test_journal_is_bounded_in_bytes) {
    tw_journal journal = {.max_events = 1000};
    assert_fails(add_text(&journal, TW_JOURNAL_MAX_EVENT_BYTES, &err), TW_ERR_LIMIT, "65536");
    assert_int_equal(journal.last_seq, 0);
    for (int i = 0; i < 30; i++) assert_ok(add_text(&journal, 60000, &err));
    size_t read_bytes = 0;
    json_t *events = tw_journal_read(&journal, 0, journal.last_seq, 1000, &read_bytes);
    assert_int_equal(number_in(json_array_get(events, 0), "seq"), 30 - 17); /* Those fit in 1 MB. */
    assert_int_equal(json_array_size(events), 1 + 3);
    json_decref(events);
    tw_journal_clear(&journal);
}

TEST(test_journal_gives_data_back_exactly) {
    tw_journal journal = {.max_events = 1};
    json_t *data =
        json_pack("[f, I, s#, {s:n}]", 0.1 + 0.2, (json_int_t)INT64_MAX, "a\0\n", 3, "b");
    assert_ok(tw_journal_add(&journal, &(tw_entry){"odd", "cave", .data = data}, &err));
    size_t read_bytes = 0;
    json_t *events = tw_journal_read(&journal, 0, journal.last_seq, 1, &read_bytes);
    assert_true(json_equal(json_object_get(json_array_get(events, 0), "data"), data));
    json_decref(events);
    json_decref(data);
    tw_journal_clear(&journal);
}

static void assert_next(const tw_journal *journal, uint64_t after, const char *expected) {
    tw_buffer text = {0};
    assert_true(tw_journal_next(journal, &after, journal->last_seq, &text));
    tw_vec_push(&text, 0);
    assert_string_equal(text.items, expected);
    tw_vec_clear(&text);
}

TEST(test_journal_numbers_skip_only_at_a_restore) {
    const char *plain = "{\"type\":\"a\"}",
               *restored = "{\"type\":\"events.restored\",\"data\":{\"last\":2}}",
               *notice = "{\"seq\":900,\"type\":\"events.restored\",\"data\":{\"last\":2}}";
    tw_journal journal = {.max_events = 2};
    assert_ok(tw_journal_restore(&journal, 1, plain, &err));
    assert_fails(tw_journal_restore(&journal, 900, restored, &err), TW_ERR_FORMAT, "2 is missing");
    assert_ok(tw_journal_restore(&journal, 2, plain, &err));
    assert_fails(tw_journal_restore(&journal, 900, plain, &err), TW_ERR_FORMAT, "3 is missing");
    assert_ok(tw_journal_restore(&journal, 900, restored, &err));
    assert_next(&journal, 1, "{\"seq\":2,\"type\":\"a\"}");
    assert_next(&journal, 2, notice);
    assert_next(&journal, 899, notice);
    assert_fails(tw_journal_restore(&journal, 950, restored, &err), TW_ERR_FORMAT, "taken back");

    assert_ok(add_text(&journal, 1, &err));
    assert_int_equal(journal.last_seq, 901);
    assert_next(&journal, 0, "{\"seq\":2,\"type\":\"events.lost\",\"data\":{\"count\":2}}");
    assert_next(&journal, 5, notice);
    assert_ok(add_text(&journal, 1, &err));
    assert_next(&journal, 5, "{\"seq\":900,\"type\":\"events.lost\",\"data\":{\"count\":895}}");
    tw_journal_clear(&journal);
}

RUN_TESTS(cmocka_unit_test(test_journal_reader_gets_each_event_once_or_is_told_of_the_gap),
          cmocka_unit_test(test_journal_is_bounded_in_bytes),
          cmocka_unit_test(test_journal_numbers_skip_only_at_a_restore),
          cmocka_unit_test(test_journal_gives_data_back_exactly))
