/* The largest part of a map that a body can walk around in. */
#pragma once
#include "base/random.h"
#include "base/vec.h"
#include "map/map.h"

typedef struct {
    /* Stretches of cells within a row, each with the number of cells in those before it. */
    TW_VEC(struct tw_open_run {
        tw_point first;
        uint32_t before;
    }) runs;
    uint32_t cell_count;
    uint32_t free_cell_count; /* In this area and all the others. */
} tw_open_area;

/* A cell is in an area if a body of `size` fits at its centre and can walk there from a neighbour.
 * Only the cells of tw_parts_window are looked at. */
tw_open_area tw_open_area_find(const tw_map *map, tw_point size);

/* One of its cells, of which there must be some. */
tw_point tw_open_area_pick(const tw_open_area *area, tw_random *random);

void tw_open_area_clear(tw_open_area *area);
