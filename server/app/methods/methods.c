#include "app/methods/methods.h"

#include "game/added_methods.h"

static void record(void *server, const tw_method *method, const json_t *params, tw_status status) {
    if (status != TW_NOT_YET)
        tw_recorder_note_call(((tw_server *)server)->recorder, method, params, status);
}

tw_rpc tw_methods(tw_server *server) {
    static const tw_method *const groups[] = {
        tw_server_methods,  tw_data_methods,  tw_record_methods, tw_map_methods,
        tw_cluster_methods, tw_rules_methods, tw_auth_methods,   NULL};
    if (!server) return (tw_rpc){{{groups}, {tw_api_groups}, {tw_api_operator_groups}}};
    return (tw_rpc){{{groups, server},
                     {tw_api_groups, &server->game.caller},
                     {tw_api_operator_groups, &server->game.caller}},
                    {&server->game, tw_game_list_added, tw_game_run_added},
                    .witness = {server, record}};
}
