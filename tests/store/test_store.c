#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "store/format.h"
#include "store/store.h"
#include "store/tables.h"
#include "support/files.h"
#include "support/postgres.h"
#include "support/test.h"

#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

typedef struct {
    char folder[PATH_MAX], file[PATH_MAX];
    const char *place; /* The folder, or a database's URL. */
    tw_store *store;
} fixture;

static fixture *open_fixture(const char *url) {
    fixture *f = tw_alloc(1, sizeof *f);
    f->place = url ? url : f->folder;
    tw_text_format(f->folder, sizeof f->folder, "%s-XXXXXX", test_file("data", "."));
    require(mkdtemp(f->folder), "no folder");
    tw_text_format(f->file, sizeof f->file, "%s/tileward.db", f->folder);
    assert_ok(tw_store_open(f->place, &f->store, &err));
    return f;
}

static int on_sqlite(void **state) {
    *state = open_fixture(NULL);
    return 0;
}

static int on_postgres(void **state) {
    *state = open_fixture(test_database());
    return 0;
}

static void shut(fixture *f) {
    tw_store_close(f->store);
    f->store = NULL;
}

static void empty_folder(const fixture *f) {
    DIR *folder = tw_allocated(opendir(f->folder));
    for (struct dirent *each; (each = readdir(folder));) unlinkat(dirfd(folder), each->d_name, 0);
    closedir(folder);
}

static int tear_down(void **state) {
    fixture *f = *state;
    shut(f);
    empty_folder(f);
    rmdir(f->folder);
    free(f);
    return 0;
}

static void reopen(fixture *f) {
    shut(f);
    assert_ok(tw_store_open(f->place, &f->store, &err));
}

/* The reference: a number for each of a few ids, in their order, with 0 for none. A record's value
 * is that number less one of 'x', so some are empty. */
enum { SCOPES = 3, KINDS = 2, KEYS = 6, IDS = SCOPES * KINDS * KEYS, MAX_VALUE = 9000 };

static tw_record_id id_at(size_t place) {
    static const char *const scopes[] = {"", "Zoo", "cave's"}, *const kinds[] = {"1", "entity"};
    static const uint8_t bytes[] = {0, 0, 255};
    static uint8_t noise[9000]; /* Too long to index, even if it is compressed. */
    tw_random random = {1};
    for (size_t i = 0; !noise[sizeof noise - 1] && i < sizeof noise; i++)
        noise[i] = (uint8_t)(1 + tw_random_below(&random, 254));
    const tw_bytes keys[] = {
        {0}, {bytes, 1}, {bytes, 2}, {noise, 1024}, {noise, sizeof noise}, {bytes + 2, 1}};
    return (tw_record_id){scopes[place / KEYS / KINDS], kinds[place / KEYS % KINDS],
                          keys[place % KEYS]};
}

static void put(tw_commit *commit, size_t place, size_t number) {
    uint8_t value[MAX_VALUE];
    memset(value, 'x', sizeof value);
    tw_commit_put(commit, id_at(place), (tw_bytes){value, number - 1});
}

static void change_at_random(tw_commit *commit, size_t *model, tw_random *random) {
    size_t place = tw_random_below(random, IDS), choice = tw_random_below(random, 20);
    tw_record_id id = id_at(place);
    if (choice < 2) {
        size_t span = choice ? KEYS : KEYS * KINDS;
        tw_commit_drop(commit, id.scope, choice ? id.kind : NULL);
        memset(model + place / span * span, 0, span * sizeof *model);
    } else if (choice < 6) {
        tw_commit_delete(commit, id);
        model[place] = 0;
    } else {
        model[place] = 1 + tw_random_below(random, choice < 9 ? 2 : MAX_VALUE);
        put(commit, place, model[place]);
    }
}

static size_t number_at(tw_store *store, size_t place) {
    tw_buffer value = {0};
    tw_error err;
    tw_status status = tw_store_get(store, id_at(place), &value, &err);
    require(status == TW_OK || status == TW_ERR_NOT_FOUND, "%s", err.message);
    size_t number = status == TW_OK ? value.count + 1 : 0;
    tw_vec_clear(&value);
    return number;
}

typedef struct {
    size_t numbers[IDS], next;
} findings;

static void note_fetched(void *context, tw_status status, tw_bytes value, const tw_error *err) {
    findings *found = context;
    require(status == TW_OK || status == TW_ERR_NOT_FOUND, "%s", err->message);
    found->numbers[found->next++] = status == TW_OK ? value.size + 1 : 0;
}

