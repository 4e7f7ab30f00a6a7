/* The control methods that rules do not have, by subject. Their context is the tw_server. */
#pragma once
#include "app/server.h"

extern const tw_method tw_server_methods[], tw_map_methods[], tw_data_methods[],
    tw_record_methods[], tw_cluster_methods[], tw_rules_methods[];

/* The part of `status` that is about a node's place in its cluster. The caller owns it. */
json_t *tw_node_status(const tw_server *server);

/* What map.unload does to a map or an instance that no node can run. It ticks meanwhile. */
tw_status tw_node_drop_orphan(tw_server *server, const tw_lease *lease, bool forget, tw_error *err);

/* What map.load does on a node: adds the map to the cluster's, and ticks until it is open here. */
tw_status tw_node_load_map(tw_server *server, const json_t *params, tw_world **out, tw_error *err);

/* The part of `status` that is about saving. The caller owns it. */
json_t *tw_data_status(const tw_data *data);

/* Those and the API's. `server` may be NULL, to look at the rows without calling any. */
tw_rpc tw_methods(tw_server *server);
