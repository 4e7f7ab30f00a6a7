#include "app/server.h"

#include "app/methods/methods.h"
#include "base/log.h"
#include "base/time.h"
#include "config/settings.h"
#include "store/place.h"
#include "world/route.h"

#include <inttypes.h>
#include <time.h>

enum {
    /* With an I/O thread this many batches behind, ticks wait for it, so no queue can grow. */
    MAX_LAG_TICKS = 3,
    PAUSED_MS = 50,
    SAMPLE_EVERY_NS = 200 * TW_NS_PER_MS,
};

static bool is_login(const tw_event *event) {
    return event->kind == TW_EVENT_JOIN || event->kind == TW_EVENT_TICKET;
}

static bool record_and_apply(void *context, const tw_event *event) {
    tw_server *server = context;
    tw_recorder_note_event(server->recorder, event);
    return tw_game_apply(&server->game, event);
}

static void apply(void *context, const tw_event *event) {
    tw_server *server = context;
    /* Neither the game nor a recording hears of these logins, so their tickets are not spent. */
    if (is_login(event) && tw_node_is_out(server)) {
        tw_net_dismiss(server->net, event->seat, TILEWARD__REASON__REASON_UNAVAILABLE,
                       "this node has lost touch with the cluster");
    } else if (is_login(event) && !event->login.resumes && server->drain.active) {
        tw_net_dismiss(server->net, event->seat, TILEWARD__REASON__REASON_SHUTDOWN,
                       "the server is about to stop");
    } else if (event->kind == TW_EVENT_ORDER) {
        tw_dispatch_add(&server->dispatch, server->net, event);
    } else {
        record_and_apply(server, event);
    }
}

static uint64_t saved_tick(const tw_server *server) {
    return server->data.store ? server->data.saved.tick : UINT64_MAX;
}

static void admit(tw_server *server) {
    tw_data *data = &server->data;
    tw_admission_run(&server->admission, server->net, saved_tick(server), apply, server);
    tw_dispatch_run(&server->dispatch, server->game.realm.tick + 1, record_and_apply, server);
    data->ledger.awaited |= tw_admission_awaits_commit(&server->admission, saved_tick(server)) ||
                            tw_dispatch_awaits_commit(&server->dispatch, data->taken.tick);
}

static void forget_notices(tw_server *server) {
    TW_EACH (notice, &server->notices) free(*notice);
    tw_vec_clear(&server->notices);
}

static tw_batch *step(tw_server *server) {
    const tw_config *config = server->config;
    tw_node_before_tick(server);
    admit(server);
    tw_batch *batch = tw_batch_create(
        server->game.realm.tick + 1, tw_units_of_size(tw_config_number(config, TW_KEY_LOD_NEAR)),
        tw_governor_delay_ms(&server->governor, tw_config_count(config, TW_KEY_LOD_DELAY)) *
            server->pace.rate / 1000);
    tw_recorder_catch_up(server->recorder);
    tw_game_step(&server->game, tw_time_now_ms(), batch);
    tw_web_update(server->web, &server->game);
    tw_recorder_note_step(server->recorder);
    tw_data_tick(&server->data);
    server->data.ledger.resumptions++;
    char warning[TW_DRAIN_NOTICE_BYTES];
    if (!tw_node_is_handing_over(server) && tw_drain_warn(&server->drain, uv_hrtime(), warning))
        tw_vec_push(&server->notices, tw_strdup(warning));
    tw_batch_add_notices(batch, server->notices.items, server->notices.count);
    forget_notices(server);
    return batch;
}

static void govern(tw_server *server, uint64_t now_ns) {
    tw_governor *governor = &server->governor;
    tw_load before = governor->load;
    uint64_t late_ms = (now_ns - tw_pace_due_ns(&server->pace)) / TW_NS_PER_MS;
    bool behind = tw_net_lag(server->net) > 0 || late_ms * server->pace.rate > 1000;
    if (!tw_config_flag(server->config, TW_KEY_SHED_LOAD) ||
        !tw_governor_note(governor, now_ns, behind))
        return;
    tw_net_hold_joins(server->net, governor->load >= TW_LOAD_NO_JOINS);
    bool worse = governor->load > before;
    tw_log(worse ? TW_LOG_WARNING : TW_LOG_INFO, "the server is %s; load is now %s",
           worse ? "not keeping up" : "recovering", tw_load_name(governor->load));
}

/* What follows each tick, and goes on while the game is paused. A restart would be no cure for
 * that, and would lose what is unsaved. */
