#include "api/player_methods.h"

#include "realm/travel.h"

enum { WORK_PER_SEAT = 5, WORK_PER_PLAYER = 200 };

#define PLAYER_PARAM TW_PLAYER_PARAM("id", true)

tw_status tw_api_player(const tw_caller *caller, const json_t *params, const char *name,
                        tw_player **out, tw_error *err) {
    return tw_realm_find_player(caller->realm, (uint64_t)tw_rpc_number(params, name, 0), out, err);
}

tw_status tw_api_member(const tw_caller *caller, const json_t *params, const char *name,
                        tw_player_id *out, tw_error *err) {
    const tw_account *account =
        tw_accounts_get(&caller->realm->accounts, (uint64_t)tw_rpc_number(params, name, 0));
    tw_player *guest = NULL;
    if (!account) TW_TRY(tw_api_player(caller, params, name, &guest, err));
    *out = account ? account->id : guest->id;
    return TW_OK;
}

static json_t *true_or_absent(bool holds) {
    return holds ? json_true() : NULL;
}

static json_t *describe_offline(const tw_realm *realm, const tw_account *account) {
    return json_pack("{s:I, s:s, s:s, s:s*, s:o*, s:b}", "id", (json_int_t)account->id, "name",
                     account->name, "account", account->key, "guild",
                     tw_guilds_name(&realm->guilds, account->guild), "muted",
                     true_or_absent(realm->time_ms < account->muted_until_ms),
                     realm->roster.shared ? "absent" : "offline", true);
}

json_t *tw_api_describe_member(tw_caller *caller, tw_player_id id) {
    const tw_realm *realm = caller->realm;
    caller->work += WORK_PER_PLAYER;
    const tw_player *player = tw_table_get(&realm->players, id);
    if (!player) return describe_offline(realm, tw_accounts_get(&realm->accounts, id));
    const tw_map *map = player->world->map;
    const tw_entity *body = tw_player_body(player);
    tw_pixels at = tw_map_to_tiles(map, body->body.position);
    char address[TW_RANGE_TEXT_BYTES];
    if (!caller->world) tw_range_format((tw_range){player->host, TW_HOST_BITS}, address);
    return json_pack(
        "{s:I, s:s, s:s*, s:s*, s:s, s:f, s:f, s:I, s:s*, s:o*, s:o*, s:s*}", "id", (json_int_t)id,
        "name", body->name, "account", tw_player_account(player), "role",
        player->role ? tw_role_name(player->role) : NULL, "map", map->name, "x", at.x, "y", at.y,
        "entity", (json_int_t)body->id, "guild", tw_guilds_name(&realm->guilds, player->guild),
        "muted", true_or_absent(realm->tick < player->muted_until_tick), "away",
        true_or_absent(tw_player_is_away(player)), "address", caller->world ? NULL : address);
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *only = NULL;
    if (caller->world || tw_rpc_has(params, "map"))
        TW_TRY(tw_api_world(caller, params, &only, err));
    caller->work += caller->realm->players.count * WORK_PER_SEAT;
    tw_players players =
        tw_realm_page_players(caller->realm, only, (uint64_t)tw_rpc_number(params, "after", 0),
                              (size_t)tw_rpc_number(params, "limit", UINT32_MAX));
    *result = json_array();
    TW_EACH (player, &players)
        json_array_append_new(*result, tw_api_describe_member(caller, (*player)->id));
    tw_vec_clear(&players);
    return TW_OK;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_player *player;
    TW_TRY(tw_api_player(context, params, "id", &player, err));
    *result = tw_api_describe_member(context, player->id);
    return TW_OK;
}

static tw_status run_find(void *context, const json_t *params, json_t **result, tw_error *err) {
    const tw_caller *caller = context;
    const char *key = tw_rpc_text(params, "account", NULL);
    if (tw_rpc_has(params, "id") == (key != NULL))
        return tw_fail(err, TW_ERR_ARGUMENT, "give either id or account");
    const tw_account *account = key ? tw_accounts_find(&caller->realm->accounts, key) : NULL;
    if (key && !account)
        return tw_fail(err, TW_ERR_NOT_FOUND, "the account \"%s\" has never logged in", key);
    tw_player_id id = account ? account->id : 0;
    if (!account) TW_TRY(tw_api_member(caller, params, "id", &id, err));
    *result = tw_api_describe_member(context, id);
    return TW_OK;
}

