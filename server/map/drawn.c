#include "map/drawn.h"

static tw_rect add_layer(const tw_tiles *tiles, tw_rect drawn) {
    uint32_t gids[TW_PAGE_SIDE * TW_PAGE_SIDE];
    tw_rect page;
    for (size_t cursor = 0; tw_tiles_next_page(tiles, &cursor, &page);) {
        if (tw_rect_area(tw_rect_intersect(drawn, page)) == TW_COUNT(gids)) continue;
        tw_tiles_read(tiles, page, gids);
        for (uint32_t i = 0; i < TW_COUNT(gids); i++)
            if (gids[i]) drawn = tw_rect_union(drawn, tw_rect_at(tw_rect_cell(page, i)));
    }
    return drawn;
}

tw_rect tw_map_drawn_cells(const tw_map *map, tw_rect cells) {
    TW_EACH (layer, &map->layers)
        if (layer->tiles && !tw_tiles_are_generated(layer->tiles))
            cells = add_layer(layer->tiles, cells);
    return cells;
}