static void keep_house(tw_server *server, uint64_t now_ns) {
    if (now_ns - server->sampled_ns >= SAMPLE_EVERY_NS) tw_server_publish_sample(server);
    tw_health_note_tick(server->health, now_ns);
    tw_watchdog_feed(&server->watchdog, now_ns);
    tw_log_tend();
    if (!tw_node_is_handing_over(server) &&
        tw_drain_is_over(&server->drain, now_ns, server->game.realm.players.count))
        uv_stop(server->timer.loop);
}

static void note_tick(tw_server *server, uint64_t start_ns, uint64_t end_ns) {
    tw_meter_add_tick(&server->meter, start_ns, end_ns, tw_net_statistics(server->net)->bytes_sent);
    tw_durations_add(&server->tick_times, end_ns - start_ns);
    tw_net_note_tick(server->net, (end_ns - start_ns) / 1000,
                     (uint32_t)server->game.realm.players.count);
    keep_house(server, end_ns);
}

static void tend_data(tw_server *server) {
    tw_data *data = &server->data;
    if (!tw_node_may_go_on(server)) return;
    tw_data_tend(data);
    tw_dispatch_confirm(&server->dispatch, server->net, saved_tick(server));
    /* An idle game's commits are empty, and would hide how long real ones take. */
    uint64_t written_bytes = data->store ? tw_store_status(data->store)->written_bytes : 0;
    if (written_bytes == server->timed_bytes) return;
    server->timed_bytes = written_bytes;
    if (written_bytes) tw_durations_add(&server->commit_times, uv_hrtime() - data->saved_ns);
}

/* Takes a tick if one is due, and returns how many milliseconds to wait before trying again. */
static uint64_t tick_if_due(tw_server *server) {
    bool may_tick = tw_node_may_go_on(server);
    uint64_t start_ns = uv_hrtime();
    if (server->data.is_full) {
        keep_house(server, start_ns);
        tend_data(server);
        return PAUSED_MS;
    }
    if (may_tick && start_ns >= tw_pace_due_ns(&server->pace) &&
        tw_net_lag(server->net) < MAX_LAG_TICKS) {
        govern(server, start_ns);
        tw_pace_take(&server->pace, start_ns);
        tw_batch *batch = step(server);
        note_tick(server, start_ns, uv_hrtime());
        tw_net_publish(server->net, batch, tw_pace_due_ns(&server->pace));
        tw_batch_release(batch);
    }
    tend_data(server);
    /* At least a millisecond, or a server that is behind would never get to its other work. */
    uint64_t now_ns = uv_hrtime(), due_ns = tw_pace_due_ns(&server->pace);
    return (TW_MAX(due_ns, now_ns) - now_ns) / TW_NS_PER_MS + 1;
}

static void on_timer(uv_timer_t *timer) {
    uint64_t wait_ms = tick_if_due(timer->data);
    uv_update_time(timer->loop);
    uv_timer_start(timer, on_timer, wait_ms, 0);
}

static void on_store_news(uv_async_t *handle) {
    tend_data(handle->data);
}

static void on_before_sleep(uv_prepare_t *handle) {
    tw_server *server = handle->data;
    tw_chores_tidy(&server->chores);
    tw_recorder_catch_up(server->recorder);
    tend_data(server);
}

void tw_server_let_tick(tw_server *server) {
    server->slow_calls++;
    tick_if_due(server);
    server->slow_calls--;
}

void tw_server_tick_until(tw_server *server, bool (*is_done)(const tw_server *server),
                          uint64_t patience_ns) {
    uint64_t end_ns = uv_hrtime() + patience_ns;
    server->slow_calls++;
    for (; !is_done(server) && !tw_node_is_out(server) && uv_hrtime() < end_ns; uv_sleep(1))
        tick_if_due(server);
    server->slow_calls--;
    uv_timer_start(&server->timer, on_timer, 0, 0);
}

void tw_server_drain(tw_server *server, uint32_t seconds, const char *text) {
    server->drain = tw_drain_begin(uv_hrtime(), seconds, text);
    tw_server_publish_sample(server);
    tw_log(TW_LOG_INFO, "draining for up to %" PRIu32 " s", seconds);
}

