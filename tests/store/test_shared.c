/* What a store does only on PostgreSQL: several writers, broken connections and clerks. */
#include "base/text.h"
#include "store/clerk.h"
#include "store/format.h"
#include "store/place.h"
#include "store/tables.h"
#include "support/postgres.h"
#include "support/test.h"

#include <uv.h>

enum { NEVER_MS = 3600 * 1000 };

#define END_SESSIONS                                                                               \
    "SELECT count(pg_terminate_backend(pid, 60000)) FROM pg_stat_activity "                        \
    "WHERE datname = current_database() AND application_name LIKE 'tileward %'"
#define WAITERS "SELECT count(*) FROM pg_locks WHERE NOT granted"
#define POLL_UNTIL(store, condition)                                                               \
    for (tw_store_poll(store); !(condition); tw_store_poll(store)) uv_sleep(1)

static tw_store *open_at(const char *url) {
    tw_store *store;
    assert_ok(tw_store_open(url, &store, &err));
    return store;
}

static tw_commit *commit_of(const char *kind) {
    tw_commit *commit = tw_commit_create();
    tw_commit_put(commit, (tw_record_id){"", kind}, tw_key_of_text("x"));
    return commit;
}

static void write_now(tw_store *store, tw_commit *commit) {
    tw_store_submit(store, commit);
    assert_ok(tw_store_flush(store, &err));
}

static tw_status run_sql(tw_database *database, void *sql, tw_error *err) {
    return tw_database_run(database, err, sql);
}

static tw_status append_three(tw_database *database, void *text, tw_error *err) {
    return tw_tables_append_events(database, (const char *[]){text, text, text}, 3, err);
}

enum { SERVERS = 4, COMMITS = 25 };

typedef struct {
    const char *url;
    char name[8];
    uv_thread_t thread;
    tw_status status;
    tw_error err;
} server;

static tw_status emit(tw_store *store, server *it) {
    static const char *const tables[] = {"CREATE TABLE once (n INT)",
                                         "INSERT INTO once VALUES (1)"};
    for (size_t count = 1; count <= TW_COUNT(tables); count++)
        TW_TRY(tw_format_extend(tw_store_database(store), "test", tables, count, &it->err));
    for (int i = 0; i < COMMITS; i++) {
        tw_commit *commit = tw_commit_create();
        tw_commit_add_step(commit, (tw_step){TW_STEP_LAST, append_three, .context = it->name});
        tw_store_submit(store, commit);
        TW_TRY(tw_store_flush(store, &it->err));
    }
    return TW_OK;
}

static void serve(void *context) {
    server *it = context;
    tw_store *store = NULL;
    it->status = tw_store_open(it->url, &store, &it->err);
    if (store) it->status = emit(store, it);
    tw_store_close(store);
}

typedef struct {
    uint64_t seq;
    char name;
} tail;

static tw_status follow(void *context, uint64_t seq, const char *text, tw_error *err) {
    (void)err;
    tail *last = context;
    assert_int_equal(seq, ++last->seq);
    if (seq % 3 != 1) assert_int_equal(*text, last->name);
    last->name = *text;
    return TW_OK;
}

TEST(test_shared_servers_that_start_at_once_make_one_database_and_one_log) {
    const char *url = test_database();
    server servers[SERVERS];
    for (int i = 0; i < SERVERS; i++) {
        servers[i] = (server){url, {(char)('a' + i)}};
        assert_int_equal(uv_thread_create(&servers[i].thread, serve, &servers[i]), 0);
    }
    tw_store *store = open_at(url);
    tail last = {0};
    for (int i = 0; i < SERVERS; i++) {
        for (int look = 0; look < 50; look++, uv_sleep(1))
            assert_ok(tw_tables_scan_events(tw_store_database(store), last.seq, 1000, follow, &last,
                                            &err));
        uv_thread_join(&servers[i].thread);
        require(servers[i].status == TW_OK, "%s", servers[i].err.message);
    }
    assert_ok(tw_tables_scan_events(tw_store_database(store), last.seq, 1000, follow, &last, &err));
    assert_int_equal(last.seq, SERVERS * COMMITS * 3);
    assert_int_equal(test_sql(url, "SELECT count(*) FROM once"), 1);
    tw_store_close(store);
}

typedef struct {
    bool commits_first;
    int runs;
} cut;

