#include "app/methods.h"

tw_rpc tw_methods(tw_server *server) {
    static const tw_method *const groups[] = {tw_server_methods, tw_player_methods,
                                              tw_entity_methods, tw_tile_methods,
                                              tw_map_methods,    NULL};
    return (tw_rpc){groups, server};
}

tw_status tw_methods_world(const tw_server *server, const json_t *params, tw_world **out,
                           tw_error *err) {
    return tw_realm_find_world(&server->realm, tw_rpc_text(params, "map", NULL), out, err);
}

tw_point tw_methods_position(const tw_world *world, const json_t *params) {
    return tw_map_from_tiles(
        world->map, (tw_pixels){tw_rpc_number(params, "x", 0), tw_rpc_number(params, "y", 0)});
}
