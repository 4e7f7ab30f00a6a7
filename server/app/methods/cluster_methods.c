#include "app/methods/methods.h"
#include "app/node/station.h"
#include "app/print.h"
#include "base/json.h"
#include "base/text.h"
#include "base/time.h"
#include "cluster/balance.h"

static const uint64_t PATIENCE_NS = 60 * TW_NS_PER_S;

struct tw_awaited_move {
    json_t *promise; /* NULL once it has been answered. */
    char map[TW_INSTANCE_MAX_NAME_BYTES + 1];
    int64_t session;
    bool is_asking;    /* The errand has yet to come back. */
    uint64_t asked_ns; /* When it did. */
    tw_cluster *cluster;
};

static tw_status find_directory(const tw_server *server, const tw_directory **out, tw_error *err) {
    if (!server->station)
        return tw_fail(err, TW_ERR_UNSUPPORTED,
                       "this server is in no cluster, since its --data is no postgresql:// URL");
    if (tw_node_is_out(server))
        return tw_fail(err, TW_ERR_SYSTEM, "this node is out of the cluster: %s",
                       server->station->trouble.message);
    *out = tw_node_directory(server);
    return TW_OK;
}

static json_t *describe_node(const tw_directory *directory, const tw_node *node) {
    json_t *maps = json_array(), *differs = json_array();
    TW_EACH (lease, &directory->leases) {
        if (lease->holder == node) json_array_append_new(maps, json_string(lease->map));
        if (!lease->instance && tw_node_differs(node, lease))
            json_array_append_new(differs, json_string(lease->map));
    }
    return json_pack("{s:s, s:s, s:s, s:I, s:b, s:b, s:o, s:o}", "name", node->name, "address",
                     node->address, "websocket", node->websocket, "players",
                     (json_int_t)node->players, "draining", node->draining, "silent", node->silent,
                     "maps", maps, "differs", differs);
}

static const char *state_of(const tw_lease *lease) {
    if (!lease->holder) return lease->orphaned ? "orphaned" : "free";
    return tw_balance_may_give(lease->heir, lease) ? "moving" : lease->open ? "open" : "opening";
}

static json_t *describe_lease(const tw_lease *lease) {
    return json_pack("{s:s, s:s?, s:s, s:I, s:b, s:s*}", "name", lease->map, "node",
                     lease->holder ? lease->holder->name : NULL, "state", state_of(lease), "epoch",
                     (json_int_t)lease->epoch, "pinned", lease->pinned, "instance_of",
                     lease->instance ? lease->source : NULL);
}

json_t *tw_node_status(const tw_server *server) {
    const struct tw_station *station = server->station;
    bool is_out = tw_node_is_out(server);
    uint64_t age_ns = uv_hrtime() - tw_cluster_state(station->cluster)->renewed_ns;
    return json_pack("{s:s, s:s, s:s*, s:f, s:I, s:O*}", "node", station->name, "state",
                     is_out ? "rejoining" : "joined", "error",
                     is_out ? station->trouble.message : NULL, "renewed_s",
                     tw_print_rounded((double)age_ns / 1e9), "sessions_lost",
                     (json_int_t)station->sessions_lost, "differs",
                     json_object_size(station->differences) ? station->differences : NULL);
}

static tw_status run_status(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params;
    const tw_server *server = context;
    const tw_directory *directory = &(tw_directory){0};
    if (!tw_node_is_out(server)) TW_TRY(find_directory(server, &directory, err));
    json_t *nodes = json_array(), *maps = json_array();
    TW_EACH (node, &directory->nodes) json_array_append_new(nodes, describe_node(directory, node));
    TW_EACH (lease, &directory->leases) json_array_append_new(maps, describe_lease(lease));
    *result = tw_node_status(server);
    json_object_update_new(*result, json_pack("{s:o, s:o}", "nodes", nodes, "maps", maps));
    return TW_OK;
}

static void answer(tw_awaited_move *move, tw_status status, json_t *result, const tw_error *err) {
    if (move->promise) tw_promise_settle(move->promise, status, result, err);
    move->promise = NULL;
}

static void on_pinned(void *context, tw_status status, int64_t found, const tw_error *err) {
    (void)found; /* The next survey tells. */
    tw_awaited_move *move = context;
    move->is_asking = false;
    move->asked_ns = uv_hrtime();
    if (status != TW_OK) answer(move, status, NULL, err);
    tw_cluster_survey(move->cluster);
}

