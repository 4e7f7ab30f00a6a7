/* What a node's game is told of logins and moves that involve other nodes. */
#include "game/game.h"
#include "game/inputs.h"
#include "realm/travel.h"
#include "realm/watchers.h"

static tw_status run_replace(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result, (void)err;
    tw_game *game = context;
    tw_watchers_replace(&game->realm,
                        (tw_login_id)json_integer_value(json_object_get(params, "login")));
    return TW_OK;
}

static tw_status run_direct(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_game *game = context;
    tw_player *player;
    TW_TRY(
        tw_realm_find_player(&game->realm, (uint64_t)tw_rpc_number(params, "id", 0), &player, err));
    tw_travel_direct(&game->realm, player, tw_rpc_text(params, "map", NULL));
    return TW_OK;
}

const tw_method tw_handoff_inputs[] = {
    {.name = "watcher.replace", .params = {{"login", TW_PARAM_ANY, true}}, .run = run_replace},
    {.name = "trip.direct",
     .params = {{"id", TW_PARAM_INTEGER, true, 1, INT32_MAX},
                {"map", TW_PARAM_TEXT, false, 1, 255}},
     .run = run_direct},
    {0},
};
