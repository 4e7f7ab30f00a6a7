#include "world/edits.h"

#include "world/edit.h"
#include "world/keeping.h"
#include "world/land/cellset.h"
#include "world/route.h"
#include "world/world.h"

struct tw_edits *tw_edits_of(tw_world *world) {
    if (world->edits) return world->edits;
    TW_EACH (layer, &world->map->layers)
        if (layer->tiles) tw_tiles_keep_original(layer->tiles);
    world->edits = tw_alloc(1, sizeof *world->edits);
    return world->edits;
}

tw_page *tw_edits_find(const tw_world *world, tw_point at) {
    return world->edits ? tw_table_get(&world->edits->pages, tw_table_key(at.x, at.y)) : NULL;
}

tw_page *tw_edits_page(tw_world *world, tw_point at) {
    tw_page *page = tw_edits_find(world, at);
    if (page) return page;
    page = tw_alloc(1, sizeof *page);
    *page = (tw_page){.at = at, .used_tick = world->tick};
    tw_table_put(&tw_edits_of(world)->pages, tw_table_key(at.x, at.y), page);
    return page;
}

void tw_edits_touch(tw_world *world, tw_point at) {
    tw_page *page = tw_edits_page(world, at);
    if (!page->unsaved) tw_vec_push(&world->edits->unsaved, at);
    page->stale = page->unsaved = true;
    page->version = ++world->edits->last_version;
}

void tw_edits_remember(tw_world *world, size_t layer, tw_rect cells, uint64_t what) {
    const uint64_t parts[] = {layer, tw_table_key(cells.left, cells.top),
                              tw_table_key(cells.right, cells.bottom), what};
    struct tw_edits *edits = tw_edits_of(world);
    for (size_t i = 0; i < TW_COUNT(parts); i++) edits->history = tw_mix(edits->history + parts[i]);
}

const char *tw_edits_place(tw_world *world, tw_point at, tw_bytes record) {
    tw_page *page = tw_edits_page(world, at);
    const char *problem = tw_page_place(world, page, record);
    if (problem) return problem;
    if (!tw_bytes_equal(tw_buffer_bytes(&page->record), record)) {
        tw_edits_touch(world, at);
        page->stale = false;
    }
    return NULL;
}

void tw_edits_note_placed(tw_world *world) {
    tw_routes_unprepare(world);
    TW_EACH (chunk, &world->chunks) tw_edit_note_walls(world, (*chunk)->box);
    tw_edit_settle(world);
}

void tw_edits_drop(tw_world *world, tw_page *page) {
    TW_EACH (layer, &world->map->layers)
        if (layer->tiles) tw_tiles_revert(layer->tiles, page->at);
    tw_table_remove(&world->edits->pages, tw_table_key(page->at.x, page->at.y));
    tw_page_destroy(page);
}

void tw_edits_note_visibility(tw_world *world, size_t layer) {
    struct tw_edits *edits = tw_edits_of(world);
    size_t kept = 0;
    TW_EACH (each, &edits->visibilities) {
        if (tw_layer_ref_find(&each->layer, world->map) == (ptrdiff_t)layer)
            free(each->layer.path);
        else
            edits->visibilities.items[kept++] = *each;
    }
    tw_edits_remember(world, layer, (tw_rect){0}, 1 + world->map->layers.items[layer].hidden);
    bool differs = world->layers.items[layer].shown_or_hidden;
    edits->visibilities_unsaved |= differs || kept != edits->visibilities.count;
    edits->visibilities.count = kept;
    if (differs)
        tw_vec_push(&edits->visibilities,
                    (tw_layer_visibility){tw_layer_ref_of(world->map, layer),
                                          world->map->layers.items[layer].hidden});
}

static void clear_visibilities(struct tw_edits *edits) {
    TW_EACH (each, &edits->visibilities) free(each->layer.path);
    tw_vec_clear(&edits->visibilities);
}

void tw_edits_archive_visibilities(tw_archive *archive, uint32_t tag, tw_world *world) {
    struct tw_edits *edits = tw_edits_of(world);
    if (tw_archive_reads(archive)) clear_visibilities(edits);
    TW_ARCHIVE_EACH (part, archive, tag, each, &edits->visibilities) {
        tw_layer_ref_archive(part, 1, &each->layer);
        TW_ARCHIVE(part, 2, each->hidden);
        if (!tw_archive_reads(part) || !each->layer.path) continue;
        ptrdiff_t layer = tw_layer_ref_find(&each->layer, world->map);
        if (layer >= 0) tw_edit_paint_visibility(world, (size_t)layer, each->hidden);
    }
}

