#include "world/edit.h"

#include "map/walls/collision.h"
#include "world/edits.h"
#include "world/route.h"
#include "world/terrain.h"
#include "world/world.h"

#include <inttypes.h>

/* Smaller edits share one rebuilding of their chunks' walls, and wake every body that they touch.
 * For one of this size, it costs less to rebuild at once and wake only those that it disturbs. */
enum { SETTLED_CELLS = 4 * TW_PAGE_CELLS };

static tw_rect chunks_touching(const tw_world *world, tw_rect box) {
    return tw_rect_intersect(tw_rect_cover(box, world->config.chunk_size * TW_BLOCK_UNITS),
                             world->chunk_bounds);
}

/* Cells that are surely the chunk's: on a square grid, all of its `cells`. */
static tw_rect core_of(const tw_grid *grid, const tw_chunk *chunk) {
    tw_rect core = chunk->cells;
    while (tw_rect_area(tw_rect_union(tw_grid_extent(grid, core), chunk->box)) >
           tw_rect_area(chunk->box))
        core = tw_rect_grow(core, -1);
    return core;
}

static void note_run(tw_world *world, tw_chunk *chunk, tw_cell_run run) {
    size_t count = chunk->edited_cells.count;
    tw_cell_run *last = count ? &chunk->edited_cells.items[count - 1] : NULL;
    if (last && last->layer == run.layer && last->end == run.start)
        last->end = run.end;
    else
        tw_vec_push(&chunk->edited_cells, run);
    tw_channel_touch(world, &chunk->common);
}

/* A bit for each of the cells of a row, from its left, that differs. */
static uint64_t differing_bits(const uint32_t *was, const uint32_t *now, int32_t width) {
    uint64_t bits = 0;
    for (int32_t x = width; x-- > 0;) bits = bits << 1 | (was[x] != now[x]);
    return bits;
}

/* Likewise, for each that is another chunk's. */
static uint64_t foreign_bits(const tw_grid *grid, const tw_chunk *chunk, tw_rect core,
                             tw_point first, int32_t width) {
    if (tw_rect_contains(core, first) && first.x + width <= core.right) return 0;
    uint64_t bits = 0;
    for (tw_point cell = {first.x + width, first.y}; cell.x-- > first.x;)
        bits = bits << 1 | (!tw_rect_contains(core, cell) &&
                            !tw_rect_contains(chunk->box, tw_grid_centre(grid, cell)));
    return bits;
}

/* `gids` has all of `cells`, which are within a page. */
static void note_in_chunk(tw_world *world, tw_chunk *chunk, uint32_t layer, tw_rect cells,
                          const uint32_t *gids) {
    const tw_grid *grid = &world->map->grid;
    tw_rect part = tw_rect_intersect(chunk->cells, cells);
    if (tw_rect_is_empty(part)) return;
    tw_rect core = core_of(grid, chunk);
    uint32_t old[TW_PAGE_CELLS];
    int32_t width = tw_rect_width(part);
    tw_tiles_read(world->map->layers.items[layer].tiles, part, old);
    for (tw_point row = {part.left, part.top}; row.y < part.bottom; row.y++) {
        uint64_t bits =
            differing_bits(old + tw_rect_index(part, row), gids + tw_rect_index(cells, row), width);
        if (bits) bits &= ~foreign_bits(grid, chunk, core, row, width);
        uint32_t first = tw_rect_index(chunk->cells, row);
        while (bits) {
            uint64_t carried = bits + (bits & -bits); /* It has a bit just past the first run. */
            note_run(world, chunk,
                     (tw_cell_run){layer, first + (uint32_t)__builtin_ctzll(bits),
                                   first + (uint32_t)__builtin_ctzll(carried)});
            bits &= carried;
        }
    }
}

/* A cell's tile belongs to the chunk that holds its centre. */
void tw_edit_note_cells(tw_world *world, size_t layer, tw_rect cells, const uint32_t *gids) {
    if (world->layers.items[layer].number < 0) return;
    const tw_grid *grid = &world->map->grid;
    tw_rect chunks = chunks_touching(world, tw_grid_extent(grid, cells));
    for (uint32_t i = 0; i < tw_rect_area(chunks); i++) {
        tw_chunk *chunk = tw_chunk_find(world, tw_rect_cell(chunks, i));
        if (chunk) note_in_chunk(world, chunk, (uint32_t)layer, cells, gids);
    }
}

bool tw_edit_disturbs(tw_world *world, const tw_entity *entity) {
    if (entity->status & TW_STATUS_FIXED) return false;
    tw_walls walls = tw_chunk_walls(world, entity->chunk);
    return entity->buried || world->physics.gait == TW_GAIT_SIDE ||
           tw_walls_overlap(&walls, tw_body_box(&entity->body));
}

