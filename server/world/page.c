#include "world/page.h"

#include "world/world.h"

#define NO_GID UINT32_C(0x80000000) /* A flip with no tile, which no cell ever holds. */

typedef TW_VEC(tw_overlay) overlay_list;

static void clear_overlays(tw_overlay *overlays, size_t count) {
    for (size_t i = 0; i < count; i++) tw_overlay_clear(&overlays[i]);
    free(overlays);
}

/* An overlay in the making. */
typedef struct {
    const tw_map *map;
    tw_overlay overlay;
    tw_table number_of; /* By gid. */
} drafter;

static uint16_t number_of(drafter *d, uint32_t gid) {
    uint32_t number = tw_table_get_number(&d->number_of, gid);
    if (number) return (uint16_t)number;
    tw_vec_push(&d->overlay.tiles, tw_tile_ref_of(d->map, gid));
    tw_table_put_number(&d->number_of, gid, (uint32_t)d->overlay.tiles.count);
    return (uint16_t)d->overlay.tiles.count;
}

/* Takes the layer's wounds, and heals them in `gids`. */
static void draft_wounds(drafter *d, const tw_world *world, const tw_page *page, size_t layer,
                         uint32_t *gids) {
    TW_EACH (each, &page->wounds) {
        const tw_wound *wound = *each;
        if (wound->layer != layer) continue;
        tw_overlay_wound kept = {.cell = tw_rect_index(tw_page_cells(page->at), wound->cell),
                                 .kind = wound->kind,
                                 .is_broken = wound->is_broken,
                                 .damage = wound->damage};
        kept.whole = number_of(d, wound->whole);
        kept.broken = number_of(d, wound->broken);
        kept.regrows = tw_terrain_due(world, wound, &kept.regrow_tick);
        gids[kept.cell] = wound->whole;
        tw_vec_push(&d->overlay.wounds, kept);
    }
}

static void capture_layer(tw_world *world, tw_page *page, size_t layer, tw_archive *archive) {
    const tw_tiles *tiles = world->map->layers.items[layer].tiles;
    bool wounded = false;
    TW_EACH (wound, &page->wounds) wounded |= (*wound)->layer == layer;
    if (!tiles || !(wounded || tw_tiles_is_written(tiles, page->at))) return;

    uint32_t gids[TW_PAGE_CELLS], original[TW_PAGE_CELLS], last = NO_GID;
    tw_tiles_read(tiles, tw_page_cells(page->at), gids);
    tw_tiles_read(tw_tiles_original(tiles), tw_page_cells(page->at), original);
    drafter d = {.map = world->map};
    draft_wounds(&d, world, page, layer, gids);
    uint16_t number = 0;
    for (size_t i = 0; i < TW_PAGE_CELLS; i++) {
        if (gids[i] == original[i]) continue;
        if (gids[i] != last) number = number_of(&d, last = gids[i]);
        d.overlay.cells[i] = number;
    }
    page->cell_count += tw_overlay_cell_count(&d.overlay);
    TW_ARCHIVE_PART (part, archive, 1, d.overlay.tiles.count > 0) {
        d.overlay.layer = tw_layer_ref_of(world->map, layer);
        tw_overlay_archive(part, world, &d.overlay);
    }
    tw_overlay_clear(&d.overlay);
    tw_table_clear(&d.number_of);
}

/* Where an overlay belongs in a map. */
typedef struct {
    ptrdiff_t layer; /* Or -1. */
    uint32_t *gids;  /* For each of its tiles, from 1; or NO_GID. */
} fitting;

static fitting fit(const tw_map *map, const tw_overlay *overlay) {
    fitting made = {tw_layer_ref_find(&overlay->layer, map),
                    tw_alloc(overlay->tiles.count + 1, sizeof *made.gids)};
    for (size_t i = 0; i < overlay->tiles.count; i++)
        if (!tw_tile_ref_find(&overlay->tiles.items[i], map, &made.gids[i + 1]))
            made.gids[i + 1] = NO_GID;
    return made;
}

static bool has_place(const tw_map *map, fitting at, tw_point cell, uint32_t tile) {
    return at.layer >= 0 && at.gids[tile] != NO_GID && tw_rect_contains(map->cells, cell);
}

static tw_point cell_of(const tw_page *page, uint32_t index) {
    return (tw_point){page->at.x * TW_PAGE_SIDE + (int32_t)(index % TW_PAGE_SIDE),
                      page->at.y * TW_PAGE_SIDE + (int32_t)(index / TW_PAGE_SIDE)};
}

