#include "api/player_methods.h"

#define PLAYER_PARAM TW_PLAYER_PARAM("player", true)

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_player *player;
    TW_TRY(tw_api_player(context, params, "player", &player, err));
    const tw_camera *camera = &player->avatar->camera;
    *result = tw_api_point(player->world, tw_camera_focus(player->world, player->avatar));
    json_object_update_new(*result, json_pack("{s:b, s:i, s:b}", "free", camera->free, "span",
                                              tw_camera_span(player->world, camera), "zoomed_out",
                                              camera->zoomed_out));
    return TW_OK;
}

static tw_status run_move(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_player *player;
    TW_TRY(tw_api_player(context, params, "player", &player, err));
    bool placed = tw_rpc_has(params, "x");
    if (placed != tw_rpc_has(params, "y"))
        return tw_fail(err, TW_ERR_ARGUMENT, "give both x and y, or neither");
    if (!placed && player->avatar->commander)
        return tw_fail(err, TW_ERR_ARGUMENT, "give x and y: the player has no body to go back to");
    tw_point at = tw_api_position(player->world, params);
    tw_camera_put(player->world, player->avatar, placed ? &at : NULL);
    return TW_OK;
}

static tw_status run_grant(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_player *player;
    TW_TRY(tw_api_player(context, params, "player", &player, err));
    tw_camera_grant(player->world, player->avatar, tw_rpc_flag(params, "free", true));
    return TW_OK;
}

const tw_method tw_camera_methods[] = {
    {.name = "camera.get",
     .summary = "Where a player is looking, and how many chunks across it sees.",
     .example = "player=1",
     .returns = "{x: number, y: number, free: boolean, span: integer, zoomed_out: boolean}",
     .effect = TW_READS,
     .params = {PLAYER_PARAM},
     .run = run_get},
    {.name = "camera.move",
     .summary = "Zoom a player's camera in on a place at once, or send it back to the body.",
     .example = "player=1 x=4.5 y=4.5",
     .params = {PLAYER_PARAM, TW_COORDINATE_PARAM("x", false, "The place, in tiles."),
                TW_COORDINATE_PARAM("y", false, "Likewise.")},
     .run = run_move},
    {.name = "camera.grant",
     .summary = "Let a player who has a body move its camera, for as long as it is on this map.",
     .example = "player=1",
     .params = {PLAYER_PARAM, {"free", TW_PARAM_BOOL, false, 0, 0, "False takes that back."}},
     .run = run_grant},
    {0},
};
