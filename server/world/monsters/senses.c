#include "world/monsters/senses.h"

#include "motion/ray.h"

/* So that a crowd behind a wall costs little. One who stands out of it is noticed a little late. */
enum { MAX_GLANCES = 8 };

bool tw_senses_is_fair_game(const tw_world *world, const tw_entity *entity, const tw_entity *foe) {
    const tw_monster *monster = entity->monster;
    return foe && foe->audience == TW_EVERYONE && foe->health > 0 &&
           tw_point_is_within(foe->body.position, monster->post, monster->temper.leash) &&
           tw_relation_between(world, entity, foe) != TW_ALLY;
}

typedef struct {
    const tw_world *world;
    const tw_entity *entity;
} looker;

static bool is_prey(const tw_entity *other, void *context) {
    const tw_world *world = ((looker *)context)->world;
    const tw_entity *entity = ((looker *)context)->entity;
    const tw_monster *monster = entity->monster;
    if (other->guild == entity->guild && other->owner == entity->owner) return false;
    bool scenery =
        other->status & TW_STATUS_FIXED && !(other->monster && other->monster->temper.leash);
    int32_t aggro = monster->temper.aggro;
    return !scenery && !(other->id == monster->shunned && world->tick < monster->shun_tick) &&
           tw_space_distance_squared(other, entity->body.position) <=
               (uint64_t)aggro * (uint64_t)aggro &&
           tw_senses_is_fair_game(world, entity, other) &&
           tw_relation_between(world, entity, other) == TW_ENEMY;
}

static bool is_in_sight(tw_world *world, const tw_entity *entity, const tw_entity *other) {
    tw_walls walls = tw_chunk_walls(world, entity->chunk);
    walls.plane = TW_PLANE_SIGHT;
    /* From edge to edge, since what is fixed may have its middle in a wall. */
    tw_point to = tw_rect_nearest(tw_body_box(&other->body), entity->body.position), stop;
    return tw_ray_cast(&walls, tw_rect_nearest(tw_body_box(&entity->body), to), to, &stop);
}

const tw_entity *tw_senses_look(tw_world *world, const tw_entity *entity) {
    int32_t aggro = entity->monster->temper.aggro;
    if (aggro == 0) return NULL;
    looker who = {world, entity};
    tw_point eye = entity->body.position;
    const tw_entity *nearest = tw_space_nearest(world, eye, aggro, is_prey, &who);
    if (!nearest || is_in_sight(world, entity, nearest)) return nearest;

    tw_found *found = &world->monsters->found;
    tw_space_search(world, tw_rect_grow(tw_rect_at(eye), aggro), is_prey, &who, found);
    tw_random chance = tw_monster_chance(world, entity->id);
    size_t first = tw_random_below(&chance, (uint32_t)found->count);
    for (size_t i = 0; i < TW_MIN(found->count, MAX_GLANCES); i++) {
        const tw_entity *other = found->items[(first + i) % found->count];
        if (other != nearest && is_in_sight(world, entity, other)) return other;
    }
    return NULL;
}

static bool has_footing(tw_walls walls, tw_rect box) {
    tw_rect under = {box.left, box.bottom, box.right, box.bottom + 1};
    if (tw_walls_overlap(&walls, under)) return true;
    walls.plane = TW_PLANE_ONE_WAY;
    return tw_walls_overlap(&walls, under);
}

uint32_t tw_senses_room_to_walk(tw_world *world, const tw_entity *entity, tw_point heading,
                                uint32_t most, int32_t tether) {
    tw_body body = entity->body;
    tw_body_steer(&body, heading);
    tw_walls walls = tw_chunk_walls(world, entity->chunk);
    uint32_t stride = (uint32_t)tw_max(TW_TILE_UNITS / 2 / tw_max(body.speed, 1), 1), ticks = 0;
    for (; ticks < most; ticks += stride) {
        stride = TW_MIN(stride, most - ticks);
        tw_rect from = tw_body_box(&body);
        body.position = tw_point_add(body.position, tw_point_scale(body.velocity, (int32_t)stride));
        tw_rect to = tw_body_box(&body);
        if (!tw_point_is_within(body.position, entity->monster->home, tether) ||
            tw_walls_overlap(&walls, tw_rect_union(from, to)) ||
            (world->physics.gait == TW_GAIT_SIDE && !has_footing(walls, to)))
            break;
    }
    return ticks;
}
