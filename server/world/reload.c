#include "world/reload.h"

#include "map/walls/collision.h"
#include "world/edit.h"
#include "world/edits.h"
#include "world/march/march.h"
#include "world/remap.h"
#include "world/route.h"

static void outdate_walls(tw_world *fresh, tw_point page) {
    const tw_map *map = fresh->map;
    tw_rect cells = tw_rect_intersect(tw_page_cells(page), map->cells);
    TW_EACH (layer, &map->layers)
        if (layer->tiles && !tw_rect_is_empty(cells))
            tw_edit_note_walls(fresh, tw_collision_reach(map, layer, cells));
}

/* The page must have been captured. */
static void carry(tw_world *fresh, const tw_page *page) {
    tw_edits_place(fresh, page->at, tw_buffer_bytes(&page->record));
    outdate_walls(fresh, page->at);
    tw_page *copy = tw_edits_find(fresh, page->at);
    /* Saving it may also change what the index says of it. */
    if (page->unsaved || page->has_unplaced != copy->has_unplaced) tw_edits_touch(fresh, page->at);
    copy->stale = false;
    copy->unreadable = page->unreadable;
    copy->version = page->version;
}

tw_page_copies tw_reload_copy_edits(const tw_world *world) {
    tw_page_copies copies = {0};
    /* A generated world's page may change and leave memory before its copy is looked at again. */
    if (!world->edits || world->map->generator_hash) return copies;
    const tw_page *page;
    for (size_t cursor = 0; (page = tw_table_next(&world->edits->pages, &cursor));) {
        if (page->stale) continue;
        tw_page copy = {.at = page->at,
                        .has_unplaced = page->has_unplaced,
                        .unsaved = page->unsaved,
                        .unreadable = page->unreadable,
                        .version = page->version};
        tw_buffer_append(&copy.record, page->record.items, page->record.count);
        tw_vec_push(&copies, copy);
    }
    return copies;
}

void tw_reload_place_edits(tw_world *fresh, const tw_page_copies *copies) {
    TW_EACH (page, copies) carry(fresh, page);
}

void tw_page_copies_clear(tw_page_copies *copies) {
    TW_EACH (page, copies) tw_vec_clear(&page->record);
    tw_vec_clear(copies);
}

bool tw_reload_carry_edits(tw_world *world, tw_world *fresh, size_t most) {
    const tw_table *pages = &tw_edits_of(world)->pages;
    tw_edits_of(fresh)->carried = true;
    fresh->tick = world->tick;
    tw_page *page;
    for (size_t cursor = 0; (page = tw_table_next(pages, &cursor));) {
        const tw_page *copy = tw_edits_find(fresh, page->at);
        if (copy && copy->version == page->version) continue;
        if (most-- == 0) return false;
        tw_page_capture(world, page);
        carry(fresh, page);
    }
    return true;
}

/* Saving lets go of a page that is no longer edited, and may have since it was copied. */
static void revert_dropped_pages(const tw_world *world, tw_world *fresh) {
    const tw_page *page;
    for (size_t cursor = 0; (page = tw_table_next(&fresh->edits->pages, &cursor));)
        if (!tw_edits_find(world, page->at))
            carry(fresh, &(tw_page){.at = page->at, .unsaved = true});
}

static void carry_the_rest(tw_world *world, tw_world *fresh) {
    tw_reload_carry_edits(world, fresh, SIZE_MAX);
    if (!world->map->generator_hash) revert_dropped_pages(world, fresh);
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_edits_archive_visibilities(&archive, 1, world);
    archive = tw_archive_reader(tw_buffer_bytes(&bytes));
    tw_edits_archive_visibilities(&archive, 1, fresh);
    tw_vec_clear(&bytes);
    fresh->edits->visibilities_unsaved = world->edits->visibilities_unsaved;
    fresh->edits->discarded = world->edits->discarded;
}

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) swapped_ = (a);                                                              \
        (a) = (b);                                                                                 \
        (b) = swapped_;                                                                            \
    } while (0)

/* Call once the maps have been swapped. */
static void swap_edits(tw_world *world, tw_world *fresh) {
    SWAP(world->edits, fresh->edits);
    struct tw_edits *edits = world->edits, *old = fresh->edits;
    edits->last_version = old->last_version;
    edits->history = old->history;
    edits->hold_count = old->hold_count;
    tw_pager pager = old->paging.pager;
    if (edits->carried) {
        SWAP(edits->paging, old->paging);
    } else {
        edits->discarded = true;
        if (old->paging.index) edits->paging.index = tw_tiles_create();
    }
    if (edits->paging.index) tw_paging_start(world, pager, edits->paging.index);
}

/* The map keeps its address, so whatever has been worked out from it may be kept too. */
static void take_map(tw_world *world, tw_world *fresh) {
    SWAP(*world->map, *fresh->map);
    SWAP(world->layers, fresh->layers);
    SWAP(world->spawns, fresh->spawns);
    SWAP(world->terrain, fresh->terrain);
    swap_edits(world, fresh);
    world->physics = fresh->physics;
    world->spawn_is_walled_in = false;
    tw_contact_note_new_map(world);
}

static void revise_cells(tw_world *world, const tw_world *fresh, tw_revised_cells revised) {
    const tw_layer *layer = &fresh->map->layers.items[revised.layer];
    uint32_t gids[TW_PAGE_CELLS];
    tw_tiles_read(layer->tiles, revised.cells, gids);
    tw_edit_note_cells(world, revised.layer, revised.cells, gids);
    tw_edit_note_walls(world, tw_collision_reach(fresh->map, layer, revised.cells));
    tw_routes_note_costs(world, tw_grid_extent(&fresh->map->grid, revised.cells));
    tw_edits_remember(world, revised.layer, revised.cells, 0);
}

/* Chunks read their cells and walls again only once they are asked, and so from the new map. */
void tw_reload_revise(tw_world *world, tw_world *fresh, const tw_revision *revision) {
    carry_the_rest(world, fresh);
    TW_EACH (revised, &revision->cells) revise_cells(world, fresh, *revised);
    TW_EACH (box, &revision->walls) tw_edit_note_walls(world, *box);
    take_map(world, fresh);
}

void tw_reload_adopt(tw_world *world, tw_world *fresh) {
    tw_edits_of(world);
    if (tw_edits_of(fresh)->carried) carry_the_rest(world, fresh);
    TW_EACH (avatar, &world->avatars) tw_avatar_resync(world, *avatar);
    TW_EACH (watcher, &world->watchers) tw_avatar_resync(world, *watcher);
    /* Bodies are as they were, unless they have yet to be placed on a map that has not stepped. */
    world->changes.restored |= !world->changes.map;
    tw_remap remap = tw_remap_begin(world, fresh);
    take_map(world, fresh);
    tw_remap_end(world, fresh, remap);
    world->changes.layers.count = 0;
    world->changes.map = true;
    tw_avatar_stagger_loads(world);
    tw_marches_note_new_map(world, fresh);
    tw_routes_note_new_map(world);
}
