#include "cluster/players.h"

#include "store/format.h"
#include "store/tables.h"

/* `node` is the session that has the player in play, or 0 while it is `sent`. `guest_name` keeps
 * two guests from having one. */
static const char *const schema[] = {
    "CREATE TABLE admissions (one BOOLEAN PRIMARY KEY, secret BYTEA NOT NULL, "
    "last_id BIGINT NOT NULL)",
    "CREATE TABLE players (id BIGINT PRIMARY KEY, account TEXT UNIQUE, guest_name BIGINT UNIQUE, "
    "map TEXT NOT NULL, turn BIGINT NOT NULL DEFAULT 0, login BIGINT UNIQUE, "
    "resumable BOOLEAN NOT NULL DEFAULT true, terms BYTEA NOT NULL, node BIGINT NOT NULL, "
    "sent TIMESTAMPTZ NOT NULL DEFAULT now())",
    "CREATE INDEX ON players (map, node) WHERE login IS NOT NULL",
    "CREATE TABLE watchers (id BIGINT PRIMARY KEY, login BIGINT NOT NULL UNIQUE, "
    "terms BYTEA NOT NULL, expires TIMESTAMPTZ NOT NULL)",
};

static void clear_standing(tw_standing *standing) {
    free(standing->map);
    tw_login_clear(&standing->terms);
    tw_vec_clear(&standing->body);
    tw_vec_clear(&standing->stubs);
    *standing = (tw_standing){0};
}

void tw_petition_clear(tw_petition *petition) {
    tw_login_clear(&petition->login);
    clear_standing(&petition->standing);
    free(petition->map);
    tw_login_clear(&petition->terms);
}

static tw_status take_secret(void *context, const tw_sql_value *row, tw_error *err) {
    tw_buffer *secret = context;
    if (row[0].bytes.size != secret->count)
        return tw_fail(err, TW_ERR_FORMAT, "the cluster's secret is damaged");
    memcpy(secret->items, row[0].bytes.data, secret->count);
    return TW_OK;
}

tw_status tw_players_join(tw_database *database, tw_player_id last_id, uint8_t *secret, size_t size,
                          tw_error *err) {
    TW_TRY(tw_format_extend(database, "players", schema, TW_COUNT(schema), err));
    return tw_database_run(
        database, err,
        "INSERT INTO admissions VALUES (true, $1, $2) ON CONFLICT (one) "
        "DO UPDATE SET last_id = greatest(admissions.last_id, $2) RETURNING secret",
        {tw_sql_bytes((tw_bytes){secret, size}), tw_sql_integer(last_id)}, take_secret,
        &(tw_buffer){secret, size});
}

tw_status tw_players_reserve(tw_database *database, int64_t *first, tw_error *err) {
    return tw_database_run(
        database, err, "UPDATE admissions SET last_id = last_id + $1 RETURNING last_id - $1 + 1",
        {tw_sql_integer(TW_PLAYERS_ID_BLOCK)}, tw_sql_take_integer, first);
}

static tw_sql_value login_value(tw_login_id login) {
    return tw_sql_integer((int64_t)login);
}

static tw_status take_standing(void *context, const tw_sql_value *row, tw_error *err) {
    (void)err;
    const tw_petitions *petitions = context;
    tw_standing *standing = &petitions->items[row[0].integer - 1]->standing;
    *standing = (tw_standing){.found = true,
                              .id = (tw_player_id)row[1].integer,
                              .turn = row[2].integer,
                              .map = tw_strdup(tw_sql_text_of(row[3])),
                              .has_lease = row[4].integer,
                              .holder = row[5].integer,
                              .login = (tw_login_id)row[6].integer,
                              .resumable = row[7].integer};
    tw_archive terms = tw_archive_reader(row[8].bytes);
    tw_login_archive(&terms, &standing->terms);
    standing->damaged = terms.problem;
    return TW_OK;
}

/* One player's damaged record must not keep the others out. */
static tw_status read_record(tw_database *database, tw_standing *standing, const char *kind,
                             tw_buffer *out, tw_error *err) {
    uint8_t room[8];
    tw_status status = tw_tables_get(
        database, (tw_record_id){"", kind, tw_key_of_number(standing->id, room)}, out, err);
    standing->damaged |= status == TW_ERR_FORMAT;
    return status == TW_ERR_NOT_FOUND || status == TW_ERR_FORMAT ? TW_OK : status;
}

static tw_status read_stubs(tw_database *database, tw_standing *standing, tw_error *err) {
    tw_buffer record = {0};
    tw_status status = read_record(database, standing, "stubs", &record, err);
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&record));
    if (record.count) tw_stubs_archive(&archive, &(tw_player_id){0}, &standing->stubs);
    standing->damaged |= archive.problem != NULL;
    tw_vec_clear(&record);
    return status;
}

