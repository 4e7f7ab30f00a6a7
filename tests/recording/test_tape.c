#include "base/file.h"
#include "base/random.h"
#include "recording/tape.h"
#include "support/files.h"
#include "support/test.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { ENTRIES = 40, MAX_BYTES = 1 << 24 };

/* Some are larger than any piece that a tape is read or written in. */
static tw_buffer entry_of(uint64_t number) {
    tw_random random = {number};
    tw_buffer entry = {0};
    size_t size = 1 + tw_random_below(&random, number % 8 == 7 ? 300000 : 300);
    while (entry.count < size) tw_vec_push(&entry, (uint8_t)tw_random_below(&random, 4));
    return entry;
}

static tw_tape *tape_of_entries(const char *path) {
    tw_tape *tape;
    assert_ok(tw_tape_create(path, &tape, &err));
    for (uint64_t i = 0; i < ENTRIES; i++) {
        tw_buffer entry = entry_of(i);
        tw_error seen_on_closing;
        tw_tape_add(tape, tw_buffer_bytes(&entry), &seen_on_closing);
        tw_vec_clear(&entry);
    }
    return tape;
}

static tw_buffer record(void) {
    const char *older = test_file("tape", "older");
    tw_tape *tape = tape_of_entries(older);
    char *path = tw_strdup(tw_tape_path(tape));
    assert_ok(tw_tape_close(tape, &err));
    tw_buffer file = {0};
    assert_ok(tw_file_read(older, MAX_BYTES, &file, &err));
    assert_int_equal(file.count, strlen("older"));
    file.count = 0;
    assert_ok(tw_file_read(path, MAX_BYTES, &file, &err));
    remove(path);
    free(path);
    return file;
}

static tw_status compare(void *context, tw_bytes entry, bool *more, tw_error *err) {
    (void)err;
    uint64_t *count = context;
    tw_buffer expected = entry_of((*count)++);
    assert_int_equal(entry.size, expected.count);
    assert_memory_equal(entry.data, expected.items, entry.size);
    tw_vec_clear(&expected);
    *more = true;
    return TW_OK;
}

static tw_status play(void *bytes, size_t size, uint64_t *count, bool *cut, tw_error *err) {
    FILE *file = tw_allocated(fmemopen(bytes, size, "rb"));
    *count = 0;
    tw_status status = tw_tape_read(file, compare, count, cut, err);
    fclose(file);
    return status;
}

static void make_entry(void *number, tw_buffer *out) {
    *out = entry_of(*(uint64_t *)number);
}

static void die(void *context, tw_buffer *out) {
    (void)context, (void)out;
    raise(SIGKILL);
}

/* This runs first, as a build with a sanitizer forks only until there has been a thread. */
TEST(test_tape_keeps_asides_in_order_and_ends_at_one_that_fails) {
    enum { DOOMED = 23 };
    tw_aside *asides[ENTRIES] = {0};
    for (uint64_t i = 0; i < ENTRIES; i++)
        if (i % 8 == 7 || i % 8 == 0)
            asides[i] = tw_aside_start(i == DOOMED ? die : make_entry, &i);
    const char *path = test_file("asides", "%s", "");
    remove(path);
    tw_tape *tape;
    assert_ok(tw_tape_create(path, &tape, &err));
    for (uint64_t i = 0; i < ENTRIES; i++) {
        tw_buffer entry = entry_of(i);
        tw_error seen_on_closing;
        if (asides[i])
            tw_tape_add_aside(tape, asides[i], &seen_on_closing);
        else
            tw_tape_add(tape, tw_buffer_bytes(&entry), &seen_on_closing);
        tw_vec_clear(&entry);
    }
    assert_fails(tw_tape_close(tape, &err), TW_ERR_SYSTEM, "copies the game has ended: Killed");
    assert_int_equal(wait(NULL), -1);

    tw_buffer file = {0};
    uint64_t count;
    bool cut;
    assert_ok(tw_file_read(path, MAX_BYTES, &file, &err));
    assert_ok(play(file.items, file.count, &count, &cut, &err));
    assert_int_equal(count, DOOMED);
    assert_true(cut);
    tw_vec_clear(&file);
}

TEST(test_tape_cut_anywhere_gives_whole_entries_and_says_so) {
    enum { CUTS = 20, HEADING_BYTES = 29 };
    tw_buffer file = record();
    uint64_t count, before = 0;
    bool cut;
    for (size_t i = 0; i <= CUTS; i++) {
        size_t size = HEADING_BYTES + (file.count - HEADING_BYTES) * i / CUTS;
        assert_ok(play(file.items, size, &count, &cut, &err));
        assert_int_equal(cut, i < CUTS);
        assert_true(count >= before && (count > 0 || i < CUTS / 2));
        before = count;
    }
    assert_int_equal(count, ENTRIES);
    tw_vec_clear(&file);
}

TEST(test_tape_gives_no_damaged_entry) {
    tw_buffer file = record();
    tw_random random = {1};
    int refusals = 0;
    for (int i = 0; i < 20; i++) {
        uint8_t *byte = &file.items[tw_random_below(&random, (uint32_t)file.count)];
        uint64_t count;
        bool cut;
        tw_error err;
        *byte ^= 0x10;
        refusals += play(file.items, file.count, &count, &cut, &err) != TW_OK;
        *byte ^= 0x10;
    }
    assert_true(refusals > 10);
    tw_vec_clear(&file);
}

TEST(test_tape_says_when_the_disk_is_full) {
    const char *path = test_file("full", "%s", "");
    remove(path);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    tw_error err;
    tw_status status = tw_tape_close(tape_of_entries(path), &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, TW_ERR_SYSTEM);
    assert_non_null(strstr(err.message, "cannot record: File too large"));
}

RUN_TESTS(cmocka_unit_test(test_tape_keeps_asides_in_order_and_ends_at_one_that_fails),
          cmocka_unit_test(test_tape_cut_anywhere_gives_whole_entries_and_says_so),
          cmocka_unit_test(test_tape_gives_no_damaged_entry),
          cmocka_unit_test(test_tape_says_when_the_disk_is_full))
