#include "world/camera.h"

#include "world/keeping.h"
#include "world/world.h"

enum { CHUNKS_PER_S = 4 };

int32_t tw_camera_speed(const tw_world *world) {
    return CHUNKS_PER_S * world->config.chunk_size * TW_BLOCK_UNITS /
           (int32_t)world->config.tick_rate;
}

static tw_point onto_map(const tw_map *map, tw_point position) {
    return tw_rect_nearest(tw_grid_extent(&map->grid, map->cells), position);
}

tw_camera tw_camera_at_spawn(const tw_world *world) {
    const tw_spawns *spawns = &world->spawns;
    tw_point at =
        spawns->places.count
            ? onto_map(world->map, spawns->places.items[0].middle)
            : tw_grid_centre(&world->map->grid, tw_open_area_pick(&spawns->area, &(tw_random){0}));
    return (tw_camera){true, at, at};
}

static void refuse(tw_world *world, tw_avatar *avatar, uint32_t sequence, const char *reason) {
    tw_post_result(world, avatar, &(tw_result){sequence, TW_VETOED, .reason = reason});
}

void tw_camera_aim(tw_world *world, tw_avatar *avatar, uint32_t sequence, const tw_point *goal) {
    if (!avatar->rights.roam) {
        refuse(world, avatar, sequence, "this role has no free camera");
    } else if (goal) {
        avatar->news.view |= !avatar->camera.free;
        avatar->camera = (tw_camera){true, tw_camera_focus(world, avatar), *goal};
    } else if (!tw_avatar_has_body(avatar)) {
        refuse(world, avatar, sequence, "a watcher has no body to go back to");
    } else if (avatar->camera.free) {
        avatar->camera = (tw_camera){0};
        /* With the walls around its body out of sight, the client could not follow that. */
        avatar->news.view = avatar->news.ack = true;
    }
}

void tw_camera_glide(const tw_world *world, tw_avatar *avatar) {
    tw_camera *camera = &avatar->camera;
    tw_rect reach = tw_rect_grow(tw_rect_at(camera->at), tw_camera_speed(world));
    tw_point at = onto_map(world->map, tw_rect_nearest(reach, camera->goal));
    avatar->news.view |= !tw_point_equal(at, camera->at);
    camera->at = at;
}

tw_point tw_camera_focus(const tw_world *world, const tw_avatar *avatar) {
    return avatar->camera.free ? avatar->camera.at : tw_avatar_entity(world, avatar)->body.position;
}

void tw_camera_archive(tw_archive *archive, tw_camera *camera) {
    TW_ARCHIVE(archive, 1, camera->free);
    tw_keep_point(archive, 2, &camera->at, TW_WORLD_UNITS);
    tw_keep_point(archive, 3, &camera->goal, TW_WORLD_UNITS);
}
