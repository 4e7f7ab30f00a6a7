#include "store/tables.h"

#include "store/change.h"

#include <inttypes.h>
#include <xxhash.h>

static uint64_t mix(uint64_t seed, tw_bytes part) {
    return XXH3_64bits_withSeed(part.data, part.size, seed);
}

/* It covers the id too, so a value that has strayed to another row is caught. */
static uint64_t record_checksum(tw_record_id id, tw_bytes value) {
    return mix(mix(mix(mix(0, tw_key_of_text(id.scope)), tw_key_of_text(id.kind)), id.key), value);
}

/* The number is joined in a way that SQL can, for events that the database numbers. */
static uint64_t event_checksum(uint64_t seq, const char *text) {
    return mix(0, tw_key_of_text(text)) ^ seq;
}

void tw_tables_row(const tw_change *change, tw_sql_value row[static 5]) {
    if (change->type == TW_ADD_EVENT) {
        const char *text = (const char *)change->value.data;
        row[0] = tw_sql_integer((int64_t)change->seq);
        row[1] = tw_sql_text(text);
        row[2] = tw_sql_integer((int64_t)event_checksum(change->seq, text));
        return;
    }
    row[0] = tw_sql_text(change->id.scope);
    row[1] = tw_sql_text(change->id.kind);
    row[2] = tw_sql_bytes(change->id.key);
    if (change->type != TW_PUT) return;
    row[3] = tw_sql_bytes(change->value);
    row[4] = tw_sql_integer((int64_t)record_checksum(change->id, change->value));
}

#define THE_RECORD "WHERE scope = $1 AND kind = $2 AND key = $3"
#define INSERT_RECORD "INSERT INTO records VALUES ($1, $2, $3, $4, $5) "

tw_status tw_tables_apply(tw_database *database, const tw_change *change, tw_error *err) {
    tw_sql_value row[5];
    tw_tables_row(change, row);
    switch (change->type) {
    case TW_PUT:
        return tw_database_send(database, err, INSERT_RECORD TW_OR_REPLACE,
                                {row[0], row[1], row[2], row[3], row[4]});
    case TW_DELETE:
        return tw_database_send(database, err, "DELETE FROM records " THE_RECORD,
                                {row[0], row[1], row[2]});
    case TW_DROP:
        if (!change->id.kind)
            return tw_database_send(database, err, "DELETE FROM records WHERE scope = $1",
                                    {row[0]});
        return tw_database_send(database, err, "DELETE FROM records WHERE scope = $1 AND kind = $2",
                                {row[0], row[1]});
    case TW_ADD_EVENT:
        /* A commit that was reported to fail may have got through, so it must bear repeating. */
        return tw_database_send(
            database, err, "INSERT INTO events VALUES ($1, $2, $3) ON CONFLICT (seq) DO NOTHING",
            {row[0], row[1], row[2]});
    case TW_DROP_EVENTS: break;
    }
    return tw_database_send(database, err, "DELETE FROM events WHERE seq <= $1",
                            {tw_sql_integer((int64_t)change->seq)});
}

tw_status tw_tables_put(tw_database *database, tw_record_id id, tw_bytes value, tw_error *err) {
    return tw_tables_apply(database, &(tw_change){TW_PUT, id, value}, err);
}

tw_status tw_tables_delete(tw_database *database, tw_record_id id, tw_error *err) {
    return tw_tables_apply(database, &(tw_change){TW_DELETE, id}, err);
}

tw_status tw_tables_swap(tw_database *database, tw_record_id id, const tw_bytes *expected,
                         tw_bytes value, bool *swapped, tw_error *err) {
    int64_t rows = 0;
    tw_query query = {INSERT_RECORD "ON CONFLICT DO NOTHING RETURNING 1",
                      .visit = tw_sql_take_integer, .context = &rows};
    tw_tables_row(&(tw_change){TW_PUT, id, value}, query.params);
    if (expected) {
        /* SQLite numbers parameters as it meets them, so they are all named in order first. */
        query.sql = "WITH new (s, k, y, v, c) AS (VALUES ($1, $2, $3, $4, $5)) "
                    "UPDATE records SET value = $4, checksum = $5 " THE_RECORD
                    " AND value = $6 RETURNING 1";
        query.params[5] = tw_sql_bytes(*expected);
    }
    TW_TRY(tw_database_query(database, &query, err));
    *swapped = rows;
    return TW_OK;
}

tw_status tw_tables_append_events(tw_database *database, const char *const *texts, size_t count,
                                  tw_error *err) {
    tw_sql_array events = {TW_SQL_TEXT}, checksums = {TW_SQL_INTEGER};
    for (size_t i = 0; i < count; i++) {
        tw_sql_array_add(&events, tw_sql_text(texts[i]));
        tw_sql_array_add(&checksums, tw_sql_integer((int64_t)event_checksum(0, texts[i])));
    }
    /* Events may also have come with their own numbers, as they do from a copy. */
    tw_status status = tw_database_send(
        database, err,
        "WITH counter AS (UPDATE last_event SET seq = $1 + greatest(seq, (SELECT max(seq) FROM "
        "events)) "
        "RETURNING seq - $1 AS base) "
        "INSERT INTO events SELECT base + place, event, checksum # (base + place) "
        "FROM counter, unnest($2, $3) WITH ORDINALITY AS new (event, checksum, place)",
        {tw_sql_integer((int64_t)count), tw_sql_array_value(&events),
         tw_sql_array_value(&checksums)});
    tw_vec_clear(&events.items);
    tw_vec_clear(&checksums.items);
    return status;
}

