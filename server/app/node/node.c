#include "app/node/node.h"

#include "app/node/handoff.h"
#include "app/node/opening.h"
#include "app/node/share.h"
#include "app/node/station.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time.h"
#include "game/inputs.h"
#include "world/keeping.h"

#include <assert.h>
#include <inttypes.h>

enum { MAX_NAME_BYTES = 255, NAMESAKE_PAUSE_MS = 200, FAILING_LEASES = 3 };

static const uint64_t LONGEST_HANDOVER_NS = 60 * TW_NS_PER_S,
                      LONGEST_FIRST_WAIT_NS = 60 * TW_NS_PER_S;

const tw_directory *tw_node_directory(const tw_server *server) {
    const struct tw_station *station = server->station;
    return station && station->joined ? &tw_cluster_state(station->cluster)->directory : NULL;
}

void tw_node_survey(tw_server *server) {
    tw_cluster_survey(server->station->cluster);
}

tw_atlas tw_node_atlas(tw_server *server) {
    const tw_directory *directory = tw_node_directory(server);
    const tw_realm *realm = &server->game.realm;
    return directory ? tw_library_atlas(&server->station->library, directory)
                     : (tw_atlas){realm->worlds.items, realm->worlds.count};
}

tw_status tw_node_input(tw_server *server, const char *name, json_t *params, tw_error *err) {
    tw_rpc rpc = {{{tw_input_groups, &server->game}}};
    const tw_method *row;
    json_t *result = NULL;
    tw_status status = tw_rpc_find(&rpc, name, &row, err);
    if (status == TW_OK) {
        status = tw_rpc_run(&rpc, row, params, &result, err);
        tw_recorder_note_call(server->recorder, row, params, status);
    }
    json_decref(result);
    json_decref(params);
    return status;
}

void tw_node_tell(tw_server *server, const char *name, json_t *params) {
    tw_status status = tw_node_input(server, name, params, &(tw_error){0});
    assert(status == TW_OK);
    (void)status;
}

void tw_node_resign(tw_server *server, const char *why) {
    tw_error *trouble = &server->station->trouble;
    if (!*trouble->message) tw_error_set(trouble, (tw_place){0}, "%s", why);
}

bool tw_node_is_out(const tw_server *server) {
    return server->station && *server->station->trouble.message;
}

bool tw_node_has_peers(const tw_server *server) {
    const tw_directory *directory = tw_node_directory(server);
    return directory && directory->nodes.count > 1;
}

bool tw_node_is_handing_over(const tw_server *server) {
    return server->drain.active && tw_node_has_peers(server) &&
           (server->station->handing_over || tw_handoff_is_busy(server)) &&
           uv_hrtime() - server->drain.start_ns < LONGEST_HANDOVER_NS;
}

void tw_node_note_reload(tw_server *server, const tw_world *world, const uint64_t *map_hash) {
    if (server->station) tw_tenure_note_reload(&server->station->tenure, world, map_hash);
}

static uint32_t tick_rate(const tw_server *server) {
    return tw_config_count(server->config, TW_KEY_TICK_RATE);
}

uint64_t tw_station_tick(const tw_server *server, uint64_t now_ns) {
    int64_t run_ns = (int64_t)now_ns - tw_cluster_state(server->station->cluster)->clock_zero_ns;
    return tw_ticks_from_microseconds((uint64_t)TW_MAX(run_ns, 0) / TW_NS_PER_US,
                                      tick_rate(server));
}

static uint64_t next_tick_due_ns(const tw_server *server) {
    uint64_t run_us = tw_ticks_to_microseconds(server->game.realm.tick + 1, tick_rate(server));
    return (uint64_t)tw_cluster_state(server->station->cluster)->clock_zero_ns +
           run_us * TW_NS_PER_US;
}

static void follow_survey(tw_server *server) {
    struct tw_station *station = server->station;
    station->has_news = true;
    tw_pace_steer(&server->pace, next_tick_due_ns(server));
    tw_library_tend(&station->library, tw_node_directory(server), true);
    tw_tenure_follow(&station->tenure);
    tw_web_meet(server->web, tw_node_directory(server));
    TW_EACH_PART(part, surveyed)(*part)->surveyed(server);
    tw_station_answer_moves(server, false);
}

