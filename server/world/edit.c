#include "world/edit.h"

#include "map/walls/collision.h"
#include "world/route.h"
#include "world/terrain.h"
#include "world/world.h"

#include <inttypes.h>

static tw_rect chunks_touching(const tw_world *world, tw_rect box) {
    return tw_rect_intersect(tw_rect_cover(box, world->config.chunk_size * TW_BLOCK_UNITS),
                             world->chunk_bounds);
}

/* A cell's tile belongs to the chunk that holds its centre. */
static void note_cell(tw_world *world, size_t layer, tw_point cell, tw_chunk **recent) {
    tw_point centre = tw_grid_centre(&world->map->grid, cell);
    if (!*recent || !tw_rect_contains((*recent)->box, centre))
        *recent = tw_chunk_find(world, tw_chunk_at(world, centre));
    tw_chunk *chunk = *recent;
    if (!chunk || world->layers.items[layer].number < 0) return;
    tw_vec_push(&chunk->edited_cells,
                (tw_cell_edit){(uint32_t)layer, tw_rect_index(chunk->cells, cell)});
    tw_channel_touch(world, &chunk->common);
}

/* A body in the box has its centre within half the largest size of it, on a chunk that is built. */
static void recheck_bodies(tw_world *world, const tw_chunk *chunk, tw_rect box) {
    for (const tw_channel *channel = &chunk->common; channel; channel = channel->next) {
        TW_EACH (index, &channel->slots) {
            tw_entity *entity = &world->entities.items[*index];
            if (*index && tw_rect_overlaps(tw_body_box(&entity->body), box))
                tw_entity_recheck(world, entity);
        }
    }
}

static void note_walls(tw_world *world, tw_rect box) {
    if (tw_rect_is_empty(box)) return;
    tw_rect chunks = chunks_touching(world, tw_rect_grow(box, TW_BODY_MAX_SIZE / 2 + 1));
    for (uint32_t i = 0; i < tw_rect_area(chunks); i++) {
        tw_chunk *chunk = tw_chunk_find(world, tw_rect_cell(chunks, i));
        if (!chunk) continue;
        recheck_bodies(world, chunk, tw_rect_grow(box, 1)); /* And those that stand on it. */
        if (chunk->stale_walls || !tw_rect_overlaps(chunk->box, box)) continue;
        chunk->stale_walls = true;
        tw_vec_push(&world->stale_chunks, chunk);
    }
    /* The edit may have made room for those that had none. */
    world->spawn_is_walled_in = false;
    TW_EACH (id, &world->buried) {
        tw_entity *entity;
        tw_error ignored;
        if (tw_entity_find(world, *id, &entity, &ignored) != TW_OK) continue;
        entity->buried = false;
        tw_entity_recheck(world, entity);
    }
    world->buried.count = 0;
}

void tw_edit_note_walls(tw_world *world, tw_rect box) {
    note_walls(world, box);
    if (!tw_rect_is_empty(box)) tw_routes_note_change(world, box);
}

static tw_status check_fill(const tw_map *map, tw_rect cells, uint32_t gid, tw_error *err) {
    uint64_t count = tw_rect_area(cells);
    if (tw_rect_area(tw_rect_intersect(cells, map->cells)) != count)
        return tw_fail(err, TW_ERR_ARGUMENT, "%s off map %s, whose cells run from %d,%d to %d,%d",
                       count == 1 ? "that cell is" : "some of those cells are", map->name,
                       map->cells.left, map->cells.top, map->cells.right - 1,
                       map->cells.bottom - 1);
    if (count > TW_EDIT_MAX_CELLS)
        return tw_fail(err, TW_ERR_LIMIT, "one edit may cover at most %d cells", TW_EDIT_MAX_CELLS);
    if (gid && !tw_map_tileset_of(map, gid))
        return tw_fail(err, TW_ERR_ARGUMENT, "tile %" PRIu32 " is in no tileset of map %s",
                       gid & TW_GID_TILE, map->name);
    return TW_OK;
}

tw_status tw_edit_paint(tw_world *world, size_t layer, tw_rect cells, uint32_t gid, tw_error *err) {
    TW_TRY(check_fill(world->map, cells, gid, err));
    const tw_layer *edited = &world->map->layers.items[layer];
    uint32_t count = (uint32_t)tw_rect_area(cells), *gids = tw_realloc(NULL, count, sizeof *gids);
    tw_tiles_read(edited->tiles, cells, gids);
    tw_chunk *recent = NULL;
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        if (gids[i] == gid) continue;
        gids[i] = gid;
        changed = true;
        note_cell(world, layer, tw_rect_cell(cells, i), &recent);
    }
    if (changed) {
        tw_tiles_write(edited->tiles, cells, gids);
        tw_rect reach = tw_collision_reach(world->map, edited, cells);
        note_walls(world, reach);
        tw_routes_note_change(world,
                              tw_rect_union(reach, tw_grid_extent(&world->map->grid, cells)));
    }
    free(gids);
    return TW_OK;
}

tw_status tw_edit_fill(tw_world *world, size_t layer, tw_rect cells, uint32_t gid, tw_error *err) {
    TW_TRY(tw_edit_paint(world, layer, cells, gid, err));
    uint32_t count = (uint32_t)tw_rect_area(cells), *gids = tw_realloc(NULL, count, sizeof *gids);
    tw_tiles **marks = &world->layers.items[layer].edited;
    if (!*marks) *marks = tw_tiles_create();
    for (uint32_t i = 0; i < count; i++) gids[i] = 1;
    tw_tiles_write(*marks, cells, gids);
    free(gids);
    tw_terrain_note_edit(world, layer, cells);
    return TW_OK;
}

void tw_edit_hide_layer(tw_world *world, size_t layer, bool hidden) {
    bool *was = &world->map->layers.items[layer].hidden;
    int32_t number = world->layers.items[layer].number;
    if (*was != hidden && number >= 0) tw_vec_push(&world->changes.layers, number);
    *was = hidden;
    world->layers.items[layer].shown_or_hidden = true;
}

static void rebuild_walls(tw_world *world, tw_chunk *chunk) {
    tw_sheet fresh = tw_chunk_sheet(world, chunk->sheet.blocks);
    for (uint32_t i = 0; i < tw_rect_area(fresh.blocks); i++) {
        if (!memcmp(tw_sheet_mask(&fresh, i), tw_sheet_mask(&chunk->sheet, i), sizeof(tw_mask)))
            continue;
        tw_vec_push(&chunk->edited_blocks, i);
        tw_channel_touch(world, &chunk->common);
    }
    tw_sheet_clear(&chunk->sheet);
    chunk->sheet = fresh;
    chunk->stale_walls = false;
}

void tw_edit_settle(tw_world *world) {
    TW_EACH (chunk, &world->stale_chunks) rebuild_walls(world, *chunk);
    world->stale_chunks.count = 0;
}
