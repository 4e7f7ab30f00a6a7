#include "store/pipeline.h"

#include "base/text.h"

#include <assert.h>
#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <poll.h>

/* From PostgreSQL's pg_type.dat, where they are fixed. */
enum { BOOL = 16, BYTEA = 17, NAME = 19, INT8 = 20, INT2 = 21, INT4 = 23, TEXT = 25, VOID = 2278 };
enum { BYTEA_ARRAY = 1001, TEXT_ARRAY = 1009, INT8_ARRAY = 1016, BINARY = 1 };

static const struct {
    Oid one, many;
} types[] = {[TW_SQL_INTEGER] = {INT8, INT8_ARRAY},
             [TW_SQL_TEXT] = {TEXT, TEXT_ARRAY},
             [TW_SQL_BYTES] = {BYTEA, BYTEA_ARRAY}};

tw_status tw_pipeline_fail(const tw_pipeline *line, const char *message, tw_error *err) {
    char joined[sizeof err->message];
    size_t length = 0;
    for (const char *at = message; *at && length < sizeof joined - 1; at++)
        if (!isspace((unsigned char)*at))
            joined[length++] = *at;
        else if (at[1] && !isspace((unsigned char)at[1]))
            joined[length++] = ' ';
    return tw_fail_at(err, TW_ERR_SYSTEM, (tw_place){line->base.name}, "%.*s", (int)length, joined);
}

static void ignore_notice(void *context, const char *message) {
    (void)context, (void)message;
}

void tw_pipeline_begin(tw_pipeline *line, PGconn *handle) {
    line->handle = handle;
    PQsetNoticeProcessor(handle, ignore_notice, NULL);
    PQsetnonblocking(handle, true);
    PQenterPipelineMode(handle);
}

void tw_pipeline_hang_up(tw_pipeline *line) {
    PQfinish(line->handle);
    line->handle = NULL;
    tw_vec_clear(&line->prepared);
    tw_vec_clear(&line->unanswered);
}

tw_status tw_pipeline_break_off(tw_pipeline *line, const char *cause, tw_error *err) {
    tw_status status = tw_pipeline_fail(line, cause ? cause : PQerrorMessage(line->handle), err);
    tw_pipeline_hang_up(line);
    return status;
}

static void take_notifications(tw_pipeline *line) {
    for (PGnotify *each; (each = PQnotifies(line->handle)); PQfreemem(each)) line->notified = true;
}

void tw_pipeline_listen(tw_pipeline *line) {
    while (line->handle && poll(&(struct pollfd){PQsocket(line->handle), POLLIN}, 1, 0) > 0)
        if (!PQconsumeInput(line->handle)) tw_pipeline_hang_up(line);
    if (line->handle) take_notifications(line);
}

typedef struct {
    int count, sizes[TW_SQL_MAX_VALUES], formats[TW_SQL_MAX_VALUES];
    Oid types[TW_SQL_MAX_VALUES];
    const char *values[TW_SQL_MAX_VALUES];
    tw_buffer encoded[TW_SQL_MAX_VALUES];
} parameters;

static void add_parameter(parameters *list, const tw_sql_value *value) {
    int at = list->count++;
    tw_buffer *encoded = &list->encoded[at];
    tw_bytes bytes = value->bytes;
    if (value->array) { /* One dimension, no nulls, the items' type and count, counted from 1. */
        uint32_t header[] = {htobe32(1), 0, htobe32(types[value->type].one),
                             htobe32((uint32_t)value->array->count), htobe32(1)};
        tw_buffer_append(encoded, header, sizeof header);
        tw_buffer_append(encoded, value->array->items.items, value->array->items.count);
    } else if (value->type == TW_SQL_INTEGER) {
        tw_buffer_append(encoded, &(uint64_t){htobe64((uint64_t)value->integer)}, sizeof(uint64_t));
    }
    if (encoded->count) bytes = tw_buffer_bytes(encoded);
    list->types[at] = value->array ? types[value->type].many : types[value->type].one;
    list->values[at] = bytes.size ? (const char *)bytes.data : ""; /* A null pointer is NULL. */
    list->sizes[at] = (int)bytes.size;
    list->formats[at] = BINARY;
}

static size_t place_of(const tw_pipeline *line, const char *sql) {
    size_t place = 0;
    while (place < line->prepared.count && line->prepared.items[place] != sql) place++;
    return place;
}

static bool enqueue(tw_pipeline *line, const char *sql, const parameters *list) {
    size_t place = place_of(line, sql);
    bool is_new = place == line->prepared.count;
    if (is_new) place = place_of(line, NULL);
    char name[24];
    tw_text_format(name, sizeof name, "s%zu", place);
    if (is_new) {
        tw_vec_extend(&line->prepared, place + 1);
        line->prepared.items[place] = sql;
        tw_vec_push(&line->unanswered, place + 1);
        if (!PQsendPrepare(line->handle, name, sql, list->count, list->types)) return false;
    }
    tw_vec_push(&line->unanswered, 0);
    return PQsendQueryPrepared(line->handle, name, list->count, list->values, list->sizes,
                               list->formats, BINARY);
}