static void on_polled(void *context) {
    tw_server *server = context;
    struct tw_station *station = server->station;
    tw_cluster_report(station->cluster, server->drain.active,
                      (uint32_t)server->game.realm.players.count);
    station->has_news |= tw_library_tend(&station->library, tw_node_directory(server), false);
    tw_tenure_tend(&station->tenure);
    tw_station_steer(server);
    TW_EACH_PART(part, tend)(*part)->tend(server);
}

static void on_take(void *context, tw_commit *commit) {
    tw_server *server = context;
    if (tw_tenure_take(&server->station->tenure, commit)) tw_share_note_leases(server);
    TW_EACH_PART(part, take)(*part)->take(server, commit);
}

static void on_written(void *context) {
    tw_server *server = context;
    tw_tenure_written(&server->station->tenure);
    TW_EACH_PART(part, written)(*part)->written(server);
}

void tw_node_before_tick(tw_server *server) {
    if (!tw_node_directory(server)) return;
    TW_EACH_PART(part, before_tick)(*part)->before_tick(server);
}

/* A session of the same name may be this node's own, from before a crash; unless it is renewed. */
static tw_status join_after_namesake(struct tw_station *station, const tw_candidate *candidate,
                                     tw_entrance *out, tw_error *err) {
    for (int64_t expires_us = 0;; expires_us = out->namesake_expires_us) {
        *out = (tw_entrance){0};
        tw_status status = tw_cluster_join(station->cluster, candidate, out, err);
        bool is_renewed = expires_us && out->namesake_expires_us > expires_us;
        if (status != TW_ERR_BLOCKED || out->session || is_renewed) return status;
        if (!expires_us)
            tw_log(TW_LOG_INFO, "waiting for the session of the last node named %s to end",
                   station->name);
        uv_sleep(NAMESAKE_PAUSE_MS);
    }
}

/* The config's maps join the cluster's only at the start, so an outage undoes no map.unload. */
static tw_status begin_session(tw_server *server, bool is_start, tw_entrance *out, tw_error *err) {
    struct tw_station *station = server->station;
    const tw_realm *realm = &server->game.realm;
    json_t *maps = json_array(), *offers = tw_station_offers(station), *path;
    const char *name;
    if (is_start)
        json_object_foreach (station->library.paths, name, path)
            json_array_append_new(maps, json_string(name));
    tw_candidate candidate = {station->name,
                              station->address,
                              station->websocket,
                              tw_store_identity(server->data.store),
                              tw_config_count(server->config, TW_KEY_CLUSTER_LEASE_MS),
                              maps,
                              offers,
                              tw_ticks_to_microseconds(realm->tick, tick_rate(server)),
                              realm->last_instance_number};
    tw_status status = is_start ? join_after_namesake(station, &candidate, out, err)
                                : tw_cluster_join(station->cluster, &candidate, out, err);
    json_decref(maps);
    json_decref(offers);
    return status;
}

static tw_status join(tw_server *server, bool is_start, tw_error *err) {
    struct tw_station *station = server->station;
    tw_game *game = &server->game;
    TW_TRY(tw_data_connect(&server->data, server->config, &server->store_news, err));
    server->data.node = (tw_data_node){server, on_polled, on_take, on_written};
    game->realm.roster = (tw_roster){.shared = true, .tick_rate = tick_rate(server)};
    TW_EACH_PART(part, prepare) TW_TRY((*part)->prepare(server, err));
    TW_TRY(tw_saver_create(&game->realm, server->data.store, tick_rate(server), &game->saver, err));
    tw_entrance entrance = {0};
    TW_TRY(begin_session(server, is_start, &entrance, err));

    station->joined = station->awaits_maps = true;
    station->joined_ns = uv_hrtime();
    station->trouble = (tw_error){0};
    station->reserved = entrance.last_instance_number + 1;
    game->realm.tick = tw_station_tick(server, station->joined_ns);
    server->pace = (tw_pace){next_tick_due_ns(server), tick_rate(server),
                             .missed = server->pace.missed, .keeps_time = true};
    tw_recorder_note_checkpoint(server->recorder);
    TW_EACH_PART(part, join) TW_TRY((*part)->join(server, err));
    tw_recorder_note_checkpoint(server->recorder);
    tw_log(TW_LOG_INFO, "joined the cluster as node %s, one of %zu", station->name,
           tw_node_directory(server)->nodes.count);
    if (!tw_cluster_lapse(station->cluster, uv_hrtime())) follow_survey(server);
    return TW_OK;
}