static bool is_at(tw_record_id id, size_t place) {
    tw_record_id other = id_at(place);
    return !strcmp(id.scope, other.scope) && !strcmp(id.kind, other.kind) &&
           id.key.size == other.key.size &&
           (!id.key.size || !memcmp(id.key.data, other.key.data, id.key.size));
}

static tw_status note_scanned(void *context, tw_record_id id, tw_bytes value, tw_error *err) {
    findings *found = context;
    while (found->next < IDS && !is_at(id, found->next)) found->next++;
    if (found->next == IDS) return tw_fail(err, TW_ERR_FORMAT, "a record is out of order");
    found->numbers[found->next++] = value.size + 1;
    return TW_OK;
}

static void assert_reads(tw_store *store, const size_t *model) {
    findings fetched = {0};
    for (size_t place = 0; place < IDS; place++) {
        assert_int_equal(number_at(store, place), model[place]);
        tw_store_fetch(store, id_at(place), note_fetched, &fetched);
    }
    for (; fetched.next < IDS; uv_sleep(1)) tw_store_poll(store);
    assert_memory_equal(fetched.numbers, model, sizeof fetched.numbers);
}

static void assert_scan(tw_store *store, const size_t *model, const char *scope, const char *kind) {
    findings found = {0};
    assert_ok(tw_store_scan(store, scope, kind, note_scanned, &found, &err));
    for (size_t place = 0; place < IDS; place++) {
        tw_record_id id = id_at(place);
        bool wanted = (!scope || !strcmp(scope, id.scope)) && (!kind || !strcmp(kind, id.kind));
        assert_int_equal(found.numbers[place], wanted ? model[place] : 0);
    }
}

TEST(test_store_agrees_with_a_table_in_memory) {
    fixture *f = *state;
    tw_random random = {6};
    size_t model[IDS] = {0};
    for (unsigned round = 0; round < 60; round++) {
        tw_commit *commit = tw_commit_create();
        for (uint32_t left = tw_random_below(&random, 30); left--;)
            change_at_random(commit, model, &random);
        tw_store_submit(f->store, commit);
        if (round % 3) assert_reads(f->store, model);
        tw_record_id id = id_at(tw_random_below(&random, IDS));
        assert_scan(f->store, model, round & 1 ? id.scope : NULL, round & 2 ? id.kind : NULL);
        assert_ok(tw_store_flush(f->store, &err));
        if (round % 10 == 0) reopen(f);
        assert_reads(f->store, model);
    }
}

static void note_held(void *held, tw_status status, const tw_error *err) {
    require(status == TW_OK, "%s", err->message);
    ++*(size_t *)held;
}

/* Commits come before, during and after each read. The table is then hidden, so that any answer
 * can only be from memory. */
TEST(test_store_holds_scopes_that_agree_with_a_table_in_memory) {
    fixture *f = *state;
    tw_random random = {8};
    size_t model[IDS] = {0};
    for (unsigned round = 0; round < 8; round++) {
        size_t held = 0;
        for (size_t turn = 0; turn < 5; turn++) {
            tw_commit *commit = tw_commit_create();
            for (uint32_t left = tw_random_below(&random, 20); left--;)
                change_at_random(commit, model, &random);
            tw_store_submit(f->store, commit);
            if (turn < SCOPES)
                assert_ok(tw_store_hold(f->store, id_at(turn * KINDS * KEYS).scope, note_held,
                                        &held, &err));
            assert_ok(tw_store_flush(f->store, &err));
            for (; turn == SCOPES && held < SCOPES; uv_sleep(1)) tw_store_poll(f->store);
        }
        test_sql(f->place, "ALTER TABLE records RENAME TO hidden");
        assert_reads(f->store, model);
        tw_record_id id = id_at(tw_random_below(&random, IDS));
        assert_scan(f->store, model, id.scope, NULL);
        tw_store_release(f->store, id.scope, id.kind);
        assert_scan(f->store, model, id.scope, id.kind);
        assert_fails(tw_store_scan(f->store, id.scope, NULL, NULL, NULL, &err), TW_ERR_SYSTEM,
                     "records");
        test_sql(f->place, "ALTER TABLE hidden RENAME TO records");
        assert_reads(f->store, model);
    }
}

