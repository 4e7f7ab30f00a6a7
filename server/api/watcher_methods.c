#include "api/watcher_methods.h"

#include "realm/watchers.h"

static json_t *describe(const tw_watcher *watcher) {
    char address[TW_RANGE_TEXT_BYTES];
    tw_range_format((tw_range){watcher->host, TW_HOST_BITS}, address);
    return json_pack("{s:s, s:s, s:o*}", "account", watcher->account->key, "address", address,
                     "away", watcher->avatar->seat.serial ? NULL : json_true());
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    const tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    *result = json_array();
    TW_EACH (watcher, &caller->realm->watchers)
        if ((*watcher)->world == world) json_array_append_new(*result, describe(*watcher));
    return TW_OK;
}

static tw_status run_kick(void *context, const json_t *params, json_t **result, tw_error *err) {
    const tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    bool kicked = tw_watchers_kick(caller->realm, world, tw_rpc_text(params, "account", ""),
                                   tw_rpc_text(params, "reason", "kicked by an operator"));
    *result = json_pack("{s:i}", "kicked", kicked);
    return TW_OK;
}

const tw_method tw_watcher_methods[] = {
    {.name = "watcher.list",
     .summary = "A map's [watchers](tickets.md#watchers).",
     .example = "",
     .returns = "{account: string, address: string, away: boolean?}[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM},
     .run = run_list},
    {.name = "watcher.kick",
     .summary = "Disconnect an account's watcher, if it has one on the map. It cannot resume.",
     .example = "account=ada",
     .returns = "{kicked: integer}",
     .params = {TW_MAP_PARAM,
                {"account", TW_PARAM_TEXT, true, 1, 255, "A ticket's `sub`."},
                {"reason", TW_PARAM_TEXT, false, 0, 500, "Shown to the watcher."}},
     .run = run_kick},
    {0},
};
