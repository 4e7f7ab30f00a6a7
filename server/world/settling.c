#include "world/settling.h"

#include "world/contact/contact.h"
#include "world/edit.h"
#include "world/fog/fog.h"
#include "world/modules.h"
#include "world/world.h"

/* Whether a step would leave it just as it is. Asking builds the walls around it. */
static bool stands_still(tw_world *world, const tw_entity *entity) {
    tw_body body = entity->body;
    if (entity->withdrawn || tw_body_is_hindered(&body)) return false;
    if (entity->status & TW_STATUS_FIXED) return true;
    tw_walls walls = tw_chunk_walls(world, NULL);
    if (tw_walls_overlap(&walls, tw_body_box(&body))) return false;
    tw_drift next = tw_body_step(&body, &world->physics, &walls);
    return tw_point_equal(body.position, entity->body.position) && tw_body_is_at_rest(&body, next);
}

static void lay_to_rest(tw_world *world) {
    size_t kept = 0;
    TW_EACH (index, &world->awake) {
        tw_entity *entity = &world->entities.items[*index];
        if (!stands_still(world, entity)) {
            world->awake.items[kept++] = *index;
            continue;
        }
        entity->awake = entity->jumped = entity->check_walls = false;
        entity->track = (tw_track){world->tick, entity->body.position};
        tw_channel_enter(world, entity, false);
    }
    world->awake.count = kept;
}

void tw_settling_run(tw_world *world) {
    tw_edit_settle(world);
    lay_to_rest(world);
    tw_contact_settle(world);
    tw_post_gather(world);
    tw_fog_step(world);
    tw_world_forget_changes(world);
    world->changes.map = world->changes.restored = true;
}

void tw_settling_catch_up(tw_world *world) {
    tw_monsters_restart(world);
}