/* Leaves an empty game, which goes on ticking so that clients and operators get answers. */
static void throw_game_away(tw_server *server) {
    struct tw_station *station = server->station;
    tw_game *game = &server->game;
    tw_send_away(server, NULL, "this node has lost touch with the cluster");
    tw_net_send_answers(server->net);
    TW_EACH_PART(part, leave)(*part)->leave(server);
    tw_station_answer_moves(server, true);
    station->joined = false;
    tw_cluster_resign(station->cluster);
    tw_dispatch_clear(&server->dispatch);

    uint64_t tick = game->realm.tick;
    tw_game_clear(game);
    tw_server_init_game(server);
    game->realm.tick = tick;
    tw_web_update(server->web, game);
    tw_data_abandon(&server->data, station->trouble.message);
    tw_tenure_clear(&station->tenure);
    server->pace.keeps_time = false;
    tw_recorder_note_checkpoint(server->recorder);
    tw_server_publish_sample(server);
}

static void rejoin(tw_server *server) {
    struct tw_station *station = server->station;
    tw_error err;
    tw_health_note_tick(server->health, 0); /* It is loading, as at its start. */
    if (join(server, false, &err) == TW_OK) return;
    if (strcmp(err.message, station->trouble.message) != 0)
        tw_log(TW_LOG_ERROR, "this node cannot join the cluster, and will try until it can: %s",
               err.message);
    station->trouble = err;
    throw_game_away(server);
}

/* A database may renew a session and yet take no commit, as when its disk is full. Meanwhile nobody
 * can change nodes, and what is unsaved piles up. */
static const char *find_lapse(tw_server *server) {
    struct tw_station *station = server->station;
    const tw_store_state *store = tw_store_status(server->data.store);
    uint64_t now_ns = uv_hrtime(),
             lease_ms = tw_config_count(server->config, TW_KEY_CLUSTER_LEASE_MS);
    if (!store->failure) station->sound_ns = now_ns;
    if (store->fenced || now_ns - station->sound_ns > FAILING_LEASES * lease_ms * TW_NS_PER_MS)
        return store->failure;
    return tw_cluster_lapse(station->cluster, now_ns);
}

bool tw_node_may_go_on(tw_server *server) {
    struct tw_station *station = server->station;
    if (!station) return true;
    bool surveyed = tw_cluster_poll(station->cluster);
    if (!station->joined) {
        if (!server->slow_calls && tw_cluster_has_resigned(station->cluster)) rejoin(server);
        if (!station->joined) return true;
    }
    const char *lapse = find_lapse(server);
    if (lapse) tw_node_resign(server, lapse);
    if (!tw_node_is_out(server)) {
        if (surveyed) follow_survey(server);
        return true;
    }
    if (server->slow_calls) return false;
    tw_log(TW_LOG_ERROR,
           "this node has lost its place in the cluster, and stops its %zu maps; what was not "
           "saved is lost, and it will join again when it can: %s",
           server->game.realm.worlds.count, station->trouble.message);
    station->sessions_lost++;
    throw_game_away(server);
    return true;
}

/* A port that is open on every interface is reached by the machine's name. */
static char *reachable(const char *scheme, const char *bound) {
    const char *port = strrchr(bound, ':');
    if (!port) return tw_strdup("");
    char host[UV_MAXHOSTNAMESIZE], text[2 * UV_MAXHOSTNAMESIZE];
    bool is_any = strncmp(bound, "0.0.0.0:", 8) == 0 || strncmp(bound, "[::]:", 5) == 0;
    if (!is_any || uv_os_gethostname(host, &(size_t){sizeof host}) != 0)
        tw_text_format(host, sizeof host, "%.*s", (int)(port - bound), bound);
    tw_text_format(text, sizeof text, "%s%s%s", scheme, host, port);
    return tw_strdup(text);
}

