#include "c/summaries.h"

#include "c/ground.h"

static void keep_only(tw_mirror_summaries *summaries, tw_rect chunks) {
    tw_table kept = {0};
    size_t cursor = 0;
    for (tw_mirror_summary *page; (page = tw_table_next(&summaries->pages, &cursor));) {
        tw_point chunk = {page->summary->chunk_x, page->summary->chunk_y};
        if (tw_rect_contains(chunks, chunk)) {
            tw_table_put(&kept, tw_table_key(chunk.x, chunk.y), page);
            continue;
        }
        tileward__summary__free_unpacked(page->summary, NULL);
        free(page);
    }
    tw_table_clear(&summaries->pages);
    summaries->pages = kept;
}

void tw_mirror_summaries_clear(tw_mirror_summaries *summaries) {
    keep_only(summaries, (tw_rect){0});
}

static bool covers_parts(size_t count) {
    return count <= 1 || count == TW_MIRROR_SUMMARY_PARTS;
}

static void spread(uint32_t parts[TW_MIRROR_SUMMARY_PARTS], const uint32_t *values, size_t count) {
    for (size_t i = 0; i < TW_MIRROR_SUMMARY_PARTS; i++) parts[i] = count ? values[i % count] : 0;
}

static bool take_summary(tw_mirror_summaries *summaries, const Tileward__Summary *summary) {
    if (!covers_parts(summary->n_terrain) || !covers_parts(summary->n_owners) ||
        summary->n_crowds % 2)
        return false;
    uint64_t key = tw_table_key(summary->chunk_x, summary->chunk_y);
    tw_mirror_summary *page = tw_table_get(&summaries->pages, key);
    if (!page) {
        page = tw_alloc(1, sizeof *page);
        tw_table_put(&summaries->pages, key, page);
    }
    if (summary->n_terrain) spread(page->terrain, summary->terrain, summary->n_terrain);
    spread(page->owners, summary->owners, summary->n_owners);
    tileward__summary__free_unpacked(page->summary, NULL);
    page->summary = tw_wire_copy(&summary->base);
    return true;
}

bool tw_mirror_summaries_take(tw_mirror_summaries *summaries, const Tileward__Summaries *news) {
    if (news->chunks) {
        tw_rect chunks;
        if (!tw_ground_area(news->chunks, &chunks)) return false;
        keep_only(summaries, chunks);
    }
    for (size_t i = 0; i < news->n_list; i++)
        if (!take_summary(summaries, news->list[i])) return false;
    return true;
}

const tw_mirror_summary *tw_mirror_summaries_find(const tw_mirror_summaries *summaries,
                                                  tw_point chunk) {
    return tw_table_get(&summaries->pages, tw_table_key(chunk.x, chunk.y));
}