static tw_status open_up(tw_server *server, tw_error *err) {
    uint64_t open_files_limit = tw_sockets_prepare();
    TW_TRY(tw_health_start(server->config, &server->health, err));
    const char *listen = tw_config_text(server->config, TW_KEY_LISTEN);
    tw_address address;
    TW_TRY(tw_address_parse(listen, &address, err));
    TW_TRY(tw_admission_open(&server->admission, server->config, &address, &server->game, err));
    const char *place = tw_data_place(server->config);
    bool is_node = place && tw_place_is_shared(place);
    if (is_node)
        tw_data_init(&server->data, &server->game);
    else
        TW_TRY(
            tw_data_open(&server->data, &server->game, server->config, &server->store_news, err));
    server->net_config = tw_settings_net(server->config, open_files_limit);
    server->net_config.door = server->admission.door;
    uv_loop_t *loop = server->timer.loop;
    TW_TRY(tw_net_start(loop, &address, &server->net_config, &server->net, err));
    TW_TRY(tw_web_start(server->config, server->net, loop, &server->web, err));
    server->started_ns = uv_hrtime();
    server->pace = (tw_pace){.start_ns = server->started_ns, .rate = server->net_config.tick_rate};
    server->watchdog = tw_watchdog_from_environment();
    server->governor.rate = server->pace.rate;
    return is_node ? tw_node_start(server, err) : TW_OK;
}

static void destroy_world(void *world) {
    tw_world_destroy(world);
}

static void dispose_of_world(void *chores, tw_world *world) {
    tw_chores_dispose(chores, destroy_world, world);
}

void tw_server_init_game(tw_server *server) {
    tw_game *game = &server->game;
    tw_game_init(game, server->config, tw_methods(NULL), tw_time_now_ms());
    game->disposer.context = &server->chores;
    game->disposer.dispose = dispose_of_world;
    game->caller.may_wait = true;
}

tw_status tw_server_start(uv_loop_t *loop, tw_config *config, tw_server **out, tw_error *err) {
    tw_server *server = tw_alloc(1, sizeof *server);
    server->config = config;
    server->chores = (tw_chores){loop, &server->data.ledger};
    tw_server_init_game(server);
    uv_timer_init(loop, &server->timer);
    uv_prepare_init(loop, &server->before_sleep);
    if (uv_async_init(loop, &server->store_news, on_store_news)) abort();
    server->timer.data = server->before_sleep.data = server->store_news.data = server;
    server->open_handles = 3;
    tw_status status = open_up(server, err);
    const char *record = tw_config_text(config, TW_KEY_RECORD);
    if (status == TW_OK && *record)
        status = tw_recorder_start(record, &server->game, config, &server->recorder, err);
    if (status == TW_OK) status = tw_node_take_share(server, err);
    if (status != TW_OK) {
        tw_server_destroy(server);
        return status;
    }
    TW_EACH (world, &server->game.realm.worlds) tw_routes_prepare(*world);
    if (!server->station) server->pace.start_ns = uv_hrtime();
    uv_timer_start(&server->timer, on_timer, 0, 0);
    uv_prepare_start(&server->before_sleep, on_before_sleep);
    *out = server;
    return TW_OK;
}

void tw_server_take_first_tick(tw_server *server) {
    if (server->station) return;
    tw_batch *batch = step(server);
    server->pace.start_ns = uv_hrtime();
    tw_pace_take(&server->pace, server->pace.start_ns);
    tw_server_publish_sample(server);
    tw_health_note_tick(server->health, server->pace.start_ns);
    tw_net_publish(server->net, batch, tw_pace_due_ns(&server->pace));
    tw_batch_release(batch);
}

static void on_closed(uv_handle_t *handle) {
    tw_server *server = handle->data;
    if (--server->open_handles == 0) free(server);
}

void tw_server_destroy(tw_server *server) {
    if (!server) return;
    tw_dispatch_confirm(&server->dispatch, server->net, saved_tick(server));
    tw_chores_clear(&server->chores);
    tw_node_stop(server);
    tw_web_destroy(server->web);
    tw_dispatch_clear(&server->dispatch);
    tw_net_destroy(server->net);
    tw_recorder_note_end(server->recorder);
    tw_error err;
    if (tw_recorder_stop(server->recorder, &err) != TW_OK) tw_log(TW_LOG_ERROR, "%s", err.message);
    tw_admission_close(&server->admission);
    tw_game_clear(&server->game);
    tw_data_close(&server->data);
    tw_node_destroy(server);
    tw_health_destroy(server->health);
    forget_notices(server);
    uv_close((uv_handle_t *)&server->before_sleep, on_closed);
    uv_close((uv_handle_t *)&server->store_news, on_closed);
    uv_close((uv_handle_t *)&server->timer, on_closed);
}