/* If the walls are `settled`, it can tell which bodies to leave asleep. */
static void recheck_in_chunk(tw_world *world, const tw_chunk *chunk, tw_rect box, bool settled) {
    tw_found found = {0};
    for (const tw_channel *channel = &chunk->common; channel; channel = channel->next) {
        TW_EACH (index, &channel->slots)
            tw_prefetch(&world->entities.items[*index], offsetof(tw_entity, channel));
        TW_EACH (index, &channel->slots) {
            tw_entity *entity = &world->entities.items[*index];
            if (*index && tw_rect_overlaps(tw_body_box(&entity->body), box) &&
                (!settled || tw_edit_disturbs(world, entity)))
                tw_vec_push(&found, entity);
        }
    }
    tw_space_sort(&found); /* They move in the order that they wake, and slots are not saved. */
    TW_EACH (entity, &found) tw_entity_recheck(world, *entity);
    tw_vec_clear(&found);
}

/* A body in the box has its centre within half the largest size of it, on a chunk that is built. */
static void recheck_bodies(tw_world *world, tw_rect box, bool settled) {
    tw_rect chunks = chunks_touching(world, tw_rect_grow(box, TW_BODY_MAX_SIZE / 2 + 1));
    box = tw_rect_grow(box, 1); /* And those that stand on it. */
    for (uint32_t i = 0; i < tw_rect_area(chunks); i++) {
        const tw_chunk *chunk = tw_chunk_find(world, tw_rect_cell(chunks, i));
        if (chunk) recheck_in_chunk(world, chunk, box, settled);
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

static void outdate_sheets(tw_world *world, tw_rect box) {
    tw_rect chunks = chunks_touching(world, box);
    for (uint32_t i = 0; i < tw_rect_area(chunks); i++) {
        tw_chunk *chunk = tw_chunk_find(world, tw_rect_cell(chunks, i));
        if (!chunk || chunk->stale_walls || !chunk->sheet.masks) continue;
        chunk->stale_walls = true;
        tw_vec_push(&world->stale_chunks, chunk);
    }
}

static void note_walls(tw_world *world, tw_rect box, bool settles) {
    if (tw_rect_is_empty(box)) return;
    outdate_sheets(world, box);
    if (settles) tw_edit_settle(world);
    recheck_bodies(world, box, settles);
    tw_routes_note_change(world, box);
}

void tw_edit_note_walls(tw_world *world, tw_rect box) {
    note_walls(world, box, false);
}

static tw_status check_size(tw_rect cells, tw_error *err) {
    if (tw_rect_area(cells) <= TW_EDIT_MAX_CELLS &&
        tw_max(tw_rect_width(cells), tw_rect_height(cells)) <= TW_EDIT_MAX_SIDE)
        return TW_OK;
    return tw_fail(err, TW_ERR_LIMIT, "one edit may cover at most %d cells, and %d on a side",
                   TW_EDIT_MAX_CELLS, TW_EDIT_MAX_SIDE);
}

tw_status tw_edit_check_cells(const tw_world *world, tw_rect cells, tw_error *err) {
    const tw_map *map = world->map;
    uint64_t count = tw_rect_area(cells);
    if (tw_rect_area(tw_rect_intersect(cells, map->cells)) != count)
        return tw_fail(err, TW_ERR_ARGUMENT, "%s off map %s, whose cells run from %d,%d to %d,%d",
                       count == 1 ? "that cell is" : "some of those cells are", map->name,
                       map->cells.left, map->cells.top, map->cells.right - 1,
                       map->cells.bottom - 1);
    return TW_OK;
}

static tw_status check_fill(const tw_world *world, tw_rect cells, uint32_t gid, tw_error *err) {
    const tw_map *map = world->map;
    TW_TRY(tw_edit_check_cells(world, cells, err));
    TW_TRY(check_size(cells, err));
    if (gid && !tw_map_tileset_of(map, gid))
        return tw_fail(err, TW_ERR_ARGUMENT, "tile %" PRIu32 " is in no tileset of map %s",
                       gid & TW_GID_TILE, map->name);
    return TW_OK;
}

/* Sets cells of the map to `*gid`, or to what the file has if that is NULL. */
static void write_cells(tw_world *world, size_t layer, tw_rect cells, const uint32_t *gid) {
    if (tw_rect_is_empty(cells)) return;
    tw_edits_remember(world, layer, cells, gid ? *gid : UINT64_MAX);
    const tw_layer *edited = &world->map->layers.items[layer];
    uint32_t gids[TW_PAGE_CELLS] = {0};
    for (size_t i = 0; gid && i < TW_MIN(tw_rect_area(cells), TW_PAGE_CELLS); i++) gids[i] = *gid;
    bool changed = false, walls_changed = false;
    tw_rect pages = tw_rect_cover(cells, TW_PAGE_SIDE);
    for (uint32_t i = 0; i < tw_rect_area(pages); i++) {
        tw_point at = tw_rect_cell(pages, i);
        tw_rect part = tw_rect_intersect(tw_page_cells(at), cells);
        if (!gid && !tw_tiles_is_written(edited->tiles, at)) continue;
        if (!gid) tw_tiles_read(tw_tiles_original(edited->tiles), part, gids);
        /* To generate a whole page only to compare it would double the cost of a large fill. */
        bool surely = gid && tw_rect_area(part) == TW_PAGE_CELLS && world->map->generator_hash;
        uint32_t old[TW_PAGE_CELLS];
        size_t count = tw_rect_area(part);
        if (!surely) tw_tiles_read(edited->tiles, part, old);
        if (!surely && memcmp(old, gids, count * sizeof *gids) == 0) continue;
        changed = true;
        walls_changed = walls_changed || surely ||
                        tw_collision_may_matter(world->map, edited, old, count) ||
                        tw_collision_may_matter(world->map, edited, gids, count);
        tw_edit_note_cells(world, layer, part, gids);
        tw_tiles_write(edited->tiles, part, gids);
        tw_edits_touch(world, at);
    }
    if (!changed) return;
    tw_rect reach = walls_changed ? tw_collision_reach(world->map, edited, cells) : (tw_rect){0};
    note_walls(world, reach, tw_rect_area(cells) >= SETTLED_CELLS);
    tw_routes_note_costs(world, tw_grid_extent(&world->map->grid, cells));
}

static void supersede(tw_world *world, ptrdiff_t layer, tw_rect cells) {
    tw_rect pages = tw_rect_cover(cells, TW_PAGE_SIDE);
    for (uint32_t i = 0; i < tw_rect_area(pages); i++) {
        tw_page *page = tw_edits_find(world, tw_rect_cell(pages, i));
        if (page && tw_page_supersede(world->map, page, layer, cells))
            tw_edits_touch(world, page->at);
    }
}

tw_status tw_edit_paint(tw_world *world, size_t layer, tw_rect cells, uint32_t gid, tw_error *err) {
    TW_TRY(check_fill(world, cells, gid, err));
    TW_TRY(tw_paging_require(world, cells, err));
    write_cells(world, layer, cells, &gid);
    return TW_OK;
}

tw_status tw_edit_fill(tw_world *world, size_t layer, tw_rect cells, uint32_t gid, tw_error *err) {
    TW_TRY(tw_edit_paint(world, layer, cells, gid, err));
    supersede(world, (ptrdiff_t)layer, cells);
    tw_terrain_note_edit(world, layer, cells);
    return TW_OK;
}

tw_status tw_edit_revert(tw_world *world, ptrdiff_t layer, tw_rect cells, tw_error *err) {
    TW_TRY(check_size(cells, err));
    TW_TRY(tw_paging_require(world, cells, err));
    for (size_t i = 0; i < world->map->layers.count; i++) {
        if (!world->map->layers.items[i].tiles || (layer >= 0 && (size_t)layer != i)) continue;
        write_cells(world, i, tw_rect_intersect(cells, world->map->cells), NULL);
        tw_terrain_note_edit(world, i, cells);
    }
    supersede(world, layer, cells);
    return TW_OK;
}

void tw_edit_paint_visibility(tw_world *world, size_t layer, bool hidden) {
    bool *was = &world->map->layers.items[layer].hidden;
    if (*was == hidden) return;
    *was = hidden;
    tw_layer_state *state = &world->layers.items[layer];
    state->shown_or_hidden = !state->shown_or_hidden;
    if (state->number >= 0) tw_vec_push(&world->changes.layers, state->number);
}

void tw_edit_hide_layer(tw_world *world, size_t layer, bool hidden) {
    tw_edit_paint_visibility(world, layer, hidden);
    tw_edits_note_visibility(world, layer);
}

/* Only the numbers of partial masks differ from sheet to sheet. */
static bool is_alike(const tw_sheet *a, const tw_sheet *b, uint32_t block) {
    if (TW_MAX(a->masks[block], b->masks[block]) < TW_MASK_FIRST_PARTIAL)
        return a->masks[block] == b->masks[block];
    return memcmp(tw_sheet_mask(a, block), tw_sheet_mask(b, block), sizeof(tw_mask)) == 0;
}

static void rebuild_walls(tw_world *world, tw_chunk *chunk) {
    tw_sheet old = tw_chunk_repaint(world, chunk), now = chunk->sheet;
    for (uint32_t i = 0, count = (uint32_t)tw_rect_area(now.blocks); i < count; i++)
        if (!is_alike(&now, &old, i)) tw_vec_push(&chunk->edited_blocks, i);
    if (chunk->edited_blocks.count) tw_channel_touch(world, &chunk->common);
    tw_sheet_clear(&old);
    chunk->stale_walls = false;
}

void tw_edit_settle(tw_world *world) {
    TW_EACH (chunk, &world->stale_chunks) rebuild_walls(world, *chunk);
    world->stale_chunks.count = 0;
}