/* They may be newer than the row; but only if the row has changed too, and then a claim loses. */
static tw_status read_records(tw_database *database, int64_t session, tw_petition *petition,
                              tw_error *err) {
    tw_standing *standing = &petition->standing;
    bool watches = petition->login.role == TW_ROLE_WATCHER;
    if (!standing->found) standing->id = petition->known_id;
    if (!standing->id || (!watches && standing->holder && standing->holder != session))
        return TW_OK;
    if (petition->login.stub.expires_ms) TW_TRY(read_stubs(database, standing, err));
    return watches ? TW_OK : read_record(database, standing, "body", &standing->body, err);
}

tw_status tw_players_look(tw_database *database, int64_t session, const tw_petitions *petitions,
                          tw_error *err) {
    tw_sql_array accounts = {TW_SQL_TEXT}, logins = {TW_SQL_INTEGER};
    TW_EACH (each, petitions) {
        const tw_login *login = &(*each)->login;
        clear_standing(&(*each)->standing);
        tw_sql_array_add(&accounts, tw_sql_text(login->account));
        tw_sql_array_add(&logins, login_value(login->resumes ? login->resumes : login->id));
    }
    tw_status status = tw_database_run(
        database, err,
        "SELECT place, p.id, turn, p.map, leases.map IS NOT NULL, holder, "
        "coalesce(w.login, p.login), resumable OR w.id IS NOT NULL, coalesce(w.terms, p.terms) "
        "FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY AS asked (account, login, place) "
        "LEFT JOIN watchers w ON w.login = asked.login AND expires > now() "
        "CROSS JOIN LATERAL (SELECT * FROM players WHERE account = asked.account "
        "UNION ALL SELECT * FROM players WHERE login = asked.login "
        "UNION ALL SELECT * FROM players WHERE id = w.id LIMIT 1) p "
        "LEFT JOIN leases ON leases.map = p.map",
        {tw_sql_array_value(&accounts), tw_sql_array_value(&logins)}, take_standing,
        (void *)petitions);
    tw_vec_clear(&accounts.items);
    tw_vec_clear(&logins.items);
    TW_TRY(status);
    TW_EACH (each, petitions) TW_TRY(read_records(database, session, *each, err));
    return TW_OK;
}

typedef struct {
    int64_t session, watch_ms;
} claiming;

static tw_sql_value terms_value(tw_petition *petition, tw_buffer *room) {
    room->count = 0;
    tw_archive archive = tw_archive_writer(room);
    tw_login_archive(&archive, &petition->terms);
    return tw_sql_bytes(tw_buffer_bytes(room));
}

static tw_status take_winner(void *context, const tw_sql_value *row, tw_error *err) {
    (void)err;
    const tw_petitions *petitions = context;
    petitions->items[row[0].integer - 1]->won = true;
    return TW_OK;
}

/* A `turn` below 0 is of a player with no row. A `login` of 0 leaves that as it is, and a `node`
 * below 0 likewise. Of several claims to one row, the first stands for all. */
static const char claim_rows[] =
    "WITH claims AS (SELECT DISTINCT ON (id) * FROM unnest($1::bigint[], $2::bigint[], $3::text[], "
    "$4::text[], $5::bigint[], $6::bytea[], $7::bigint[], $8::text[], $9::bigint[]) WITH "
    "ORDINALITY "
    "AS c (id, turn, old_map, map, login, terms, node, account, guest_name, place) "
    "ORDER BY id, place), "
    "unchanged AS (SELECT c.* FROM claims c, LATERAL (SELECT FROM players WHERE id = c.id "
    "AND turn = c.turn AND map = c.old_map FOR UPDATE SKIP LOCKED) p), "
    "changed AS (UPDATE players p SET turn = p.turn + 1, map = c.map, "
    "login = coalesce(nullif(c.login, 0), p.login), "
    "resumable = resumable OR (c.login <> 0 AND c.login IS DISTINCT FROM p.login), "
    "terms = CASE c.login WHEN 0 THEN p.terms ELSE c.terms END, "
    "node = CASE WHEN c.node < 0 THEN p.node ELSE c.node END, "
    "sent = CASE c.node WHEN 0 THEN now() ELSE sent END "
    "FROM unchanged c WHERE p.id = c.id RETURNING place), "
    "added AS (INSERT INTO players (id, account, guest_name, map, login, terms, node) "
    "SELECT id, nullif(account, ''), nullif(guest_name, 0), map, nullif(login, 0), terms, "
    "greatest(node, 0) FROM claims WHERE turn < 0 ORDER BY account, guest_name "
    "ON CONFLICT DO NOTHING RETURNING id) "
    "SELECT place FROM changed UNION ALL SELECT place FROM added JOIN claims USING (id)";

static void add_claim(tw_sql_array *columns, const claiming *job, tw_petition *petition,
                      tw_buffer *room) {
    const tw_standing *standing = &petition->standing;
    const tw_login *terms = &petition->terms;
    bool plays = petition->kind == TW_CLAIM_PLAY, watches = petition->kind == TW_CLAIM_WATCH;
    bool is_named_guest = !terms->account && terms->name && *terms->name;
    const tw_sql_value row[] = {
        tw_sql_integer(standing->id),
        tw_sql_integer(standing->found ? standing->turn : -1),
        tw_sql_text(standing->map),
        tw_sql_text(watches ? standing->map : petition->map),
        login_value(plays ? terms->id : 0),
        terms_value(petition, room),
        tw_sql_integer(plays     ? job->session
                       : watches ? -1
                                 : 0),
        tw_sql_text(terms->account),
        tw_sql_integer(is_named_guest ? (int64_t)tw_login_name_key(terms->name) : 0)};
    for (size_t i = 0; i < TW_COUNT(row); i++) {
        columns[i].type = row[i].type;
        tw_sql_array_add(&columns[i], row[i]);
    }
}

