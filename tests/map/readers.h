/* What the tests of the LDtk and text readers share. */
#pragma once
#include "map/load.h"
#include "map/walls/collision.h"
#include "support/files.h"
#include "support/test.h"

#include <jansson.h>

static inline tw_map *load_with(const char *path, tw_map_options options) {
    tw_map *map;
    assert_ok(tw_map_load(path, &options, &map, &err));
    return map;
}

static inline void assert_refused_with(const char *path, tw_map_options options, tw_status status,
                                       const char *part) {
    tw_map *map;
    assert_fails(tw_map_load(path, &options, &map, &err), status, part);
}

/* `rows` has '#' for each cell with a wall in it and '.' for the rest, with '|' between rows. */
static inline void assert_walls(const tw_map *map, const char *rows) {
    bool solid[128];
    char drawn[256] = "", *end = drawn;
    require(tw_rect_area(map->cells) < TW_COUNT(solid), "the map is too large to draw");
    tw_collision_solid_cells(map, map->cells, solid);
    for (uint32_t i = 0; i < tw_rect_area(map->cells); i++) {
        if (i && tw_rect_cell(map->cells, i).x == map->cells.left) *end++ = '|';
        *end++ = solid[i] ? '#' : '.';
    }
    assert_string_equal(drawn, rows);
}
