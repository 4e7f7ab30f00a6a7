#include "api/player_methods.h"
#include "world/fog/fog.h"

#include <math.h>

static tw_status read_audience(const tw_caller *caller, const json_t *params, tw_audience *out,
                               tw_error *err) {
    tw_guild_id guild;
    TW_TRY(tw_api_guild(caller, params, "guild", &guild, err));
    if (tw_rpc_has(params, "player") == (guild != 0))
        return tw_fail(err, TW_ERR_ARGUMENT, "give either guild or player");
    if (guild) {
        *out = guild;
        return TW_OK;
    }
    tw_player *player;
    TW_TRY(tw_api_player(caller, params, "player", &player, err));
    *out = player->guild ? player->guild : tw_audience_of_player(player->id);
    return TW_OK;
}

static tw_status run_sees(void *context, const json_t *params, json_t **result, tw_error *err) {
    bool by_id = tw_rpc_has(params, "id");
    if (tw_rpc_has(params, "x") == by_id || tw_rpc_has(params, "y") == by_id)
        return tw_fail(err, TW_ERR_ARGUMENT, "give either x and y, or id");
    tw_audience audience = TW_EVERYONE;
    TW_TRY(read_audience(context, params, &audience, err));
    tw_world *world;
    if (by_id) {
        tw_entity *entity;
        TW_TRY(tw_api_entity(context, params, &world, &entity, err));
        *result = json_boolean(tw_fog_sees_entity(world, audience, entity));
        return TW_OK;
    }
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_point cell = {(int32_t)floor(tw_rpc_number(params, "x", 0)),
                     (int32_t)floor(tw_rpc_number(params, "y", 0))};
    *result = json_boolean(tw_fog_sees(world, audience, cell));
    return TW_OK;
}

const tw_method tw_fog_methods[] = {
    {.name = "fog.sees",
     .summary = "Whether a guild or a player sees a cell, or an entity.",
     .example = "player=1 x=3 y=4",
     .returns = "boolean",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_NAME_PARAM("guild", false, "The guild that looks."),
                TW_ID_PARAM("player", false, "Or a player, who sees what its guild does."),
                TW_COORDINATE_PARAM("x", false, "The cell's column, as Tiled shows it."),
                TW_COORDINATE_PARAM("y", false, "Its row."),
                TW_ID_PARAM("id", false, "Or an entity, which may be hidden or on the march.")},
     .run = run_sees},
    {0},
};