static tw_unplaced *entry_for(tw_unplaced_list *list, const tw_overlay *overlay, fitting at,
                              uint32_t tile) {
    tw_unplaced like = {.reason = at.layer < 0              ? TW_NO_LAYER
                                  : at.gids[tile] == NO_GID ? TW_NO_TILE
                                                            : TW_OFF_THE_MAP,
                        .layer = overlay->layer.path};
    if (like.reason == TW_NO_TILE) like.tileset = overlay->tiles.items[tile - 1].tileset;
    TW_EACH (entry, list)
        if (entry->reason == like.reason && strcmp(entry->layer, like.layer) == 0 &&
            (!like.tileset || strcmp(entry->tileset, like.tileset) == 0))
            return entry;
    tw_vec_push(list, like);
    return &list->items[list->count - 1];
}

/* The tile that keeps a wound from its place, if either does. */
static uint32_t doubtful_tile(fitting at, const tw_overlay_wound *wound) {
    return at.gids[wound->whole] == NO_GID ? wound->whole : wound->broken;
}

/* Returns how many of the overlay's cells do have a place. */
static uint32_t list_unplaced(const tw_map *map, const tw_page *page, const tw_overlay *overlay,
                              tw_unplaced_list *list) {
    fitting at = fit(map, overlay);
    uint16_t tiles[TW_PAGE_CELLS];
    memcpy(tiles, overlay->cells, sizeof tiles);
    TW_EACH (wound, &overlay->wounds) tiles[wound->cell] = (uint16_t)doubtful_tile(at, wound);
    uint32_t placed = 0;
    for (uint32_t start = 0, end = 1; start < TW_PAGE_CELLS; start = end++) {
        tw_point cell = cell_of(page, start);
        uint32_t tile = tiles[start];
        if (!tile || has_place(map, at, cell, tile)) {
            placed += tile != 0;
            continue;
        }
        while (end % TW_PAGE_SIDE && tiles[end] == tile &&
               cell.x + (int32_t)(end - start) != map->cells.left)
            end++;
        tw_unplaced *entry = entry_for(list, overlay, at, tile);
        tw_rect run = {cell.x, cell.y, cell.x + (int32_t)(end - start), cell.y + 1};
        entry->bounds = entry->cell_count ? tw_rect_union(entry->bounds, run) : run;
        entry->cell_count += end - start;
    }
    free(at.gids);
    return placed;
}

void tw_page_list_unplaced(const tw_map *map, const tw_page *page, tw_unplaced_list *list) {
    TW_EACH (overlay, &page->kept) list_unplaced(map, page, overlay, list);
}

void tw_page_capture(tw_world *world, tw_page *page) {
    if (!page->stale) return;
    page->stale = false;
    page->record.count = page->cell_count = 0;
    tw_archive archive = tw_archive_writer(&page->record);
    tw_unplaced_list unplaced = {0};
    TW_EACH (overlay, &page->kept) {
        TW_ARCHIVE_PART (part, &archive, 1, true) tw_overlay_archive(part, world, overlay);
        page->cell_count += list_unplaced(world->map, page, overlay, &unplaced);
    }
    page->has_unplaced = unplaced.count > 0;
    tw_vec_clear(&unplaced);
    tw_terrain_sort(&page->wounds);
    for (size_t layer = 0; layer < world->map->layers.count; layer++)
        capture_layer(world, page, layer, &archive);
}

/* Leaves in the overlay the cells that must be kept. */
static void place_cells(tw_map *map, const tw_page *page, tw_overlay *overlay, fitting at) {
    tw_tiles *tiles = map->layers.items[at.layer].tiles;
    tw_rect cells = tw_page_cells(page->at);
    uint32_t gids[TW_PAGE_CELLS], original[TW_PAGE_CELLS];
    tw_tiles_read(tw_tiles_original(tiles), cells, original);
    if (tw_tiles_is_written(tiles, page->at))
        tw_tiles_read(tiles, cells, gids);
    else
        memcpy(gids, original, sizeof gids);
    for (uint32_t i = 0; i < TW_PAGE_CELLS; i++) {
        if (!overlay->cells[i] || !has_place(map, at, cell_of(page, i), overlay->cells[i]))
            continue;
        gids[i] = at.gids[overlay->cells[i]];
        if (gids[i] != original[i]) overlay->cells[i] = 0;
    }
    tw_tiles_write(tiles, cells, gids);
}