static tw_status complete_claim(tw_database *database, const claiming *job, tw_petition *petition,
                                tw_buffer *room, tw_error *err) {
    tw_standing *standing = &petition->standing;
    if (petition->kind == TW_CLAIM_WATCH)
        TW_TRY(tw_database_send(database, err,
                                "INSERT INTO watchers VALUES ($1, $2, $3, now() + $4 * interval '1 "
                                "ms') ON CONFLICT (id) "
                                "DO UPDATE SET login = $2, terms = $3, expires = excluded.expires",
                                {tw_sql_integer(standing->id), login_value(petition->terms.id),
                                 terms_value(petition, room), tw_sql_integer(job->watch_ms)}));
    if (!petition->spends) return TW_OK;
    room->count = 0;
    tw_archive archive = tw_archive_writer(room);
    tw_stubs_archive(&archive, &standing->id, &standing->stubs);
    uint8_t key[8];
    return tw_tables_put(database, (tw_record_id){"", "stubs", tw_key_of_number(standing->id, key)},
                         tw_buffer_bytes(room), err);
}

tw_status tw_players_claim(tw_database *database, int64_t session, int64_t watch_ms,
                           const tw_petitions *petitions, tw_error *err) {
    const claiming *job = &(claiming){session, watch_ms};
    tw_sql_array columns[9] = {0};
    tw_buffer room = {0};
    TW_EACH (each, petitions) add_claim(columns, job, *each, &room);
    tw_query query = {claim_rows, .visit = take_winner, .context = (void *)petitions};
    for (size_t i = 0; i < TW_COUNT(columns); i++)
        query.params[i] = tw_sql_array_value(&columns[i]);
    tw_status status = tw_database_query(database, &query, err);
    TW_EACH (each, petitions)
        if (status == TW_OK && (*each)->won)
            status = complete_claim(database, job, *each, &room, err);
    for (size_t i = 0; i < TW_COUNT(columns); i++) tw_vec_clear(&columns[i].items);
    tw_vec_clear(&room);
    return status;
}

static tw_status take_login(void *context, const tw_sql_value *row, tw_error *err) {
    (void)err;
    tw_login_ids *logins = context;
    tw_vec_push(logins, (tw_login_id)row[0].integer);
    return TW_OK;
}

#define IN_GAME "FROM players p WHERE login IS NOT NULL "
#define ON_THE_MAP "SELECT login " IN_GAME "AND p.map = m.map "
#define IS_DUE "AND (node <> 0 OR sent < now() - interval '1 s') "

/* Each part is a range of an index, or a step from one map to the next in it. So the cost grows
 * with the maps, and not with those who are in play. */
tw_status tw_players_find_strays(tw_database *database, int64_t session, int64_t limit,
                                 tw_login_ids *out, tw_error *err) {
    return tw_database_run(
        database, err,
        "WITH RECURSIVE peopled (map) AS (SELECT min(map) " IN_GAME "UNION ALL "
        "SELECT (SELECT min(map) " IN_GAME
        "AND p.map > m.map) FROM peopled m WHERE map IS NOT NULL), "
        "gone AS MATERIALIZED (SELECT map FROM peopled EXCEPT SELECT map FROM leases) "
        "SELECT login FROM leases m, LATERAL ("
        "(" ON_THE_MAP "AND node < $1 " IS_DUE "ORDER BY node LIMIT $2) UNION ALL "
        "(" ON_THE_MAP "AND node > $1 ORDER BY node LIMIT $2)) strays WHERE holder = $1 AND open "
        "UNION ALL SELECT login FROM gone m, LATERAL (" ON_THE_MAP IS_DUE
        "LIMIT $2) strays LIMIT $2",
        {tw_sql_integer(session), tw_sql_integer(limit)}, take_login, out);
}

tw_status tw_players_keep_watching(tw_database *database, const tw_login_ids *logins,
                                   int64_t watch_ms, tw_login_ids *replaced, tw_error *err) {
    tw_sql_array all = {TW_SQL_INTEGER};
    TW_EACH (login, logins) tw_sql_array_add(&all, login_value(*login));
    tw_status status =
        tw_database_run(database, err,
                        "WITH kept AS (UPDATE watchers SET expires = now() + $1 * interval '1 ms' "
                        "WHERE login = ANY ($2::bigint[]) RETURNING login) "
                        "SELECT unnest($2::bigint[]) EXCEPT SELECT login FROM kept",
                        {tw_sql_integer(watch_ms), tw_sql_array_value(&all)}, take_login, replaced);
    tw_vec_clear(&all.items);
    return status;
}
