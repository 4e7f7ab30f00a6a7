/* A picture of a map as its editor lays it out: terrain, walls, chunks, objects and spawns. */
#pragma once
#include "map/map.h"
#include "map/minimap/picture.h"

typedef struct {
    tw_rect cells;
    double scale_px;    /* The width of a tile. 0 to suit the cells. */
    int32_t chunk_size; /* In blocks. */
} tw_minimap_options;

/* Fails if none of the cells is on the map, or the picture would be past the limits of one. */
tw_status tw_minimap_draw(const tw_map *map, tw_minimap_options options, tw_picture *out,
                          tw_error *err);
