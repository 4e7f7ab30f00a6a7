#include "api/api.h"
#include "realm/instance.h"
#include "world/units.h"

enum { WORK_PER_INSTANCE = 100 };

#define MAP_NAME_PARAM(name, required, summary)                                                    \
    { name, TW_PARAM_TEXT, required, 1, TW_INSTANCE_MAX_NAME_BYTES, summary }

static tw_status run_create(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    const char *of = tw_rpc_text(params, "of", "");
    const tw_roster *roster = &caller->realm->roster;
    tw_world *original = NULL;
    if (!roster->shared) TW_TRY(tw_realm_find_world(caller->realm, of, &original, err));
    uint32_t tick_rate = original ? original->config.tick_rate : roster->tick_rate;
    tw_instance_def def = {
        .name = tw_rpc_text(params, "name", NULL),
        .of = of,
        .home = tw_rpc_text(params, "home", caller->world ? caller->world->map->name : of),
        .home_object = tw_rpc_text(params, "home_object", ""),
        .data = tw_rpc_has(params, "data") ? json_object_get(params, "data") : NULL,
        .ends_when_empty = tw_rpc_has(params, "linger"),
        .linger_ticks = tw_ticks_at_rate(tick_rate, tw_rpc_number(params, "linger", 0)),
        .first_visit_ticks = tw_ticks_at_rate(tick_rate, TW_INSTANCE_FIRST_VISIT_S)};
    tw_instance *instance;
    caller->work += WORK_PER_INSTANCE + caller->realm->worlds.count;
    TW_TRY(tw_instance_plan(caller->realm, &def, &instance, err));
    if (!caller->world && !roster->shared) TW_TRY(tw_instance_open(caller->realm, instance, err));
    *result = json_string(instance->name);
    return TW_OK;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params, (void)err;
    tw_caller *caller = context;
    *result = json_array();
    TW_EACH (each, &caller->realm->instances) {
        const tw_instance *instance = *each;
        const char *state = instance->world ? "open" : "opening";
        json_array_append_new(
            *result, json_pack("{s:s, s:s, s:s, s:s, s:I}", "name", instance->name, "of",
                               instance->of, "home", instance->home, "state",
                               instance->ending ? "ending" : state, "players",
                               (json_int_t)(instance->world ? instance->world->avatars.count : 0)));
        caller->work += WORK_PER_INSTANCE;
    }
    const tw_roster *roster = &caller->realm->roster;
    for (size_t i = 0; i < json_array_size(roster->maps); i++) {
        tw_listing far = tw_roster_at(roster, i);
        caller->work += WORK_PER_INSTANCE;
        if (far.instance && !tw_instance_named(caller->realm, far.name))
            json_array_append_new(*result,
                                  json_pack("{s:s, s:s?, s:s, s:s*}", "name", far.name, "of",
                                            far.source, "state", "elsewhere", "node", far.node));
    }
    return TW_OK;
}

static tw_status run_destroy(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    const char *name = tw_rpc_text(params, "name", "");
    tw_realm *realm = ((tw_caller *)context)->realm;
    tw_instance *instance = tw_instance_named(realm, name);
    tw_listing far = tw_roster_find(&realm->roster, name);
    if (instance)
        instance->ending = true;
    else if (far.instance)
        tw_roster_condemn(&realm->roster, far);
    else
        return tw_fail(err, TW_ERR_NOT_FOUND, "no instance is named \"%s\"", name);
    return TW_OK;
}

const tw_method tw_instance_methods[] = {
    {.name = "instance.create",
     .summary = "Make a fresh copy of a map, as its file had it, and return the copy's name. "
                "Rules' instances open after the step, and players may be sent to them at once.",
     .example = "of=test name=trial linger=30 data='{\"level\": 3}'",
     .returns = "string",
     .params = {MAP_NAME_PARAM("of", true, "The map to copy, which must be in play."),
                MAP_NAME_PARAM("name", false, "By default, the map's and a number: `crypt#7`."),
                {"data", TW_PARAM_ANY, false, 0, 0, "For its `load` hook. Up to 64 kB as JSON."},
                MAP_NAME_PARAM("home", false,
                               "Where its players go when it ends. By default, the map of the "
                               "rules that made it, or else the one that it is a copy of."),
                MAP_NAME_PARAM("home_object", false, "An object there, in place of the spawn."),
                TW_SECONDS_PARAM("linger", false,
                                 "End it once it has been empty this long. Its first player has "
                                 "at least a minute to come. By default, it stays.")},
     .run = run_create},
    {.name = "instance.list",
     .summary = "The instances, oldest first; then any that are on other nodes.",
     .example = "",
     .returns = "{name: string, of: string, home: string?, node: string?, "
                "state: \"opening\"|\"open\"|\"ending\"|\"elsewhere\", players: integer?}[]",
     .effect = TW_READS,
     .run = run_list},
    {.name = "instance.destroy",
     .summary = "End an instance. Its players go home after the step, and it closes a step later.",
     .example = "name=trial",
     .params = {MAP_NAME_PARAM("name", true, "The instance.")},
     .run = run_destroy},
    {0},
};