static void check_move(tw_awaited_move *move, const tw_cluster_view *view) {
    if (!move->promise || move->is_asking || view->surveyed_ns < move->asked_ns) return;
    const tw_lease *lease = tw_directory_lease(&view->directory, move->map);
    const tw_node *chosen = !lease ? NULL : lease->pinned ? lease->holder : lease->heir;
    tw_error err;
    if (chosen && chosen->session == move->session && lease->pinned && lease->open)
        answer(move, TW_OK, describe_lease(lease), NULL);
    else if (!chosen || chosen->session != move->session || !tw_balance_may_give(chosen, lease))
        answer(move,
               tw_fail(&err, TW_ERR_BLOCKED, "map %s did not move: %s", move->map,
                       lease ? "that node cannot take it, or another was chosen since; see its log"
                             : "it has ended"),
               NULL, &err);
    else if (uv_hrtime() - move->asked_ns > PATIENCE_NS)
        answer(move, tw_fail(&err, TW_ERR_SYSTEM, "map %s is still moving", move->map), NULL, &err);
}

void tw_station_answer_moves(tw_server *server, bool abandoned) {
    struct tw_station *station = server->station;
    static const tw_error gone = {"this node left the cluster before it saw the map move"};
    size_t kept = 0;
    TW_EACH (move, &station->moves) {
        if (abandoned)
            answer(*move, TW_ERR_SYSTEM, NULL, &gone);
        else
            check_move(*move, tw_cluster_state(station->cluster));
        if ((*move)->promise || (*move)->is_asking)
            station->moves.items[kept++] = *move;
        else
            free(*move);
    }
    station->moves.count = kept;
}

static tw_status check_heir(const tw_node *node, const tw_lease *lease, tw_error *err) {
    if (tw_balance_may_give(node, lease)) return TW_OK;
    return tw_fail(err, TW_ERR_BLOCKED, "node %s cannot take map %s: it %s", node->name, lease->map,
                   node->draining ? "is draining"
                   : node->silent ? "has gone silent"
                                  : "has not read that map, or cannot open it");
}

static tw_status run_move(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_server *server = context;
    const tw_directory *directory;
    TW_TRY(find_directory(server, &directory, err));
    const char *map = tw_rpc_text(params, "map", ""), *name = tw_rpc_text(params, "node", "");
    const tw_lease *lease = tw_directory_lease(directory, map);
    const tw_node *node = tw_directory_node(directory, name);
    if (!lease) return tw_fail(err, TW_ERR_NOT_FOUND, "no map is named \"%s\"", map);
    if (!node) return tw_fail(err, TW_ERR_NOT_FOUND, "no node is named \"%s\"", name);
    TW_TRY(check_heir(node, lease, err));
    if (tw_node_differs(node, lease) && !tw_rpc_flag(params, "force", false))
        return tw_fail(err, TW_ERR_BLOCKED,
                       "node %s differs in the %s of map %s; to run it so, add force=true", name,
                       tw_fingerprint_difference(tw_node_offer(node, lease), lease->fingerprint),
                       map);
    tw_awaited_move *move = tw_alloc(1, sizeof *move);
    *move = (tw_awaited_move){json_object(), .session = node->session, .is_asking = true,
                              .cluster = server->station->cluster};
    tw_text_format(move->map, sizeof move->map, "%s", map);
    tw_vec_push(&server->station->moves, move);
    tw_cluster_run(move->cluster, TW_ERRAND_PIN,
                   json_pack("{s:s, s:I}", "map", map, "heir", (json_int_t)node->session),
                   on_pinned, move);
    *result = json_incref(move->promise);
    return TW_OK;
}

typedef struct {
    tw_config config;
    const char *name; /* The call's. */
    json_t *origin;
    tw_volume *volume;
} reading;

static tw_status read_volume(void *context, tw_error *err) {
    reading *job = context;
    return tw_volume_read(&job->config, tw_rpc_text(job->origin, "path", ""), job->name,
                          job->origin, &job->volume, err);
}

static void destroy_reading(void *context) {
    reading *job = context;
    tw_config_clear(&job->config);
    json_decref(job->origin);
    tw_volume_destroy(job->volume);
    free(job);
}

static tw_status start_reading(tw_server *server, const json_t *params) {
    reading *job = tw_alloc(1, sizeof *job);
    tw_config_copy(&job->config, server->config);
    job->name = tw_rpc_text(params, "name", NULL);
    job->origin = json_pack("{s:s, s:O*}", "path", tw_rpc_text(params, "path", ""), "settings",
                            json_object_get(params, "set"));
    tw_chores_start(&server->chores, params, (tw_chore_kind){read_volume, destroy_reading}, job);
    return TW_NOT_YET;
}

