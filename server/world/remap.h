/* Moving a world's chunks and bodies onto a new version of its map, for world/reload.h.
 *
 * Where both have one grid, chunks and entities stay as they are, and only walls are exchanged. */
#pragma once
#include "world/world.h"

/* A chunk whose walls are in use. */
typedef struct {
    tw_point at;
    tw_patches gates;
} tw_wall_order;

typedef TW_VEC(tw_wall_order) tw_wall_orders;

/* Lets another thread build the new walls: the first lists those that `world` has, and the second,
 * which does not touch that, builds them in `fresh`. Any that an edit or a gate then outdates are
 * built again when they are wanted, so the result is the same without these. */
tw_wall_orders tw_remap_order_walls(const tw_world *world);
void tw_remap_build_walls(tw_world *fresh, const tw_wall_orders *orders);
void tw_wall_orders_clear(tw_wall_orders *orders);

typedef struct {
    bool same_grid, same_cells;
    bool all_moved; /* Positions are other numbers on the new grid. */
} tw_remap;

/* Call the first just before `world` takes the map of `fresh`, once no chunk has a viewer, and the
 * second just after. */
tw_remap tw_remap_begin(tw_world *world, const tw_world *fresh);
void tw_remap_end(tw_world *world, tw_world *fresh, tw_remap remap);
