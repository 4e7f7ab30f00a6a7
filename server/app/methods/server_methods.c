#include "app/methods/methods.h"
#include "app/node/share.h"
#include "app/print.h"
#include "base/json.h"
#include "base/log.h"
#include "store/place.h"

#include <math.h>

enum { MAX_NOTICES_PER_TICK = 16, USUAL_DRAIN_S = 60 };

static json_t *net_status(const tw_server *server) {
    const tw_net_stats *stats = tw_net_statistics(server->net);
    char address[TW_ADDRESS_TEXT_BYTES];
    tw_address bound = tw_net_address(server->net);
    tw_address_format(&bound, address);
    json_t *drops = json_object();
    for (Tileward__Reason reason = 0; (int)reason < TW_REASON_COUNT; reason++)
        if (stats->drops[reason])
            json_object_set_new(drops, tw_wire_reason_name(reason),
                                json_integer((json_int_t)stats->drops[reason]));
    return json_pack("{s:s, s:I, s:I, s:I, s:b, s:I, s:I, s:I, s:o}", "listen", address,
                     "connections", (json_int_t)stats->connections, "max_connections",
                     (json_int_t)server->net_config.max_connections, "io_threads",
                     (json_int_t)server->net_config.threads, "io_uring", (int)stats->uses_uring,
                     "frames_sent", (json_int_t)stats->frames_sent, "bytes_sent",
                     (json_int_t)stats->bytes_sent, "resyncs", (json_int_t)stats->resyncs, "drops",
                     drops);
}

static json_t *address_of(const tw_http_server *http) {
    char address[TW_ADDRESS_TEXT_BYTES];
    tw_web_format_address(http, address);
    return *address ? json_string(address) : json_null();
}

static json_t *game_status(const tw_game *game) {
    const tw_realm *realm = &game->realm;
    size_t monsters = 0, awake = 0;
    TW_EACH (stage, &game->stages) {
        if (!*stage) continue;
        tw_monster_counts counts = tw_monsters_count((*stage)->world);
        monsters += counts.monsters;
        awake += counts.awake;
    }
    return json_pack(
        "{s:I, s:I, s:I, s:I, s:I, s:I}", "script_errors", (json_int_t)realm->scripts.errors,
        "monsters", (json_int_t)monsters, "monsters_awake", (json_int_t)awake, "guilds",
        (json_int_t)realm->guilds.in_order.count, "instances", (json_int_t)realm->instances.count,
        "last_event", (json_int_t)tw_journal_settled(&realm->journal));
}

static tw_status run_status(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params, (void)err;
    const tw_server *server = context;
    json_t *maps = json_array();
    json_int_t entities = 0, chunks = 0;
    TW_EACH (world, &server->game.realm.worlds) {
        json_array_append_new(maps, json_string((*world)->map->name));
        entities += (*world)->entity_count;
        chunks += (json_int_t)(*world)->chunks.count;
    }
    size_t memory_bytes = 0;
    uv_resident_set_memory(&memory_bytes);
    tw_reading reading = tw_meter_read(&server->meter);
    *result =
        json_pack("{s:I, s:I, s:I, s:o, s:I, s:f, s:{s:f, s:f, s:f}, s:I, s:f, s:f, s:f}",
                  "players", (json_int_t)server->game.realm.players.count, "entities", entities,
                  "tick", (json_int_t)server->game.realm.tick, "maps", maps, "chunks", chunks,
                  "ticks_per_s", tw_print_rounded(reading.ticks_per_s), "tick_ms", "p50",
                  reading.p50_ms, "p99", reading.p99_ms, "max", reading.max_ms, "ticks_missed",
                  (json_int_t)server->pace.missed, "bytes_per_s", round(reading.bytes_per_s),
                  "memory_mb", tw_print_rounded((double)memory_bytes / 1e6), "uptime_s",
                  tw_print_rounded((double)(uv_hrtime() - server->started_ns) / 1e9));
    json_object_update_new(*result, game_status(&server->game));
    json_object_set_new(*result, "load", json_string(tw_load_name(server->governor.load)));
    json_object_update_new(*result, tw_data_status(&server->data));
    if (server->station) json_object_set_new(*result, "cluster", tw_node_status(server));
    if (tw_node_is_out(server)) json_object_set_new(*result, "saving", json_string("failing"));
    if (server->recorder)
        json_object_set_new(*result, "recording", tw_recorder_describe(server->recorder));
    json_object_update_new(*result, net_status(server));
    json_object_set_new(*result, "http", address_of(tw_web_server(server->web)));
    json_object_set_new(*result, "metrics", address_of(tw_health_server(server->health)));
    if (server->drain.active)
        json_object_set_new(*result, "draining_s",
                            json_integer(tw_drain_left_s(&server->drain, uv_hrtime())));
    return TW_OK;
}

static tw_status run_broadcast(void *context, const json_t *params, json_t **result,
                               tw_error *err) {
    tw_server *server = context;
    if (server->notices.count >= MAX_NOTICES_PER_TICK)
        return tw_fail(err, TW_ERR_LIMIT, "a tick carries at most %d broadcasts",
                       MAX_NOTICES_PER_TICK);
    tw_vec_push(&server->notices, tw_strdup(tw_rpc_text(params, "text", "")));
    tw_share_broadcast(server, tw_rpc_text(params, "text", ""));
    *result = json_pack("{s:I}", "players", (json_int_t)server->game.realm.players.count);
    return TW_OK;
}

