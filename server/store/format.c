#include "store/format.h"

#include <inttypes.h>

/* A row here never changes once it is released, and each has a sample in tests/store/samples. A
 * change to what records hold needs one too, if an older server would misread it. */
static const tw_migration migrations[] = {
    {{"CREATE TABLE tileward_format (version BIGINT NOT NULL, commits BIGINT NOT NULL, "
      "home TEXT NOT NULL, old_home TEXT NOT NULL)",
      "INSERT INTO tileward_format VALUES (0, 0, '', '')",
      "CREATE TABLE records (scope TEXT NOT NULL, kind TEXT NOT NULL, key BYTEA NOT NULL, "
      "value BYTEA NOT NULL, checksum BIGINT NOT NULL, key_end BYTEA NOT NULL, "
      "PRIMARY KEY (scope, kind, key))",
      "CREATE TABLE events (seq BIGINT PRIMARY KEY, event TEXT NOT NULL, "
      "checksum BIGINT NOT NULL)"},
     /* Room left in each page lets a record be rewritten without touching the index. */
     .shared_statements =
         {"ALTER TABLE records ALTER scope TYPE TEXT COLLATE \"C\", "
          "ALTER kind TYPE TEXT COLLATE \"C\", SET (fillfactor = 70)",
          "CREATE TABLE writers (identity TEXT PRIMARY KEY, latest BIGINT NOT NULL, "
          "previous BIGINT NOT NULL, written TIMESTAMPTZ NOT NULL)",
          "CREATE TABLE tileward_parts (part TEXT PRIMARY KEY, statements BIGINT NOT NULL)",
          "CREATE TABLE last_event AS SELECT 0::bigint AS seq"}},
};

const tw_format tw_current_format = {migrations, TW_COUNT(migrations)};

tw_status tw_format_read(tw_database *database, const tw_format *format, int64_t *version,
                         tw_error *err) {
    int64_t found = 0;
    TW_TRY(tw_database_run(database, err, "SELECT version FROM tileward_format",
                           .visit = tw_sql_take_integer, .context = &found));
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
                           .visit = tw_sql_take_integer, .context = out);
}

static tw_status run_each(tw_database *database, const char *const *statements, size_t count,
                          tw_error *err) {
    for (size_t i = 0; i < count && statements[i]; i++)
        TW_TRY(tw_database_run(database, err, statements[i]));
    return TW_OK;
}

/* Until the transaction ends, no other server changes the tables' shapes. */
static tw_status take_turn(tw_database *database, tw_error *err) {
    return tw_database_run(
        database, err,
        "SELECT pg_advisory_xact_lock(x'5457666d'::int, hashtext(current_schema()))");
}

typedef struct {
    const tw_format *format;
    int64_t from;
} upgrade;

/* Another server may have got there first. */
static tw_status look_again(tw_database *database, upgrade *job, tw_error *err) {
    TW_TRY(take_turn(database, err));
    int64_t exists = false;
    TW_TRY(tw_database_run(database, err,
                           "SELECT true FROM pg_tables WHERE tablename = 'tileward_format' "
                           "AND schemaname = ANY (current_schemas(false))",
                           .visit = tw_sql_take_integer, .context = &exists));
    return exists ? tw_format_read(database, job->format, &job->from, err) : TW_OK;
}

static tw_status migrate(tw_database *database, const void *context, tw_error *err) {
    upgrade job = *(const upgrade *)context;
    bool is_shared = database->driver->is_shared;
    if (is_shared) TW_TRY(look_again(database, &job, err));
    for (int64_t version = job.from; version < job.format->version; version++) {
        const tw_migration *step = &job.format->migrations[version];
        TW_TRY(run_each(database, step->statements, TW_COUNT(step->statements), err));
        if (is_shared)
            TW_TRY(run_each(database, step->shared_statements, TW_COUNT(step->shared_statements),
                            err));
        if (step->finish) TW_TRY(step->finish(database, err));
    }
    return tw_database_run(database, err, "UPDATE tileward_format SET version = $1",
                           {tw_sql_integer(job.format->version)});
}

tw_status tw_format_migrate(tw_database *database, const tw_format *format, int64_t version,
                            tw_error *err) {
    if (version == format->version) return TW_OK;
    return tw_transact(database, migrate, &(upgrade){format, version}, err);
}

typedef struct {
    const char *part, *const *statements;
    size_t count;
} extension;

static tw_status extend(tw_database *database, const void *context, tw_error *err) {
    const extension *job = context;
    TW_TRY(take_turn(database, err));
    int64_t done = 0;
    TW_TRY(tw_database_run(database, err, "SELECT statements FROM tileward_parts WHERE part = $1",
                           {tw_sql_text(job->part)}, tw_sql_take_integer, &done));
    if ((size_t)done >= job->count) return TW_OK;
    TW_TRY(run_each(database, job->statements + done, job->count - (size_t)done, err));
    return tw_database_send(database, err,
                            "INSERT INTO tileward_parts VALUES ($1, $2) "
                            "ON CONFLICT (part) DO UPDATE SET statements = $2",
                            {tw_sql_text(job->part), tw_sql_integer((int64_t)job->count)});
}

tw_status tw_format_extend(tw_database *database, const char *part, const char *const *statements,
                           size_t count, tw_error *err) {
    return tw_transact(database, extend, &(extension){part, statements, count}, err);
}
