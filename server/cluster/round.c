#include "cluster/round.h"

static tw_status write_all(tw_database *database, const void *context, tw_error *err) {
    tw_round *it = *(tw_round *const *)context;
    tw_sql_value session = tw_sql_integer(it->session);
    TW_TRY(tw_database_send(database, err, "SELECT FROM nodes WHERE session = $1 FOR KEY SHARE",
                            {session}));
    if (it->claims.count)
        TW_TRY(tw_players_claim(database, it->session, it->watch_ms, &it->claims, err));
    if (it->watchers.count)
        TW_TRY(tw_players_keep_watching(database, &it->watchers, it->watch_ms,
                                        &it->replaced_watchers, err));
    if (it->reserves) TW_TRY(tw_players_reserve(database, &it->first_id, err));
    return tw_database_send(database, err, "SELECT FROM require_session($1)", {session});
}

tw_status tw_round_run(tw_database *database, void *round, tw_error *err) {
    tw_round *it = round;
    TW_EACH (each, &it->claims) (*each)->won = false;
    if (it->claims.count || it->watchers.count || it->reserves)
        TW_TRY(tw_transact(database, write_all, &it, err));
    it->written = true;
    if (it->looks.count) TW_TRY(tw_players_look(database, it->session, &it->looks, err));
    it->looked = true;
    if (!it->sweeps) return TW_OK;
    return tw_players_find_strays(database, it->session, TW_ROUND_MOST, &it->strays, err);
}

void tw_round_clear(tw_round *round) {
    tw_vec_clear(&round->claims);
    tw_vec_clear(&round->looks);
    tw_vec_clear(&round->watchers);
    tw_vec_clear(&round->strays);
    tw_vec_clear(&round->replaced_watchers);
}
