#include "api/api.h"

#define PLAYER_PARAM TW_ID_PARAM("id", true, "The player, from `player.list`.")

static tw_status find_player(const tw_caller *server, const json_t *params, tw_player **out,
                             tw_error *err) {
    return tw_realm_find_player(server->realm, (uint64_t)tw_rpc_number(params, "id", 0), out, err);
}

static int compare_ids(const void *a, const void *b) {
    uint64_t left = (*(tw_player *const *)a)->id, right = (*(tw_player *const *)b)->id;
    return (left > right) - (left < right);
}

static json_t *describe(const tw_player *player) {
    const tw_world *world = player->world;
    const tw_entity *entity = tw_avatar_entity(world, player->avatar);
    tw_pixels at = tw_map_to_tiles(world->map, entity->body.position);
    return json_pack("{s:I, s:s, s:s, s:f, s:f, s:I, s:I}", "id", (json_int_t)player->id, "name",
                     entity->name, "map", world->map->name, "x", at.x, "y", at.y, "entity",
                     (json_int_t)entity->id, "audience",
                     (json_int_t)player->avatar->interest.audience);
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    const tw_caller *server = context;
    tw_world *only = NULL;
    if (tw_rpc_text(params, "map", NULL)) TW_TRY(tw_api_world(server, params, &only, err));
    TW_VEC(tw_player *) players = {0};
    TW_EACH (player, &server->realm->seats)
        if (*player && (!only || (*player)->world == only)) tw_vec_push(&players, *player);
    tw_vec_sort(&players, compare_ids);
    *result = json_array();
    TW_EACH (player, &players) json_array_append_new(*result, describe(*player));
    tw_vec_clear(&players);
    return TW_OK;
}

static tw_status run_teleport(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_player *player;
    TW_TRY(find_player(context, params, &player, err));
    return tw_entity_teleport(player->world, tw_avatar_entity(player->world, player->avatar),
                              tw_api_position(player->world, params), err);
}

const tw_method tw_player_methods[] = {
    {.name = "player.list",
     .summary = "The players, in the order that they joined.",
     .example = "",
     .params = {{"map", TW_PARAM_TEXT, false, 0, 255, "Only those on this map."}},
     .run = run_list},
    {.name = "player.teleport",
     .summary = "Put a player elsewhere on its map, standing still. Refused if a wall is there.",
     .example = "id=1 x=3.5 y=2.5",
     .params = {PLAYER_PARAM, TW_POSITION_PARAMS},
     .run = run_teleport},
    {0},
};