static tw_status refuse(tw_database *database, void *runs, tw_error *err) {
    ++*(int *)runs;
    return tw_fail(err, TW_ERR_BLOCKED, "%s is another's", database->name);
}

static void note_unwritten(void *runs, bool written) {
    assert_false(written);
    *(int *)runs += 10;
}

TEST(test_store_that_is_fenced_never_writes_the_commit) {
    fixture *f = *state;
    int idle_runs = 0, runs = 0;
    tw_commit *commit = tw_commit_create();
    tw_commit_add_step(commit, (tw_step){TW_STEP_LAST, refuse, NULL, &idle_runs, true});
    tw_store_submit(f->store, commit);
    assert_ok(tw_store_flush(f->store, &err));
    assert_int_equal(idle_runs, 0);

    put(commit = tw_commit_create(), 0, 5);
    tw_commit_add_step(commit, (tw_step){TW_STEP_LAST, refuse, note_unwritten, &runs, true});
    tw_store_submit(f->store, commit);
    for (int i = 0; i < 2; i++)
        assert_fails(tw_store_flush(f->store, &err), TW_ERR_SYSTEM, "another's");
    assert_true(tw_store_status(f->store)->fenced && tw_store_is_busy(f->store));
    reopen(f);
    assert_int_equal(runs, 11);

    put(commit = tw_commit_create(), 1, 5);
    tw_store_submit(f->store, commit);
    assert_ok(tw_store_flush(f->store, &err));
    assert_reads(f->store, (size_t[IDS]){0, 5});
}

TEST(test_store_keeps_a_failing_commit_and_writes_it_when_it_can) {
    fixture *f = *state;
    size_t model[IDS];
    tw_commit *commit = tw_commit_create();
    for (size_t place = 0; place < IDS; place++) put(commit, place, model[place] = MAX_VALUE);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 16, usual.rlim_max});
    tw_store_submit(f->store, commit);
    tw_error cause;
    tw_status status = tw_store_flush(f->store, &cause);
    assert_reads(f->store, model);
    bool busy = tw_store_is_busy(f->store) && tw_store_status(f->store)->failure;
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_true(status == TW_ERR_SYSTEM && busy && strstr(cause.message, f->file));

    for (; tw_store_is_busy(f->store); uv_sleep(1)) tw_store_poll(f->store);
    assert_null(tw_store_status(f->store)->failure);
    reopen(f);
    assert_reads(f->store, model);
}

TEST(test_store_notices_that_its_files_have_been_removed) {
    fixture *f = *state;
    empty_folder(f);
    tw_commit *commit = tw_commit_create();
    put(commit, 0, 1);
    tw_store_submit(f->store, commit);
    assert_fails(tw_store_flush(f->store, &err), TW_ERR_SYSTEM, "tileward.db");
}

TEST(test_store_is_private_and_locked) {
    fixture *f = *state;
    struct stat info;
    assert_int_equal(stat(f->file, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0600);
    tw_store *second;
    assert_fails(tw_store_open(f->folder, &second, &err), TW_ERR_SYSTEM, "another server");
    assert_fails(tw_store_open(f->file, &second, &err), TW_ERR_SYSTEM, "Not a directory");
    assert_fails(tw_store_open("mysql://x", &second, &err), TW_ERR_UNSUPPORTED, "a folder");
}

/* All but that which a copy gains as it is opened. */
static tw_status count_event(void *count, uint64_t seq, const char *text, tw_error *err) {
    (void)err;
    if (strstr(text, "events.restored")) return TW_OK;
    assert_int_equal(seq, 3 + (*(size_t *)count)++);
    assert_string_equal(text, "{}");
    return TW_OK;
}

/* Fills the store, closes it, and gives its file's bytes. */
static tw_buffer fill(fixture *f, size_t *model) {
    tw_commit *commit = tw_commit_create();
    for (size_t place = 0; place < IDS; place++) put(commit, place, model[place] = 1 + place * 20);
    for (uint64_t seq = 1; seq < 10; seq++) tw_commit_add_event(commit, seq, "{}");
    tw_commit_drop_events(commit, 2);
    tw_store_submit(f->store, commit);
    shut(f);
    tw_buffer bytes = {0};
    assert_ok(tw_file_read(f->file, SIZE_MAX / 2, &bytes, &err));
    return bytes;
}

/* More rows than a statement or a page of a copy takes. */
enum { MANY = 10500 };

static tw_status count_numbered(void *count, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)err;
    uint64_t key = 0, held = 0;
    assert_true(tw_key_to_number(id.key, &key) && tw_key_to_number(value, &held));
    assert_true(key == (*(size_t *)count)++ && held == key);
    return TW_OK;
}

