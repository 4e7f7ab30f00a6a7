/* Works out a map's walls, a sheet at a time, from its layers as they now are. The map must
 * have been through tw_solidity_decide. Any number of threads may ask at once. */
#pragma once
#include "map/map.h"
#include "map/walls/canvas.h"

/* The walls within `blocks`. All that is off the map is wall. Free with tw_sheet_clear. */
tw_sheet tw_collision_sheet(const tw_map *map, tw_rect blocks);

/* The same, with `patches` painted over them. */
tw_sheet tw_collision_patched_sheet(const tw_map *map, tw_rect blocks, const tw_patches *patches);

/* The same without most walls that are just a whole cell, which is far quicker on hexagons. For
 * each of those that is among `cells` and touches `blocks` it sets filled[i], counting row by row.
 */
tw_sheet tw_collision_split_sheet(const tw_map *map, tw_rect blocks, const tw_patches *patches,
                                  tw_rect cells, bool *filled);

/* False only if no wall changes where one of these tiles takes the place of another such. */
bool tw_collision_may_matter(const tw_map *map, const tw_layer *layer, const uint32_t *gids,
                             size_t count);

/* The box within which changing these cells of a layer may change the walls; empty if it cannot. */
tw_rect tw_collision_reach(const tw_map *map, const tw_layer *layer, tw_rect cells);

/* Sets solid[i] for each of `cells`, row by row, that is solid in any part of its own outline.
 * One-way platforms do not count. */
void tw_collision_solid_cells(const tw_map *map, tw_rect cells, bool *solid);

/* The same for one cell, among walls that cover it. */
bool tw_collision_cell_has_wall(const tw_map *map, tw_walls *walls, tw_point cell);

/* Calls `visit` for each part of `cells`, with walls that reach `margin` units around the part. */
void tw_collision_survey(const tw_map *map, tw_rect cells, int32_t margin,
                         void (*visit)(void *context, tw_rect part, tw_walls *walls),
                         void *context);
