#include "world/world.h"

#include "map/privacy.h"
#include "world/edit.h"
#include "world/edits.h"
#include "world/fog/fog.h"
#include "world/land/building.h"
#include "world/land/territory.h"
#include "world/march/march.h"
#include "world/route.h"
#include "world/stepping.h"
#include "world/terrain.h"
#include "world/timers.h"

#include <assert.h>

tw_status tw_world_create(tw_map *map, const tw_world_config *config, tw_world **out,
                          tw_error *err) {
    assert(config->chunk_size >= TW_CHUNK_MIN_SIZE && config->view_radius <= TW_VIEW_MAX_RADIUS);
    assert(config->input_lead_ticks > 0 && config->max_entities < TW_ENTITY_MAX_COUNT);
    int32_t chunk_units = config->chunk_size * TW_BLOCK_UNITS;
    tw_world *world = tw_alloc(1, sizeof *world);
    *world = (tw_world){.config = *config,
                        .map = map,
                        .random = {config->seed},
                        .physics = config->physics,
                        .chunk_bounds =
                            tw_rect_cover(tw_grid_extent(&map->grid, map->cells), chunk_units),
                        .channel_index_limit = 1,
                        .changes.map = true};
    world->physics.grid = map->grid;
    int32_t shown = 0;
    TW_EACH (layer, &map->layers)
        tw_vec_push(&world->layers,
                    (tw_layer_state){.number = tw_layer_is_private(map, layer) ? -1 : shown++});
    world->config.view_margin = tw_min(config->view_margin, chunk_units / 2 - 1);
    tw_vec_push(&world->entities, (tw_entity){0});

    tw_point start;
    tw_status status = tw_spawns_init(&world->spawns, map, config->player_size, err);
    if (status == TW_OK) status = tw_weather_check_map(map, err);
    if (status == TW_OK) status = tw_entity_find_start(world, config->player_size, 0, &start, err);
    if (status != TW_OK) {
        tw_world_destroy(world);
        return status;
    }
    tw_contact_note_new_map(world);
    *out = world;
    return TW_OK;
}

void tw_world_destroy(tw_world *world) {
    if (!world) return;
    world->hooks.referee = (tw_referee){0};
    while (world->avatars.count) tw_avatar_destroy(world, world->avatars.items[0]);
    while (world->watchers.count) tw_avatar_destroy(world, world->watchers.items[0]);
    TW_EACH (entity, &world->entities)
        if (entity->alive) tw_entity_remove(world, entity);
    tw_routes_clear(world);
    tw_marches_clear(world);
    tw_buildings_clear(world);
    tw_monsters_clear(world);
    tw_contact_clear(world);
    tw_combat_clear(world);
    tw_terrain_clear(world);
    tw_edits_clear(world);
    tw_timers_clear(world);
    tw_post_clear(world);
    tw_chunk_drop_all(world);
    tw_territory_clear(world);
    tw_fog_clear(world);
    tw_weather_clear(&world->weather);
    tw_unsaved_clear(&world->unsaved);
    tw_hooks_clear(&world->hooks);
    tw_catalog_clear(&world->catalog);
    tw_space_clear(&world->space);
    tw_table_clear(&world->index_of);
    tw_table_clear(&world->born);
    tw_table_clear(&world->possessions);
    tw_table_clear(&world->placed);
    tw_table_clear(&world->avatar_of);
    tw_vec_clear(&world->field_sweep.untold);
    tw_vec_clear(&world->changes.entities);
    tw_vec_clear(&world->entities);
    tw_vec_clear(&world->free_entities);
    tw_vec_clear(&world->awake);
    tw_vec_clear(&world->buried);
    tw_vec_clear(&world->avatars);
    tw_vec_clear(&world->watchers);
    tw_table_clear(&world->chunk_at);
    tw_vec_clear(&world->chunks);
    tw_vec_clear(&world->stale_chunks);
    tw_vec_clear(&world->free_channel_indexes);
    tw_vec_clear(&world->changes.channels);
    tw_vec_clear(&world->changes.swaps);
    tw_vec_clear(&world->changes.retired);
    tw_vec_clear(&world->changes.layers);
    tw_vec_clear(&world->layers);
    tw_spawns_clear(&world->spawns);
    tw_map_destroy(world->map);
    free(world);
}

void tw_world_step(tw_world *world) {
    world->tick++;
    const tw_referee *referee = &world->hooks.referee;
    if (referee->begin_tick) referee->begin_tick(referee->context);
    tw_edit_settle(world);
    tw_avatar_apply_inputs(world);
    tw_marches_step(world);
    tw_combat_step(world);
    tw_monsters_step(world);
    tw_terrain_step(world);
    tw_contact_step(world);
    tw_timers_step(world);
    tw_hooks_run(&world->hooks);
    tw_edit_settle(world);
    tw_routes_step(world);
    tw_stepping_run(world);
    tw_contact_settle(world);
    tw_fields_step(world);
    tw_post_gather(world);
    tw_marches_gather(world);
    tw_fog_step(world);
    tw_marches_publish(world);
    tw_avatar_update_interests(world);
    tw_territory_step(world);
    tw_chunk_sweep(world);
}

/* Most have none, and a write would be a page fault after a recording has forked. */
static void forget_news(const tw_world *world, tw_avatar *avatar) {
    static const struct tw_avatar_news none;
    if (memcmp(&avatar->news, &none, sizeof none) == 0) return;
    bool check_waits = avatar->news.check && !tw_fields_allow_check(world, avatar);
    avatar->news = (struct tw_avatar_news){.check = check_waits};
}

void tw_world_forget_changes(tw_world *world) {
    tw_post_forget(world);
    TW_EACH (id, &world->changes.entities) {
        tw_entity *entity = tw_entity_get(world, *id);
        if (entity) entity->changed = 0;
    }
    TW_EACH (each, &world->changes.channels) {
        tw_channel *channel = *each;
        channel->changed = false;
        channel->departures.count = channel->moves.count = channel->arrivals.count = 0;
        tw_vec_clear(&channel->chunk->edited_cells);
        tw_vec_clear(&channel->chunk->edited_blocks);
    }
    TW_EACH (avatar, &world->avatars) forget_news(world, *avatar);
    TW_EACH (watcher, &world->watchers) forget_news(world, *watcher);
    TW_EACH (index, &world->changes.retired) tw_vec_push(&world->free_channel_indexes, *index);
    world->changes.channels.count = world->changes.swaps.count = world->changes.retired.count = 0;
    world->changes.layers.count = world->changes.entities.count = 0;
    world->changes.map = world->changes.restored = world->changes.weather = false;
    tw_fog_forget_changes(world);
}