static void assert_copy(const char *place, const size_t *model) {
    tw_store *copy;
    size_t events = 0, records = 0;
    assert_ok(tw_store_open(place, &copy, &err));
    assert_reads(copy, model);
    assert_ok(tw_store_scan(copy, "many", NULL, count_numbered, &records, &err));
    assert_ok(tw_store_scan_events(copy, count_event, &events, &err));
    assert_true(records == MANY && events == MANY - 2);
    tw_store_close(copy);
}

TEST(test_store_is_copied_whole_and_only_to_an_empty_place) {
    fixture *f = *state, *spare = open_fixture(NULL);
    size_t model[IDS];
    tw_commit *commit = tw_commit_create();
    for (size_t place = 0; place < IDS; place++) put(commit, place, model[place] = 1 + place);
    for (uint64_t number = 0; number < MANY; number++) {
        tw_bytes key = tw_key_of_number(number, (uint8_t[8]){0});
        tw_commit_put(commit, (tw_record_id){"many", "entity", key}, key);
        tw_commit_add_event(commit, number + 1, "{}");
    }
    tw_commit_drop_events(commit, 2);
    tw_store_submit(f->store, commit);
    assert_ok(tw_store_flush(f->store, &err));
    shut(spare);
    empty_folder(spare);
    uint64_t last_event;
    assert_ok(tw_store_backup(f->store, spare->folder, &last_event, &err));
    assert_int_equal(last_event, MANY);
    assert_copy(spare->folder, model);

    char *from = tw_strdup(f->place);
    const char *to = test_database();
    tw_copied copied;
    assert_fails(tw_store_copy(to, spare->folder, &copied, &err), TW_ERR_NOT_FOUND, "no game");
    assert_fails(tw_store_copy(from, to, &copied, &err), TW_ERR_SYSTEM, "another server");
    shut(f);
    assert_ok(tw_store_copy(from, to, &copied, &err));
    assert_true(copied.records == IDS + MANY && copied.events == MANY - 2);
    assert_fails(tw_store_copy(from, to, &copied, &err), TW_ERR_ARGUMENT, "replaces nothing");
    assert_fails(tw_store_copy(from, spare->folder, &copied, &err), TW_ERR_ARGUMENT,
                 "replaces nothing");
    assert_copy(to, model);
    free(from);
    tear_down((void **)&spare);
}

static void replace_file(const fixture *f, const uint8_t *bytes, size_t size) {
    empty_folder(f);
    FILE *file = tw_allocated(fopen(f->file, "wb"));
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

/* If it is refused, the file must be as it was. */
static tw_status try_to_open(fixture *f, tw_error *cause) {
    tw_buffer before = {0}, after = {0};
    assert_ok(tw_file_read(f->file, SIZE_MAX / 2, &before, &err));
    tw_status status = tw_store_open(f->folder, &f->store, cause);
    if (status != TW_OK) {
        assert_ok(tw_file_read(f->file, SIZE_MAX / 2, &after, &err));
        assert_int_equal(after.count, before.count);
        assert_memory_equal(after.items, before.items, before.count);
    }
    tw_vec_clear(&before);
    tw_vec_clear(&after);
    return status;
}

TEST(test_store_refuses_what_is_newer_foreign_or_altered) {
    static const struct {
        const char *sql, *complaint;
        tw_status status;
    } cases[] = {
        {"UPDATE tileward_format SET version = 999", "in format 999", TW_ERR_UNSUPPORTED},
        {"DELETE FROM tileward_format", "no version", TW_ERR_FORMAT},
        {"DROP TABLE tileward_format", "not Tileward's", TW_ERR_FORMAT},
        {"UPDATE records SET value = x'00' WHERE scope = 'Zoo'", "in \"Zoo\" fails", TW_ERR_FORMAT},
        {"UPDATE records SET kind = 'timer' WHERE kind = '1'", "checksum", TW_ERR_FORMAT},
        {"UPDATE records SET key_end = x'00' WHERE key_end > x''", "checksum", TW_ERR_FORMAT},
        {"UPDATE events SET seq = 20 WHERE seq = 9", "event 20 fails", TW_ERR_FORMAT},
    };
    fixture *f = *state;
    size_t model[IDS];
    tw_buffer sound = fill(f, model);
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        replace_file(f, sound.items, sound.count);
        sqlite3 *other;
        assert_int_equal(sqlite3_open(f->file, &other), SQLITE_OK);
        assert_int_equal(sqlite3_exec(other, cases[i].sql, NULL, NULL, NULL), SQLITE_OK);
        sqlite3_close(other);
        assert_fails(try_to_open(f, &err), cases[i].status, cases[i].complaint);
    }
    for (size_t size = 0; size < sound.count; size += 4096) {
        replace_file(f, sound.items, size);
        assert_fails(try_to_open(f, &err), TW_ERR_FORMAT, "damaged");
    }
    assert_int_equal(unlink(f->file), 0);
    assert_fails(tw_store_open(f->folder, &f->store, &err), TW_ERR_FORMAT, "is missing");
    tw_vec_clear(&sound);
}

