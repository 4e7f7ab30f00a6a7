#include "map/ldtk/sheets.h"

static bool is_same(tw_sheet_style a, tw_sheet_style b) {
    return tw_point_equal(a.offset_px, b.offset_px) && a.opacity == b.opacity &&
           a.hidden == b.hidden;
}

bool tw_sheets_have(const tw_sheets *sheets, tw_sheet_style style) {
    TW_EACH (sheet, sheets)
        if (is_same(sheet->style, style)) return true;
    return false;
}

static uint32_t *gid_at(tw_tile_sheet *sheet, tw_point cell) {
    int32_t left = tw_page_of(cell).x * TW_PAGE_SIDE;
    uint64_t key = tw_table_key(left, cell.y);
    uint32_t *strip = tw_table_get(&sheet->strips, key);
    if (!strip) tw_table_put(&sheet->strips, key, strip = tw_alloc(TW_PAGE_SIDE, sizeof *strip));
    return &strip[cell.x - left];
}

void tw_sheets_put(tw_sheets *sheets, tw_sheet_style style, tw_point cell, uint32_t gid) {
    for (size_t i = 0;; i++) {
        if (i == sheets->count) tw_vec_push(sheets, (tw_tile_sheet){.style = style});
        uint32_t *held =
            is_same(sheets->items[i].style, style) ? gid_at(&sheets->items[i], cell) : NULL;
        if (held && !*held) {
            *held = gid;
            return;
        }
    }
}

void tw_sheets_fill(const tw_tile_sheet *sheet, tw_layer *layer) {
    layer->offset = (tw_pixels){sheet->style.offset_px.x, sheet->style.offset_px.y};
    layer->opacity = sheet->style.opacity;
    layer->hidden = sheet->style.hidden;
    /* Writing one cell costs as much as writing its page, so each page is written whole. */
    tw_table written = {0};
    for (size_t cursor = 0; tw_table_next(&sheet->strips, &cursor);) {
        uint64_t key = sheet->strips.rows[cursor - 1].key;
        tw_rect page = tw_page_cells(tw_page_of((tw_point){(int32_t)key, (int32_t)(key >> 32)}));
        if (tw_table_get(&written, tw_table_key(page.left, page.top))) continue;
        tw_table_put_number(&written, tw_table_key(page.left, page.top), 1);
        uint32_t gids[TW_PAGE_SIDE][TW_PAGE_SIDE] = {0};
        for (int32_t y = 0; y < TW_PAGE_SIDE; y++) {
            const uint32_t *strip =
                tw_table_get(&sheet->strips, tw_table_key(page.left, page.top + y));
            if (strip) memcpy(gids[y], strip, sizeof gids[y]);
        }
        tw_tiles_write(layer->tiles, page, (const uint32_t *)gids);
    }
    tw_table_clear(&written);
}

void tw_sheets_clear(tw_sheets *sheets) {
    TW_EACH (sheet, sheets) {
        size_t cursor = 0;
        for (void *strip; (strip = tw_table_next(&sheet->strips, &cursor));) free(strip);
        tw_table_clear(&sheet->strips);
    }
    tw_vec_clear(sheets);
}