/* Leaves in the overlay the wounds that have no place. */
static void place_wounds(tw_world *world, const tw_page *page, tw_overlay *overlay, fitting at) {
    size_t kept = 0;
    TW_EACH (each, &overlay->wounds) {
        tw_point cell = cell_of(page, each->cell);
        if (!has_place(world->map, at, cell, doubtful_tile(at, each))) {
            overlay->wounds.items[kept++] = *each;
            continue;
        }
        tw_wound wound = {(uint32_t)at.layer,
                          cell,
                          each->kind,
                          at.gids[each->whole],
                          at.gids[each->broken],
                          each->is_broken,
                          each->damage};
        tw_terrain_restore(world, wound, each->regrows ? &each->regrow_tick : NULL);
    }
    overlay->wounds.count = kept;
}

static bool is_spent(const tw_overlay *overlay) {
    return !overlay->wounds.count && !tw_overlay_cell_count(overlay);
}

static void drop_spent(tw_page *page) {
    size_t kept = 0;
    TW_EACH (overlay, &page->kept) {
        if (is_spent(overlay))
            tw_overlay_clear(overlay);
        else
            page->kept.items[kept++] = *overlay;
    }
    page->kept.count = kept;
    /* An overlay is large, and most pages keep one or none. */
    if (!kept) {
        tw_vec_clear(&page->kept);
        return;
    }
    page->kept.items = tw_realloc(page->kept.items, kept, sizeof(tw_overlay));
    page->kept.capacity = kept;
}

static void place_kept(tw_world *world, tw_page *page) {
    if (!page->kept.items) return;
    fitting *fittings = tw_alloc(page->kept.count, sizeof *fittings);
    TW_EACH (overlay, &page->kept) {
        ptrdiff_t i = overlay - page->kept.items;
        fittings[i] = fit(world->map, overlay);
        if (fittings[i].layer < 0) continue;
        place_cells(world->map, page, overlay, fittings[i]);
        free(overlay->layer.path);
        overlay->layer = tw_layer_ref_of(world->map, (size_t)fittings[i].layer);
    }
    /* Only now is it known what tile each wound would be on. The latest comes first. */
    for (size_t i = page->kept.count; i-- > 0;) {
        place_wounds(world, page, &page->kept.items[i], fittings[i]);
        free(fittings[i].gids);
    }
    free(fittings);
    drop_spent(page);
}

const char *tw_page_place(tw_world *world, tw_page *page, tw_bytes record) {
    tw_archive archive = tw_archive_reader(record);
    overlay_list overlays = {0};
    TW_ARCHIVE_EACH (part, &archive, 1, overlay, &overlays) {
        tw_overlay_archive(part, world, overlay);
        tw_archive_require(part, !is_spent(overlay), "a page has an empty part");
    }
    if (archive.problem) {
        clear_overlays(overlays.items, overlays.count);
        return archive.problem;
    }
    while (page->wounds.count) tw_terrain_forget(world, page->wounds.items[0]);
    TW_EACH (layer, &world->map->layers)
        if (layer->tiles) tw_tiles_revert(layer->tiles, page->at);
    clear_overlays(page->kept.items, page->kept.count);
    page->kept = (__typeof__(page->kept)){overlays.items, overlays.count, overlays.capacity};
    place_kept(world, page);
    page->stale = true;
    tw_page_capture(world, page);
    return NULL;
}

static bool forget_cells(const tw_page *page, tw_overlay *overlay, tw_rect cells) {
    size_t before = tw_overlay_cell_count(overlay) + overlay->wounds.count, kept = 0;
    for (uint32_t i = 0; i < TW_PAGE_CELLS; i++)
        if (tw_rect_contains(cells, cell_of(page, i))) overlay->cells[i] = 0;
    TW_EACH (wound, &overlay->wounds)
        if (!tw_rect_contains(cells, cell_of(page, wound->cell)))
            overlay->wounds.items[kept++] = *wound;
    overlay->wounds.count = kept;
    return tw_overlay_cell_count(overlay) + kept != before;
}

bool tw_page_supersede(const tw_map *map, tw_page *page, ptrdiff_t layer, tw_rect cells) {
    bool any = false;
    TW_EACH (overlay, &page->kept)
        if (layer < 0 || tw_layer_ref_find(&overlay->layer, map) == layer)
            any |= forget_cells(page, overlay, cells);
    if (any) drop_spent(page);
    return any;
}

void tw_page_destroy(tw_page *page) {
    clear_overlays(page->kept.items, page->kept.count);
    tw_vec_clear(&page->wounds);
    tw_vec_clear(&page->record);
    free(page);
}