TEST(test_store_with_a_flipped_bit_is_refused_or_reads_true) {
    fixture *f = *state;
    size_t model[IDS], refused = 0;
    tw_buffer bytes = fill(f, model);
    tw_random random = {7};
    for (int round = 0; round < 200; round++) {
        uint8_t *byte = bytes.items + tw_random_below(&random, (uint32_t)bytes.count), was = *byte;
        *byte ^= (uint8_t)(1U << tw_random_below(&random, 8));
        replace_file(f, bytes.items, bytes.count);
        *byte = was;
        if (try_to_open(f, &(tw_error){0}) != TW_OK) {
            refused++;
            continue;
        }
        assert_scan(f->store, model, NULL, NULL);
        size_t events = 0;
        assert_ok(tw_store_scan_events(f->store, count_event, &events, &err));
        assert_int_equal(events, 7);
        shut(f);
    }
    assert_in_range(refused, 20, 180);
    tw_vec_clear(&bytes);
}

static tw_status give_up(tw_database *database, tw_error *err) {
    return tw_fail(err, TW_ERR_FORMAT, "%s would not migrate", database->name);
}

TEST(test_store_migrates_all_the_way_or_not_at_all) {
    fixture *f = *state;
    shut(f);
    const tw_driver *driver;
    assert_ok(tw_driver_for(f->place, &driver, &err));
    tw_claim *claim;
    tw_database *database;
    assert_ok(driver->claim(f->place, false, NULL, &claim, &err));
    assert_ok(driver->connect(claim, true, &database, &err));
    tw_migration steps[16] = {0};
    int64_t now = tw_current_format.version, version;
    steps[now] = (tw_migration){{"CREATE TABLE leases (map TEXT)"}};
    steps[now + 1] = (tw_migration){{"ALTER TABLE leases ADD node TEXT"}, give_up};
    tw_format later = {steps, now + 2};
    assert_fails(tw_format_migrate(database, &later, now, &err), TW_ERR_FORMAT, "would not");
    assert_ok(tw_format_read(database, &later, &version, &err));
    assert_int_equal(version, now);

    steps[now + 1].finish = NULL;
    assert_ok(tw_format_migrate(database, &later, now, &err));
    assert_ok(tw_database_run(database, &err, "SELECT map, node FROM leases"));
    assert_ok(tw_format_read(database, &later, &version, &err));
    assert_int_equal(version, now + 2);
    driver->disconnect(database);
    driver->release(claim);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, on_sqlite, tear_down)
#define SHARED(name)                                                                               \
    { #name " on PostgreSQL", name, on_postgres, tear_down }
#define BOTH(name) CASE(name), SHARED(name)

RUN_TESTS(BOTH(test_store_agrees_with_a_table_in_memory),
          SHARED(test_store_holds_scopes_that_agree_with_a_table_in_memory),
          BOTH(test_store_that_is_fenced_never_writes_the_commit),
          BOTH(test_store_is_copied_whole_and_only_to_an_empty_place),
          CASE(test_store_keeps_a_failing_commit_and_writes_it_when_it_can),
          CASE(test_store_notices_that_its_files_have_been_removed),
          CASE(test_store_is_private_and_locked),
          CASE(test_store_refuses_what_is_newer_foreign_or_altered),
          CASE(test_store_with_a_flipped_bit_is_refused_or_reads_true),
          BOTH(test_store_migrates_all_the_way_or_not_at_all))
