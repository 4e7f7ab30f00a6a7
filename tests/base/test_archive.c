#include "base/archive.h"
#include "base/random.h"
#include "support/test.h"

typedef struct {
    uint64_t id;
    int32_t weight;
} item;

typedef struct {
    int32_t gold;
    char *label;
    TW_VEC(item) items;
    json_t *notes;
    bool locked;
} stash;

/* The older description lacks the items. */
static void archive_stash(tw_archive *archive, stash *it, bool older) {
    TW_ARCHIVE_WITHIN(archive, 1, it->gold, -5, 1000);
    tw_archive_text(archive, 2, &it->label);
    if (!older) {
        TW_ARCHIVE_EACH (part, archive, 3, each, &it->items) {
            TW_ARCHIVE(part, 1, each->id);
            TW_ARCHIVE_WITHIN(part, 2, each->weight, INT32_MIN, INT32_MAX);
        }
    }
    tw_archive_json(archive, 4, &it->notes);
    TW_ARCHIVE(archive, 20, it->locked);
}

static void clear(stash *it) {
    free(it->label);
    tw_vec_clear(&it->items);
    json_decref(it->notes);
}

static tw_buffer write_stash(stash *it) {
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    archive_stash(&archive, it, false);
    return bytes;
}

static const char *read_stash(const tw_buffer *bytes, stash *it, bool older) {
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(bytes));
    *it = (stash){0};
    archive_stash(&archive, it, older);
    return archive.problem;
}

static stash sample(void) {
    stash it = {-2, tw_strdup("é"), .notes = json_pack("[f]", 0.5), .locked = true};
    tw_vec_push(&it.items, (item){0});
    tw_vec_push(&it.items, (item){300, INT32_MIN});
    return it;
}

TEST(test_archive_writes_protobuf_and_reads_it_back) {
    stash it = sample(), copy;
    tw_buffer bytes = write_stash(&it);
    static const char pinned[] =
        "\x08\x03\x12\x02é\x1a\x00\x1a\x09\x08\xac\x02\x10\xff\xff\xff\xff\x0f"
        "\x22\x05[0.5]\xa0\x01\x01";
    assert_int_equal(bytes.count, sizeof pinned - 1);
    assert_memory_equal(bytes.items, pinned, bytes.count);
    assert_null(read_stash(&bytes, &copy, false));
    tw_buffer again = write_stash(&copy);
    assert_int_equal(again.count, bytes.count);
    assert_memory_equal(again.items, pinned, again.count);
    clear(&copy);

    assert_null(read_stash(&bytes, &copy, true));
    assert_true(copy.locked && copy.gold == -2 && json_equal(copy.notes, it.notes));
    clear(&copy);
    clear(&it);
    tw_vec_clear(&bytes);
    tw_vec_clear(&again);
}

TEST(test_archive_keeps_damaged_input_within_bounds) {
    stash it = sample(), copy;
    tw_random random = {1};
    int refused = 0;
    for (int i = 0; i < 20000; i++) {
        tw_buffer bytes = write_stash(&it);
        bytes.items[tw_random_below(&random, (uint32_t)bytes.count)] =
            (uint8_t)tw_random_next(&random);
        bytes.count -=
            tw_random_below(&random, 2) * tw_random_below(&random, (uint32_t)bytes.count);
        refused += read_stash(&bytes, &copy, false) != NULL;
        assert_true(copy.gold >= -5 && copy.gold <= 1000);
        clear(&copy);
        tw_vec_clear(&bytes);
    }
    assert_true(refused > 5000);
    clear(&it);
}

RUN_TESTS(cmocka_unit_test(test_archive_writes_protobuf_and_reads_it_back),
          cmocka_unit_test(test_archive_keeps_damaged_input_within_bounds))