bool tw_edits_are_unsaved(const tw_world *world) {
    const struct tw_edits *edits = world->edits;
    return edits && (edits->unsaved.count || edits->visibilities_unsaved || edits->discarded);
}

static tw_bytes archive_page(tw_archive *archive, tw_point *at, tw_bytes record) {
    tw_keep_point(archive, 1, at, TW_PAGING_MAX_COORDINATE);
    return tw_archive_bytes(archive, 2, record);
}

static void write_pages(tw_archive *archive, tw_world *world) {
    tw_page_list all = {0};
    tw_paging_list_saved(world, &all);
    tw_page *page;
    for (size_t cursor = 0; (page = tw_table_next(&world->edits->pages, &cursor));)
        tw_vec_push(&all, page->at);
    tw_vec_sort(&all, tw_cells_compare);
    tw_buffer cold = {0};
    TW_EACH (at, &all) {
        if (at > all.items && tw_point_equal(at[0], at[-1])) continue;
        page = tw_edits_find(world, *at);
        tw_error told_to_the_pager;
        if (page)
            tw_page_capture(world, page);
        else
            tw_paging_read(world, *at, &cold, &told_to_the_pager);
        const tw_buffer *record = page ? &page->record : &cold;
        TW_ARCHIVE_PART (part, archive, 2, record->count > 0)
            archive_page(part, at, tw_buffer_bytes(record));
    }
    tw_vec_clear(&cold);
    tw_vec_clear(&all);
}

static void read_pages(tw_archive *archive, tw_world *world) {
    TW_ARCHIVE_WHILE (part, archive, 2, true) {
        tw_point at;
        tw_bytes record = archive_page(part, &at, (tw_bytes){0});
        const char *problem = tw_edits_place(world, at, record);
        tw_archive_require(part, !problem, problem);
    }
    if (world->edits->pages.count) tw_edits_note_placed(world);
}

void tw_edits_archive(tw_archive *archive, tw_world *world) {
    tw_edits_archive_visibilities(archive, 1, world);
    (tw_archive_reads(archive) ? read_pages : write_pages)(archive, world);
    TW_ARCHIVE(archive, 3, world->edits->history);
}

static int compare_unplaced(const void *left, const void *right) {
    const tw_unplaced *a = left, *b = right;
    int order = strcmp(a->layer, b->layer);
    if (!order) order = (int)a->reason - (int)b->reason;
    return order || !a->tileset ? order : strcmp(a->tileset, b->tileset);
}

static bool lists_layer(const tw_unplaced_list *list, const char *path) {
    TW_EACH (entry, list)
        if (entry->reason == TW_NO_LAYER && strcmp(entry->layer, path) == 0) return true;
    return false;
}

uint64_t tw_edits_survey(tw_world *world, tw_unplaced_list *unplaced) {
    const struct tw_edits *edits = tw_edits_of(world);
    uint64_t placed = 0;
    tw_page *page;
    for (size_t cursor = 0; (page = tw_table_next(&edits->pages, &cursor));) {
        tw_page_capture(world, page);
        placed += page->cell_count;
        if (page->has_unplaced) tw_page_list_unplaced(world->map, page, unplaced);
    }
    TW_EACH (each, &edits->visibilities)
        if (tw_layer_ref_find(&each->layer, world->map) < 0 &&
            !lists_layer(unplaced, each->layer.path))
            tw_vec_push(unplaced, (tw_unplaced){.reason = TW_NO_LAYER, .layer = each->layer.path});
    tw_vec_sort(unplaced, compare_unplaced);
    return placed;
}

void tw_edits_clear(tw_world *world) {
    struct tw_edits *edits = world->edits;
    if (!edits) return;
    tw_page *page;
    for (size_t cursor = 0; (page = tw_table_next(&edits->pages, &cursor));) tw_page_destroy(page);
    tw_table_clear(&edits->pages);
    tw_vec_clear(&edits->unsaved);
    clear_visibilities(edits);
    tw_paging_clear(&edits->paging);
    free(edits);
    world->edits = NULL;
}
