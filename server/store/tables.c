#include "store/tables.h"

#include "store/change.h"
#include "store/format.h"

#include <inttypes.h>
#include <xxhash.h>

static tw_sql_value integer(uint64_t number) {
    return (tw_sql_value){TW_SQL_INTEGER, (int64_t)number};
}

static tw_sql_value text(const char *value) {
    return (tw_sql_value){TW_SQL_TEXT, .bytes = tw_key_of_text(value ? value : "")};
}

static tw_sql_value bytes(tw_bytes value) {
    return (tw_sql_value){TW_SQL_BYTES, .bytes = value};
}

static uint64_t mix(uint64_t seed, tw_bytes part) {
    return XXH3_64bits_withSeed(part.data, part.size, seed);
}

/* It covers the id too, so a value that has strayed to another row is caught. */
static uint64_t record_checksum(tw_record_id id, tw_bytes value) {
    return mix(mix(mix(mix(0, tw_key_of_text(id.scope)), tw_key_of_text(id.kind)), id.key), value);
}

static tw_status apply(tw_database *database, const tw_change *change, tw_error *err) {
    tw_sql_value scope = text(change->id.scope), kind = text(change->id.kind),
                 key = bytes(change->id.key), seq = integer(change->seq);
    switch (change->type) {
    case TW_PUT:
        return tw_database_run(
            database, err,
            "INSERT INTO records VALUES ($1, $2, $3, $4, $5) ON CONFLICT (scope, kind, key) "
            "DO UPDATE SET value = excluded.value, checksum = excluded.checksum",
            {scope, kind, key, bytes(change->value),
             integer(record_checksum(change->id, change->value))});
    case TW_DELETE:
        return tw_database_run(database, err,
                               "DELETE FROM records WHERE scope = $1 AND kind = $2 AND key = $3",
                               {scope, kind, key});
    case TW_DROP:
        if (!change->id.kind)
            return tw_database_run(database, err, "DELETE FROM records WHERE scope = $1", {scope});
        return tw_database_run(database, err, "DELETE FROM records WHERE scope = $1 AND kind = $2",
                               {scope, kind});
    case TW_ADD_EVENT:
        /* A commit that was reported to fail may have got through, so it must bear repeating. */
        return tw_database_run(
            database, err, "INSERT INTO events VALUES ($1, $2, $3) ON CONFLICT (seq) DO NOTHING",
            {seq, text((const char *)change->value.data),
             integer(mix(change->seq, change->value))});
    case TW_DROP_EVENTS: break;
    }
    return tw_database_run(database, err, "DELETE FROM events WHERE seq <= $1", {seq});
}

static tw_status apply_all(tw_database *database, const void *context, tw_error *err) {
    const tw_commit *commit = context;
    TW_EACH (change, &commit->changes) TW_TRY(apply(database, change, err));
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

static const char *text_of(tw_sql_value column) {
    return column.type == TW_SQL_TEXT ? (const char *)column.bytes.data : "";
}

static tw_status read_record(void *context, const tw_sql_value *row, tw_error *err) {
    const reading *job = context;
    tw_record_id id = {text_of(row[0]), text_of(row[1]), row[2].bytes};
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
    if (scope) query.params[count++] = text(scope);
    if (kind) query.params[count] = text(kind);
    query.sql = scope && kind ? SELECT_RECORDS "WHERE scope = $1 AND kind = $2" IN_ORDER
                : scope       ? SELECT_RECORDS "WHERE scope = $1" IN_ORDER
                : kind        ? SELECT_RECORDS "WHERE kind = $1" IN_ORDER
                : visit       ? SELECT_RECORDS IN_ORDER
                              : SELECT_RECORDS;
    return database->driver->run(database, &query, err);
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
    TW_TRY(tw_database_run(database, err,
                           SELECT_RECORDS "WHERE scope = $1 AND kind = $2 AND key = $3",
                           {text(id.scope), text(id.kind), bytes(id.key)}, read_record,
                           &(reading){{database->name}, take_value, .context = &job}));
    return job.found ? TW_OK : tw_tables_missing(id, err);
}

static tw_status read_event(void *context, const tw_sql_value *row, tw_error *err) {
    const reading *job = context;
    uint64_t seq = (uint64_t)row[0].integer;
    const char *event = text_of(row[1]);
    if (mix(seq, tw_key_of_text(event)) != (uint64_t)row[2].integer)
        return tw_fail_at(err, TW_ERR_FORMAT, job->place,
                          "damaged: event %" PRIu64 " fails its checksum", seq);
    return job->visit_event ? job->visit_event(job->context, seq, event, err) : TW_OK;
}

tw_status tw_tables_scan_events(tw_database *database, tw_event_visitor *visit, void *context,
                                tw_error *err) {
    return tw_database_run(database, err, "SELECT seq, event, checksum FROM events ORDER BY seq",
                           .visit = read_event,
                           .context = &(reading){{database->name}, NULL, visit, context});
}
