#include "cluster/lease.h"

#include "base/text.h"
#include "save/save.h"
#include "store/format.h"
#include "store/tables.h"

#define NOW_US "(extract(epoch FROM clock_timestamp()) * 1e6)::bigint"
#define IS_LIVE "session = $1 AND expires > clock_timestamp()"
#define OWN_LEASES_LISTED                                                                          \
    "holder = $1 AND map IN (SELECT map FROM json_to_recordset($2::json) AS listed (map text))"

static const char SESSION_IS_OVER[] = "its session has ended, by the database's clock";

/* An heir is the node that an operator has chosen, which may be the holder. `left_by` is the
 * session that freed the lease by draining. */
static const char *const schema[] = {
    "CREATE SEQUENCE cluster_serial",
    "CREATE TABLE cluster (one BOOLEAN PRIMARY KEY, base_us BIGINT NOT NULL, "
    "last_instance BIGINT NOT NULL)",
    "CREATE TABLE nodes (session BIGINT PRIMARY KEY DEFAULT nextval('cluster_serial'), "
    "name TEXT NOT NULL UNIQUE, address TEXT NOT NULL, websocket TEXT NOT NULL, "
    "identity TEXT NOT NULL, offers JSON NOT NULL, lease INTERVAL NOT NULL, "
    "expires TIMESTAMPTZ NOT NULL, draining BOOLEAN NOT NULL DEFAULT false, "
    "players BIGINT NOT NULL DEFAULT 0)",
    "CREATE TABLE leases (map TEXT PRIMARY KEY, origin JSON, "
    "rank BIGINT NOT NULL DEFAULT nextval('cluster_serial'), "
    "epoch BIGINT NOT NULL DEFAULT nextval('cluster_serial'), "
    "holder BIGINT REFERENCES nodes ON DELETE SET NULL, "
    "heir BIGINT REFERENCES nodes ON DELETE SET NULL, open BOOLEAN NOT NULL DEFAULT false, "
    "ending BOOLEAN NOT NULL DEFAULT false, fingerprint TEXT NOT NULL DEFAULT '', left_by BIGINT)",
    "CREATE FUNCTION notify_nodes() RETURNS trigger LANGUAGE plpgsql AS "
    "'BEGIN " TW_LEASE_NOTIFY "; RETURN NULL; END'",
    "CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON leases "
    "FOR EACH ROW EXECUTE FUNCTION notify_nodes()",
    "CREATE TRIGGER changed AFTER INSERT OR UPDATE OF offers OR DELETE ON nodes "
    "FOR EACH ROW EXECUTE FUNCTION notify_nodes()",
    "CREATE FUNCTION require_session(BIGINT) RETURNS void LANGUAGE plpgsql AS "
    "'BEGIN PERFORM FROM nodes WHERE " IS_LIVE "; "
    "IF NOT FOUND THEN RAISE ''the session has ended''; END IF; END'",
};

static const char *const errands[] = {
    [TW_ERRAND_TAKE] =
        "UPDATE leases SET holder = $1, epoch = nextval('cluster_serial'), open = false, "
        "left_by = NULL, heir = CASE WHEN leases.heir = $1 THEN $1 END "
        "FROM json_to_recordset($2::json) AS seen (map text, epoch bigint, heir bigint) "
        "WHERE leases.map = seen.map AND leases.epoch = seen.epoch AND holder IS NULL "
        "AND leases.heir IS NOT DISTINCT FROM seen.heir "
        "AND EXISTS (SELECT FROM nodes WHERE " IS_LIVE ")",
    [TW_ERRAND_OFFER] = "UPDATE nodes SET offers = $2::json WHERE session = $1",
    [TW_ERRAND_RESERVE] = "UPDATE cluster SET last_instance = last_instance + $2::bigint "
                          "RETURNING last_instance - $2::bigint, $1",
    [TW_ERRAND_PIN] = "UPDATE leases SET heir = ($2::json ->> 'heir')::bigint "
                      "WHERE map = $2::json ->> 'map' RETURNING true, $1",
    [TW_ERRAND_ADD] =
        "INSERT INTO leases (map, origin, holder) "
        "VALUES ($2::json ->> 'map', $2::json -> 'origin', $1) "
        "ON CONFLICT (map) DO UPDATE SET origin = excluded.origin, holder = $1, epoch = "
        "excluded.epoch, open = false, heir = NULL, fingerprint = '', left_by = NULL "
        "WHERE leases.holder IS NULL AND leases.origin -> 'instance' IS NULL RETURNING true",
    [TW_ERRAND_DROP] =
        "WITH dropped AS (DELETE FROM leases WHERE map = $2::json ->> 'map' AND holder IS NULL "
        "RETURNING map, (origin ->> 'instance')::bigint AS instance, "
        "($2::json ->> 'forget')::boolean AS forget), "
        "erased AS (DELETE FROM records USING dropped WHERE (forget AND scope = map) "
        "OR (scope = '' AND kind = 'instance' AND key = int8send(instance))) "
        "SELECT true, $1 FROM dropped",
};

