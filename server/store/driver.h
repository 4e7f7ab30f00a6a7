/* What the store needs of a kind of database. All else, the SQL included, is shared. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

enum { TW_SQL_MAX_VALUES = 5 };

/* A parameter or a column. A list of parameters ends at the first that is zeroed. */
typedef struct {
    enum { TW_SQL_NONE, TW_SQL_INTEGER, TW_SQL_TEXT, TW_SQL_BYTES } type;
    int64_t integer;
    tw_bytes bytes; /* Text has a zero after it. */
} tw_sql_value;

typedef struct {
    const char *sql; /* One statement, in constant text, with $1, $2... first used in that order. */
    tw_sql_value params[TW_SQL_MAX_VALUES];
    /* Optional. The row is borrowed. The visitor may run queries, this one too. */
    tw_status (*visit)(void *context, const tw_sql_value *row, tw_error *err);
    void *context;
} tw_query;

/* A connection, for one thread at a time. Each driver's own struct starts with this. */
typedef struct {
    const struct tw_driver *driver;
    const char *name; /* For messages. */
} tw_database;

/* The sole right to write to a place. */
typedef struct tw_claim tw_claim;

typedef struct tw_driver {
    /* If there is no database there, it makes one, which exists only once `prepare` succeeds. */
    tw_status (*claim)(const char *place, tw_status (*prepare)(tw_database *, tw_error *),
                       tw_claim **out, tw_error *err);
    void (*release)(tw_claim *claim);

    /* Only one connection may write. Its COMMIT returns once that would survive a power cut. */
    tw_status (*connect)(const tw_claim *claim, bool writes, tw_database **out, tw_error *err);
    void (*disconnect)(tw_database *database);
    tw_status (*run)(tw_database *database, const tw_query *query, tw_error *err);

    /* Notes that the database has had at least so many commits. Fails if the claim is lost. */
    tw_status (*vouch)(tw_claim *claim, int64_t commits, tw_error *err);

    /* Fails if the database's structure is damaged, or more than `commits` have been vouched for.
     */
    tw_status (*check)(const tw_claim *claim, tw_database *database, int64_t commits,
                       tw_error *err);

    /* Copies one moment of it to a new place. Any thread may call this. */
    tw_status (*copy)(const tw_claim *claim, const char *place, tw_error *err);
} tw_driver;

/* A place is a folder, with one database file in it. */
extern const tw_driver tw_sqlite_driver;

#define tw_database_run(database, err, ...)                                                        \
    (database)->driver->run(database, &(tw_query){__VA_ARGS__}, err)
