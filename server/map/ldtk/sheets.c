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

void tw_sheets_put(tw_sheets *sheets, tw_sheet_style style, tw_point cell, uint32_t gid) {
    uint64_t key = tw_table_key(cell.x, cell.y);
    size_t i = 0;
    while (i < sheets->count &&
           (!is_same(sheets->items[i].style, style) || tw_table_get(&sheets->items[i].gids, key)))
        i++;
    if (i == sheets->count) tw_vec_push(sheets, (tw_tile_sheet){.style = style});
    tw_table_put_number(&sheets->items[i].gids, key, gid);
}

void tw_sheets_fill(const tw_tile_sheet *sheet, tw_layer *layer) {
    layer->offset = (tw_pixels){sheet->style.offset_px.x, sheet->style.offset_px.y};
    layer->opacity = sheet->style.opacity;
    layer->hidden = sheet->style.hidden;
    /* Writing one cell costs as much as writing its page, so each page is written whole. */
    for (size_t cursor = 0; tw_table_next(&sheet->gids, &cursor);) {
        uint64_t key = sheet->gids.rows[cursor - 1].key;
        tw_point cell = {(int32_t)(uint32_t)key, (int32_t)(uint32_t)(key >> 32)};
        if (tw_tiles_get(layer->tiles, cell)) continue;
        tw_rect page = tw_rect_scale(tw_rect_cover(tw_rect_at(cell), TW_PAGE_SIDE), TW_PAGE_SIDE);
        uint32_t gids[TW_PAGE_SIDE * TW_PAGE_SIDE];
        for (uint32_t i = 0; i < TW_COUNT(gids); i++) {
            cell = tw_rect_cell(page, i);
            gids[i] = tw_table_get_number(&sheet->gids, tw_table_key(cell.x, cell.y));
        }
        tw_tiles_write(layer->tiles, page, gids);
    }
}

void tw_sheets_clear(tw_sheets *sheets) {
    TW_EACH (sheet, sheets) tw_table_clear(&sheet->gids);
    tw_vec_clear(sheets);
}
