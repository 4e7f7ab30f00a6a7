/* Cell 0,0 of a map as a wall, with nothing around it. Cells are whole wall bits apart, so what a
 * body meets here, it meets at the same place beside any other. */
#pragma once
#include "map/map.h"
#include "map/walls/canvas.h"

typedef struct {
    tw_patches patches;
    tw_sheet sheet;
    tw_sheet blank; /* Stands for whichever block outside that was last asked about. */
    uint16_t blank_mask;
} tw_pillar;

/* It is larger than the cell by `margin_bits` on each side. */
void tw_pillar_init(tw_pillar *pillar, const tw_map *map, tw_point margin_bits);
void tw_pillar_clear(tw_pillar *pillar);

tw_walls tw_pillar_walls(tw_pillar *pillar);
