#include "world/reload.h"

#include "map/projection.h"
#include "world/edits.h"
#include "world/land/building.h"
#include "world/march/march.h"
#include "world/route.h"

bool tw_reload_carry_edits(tw_world *world, tw_world *fresh, size_t most) {
    const tw_table *pages = &tw_edits_of(world)->pages;
    tw_edits_of(fresh)->carried = true;
    fresh->tick = world->tick;
    tw_page *page;
    for (size_t cursor = 0; (page = tw_table_next(pages, &cursor));) {
        tw_page *copy = tw_edits_find(fresh, page->at);
        if (copy && copy->version == page->version) continue;
        if (most-- == 0) return false;
        tw_page_capture(world, page);
        tw_edits_place(fresh, page->at, tw_buffer_bytes(&page->record));
        copy = tw_edits_find(fresh, page->at);
        /* Saving it may also change what the index says of it. */
        if (page->unsaved || page->has_unplaced != copy->has_unplaced)
            tw_edits_touch(fresh, page->at);
        copy->stale = false;
        copy->unreadable = page->unreadable;
        copy->version = page->version;
    }
    return true;
}

static void carry_the_rest(tw_world *world, tw_world *fresh) {
    tw_reload_carry_edits(world, fresh, SIZE_MAX);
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

void tw_reload_adopt(tw_world *world, tw_world *fresh) {
    tw_edits_of(world);
    if (tw_edits_of(fresh)->carried) carry_the_rest(world, fresh);
    TW_EACH (avatar, &world->avatars) tw_avatar_resync(world, *avatar);
    TW_EACH (watcher, &world->watchers) tw_avatar_resync(world, *watcher);
    tw_rect extent = tw_grid_extent(&fresh->map->grid, fresh->map->cells);
    TW_EACH (entity, &world->entities) {
        if (!entity->alive) continue;
        tw_channel_transfer(world, entity, NULL, false);
        tw_pixels tiles = tw_map_to_tiles(world->map, entity->body.position);
        tw_body_put(&entity->body, tw_rect_nearest(extent, tw_map_from_tiles(fresh->map, tiles)));
        tw_space_place(world, entity);
        entity->buried = false;
        tw_entity_recheck(world, entity);
    }
    tw_chunk_drop_all(world);
    world->buried.count = world->stale_chunks.count = 0;
    world->changes.channels.count = world->changes.layers.count = 0;
    world->changes.map = true;
    world->spawn_is_walled_in = false;
    SWAP(world->map, fresh->map);
    SWAP(world->layers, fresh->layers);
    SWAP(world->spawns, fresh->spawns);
    SWAP(world->terrain, fresh->terrain);
    swap_edits(world, fresh);
    world->physics = fresh->physics;
    /* The fresh world has another size of chunk if its grid differs. */
    world->chunk_bounds = tw_rect_cover(extent, world->config.chunk_size * TW_BLOCK_UNITS);
    tw_buildings_note_new_map(world);
    tw_territory_note_new_map(world);
    tw_marches_note_new_map(world);
    tw_routes_note_new_map(world);
    tw_contact_note_new_map(world);
    tw_world_destroy(fresh);
}
