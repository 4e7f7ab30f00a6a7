/* What each character stands for, in a map that has one character a cell. */
#pragma once
#include "base/table.h"
#include "map/map.h"

typedef struct {
    uint32_t gid;
    bool spawns;
} tw_glyph;

/* Fills `glyphs`, a zeroed table, with a tw_glyph for each known code point, and gives `tileset`
 * their tiles. Both last as long as the map; the caller clears the table even on failure.
 * `custom` is NULL or the value of grid.legend, which adds to the built-in legend: that of the
 * MovingAI benchmarks if `moving_ai`. */
tw_status tw_legend_make(tw_map *map, const struct json_t *custom, bool moving_ai, tw_table *glyphs,
                         tw_tileset *tileset, tw_error *err);
