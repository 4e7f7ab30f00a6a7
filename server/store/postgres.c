#include "base/text.h"
#include "store/dial.h"
#include "store/place.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <uv.h>

enum { PATIENCE_MS = 15000 };

/* The first key of each advisory lock spells its purpose, and the second stands for the schema. */
#define IN_USE "(x'54577573'::int, hashtext(current_schema()))"

typedef struct {
    tw_claim base;
    char *url, *shown;
    bool sole;
    tw_database *holder; /* Keeps a sole claim's lock. */
} postgres_claim;

typedef struct {
    tw_pipeline line;
    const postgres_claim *claim;
} connection;

static tw_status check_session(void *context, const tw_sql_value *row, tw_error *err) {
    const tw_pipeline *line = context;
    const char *encoding = tw_sql_text_of(row[1]);
    if (!row[0].type) return tw_pipeline_fail(line, "no schema in the search_path exists", err);
    if (!row[0].integer) return tw_pipeline_fail(line, "`tileward data copy` is using it", err);
    if (!strcmp(encoding, "UTF8") || !strcmp(encoding, "SQL_ASCII")) return TW_OK;
    return tw_fail_at(err, TW_ERR_UNSUPPORTED, (tw_place){line->base.name},
                      "its encoding is %s, and must be UTF8", encoding);
}

/* Whatever the server's defaults, a commit must be synced, and a node that freezes or is cut off
 * must soon lose its locks. A plan outlasts the statistics that it was made from, so it must use
 * an index even while the table is small. */
static tw_status set_up_session(connection *link, tw_error *err) {
    return tw_database_run(
        &link->line.base, err,
        "SELECT CASE WHEN current_schema() IS NULL THEN NULL "
        "WHEN $1 = 1 THEN true ELSE pg_try_advisory_lock_shared" IN_USE " END, "
        "current_setting('server_encoding'), count(set_config(name, value, false)) FROM (VALUES "
        "('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')), "
        "('application_name', $2), ('default_transaction_isolation', 'read committed'), "
        "('idle_in_transaction_session_timeout', '5s'), ('idle_session_timeout', '0'), "
        "('lock_timeout', '10s'), ('statement_timeout', '0'), ('jit', 'off'), "
        "('enable_seqscan', 'off'), ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off'), "
        "('tcp_keepalives_idle', '5'), ('tcp_keepalives_interval', '1'), "
        "('tcp_keepalives_count', '5')) AS settings (name, value)",
        {tw_sql_integer(link->claim->sole), tw_sql_text(link->claim->base.identity)}, check_session,
        &link->line);
}

static tw_status dial(connection *link, tw_error *err) {
    TW_TRY(tw_dial(&link->line, link->claim->url, err));
    tw_status status = set_up_session(link, err);
    struct tw_greeting greeting = link->line.base.greeting;
    if (status == TW_OK && greeting.run)
        status = greeting.run(&link->line.base, greeting.context, err);
    if (status != TW_OK) tw_pipeline_hang_up(&link->line);
    return status;
}

static tw_status send_query(tw_database *database, const tw_query *query, tw_error *err) {
    connection *link = (connection *)database;
    if (poll(&(struct pollfd){link->line.interruption, POLLIN}, 1, 0) > 0)
        return tw_pipeline_break_off(&link->line, "the work was abandoned", err);
    if (!database->transacting) {
        tw_pipeline_listen(&link->line);
        if (!link->line.handle) TW_TRY(dial(link, err));
    }
    return tw_pipeline_send(&link->line, query, err);
}

static tw_status exchange(tw_database *database, const tw_query *query, PGresult **out,
                          tw_error *err) {
    TW_TRY(send_query(database, query, err));
    return tw_pipeline_finish((tw_pipeline *)database, out, err);
}

static tw_status run(tw_database *database, const tw_query *query, tw_error *err) {
    PGresult *result;
    TW_TRY(exchange(database, query, &result, err));
    tw_status status = tw_pipeline_visit(result, query, err);
    PQclear(result);
    return status;
}

/* After a failure that its caller has passed over, COMMIT succeeds but rolls back. */
static tw_status commit(tw_database *database, tw_error *err) {
    PGresult *result;
    TW_TRY(exchange(database, &(tw_query){"COMMIT"}, &result, err));
    bool committed = !strcmp(PQcmdStatus(result), "COMMIT");
    PQclear(result);
    return committed ? TW_OK : tw_pipeline_fail((tw_pipeline *)database, "it rolled back", err);
}

/* Hanging up rolls back too, and leaves no doubt. */
static void roll_back(tw_database *database) {
    tw_error ignored;
    if (tw_database_run(database, &ignored, "ROLLBACK") != TW_OK)
        tw_pipeline_hang_up((tw_pipeline *)database);
}

static void interrupt(tw_database *database) {
    eventfd_write(((tw_pipeline *)database)->interruption, 1);
}

static bool await(tw_database *database, int wake, int timeout_ms) {
    tw_pipeline *line = (tw_pipeline *)database;
    bool was_connected = line->handle;
    struct pollfd watched[] = {{wake, POLLIN}, {PQsocket(line->handle), POLLIN}};
    poll(watched, TW_COUNT(watched), line->notified ? 0 : timeout_ms);
    tw_pipeline_listen(line);
    bool news = line->notified || (was_connected && !line->handle);
    line->notified = false;
    return news;
}

