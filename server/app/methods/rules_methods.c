#include "app/methods/methods.h"
#include "app/print.h"
#include "base/json.h"
#include "realm/instance.h"

static tw_status check_has_rules(const tw_stage *stage, tw_error *err) {
    if (stage->rules) return TW_OK;
    return tw_fail(err, TW_ERR_NOT_FOUND,
                   "map %s has no rules: put a .lua file of its name beside it, or set rules.file",
                   stage->world->map->name);
}

static tw_status find_rules(const tw_game *game, const json_t *params, tw_rules **out,
                            tw_error *err) {
    tw_stage *stage;
    TW_TRY(tw_game_find_stage(game, params, &stage, err));
    TW_TRY(check_has_rules(stage, err));
    *out = stage->rules;
    return TW_OK;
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
    TW_TRY(tw_game_find_stage(game, params, &stage, err));
    const tw_instance *instance = tw_instance_named(&game->realm, stage->world->map->name);
    json_t *data = instance ? instance->data : NULL;
    if (!stage->rules) {
        TW_TRY(tw_stage_load_rules(stage, &game->realm, NULL, data, err));
        TW_TRY(tw_stage_start(stage, &game->realm, data, err));
        TW_TRY(check_has_rules(stage, err));
    } else if (tw_rules_reload(stage->rules, tw_rules_statistics(stage->rules).file,
                               tw_rpc_flag(params, "reset", false), data, err) == TW_OK) {
        tw_stage_announce_rules(stage);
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
