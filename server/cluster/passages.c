#include "cluster/passages.h"

typedef struct tw_latest_passage {
    tw_player_id player;
    uint64_t commit;
    /* What is yet to be taken. */
    bool changed;
    enum tw_passage_kind kind;
    char *map;
} latest;

typedef struct {
    tw_sql_array players, maps, kinds, ended;
} columns;

void tw_passages_clear(tw_passages *passages) {
    tw_passages_forget(passages, UINT64_MAX);
    tw_vec_clear(&passages->untaken);
    tw_vec_clear(&passages->ended);
}

void tw_passages_add(tw_passages *passages, const tw_passage *passage) {
    latest *last = tw_table_get(&passages->by_player, passage->player);
    if (!last) {
        last = tw_alloc(1, sizeof *last);
        last->player = passage->player;
        tw_table_put(&passages->by_player, last->player, last);
    }
    last->commit = passages->taken + 1;
    if (passage->kind == TW_PASSAGE_QUIT || passage->role == TW_ROLE_WATCHER) {
        if (passage->kind != TW_PASSAGE_SENT) tw_vec_push(&passages->ended, passage->login);
        return;
    }
    if (!last->changed) tw_vec_push(&passages->untaken, last);
    free(last->map);
    *last = (latest){last->player, last->commit, true, passage->kind,
                     tw_strdup(passage->map ? passage->map : "")};
}

/* A guest that leaves is gone for good, even one that was never given a body here. No condition
 * is left that the planner could take for a better way in than the key, which would be quadratic.
 */
static tw_status write_rows(tw_database *database, void *context, tw_error *err) {
    const columns *rows = context;
    if (rows->ended.count)
        TW_TRY(tw_database_send(
            database, err,
            "WITH gone AS (DELETE FROM watchers WHERE login = ANY ($1::bigint[])) "
            "UPDATE players SET resumable = false WHERE login = ANY ($1::bigint[])",
            {tw_sql_array_value(&rows->ended)}));
    if (!rows->players.count) return TW_OK;
    return tw_database_send(
        database, err,
        "WITH c AS (SELECT id, map, kind = $1 AS is_sent, kind = $2 AS has_left "
        "FROM unnest($3::bigint[], $4::text[], $5::bigint[]) AS c (id, map, kind)), "
        "guests AS (DELETE FROM players p USING c WHERE p.id = c.id AND has_left "
        "AND coalesce(account, '') = '' RETURNING p.id), "
        "doomed (s, k, y) AS MATERIALIZED (SELECT '', k, int8send(id) "
        "FROM guests, unnest(ARRAY['body', 'stubs']) k), "
        "theirs AS (DELETE FROM records USING doomed WHERE scope = s AND kind = k AND key = y) "
        "UPDATE players p SET map = coalesce(nullif(c.map, ''), p.map), "
        "login = CASE WHEN NOT has_left THEN login END, "
        "node = CASE WHEN is_sent THEN 0 ELSE node END, "
        "sent = CASE WHEN is_sent THEN now() ELSE sent END "
        "FROM c WHERE p.id = c.id AND NOT (has_left AND account IS NULL)",
        {tw_sql_integer(TW_PASSAGE_SENT), tw_sql_integer(TW_PASSAGE_LEFT),
         tw_sql_array_value(&rows->players), tw_sql_array_value(&rows->maps),
         tw_sql_array_value(&rows->kinds)});
}

static void destroy_columns(void *context, bool written) {
    (void)written;
    columns *rows = context;
    tw_vec_clear(&rows->players.items);
    tw_vec_clear(&rows->maps.items);
    tw_vec_clear(&rows->kinds.items);
    tw_vec_clear(&rows->ended.items);
    free(rows);
}

void tw_passages_take(tw_passages *passages, tw_commit *commit) {
    passages->taken++;
    if (!passages->untaken.count && !passages->ended.count) return;
    columns *rows = tw_alloc(1, sizeof *rows);
    *rows = (columns){{TW_SQL_INTEGER}, {TW_SQL_TEXT}, {TW_SQL_INTEGER}, {TW_SQL_INTEGER}};
    TW_EACH (each, &passages->untaken) {
        tw_sql_array_add(&rows->players, tw_sql_integer((*each)->player));
        tw_sql_array_add(&rows->maps, tw_sql_text((*each)->map));
        tw_sql_array_add(&rows->kinds, tw_sql_integer((*each)->kind));
        (*each)->changed = false;
    }
    TW_EACH (login, &passages->ended)
        tw_sql_array_add(&rows->ended, tw_sql_integer((int64_t)*login));
    passages->untaken.count = passages->ended.count = 0;
    tw_commit_add_step(commit, (tw_step){TW_STEP_AFTER, write_rows, destroy_columns, rows});
}

bool tw_passages_were_saved(const tw_passages *passages, tw_player_id player, uint64_t commits) {
    const latest *last = tw_table_get(&passages->by_player, player);
    return !last || last->commit <= commits;
}

void tw_passages_forget(tw_passages *passages, uint64_t commits) {
    tw_table kept = {0};
    latest *last;
    for (size_t at = 0; (last = tw_table_next(&passages->by_player, &at));) {
        if (last->commit > commits) {
            tw_table_put(&kept, last->player, last);
            continue;
        }
        free(last->map);
        free(last);
    }
    tw_table_clear(&passages->by_player);
    passages->by_player = kept;
}
