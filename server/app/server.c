#include "app/server.h"

#include "app/settings.h"
#include "base/log.h"

enum {
    NS_PER_MS = 1000000,
    /* With an I/O thread this many batches behind, ticks wait for it, so no queue can grow. */
    MAX_LAG_TICKS = 3,
};

static tw_stage **place_of(const tw_server *server, const tw_world *world) {
    tw_stage **stage = server->stages.items;
    while (!*stage || (*stage)->world != world) stage++;
    return stage;
}

tw_stage *tw_server_stage(const tw_server *server, const tw_world *world) {
    return *place_of(server, world);
}

static tw_status seat_player(tw_server *server, const tw_event *event, tw_error *err) {
    tw_realm *realm = &server->realm;
    tw_world *world = *event->map || !realm->worlds.count ? NULL : realm->worlds.items[0];
    if (!world) TW_TRY(tw_realm_find_world(realm, event->map, &world, err));
    return tw_realm_join(realm, event->seat, world, event->name, err);
}

static void join(tw_server *server, const tw_event *event) {
    tw_error err;
    tw_status status = seat_player(server, event, &err);
    if (status == TW_OK) return;
    tw_net_dismiss(server->net, event->seat,
                   status == TW_ERR_LIMIT ? TILEWARD__REASON__REASON_FULL
                                          : TILEWARD__REASON__REASON_REFUSED,
                   err.message);
}

static void apply(tw_server *server, const tw_event *event) {
    if (event->kind == TW_EVENT_JOIN) join(server, event);
    tw_player *player = tw_realm_seated(&server->realm, event->seat);
    if (!player) return; /* It was refused or kicked, and its I/O thread did not know yet. */
    switch (event->kind) {
    case TW_EVENT_JOIN: break;
    case TW_EVENT_INPUT: tw_avatar_input(player->world, player->avatar, event->input); break;
    case TW_EVENT_SILENCE: tw_avatar_halt(player->world, player->avatar); break;
    case TW_EVENT_CHECK: tw_avatar_request_check(player->avatar); break;
    case TW_EVENT_RESYNC: tw_avatar_resync(player->world, player->avatar); break;
    case TW_EVENT_LEAVE: tw_realm_leave(&server->realm, player); break;
    }
}

static void forget_notices(tw_server *server) {
    TW_EACH (notice, &server->notices) free(*notice);
    tw_vec_clear(&server->notices);
}

static tw_batch *step(tw_server *server) {
    const tw_config *config = server->config;
    const tw_events *events = tw_net_take_events(server->net);
    TW_EACH (event, events) apply(server, event);

    tw_batch *batch = tw_batch_create(
        ++server->tick, tw_units_of_size(tw_config_number(config, TW_KEY_LOD_NEAR)),
        tw_governor_delay_ms(&server->governor, tw_config_count(config, TW_KEY_LOD_DELAY)) *
            server->pace.rate / 1000);
    for (uint32_t i = 0; i < server->stages.count; i++) {
        const tw_stage *stage = server->stages.items[i];
        if (!stage) continue;
        tw_world_step(stage->world);
        tw_encoder_run(stage->encoder, batch, i);
    }
    tw_batch_add_notices(batch, server->notices.items, server->notices.count);
    forget_notices(server);
    return batch;
}

static void govern(tw_server *server, uint64_t now_ns) {
    tw_governor *governor = &server->governor;
    tw_load before = governor->load;
    uint64_t late_ms = (now_ns - tw_pace_due_ns(&server->pace)) / NS_PER_MS;
    bool behind = tw_net_lag(server->net) > 0 || late_ms * server->pace.rate > 1000;
    if (!tw_config_flag(server->config, TW_KEY_SHED_LOAD) ||
        !tw_governor_note(governor, now_ns, behind))
        return;
    tw_net_hold_joins(server->net, governor->load >= TW_LOAD_NO_JOINS);
    bool worse = governor->load > before;
    tw_log(worse ? TW_LOG_WARNING : TW_LOG_INFO, "the server is %s; load is now %s",
           worse ? "not keeping up" : "recovering", tw_load_name(governor->load));
}

/* Takes a tick if one is due, and returns how many milliseconds to wait before trying again. */
static uint64_t tick_if_due(tw_server *server) {
    uint64_t start_ns = uv_hrtime();
    if (start_ns >= tw_pace_due_ns(&server->pace) && tw_net_lag(server->net) < MAX_LAG_TICKS) {
        govern(server, start_ns);
        tw_pace_take(&server->pace, start_ns);
        tw_batch *batch = step(server);
        tw_meter_add_tick(&server->meter, start_ns, uv_hrtime(),
                          tw_net_statistics(server->net)->bytes_sent);
        tw_net_publish(server->net, batch, tw_pace_due_ns(&server->pace));
        tw_batch_release(batch);
    }
    /* At least a millisecond, or a server that is behind would never get to its other work. */
    uint64_t now_ns = uv_hrtime(), due_ns = tw_pace_due_ns(&server->pace);
    return (TW_MAX(due_ns, now_ns) - now_ns) / NS_PER_MS + 1;
}

