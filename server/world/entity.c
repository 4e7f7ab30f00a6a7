#include "world/entity.h"

#include "map/projection.h"
#include "motion/place.h"
#include "world/edit.h"
#include "world/world.h"

#include <assert.h>
#include <inttypes.h>

enum {
    LAST_GENERATION = (1 << (53 - TW_ENTITY_INDEX_BITS)) - 1, /* Ids stay exact in a double. */
    ROOM_REACH_BLOCKS = 128,          /* Bounds the time that one walled-in body can take, */
    SEARCH_BLOCKS_PER_TICK = 1 << 22, /* and this that all of them can: about 20 ms. */
};

static uint32_t index_of(const tw_world *world, const tw_entity *entity) {
    return (uint32_t)(entity - world->entities.items);
}

static void wake(tw_world *world, tw_entity *entity) {
    if (entity->awake) return;
    entity->awake = true;
    tw_vec_push(&world->awake, index_of(world, entity));
}

static tw_status check_room(tw_world *world, tw_point position, tw_point size, tw_error *err) {
    tw_edit_settle(world);
    tw_walls walls = tw_chunk_walls(world, NULL);
    if (!tw_walls_overlap(&walls, tw_rect_around(position, size))) return TW_OK;
    tw_pixels at = tw_map_to_tiles(world->map, position);
    bool inside = tw_rect_contains(world->map->cells, tw_grid_cell_at(&world->map->grid, position));
    return tw_fail(err, TW_ERR_BLOCKED, "a body at %.10g,%.10g would %s", at.x, at.y,
                   inside ? "overlap a wall or the map's edge" : "be off the map");
}

tw_status tw_entity_spawn(tw_world *world, const tw_entity_def *def, tw_entity_id *out,
                          tw_error *err) {
    assert(def->size.x > 0 && def->size.x <= TW_BODY_MAX_SIZE);
    assert(def->size.y > 0 && def->size.y <= TW_BODY_MAX_SIZE);
    assert(def->speed >= 0 && def->speed <= TW_BODY_MAX_SPEED);
    if (world->entity_count >= world->config.max_entities)
        return tw_fail(err, TW_ERR_LIMIT, "map %s has its limit of %" PRIu32 " entities",
                       world->map->name, world->config.max_entities);
    TW_TRY(check_room(world, def->position, def->size, err));

    if (!world->free_entities.count) {
        tw_vec_push(&world->free_entities, (uint32_t)world->entities.count);
        tw_vec_push(&world->entities, (tw_entity){0});
    }
    tw_entity *entity = &world->entities.items[tw_vec_pop(&world->free_entities)];
    *entity =
        (tw_entity){.body = {.position = def->position, .size = def->size, .speed = def->speed},
                    .audience = def->audience,
                    .alive = true,
                    .awake = entity->awake,
                    .jumped = true,
                    .generation = entity->generation,
                    .name = tw_strdup(def->name ? def->name : ""),
                    .kind = tw_strdup(def->kind ? def->kind : "")};
    tw_entity_steer(world, entity, def->heading);
    world->entity_count++;
    *out = tw_entity_id_of(world, entity);
    return TW_OK;
}

tw_entity_id tw_entity_id_of(const tw_world *world, const tw_entity *entity) {
    return (uint64_t)entity->generation << TW_ENTITY_INDEX_BITS | index_of(world, entity);
}

tw_status tw_entity_find(const tw_world *world, tw_entity_id id, tw_entity **out, tw_error *err) {
    size_t index = id & ((1U << TW_ENTITY_INDEX_BITS) - 1);
    tw_entity *entity = &world->entities.items[index < world->entities.count ? index : 0];
    if (!entity->alive || tw_entity_id_of(world, entity) != id)
        return tw_fail(err, TW_ERR_NOT_FOUND, "map %s has no entity %" PRIu64, world->map->name,
                       id);
    *out = entity;
    return TW_OK;
}

void tw_entity_remove(tw_world *world, tw_entity *entity) {
    assert(entity->alive && !entity->avatar);
    tw_channel_transfer(world, entity, NULL, false);
    free(entity->name);
    free(entity->kind);
    *entity = (tw_entity){.awake = entity->awake, .generation = entity->generation + 1};
    if (entity->generation <= LAST_GENERATION)
        tw_vec_push(&world->free_entities, index_of(world, entity));
    world->entity_count--;
}

void tw_entity_steer(tw_world *world, tw_entity *entity, tw_point heading) {
    tw_body_steer(&entity->body, heading);
    wake(world, entity);
}

void tw_entity_set_audience(tw_world *world, tw_entity *entity, tw_audience audience) {
    entity->jumped |= entity->audience != audience;
    entity->audience = audience;
    wake(world, entity);
}

tw_status tw_entity_teleport(tw_world *world, tw_entity *entity, tw_point position, tw_error *err) {
    TW_TRY(check_room(world, position, entity->body.size, err));
    tw_body_put(&entity->body, position);
    entity->jumped = true;
    wake(world, entity);
    return TW_OK;
}

/* Like tw_place_nearest, but pays for the search, and keeps to the grid where bodies do. */
static bool find_room(tw_world *world, tw_walls *walls, tw_point size, tw_point *position) {
    tw_point from = *position;
    bool found = tw_place_nearest(walls, size, ROOM_REACH_BLOCKS, position);
    int64_t reach =
        found ? (tw_abs(position->x - from.x) + tw_abs(position->y - from.y)) / TW_BLOCK_UNITS
              : ROOM_REACH_BLOCKS;
    world->search_blocks_left -= 4 * reach * reach;
    if (!found || world->physics.gait != TW_GAIT_CELLS) return found;
    tw_point centre =
        tw_grid_centre(&world->map->grid, tw_grid_cell_at(&world->map->grid, *position));
    if (!tw_walls_overlap(walls, tw_rect_around(centre, size))) *position = centre;
    return true;
}

