#include "path/pillar.h"

#include "map/walls/wall_plan.h"

void tw_pillar_init(tw_pillar *pillar, const tw_map *map, tw_point margin_bits) {
    *pillar = (tw_pillar){.blank_mask = TW_MASK_EMPTY};
    tw_stamp cell = map->solidity->cell;
    tw_rect around = {0};
    for (size_t i = 0; i < cell.count; i++) {
        tw_rect bits = cell.items[i].bits;
        bits = (tw_rect){bits.left - margin_bits.x, bits.top - margin_bits.y,
                         bits.right + margin_bits.x, bits.bottom + margin_bits.y};
        tw_vec_push(&pillar->patches, (tw_patch){bits, TW_PLANES_WALL});
        around = tw_rect_union(around, bits);
    }
    tw_canvas canvas;
    tw_canvas_init(&canvas, tw_rect_cover(around, TW_BLOCK_BITS));
    tw_canvas_paint(&canvas, pillar->patches.items, pillar->patches.count, (tw_point){0});
    pillar->sheet = tw_canvas_finish(&canvas);
}

void tw_pillar_clear(tw_pillar *pillar) {
    tw_vec_clear(&pillar->patches);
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
