#include "c/atlas.h"

#include "c/ground.h"

static void keep_only(tw_atlas *atlas, tw_rect chunks) {
    tw_table kept = {0};
    size_t cursor = 0;
    for (tw_atlas_page *page; (page = tw_table_next(&atlas->pages, &cursor));) {
        tw_point chunk = {page->summary->chunk_x, page->summary->chunk_y};
        if (tw_rect_contains(chunks, chunk)) {
            tw_table_put(&kept, tw_table_key(chunk.x, chunk.y), page);
            continue;
        }
        tileward__summary__free_unpacked(page->summary, NULL);
        free(page);
    }
    tw_table_clear(&atlas->pages);
    atlas->pages = kept;
}

void tw_atlas_clear(tw_atlas *atlas) {
    keep_only(atlas, (tw_rect){0});
}

static bool covers_parts(size_t count) {
    return count <= 1 || count == TW_ATLAS_PARTS;
}

static void spread(uint32_t parts[TW_ATLAS_PARTS], const uint32_t *values, size_t count) {
    for (size_t i = 0; i < TW_ATLAS_PARTS; i++) parts[i] = count ? values[i % count] : 0;
}

static bool take_summary(tw_atlas *atlas, const Tileward__Summary *summary) {
    if (!covers_parts(summary->n_terrain) || !covers_parts(summary->n_owners) ||
        summary->n_crowds % 2)
        return false;
    uint64_t key = tw_table_key(summary->chunk_x, summary->chunk_y);
    tw_atlas_page *page = tw_table_get(&atlas->pages, key);
    if (!page) {
        page = tw_alloc(1, sizeof *page);
        tw_table_put(&atlas->pages, key, page);
    }
    if (summary->n_terrain) spread(page->terrain, summary->terrain, summary->n_terrain);
    spread(page->owners, summary->owners, summary->n_owners);
    tileward__summary__free_unpacked(page->summary, NULL);
    page->summary = tw_wire_copy(&summary->base);
    return true;
}

bool tw_atlas_take(tw_atlas *atlas, const Tileward__Summaries *summaries) {
    if (summaries->chunks) {
        tw_rect chunks;
        if (!tw_ground_area(summaries->chunks, &chunks)) return false;
        keep_only(atlas, chunks);
    }
    for (size_t i = 0; i < summaries->n_list; i++)
        if (!take_summary(atlas, summaries->list[i])) return false;
    return true;
}

const tw_atlas_page *tw_atlas_find(const tw_atlas *atlas, tw_point chunk) {
    return tw_table_get(&atlas->pages, tw_table_key(chunk.x, chunk.y));
}