/* A path need not be UTF-8, as JSON must be. */
static json_t *shown(json_t *value) {
    if (json_is_array(value)) {
        json_t *list = json_array();
        for (size_t i = 0; i < json_array_size(value); i++)
            json_array_append_new(list, shown(json_array_get(value, i)));
        return list;
    }
    return json_is_string(value) ? tw_json_plain(json_string_value(value)) : json_incref(value);
}

static json_t *shown_setting(const tw_config *config, tw_key key) {
    if (key != TW_KEY_DATA) return shown(config->values[key]);
    char *place = tw_place_shown(tw_config_text(config, key));
    json_t *value = tw_json_plain(place);
    free(place);
    return value;
}

static tw_status run_config_get(void *context, const json_t *params, json_t **result,
                                tw_error *err) {
    const tw_config *config = ((tw_server *)context)->config;
    const char *name = tw_rpc_text(params, "key", NULL);
    if (name) {
        tw_key key;
        TW_TRY(tw_config_find(name, &key, err));
        *result = shown_setting(config, key);
        return TW_OK;
    }
    *result = json_object();
    for (tw_key key = 0; key < TW_KEY_COUNT; key++)
        json_object_set_new(*result, tw_config_name(key), shown_setting(config, key));
    return TW_OK;
}

static tw_status run_config_set(void *context, const json_t *params, json_t **result,
                                tw_error *err) {
    (void)result;
    tw_key key;
    TW_TRY(tw_config_find(tw_rpc_text(params, "key", ""), &key, err));
    if (!tw_config_is_live(key))
        return tw_fail(err, TW_ERR_UNSUPPORTED, "%s changes only with a restart",
                       tw_config_name(key));
    return tw_config_set(((tw_server *)context)->config, key, json_object_get(params, "value"),
                         err);
}

static tw_status run_shutdown(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params, (void)result, (void)err;
    uv_stop(((tw_server *)context)->timer.loop);
    return TW_OK;
}

static tw_status run_drain(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)err;
    tw_server *server = context;
    tw_server_drain(server, (uint32_t)tw_rpc_number(params, "seconds", USUAL_DRAIN_S),
                    tw_rpc_text(params, "text", ""));
    *result = json_pack("{s:I}", "players", (json_int_t)server->game.realm.players.count);
    return TW_OK;
}

static tw_status run_drain_cancel(void *context, const json_t *params, json_t **result,
                                  tw_error *err) {
    (void)params, (void)result;
    tw_server *server = context;
    if (!server->drain.active) return tw_fail(err, TW_ERR_NOT_FOUND, "the server is not draining");
    server->drain = (tw_drain){0};
    tw_server_publish_sample(server);
    tw_vec_push(&server->notices, tw_strdup("The server is not stopping after all."));
    tw_log(TW_LOG_INFO, "the drain is cancelled");
    return TW_OK;
}

static tw_status run_help(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_rpc rpc = tw_methods(context);
    const char *name = tw_rpc_text(params, "method", NULL);
    const tw_method *only = NULL;
    if (name) TW_TRY(tw_rpc_find(&rpc, name, &only, err));
    *result = tw_rpc_describe(&rpc, only);
    return TW_OK;
}

const tw_method tw_server_methods[] = {
    {.name = "status",
     .summary = "Counts, totals, and rates and tick times over the last ten seconds.",
     .example = "",
     .effect = TW_READS,
     .run = run_status},
    {.name = "broadcast",
     .summary = "Show a notice to every player.",
     .example = "text=\"Restarting in five minutes\"",
     .params = {{"text", TW_PARAM_TEXT, true, 0, 1000, "The notice."}},
     .effect = TW_OPERATES,
     .run = run_broadcast},
    {.name = "config.get",
     .summary = "One setting's value, or an object of them all.",
     .example = "key=tick.rate",
     .params = {{"key", TW_PARAM_TEXT, false, 0, 255, "The setting."}},
     .effect = TW_READS,
     .run = run_config_get},
    {.name = "config.set",
     .summary = "Change a setting that can change while running. The config file is not touched.",
     .example = "key=lod.delay_ms value=100",
     .params = {{"key", TW_PARAM_TEXT, true, 0, 255, "The setting."},
                {"value", TW_PARAM_ANY, true, 0, 0, "Its new value."}},
     .effect = TW_OPERATES,
     .run = run_config_set},
    {.name = "drain",
     .summary = "Refuse joins and warn players; then shut down, once they have gone or time is up. "
                "A [cluster](cluster.md)'s node first hands over the maps that others can take.",
     .example = "seconds=300 text=\"Back in a few minutes.\"",
     .params = {{"seconds", TW_PARAM_INTEGER, false, 0, 86400, "The longest wait. 60 by default."},
                {"text", TW_PARAM_TEXT, false, 0, TW_DRAIN_MAX_TEXT_BYTES,
                 "Added to each warning."}},
     .effect = TW_OPERATES,
     .run = run_drain},
    {.name = "drain.cancel",
     .summary = "Call off a drain, and tell the players.",
     .example = "",
     .effect = TW_OPERATES,
     .run = run_drain_cancel},
    {.name = "shutdown",
     .summary = "Save, say goodbye to every player, and exit.",
     .example = "",
     .effect = TW_OPERATES,
     .run = run_shutdown},
    {.name = "help",
     .summary = "Describe the methods.",
     .example = "method=tile.set",
     .params = {{"method", TW_PARAM_TEXT, false, 0, 255, "Just this one."}},
     .effect = TW_READS,
     .run = run_help},
    {0},
};
