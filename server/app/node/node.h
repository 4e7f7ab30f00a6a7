/* A server as one node of a cluster: joining it, taking and handing over maps, and starting afresh
 * when its session is lost. Its other parts join in through app/node/parts.h. */
#pragma once
#include "app/node/parts.h"
#include "world/contact/link.h"

/* For the server. Each but the first does nothing on a server that is no node. */

/* Once the ports are open: reads the config's maps, and joins. The game must be empty. */
tw_status tw_node_start(tw_server *server, tw_error *err);

/* Then ticks until the node has opened its share of the free maps. Fails if one will not open. */
tw_status tw_node_take_share(tw_server *server, tw_error *err);

/* The first tells clients where to go, and frees the maps for others. It needs the net. The second
 * comes last. */
void tw_node_stop(tw_server *server);
void tw_node_destroy(tw_server *server);

/* Call before each tick, and before tw_data_tend, and do neither if this is false. It is where the
 * game is thrown away and read again, unless a slow call is under way. */
bool tw_node_may_go_on(tw_server *server);

void tw_node_before_tick(tw_server *server);

/* Whether it is a node that has no session, or is about to have none. */
bool tw_node_is_out(const tw_server *server);

/* Whether it is in a cluster with another node; and whether it is draining, and has maps that are
 * still on their way to those. */
bool tw_node_has_peers(const tw_server *server);
bool tw_node_is_handing_over(const tw_server *server);

/* For parts and methods. */

/* NULL unless the server is a node that has a session. It changes only just before `surveyed`. */
const tw_directory *tw_node_directory(const tw_server *server);

/* Has the directory read again now. It is anyway, twice a second and whenever a lease changes. */
void tw_node_survey(tw_server *server);

/* The maps that a portal may lead to. On a node they are as their files had them, and are no part
 * of the game. It lasts until the next tick. */
tw_atlas tw_node_atlas(tw_server *server);

/* Runs a row of game/inputs.h, between ticks, and records that. Takes over `params`. */
tw_status tw_node_input(tw_server *server, const char *name, json_t *params, tw_error *err);

/* Gives up the session as if it had lapsed, before the next tick or commit, and joins afresh. */
void tw_node_resign(tw_server *server, const char *why);

/* Call after a map's rules have been read again, or its file, whose tw_map_fingerprint is then at
 * `map_hash`; so that other nodes follow. */
void tw_node_note_reload(tw_server *server, const tw_world *world, const uint64_t *map_hash);
