#include "store/rows.h"

#include <inttypes.h>
#include <openssl/sha.h>
#include <xxhash.h>

enum { SCOPE, KIND, KEY, VALUE, CHECKSUM, KEY_END };

static uint64_t mix(uint64_t seed, tw_bytes part) {
    return XXH3_64bits_withSeed(part.data, part.size, seed);
}

/* It covers the id too, so a value that has strayed to another row is caught. */
static int64_t record_checksum(const tw_sql_value *row) {
    uint64_t sum = 0;
    for (int column = SCOPE; column <= VALUE; column++) sum = mix(sum, row[column].bytes);
    return (int64_t)(row[KEY_END].bytes.size ? mix(sum, row[KEY_END].bytes) : sum);
}

uint64_t tw_rows_event_checksum(uint64_t seq, const char *text) {
    return mix(0, tw_key_of_text(text)) ^ seq;
}

void tw_rows_of_change(const tw_change *change, tw_key_room *room, tw_sql_value *columns) {
    if (change->type == TW_ADD_EVENT) {
        const char *text = (const char *)change->value.data;
        columns[0] = tw_sql_integer((int64_t)change->seq);
        columns[1] = tw_sql_text(text);
        columns[2] = tw_sql_integer((int64_t)tw_rows_event_checksum(change->seq, text));
        return;
    }
    tw_bytes key = change->id.key, end = {0};
    if (key.size > TW_KEY_START_BYTES) {
        memcpy(room->bytes, key.data, TW_KEY_START_BYTES);
        SHA256(key.data, key.size, room->bytes + TW_KEY_START_BYTES);
        end = (tw_bytes){key.data + TW_KEY_START_BYTES, key.size - TW_KEY_START_BYTES};
        key = (tw_bytes){room->bytes, sizeof room->bytes};
    }
    columns[SCOPE] = tw_sql_text(change->id.scope);
    columns[KIND] = tw_sql_text(change->id.kind);
    columns[KEY] = tw_sql_bytes(key);
    if (change->type != TW_PUT) return;
    columns[VALUE] = tw_sql_bytes(change->value);
    columns[KEY_END] = tw_sql_bytes(end);
    columns[CHECKSUM] = tw_sql_integer(record_checksum(columns));
}

tw_status tw_rows_read_record(const tw_sql_value *row, tw_place place, tw_record_visitor *visit,
                              void *context, tw_error *err) {
    tw_record_id id = {tw_sql_text_of(row[SCOPE]), tw_sql_text_of(row[KIND]), row[KEY].bytes};
    if (record_checksum(row) != row[CHECKSUM].integer || row[SCOPE].type != TW_SQL_TEXT ||
        row[KIND].type != TW_SQL_TEXT)
        return tw_fail_at(err, TW_ERR_FORMAT, place,
                          "damaged: a record of kind \"%.64s\" in \"%.255s\" fails its checksum",
                          id.kind, id.scope);
    if (!visit) return TW_OK;
    tw_buffer whole = {0};
    if (id.key.size > TW_KEY_START_BYTES) {
        tw_buffer_append(&whole, id.key.data, TW_KEY_START_BYTES);
        tw_buffer_append(&whole, row[KEY_END].bytes.data, row[KEY_END].bytes.size);
        id.key = tw_buffer_bytes(&whole);
    }
    tw_status status = visit(context, id, row[VALUE].bytes, err);
    tw_vec_clear(&whole);
    return status;
}

tw_status tw_rows_read_event(const tw_sql_value *row, tw_place place, tw_event_visitor *visit,
                             void *context, tw_error *err) {
    uint64_t seq = (uint64_t)row[0].integer;
    const char *event = tw_sql_text_of(row[1]);
    if (tw_rows_event_checksum(seq, event) != (uint64_t)row[2].integer)
        return tw_fail_at(err, TW_ERR_FORMAT, place,
                          "damaged: event %" PRIu64 " fails its checksum", seq);
    return visit ? visit(context, seq, event, err) : TW_OK;
}

tw_status tw_rows_apply(tw_database *database, const tw_change *change, tw_error *err) {
    tw_key_room room;
    tw_query query = {0};
    tw_rows_of_change(change, &room, query.params);
    switch (change->type) {
    case TW_PUT: query.sql = TW_INSERT_RECORD TW_OR_REPLACE; break;
    case TW_DELETE: query.sql = "DELETE FROM records " TW_THE_RECORD; break;
    case TW_DROP:
        query.sql = change->id.kind ? "DELETE FROM records WHERE scope = $1 AND kind = $2"
                                    : "DELETE FROM records WHERE scope = $1";
        query.params[change->id.kind ? KEY : KIND] = (tw_sql_value){0};
        break;
    case TW_ADD_EVENT:
        /* A commit that was reported to fail may have got through, so it must bear repeating. */
        query.sql = "INSERT INTO events VALUES ($1, $2, $3) ON CONFLICT (seq) DO NOTHING";
        break;
    case TW_DROP_EVENTS:
        query = (tw_query){"DELETE FROM events WHERE seq <= $1",
                           {tw_sql_integer((int64_t)change->seq)}};
        break;
    }
    return tw_database_queue(database, &query, err);
}

static tw_status apply_all(tw_database *database, const void *context, tw_error *err) {
    const tw_commit *commit = context;
    TW_TRY(tw_commit_run_steps(commit, TW_STEP_FIRST, database, err));
    TW_EACH (change, &commit->changes) TW_TRY(tw_rows_apply(database, change, err));
    TW_TRY(tw_commit_run_steps(commit, TW_STEP_AFTER, database, err));
    TW_TRY(tw_commit_run_steps(commit, TW_STEP_LAST, database, err));
    return tw_database_run(database, err, "UPDATE tileward_format SET commits = commits + 1");
}

tw_status tw_rows_write(tw_database *database, const tw_commit *commit, tw_error *err) {
    return tw_transact(database, apply_all, commit, err);
}
