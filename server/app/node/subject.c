#include "app/node/subject.h"

#include "app/methods/methods.h"
#include "base/text.h"

static bool is_of_process(const char *name) {
    return tw_rpc_row(tw_server_methods, name) || tw_rpc_row(tw_record_methods, name) ||
           tw_rpc_row(tw_auth_methods, name) || tw_text_starts_with(name, "cluster.");
}

/* The id that a built-in method's parameters name, or 0. */
static tw_player_id player_named(const tw_realm *realm, const char *method, const json_t *params) {
    bool is_of_player = tw_text_starts_with(method, "player.");
    const char *key = is_of_player ? tw_rpc_text(params, "account", NULL) : NULL;
    const tw_account *account = key ? tw_accounts_find(&realm->accounts, key) : NULL;
    double id = tw_rpc_number(params, is_of_player ? "id" : "player", 0);
    return account ? account->id : id >= 1 && id <= INT32_MAX ? (tw_player_id)id : 0;
}

/* Every node can change what it knows of an account, wherever that is playing. */
static bool needs_only_account(const char *method) {
    return tw_text_starts_with(method, "guild.") || strcmp(method, "chat.mute") == 0;
}

/* NULL unless the cluster has just one map besides instances. */
static const tw_lease *only_map(const tw_directory *directory) {
    const tw_lease *only = NULL;
    TW_EACH (lease, &directory->leases) {
        if (lease->instance || lease->orphaned) continue;
        if (only) return NULL;
        only = lease;
    }
    return only;
}

tw_subject tw_subject_of(tw_server *server, const json_t *request) {
    const char *name = tw_rpc_text(request, "method", "");
    const json_t *params = json_object_get(request, "params");
    const tw_directory *directory = tw_node_directory(server);
    const tw_realm *realm = &server->game.realm;
    tw_subject subject = {.is_of_game = !is_of_process(name)};
    if (!subject.is_of_game || !directory) return subject;

    tw_error err;
    tw_rpc built_in = tw_methods(NULL), all = tw_methods(server);
    bool is_built_in = tw_rpc_find(&built_in, name, &subject.method, &err) == TW_OK;
    if (!is_built_in) tw_rpc_find(&all, name, &subject.method, &err);
    tw_player_id player = is_built_in ? player_named(realm, name, params) : 0;
    if (player) {
        bool is_here = tw_table_get(&realm->players, player) ||
                       (needs_only_account(name) && tw_accounts_get(&realm->accounts, player));
        subject.player = is_here ? 0 : player;
        return subject;
    }
    if (is_built_in &&
        (!tw_rpc_param(subject.method, "map") || tw_rpc_row(tw_cluster_methods, name)))
        return subject;

    const char *map = tw_rpc_text(params, "map", NULL);
    const tw_lease *lease = map ? tw_directory_lease(directory, map) : only_map(directory);
    subject.lacks_map = !is_built_in && subject.method && !map && !lease;
    if (lease) map = lease->map;
    if (!map || tw_realm_find_world(realm, map, &(tw_world *){NULL}, &err) == TW_OK) return subject;
    subject.map_is_unknown = !lease;
    subject.map = lease && !lease->orphaned ? map : NULL;
    return subject;
}