static void on_timer(uv_timer_t *timer) {
    uint64_t wait_ms = tick_if_due(timer->data);
    uv_update_time(timer->loop);
    uv_timer_start(timer, on_timer, wait_ms, 0);
}

typedef struct {
    tw_status (*work)(void *context, tw_error *err);
    void *context;
    tw_error *err;
    tw_status status;
    atomic_bool done;
} errand;

static void run_errand(void *context) {
    errand *job = context;
    job->status = job->work(job->context, job->err);
    job->done = true;
}

tw_status tw_server_keep_ticking(tw_server *server, tw_status (*work)(void *context, tw_error *err),
                                 void *context, tw_error *err) {
    errand job = {.work = work, .context = context, .err = err};
    uv_thread_t thread;
    int failure = uv_thread_create(&thread, run_errand, &job);
    if (failure)
        return tw_fail(err, TW_ERR_SYSTEM, "cannot start a thread: %s", uv_strerror(failure));
    for (; !job.done; uv_sleep(1)) tick_if_due(server);
    uv_thread_join(&thread);
    uv_timer_start(&server->timer, on_timer, 0, 0);
    return job.status;
}

tw_status tw_server_add_world(tw_server *server, const tw_config *config, tw_world *world,
                              tw_error *err) {
    TW_TRY(tw_realm_add_world(&server->realm, world, err));
    world->tick = server->tick;
    size_t section = 0;
    while (section < server->stages.count && server->stages.items[section]) section++;
    tw_vec_extend(&server->stages, section + 1);
    server->stages.items[section] = tw_stage_create(config, world);
    return TW_OK;
}

void tw_server_remove_world(tw_server *server, tw_world *world) {
    while (world->avatars.count)
        tw_server_kick(server, tw_realm_seated(&server->realm, world->avatars.items[0]->seat),
                       "the map was unloaded");
    tw_stage **stage = place_of(server, world);
    tw_stage_destroy(*stage);
    *stage = NULL;
    tw_realm_remove_world(&server->realm, world);
}

static tw_status load_maps(tw_server *server, tw_error *err) {
    const json_t *paths = server->config->values[TW_KEY_MAPS];
    for (size_t i = 0; i < json_array_size(paths); i++) {
        tw_world *world;
        TW_TRY(tw_stage_read(server->config, json_string_value(json_array_get(paths, i)), NULL,
                             &world, err));
        TW_TRY(tw_server_add_world(server, server->config, world, err));
    }
    return TW_OK;
}

static tw_status open_up(tw_server *server, tw_error *err) {
    const char *listen = tw_config_text(server->config, TW_KEY_LISTEN);
    tw_address address;
    TW_TRY(tw_address_parse(listen, &address, err));
    if (!tw_address_is_loopback(&address) && !tw_config_flag(server->config, TW_KEY_AUTH_GUESTS))
        return tw_fail(err, TW_ERR_UNSUPPORTED,
                       "%s is not loopback, and anyone who reaches it could join; "
                       "to allow that, add --set auth.guests=true",
                       listen);
    TW_TRY(load_maps(server, err));
    server->net_config = tw_settings_net(server->config, tw_sockets_prepare());
    return tw_net_start(server->timer.loop, &address, &server->net_config, &server->net, err);
}

tw_status tw_server_start(uv_loop_t *loop, tw_config *config, tw_server **out, tw_error *err) {
    tw_server *server = tw_alloc(1, sizeof *server);
    server->config = config;
    server->caller.realm = &server->realm;
    uv_timer_init(loop, &server->timer);
    server->timer.data = server;
    tw_status status = open_up(server, err);
    if (status != TW_OK) {
        tw_server_destroy(server);
        return status;
    }
    server->started_ns = uv_hrtime();
    server->pace = (tw_pace){.start_ns = server->started_ns, .rate = server->net_config.tick_rate};
    server->governor.rate = server->pace.rate;
    uv_timer_start(&server->timer, on_timer, 0, 0);
    *out = server;
    return TW_OK;
}

static void on_closed(uv_handle_t *timer) {
    free(timer->data);
}

void tw_server_destroy(tw_server *server) {
    if (!server) return;
    tw_net_destroy(server->net);
    TW_EACH (stage, &server->stages) tw_stage_destroy(*stage);
    tw_vec_clear(&server->stages);
    tw_realm_clear(&server->realm);
    forget_notices(server);
    uv_close((uv_handle_t *)&server->timer, on_closed);
}

void tw_server_kick(tw_server *server, tw_player *player, const char *text) {
    tw_net_dismiss(server->net, player->avatar->seat, TILEWARD__REASON__REASON_KICKED, text);
    tw_realm_leave(&server->realm, player);
}