tw_status tw_pipeline_send(tw_pipeline *line, const tw_query *query, tw_error *err) {
    if (!line->handle) return tw_pipeline_fail(line, "the connection was lost", err);
    parameters list = {0};
    while (list.count < TW_SQL_MAX_VALUES && query->params[list.count].type)
        add_parameter(&list, &query->params[list.count]);
    bool queued = enqueue(line, query->sql, &list);
    for (int i = 0; i < list.count; i++) tw_vec_clear(&list.encoded[i]);
    return queued ? TW_OK : tw_pipeline_break_off(line, NULL, err);
}

/* Sends and receives until the next result is whole. */
static tw_status next_result(tw_pipeline *line, PGresult **out, tw_error *err) {
    while (PQisBusy(line->handle)) {
        int unsent = PQflush(line->handle);
        if (unsent < 0) return tw_pipeline_break_off(line, NULL, err);
        if (!PQisBusy(line->handle)) break; /* Flushing may read too. */
        struct pollfd watched[] = {{PQsocket(line->handle), unsent ? POLLIN | POLLOUT : POLLIN},
                                   {line->interruption, POLLIN}};
        int ready = poll(watched, TW_COUNT(watched), line->base.patience_ms);
        if (ready < 0 && errno != EINTR) return tw_pipeline_break_off(line, strerror(errno), err);
        if (ready == 0)
            return tw_pipeline_break_off(line, "the database has not answered in time", err);
        if (watched[1].revents) return tw_pipeline_break_off(line, "the work was abandoned", err);
        if (!PQconsumeInput(line->handle)) return tw_pipeline_break_off(line, NULL, err);
    }
    *out = PQgetResult(line->handle);
    return TW_OK;
}

/* A statement gives a result and then NULL; the mark at the end gives only a result. */
static tw_status next_answer(tw_pipeline *line, PGresult **out, tw_error *err) {
    TW_TRY(next_result(line, out, err));
    if (!*out) TW_TRY(next_result(line, out, err));
    return *out ? TW_OK : tw_pipeline_break_off(line, NULL, err);
}

static tw_status refusal(const tw_pipeline *line, const PGresult *result, tw_error *err) {
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    return tw_pipeline_fail(line, message ? message : PQresultErrorMessage(result), err);
}

tw_status tw_pipeline_finish(tw_pipeline *line, PGresult **out, tw_error *err) {
    if (!PQpipelineSync(line->handle)) return tw_pipeline_break_off(line, NULL, err);
    tw_status status = TW_OK;
    PGresult *last = NULL;
    for (size_t at = 0;; at++) {
        PGresult *result = NULL;
        tw_error broken;
        if (next_answer(line, &result, status == TW_OK ? err : &broken) != TW_OK) {
            status = TW_ERR_SYSTEM;
            break;
        }
        ExecStatusType outcome = PQresultStatus(result);
        bool failed = outcome != PGRES_COMMAND_OK && outcome != PGRES_TUPLES_OK;
        if (outcome == PGRES_PIPELINE_SYNC) {
            PQclear(result);
            line->unanswered.count = 0;
            take_notifications(line);
            break;
        }
        if (failed && status == TW_OK) status = refusal(line, result, err);
        if (failed && at < line->unanswered.count && line->unanswered.items[at])
            line->prepared.items[line->unanswered.items[at] - 1] = NULL;
        PQclear(last);
        last = result;
    }
    if (status == TW_OK)
        *out = last;
    else
        PQclear(last);
    return status;
}

static tw_sql_value read_column(const PGresult *result, int row, int column) {
    Oid type = PQftype(result, column);
    if (PQgetisnull(result, row, column) || type == VOID) return (tw_sql_value){0};
    tw_bytes bytes = {(const uint8_t *)PQgetvalue(result, row, column),
                      (size_t)PQgetlength(result, row, column)};
    if (type == BYTEA) return tw_sql_bytes(bytes);
    if (type == TEXT || type == NAME) return (tw_sql_value){TW_SQL_TEXT, .bytes = bytes};
    if (type != INT8 && type != INT4 && type != INT2 && type != BOOL) return (tw_sql_value){0};
    uint64_t number = bytes.data[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < bytes.size; i++) number = number << 8 | bytes.data[i];
    return tw_sql_integer((int64_t)number);
}

tw_status tw_pipeline_visit(const PGresult *result, const tw_query *query, tw_error *err) {
    assert(PQnfields(result) <= TW_SQL_MAX_VALUES);
    tw_sql_value values[TW_SQL_MAX_VALUES] = {0};
    for (int row = 0; query->visit && row < PQntuples(result); row++) {
        for (int i = 0; i < PQnfields(result); i++) values[i] = read_column(result, row, i);
        TW_TRY(query->visit(query->context, values, err));
    }
    return TW_OK;
}
