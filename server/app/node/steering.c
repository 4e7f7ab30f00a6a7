/* A node's part in sharing out the maps. */
#include "app/node/station.h"
#include "base/log.h"
#include "base/time.h"
#include "cluster/balance.h"

/* In a cluster where no map is held, nodes that are starting together have this long to join. */
static const uint64_t GATHERING_NS = 500 * TW_NS_PER_MS;

json_t *tw_station_offers(struct tw_station *station) {
    json_t *offers = tw_library_offers(&station->library), *until_ns;
    const char *map;
    void *next;
    json_object_foreach_safe(station->shunned, next, map, until_ns) {
        if (uv_hrtime() < (uint64_t)json_integer_value(until_ns))
            json_object_set_new(offers, map, json_false());
        else
            json_object_del(station->shunned, map);
    }
    return offers;
}

/* A map that has just been reloaded elsewhere is read again before anything is said of it. */
static void note_differences(struct tw_station *station, const tw_directory *directory) {
    json_t *differences = json_object();
    TW_EACH (lease, &directory->leases) {
        if (lease->instance || !tw_node_differs(directory->self, lease)) continue;
        const tw_volume *volume = tw_library_find(&station->library, directory, lease);
        if (!volume || strcmp(volume->sought.text, lease->fingerprint) != 0 ||
            strcmp(volume->fingerprint.text, lease->fingerprint) == 0)
            continue;
        json_t *how =
            json_string(tw_fingerprint_difference(volume->fingerprint.text, lease->fingerprint));
        if (!json_equal(how, json_object_get(station->differences, lease->map)))
            tw_log(TW_LOG_WARNING,
                   "this node differs from the cluster in the %s of map %s, and is given it only "
                   "by an older node that drains, or if no node that agrees can run it",
                   json_string_value(how), lease->map);
        json_object_set_new(differences, lease->map, how);
    }
    json_decref(station->differences);
    station->differences = differences;
}

static void on_reserved(void *context, tw_status status, int64_t last, const tw_error *err) {
    (void)err;
    struct tw_station *station = context;
    station->reserving = false;
    if (status == TW_OK) station->reserved = (uint64_t)last + 1;
}

static void keep_numbers_in_hand(tw_server *server) {
    struct tw_station *station = server->station;
    const tw_realm *realm = &server->game.realm;
    if (station->reserved) {
        tw_node_tell(server, "instance.numbers",
                     json_pack("{s:I, s:i}", "after", (json_int_t)station->reserved - 1, "count",
                               TW_INSTANCE_NUMBERS_AT_ONCE));
        station->reserved = 0;
    }
    if (station->reserving || realm->last_instance_number + TW_INSTANCE_NUMBERS_AT_ONCE / 2 <
                                  realm->roster.last_instance_number)
        return;
    station->reserving = true;
    tw_cluster_run(station->cluster, TW_ERRAND_RESERVE, json_integer(TW_INSTANCE_NUMBERS_AT_ONCE),
                   on_reserved, station);
}

static void keep_cluster_told(struct tw_station *station, const tw_directory *directory) {
    bool any_silent = false;
    TW_EACH (node, &directory->nodes) any_silent |= node->silent;
    if (any_silent) tw_cluster_run(station->cluster, TW_ERRAND_REAP, NULL, NULL, NULL);
    json_t *offers = tw_station_offers(station);
    if (!json_equal(offers, directory->self->offers))
        tw_cluster_run(station->cluster, TW_ERRAND_OFFER, json_incref(offers), NULL, NULL);
    json_decref(offers);
}

static bool is_gathering(const struct tw_station *station, const tw_directory *directory) {
    TW_EACH (lease, &directory->leases)
        if (lease->holder) return false;
    return uv_hrtime() - station->joined_ns < GATHERING_NS;
}

static bool is_handing_over(const tw_directory *directory, const tw_transfers *moves) {
    bool any = !directory->self->draining && directory->nodes.count > 1;
    TW_EACH (move, moves) any |= !move->lease->holder || move->lease->holder == directory->self;
    TW_EACH (lease, &directory->leases) any |= lease->holder && !lease->open;
    return any;
}

/* Returns whether all has been done that can be. */
static bool carry_out(tw_server *server, const tw_directory *directory, const tw_transfers *moves) {
    struct tw_station *station = server->station;
    json_t *taken = json_array();
    bool is_done = true;
    TW_EACH (move, moves) {
        const tw_lease *lease = move->lease;
        if (lease->holder == directory->self && (server->slow_calls || server->chores.running))
            is_done = false; /* The call may be using that map. */
        else if (lease->holder == directory->self)
            tw_tenure_hand_over(&station->tenure, lease->map, move->to->name);
        else if (!lease->holder && move->to == directory->self &&
                 !json_object_get(station->shunned, lease->map))
            json_array_append_new(
                taken,
                json_pack("{s:s, s:I, s:o?}", "map", lease->map, "epoch", (json_int_t)lease->epoch,
                          "heir", lease->heir ? json_integer(lease->heir->session) : NULL));
    }
    station->awaits_maps = json_array_size(taken) > 0;
    if (station->awaits_maps && is_gathering(station, directory))
        is_done = false;
    else if (station->awaits_maps)
        tw_cluster_run(station->cluster, TW_ERRAND_TAKE, json_incref(taken), NULL, NULL);
    json_decref(taken);
    return is_done;
}

void tw_station_steer(tw_server *server) {
    struct tw_station *station = server->station;
    const tw_cluster_view *view = tw_cluster_state(station->cluster);
    keep_numbers_in_hand(server);
    if (!station->has_news || view->errands) return;
    const tw_directory *directory = &view->directory;
    note_differences(station, directory);
    keep_cluster_told(station, directory);
    tw_transfers moves = tw_balance_plan(directory);
    station->has_news = !carry_out(server, directory, &moves);
    station->handing_over = is_handing_over(directory, &moves);
    tw_vec_clear(&moves);
}
