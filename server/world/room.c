#include "world/room.h"

#include "map/projection.h"
#include "motion/place.h"
#include "world/edit.h"
#include "world/world.h"

enum { ROOM_REACH_BLOCKS = 128 };    /* Bounds the time that one walled-in body can take. */
enum { LEAST_SEARCH_BLOCKS = 8192 }; /* Trying the bits of the nearest blocks costs as much. */

tw_status tw_entity_check_room(tw_world *world, tw_point position, tw_point size, tw_error *err) {
    tw_edit_settle(world);
    tw_walls walls = tw_chunk_walls(world, NULL);
    if (!tw_walls_overlap(&walls, tw_rect_around(position, size))) return TW_OK;
    tw_pixels at = tw_map_to_tiles(world->map, position);
    bool inside = tw_rect_contains(world->map->cells, tw_grid_cell_at(&world->map->grid, position));
    return tw_fail(err, TW_ERR_BLOCKED, "a body at %.10g,%.10g would %s", at.x, at.y,
                   inside ? "overlap a wall or the map's edge" : "be off the map");
}

bool tw_entity_find_room(tw_world *world, tw_point size, tw_point *position) {
    tw_edit_settle(world);
    tw_walls walls = tw_chunk_walls(world, NULL);
    tw_point from = *position;
    bool found = tw_place_nearest(&walls, size, ROOM_REACH_BLOCKS, position);
    int64_t reach =
        found ? (tw_abs(position->x - from.x) + tw_abs(position->y - from.y)) / TW_BLOCK_UNITS
              : ROOM_REACH_BLOCKS;
    world->search_blocks_left -= LEAST_SEARCH_BLOCKS + 4 * reach * reach;
    if (!found || world->physics.gait != TW_GAIT_CELLS) return found;
    tw_point centre =
        tw_grid_centre(&world->map->grid, tw_grid_cell_at(&world->map->grid, *position));
    if (!tw_walls_overlap(&walls, tw_rect_around(centre, size))) *position = centre;
    return true;
}

tw_status tw_entity_find_start(tw_world *world, tw_point size, uint64_t who, tw_point *position,
                               tw_error *err) {
    tw_edit_settle(world);
    tw_point least = world->config.player_size;
    if (!world->spawn_is_walled_in || size.x < least.x || size.y < least.y) {
        tw_walls walls = tw_chunk_walls(world, NULL);
        tw_random random = {tw_mix(tw_mix(world->config.seed + world->tick) + who)};
        tw_point start = tw_spawns_pick(&world->spawns, world->map, &walls, size, &random);
        if (tw_entity_find_room(world, size, &start)) {
            *position = start;
            return TW_OK;
        }
        world->spawn_is_walled_in |= tw_point_equal(size, least);
    }
    return tw_fail(err, TW_ERR_BLOCKED, "map %s has no room near its spawn", world->map->name);
}
