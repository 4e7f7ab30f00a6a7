/* A running server: the realm, ticked on a loop between the game port and its clients. Control
 * methods run on the same loop, between ticks, and may use all that is here. */
#pragma once
#include "api/api.h"
#include "app/config.h"
#include "app/governor.h"
#include "app/meter.h"
#include "app/pace.h"
#include "app/stage.h"
#include "net/net.h"
#include "realm/realm.h"

typedef struct {
    tw_config *config;
    tw_realm realm;
    tw_caller caller;          /* The operator. */
    TW_VEC(tw_stage *) stages; /* By their sections in a batch; NULL where there is none. */
    tw_net *net;
    tw_net_config net_config;
    TW_VEC(char *) notices; /* For the next tick. */

    uint64_t tick, started_ns;
    tw_pace pace;
    tw_governor governor;
    tw_meter meter;
    uv_timer_t timer;
} tw_server;

/* Loads the maps, opens the port and starts ticking. `config` must outlive the server. The loop
 * must run once more after a failure, as after tw_server_destroy. */
tw_status tw_server_start(uv_loop_t *loop, tw_config *config, tw_server **out, tw_error *err);

/* Says Goodbye to every client. */
void tw_server_destroy(tw_server *server);

/* Removes the player at once, and tells its client why. */
void tw_server_kick(tw_server *server, tw_player *player, const char *text);

/* Puts a world that has never stepped in play, by these settings. Takes it over, even on failure.
 */
tw_status tw_server_add_world(tw_server *server, const tw_config *config, tw_world *world,
                              tw_error *err);

/* Disconnects its players and destroys it. */
void tw_server_remove_world(tw_server *server, tw_world *world);

tw_stage *tw_server_stage(const tw_server *server, const tw_world *world);

/* Runs slow work on another thread, and goes on ticking until it is done. The loop does not run
 * meanwhile, so no other method can change a map, and the work may read any. */
tw_status tw_server_keep_ticking(tw_server *server, tw_status (*work)(void *context, tw_error *err),
                                 void *context, tw_error *err);
