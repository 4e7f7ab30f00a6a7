/* The versions of the saved data, and the way from each to the next. */
#pragma once
#include "store/driver.h"

typedef struct {
    const char *statements[4];
    /* Optional, and run after those: for what SQL cannot do, such as rewriting records. */
    tw_status (*finish)(tw_database *database, tw_error *err);
    const char *shared_statements[4]; /* For a shared database only, after `statements`. */
} tw_migration;

/* Migration N, counting from 0, makes version N + 1. The last version is the one in use. */
typedef struct {
    const tw_migration *migrations;
    int64_t version;
} tw_format;

extern const tw_format tw_current_format;

/* Fails if the data is not Tileward's, or is newer than `format`. */
tw_status tw_format_read(tw_database *database, const tw_format *format, int64_t *version,
                         tw_error *err);

/* How many commits the data has ever had. */
tw_status tw_format_count_commits(tw_database *database, int64_t *out, tw_error *err);

/* Brings data of `version`, which is 0 for an empty database, up to date in one transaction. Of
 * several servers that try at once, one does it and the others wait. */
tw_status tw_format_migrate(tw_database *database, const tw_format *format, int64_t version,
                            tw_error *err);

/* Makes the tables of one part of a cluster, such as "leases", in a shared database. Each statement
 * is run once in the database's life, so later versions only add to the list. Such tables are in no
 * backup or copy: whatever must outlast the database is a record or an event. */
tw_status tw_format_extend(tw_database *database, const char *part, const char *const *statements,
                           size_t count, tw_error *err);
