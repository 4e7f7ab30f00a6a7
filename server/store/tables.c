#include "store/tables.h"

#include "store/rows.h"

tw_status tw_tables_put(tw_database *database, tw_record_id id, tw_bytes value, tw_error *err) {
    return tw_rows_apply(database, &(tw_change){TW_PUT, id, value}, err);
}

tw_status tw_tables_append_events(tw_database *database, const char *const *texts, size_t count,
                                  tw_error *err) {
    tw_sql_array events = {TW_SQL_TEXT}, checksums = {TW_SQL_INTEGER};
    for (size_t i = 0; i < count; i++) {
        tw_sql_array_add(&events, tw_sql_text(texts[i]));
        tw_sql_array_add(&checksums, tw_sql_integer((int64_t)tw_rows_event_checksum(0, texts[i])));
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

typedef struct {
    tw_place place;
    tw_record_visitor *visit_record;
    tw_event_visitor *visit_event;
    void *context;
} reading;

static tw_status read_record(void *context, const tw_sql_value *row, tw_error *err) {
    const reading *job = context;
    return tw_rows_read_record(row, job->place, job->visit_record, job->context, err);
}

#define SELECT_RECORDS "SELECT scope, kind, key, value, checksum, key_end FROM records "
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
    tw_key_room room;
    tw_query query = {SELECT_RECORDS IN_ORDER " LIMIT $1", .visit = read_record,
                      .context = &(reading){{database->name}, visit, .context = context}};
    if (after) {
        query.sql = SELECT_RECORDS "WHERE (scope, kind, key) > ($1, $2, $3)" IN_ORDER " LIMIT $4";
        tw_rows_of_change(&(tw_change){TW_DELETE, *after}, &room, query.params);
    }
    query.params[after ? TW_ID_COLUMNS : 0] = tw_sql_integer(limit);
    return tw_database_query(database, &query, err);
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
    tw_key_room room;
    tw_query query = {SELECT_RECORDS TW_THE_RECORD, .visit = read_record,
                      .context = &(reading){{database->name}, take_value, .context = &job}};
    tw_rows_of_change(&(tw_change){TW_DELETE, id}, &room, query.params);
    TW_TRY(tw_database_query(database, &query, err));
    return job.found ? TW_OK : tw_tables_missing(id, err);
}

static tw_status read_event(void *context, const tw_sql_value *row, tw_error *err) {
    const reading *job = context;
    return tw_rows_read_event(row, job->place, job->visit_event, job->context, err);
}

tw_status tw_tables_scan_events(tw_database *database, uint64_t after, int64_t limit,
                                tw_event_visitor *visit, void *context, tw_error *err) {
    return tw_database_run(
        database, err,
        "SELECT seq, event, checksum FROM events WHERE seq > $1 ORDER BY seq LIMIT $2",
        {tw_sql_integer((int64_t)after), tw_sql_integer(limit)}, read_event,
        &(reading){{database->name}, NULL, visit, context});
}

tw_status tw_tables_last_event(tw_database *database, uint64_t *out, tw_error *err) {
    int64_t seq = 0;
    TW_TRY(tw_database_run(database, err, "SELECT max(seq) FROM events",
                           .visit = tw_sql_take_integer, .context = &seq));
    *out = (uint64_t)seq;
    return TW_OK;
}
