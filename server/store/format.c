#include "store/format.h"

#include <inttypes.h>

/* A row here never changes once it is released, and each has a sample in tests/store/samples. A
 * change to what records hold needs one too, if an older server would misread it. */
static const tw_migration migrations[] = {
    {{"CREATE TABLE tileward_format (version BIGINT NOT NULL, commits BIGINT NOT NULL)",
      "INSERT INTO tileward_format VALUES (0, 0)",
      "CREATE TABLE records (scope TEXT NOT NULL, kind TEXT NOT NULL, key BYTEA NOT NULL, "
      "value BYTEA NOT NULL, checksum BIGINT NOT NULL, PRIMARY KEY (scope, kind, key))",
      "CREATE TABLE events (seq BIGINT PRIMARY KEY, event TEXT NOT NULL, "
      "checksum BIGINT NOT NULL)"}},
};

const tw_format tw_current_format = {migrations, TW_COUNT(migrations)};

static tw_status take_integer(void *out, const tw_sql_value *row, tw_error *err) {
    (void)err;
    *(int64_t *)out = row[0].integer;
    return TW_OK;
}

tw_status tw_format_read(tw_database *database, const tw_format *format, int64_t *version,
                         tw_error *err) {
    int64_t found = 0;
    TW_TRY(tw_database_run(database, err, "SELECT version FROM tileward_format",
                           .visit = take_integer, .context = &found));
    tw_place place = {database->name};
    if (found < 1) return tw_fail_at(err, TW_ERR_FORMAT, place, "damaged: it has no version");
    if (found > format->version)
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, place,
                          "a newer Tileward saved this, in format %" PRId64
                          "; this one reads up to format %" PRId64,
                          found, format->version);
    *version = found;
    return TW_OK;
}

tw_status tw_format_count_commits(tw_database *database, int64_t *out, tw_error *err) {
    return tw_database_run(database, err, "SELECT commits FROM tileward_format",
                           .visit = take_integer, .context = out);
}

tw_status tw_transact(tw_database *database,
                      tw_status (*work)(tw_database *database, const void *context, tw_error *err),
                      const void *context, tw_error *err) {
    tw_status status = tw_database_run(database, err, "BEGIN");
    if (status == TW_OK) status = work(database, context, err);
    if (status == TW_OK) status = tw_database_run(database, err, "COMMIT");
    /* Some failures have rolled it back already, and then this fails harmlessly. */
    if (status != TW_OK) tw_database_run(database, &(tw_error){0}, "ROLLBACK");
    return status;
}

typedef struct {
    const tw_format *format;
    int64_t from;
} upgrade;

static tw_status migrate(tw_database *database, const void *context, tw_error *err) {
    const upgrade *job = context;
    for (int64_t version = job->from; version < job->format->version; version++) {
        const tw_migration *step = &job->format->migrations[version];
        for (size_t i = 0; i < TW_COUNT(step->statements) && step->statements[i]; i++)
            TW_TRY(tw_database_run(database, err, step->statements[i]));
        if (step->finish) TW_TRY(step->finish(database, err));
    }
    return tw_database_run(database, err, "UPDATE tileward_format SET version = $1",
                           {{TW_SQL_INTEGER, job->format->version}});
}

tw_status tw_format_migrate(tw_database *database, const tw_format *format, int64_t version,
                            tw_error *err) {
    if (version == format->version) return TW_OK;
    return tw_transact(database, migrate, &(upgrade){format, version}, err);
}