static const char *const changes[TW_LEASE_CHANGE_COUNT] = {
    [TW_LEASES_HELD] =
        "SELECT NOT EXISTS (SELECT map, epoch FROM json_to_recordset($2::json) AS held "
        "(map text, epoch bigint) EXCEPT SELECT map, epoch FROM leases WHERE holder = $1) "
        "FROM nodes WHERE " IS_LIVE " FOR KEY SHARE",
    [TW_LEASES_OPENED] = "UPDATE leases SET open = true, fingerprint = opened.fingerprint "
                         "FROM json_to_recordset($2::json) AS opened (map text, fingerprint text) "
                         "WHERE holder = $1 AND leases.map = opened.map",
    [TW_LEASES_RELEASED] = "UPDATE leases SET holder = NULL, open = false, "
                           "left_by = (SELECT session FROM nodes WHERE session = $1 AND draining) "
                           "WHERE " OWN_LEASES_LISTED,
    [TW_LEASES_ENDED] = "DELETE FROM leases WHERE " OWN_LEASES_LISTED,
    /* A map that is out of play keeps its name. A loser's record would be a second of that name. */
    [TW_LEASES_CLAIMED] =
        "WITH asked AS (SELECT * FROM json_to_recordset($2::json) AS asked "
        "(map text, origin json, instance bigint)), "
        "won AS (INSERT INTO leases (map, origin, holder) SELECT map, origin, $1 FROM asked "
        "WHERE NOT EXISTS (SELECT FROM records WHERE scope = map) ORDER BY map "
        "ON CONFLICT DO NOTHING RETURNING map) "
        "DELETE FROM records WHERE scope = '' AND kind = 'instance' AND key IN "
        "(SELECT int8send(instance) FROM asked WHERE map NOT IN (SELECT map FROM won))",
    [TW_LEASES_CONDEMNED] =
        "UPDATE leases SET ending = true FROM json_to_recordset($2::json) AS named "
        "(map text, instance bigint) WHERE leases.map = named.map AND holder IS DISTINCT FROM $1 "
        "AND (origin ->> 'instance')::bigint = named.instance",
};

