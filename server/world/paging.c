#include "world/paging.h"

#include "world/edits.h"
#include "world/world.h"

enum {
    LOOK_TICKS = 8,   /* Each player's surroundings are looked at this often, */
    LOOK_CHUNKS = 2,  /* to this far beyond what it sees. */
    SWEEP_TICKS = 32, /* Every page is looked at this often. */
    MAX_FETCHES = 256,
};

static uint64_t key_of(tw_point page) {
    return tw_table_key(page.x, page.y);
}

static tw_status fail_to_read(const tw_world *world, tw_point page, const char *cause,
                              tw_error *err) {
    tw_rect cells = tw_page_cells(page);
    return tw_fail(err, TW_ERR_SYSTEM, "the saved edits of map %s at cell %d,%d cannot be read: %s",
                   world->map->name, cells.left, cells.top, cause);
}

static void complain(const tw_world *world, tw_point page, const char *cause, tw_error *err) {
    const tw_pager *pager = &world->edits->paging.pager;
    fail_to_read(world, page, cause, err);
    pager->complain(pager->context, err->message);
}

tw_status tw_paging_read(const tw_world *world, tw_point page, tw_buffer *out, tw_error *err) {
    const tw_pager *pager = &world->edits->paging.pager;
    const tw_buffer *copy = tw_table_get(&world->edits->paging.copies, key_of(page));
    out->count = 0;
    if (copy) {
        tw_buffer_append(out, copy->items, copy->count);
        return TW_OK;
    }
    if (pager->read(pager->context, world, page, out, err) == TW_OK) return TW_OK;
    out->count = 0;
    complain(world, page, err->message, err);
    return TW_ERR_SYSTEM;
}

static void take(tw_world *world, tw_point at, tw_bytes record) {
    const char *problem = tw_edits_place(world, at, record);
    if (!problem) return;
    tw_error err;
    complain(world, at, problem, &err);
    tw_edits_find(world, at)->unreadable = true;
}

/* NULL if the page is as the file has it. */
static const tw_page *bring_in(tw_world *world, tw_point at) {
    tw_paging *paging = &world->edits->paging;
    tw_page *page = tw_edits_find(world, at);
    if (page) page->used_tick = world->tick;
    if (page || !tw_tiles_get(paging->index, at)) return page;
    paging->waits++;
    tw_table_remove(&paging->tickets, key_of(at));
    tw_buffer record = {0};
    tw_error err;
    if (tw_paging_read(world, at, &record, &err) == TW_OK)
        take(world, at, tw_buffer_bytes(&record));
    else
        tw_edits_page(world, at)->unreadable = true;
    tw_vec_clear(&record);
    return tw_edits_find(world, at);
}

tw_status tw_paging_require(tw_world *world, tw_rect cells, tw_error *err) {
    if (!world->edits || !world->edits->paging.index) return TW_OK;
    tw_status status = TW_OK;
    tw_rect pages = tw_rect_cover(cells, TW_PAGE_SIDE);
    for (tw_point at = {.y = pages.top}; at.y < pages.bottom; at.y++) {
        for (at.x = pages.left; at.x < pages.right; at.x++) {
            const tw_page *page = bring_in(world, at);
            if (page && page->unreadable) status = fail_to_read(world, at, "the log says why", err);
        }
    }
    return status;
}

static void want(void *world, tw_rect cells) {
    tw_error already_told;
    tw_paging_require(world, cells, &already_told);
}

void tw_paging_start(tw_world *world, tw_pager pager, tw_tiles *index) {
    tw_paging *paging = &tw_edits_of(world)->paging;
    paging->pager = pager;
    paging->index = index;
    TW_EACH (layer, &world->map->layers)
        if (layer->tiles && tw_tiles_are_generated(layer->tiles))
            tw_tiles_watch(layer->tiles, want, world);
}

void tw_paging_list_saved(const tw_world *world, tw_page_list *pages) {
    const tw_tiles *index = world->edits ? world->edits->paging.index : NULL;
    uint32_t marks[TW_PAGE_CELLS];
    tw_rect region;
    for (size_t cursor = 0; index && tw_tiles_next_page(index, &cursor, &region);) {
        tw_tiles_read(index, region, marks);
        for (uint32_t i = 0; i < TW_PAGE_CELLS; i++)
            if (marks[i]) tw_vec_push(pages, tw_rect_cell(region, i));
    }
}

/* False if the budget has run out. */
static bool copy_region(tw_world *world, tw_rect region, size_t *budget) {
    tw_paging *paging = &world->edits->paging;
    uint32_t marks[TW_PAGE_CELLS];
    tw_tiles_read(paging->index, region, marks);
    for (uint32_t i = 0; i < TW_PAGE_CELLS; i++) {
        if (!marks[i]) continue;
        tw_point at = tw_rect_cell(region, i);
        if (tw_edits_find(world, at) || tw_table_get(&paging->copies, key_of(at))) continue;
        if (!*budget) return false;
        --*budget;
        tw_buffer *copy = tw_alloc(1, sizeof *copy);
        tw_error already_told;
        tw_paging_read(world, at, copy, &already_told);
        tw_table_put(&paging->copies, key_of(at), copy);
    }
    return true;
}

