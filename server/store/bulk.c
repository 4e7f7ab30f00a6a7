#include "store/bulk.h"

#include "store/rows.h"

enum { MAX_ROWS = 10000, MAX_BYTES = 4 << 20 };

typedef struct {
    const char *sql;
    size_t column_count, size_bytes;
    tw_sql_array columns[TW_RECORD_COLUMNS];
} batch;

static void add_change(batch *rows, const tw_change *change) {
    tw_key_room room;
    tw_sql_value row[TW_RECORD_COLUMNS];
    tw_rows_of_change(change, &room, row);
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
    const tw_bulk_writer *writer;
    const tw_commit *commit;
    tw_change_list outcome;
} writing;

static tw_status write_changes(tw_database *database, const tw_change_list *changes,
                               tw_error *err) {
    TW_EACH (change, changes)
        if ((*change)->type == TW_DROP || (*change)->type == TW_DROP_EVENTS)
            TW_TRY(tw_rows_apply(database, *change, err));
    TW_TRY(write_all(database, changes, TW_DELETE,
                     (batch){"DELETE FROM records USING unnest($1, $2, $3) AS gone (s, k, y) "
                             "WHERE scope = s AND kind = k AND key = y",
                             TW_ID_COLUMNS},
                     err));
    TW_TRY(write_all(
        database, changes, TW_PUT,
        (batch){"INSERT INTO records SELECT * FROM unnest($1, $2, $3, $4, $5, $6) " TW_OR_REPLACE,
                TW_RECORD_COLUMNS},
        err));
    return write_all(
        database, changes, TW_ADD_EVENT,
        (batch){"INSERT INTO events SELECT * FROM unnest($1, $2, $3) ON CONFLICT DO NOTHING",
                TW_EVENT_COLUMNS},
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
    int64_t before = -1;
    TW_TRY(
        tw_database_run(database, err,
                        "INSERT INTO writers VALUES ($1, $2, 0, now()) ON CONFLICT (identity) "
                        "DO UPDATE SET latest = $2, previous = writers.latest, written = now() "
                        "WHERE writers.latest < $2 RETURNING previous",
                        {tw_sql_text(job->writer->identity), tw_sql_integer(job->writer->number)},
                        tw_sql_take_integer, &before));
    if (before < 0) return TW_OK;
    if (before < job->writer->written)
        return tw_fail_at(err, TW_ERR_BLOCKED, (tw_place){database->name},
                          "it has lost commits that it had confirmed, as after a restore or a "
                          "failover to a replica that was behind");
    TW_TRY(tw_commit_run_steps(job->commit, TW_STEP_FIRST, database, err));
    TW_TRY(write_changes(database, &job->outcome, err));
    TW_TRY(tw_commit_run_steps(job->commit, TW_STEP_AFTER, database, err));
    return tw_commit_run_steps(job->commit, TW_STEP_LAST, database, err);
}

tw_status tw_bulk_write(tw_database *database, tw_bulk_writer *writer, const tw_commit *commit,
                        tw_error *err) {
    writing job = {writer, commit, tw_commit_outcome(commit)};
    tw_status status = tw_transact(database, write_once, &job, err);
    tw_vec_clear(&job.outcome);
    if (status == TW_OK) writer->written = writer->number;
    return status;
}

tw_status tw_bulk_tidy(tw_database *database, tw_error *err) {
    return tw_database_run(
        database, err,
        "DELETE FROM writers WHERE written < now() - interval '7 days' AND NOT "
        "EXISTS (SELECT FROM pg_stat_activity WHERE application_name = identity)");
}