static tw_status cut_off_once(tw_database *database, void *context, tw_error *err) {
    cut *it = context;
    if (it->runs++) return TW_OK;
    if (it->commits_first) TW_TRY(tw_database_run(database, err, "COMMIT"));
    tw_error ignored;
    tw_database_run(database, &ignored, "SELECT pg_terminate_backend(pg_backend_pid())");
    return tw_tables_put(database, (tw_record_id){"", "stray"}, (tw_bytes){0}, err);
}

TEST(test_shared_commit_is_written_once_whichever_side_of_it_the_connection_breaks) {
    const char *url = test_database();
    tw_store *store = open_at(url);
    for (int committed = 0; committed < 2; committed++) {
        cut it = {committed};
        tw_commit *commit = commit_of("gold");
        tw_commit_add_step(commit, (tw_step){TW_STEP_LAST, append_three, .context = "a"});
        tw_commit_add_step(commit, (tw_step){TW_STEP_LAST, cut_off_once, .context = &it});
        tw_store_submit(store, commit);
        POLL_UNTIL(store, !tw_store_is_busy(store));
        assert_int_equal(it.runs, 2 - committed);
        assert_int_equal(test_sql(url, "SELECT count(*) FROM events"), 3 + 3 * committed);
        assert_int_equal(test_sql(url, "SELECT count(*) FROM records"), 1);
    }
    tw_store_close(store);
}

TEST(test_shared_store_is_fenced_if_the_database_goes_back_in_time) {
    const char *url = test_database();
    tw_store *store = open_at(url);
    write_now(store, commit_of("first"));
    test_sql(url, "CREATE TABLE earlier AS TABLE writers");
    write_now(store, commit_of("second"));
    test_sql(url, "DELETE FROM writers; INSERT INTO writers TABLE earlier");
    tw_store_submit(store, commit_of("third"));
    assert_fails(tw_store_flush(store, &err), TW_ERR_SYSTEM, "has lost commits");
    assert_true(tw_store_status(store)->fenced);
    assert_int_equal(test_sql(url, "SELECT count(*) FROM records"), 2);
    tw_store_close(store);
}

static tw_status count_rows_read(tw_database *database, void *count, tw_error *err) {
    return tw_database_run(database, err,
                           "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables "
                           "WHERE relname = 'records'",
                           .visit = tw_sql_take_integer, .context = count);
}

/* PostgreSQL settles on a plan after five runs. */
TEST(test_shared_commit_reads_only_its_own_rows_though_the_table_has_grown) {
    const char *url = test_database();
    tw_store *store = open_at(url);
    for (uint64_t round = 0; round < 10; round++) {
        int64_t before, after;
        tw_commit *commit = tw_commit_create();
        for (uint64_t number = 0; number < (round == 8 ? 2000 : 10); number++) {
            tw_record_id id = {"", "gold", tw_key_of_number(number, (uint8_t[8]){0})};
            if (round == 8)
                tw_commit_put(commit, id, id.key);
            else
                tw_commit_delete(commit, id);
        }
        tw_commit_add_step(commit, (tw_step){TW_STEP_FIRST, count_rows_read, .context = &before});
        tw_commit_add_step(commit, (tw_step){TW_STEP_AFTER, count_rows_read, .context = &after});
        write_now(store, commit);
        if (round == 9) assert_int_equal(after - before, 10);
    }
    tw_store_close(store);
}

static tw_status pass_over_a_failure(tw_database *database, const void *context, tw_error *err) {
    (void)context, (void)err;
    tw_database_run(database, &(tw_error){0}, "SELECT 1 / 0");
    return TW_OK;
}

static tw_status check_values(void *context, const tw_sql_value *row, tw_error *err) {
    (void)err;
    assert_true(row[0].integer == -2 && row[1].integer == INT64_MIN && row[2].integer == 1);
    assert_true(row[3].type == TW_SQL_NONE && row[4].type == TW_SQL_BYTES && !row[4].bytes.size);
    assert_string_equal(tw_sql_text_of(row[5]), "'é\\");
    assert_string_equal(tw_sql_text_of(row[6]), "on");
    *(bool *)context = true;
    return TW_OK;
}