static tw_status check_identity(const struct tw_station *station, tw_error *err) {
    const char *port = strrchr(station->address, ':'), *url = station->websocket;
    double number;
    if (!port || port == station->address || strpbrk(station->address, "/ ") ||
        !tw_text_to_number(port + 1, &number) || number < 1 || number > UINT16_MAX)
        return tw_fail(err, TW_ERR_ARGUMENT, "cluster.address must be HOST:PORT, not \"%.64s\"",
                       station->address);
    if (*url && strncmp(url, "ws://", 5) != 0 && strncmp(url, "wss://", 6) != 0)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "cluster.websocket must be a ws:// or wss:// URL, not \"%.64s\"", url);
    const char *const texts[] = {station->name, station->address, url};
    for (tw_key key = 0; key < TW_COUNT(texts); key++)
        if (strlen(texts[key]) > MAX_NAME_BYTES || !tw_text_is_plain(texts[key]))
            return tw_fail(err, TW_ERR_ARGUMENT, "%s must be one line of at most %d bytes",
                           tw_config_name(TW_KEY_CLUSTER_NODE + key), MAX_NAME_BYTES);
    return TW_OK;
}

static tw_status find_identity(const tw_server *server, struct tw_station *station, tw_error *err) {
    const char *name = tw_config_text(server->config, TW_KEY_CLUSTER_NODE),
               *address = tw_config_text(server->config, TW_KEY_CLUSTER_ADDRESS),
               *websocket = tw_config_text(server->config, TW_KEY_CLUSTER_WEBSOCKET);
    char bound[TW_ADDRESS_TEXT_BYTES];
    tw_address game_port = tw_net_address(server->net);
    tw_address_format(&game_port, bound);
    station->address = *address ? tw_strdup(address) : reachable("", bound);
    tw_web_format_address(tw_web_server(server->web), bound);
    station->websocket = *websocket ? tw_strdup(websocket) : reachable("ws://", bound);
    station->name = tw_strdup(*name ? name : station->address);
    return check_identity(station, err);
}

static void send_news(void *news) {
    uv_async_send(news);
}

tw_status tw_node_start(tw_server *server, tw_error *err) {
    struct tw_station *station = server->station = tw_alloc(1, sizeof *station);
    station->library.config = server->config;
    station->tenure.server = server;
    station->shunned = json_object();
    TW_TRY(find_identity(server, station, err));
    TW_TRY(tw_library_load(&station->library, err));
    TW_TRY(tw_cluster_open(tw_data_place(server->config),
                           tw_config_count(server->config, TW_KEY_CLUSTER_LEASE_MS), send_news,
                           &server->store_news, &station->cluster, err));
    return join(server, true, err);
}

static bool has_its_share(const tw_server *server) {
    const struct tw_station *station = server->station;
    return *station->tenure.failure.message ||
           (!station->has_news && !station->awaits_maps && !tw_tenure_is_opening(&station->tenure));
}

tw_status tw_node_take_share(tw_server *server, tw_error *err) {
    if (!server->station) return TW_OK;
    tw_server_tick_until(server, has_its_share, LONGEST_FIRST_WAIT_NS);
    const char *failure = server->station->tenure.failure.message;
    return *failure ? tw_fail(err, TW_ERR_FORMAT, "%s", failure) : TW_OK;
}

void tw_node_stop(tw_server *server) {
    if (!server->station) return;
    if (tw_node_has_peers(server)) tw_send_away(server, NULL, "this node is stopping");
    TW_EACH_PART(part, leave)
    if (server->data.store) (*part)->leave(server);
    tw_cluster_close(server->station->cluster);
}

void tw_node_destroy(tw_server *server) {
    struct tw_station *station = server->station;
    if (!station) return;
    tw_station_answer_moves(server, true);
    TW_EACH (move, &station->moves) free(*move);
    tw_vec_clear(&station->moves);
    tw_tenure_clear(&station->tenure);
    tw_library_clear(&station->library);
    json_decref(station->shunned);
    json_decref(station->differences);
    free(station->name);
    free(station->address);
    free(station->websocket);
    free(station);
    server->station = NULL;
}
