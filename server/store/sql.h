/* Statements on a connection to either kind of database.
 *
 * A connection to PostgreSQL that has broken is made again by the next statement outside a
 * transaction. Within one, every further statement fails, so none ever runs without those before
 * it. A failure of the connection leaves unknown whether the last statements took effect. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

enum { TW_SQL_MAX_VALUES = 12 };

typedef enum { TW_SQL_NONE, TW_SQL_INTEGER, TW_SQL_TEXT, TW_SQL_BYTES } tw_sql_type;

/* A parameter or a column. A list of parameters ends at the first that is zeroed. A column that is
 * NULL is zeroed, and a boolean is an integer. Cast any other type to one of these. */
typedef struct {
    tw_sql_type type;
    int64_t integer;
    tw_bytes bytes;                   /* Text has a zero after it. */
    const struct tw_sql_array *array; /* Or else it is these values, of that type. */
} tw_sql_value;

/* These borrow their arguments. */
tw_sql_value tw_sql_integer(int64_t number);
tw_sql_value tw_sql_text(const char *text); /* NULL is taken as "". */
tw_sql_value tw_sql_bytes(tw_bytes bytes);

/* "" unless the column is text. */
const char *tw_sql_text_of(tw_sql_value column);

/* Many values of one type as one parameter, for PostgreSQL's `unnest($1)` and `= ANY($1)`. Start
 * with only its type set, and clear `items` afterwards. */
typedef struct tw_sql_array {
    tw_sql_type type;
    int64_t count;
    tw_buffer items;
} tw_sql_array;

void tw_sql_array_add(tw_sql_array *array, tw_sql_value item);
tw_sql_value tw_sql_array_value(const tw_sql_array *array); /* It borrows the array. */

typedef struct {
    const char *sql; /* One statement, in constant text, with $1, $2... first used in that order. */
    tw_sql_value params[TW_SQL_MAX_VALUES];
    /* Optional. The row is borrowed. The visitor may run queries, this one too. */
    tw_status (*visit)(void *context, const tw_sql_value *row, tw_error *err);
    void *context;
} tw_query;

/* A visitor that puts a row's first column in the int64_t at `out`. */
tw_status tw_sql_take_integer(void *out, const tw_sql_value *row, tw_error *err);

/* A connection, for one thread at a time. Each driver's own struct starts with this. */
typedef struct tw_database {
    const struct tw_driver *driver;
    const char *name; /* For messages. It holds no password. */
    int patience_ms;  /* How long PostgreSQL may be silent before it is hung up on. May be set. */
    /* Optional: what each new connection to PostgreSQL does first. */
    struct tw_greeting {
        tw_status (*run)(struct tw_database *database, void *context, tw_error *err);
        void *context;
    } greeting;
    bool transacting;
} tw_database;

/* Runs a statement, after any that were sent, and visits its rows. */
tw_status tw_database_query(tw_database *database, const tw_query *query, tw_error *err);
#define tw_database_run(database, err, ...)                                                        \
    tw_database_query(database, &(tw_query){__VA_ARGS__}, err)

/* Within a transaction, sends a statement without waiting for it, which saves a round trip. Its
 * rows are ignored, and its failure may be reported by a later statement or by the COMMIT. */
tw_status tw_database_queue(tw_database *database, const tw_query *query, tw_error *err);
#define tw_database_send(database, err, ...)                                                       \
    tw_database_queue(database, &(tw_query){__VA_ARGS__}, err)

/* Runs `work` in a transaction, which is undone if it fails. On PostgreSQL each statement sees what
 * was committed before it began, and a transaction that is left idle for five seconds is ended. */
tw_status tw_transact(tw_database *database,
                      tw_status (*work)(tw_database *database, const void *context, tw_error *err),
                      const void *context, tw_error *err);

/* Has the statement that is running, if any, fail soon; and likewise all later ones. Any thread may
 * call this. It does nothing on SQLite. */
void tw_database_interrupt(tw_database *database);

/* Accepts NULL. */
void tw_database_close(tw_database *database);
