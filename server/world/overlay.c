#include "world/overlay.h"

#include "base/varint.h"
#include "world/keeping.h"

enum { MAX_TILES = 3 * TW_PAGE_CELLS }; /* One for each cell, and two for each wound. */

uint32_t tw_overlay_cell_count(const tw_overlay *overlay) {
    uint32_t count = 0;
    for (size_t i = 0; i < TW_PAGE_CELLS; i++) count += overlay->cells[i] != 0;
    return count;
}

/* As runs, each a length and a tile. The last is left out if it holds no edit. */
static void write_cells(tw_buffer *out, const tw_overlay *overlay) {
    for (size_t start = 0, end = 0; start < TW_PAGE_CELLS; start = end) {
        uint16_t tile = overlay->cells[start];
        while (end < TW_PAGE_CELLS && overlay->cells[end] == tile) end++;
        if (end == TW_PAGE_CELLS && !tile) break;
        tw_varint_add(out, end - start);
        tw_varint_add(out, tile);
    }
}

static bool take_number(tw_bytes *in, uint64_t most, uint64_t *number) {
    size_t size = tw_varint_read(*in, number);
    *in = (tw_bytes){in->data + size, in->size - size};
    return size && *number <= most;
}

static bool read_cells(tw_bytes in, tw_overlay *overlay) {
    for (uint64_t at = 0, length, tile; in.size;) {
        if (!take_number(&in, TW_PAGE_CELLS - at, &length) ||
            !take_number(&in, overlay->tiles.count, &tile))
            return false;
        while (length--) overlay->cells[at++] = (uint16_t)tile;
    }
    return true;
}

static void archive_wound(tw_archive *archive, tw_world *world, size_t tile_count,
                          tw_overlay_wound *wound) {
    TW_ARCHIVE_WITHIN(archive, 1, wound->cell, 0, TW_PAGE_CELLS - 1);
    TW_ARCHIVE_WITHIN(archive, 2, wound->whole, 1, (int64_t)tile_count);
    TW_ARCHIVE_WITHIN(archive, 3, wound->broken, 1, (int64_t)tile_count);
    TW_ARCHIVE(archive, 4, wound->kind);
    TW_ARCHIVE(archive, 5, wound->is_broken);
    TW_ARCHIVE(archive, 6, wound->regrows);
    TW_ARCHIVE_WITHIN(archive, 7, wound->damage, 0, INT32_MAX);
    tw_keep_ticks(archive, 8, &(tw_keeping){world, TW_SAVING}, &wound->regrow_tick);
}

void tw_overlay_archive(tw_archive *archive, tw_world *world, tw_overlay *overlay) {
    tw_layer_ref_archive(archive, 1, &overlay->layer);
    TW_ARCHIVE_EACH (part, archive, 2, tile, &overlay->tiles) tw_tile_ref_archive(part, tile);
    tw_archive_require(archive,
                       overlay->layer.kind == TW_LAYER_TILES && overlay->tiles.count <= MAX_TILES,
                       "a page is not of a tile layer, or has too many tiles");
    TW_ARCHIVE_PART (part, archive, 3, true) {
        if (tw_archive_reads(part))
            tw_archive_require(part, read_cells(part->in, overlay), "a page's cells are wrong");
        else
            write_cells(part->out, overlay);
    }
    TW_ARCHIVE_EACH (part, archive, 4, wound, &overlay->wounds)
        archive_wound(part, world, overlay->tiles.count, wound);
}

void tw_overlay_clear(tw_overlay *overlay) {
    free(overlay->layer.path);
    TW_EACH (tile, &overlay->tiles) free(tile->tileset);
    tw_vec_clear(&overlay->tiles);
    tw_vec_clear(&overlay->wounds);
}