static tw_status run_teleport(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_player *player;
    TW_TRY(tw_api_player(context, params, "id", &player, err));
    return tw_entity_teleport(player->world, tw_player_body(player),
                              tw_api_position(player->world, params), err);
}

static tw_status run_move(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    const tw_caller *caller = context;
    tw_player *player;
    TW_TRY(tw_api_player(caller, params, "id", &player, err));
    tw_destination to = {.map = tw_rpc_text(params, "to", player->world->map->name),
                         .object = tw_rpc_text(params, "object", NULL),
                         .placed = tw_rpc_has(params, "x"),
                         .tiles = {tw_rpc_number(params, "x", 0), tw_rpc_number(params, "y", 0)}};
    if (to.placed != tw_rpc_has(params, "y") || (to.placed && to.object))
        return tw_fail(err, TW_ERR_ARGUMENT, "give an object, or both x and y, or none of them");
    return caller->world ? tw_travel_plan_move(caller->realm, player, &to, err)
                         : tw_travel_move(caller->realm, player, &to, err);
}

static tw_status run_kick(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    const tw_caller *caller = context;
    tw_player *player;
    TW_TRY(tw_api_player(caller, params, "id", &player, err));
    if (caller->world)
        tw_travel_plan_kick(caller->realm, player,
                            tw_rpc_text(params, "reason", "kicked by the game's rules"));
    else
        tw_realm_kick(caller->realm, player,
                      tw_rpc_text(params, "reason", "kicked by an operator"));
    return TW_OK;
}

const tw_method tw_player_methods[] = {
    {.name = "player.list",
     .summary = "The players in play, by id. Rules get those on their own map.",
     .example = "",
     .returns = TW_PLAYER_TYPE "[]",
     .effect = TW_READS,
     .params = {{"map", TW_PARAM_TEXT, false, 0, 255, "Only those on this map."},
                TW_ID_PARAM("after", false, "Only those with a greater id, for the next page."),
                {"limit", TW_PARAM_INTEGER, false, 1, UINT32_MAX, "How many. By default, all."}},
     .run = run_list},
    {.name = "player.get",
     .summary = "One player, on whichever map it is.",
     .example = "id=1",
     .returns = TW_PLAYER_TYPE,
     .effect = TW_READS,
     .params = {PLAYER_PARAM},
     .run = run_get},
    {.name = "player.find",
     .summary = "A player, or one with an account who is offline.",
     .example = "id=1",
     .returns = TW_MEMBER_TYPE,
     .effect = TW_READS,
     .params = {TW_PLAYER_PARAM("id", false), TW_ACCOUNT_PARAM("Or its account.")},
     .run = run_find},
    {.name = "player.teleport",
     .summary = "Put a player elsewhere on its map, standing still. Refused if a wall is there.",
     .example = "id=1 x=3.5 y=2.5",
     .params = {PLAYER_PARAM, TW_POSITION_PARAMS},
     .run = run_teleport},
    {.name = "player.move",
     .summary = "Send a player to an object, a position or the spawn of any map, or as near as "
                "there is room. Rules' moves happen after the step.",
     .example = "id=1 x=4.5 y=4.5",
     .params = {PLAYER_PARAM,
                {"to", TW_PARAM_TEXT, false, 1, 255, "The map or instance. By default, its own."},
                {"object", TW_PARAM_TEXT, false, 1, 255, "The name of an object there."},
                TW_COORDINATE_PARAM("x", false, "A position there, in tiles."),
                TW_COORDINATE_PARAM("y", false, "Likewise.")},
     .run = run_move},
    {.name = "player.kick",
     .summary = "Disconnect a player. Rules' kicks happen after the step.",
     .example = "id=1 reason=\"Be nice\"",
     .params = {PLAYER_PARAM, {"reason", TW_PARAM_TEXT, false, 0, 500, "Shown to the player."}},
     .run = run_kick},
    {0},
};
