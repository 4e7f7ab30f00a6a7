#include "app/node/handoff.h"

#include "app/node/lobby.h"
#include "app/server.h"
#include "cluster/players.h"
#include "realm/travel.h"
#include "realm/watchers.h"

static bool take_event(void *lobby, const tw_event *event) {
    return tw_lobby_take(lobby, event);
}

static tw_status join(tw_server *server, tw_error *err) {
    tw_pass_secret secret;
    int failure = uv_random(NULL, NULL, &secret, sizeof secret, 0, NULL);
    if (failure) return tw_fail(err, TW_ERR_SYSTEM, "no randomness: %s", uv_strerror(failure));
    TW_TRY(tw_players_join(tw_store_database(server->data.store), server->game.realm.last_player_id,
                           secret.bytes, sizeof secret.bytes, err));
    tw_door_join_cluster(server->admission.door, &secret);
    TW_TRY(tw_lobby_create(server, &server->handoff, err));
    server->admission.detour = (tw_detour){server->handoff, take_event};
    return TW_OK;
}

static void leave(tw_server *server) {
    server->admission.detour = (tw_detour){0};
    tw_lobby_destroy(server->handoff);
    server->handoff = NULL;
}

/* The game has only its own maps, but the node has read them all. */
static void before_tick(tw_server *server) {
    const tw_realm *realm = &server->game.realm;
    TW_EACH (id, &realm->travellers) {
        const tw_player *player = tw_table_get(&realm->players, *id);
        const tw_link *link = player ? tw_travel_is_lost(realm, player) : NULL;
        if (!link) continue;
        tw_atlas atlas = tw_node_atlas(server);
        const char *map = NULL;
        for (size_t i = 0; i < atlas.count && !map; i++)
            if (tw_link_is_local(link, atlas.worlds[i])) map = atlas.worlds[i]->map->name;
        tw_node_input(server, "trip.direct",
                      json_pack("{s:I, s:s*}", "id", (json_int_t)*id, "map", map), &(tw_error){0});
    }
}

static void tend(tw_server *server) {
    tw_lobby_tend(server->handoff);
}

static void take(tw_server *server, tw_commit *commit) {
    tw_lobby_add_to(server->handoff, commit);
}

static void written(tw_server *server) {
    tw_lobby_note_written(server->handoff);
}

static void surveyed(tw_server *server) {
    tw_gates gates = {0};
    TW_EACH (node, &tw_node_directory(server)->nodes)
        tw_vec_push(&gates, (tw_gate){tw_strdup(node->address), tw_strdup(node->websocket)});
    tw_net_set_gates(server->net, gates);
    tw_lobby_note_survey(server->handoff);
}

static void opened(tw_server *server, tw_world *world) {
    tw_lobby_note_opened(server->handoff, world->map->name);
}

static void handing_over(tw_server *server, tw_world *world) {
    tw_travel_hand_over(&server->game.realm, world);
}

bool tw_handoff_is_busy(const tw_server *server) {
    return server->handoff && tw_lobby_is_seeing_off(server->handoff);
}

const tw_part tw_handoff_part = {.join = join,
                                 .leave = leave,
                                 .before_tick = before_tick,
                                 .tend = tend,
                                 .take = take,
                                 .written = written,
                                 .surveyed = surveyed,
                                 .opened = opened,
                                 .handing_over = handing_over};
