#include "app/rules_methods.h"

#include "app/methods.h"
#include "app/print.h"
#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "realm/instance.h"

#include <unistd.h>

/* NULL if the stage is to have no rules. */
static const char *find_file(tw_arena *arena, const tw_stage *stage) {
    const char *named = tw_config_text(&stage->config, TW_KEY_RULES_FILE);
    const char *map = stage->world->map->path;
    if (*named) return named;
    if (tw_map_is_generated(map)) return NULL;
    char name[PATH_MAX];
    tw_text_format(name, sizeof name, "%s.lua", tw_file_stem(arena, map));
    const char *beside = tw_file_resolve(arena, map, name);
    return access(beside, F_OK) == 0 ? beside : NULL;
}

static void announce(const tw_stage *stage) {
    tw_log(TW_LOG_INFO, "map %s: rules from %s", stage->world->map->name,
           tw_rules_statistics(stage->rules).file);
}

tw_rules_config tw_rules_config_of(const tw_config *config) {
    return (tw_rules_config){tw_config_count(config, TW_KEY_RULES_INSTRUCTIONS),
                             (size_t)tw_config_count(config, TW_KEY_RULES_MEMORY_MB) << 20,
                             tw_methods(NULL)};
}

tw_status tw_rules_find(tw_stage *stage, tw_realm *realm, tw_error *err) {
    tw_rules_config config = tw_rules_config_of(&stage->config);
    tw_arena arena = {0};
    const char *path = find_file(&arena, stage);
    tw_status status =
        path ? tw_rules_create(path, &config, realm, stage->world, &stage->rules, err) : TW_OK;
    tw_arena_clear(&arena);
    return status;
}

tw_status tw_rules_load(tw_stage *stage, tw_realm *realm, tw_error *err) {
    TW_TRY(tw_rules_find(stage, realm, err));
    if (stage->rules) announce(stage);
    return TW_OK;
}

static tw_status find_stage(const tw_game *game, const json_t *params, tw_stage **out,
                            tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(&game->caller, params, &world, err));
    *out = tw_game_stage(game, world);
    return TW_OK;
}

static tw_status check_has_rules(const tw_stage *stage, tw_error *err) {
    if (stage->rules) return TW_OK;
    return tw_fail(err, TW_ERR_NOT_FOUND,
                   "map %s has no rules: put a .lua file of its name beside it, or set rules.file",
                   stage->world->map->name);
}

static tw_status find_rules(const tw_game *game, const json_t *params, tw_rules **out,
                            tw_error *err) {
    tw_stage *stage;
    TW_TRY(find_stage(game, params, &stage, err));
    TW_TRY(check_has_rules(stage, err));
    *out = stage->rules;
    return TW_OK;
}

void tw_rules_list_added(void *context, tw_method_list *out) {
    const tw_game *game = context;
    tw_table listed = {0};
    TW_EACH (stage, &game->stages) {
        if (!*stage || !(*stage)->rules) continue;
        for (const tw_method *row = tw_rules_added_methods((*stage)->rules); row->name; row++) {
            tw_name name = tw_name_of(row->name);
            if (!tw_table_get(&listed, name)) tw_vec_push(out, row);
            tw_table_put_number(&listed, name, 1);
        }
    }
    tw_table_clear(&listed);
}

static const tw_method *added_row(const tw_stage *stage, const char *name) {
    return stage && stage->rules ? tw_rpc_row(tw_rules_added_methods(stage->rules), name) : NULL;
}

/* The stage whose rules have the method, if that is so of just one besides instances. */
static tw_stage *only_owner(const tw_game *game, const char *name) {
    tw_stage *owner = NULL;
    TW_EACH (stage, &game->stages) {
        if (!added_row(*stage, name) || tw_instance_named(&game->realm, (*stage)->world->map->name))
            continue;
        if (owner) return NULL;
        owner = *stage;
    }
    return owner;
}

tw_status tw_rules_run_added(void *context, const char *name, json_t *params, json_t **result,
                             tw_error *err) {
    const tw_game *game = context;
    tw_stage *stage = tw_rpc_has(params, "map") ? NULL : only_owner(game, name);
    if (!stage) TW_TRY(find_stage(game, params, &stage, err));
    const tw_method *row = added_row(stage, name);
    if (row) return tw_rules_call(stage->rules, row, params, result, err);
    return tw_fail(err, TW_ERR_NOT_FOUND, "the rules of map %s have no method %s",
                   stage->world->map->name, name);
}

static json_t *describe(const tw_rules *rules) {
    tw_rules_stats stats = tw_rules_statistics(rules);
    return json_pack("{s:o, s:I, s:I, s:I, s:I, s:I, s:f, s:I, s:s*}", "file",
                     tw_json_plain(stats.file), "calls", (json_int_t)stats.calls, "instructions",
                     (json_int_t)stats.instructions, "late_ticks", (json_int_t)stats.late_ticks,
                     "waiting", (json_int_t)stats.waiting, "dropped", (json_int_t)stats.dropped,
                     "memory_mb", tw_print_rounded((double)stats.memory_bytes / (1 << 20)),
                     "errors", (json_int_t)stats.errors, "last_error",
                     stats.errors ? stats.last_error : NULL);
}

static tw_status run_reload(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_game *game = &((tw_server *)context)->game;
    tw_stage *stage;
    TW_TRY(find_stage(game, params, &stage, err));
    const tw_instance *instance = tw_instance_named(&game->realm, stage->world->map->name);
    json_t *data = instance ? instance->data : NULL;
    if (!stage->rules) {
        TW_TRY(tw_stage_start(stage, &game->realm, NULL, data, err));
        TW_TRY(check_has_rules(stage, err));
    } else if (tw_rules_reload(stage->rules, tw_rules_statistics(stage->rules).file,
                               tw_rpc_flag(params, "reset", false), data, err) == TW_OK) {
        announce(stage);
    } else {
        return tw_fail(err, TW_ERR_FORMAT, "%s; the old rules go on", err->message);
    }
    tw_node_note_reload(context, stage->world, NULL);
    *result = describe(stage->rules);
    return TW_OK;
}

static tw_status run_status(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_rules *rules;
    TW_TRY(find_rules(&((tw_server *)context)->game, params, &rules, err));
    *result = describe(rules);
    return TW_OK;
}

static tw_status run_state(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_rules *rules;
    TW_TRY(find_rules(&((tw_server *)context)->game, params, &rules, err));
    return tw_rules_show(rules, tw_rpc_text(params, "path", ""), result, err);
}

const tw_method tw_rules_methods[] = {
    {.name = "rules.reload",
     .summary = "Read a map's rules again, and swap them in with the state kept. If they do not "
                "load, the old ones go on.",
     .example = "",
     .params = {TW_MAP_PARAM,
                {"reset", TW_PARAM_BOOL, false, 0, 0, "Start with an empty `tw.state`."}},
     .run = run_reload},
    {.name = "rules.status",
     .summary = "A map's rules file, what its rules have cost, and their errors.",
     .example = "",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM},
     .run = run_status},
    {.name = "rules.state",
     .summary = "Show what a map's rules keep in `tw.state`.",
     .example = "",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM,
                {"path", TW_PARAM_TEXT, false, 0, 255, "Just this part, such as `scores.7`."}},
     .run = run_state},
    {0},
};
