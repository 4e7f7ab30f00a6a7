#include "world/camera.h"

#include "world/keeping.h"
#include "world/world.h"

/* A camera may move while it owes less than this many of the widest views. */
enum { CREDIT_VIEWS = 3 };

int32_t tw_camera_speed(const tw_world *world) {
    return world->config.camera_chunks_per_s * world->config.chunk_size * TW_BLOCK_UNITS /
           (int32_t)world->config.tick_rate;
}

int32_t tw_camera_widest_span(const tw_world *world) {
    return 2 * world->config.view_radius + 1;
}

int32_t tw_camera_span(const tw_world *world, const tw_camera *camera) {
    int32_t widest = tw_camera_widest_span(world);
    return camera->span ? tw_min(camera->span, widest) : widest;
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
    return (tw_camera){.free = true, .at = at};
}

bool tw_camera_may_roam(const tw_avatar *avatar) {
    return avatar->rights.roam || avatar->may_roam || !tw_avatar_has_body(avatar);
}

tw_point tw_camera_focus(const tw_world *world, const tw_avatar *avatar) {
    return avatar->camera.free ? avatar->camera.at : tw_avatar_entity(world, avatar)->body.position;
}

static tw_rect chunks_in_view(const tw_world *world, const tw_avatar *avatar) {
    if (avatar->camera.zoomed_out) return (tw_rect){0};
    tw_rect middle = tw_rect_at(tw_chunk_at(world, tw_camera_focus(world, avatar)));
    return tw_rect_intersect(tw_rect_grow(middle, tw_camera_span(world, &avatar->camera) / 2),
                             world->chunk_bounds);
}

/* Returns how many chunks have come into view. A null shot is the body's. */
static uint32_t move(tw_world *world, tw_avatar *avatar, const tw_shot *shot) {
    tw_camera *camera = &avatar->camera, was = *camera;
    tw_rect before = chunks_in_view(world, avatar);
    *camera = (tw_camera){.debt = was.debt};
    if (shot) {
        camera->free = true;
        camera->zoomed_out = shot->zoomed_out;
        camera->span = shot->span;
        camera->at = onto_map(world->map, shot->at);
        camera->goal = (tw_shot){camera->at, camera->span, camera->zoomed_out};
    }
    if (avatar->commander && !tw_point_equal(camera->at, was.at)) {
        tw_entity *commander = tw_avatar_entity(world, avatar);
        commander->body.position = camera->at;
        tw_unsaved_note_motion(world, commander);
    }
    avatar->news.view |= camera->free != was.free || camera->zoomed_out != was.zoomed_out ||
                         camera->span != was.span;
    avatar->view_is_stale |= !tw_point_equal(camera->at, was.at);
    /* With the walls around its body out of sight, the client could not follow that. */
    avatar->news.ack |= was.free && !camera->free;
    tw_rect after = chunks_in_view(world, avatar);
    return (uint32_t)(tw_rect_area(after) - tw_rect_area(tw_rect_intersect(before, after)));
}

static void move_and_pay(tw_world *world, tw_avatar *avatar, const tw_shot *shot) {
    uint32_t chunks = move(world, avatar, shot);
    avatar->camera.debt += chunks * world->config.tick_rate;
}

void tw_camera_aim(tw_world *world, tw_avatar *avatar, uint32_t sequence, const tw_point *at) {
    if (!tw_camera_may_roam(avatar)) {
        tw_post_result(world, avatar,
                       &(tw_result){sequence, TW_VETOED, .reason = "this role has no free camera"});
        return;
    }
    if (avatar->camera.put) return;
    if (at) {
        avatar->camera.goal.at = *at;
        avatar->camera.aimed = true;
    } else if (tw_avatar_has_body(avatar)) {
        move_and_pay(world, avatar, NULL);
    }
}

void tw_camera_zoom(const tw_world *world, tw_avatar *avatar, uint32_t span, bool zoomed_out) {
    if (!tw_camera_may_roam(avatar) || avatar->camera.put) return;
    tw_camera *camera = &avatar->camera;
    bool narrow = span && span < (uint32_t)tw_camera_widest_span(world);
    camera->goal = (tw_shot){camera->aimed ? camera->goal.at : camera->at,
                             narrow ? (int32_t)((span - 1) | 1) : 0, zoomed_out};
    camera->aimed |= camera->free;
}

void tw_camera_put(tw_world *world, tw_avatar *avatar, const tw_point *at) {
    move(world, avatar, at ? &(tw_shot){*at, avatar->camera.span} : NULL);
    avatar->camera.put = true;
}

void tw_camera_restart(tw_world *world, tw_avatar *avatar) {
    move(world, avatar, avatar->commander ? &(tw_shot){avatar->camera.at} : NULL);
}

void tw_camera_grant(tw_world *world, tw_avatar *avatar, bool granted) {
    bool could = tw_camera_may_roam(avatar);
    avatar->may_roam = granted;
    tw_unsaved_note_change(world, tw_avatar_entity(world, avatar));
    if (could == tw_camera_may_roam(avatar)) return;
    avatar->news.rights = avatar->news.view = true;
    if (could) move(world, avatar, NULL);
}

void tw_camera_step(tw_world *world, tw_avatar *avatar) {
    tw_camera *camera = &avatar->camera;
    if (camera->free && avatar->news.reset) /* The map may be new. */
        camera->at =
            onto_map(world->map, avatar->commander ? tw_avatar_entity(world, avatar)->body.position
                                                   : camera->at);
    if (camera->put) avatar->news.view = avatar->news.put = true;
    camera->put = false;
    uint32_t widest = (uint32_t)tw_camera_widest_span(world);
    camera->debt -= TW_MIN(camera->debt, (uint32_t)world->config.camera_chunks_per_s * widest);
    bool solvent = camera->debt < CREDIT_VIEWS * widest * widest * world->config.tick_rate;
    tw_shot goal = camera->goal;
    if (camera->aimed && (solvent || goal.zoomed_out)) move_and_pay(world, avatar, &goal);
}

void tw_camera_archive(tw_archive *archive, tw_camera *camera) {
    enum { WIDEST = 2 * TW_VIEW_MAX_RADIUS + 1 };
    TW_ARCHIVE(archive, 1, camera->free);
    tw_keep_point(archive, 2, &camera->at, TW_WORLD_UNITS);
    TW_ARCHIVE(archive, 3, camera->zoomed_out);
    TW_ARCHIVE_WITHIN(archive, 4, camera->span, 0, WIDEST);
    TW_ARCHIVE_WITHIN(archive, 5, camera->debt, 0, INT32_MAX);
    TW_ARCHIVE(archive, 6, camera->aimed);
    tw_keep_point(archive, 7, &camera->goal.at, TW_WORLD_UNITS);
    TW_ARCHIVE_WITHIN(archive, 8, camera->goal.span, 0, WIDEST);
    TW_ARCHIVE(archive, 9, camera->goal.zoomed_out);
    TW_ARCHIVE(archive, 10, camera->put);
    tw_archive_require(archive, camera->free || !camera->zoomed_out,
                       "a camera is zoomed out on a body");
}
