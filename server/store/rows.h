/* A change as a row of a table, for the store's own files. */
#pragma once
#include "store/change.h"
#include "store/store.h"

/* PostgreSQL cannot index more than about 2,700 bytes. So the `key` column has only the start of a
 * long key, and then its SHA-256, and the rest is in `key_end`. */
enum { TW_KEY_START_BYTES = 1024, TW_KEY_DIGEST_BYTES = 32 };
enum { TW_ID_COLUMNS = 3, TW_RECORD_COLUMNS = 6, TW_EVENT_COLUMNS = 3 };

typedef struct {
    uint8_t bytes[TW_KEY_START_BYTES + TW_KEY_DIGEST_BYTES];
} tw_key_room;

#define TW_THE_RECORD "WHERE scope = $1 AND kind = $2 AND key = $3"
#define TW_INSERT_RECORD "INSERT INTO records VALUES ($1, $2, $3, $4, $5, $6) "
#define TW_OR_REPLACE                                                                              \
    "ON CONFLICT (scope, kind, key) DO UPDATE SET value = excluded.value, checksum = "             \
    "excluded.checksum"

/* Sets the columns of the record or event that is added, or else those of the id. They borrow from
 * `change` and `room`. */
void tw_rows_of_change(const tw_change *change, tw_key_room *room, tw_sql_value *columns);

/* Check a row with all of its table's columns, and then visit it, unless `visit` is NULL. */
tw_status tw_rows_read_record(const tw_sql_value *row, tw_place place, tw_record_visitor *visit,
                              void *context, tw_error *err);
tw_status tw_rows_read_event(const tw_sql_value *row, tw_place place, tw_event_visitor *visit,
                             void *context, tw_error *err);

/* That of number 0, XOR the number: so SQL can finish it, for an event that the database numbers.
 */
uint64_t tw_rows_event_checksum(uint64_t seq, const char *text);

/* Sends one change, within a transaction. */
tw_status tw_rows_apply(tw_database *database, const tw_change *change, tw_error *err);

/* Writes a commit, row by row, to a database that is not shared. */
tw_status tw_rows_write(tw_database *database, const tw_commit *commit, tw_error *err);
