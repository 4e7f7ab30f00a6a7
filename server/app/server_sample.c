#include "app/server.h"

#include "app/node/station.h"
#include "realm/instance.h"

static void add_stage(tw_sample *sample, const tw_realm *realm, const tw_stage *stage) {
    const tw_world *world = stage->world;
    /* Instances come and go under ever new names, each of which would be a new series. */
    const tw_instance *instance = tw_instance_named(realm, world->map->name);
    tw_map_sample *map = tw_sample_map(sample, instance ? instance->of : world->map->name);
    map->instances += instance != NULL;
    map->players += world->avatars.count;
    map->entities += world->entity_count;
    map->monsters += tw_monsters_count(world).monsters;
    map->chunks += world->chunks.count;
    if (!stage->rules) return;
    tw_rules_stats rules = tw_rules_statistics(stage->rules);
    map->script_bytes += rules.memory_bytes;
    map->waiting_hooks += rules.waiting;
}

static void add_net(tw_sample *sample, const tw_net_stats *stats) {
    sample->connections = stats->connections;
    sample->stalled = stats->stalled;
    sample->backlog_bytes = stats->backlog_bytes;
    sample->frames_sent = stats->frames_sent;
    sample->bytes_sent = stats->bytes_sent;
    sample->bytes_received = stats->bytes_received;
    sample->resyncs = stats->resyncs;
    for (size_t i = 0; i < TW_REASON_COUNT; i++) sample->drops[i] = stats->drops[i];
}

static void add_data(tw_sample *sample, const tw_data *data) {
    const tw_store_state *state = tw_store_status(data->store);
    sample->saving_fails = data->ledger.failure != NULL;
    sample->save_failures = state->failures;
    sample->bytes_saved = state->written_bytes;
    sample->unsaved_ns = uv_hrtime() - data->saved_ns;
}

static void add_cluster(tw_sample *sample, const tw_server *server) {
    const struct tw_station *station = server->station;
    const tw_cluster_view *view = tw_cluster_state(station->cluster);
    sample->out_of_cluster = tw_node_is_out(server);
    sample->sessions_lost = station->sessions_lost;
    sample->renewal_age_ns = uv_hrtime() - view->renewed_ns;
    sample->nodes = view->directory.nodes.count;
    sample->differing_maps = json_object_size(station->differences);
    TW_EACH (lease, &view->directory.leases) {
        sample->leases += lease->holder == view->directory.self;
        sample->waiting_maps += !lease->open && !lease->orphaned;
        sample->orphaned_maps += lease->orphaned;
    }
}

void tw_server_publish_sample(tw_server *server) {
    const tw_realm *realm = &server->game.realm;
    tw_sample sample = {.draining = server->drain.active,
                        .ticks = server->tick_times,
                        .tick_rate = server->pace.rate,
                        .ticks_missed = server->pace.missed,
                        .load = server->governor.load,
                        .players = realm->players.count,
                        .max_connections = server->net_config.max_connections,
                        .script_ns = realm->scripts.time_ns,
                        .script_errors = realm->scripts.errors,
                        .commits = server->commit_times};
    add_net(&sample, tw_net_statistics(server->net));
    if (server->data.store) add_data(&sample, &server->data);
    if (server->station) add_cluster(&sample, server);
    TW_EACH (stage, &server->game.stages)
        if (*stage) add_stage(&sample, realm, *stage);
    tw_health_publish(server->health, &sample);
    server->sampled_ns = uv_hrtime();
}