static tw_status connect_to(const tw_claim *claim, bool writes, tw_database **out, tw_error *err) {
    (void)writes;
    int interruption = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (interruption < 0)
        return tw_fail(err, TW_ERR_SYSTEM, "cannot make a connection: %s", strerror(errno));
    connection *link = tw_alloc(1, sizeof *link);
    link->claim = (const postgres_claim *)claim;
    link->line = (tw_pipeline){{&tw_postgres_driver, link->claim->shown, PATIENCE_MS},
                               .interruption = interruption};
    *out = &link->line.base;
    return TW_OK;
}

static void disconnect(tw_database *database) {
    tw_pipeline *line = (tw_pipeline *)database;
    tw_pipeline_hang_up(line);
    close(line->interruption);
    free(line);
}

static void release(tw_claim *base) {
    postgres_claim *claim = (postgres_claim *)base;
    tw_database_close(claim->holder);
    free(claim->url);
    free(claim->shown);
    free(claim);
}

/* libpq's complaints quote the URL, or the part of a password that it took for a host. */
static tw_status check_url(const char *url, tw_error *err) {
    const char *host = strstr(url, "://") + strlen("://"), *at = strrchr(host, '@');
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool sound = options && (!at || at == strpbrk(host, "@/?"));
    PQconninfoFree(options);
    if (sound) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT,
                   "the data's URL must be postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with "
                   "only libpq's parameters after it; within a part, write @ / ? %% as %%40 %%2F "
                   "%%3F %%25");
}

/* The sessions of a server that has just exited take a moment to end. Waiting in the lock's queue
 * would keep a live server from connecting. */
static tw_status lock_others_out(tw_database *database, tw_error *err) {
    enum { TRIES = 30, PAUSE_MS = 50 };
    for (int tries = 0; tries < TRIES; tries++, uv_sleep(PAUSE_MS)) {
        int64_t alone = false;
        TW_TRY(tw_database_run(database, err, "SELECT pg_try_advisory_lock" IN_USE,
                               .visit = tw_sql_take_integer, .context = &alone));
        if (alone) return TW_OK;
    }
    return tw_fail_at(err, TW_ERR_SYSTEM, (tw_place){database->name},
                      "another server is using the data");
}

static tw_status take_hold(postgres_claim *claim, tw_filler *prepare, tw_error *err) {
    TW_TRY(connect_to(&claim->base, true, &claim->holder, err));
    if (claim->sole) TW_TRY(lock_others_out(claim->holder, err));
    int64_t exists = false;
    TW_TRY(tw_database_run(claim->holder, err, "SELECT to_regclass('tileward_format') IS NOT NULL",
                           .visit = tw_sql_take_integer, .context = &exists));
    if (exists) return TW_OK;
    if (prepare) return prepare(claim->holder, NULL, err);
    return tw_fail_at(err, TW_ERR_NOT_FOUND, (tw_place){claim->shown},
                      "no game has been saved here");
}

static tw_status claim_database(const char *place, bool sole, tw_filler *prepare, tw_claim **out,
                                tw_error *err) {
    TW_TRY(check_url(place, err));
    uint64_t id;
    if (uv_random(NULL, NULL, &id, sizeof id, 0, NULL)) abort();
    postgres_claim *claim = tw_alloc(1, sizeof *claim);
    *claim = (postgres_claim){{&tw_postgres_driver}, tw_strdup(place), tw_place_shown(place), sole};
    tw_text_format(claim->base.identity, sizeof claim->base.identity, "tileward %016" PRIx64, id);
    tw_status status = take_hold(claim, prepare, err);
    if (!sole) {
        tw_database_close(claim->holder);
        claim->holder = NULL;
    }
    if (status == TW_OK)
        *out = &claim->base;
    else
        release(&claim->base);
    return status;
}

static tw_status leave_bare(tw_database *database, void *context, tw_error *err) {
    (void)database, (void)context, (void)err;
    return TW_OK;
}

static tw_status create(const char *place, tw_filler *fill, void *context, tw_error *err) {
    tw_claim *claim;
    TW_TRY(claim_database(place, true, leave_bare, &claim, err));
    tw_status status = fill(((postgres_claim *)claim)->holder, context, err);
    release(claim);
    return status;
}

static tw_status take_home(void *context, const tw_sql_value *row, tw_error *err) {
    (void)err;
    tw_home *home = context;
    tw_text_format(home->present, sizeof home->present, "%s", tw_sql_text_of(row[0]));
    memcpy(home->next, home->present, sizeof home->next);
    return TW_OK;
}

/* A dump is restored into new tables, of this or another installation. A replica that is promoted,
 * or an archive that is recovered, starts a new timeline, which the log's file names begin with. */
static tw_status locate(const tw_claim *claim, tw_database *database, tw_home *out, tw_error *err) {
    (void)claim;
    return tw_database_run(
        database, err,
        "SELECT concat_ws(' ', system_identifier, oid, 'events'::regclass::oid, "
        "left(pg_walfile_name(pg_current_wal_insert_lsn()), 8)) "
        "FROM pg_control_system(), pg_database WHERE datname = current_database()",
        .visit = take_home, .context = out);
}

const tw_driver tw_postgres_driver = {
    .is_shared = true,
    .claim = claim_database,
    .release = release,
    .create = create,
    .connect = connect_to,
    .disconnect = disconnect,
    .run = run,
    .send = send_query,
    .commit = commit,
    .roll_back = roll_back,
    .locate = locate,
    .interrupt = interrupt,
    .await = await,
};