TEST(test_shared_connection_keeps_values_and_outlasts_failures) {
    const char *url = test_database();
    test_sql(url, "DO $$ BEGIN EXECUTE 'ALTER DATABASE ' || current_database() || "
                  "' SET synchronous_commit = off'; END $$");
    tw_store *store = open_at(url);
    tw_database *database = tw_store_database(store);
    const char *early = "SELECT FROM later";
    assert_fails(tw_database_run(database, &err, early), TW_ERR_SYSTEM, "\"later\" does not exist");
    test_sql(url, "CREATE TABLE later ()");
    assert_ok(tw_database_run(database, &err, early));
    assert_fails(tw_transact(database, pass_over_a_failure, NULL, &err), TW_ERR_SYSTEM,
                 "rolled back");
    int patience_ms = database->patience_ms;
    database->patience_ms = 20;
    assert_fails(tw_database_run(database, &err, "SELECT pg_sleep(600)"), TW_ERR_SYSTEM, "in time");
    database->patience_ms = patience_ms;

    for (int round = 0; round < 2; round++, test_sql(url, END_SESSIONS)) {
        bool seen = false;
        assert_ok(tw_database_run(
            database, &err,
            "SELECT -2, $1, true, NULL::text, $2, $3, current_setting('synchronous_commit')",
            {tw_sql_integer(INT64_MIN), tw_sql_bytes((tw_bytes){0}), tw_sql_text("'é\\")},
            check_values, &seen));
        assert_true(seen);
        write_now(store, commit_of("gold"));
    }
    tw_store_close(store);
}

typedef struct {
    int64_t found, seen;
    int done, released;
} watch;

static tw_status count_records(tw_database *database, void *context, tw_error *err) {
    return tw_database_run(database, err, "SELECT count(*) FROM records",
                           .visit = tw_sql_take_integer, .context = &((watch *)context)->found);
}

static void note_done(void *context, tw_status status, const tw_error *err) {
    (void)err;
    watch *it = context;
    it->done++;
    if (status == TW_OK) it->seen = it->found;
}

static void note_released(void *context) {
    ((watch *)context)->released++;
}

static tw_job job_of(watch *it) {
    return (tw_job){count_records, note_done, note_released, it};
}

TEST(test_shared_clerk_hears_notifications_even_after_its_connection_breaks) {
    const char *url = test_database();
    tw_store *store = open_at(url);
    tw_clerk *clerk, *ticker;
    watch standing = {0}, once = {0}, periodic = {0};
    assert_ok(tw_clerk_create(store, 0, &clerk, &err));
    tw_clerk_run(clerk, job_of(&once));
    POLL_UNTIL(store, once.done);
    assert_int_equal(once.released, 1);
    tw_clerk_repeat(clerk, job_of(&standing), NEVER_MS, "LISTEN news");
    POLL_UNTIL(store, standing.done);

    static const char *const kinds[] = {"a", "b", "c", "d"};
    for (int i = 0; i < 4; i++) {
        tw_commit *commit = commit_of(kinds[i]);
        if (i % 2 == 0)
            tw_commit_add_step(commit, (tw_step){TW_STEP_AFTER, run_sql, .context = "NOTIFY news"});
        write_now(store, commit);
        if (i == 1) test_sql(url, END_SESSIONS);
        if (i == 3) tw_clerk_prompt(clerk);
        POLL_UNTIL(store, standing.seen == i + 1);
    }
    assert_ok(tw_clerk_create(store, 0, &ticker, &err));
    tw_clerk_repeat(ticker, job_of(&periodic), 1, NULL);
    POLL_UNTIL(store, periodic.done >= 3);
    tw_store_close(store);
    assert_true(standing.released == 1 && periodic.released == 1);
}

/* The lock is held until the end, so whatever returns has not waited for it. */
TEST(test_shared_store_closes_while_the_database_keeps_it_waiting) {
    const char *url = test_database();
    tw_store *store = open_at(url), *other = open_at(url);
    assert_ok(run_sql(tw_store_database(other), "SELECT pg_advisory_lock(1)", &err));
    char *blocked = "SELECT set_config('lock_timeout', '0', true), pg_advisory_xact_lock(1)";
    tw_commit *commit = commit_of("gold");
    tw_commit_add_step(commit, (tw_step){TW_STEP_AFTER, run_sql, .context = blocked});
    tw_store_submit(store, commit);
    POLL_UNTIL(store, test_sql(url, WAITERS) == 1);

    tw_clerk *clerk;
    watch queued = {0};
    assert_ok(tw_clerk_create(store, NEVER_MS, &clerk, &err));
    tw_clerk_run(clerk, (tw_job){run_sql, .context = blocked});
    tw_clerk_run(clerk, job_of(&queued));
    POLL_UNTIL(store, test_sql(url, WAITERS) == 2);
    tw_store_close(store);
    assert_true(queued.released == 1 && !queued.done);
    tw_store_close(other);
    assert_int_equal(test_sql(url, "SELECT count(*) FROM records WHERE kind = 'gold'"), 0);
}