bool tw_paging_copy_cold(tw_world *world, size_t *budget) {
    if (!world->edits || !world->edits->paging.index) return true;
    tw_paging *paging = &world->edits->paging;
    tw_rect region;
    for (size_t cursor = 0;
         !paging->is_copying && tw_tiles_next_page(paging->index, &cursor, &region);)
        tw_vec_push(&paging->uncopied, region);
    paging->is_copying = true;
    for (; paging->uncopied.count; paging->uncopied.count--)
        if (!copy_region(world, paging->uncopied.items[paging->uncopied.count - 1], budget))
            return false;
    return true;
}

static void drop_copies(tw_paging *paging) {
    tw_buffer *copy;
    for (size_t cursor = 0; (copy = tw_table_next(&paging->copies, &cursor));) {
        tw_vec_clear(copy);
        free(copy);
    }
    tw_table_clear(&paging->copies);
    tw_vec_clear(&paging->uncopied);
    paging->is_copying = false;
}

void tw_paging_drop_copies(tw_world *world) {
    if (world->edits) drop_copies(&world->edits->paging);
}

void tw_paging_offer(tw_world *world, tw_point page, uint32_t ticket, const tw_bytes *record) {
    tw_table *tickets = &tw_edits_of(world)->paging.tickets;
    if (tw_table_get_number(tickets, key_of(page)) != ticket) return;
    tw_table_remove(tickets, key_of(page));
    if (record) take(world, page, *record);
}

uint32_t tw_paging_mark(tw_world *world, tw_point at) {
    tw_page *page = tw_edits_find(world, at);
    tw_page_capture(world, page);
    if (!page->record.count) return TW_PAGE_UNEDITED;
    return page->wounds.count || page->has_unplaced ? TW_PAGE_STAYS : TW_PAGE_MAY_LEAVE;
}

static bool can_leave(const tw_world *world, const tw_page *page) {
    return world->map->generator_hash && !world->edits->hold_count &&
           !world->edits->paging.is_copying && !page->unsaved && !page->unreadable &&
           !page->wounds.count && !page->has_unplaced;
}

void tw_paging_release(tw_world *world, tw_point at) {
    tw_page *page = tw_edits_find(world, at);
    if (page && can_leave(world, page)) tw_edits_drop(world, page);
}

static void look_round(tw_world *world, tw_point position) {
    tw_paging *paging = &world->edits->paging;
    tw_rect chunks = tw_rect_intersect(tw_rect_grow(tw_rect_at(tw_chunk_at(world, position)),
                                                    world->config.view_radius + LOOK_CHUNKS),
                                       world->chunk_bounds);
    tw_rect box = tw_rect_scale(chunks, world->config.chunk_size * TW_BLOCK_UNITS);
    tw_rect pages = tw_rect_cover(tw_grid_cells_touching(&world->map->grid, box), TW_PAGE_SIDE);
    for (tw_point at = {.y = pages.top}; at.y < pages.bottom; at.y++) {
        for (at.x = pages.left; at.x < pages.right; at.x++) {
            tw_page *page = tw_edits_find(world, at);
            if (page)
                page->used_tick = world->tick;
            else if (tw_tiles_get(paging->index, at) && paging->tickets.count < MAX_FETCHES &&
                     !tw_table_get(&paging->tickets, key_of(at)))
                tw_table_put_number(&paging->tickets, key_of(at),
                                    paging->pager.fetch(paging->pager.context, world, at));
        }
    }
}

static void sweep(tw_world *world) {
    const tw_table *pages = &world->edits->pages;
    size_t *cursor = &world->edits->paging.sweep_cursor;
    uint64_t cold_ticks = TW_MAX(world->config.cold_ticks, LOOK_TICKS);
    for (size_t left = (pages->count + SWEEP_TICKS - 1) / SWEEP_TICKS; left; left--) {
        /* Removing may move a row past the cursor, which only puts it off until the next round. */
        const tw_page *page = tw_table_next(pages, cursor);
        if (!page)
            *cursor = 0;
        else if (world->tick - page->used_tick > cold_ticks)
            tw_paging_release(world, page->at);
    }
}

static void look_round_some(tw_world *world, const tw_avatars *avatars) {
    for (size_t i = world->tick % LOOK_TICKS; i < avatars->count; i += LOOK_TICKS) {
        const tw_avatar *avatar = avatars->items[i];
        if (avatar->camera.free && !avatar->camera.zoomed_out) look_round(world, avatar->camera.at);
        if (tw_avatar_has_body(avatar))
            look_round(world, tw_avatar_entity(world, avatar)->body.position);
    }
}

void tw_paging_tend(tw_world *world) {
    if (!world->map->generator_hash || !world->edits || !world->edits->paging.index) return;
    size_t cursor = 0;
    tw_rect any;
    if (tw_tiles_next_page(world->edits->paging.index, &cursor, &any)) {
        look_round_some(world, &world->avatars);
        look_round_some(world, &world->watchers);
    }
    sweep(world);
}

void tw_paging_clear(tw_paging *paging) {
    tw_tiles_destroy(paging->index);
    tw_table_clear(&paging->tickets);
    drop_copies(paging);
}