tw_status tw_entity_find_start(tw_world *world, tw_point size, tw_point *position, tw_error *err) {
    tw_edit_settle(world);
    tw_point least = world->config.player_size;
    if (!world->spawn_is_walled_in || size.x < least.x || size.y < least.y) {
        tw_walls walls = tw_chunk_walls(world, NULL);
        tw_point start = tw_spawns_pick(&world->spawns, world->map, &walls, size, &world->random);
        if (find_room(world, &walls, size, &start)) {
            *position = start;
            return TW_OK;
        }
        world->spawn_is_walled_in |= tw_point_equal(size, least);
    }
    return tw_fail(err, TW_ERR_BLOCKED, "map %s has no room near its spawn", world->map->name);
}

void tw_entity_recheck(tw_world *world, tw_entity *entity) {
    entity->check_walls = true;
    wake(world, entity);
}

/* Gets the body out of any wall: to the nearest room, else to the spawn. Failing both, or if this
 * tick has searched enough, it waits. */
static void dig_out(tw_world *world, tw_entity *entity, tw_walls *walls) {
    tw_body *body = &entity->body;
    tw_point before = body->position;
    bool in_wall = tw_walls_overlap(walls, tw_body_box(body));
    entity->check_walls = in_wall && world->search_blocks_left <= 0;
    if (entity->check_walls) return;
    tw_error ignored;
    bool was_listed = entity->buried;
    entity->buried = in_wall && !find_room(world, walls, body->size, &body->position) &&
                     tw_entity_find_start(world, body->size, &body->position, &ignored) != TW_OK;
    if (entity->buried && !was_listed) tw_vec_push(&world->buried, tw_entity_id_of(world, entity));
    if (tw_point_equal(before, body->position)) return;
    tw_body_put(body, body->position);
    entity->jumped = true;
    if (entity->avatar) entity->avatar->news.ack = true;
}

/* Records whatever viewers could not work out from the entity's track. */
static void publish(tw_world *world, tw_entity *entity, tw_point taken, tw_drift next) {
    const tw_body *body = &entity->body;
    tw_point expected = tw_track_step(&entity->track, world->tick);
    if (entity->jumped || !entity->chunk || !tw_rect_contains(entity->chunk->box, body->position)) {
        tw_chunk *chunk = tw_chunk_get(world, tw_chunk_at(world, body->position));
        bool foreseen = !entity->jumped && entity->chunk && tw_point_equal(taken, expected) &&
                        tw_point_equal(next.step, tw_track_step(&entity->track, world->tick + 1));
        tw_channel_transfer(world, entity, tw_chunk_channel(world, chunk, entity->audience),
                            foreseen);
        entity->track = (tw_track){world->tick, body->position, next.step,
                                   next.falling ? world->physics.gravity : (tw_gravity){0}};
        entity->jumped = false;
        return;
    }
    if (tw_point_equal(taken, expected)) return;
    tw_move move = tw_move_choose(body->speed, expected, taken, next);
    tw_track_apply(&entity->track, world->tick, body->speed, world->physics.gravity, &move);
    tw_channel_record_move(world, entity, &move,
                           world->physics.gait == TW_GAIT_FREE && !entity->buried &&
                               !entity->check_walls && tw_point_equal(expected, body->velocity));
}

/* Returns whether the entity has more to do. */
static bool step(tw_world *world, tw_entity *entity) {
    tw_body *body = &entity->body;
    tw_walls walls = tw_chunk_walls(world, entity->chunk);
    if (entity->check_walls || entity->jumped) dig_out(world, entity, &walls);
    tw_point before = body->position;
    tw_drift next = entity->buried || entity->check_walls
                        ? (tw_drift){0}
                        : tw_body_step(body, &world->physics, &walls);
    publish(world, entity, tw_point_subtract(body->position, before), next);
    return entity->check_walls || !tw_body_is_at_rest(body, next) ||
           !tw_point_is_zero(entity->track.velocity) || entity->track.gravity.pull;
}

/* A step reads an entity, then its chunk, then two rows of that chunk's walls, and in a large world
 * none of them is in the cache. So each is asked for a few steps before the next can be. */
static inline __attribute__((always_inline)) void look_ahead(const tw_world *world,
                                                             const uint32_t *index) {
    enum { STRIDE = 6 };
    if (world->awake.items + world->awake.count - index <= 3 * STRIDE) return;
    const tw_entity *entities = world->entities.items;
    tw_prefetch(&entities[index[3 * STRIDE]], offsetof(tw_entity, generation));
    const tw_chunk *chunk = entities[index[2 * STRIDE]].chunk;
    if (chunk) tw_prefetch(chunk, offsetof(tw_chunk, cells));
    const tw_entity *entity = &entities[index[STRIDE]];
    if (!entity->chunk) return;
    const tw_sheet *sheet = &entity->chunk->sheet;
    tw_point block = tw_point_floor_div(entity->body.position, TW_BLOCK_UNITS);
    for (int32_t y = block.y - 1; y <= block.y + 1; y++)
        tw_prefetch(&sheet->masks[tw_rect_index(
                        sheet->blocks, tw_rect_nearest(sheet->blocks, (tw_point){block.x, y}))],
                    1);
}

void tw_entity_step_all(tw_world *world) {
    world->search_blocks_left = SEARCH_BLOCKS_PER_TICK;
    size_t kept = 0;
    TW_EACH (index, &world->awake) {
        look_ahead(world, index);
        tw_entity *entity = &world->entities.items[*index];
        entity->awake = entity->alive && step(world, entity);
        if (entity->awake) world->awake.items[kept++] = *index;
    }
    world->awake.count = kept;
}
