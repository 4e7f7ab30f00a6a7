#include "game/stage.h"

#include "api/api.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "config/settings.h"
#include "map/load.h"
#include "map/walls/solidity.h"
#include "world/contact/portal.h"

#include <unistd.h>

tw_status tw_stage_read(const tw_config *config, const char *path, const char *name, tw_world **out,
                        tw_error *err) {
    tw_map_options options = tw_settings_map(config);
    tw_map *map;
    TW_TRY(tw_map_load(path, &options, &map, err));
    tw_world_config rules = tw_settings_world(config, &map->grid);
    tw_status status = tw_settings_physics(config, map, &rules.physics, err);
    if (status == TW_OK) {
        tw_spawns_prepare(map, rules.player_size);
        status = tw_world_create(tw_map_copy(map, name ? name : map->name), &rules, out, err);
    }
    tw_map_destroy(map);
    return status;
}

tw_status tw_stage_copy_world(const tw_world *original, const char *name, uint64_t instance,
                              tw_world **out, tw_error *err) {
    tw_world_config config = original->config;
    if (instance) config.seed = tw_mix(config.seed + instance);
    config.is_instance = instance != 0;
    config.physics = original->physics;
    return tw_world_create(tw_map_copy(original->map->original, name), &config, out, err);
}

tw_stage *tw_stage_create(const tw_config *config, tw_world *world) {
    tw_stage *stage = tw_alloc(1, sizeof *stage);
    tw_config_copy(&stage->config, config);
    stage->world = world;
    stage->encoder = tw_encoder_create(world);
    const json_t *names = config->values[TW_KEY_CLIENT_PROPERTIES];
    for (size_t i = 0; i < json_array_size(names); i++)
        tw_encoder_allow_property(stage->encoder, json_string_value(json_array_get(names, i)));
    return stage;
}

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

void tw_stage_announce_rules(const tw_stage *stage) {
    tw_log(TW_LOG_INFO, "map %s: rules from %s", stage->world->map->name,
           tw_rules_statistics(stage->rules).file);
}

tw_rules_config tw_stage_rules_config(const tw_stage *stage) {
    const tw_config *config = &stage->config;
    return (tw_rules_config){tw_config_count(config, TW_KEY_RULES_INSTRUCTIONS),
                             (size_t)tw_config_count(config, TW_KEY_RULES_MEMORY_MB) << 20,
                             stage->built_in};
}

tw_status tw_stage_find_rules(tw_stage *stage, tw_realm *realm, tw_error *err) {
    tw_rules_config config = tw_stage_rules_config(stage);
    tw_arena arena = {0};
    const char *path = find_file(&arena, stage);
    tw_status status =
        path ? tw_rules_create(path, &config, realm, stage->world, &stage->rules, err) : TW_OK;
    tw_arena_clear(&arena);
    return status;
}

tw_status tw_stage_load_rules(tw_stage *stage, tw_realm *realm, const tw_stage *original,
                              json_t *data, tw_error *err) {
    if (original && !original->rules) return TW_OK;
    if (original) return tw_rules_copy(original->rules, stage->world, data, &stage->rules, err);
    TW_TRY(tw_stage_find_rules(stage, realm, err));
    if (stage->rules) tw_stage_announce_rules(stage);
    return TW_OK;
}

static bool awaits_load_hook(const tw_world *world) {
    TW_EACH (happening, &world->hooks.waiting)
        if (happening->hook == TW_ON_LOAD) return true;
    return false;
}

tw_status tw_stage_start(tw_stage *stage, tw_realm *realm, json_t *data, tw_error *err) {
    tw_world *world = stage->world;
    bool was_ruled = false;
    if (stage->saver)
        TW_TRY(tw_save_add_world(stage->saver, world, &stage->rules, &was_ruled, err));
    /* With its prefabs gone for now, each object would lose its entity for good. */
    if (stage->rules || !was_ruled) TW_TRY(tw_api_populate(realm, world, err));
    if (stage->rules && !awaits_load_hook(world))
        TW_TRY(tw_rules_begin(stage->rules, !was_ruled, data, err));
    if (stage->saver) tw_save_confirm_world(stage->saver, world);
    return TW_OK;
}

void tw_stage_destroy(tw_stage *stage) {
    if (!stage) return;
    tw_rules_destroy(stage->rules);
    tw_encoder_destroy(stage->encoder);
    tw_config_clear(&stage->config);
    free(stage);
}

void tw_stage_announce(tw_atlas atlas, tw_world *world) {
    const tw_map *map = world->map;
    tw_log(TW_LOG_INFO, "map %s: %s, %d x %d cells, %zu layers, %s movement", map->name,
           map->format, tw_rect_width(map->cells), tw_rect_height(map->cells), map->layers.count,
           tw_settings_gait_name(world->physics.gait));
    TW_EACH (warning, &map->original->warnings) tw_log(TW_LOG_WARNING, "%s", *warning);
    tw_error dead_end;
    if (tw_portal_check_all(world, atlas, &dead_end) != TW_OK)
        tw_log(TW_LOG_WARNING, "%s", dead_end.message);
    if (!tw_solidity_any(map))
        tw_log(TW_LOG_WARNING,
               "map %s has no walls: name a layer \"collision\", or set collision.layers",
               map->name);
}
