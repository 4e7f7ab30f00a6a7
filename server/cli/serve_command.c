#include "app/methods/methods.h"
#include "base/log.h"
#include "cli/command.h"
#include "control/listener.h"
#include "store/place.h"

#include <inttypes.h>
#include <unistd.h>

static void on_signal(uv_signal_t *handle, int number) {
    tw_server *server = handle->data;
    uint32_t drain_s = tw_config_count(server->config, TW_KEY_SHUTDOWN_DRAIN_S);
    if (number == SIGTERM && (drain_s || tw_node_has_peers(server)) && !server->drain.active)
        tw_server_drain(server, drain_s, "");
    else
        uv_stop(handle->loop);
}

static void show_figures(uv_timer_t *timer) {
    const tw_server *server = timer->data;
    tw_reading reading = tw_meter_read(&server->meter);
    tw_log_show_live("%zu players | %.1f ticks/s | tick p50 %.2f ms, p99 %.2f ms | %.1f kB/s out",
                     server->game.realm.players.count, reading.ticks_per_s, reading.p50_ms,
                     reading.p99_ms, reading.bytes_per_s / 1000);
}

static void announce(tw_server *server, const tw_control *control) {
    tw_web_announce(server->web, &server->game);
    if (!server->station) /* A node has done so as it opened each. */
        TW_EACH (world, &server->game.realm.worlds)
            tw_stage_announce(tw_node_atlas(server), *world);
    char *place =
        tw_data_place(server->config) ? tw_place_shown(tw_data_place(server->config)) : NULL;
    if (place)
        tw_log(TW_LOG_INFO, "saving to %s", place);
    else
        tw_log(TW_LOG_INFO, "nothing is saved; to keep the game, add --data FOLDER");
    free(place);
    char address[TW_ADDRESS_TEXT_BYTES];
    tw_web_format_address(tw_health_server(server->health), address);
    if (*address) tw_log(TW_LOG_INFO, "metrics at http://%s/metrics", address);
    tw_address bound = tw_net_address(server->net);
    tw_address_format(&bound, address);
    tw_log(TW_LOG_INFO, "listening on %s for up to %" PRIu32 " clients; control socket %s", address,
           server->net_config.max_connections, tw_control_path(control));
}

/* It goes in the config, so that a recording has it. */
static tw_status draw_id_key(tw_config *config, tw_error *err) {
    if (*tw_config_text(config, TW_KEY_ID_KEY)) return TW_OK;
    uint64_t chance;
    if (uv_random(NULL, NULL, &chance, sizeof chance, 0, NULL)) abort();
    char text[24];
    snprintf(text, sizeof text, "k%016" PRIx64, chance);
    return tw_config_set_text(config, TW_KEY_ID_KEY, text, err);
}

static tw_status serve(tw_config *config, tw_error *err) {
    TW_TRY(draw_id_key(config, err));
    bool logs_json = strcmp(tw_config_text(config, TW_KEY_LOG_FORMAT), "json") == 0;
    tw_log_use_json(logs_json);
    tw_log_never_wait();
    uv_loop_t loop;
    int failure = uv_loop_init(&loop);
    if (failure) return tw_fail(err, TW_ERR_SYSTEM, "cannot start: %s", uv_strerror(failure));
    signal(SIGXFSZ, SIG_IGN); /* A limit on the size of files is then like a full disk. */
    uv_signal_t interrupt, terminate;
    uv_timer_t figures;
    uv_signal_init(&loop, &interrupt);
    uv_signal_init(&loop, &terminate);
    uv_timer_init(&loop, &figures);

    tw_server *server = NULL;
    tw_control *control = NULL;
    tw_status status = tw_server_start(&loop, config, &server, err);
    if (status == TW_OK) {
        interrupt.data = terminate.data = server;
        uv_signal_start(&interrupt, on_signal, SIGINT);
        uv_signal_start(&terminate, on_signal, SIGTERM);
        status = tw_control_start(&loop, tw_config_text(config, TW_KEY_CONTROL), tw_methods(server),
                                  &server->data.ledger, &control, err);
    }
    if (status == TW_OK) {
        tw_server_take_first_tick(server);
        announce(server, control);
        figures.data = server;
        if (isatty(STDERR_FILENO) && !logs_json) uv_timer_start(&figures, show_figures, 1000, 1000);
        tw_supervisor_tell("READY=1");
        uv_run(&loop, UV_RUN_DEFAULT);
        tw_health_note_stop(server->health);
        tw_supervisor_tell("STOPPING=1");
        tw_log(TW_LOG_INFO, "shutting down");
        status = tw_data_save(&server->data, err);
        if (status != TW_OK)
            tw_error_set(err, (tw_place){0}, "the latest changes are lost: %s", err->message);
    }
    tw_control_destroy(control);
    tw_server_destroy(server);
    uv_close((uv_handle_t *)&interrupt, NULL);
    uv_close((uv_handle_t *)&terminate, NULL);
    uv_close((uv_handle_t *)&figures, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return status;
}

static tw_status configure(int argc, char **argv, tw_config *config, tw_error *err) {
    static const struct option options[] = {
        TW_CONFIG_OPTIONS,
        {"listen", required_argument, NULL, TW_OPTION_KEY + TW_KEY_LISTEN},
        {"data", required_argument, NULL, TW_OPTION_KEY + TW_KEY_DATA},
        {"record", required_argument, NULL, TW_OPTION_KEY + TW_KEY_RECORD},
        {"http", required_argument, NULL, TW_OPTION_KEY + TW_KEY_HTTP},
        {"metrics", required_argument, NULL, TW_OPTION_KEY + TW_KEY_METRICS},
        {"control", required_argument, NULL, TW_OPTION_KEY + TW_KEY_CONTROL},
        {0}};
    TW_TRY(tw_command_config(argc, argv, options, config, err));
    json_t *maps = config->values[TW_KEY_MAPS];
    if (optind < argc) json_array_clear(maps);
    for (int i = optind; i < argc; i++) json_array_append_new(maps, json_string_nocheck(argv[i]));
    if (json_array_size(maps)) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "name a map to serve, or a --config that lists one");
}

tw_status tw_command_serve(int argc, char **argv, tw_error *err) {
    tw_config config;
    tw_config_init(&config);
    tw_status status = configure(argc, argv, &config, err);
    if (status == TW_OK) status = serve(&config, err);
    tw_config_clear(&config);
    return status;
}
