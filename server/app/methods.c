#include "app/methods.h"

tw_rpc tw_methods(tw_server *server) {
    static const tw_method *const groups[] = {tw_server_methods, tw_map_methods, NULL};
    return (tw_rpc){{{groups, server}, {tw_api_groups, server ? &server->game.caller : NULL}}};
}
