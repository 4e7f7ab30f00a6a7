#include "api/player_methods.h"
#include "realm/chat.h"

enum { MAX_DATA_BYTES = 16384, WORK_PER_MESSAGE = 200 };

static tw_status run_send(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_caller *caller = context;
    const char *name = tw_rpc_text(params, "name", "");
    const json_t *data = tw_rpc_has(params, "data") ? json_object_get(params, "data") : NULL;
    size_t bytes = data ? json_dumpb(data, NULL, 0, TW_POST_JSON_FLAGS) : 0;
    uint64_t work = WORK_PER_MESSAGE + 2 * bytes;
    caller->work += work;
    if (bytes > MAX_DATA_BYTES)
        return tw_fail(err, TW_ERR_LIMIT, "a message's data may take %d bytes as JSON, not %zu",
                       MAX_DATA_BYTES, bytes);
    if (tw_rpc_has(params, "player") + tw_rpc_has(params, "guild") + tw_rpc_has(params, "near") > 1)
        return tw_fail(err, TW_ERR_ARGUMENT, "give only one of player, guild and near");

    tw_recipients to = {0};
    if (tw_rpc_has(params, "guild")) {
        TW_TRY(tw_api_guild(caller, params, "guild", &to.guild, err));
        caller->work += work * caller->realm->worlds.count;
        tw_chat_send_guild(caller->realm, to.guild, name, data);
        return TW_OK;
    }
    tw_world *world;
    if (tw_rpc_has(params, "player")) {
        tw_player *player;
        TW_TRY(tw_api_player(caller, params, "player", &player, err));
        world = player->world;
        to.avatar = player->avatar;
    } else {
        TW_TRY(tw_api_world(caller, params, &world, err));
    }
    if (tw_rpc_has(params, "near")) {
        tw_entity *near;
        TW_TRY(tw_entity_find(world, (tw_entity_id)tw_rpc_number(params, "near", 0), &near, err));
        to.near = near;
    }
    tw_post_custom(world, to, name, data);
    return TW_OK;
}

const tw_method tw_message_methods[] = {
    {.name = "message.send",
     .summary = "Send a game's own message to the clients on a map, or to some of them.",
     .example = "name=score data=12 player=1",
     .params = {TW_MAP_PARAM,
                TW_NAME_PARAM("name", true, "What clients know it by."),
                {"data", TW_PARAM_ANY, false, 0, 0, "Any plain data, up to 16 kB as JSON."},
                TW_ID_PARAM("player", false, "Only to this player."),
                TW_NAME_PARAM("guild", false, "Only to this guild, on every map."),
                TW_ID_PARAM("near", false, "Only to those who see this entity.")},
     .run = run_send},
    {0},
};
