/* One colour for each tile: the one that the map gives it, else the average of its image if that is
 * a PNG that can be read, else one made up from its tileset's name and its id. */
#pragma once
#include "base/table.h"
#include "map/map.h"
#include "map/minimap/picture.h"

/* Zeroed but for `map`, it is ready. */
typedef struct {
    const tw_map *map;
    tw_table colors; /* By gid. */
    tw_table sheets; /* The pictures of tilesets, by first gid. */
    size_t sheet_pixels;
} tw_swatches;

/* 0xAARRGGBB, whose alpha is how much of its cell the tile covers. */
uint32_t tw_swatches_get(tw_swatches *swatches, uint32_t gid);

void tw_swatches_clear(tw_swatches *swatches);