static char *text_of(const json_t *value) {
    return tw_allocated(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
}

/* Its connections go first, since one of them may be frozen in the middle of a commit. Where nodes
 * log in as different roles that is refused, and the driver's timeouts end them instead. */
tw_status tw_lease_reap(tw_database *database, int64_t session, tw_error *err) {
    tw_database_run(database, &(tw_error){0},
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN nodes "
                    "ON application_name = identity "
                    "WHERE session = $1 OR expires <= clock_timestamp()",
                    {tw_sql_integer(session)});
    return tw_database_run(database, err,
                           "DELETE FROM nodes WHERE session = $1 OR expires <= clock_timestamp()",
                           {tw_sql_integer(session)});
}

tw_status tw_lease_run(tw_database *database, tw_lease_errand errand, int64_t session,
                       const char *arguments, int64_t *out, tw_error *err) {
    if (errand == TW_ERRAND_REAP) return tw_lease_reap(database, 0, err);
    return tw_database_run(database, err, errands[errand],
                           {tw_sql_integer(session), tw_sql_text(arguments)}, tw_sql_take_integer,
                           out);
}

typedef struct {
    const tw_candidate *candidate;
    tw_entrance *entrance;
} joining;

static tw_status add_leases(tw_database *database, const json_t *list, tw_error *err) {
    char *text = text_of(list);
    tw_status status = tw_database_send(
        database, err,
        "INSERT INTO leases (map, origin) SELECT map, origin "
        "FROM json_to_recordset($1::json) AS new (map text, origin json) ON CONFLICT DO NOTHING",
        {tw_sql_text(text)});
    free(text);
    return status;
}

static tw_status list_maps(tw_database *database, const tw_candidate *candidate, json_t *list,
                           tw_error *err) {
    size_t at;
    json_t *name;
    json_array_foreach (candidate->maps, at, name)
        json_array_append_new(list, json_pack("{s:O}", "map", name));
    int64_t is_founder = false;
    TW_TRY(tw_database_run(database, err,
                           "INSERT INTO cluster VALUES (true, " NOW_US " - $1, $2) "
                           "ON CONFLICT DO NOTHING RETURNING true",
                           {tw_sql_integer((int64_t)candidate->clock_us),
                            tw_sql_integer((int64_t)candidate->last_instance_number)},
                           tw_sql_take_integer, &is_founder));
    return is_founder ? tw_save_list(database, list, err) : TW_OK;
}

static tw_status add_node(tw_database *database, const tw_candidate *candidate, tw_entrance *out,
                          tw_error *err) {
    char *offers = text_of(candidate->offers);
    tw_status status = tw_database_run(
        database, err,
        "INSERT INTO nodes (name, address, websocket, identity, offers, lease, expires) "
        "VALUES ($1, $2, $3, $4, $5::json, $6 * interval '1 ms', "
        "clock_timestamp() + $6 * interval '1 ms') ON CONFLICT DO NOTHING RETURNING session",
        {tw_sql_text(candidate->name), tw_sql_text(candidate->address),
         tw_sql_text(candidate->websocket), tw_sql_text(candidate->identity), tw_sql_text(offers),
         tw_sql_integer(candidate->lease_ms)},
        tw_sql_take_integer, &out->session);
    free(offers);
    if (status != TW_OK || out->session) return status;
    return tw_database_run(database, err,
                           "SELECT (extract(epoch FROM expires) * 1e6)::bigint "
                           "FROM nodes WHERE name = $1",
                           {tw_sql_text(candidate->name)}, tw_sql_take_integer,
                           &out->namesake_expires_us);
}

static tw_status join(tw_database *database, const void *context, tw_error *err) {
    const joining *job = context;
    TW_TRY(add_node(database, job->candidate, job->entrance, err));
    if (!job->entrance->session) return TW_OK;
    json_t *list = json_array();
    tw_status status = list_maps(database, job->candidate, list, err);
    if (status == TW_OK) status = add_leases(database, list, err);
    json_decref(list);
    TW_TRY(status);
    int64_t last = 0;
    status = tw_database_run(database, err, errands[TW_ERRAND_RESERVE],
                             {tw_sql_integer(0), tw_sql_integer(TW_INSTANCE_NUMBERS_AT_ONCE)},
                             tw_sql_take_integer, &last);
    job->entrance->last_instance_number = (uint64_t)last;
    return status;
}

tw_status tw_lease_join(tw_database *database, const tw_candidate *candidate, tw_entrance *out,
                        tw_error *err) {
    TW_TRY(tw_format_extend(database, "leases", schema, TW_COUNT(schema), err));
    TW_TRY(tw_lease_reap(database, 0, err));
    tw_entrance entrance = {0};
    TW_TRY(tw_transact(database, join, &(joining){candidate, &entrance}, err));
    *out = entrance;
    return TW_OK;
}

tw_status tw_lease_renew(tw_database *database, int64_t session, bool draining, uint32_t players,
                         tw_error *err) {
    int64_t renewed = false;
    TW_TRY(tw_database_run(
        database, err,
        "UPDATE nodes SET expires = clock_timestamp() + lease, draining = $2 = 1, players = $3 "
        "WHERE " IS_LIVE " RETURNING true",
        {tw_sql_integer(session), tw_sql_integer(draining), tw_sql_integer(players)},
        tw_sql_take_integer, &renewed));
    return renewed ? TW_OK : tw_fail(err, TW_ERR_BLOCKED, "%s", SESSION_IS_OVER);
}

static tw_status read_survey(void *context, const tw_sql_value *row, tw_error *err) {
    tw_survey *survey = context;
    json_t *nodes = json_loads(tw_sql_text_of(row[1]), 0, NULL);
    json_t *rows = row[3].type ? json_loads(tw_sql_text_of(row[3]), JSON_ALLOW_NUL, NULL)
                               : json_copy(survey->rows);
    if (json_object_set_new(rows, "nodes", nodes) != 0) {
        json_decref(rows);
        return tw_fail(err, TW_ERR_FORMAT, "the tables of nodes and leases are damaged");
    }
    json_decref(survey->rows);
    *survey = (tw_survey){rows, .clock_us = row[0].integer};
    tw_text_format(survey->digest, sizeof survey->digest, "%s", tw_sql_text_of(row[2]));
    return TW_OK;
}

tw_status tw_lease_survey(tw_database *database, tw_survey *survey, tw_error *err) {
    return tw_database_run(
        database, err,
        "WITH slow AS MATERIALIZED (SELECT json_build_object("
        "'offers', (SELECT json_agg(offers ORDER BY session) FROM nodes), "
        "'leases', (SELECT json_agg(leases ORDER BY rank) FROM leases))::text AS rows) "
        "SELECT " NOW_US
        " - base_us, (SELECT coalesce(json_agg(node ORDER BY session), '[]')::text "
        "FROM (SELECT session, name, address, websocket, draining, players, "
        "expires - lease / 2 < clock_timestamp() AS silent FROM nodes) AS node), "
        "md5(rows), CASE WHEN md5(rows) <> $1 THEN rows END FROM cluster, slow",
        {tw_sql_text(survey->digest)}, read_survey, survey);
}

typedef struct {
    int64_t session;
    char *lists[TW_LEASE_CHANGE_COUNT];
} fence;

static tw_status check_and_change(tw_database *database, void *context, tw_error *err) {
    const fence *job = context;
    tw_sql_value session = tw_sql_integer(job->session);
    int64_t holds_all = -1;
    TW_TRY(tw_database_run(database, err, changes[TW_LEASES_HELD],
                           {session, tw_sql_text(job->lists[TW_LEASES_HELD])}, tw_sql_take_integer,
                           &holds_all));
    if (holds_all != 1)
        return tw_fail(err, TW_ERR_BLOCKED, "%s",
                       holds_all ? SESSION_IS_OVER : "one of its leases has been taken from it");
    for (int change = TW_LEASES_HELD + 1; change < TW_LEASE_CHANGE_COUNT; change++)
        if (job->lists[change])
            TW_TRY(tw_database_send(database, err, changes[change],
                                    {session, tw_sql_text(job->lists[change])}));
    return TW_OK;
}

/* The node may have been frozen since the check. */
static tw_status check_again(tw_database *database, void *context, tw_error *err) {
    return tw_database_send(database, err, "SELECT FROM require_session($1)",
                            {tw_sql_integer(((const fence *)context)->session)});
}

static void destroy_fence(void *context, bool written) {
    (void)written;
    fence *job = context;
    for (int change = 0; change < TW_LEASE_CHANGE_COUNT; change++) free(job->lists[change]);
    free(job);
}

bool tw_lease_fence(tw_commit *commit, int64_t session, json_t *lists[TW_LEASE_CHANGE_COUNT]) {
    fence *job = tw_alloc(1, sizeof *job);
    job->session = session;
    bool changes_any = false;
    for (int change = 0; change < TW_LEASE_CHANGE_COUNT; change++) {
        if (json_array_size(lists[change])) {
            job->lists[change] = text_of(lists[change]);
            changes_any |= change != TW_LEASES_HELD;
        }
        json_decref(lists[change]);
    }
    if (!job->lists[TW_LEASES_HELD]) job->lists[TW_LEASES_HELD] = tw_strdup("[]");
    tw_commit_add_step(commit, (tw_step){TW_STEP_AFTER, check_and_change, NULL, job, !changes_any});
    tw_commit_add_step(commit, (tw_step){TW_STEP_LAST, check_again, destroy_fence, job, true});
    return changes_any;
}