static tw_status apply_all(tw_database *database, const void *context, tw_error *err) {
    const tw_commit *commit = context;
    TW_TRY(tw_commit_run_steps(commit, TW_STEP_FIRST, database, err));
    TW_EACH (change, &commit->changes) TW_TRY(tw_tables_apply(database, change, err));
    TW_TRY(tw_commit_run_steps(commit, TW_STEP_AFTER, database, err));
    TW_TRY(tw_commit_run_steps(commit, TW_STEP_LAST, database, err));
    return tw_database_run(database, err, "UPDATE tileward_format SET commits = commits + 1");
}

tw_status tw_tables_write(tw_database *database, const tw_commit *commit, tw_error *err) {
    return tw_transact(database, apply_all, commit, err);
}

typedef struct {
    tw_place place;
    tw_record_visitor *visit_record;
    tw_event_visitor *visit_event;
    void *context;
} reading;

static tw_status read_record(void *context, const tw_sql_value *row, tw_error *err) {
    const reading *job = context;
    tw_record_id id = {tw_sql_text_of(row[0]), tw_sql_text_of(row[1]), row[2].bytes};
    if (record_checksum(id, row[3].bytes) != (uint64_t)row[4].integer)
        return tw_fail_at(err, TW_ERR_FORMAT, job->place,
                          "damaged: a record of kind \"%.64s\" in \"%.255s\" fails its checksum",
                          id.kind, id.scope);
    return job->visit_record ? job->visit_record(job->context, id, row[3].bytes, err) : TW_OK;
}

#define SELECT_RECORDS "SELECT scope, kind, key, value, checksum FROM records "
#define IN_ORDER " ORDER BY scope, kind, key"

tw_status tw_tables_scan(tw_database *database, const char *scope, const char *kind,
                         tw_record_visitor *visit, void *context, tw_error *err) {
    tw_query query = {.visit = read_record,
                      .context = &(reading){{database->name}, visit, .context = context}};
    size_t count = 0;
    if (scope) query.params[count++] = tw_sql_text(scope);
    if (kind) query.params[count] = tw_sql_text(kind);
    query.sql = scope && kind ? SELECT_RECORDS "WHERE scope = $1 AND kind = $2" IN_ORDER
                : scope       ? SELECT_RECORDS "WHERE scope = $1" IN_ORDER
                : kind        ? SELECT_RECORDS "WHERE kind = $1" IN_ORDER
                : visit       ? SELECT_RECORDS IN_ORDER
                              : SELECT_RECORDS;
    return tw_database_query(database, &query, err);
}

tw_status tw_tables_scan_on(tw_database *database, const tw_record_id *after, int64_t limit,
                            tw_record_visitor *visit, void *context, tw_error *err) {
    reading job = {{database->name}, visit, .context = context};
    if (!after)
        return tw_database_run(database, err, SELECT_RECORDS IN_ORDER " LIMIT $1",
                               {tw_sql_integer(limit)}, read_record, &job);
    return tw_database_run(database, err,
                           SELECT_RECORDS "WHERE (scope, kind, key) > ($1, $2, $3)" IN_ORDER
                                          " LIMIT $4",
                           {tw_sql_text(after->scope), tw_sql_text(after->kind),
                            tw_sql_bytes(after->key), tw_sql_integer(limit)},
                           read_record, &job);
}

typedef struct {
    tw_buffer *out;
    bool found;
} lookup;

static tw_status take_value(void *context, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)id, (void)err;
    lookup *job = context;
    tw_buffer_append(job->out, value.data, value.size);
    job->found = true;
    return TW_OK;
}

tw_status tw_tables_missing(tw_record_id id, tw_error *err) {
    return tw_fail(err, TW_ERR_NOT_FOUND, "no such %s has been saved", id.kind);
}

tw_status tw_tables_get(tw_database *database, tw_record_id id, tw_buffer *out, tw_error *err) {
    lookup job = {out};
    TW_TRY(tw_database_run(database, err, SELECT_RECORDS THE_RECORD,
                           {tw_sql_text(id.scope), tw_sql_text(id.kind), tw_sql_bytes(id.key)},
                           read_record, &(reading){{database->name}, take_value, .context = &job}));
    return job.found ? TW_OK : tw_tables_missing(id, err);
}

static tw_status read_event(void *context, const tw_sql_value *row, tw_error *err) {
    const reading *job = context;
    uint64_t seq = (uint64_t)row[0].integer;
    const char *event = tw_sql_text_of(row[1]);
    if (event_checksum(seq, event) != (uint64_t)row[2].integer)
        return tw_fail_at(err, TW_ERR_FORMAT, job->place,
                          "damaged: event %" PRIu64 " fails its checksum", seq);
    return job->visit_event ? job->visit_event(job->context, seq, event, err) : TW_OK;
}

tw_status tw_tables_scan_events(tw_database *database, uint64_t after, int64_t limit,
                                tw_event_visitor *visit, void *context, tw_error *err) {
    return tw_database_run(
        database, err,
        "SELECT seq, event, checksum FROM events WHERE seq > $1 ORDER BY seq LIMIT $2",
        {tw_sql_integer((int64_t)after), tw_sql_integer(limit)}, read_event,
        &(reading){{database->name}, NULL, visit, context});
}
