#include "world/stepping.h"

#include "world/combat/fighter.h"
#include "world/fog/presence.h"
#include "world/holdings.h"
#include "world/world.h"

/* Gets the body out of any wall: to the nearest room, else to the spawn. Failing both, or if this
 * tick has searched enough, it waits. */
static void dig_out(tw_world *world, tw_entity *entity, tw_walls *walls) {
    tw_body *body = &entity->body;
    tw_point before = body->position;
    bool in_wall = tw_walls_overlap(walls, tw_body_box(body));
    entity->check_walls = in_wall && world->room_work_left <= 0;
    if (entity->check_walls) return;
    tw_error ignored;
    bool was_listed = entity->buried;
    entity->buried =
        in_wall && !tw_entity_find_room(world, body->size, &body->position) &&
        tw_entity_find_start(world, body->size, entity->id, &body->position, &ignored) != TW_OK;
    if (entity->buried && !was_listed) tw_vec_push(&world->buried, entity->id);
    if (tw_point_equal(before, body->position)) return;
    tw_body_put(body, body->position);
    entity->jumped = true;
    tw_unsaved_note_motion(world, entity);
    if (entity->avatar) entity->avatar->news.ack = true;
}

/* Records whatever viewers could not work out from the entity's track. */
static void publish(tw_world *world, tw_entity *entity, tw_point taken, tw_drift next,
                    bool unhindered) {
    const tw_body *body = &entity->body;
    tw_point expected = tw_track_step(&entity->track, world->tick);
    if (entity->jumped || !entity->chunk || !tw_rect_contains(entity->chunk->box, body->position)) {
        bool foreseen = !entity->jumped && entity->chunk && tw_point_equal(taken, expected) &&
                        tw_point_equal(next.step, tw_track_step(&entity->track, world->tick + 1));
        tw_channel_enter(world, entity, foreseen);
        entity->track = (tw_track){world->tick, body->position, next.step,
                                   next.falling ? world->physics.gravity : (tw_gravity){0}};
        entity->jumped = false;
        tw_holdings_note(world, entity);
        return;
    }
    bool as_expected = tw_point_equal(taken, expected);
    /* A holding knows nothing of gravity. */
    if (!as_expected || entity->track.gravity.pull) tw_holdings_note(world, entity);
    if (as_expected) return;
    tw_move move = tw_move_choose(body->speed, expected, taken, next);
    tw_track_apply(&entity->track, world->tick, body->speed, world->physics.gravity, &move);
    tw_channel_record_move(world, entity, &move,
                           world->physics.gait == TW_GAIT_FREE && unhindered && !entity->buried &&
                               !entity->check_walls && tw_point_equal(expected, body->velocity));
}

/* Returns whether the entity has more to do. */
static bool step(tw_world *world, tw_entity *entity) {
    tw_body *body = &entity->body;
    tw_walls walls = tw_chunk_walls(world, entity->chunk);
    bool fixed = entity->status & TW_STATUS_FIXED;
    if (!fixed && (entity->check_walls || entity->jumped)) dig_out(world, entity, &walls);
    tw_point before = body->position;
    bool unhindered = !tw_body_is_hindered(body);
    tw_drift next = fixed || entity->buried || entity->check_walls
                        ? (tw_drift){0}
                        : tw_body_step(body, &world->physics, &walls);

    if (entity->jumped || !tw_point_equal(before, body->position)) {
        tw_point wanted = body->position;
        if (world->follows_contacts) tw_contact_follow(world, entity, before);
        unhindered &= tw_point_equal(body->position, wanted);
        if (body->position.x != wanted.x) next.step.x = 0;
        if (body->position.y != wanted.y) next = (tw_drift){.step.x = next.step.x};
        if (world->combat && entity->fighter) tw_combat_follow(world, entity, before);
        if (world->space.heads) tw_space_place(world, entity);
        if (world->fog) tw_presence_note(world, entity);
    }
    /* Most that were only woken are as they were saved; as is a whole map that is restored. */
    if (world->unsaved.tracked && !(entity->unsaved & TW_UNSAVED_MOTION) &&
        (!unhindered || !tw_point_equal(before, body->position) || entity->contact))
        tw_unsaved_note_motion(world, entity);
    publish(world, entity, tw_point_subtract(body->position, before), next, unhindered);
    return entity->check_walls || !unhindered || !tw_body_is_at_rest(body, next) ||
           !tw_point_is_zero(entity->track.velocity) || entity->track.gravity.pull;
}

/* A step reads an entity, then its chunk, then two rows of that chunk's walls, and in a large world
 * none of them is in the cache. So each is asked for well before the next can be. Chunks and walls
 * lie on many pages, and are asked for in groups, so that those pages are looked up side by side.
 */
enum { GROUP = 16, ENTITIES_AHEAD = 2 * GROUP + 8 };

static inline __attribute__((always_inline)) void look_ahead(const tw_world *world, size_t place) {
    if (world->awake.count - place <= ENTITIES_AHEAD) return;
    const tw_entity *entities = world->entities.items;
    const uint32_t *index = &world->awake.items[place];
    if (world->combat)
        tw_prefetch(&entities[index[ENTITIES_AHEAD]], sizeof(tw_entity));
    else
        tw_prefetch_once(&entities[index[ENTITIES_AHEAD]], offsetof(tw_entity, id));
    if (place % GROUP) return;
    for (size_t i = 0; i < GROUP; i++) tw_stepping_prefetch_walls(&entities[index[i]]);
    for (size_t i = GROUP; i < 2 * GROUP; i++) {
        const tw_entity *entity = &entities[index[i]];
        if (entity->chunk) tw_prefetch(entity->chunk, offsetof(tw_chunk, cells));
        if (world->combat && entity->fighter) tw_prefetch(&entity->fighter->arrived_tick, 64);
    }
}

void tw_stepping_run(tw_world *world) {
    world->room_work_left = TW_ROOM_WORK;
    size_t kept = 0;
    for (size_t place = 0; place < world->awake.count; place++) {
        look_ahead(world, place);
        uint32_t index = world->awake.items[place];
        tw_entity *entity = &world->entities.items[index];
        if (!entity->alive) tw_vec_push(&world->free_entities, index);
        entity->awake = entity->alive && !entity->withdrawn && step(world, entity);
        if (entity->awake) world->awake.items[kept++] = index;
    }
    world->awake.count = kept;
}
