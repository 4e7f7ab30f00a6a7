#include "store/bulk.h"

#include "store/change.h"
#include "store/tables.h"

enum { MAX_ROWS = 10000, MAX_BYTES = 4 << 20 };

typedef struct {
    const char *sql;
    size_t column_count, size_bytes;
    tw_sql_array columns[5];
} batch;

static void add_row(batch *rows, const tw_sql_value *row) {
    for (size_t i = 0; i < rows->column_count; i++) {
        rows->columns[i].type = row[i].type;
        rows->size_bytes += row[i].bytes.size;
        tw_sql_array_add(&rows->columns[i], row[i]);
    }
}

static bool is_full(const batch *rows) {
    return rows->columns[0].count >= MAX_ROWS || rows->size_bytes >= MAX_BYTES;
}

/* A full one is waited for, so that neither the memory in use nor a silence grows with a commit. */
static tw_status send_rows(tw_database *database, batch *rows, tw_error *err) {
    if (!rows->columns[0].count) return TW_OK;
    tw_query query = {rows->sql};
    for (size_t i = 0; i < rows->column_count; i++)
        query.params[i] = tw_sql_array_value(&rows->columns[i]);
    tw_status status =
        (is_full(rows) ? tw_database_query : tw_database_queue)(database, &query, err);
    for (size_t i = 0; i < rows->column_count; i++) {
        rows->columns[i].count = 0;
        rows->columns[i].items.count = 0;
    }
    rows->size_bytes = 0;
    return status;
}

static void add_change(batch *rows, const tw_change *change) {
    tw_sql_value row[TW_COUNT(rows->columns)];
    tw_tables_row(change, row);
    add_row(rows, row);
}

static tw_status write_all(tw_database *database, const tw_change_list *changes,
                           tw_change_type type, batch rows, tw_error *err) {
    tw_status status = TW_OK;
    for (size_t i = 0; i < changes->count && status == TW_OK; i++) {
        if (changes->items[i]->type == type) add_change(&rows, changes->items[i]);
        if (is_full(&rows)) status = send_rows(database, &rows, err);
    }
    if (status == TW_OK) status = send_rows(database, &rows, err);
    for (size_t i = 0; i < rows.column_count; i++) tw_vec_clear(&rows.columns[i].items);
    return status;
}

typedef struct {
    const char *identity;
    int64_t number;
    const tw_commit *commit;
    tw_change_list outcome;
} writing;

static tw_status write_changes(tw_database *database, const tw_change_list *changes,
                               tw_error *err) {
    TW_EACH (change, changes)
        if ((*change)->type == TW_DROP || (*change)->type == TW_DROP_EVENTS)
            TW_TRY(tw_tables_apply(database, *change, err));
    TW_TRY(write_all(database, changes, TW_DELETE,
                     (batch){"DELETE FROM records USING unnest($1, $2, $3) AS gone (s, k, y) "
                             "WHERE scope = s AND kind = k AND key = y",
                             3},
                     err));
    TW_TRY(write_all(
        database, changes, TW_PUT,
        (batch){"INSERT INTO records SELECT * FROM unnest($1, $2, $3, $4, $5) " TW_OR_REPLACE, 5},
        err));
    return write_all(
        database, changes, TW_ADD_EVENT,
        (batch){"INSERT INTO events SELECT * FROM unnest($1, $2, $3) ON CONFLICT DO NOTHING", 3},
        err);
}

tw_status tw_bulk_apply(tw_database *database, const tw_commit *commit, tw_error *err) {
    tw_change_list outcome = tw_commit_outcome(commit);
    tw_status status = write_changes(database, &outcome, err);
    tw_vec_clear(&outcome);
    return status;
}

/* The writer's row is locked first, so this waits to learn the fate of an attempt whose answer was
 * lost. */
static tw_status write_once(tw_database *database, const void *context, tw_error *err) {
    const writing *job = context;
    int64_t is_new = false;
    TW_TRY(tw_database_run(database, err,
                           "INSERT INTO writers VALUES ($1, $2, now()) ON CONFLICT (identity) "
                           "DO UPDATE SET commits = $2, written = now() WHERE writers.commits < $2 "
                           "RETURNING true",
                           {tw_sql_text(job->identity), tw_sql_integer(job->number)},
                           tw_sql_take_integer, &is_new));
    if (!is_new) return TW_OK;
    TW_TRY(tw_commit_run_steps(job->commit, TW_STEP_FIRST, database, err));
    TW_TRY(write_changes(database, &job->outcome, err));
    TW_TRY(tw_commit_run_steps(job->commit, TW_STEP_AFTER, database, err));
    return tw_commit_run_steps(job->commit, TW_STEP_LAST, database, err);
}

tw_status tw_bulk_write(tw_database *database, const char *identity, int64_t number,
                        const tw_commit *commit, tw_error *err) {
    writing job = {identity, number, commit, tw_commit_outcome(commit)};
    tw_status status = tw_transact(database, write_once, &job, err);
    tw_vec_clear(&job.outcome);
    return status;
}

tw_status tw_bulk_tidy(tw_database *database, tw_error *err) {
    return tw_database_run(database, err,
                           "DELETE FROM writers WHERE written < now() - interval '7 days'");
}