static tw_world *loaded_world(const tw_server *server) {
    tw_world *world = NULL;
    tw_realm_find_world(&server->game.realm, server->station->loading.map, &world, &(tw_error){0});
    return world;
}

static void on_added(void *context, tw_status status, int64_t added, const tw_error *err) {
    struct tw_loading *loading = &((struct tw_station *)context)->loading;
    if (!loading->map || (status == TW_OK && added)) return;
    loading->status =
        status != TW_OK
            ? tw_fail(&loading->failure, status, "%s", err->message)
            : tw_fail(&loading->failure, TW_ERR_BLOCKED,
                      "the name %s is taken, or its map is still being saved", loading->map);
}

static bool has_loaded(const tw_server *server) {
    return server->station->loading.status != TW_OK || loaded_world(server);
}

/* Takes over the volume. */
static tw_status add_map(tw_server *server, tw_volume *volume, tw_world **out, tw_error *err) {
    struct tw_station *station = server->station;
    char *map = tw_strdup(volume->name);
    station->loading = (struct tw_loading){map};
    tw_cluster_run(station->cluster, TW_ERRAND_ADD,
                   json_pack("{s:s, s:O}", "map", map, "origin", volume->origin), on_added,
                   station);
    tw_library_add(&station->library, volume);
    tw_server_tick_until(server, has_loaded, PATIENCE_NS);
    *out = loaded_world(server);
    tw_status status = station->loading.status;
    if (status != TW_OK)
        *err = station->loading.failure;
    else if (!*out)
        status = tw_fail(err, TW_ERR_SYSTEM, "map %s has yet to open, and may still", map);
    station->loading = (struct tw_loading){0};
    free(map);
    return status;
}

tw_status tw_node_load_map(tw_server *server, const json_t *params, tw_world **out, tw_error *err) {
    void *read;
    TW_TRY(tw_chores_collect(&server->chores, params, &read, err));
    if (!read) return start_reading(server, params);
    reading *job = read;
    tw_volume *volume = job->volume;
    const tw_directory *directory;
    TW_TRY(find_directory(server, &directory, err));
    TW_TRY(tw_realm_check_name(&server->game.realm, volume->name, err));
    job->volume = NULL;
    return add_map(server, volume, out, err);
}

static void on_dropped(void *context, tw_status status, int64_t dropped, const tw_error *err) {
    struct tw_loading *loading = &((struct tw_station *)context)->loading;
    if (status != TW_OK)
        loading->status = tw_fail(&loading->failure, status, "%s", err->message);
    else if (!dropped)
        loading->status = tw_fail(&loading->failure, TW_ERR_BLOCKED, "a node has just taken it");
    loading->is_dropped = true;
}

static bool has_dropped(const tw_server *server) {
    return server->station->loading.is_dropped;
}

tw_status tw_node_drop_orphan(tw_server *server, const tw_lease *lease, bool forget,
                              tw_error *err) {
    struct tw_station *station = server->station;
    if (lease->instance && !forget)
        return tw_fail(err, TW_ERR_UNSUPPORTED, "%s is an instance; to erase it, add forget=true",
                       lease->map);
    station->loading = (struct tw_loading){0};
    tw_cluster_run(station->cluster, TW_ERRAND_DROP,
                   json_pack("{s:s, s:b}", "map", lease->map, "forget", forget), on_dropped,
                   station);
    tw_server_tick_until(server, has_dropped, PATIENCE_NS);
    if (!station->loading.is_dropped) return tw_fail(err, TW_ERR_SYSTEM, "the database is silent");
    *err = station->loading.failure;
    return station->loading.status;
}

const tw_method tw_cluster_methods[] = {
    {.name = "cluster.status",
     .summary = "The [cluster](cluster.md) as this node sees it: its `nodes`, and which runs each "
                "of its `maps`.",
     .example = "",
     .effect = TW_READS,
     .run = run_status},
    {.name = "map.move",
     .summary = "Hand a map or an instance over to a node, with nothing lost, and keep it there "
                "until that node stops. It is answered once the map is open.",
     .example = "map=test node=east",
     .effect = TW_PROMISES,
     .params = {{"map", TW_PARAM_TEXT, true, 1, TW_INSTANCE_MAX_NAME_BYTES, "The map."},
                {"node", TW_PARAM_TEXT, true, 1, 255, "The node's name."},
                {"force", TW_PARAM_BOOL, false, 0, 0,
                 "Even if that node's files or settings for it differ."}},
     .run = run_move},
    {0},
};
