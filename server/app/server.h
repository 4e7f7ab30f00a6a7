/* A running server: the game, ticked on a loop between the game port and its clients. Control
 * methods run on the same loop, between ticks, and may use all that is here. */
#pragma once
#include "app/admission.h"
#include "app/chores.h"
#include "app/data.h"
#include "app/dispatch.h"
#include "app/drain.h"
#include "app/governor.h"
#include "app/health.h"
#include "app/meter.h"
#include "app/node/node.h"
#include "app/pace.h"
#include "app/supervisor.h"
#include "app/web.h"
#include "game/game.h"
#include "net/net.h"
#include "recording/recorder.h"

struct tw_server {
    tw_config *config;
    tw_game game;
    tw_data data;
    tw_admission admission;
    tw_dispatch dispatch;
    tw_chores chores;
    tw_recorder *recorder; /* NULL unless it is recording. */
    tw_net *net;
    tw_net_config net_config;
    tw_web *web;
    TW_VEC(char *) notices; /* For the next tick. */

    /* Each is NULL unless the server is a node of a cluster. See app/node/node.h. */
    struct tw_station *station;
    struct tw_lobby *handoff;
    struct tw_share *share;

    int slow_calls; /* Those that are ticking it from within. No map of theirs may be closed. */
    uint64_t started_ns;
    tw_pace pace;
    tw_governor governor;
    tw_meter meter;
    tw_drain drain;

    tw_health *health;
    tw_watchdog watchdog;
    tw_durations tick_times, commit_times;
    uint64_t timed_bytes; /* Those of the commits in commit_times. */
    uint64_t sampled_ns;

    uv_timer_t timer;
    uv_prepare_t before_sleep; /* So that all the calls of a turn share one commit. */
    uv_async_t store_news;
    int open_handles;
};

/* Loads the maps, opens the port and starts ticking. `config` must outlive the server. The loop
 * must run once more after a failure, as after tw_server_destroy. */
tw_status tw_server_start(uv_loop_t *loop, tw_config *config, tw_server **out, tw_error *err);

/* Gives the server an empty game, at its start or once the last has been cleared. */
void tw_server_init_game(tw_server *server);

/* Says Goodbye to every client. It saves nothing: see tw_data_save. */
void tw_server_destroy(tw_server *server);

/* Refuses joins and warns players, and stops the loop once they have gone or the time is up. It
 * replaces a drain that is under way. */
void tw_server_drain(tw_server *server, uint32_t seconds, const char *text);

/* A restored game works out its chunks, sight and roads on its first tick, which is therefore long.
 * This takes it before the loop runs, and starts the clock after it. A node has ticked already. */
void tw_server_take_first_tick(tw_server *server);

/* Brings what the operator's port says up to date. Ticks do so a few times a second. */
void tw_server_publish_sample(tw_server *server);

/* Takes a tick if one is due, from within a method that works on the game in slices. The loop does
 * not run, so no other method is called. */
void tw_server_let_tick(tw_server *server);

/* Likewise ticks until `is_done`, the time is up, or a node has lost its session. */
void tw_server_tick_until(tw_server *server, bool (*is_done)(const tw_server *server),
                          uint64_t patience_ns);
