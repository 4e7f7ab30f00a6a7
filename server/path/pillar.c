#include "path/pillar.h"

#include "map/walls/wall_plan.h"

void tw_pillar_init(tw_pillar *pillar, const tw_map *map) {
    tw_canvas canvas;
    tw_canvas_init(
        &canvas, tw_rect_cover(tw_grid_extent(&map->grid, (tw_rect){0, 0, 1, 1}), TW_BLOCK_UNITS));
    tw_canvas_paint(&canvas, map->solidity->cell.items, map->solidity->cell.count, (tw_point){0});
    *pillar = (tw_pillar){tw_canvas_finish(&canvas), .blank_mask = TW_MASK_EMPTY};
}

void tw_pillar_clear(tw_pillar *pillar) {
    tw_sheet_clear(&pillar->sheet);
}

static const tw_sheet *find(void *context, tw_point block) {
    tw_pillar *pillar = context;
    if (tw_rect_contains(pillar->sheet.blocks, block)) return &pillar->sheet;
    pillar->blank = (tw_sheet){tw_rect_at(block), &pillar->blank_mask};
    return &pillar->blank;
}

tw_walls tw_pillar_walls(tw_pillar *pillar) {
    return (tw_walls){find, pillar};
}