/* A connection waits for as long as the table of roles' settings is locked. */
TEST(test_shared_store_closes_while_a_clerk_is_connecting) {
    const char *url = test_database();
    tw_store *store = open_at(url), *other = open_at(url);
    tw_database *locker = tw_store_database(other);
    tw_clerk *clerk;
    watch queued = {0};
    locker->transacting = true;
    assert_ok(run_sql(locker, "BEGIN", &err));
    assert_ok(run_sql(locker, "SET idle_in_transaction_session_timeout = 0", &err));
    assert_ok(run_sql(locker, "LOCK pg_db_role_setting", &err));
    assert_ok(tw_clerk_create(store, NEVER_MS, &clerk, &err));
    tw_clerk_run(clerk, job_of(&queued));
    int64_t waiting = 0;
    do {
        uv_sleep(1);
        assert_ok(tw_database_run(locker, &err, WAITERS " AND relation IS NOT NULL",
                                  .visit = tw_sql_take_integer, .context = &waiting));
    } while (!waiting);
    tw_store_close(store);
    assert_true(queued.released == 1 && !queued.done);
    tw_store_close(other);
}

TEST(test_shared_data_that_is_newer_or_altered_is_refused) {
    const char *url = test_database();
    tw_store *store = open_at(url);
    write_now(store, commit_of("gold"));
    test_sql(url, "UPDATE records SET value = 'y'; UPDATE tileward_format SET version = 999");
    assert_fails(tw_store_get(store, (tw_record_id){"", "gold"}, &(tw_buffer){0}, &err),
                 TW_ERR_FORMAT, "fails its checksum");
    tw_store_close(store);
    assert_fails(tw_store_open(url, &store, &err), TW_ERR_UNSUPPORTED, "in format 999");
}

/* Each %s stands for the test server's host, port and database. */
TEST(test_shared_place_is_never_shown_with_its_password) {
    static const struct {
        const char *place, *shown;
        bool is_refused;
    } cases[] = {
        {"saves/a@b", "saves/a@b"},
        {"postgres://ann:secret@%s", "postgres://%s"},
        {"postgresql://%s?password=secret", "postgresql://%s"},
        {"postgresql://ann:secret@secret@%s", "postgresql://", true},
        {"postgresql://%s?password=secret@secret", "postgresql://", true},
        {"postgresql://ann:secret%%zz@%s", "postgresql://%s", true},
        {"postgresql://ann:secret@[%s", "postgresql://[%s", true},
        {"mysql://ann:secret@%s", "mysql://%s", true},
        {"host=%s password=secret", "host=%s password=secret", true},
    };
    const char *own = strchr(test_database(), '@') + 1;
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        char place[256], expected[256];
        tw_text_format(place, sizeof place, cases[i].place, own);
        tw_text_format(expected, sizeof expected, cases[i].shown, own);
        char *shown = tw_place_shown(place);
        assert_string_equal(shown, expected);
        free(shown);
        if (!cases[i].is_refused) continue;
        tw_error err;
        tw_store *store;
        assert_int_not_equal(tw_store_open(place, &store, &err), TW_OK);
        assert_true(strstr(err.message, "URL") && !strstr(err.message, "secret"));
    }
}

RUN_TESTS(
    cmocka_unit_test(test_shared_servers_that_start_at_once_make_one_database_and_one_log),
    cmocka_unit_test(test_shared_commit_is_written_once_whichever_side_of_it_the_connection_breaks),
    cmocka_unit_test(test_shared_store_is_fenced_if_the_database_goes_back_in_time),
    cmocka_unit_test(test_shared_commit_reads_only_its_own_rows_though_the_table_has_grown),
    cmocka_unit_test(test_shared_connection_keeps_values_and_outlasts_failures),
    cmocka_unit_test(test_shared_clerk_hears_notifications_even_after_its_connection_breaks),
    cmocka_unit_test(test_shared_store_closes_while_the_database_keeps_it_waiting),
    cmocka_unit_test(test_shared_store_closes_while_a_clerk_is_connecting),
    cmocka_unit_test(test_shared_data_that_is_newer_or_altered_is_refused),
    cmocka_unit_test(test_shared_place_is_never_shown_with_its_password))
