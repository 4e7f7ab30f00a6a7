/* Territory's archives. A checkpoint also has the cessions that have yet to be taken. */
#include "world/land/state.h"

enum {
    SIDE = TW_CELLSET_SIDE,
    MAX_PAGE = TW_WORLD_UNITS / TW_TILE_UNITS / SIDE,
};

/* The rows, as little-endian words. */
static void archive_cells(tw_archive *archive, uint32_t tag, tw_cell_page *cells) {
    tw_bytes read = tw_archive_bytes(archive, tag,
                                     (tw_bytes){(const uint8_t *)cells->rows, sizeof cells->rows});
    if (tw_archive_reads(archive) &&
        tw_archive_require(archive, read.size == sizeof cells->rows, "land has the wrong size"))
        memcpy(cells->rows, read.data, sizeof cells->rows);
}

/* Those that are read own their cells. */
static void archive_shares(tw_archive *archive, uint32_t tag, tw_point at, tw_land_shares *shares) {
    tw_guild_id last = 0;
    tw_cell_page owned = {at};
    TW_ARCHIVE_EACH (part, archive, tag, share, shares) {
        if (tw_archive_reads(part)) share->cells = tw_alloc(1, sizeof *share->cells);
        share->cells->at = at;
        TW_ARCHIVE_WITHIN(part, 1, share->guild, 1, INT32_MAX);
        archive_cells(part, 2, share->cells);
        if (!tw_archive_reads(part)) continue;
        uint32_t count = tw_cell_page_count(share->cells), others = tw_cell_page_count(&owned);
        tw_cell_page_add(&owned, share->cells);
        tw_archive_require(part, count && share->guild > last, "a guild's land is out of order");
        tw_archive_require(part, tw_cell_page_count(&owned) == count + others,
                           "a cell has two owners");
        last = share->guild;
    }
}

static void read_shares(tw_archive *archive, const tw_keeping *keeping, tw_land_page *page) {
    tw_world *world = keeping->world;
    tw_land_shares read = {0};
    archive_shares(archive, 2, page->owned.at, &read);
    TW_EACH (share, &read) {
        bool exists = tw_guilds_get(world->guilds, share->guild);
        if (tw_archive_require(archive, exists || !tw_keeping_is_exact(keeping),
                               "land's guild does not exist") &&
            exists)
            tw_land_page_grant(world, page, share->guild, share->cells);
        free(share->cells);
    }
    tw_vec_clear(&read);
}

bool tw_territory_archive_page(tw_archive *archive, const tw_keeping *keeping, tw_point at) {
    tw_world *world = keeping->world;
    bool reads = tw_archive_reads(archive);
    tw_keep_point(archive, 1, &at, MAX_PAGE);
    tw_land_page *page = tw_land_page_find(world, at);
    if (reads ? !tw_archive_require(archive, !page, "a page of land is there twice") : !page)
        return false;
    if (reads)
        read_shares(archive, keeping, page = tw_land_page_make(world, at));
    else
        archive_shares(archive, 2, at, &page->shares);
    TW_ARCHIVE_PART (part, archive, 3, page->ceded && tw_keeping_is_exact(keeping)) {
        archive_shares(part, 1, at, &page->before);
        if (reads) tw_vec_push(&world->territory->ceded, page);
        page->ceded = true;
    }
    bool has_land = page->shares.count;
    if (reads) tw_land_page_prune(world, page);
    return has_land;
}

void tw_territory_archive(tw_archive *archive, const tw_keeping *keeping) {
    const tw_territory *territory = keeping->world->territory;
    tw_cells pages = {0};
    const tw_land_page *page;
    for (size_t cursor = 0; territory && (page = tw_table_next(&territory->pages, &cursor));)
        if (page->shares.count || page->ceded) tw_vec_push(&pages, page->owned.at);
    tw_vec_sort(&pages, tw_cells_compare);
    TW_ARCHIVE_EACH (part, archive, 1, at, &pages) tw_territory_archive_page(part, keeping, *at);
    tw_vec_clear(&pages);
}
