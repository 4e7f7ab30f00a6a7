#include "store/driver.h"

#include <assert.h>
#include <endian.h>

tw_sql_value tw_sql_integer(int64_t number) {
    return (tw_sql_value){TW_SQL_INTEGER, number};
}

tw_sql_value tw_sql_text(const char *text) {
    if (!text) text = "";
    return (tw_sql_value){TW_SQL_TEXT, .bytes = {(const uint8_t *)text, strlen(text)}};
}

tw_sql_value tw_sql_bytes(tw_bytes bytes) {
    return (tw_sql_value){TW_SQL_BYTES, .bytes = bytes};
}

const char *tw_sql_text_of(tw_sql_value column) {
    return column.type == TW_SQL_TEXT ? (const char *)column.bytes.data : "";
}

/* Items are as PostgreSQL takes them: each has its size before it, and numbers are big-endian. */
void tw_sql_array_add(tw_sql_array *array, tw_sql_value item) {
    assert(item.type == array->type);
    uint64_t number = htobe64((uint64_t)item.integer);
    if (item.type == TW_SQL_INTEGER) item.bytes = (tw_bytes){(uint8_t *)&number, sizeof number};
    uint32_t size = htobe32((uint32_t)item.bytes.size);
    tw_buffer_append(&array->items, &size, sizeof size);
    tw_buffer_append(&array->items, item.bytes.data, item.bytes.size);
    array->count++;
}

tw_sql_value tw_sql_array_value(const tw_sql_array *array) {
    return (tw_sql_value){array->type, .array = array};
}

tw_status tw_sql_take_integer(void *out, const tw_sql_value *row, tw_error *err) {
    (void)err;
    *(int64_t *)out = row[0].integer;
    return TW_OK;
}

tw_status tw_database_query(tw_database *database, const tw_query *query, tw_error *err) {
    return database->driver->run(database, query, err);
}

tw_status tw_database_queue(tw_database *database, const tw_query *query, tw_error *err) {
    assert(database->transacting && !query->visit);
    return database->driver->send(database, query, err);
}

tw_status tw_transact(tw_database *database,
                      tw_status (*work)(tw_database *database, const void *context, tw_error *err),
                      const void *context, tw_error *err) {
    assert(!database->transacting);
    TW_TRY(database->driver->send(database, &(tw_query){"BEGIN"}, err));
    database->transacting = true;
    tw_status status = work(database, context, err);
    if (status == TW_OK) status = database->driver->commit(database, err);
    if (status != TW_OK) database->driver->roll_back(database);
    database->transacting = false;
    return status;
}

void tw_database_interrupt(tw_database *database) {
    if (database->driver->interrupt) database->driver->interrupt(database);
}

void tw_database_close(tw_database *database) {
    if (database) database->driver->disconnect(database);
}
