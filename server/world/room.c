#include "world/room.h"

#include "map/projection.h"
#include "motion/place.h"
#include "world/edit.h"
#include "world/world.h"

enum { ROOM_REACH_BLOCKS = 128 };
enum { MOVING_WORK = 8192 }; /* A body that is moved must also be told of, and saved. */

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
    tw_point home = tw_point_floor_div(*position, TW_BLOCK_UNITS);
    tw_rect blocks =
        tw_rect_intersect(tw_rect_grow(tw_rect_at(home), ROOM_REACH_BLOCKS),
                          tw_rect_scale(world->chunk_bounds, world->config.chunk_size));
    int64_t work_left = TW_ROOM_WORK;
    bool found = tw_place_nearest(&walls, size, blocks, position, &work_left);
    world->room_work_left -= MOVING_WORK + TW_ROOM_WORK - work_left;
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
