#include "world/monsters/spawner.h"

#include "map/projection.h"
#include "world/monsters/state.h"

#include <assert.h>
#include <inttypes.h>

enum { PLACE_BITS = 10, TRIES = 16 };
static_assert(TW_SPAWNER_MAX_COUNT <= 1 << PLACE_BITS, "a key must hold any place");

const char *const tw_troubles[TW_TROUBLE_COUNT] = {
    [TW_TROUBLE_DEAD] = "it is dead",
    [TW_TROUBLE_NO_PREFAB] = "its prefab is not defined",
    [TW_TROUBLE_NESTED] = "its prefab is a spawner too",
    [TW_TROUBLE_NO_ROOM] = "it found no room between the walls",
    [TW_TROUBLE_REFUSED] = "the map has refused another entity",
};

uint64_t tw_spawner_key(const tw_entity *entity, size_t place) {
    return entity->id << PLACE_BITS | place;
}

tw_status tw_spawner_find(const tw_entity *entity, tw_spawner **out, tw_error *err) {
    if (!entity->monster || !entity->monster->spawner)
        return tw_fail(err, TW_ERR_ARGUMENT, "entity %" PRIu64 " is no spawner", entity->id);
    *out = entity->monster->spawner;
    return TW_OK;
}

static bool is_living(const tw_entity *child) {
    return child && !(child->status & TW_STATUS_DEAD);
}

uint64_t tw_spawner_due_tick(const tw_world *world, const tw_entity *entity, uint32_t place) {
    const tw_agenda_item *item =
        tw_agenda_find(&world->monsters->vacancies, tw_spawner_key(entity, place));
    if (!item || is_living(tw_entity_get(world, entity->monster->spawner->places.items[place])))
        return 0;
    return TW_MAX(item->due, world->tick + 1);
}

void tw_spawner_set(tw_world *world, tw_entity *entity, uint32_t count, uint64_t delay_ticks) {
    tw_spawner *spawner = entity->monster->spawner;
    tw_agenda *vacancies = &world->monsters->vacancies;
    tw_unsaved_note_change(world, entity);
    while (spawner->places.count > count)
        tw_agenda_cancel(vacancies, tw_spawner_key(entity, --spawner->places.count));
    while (spawner->places.count < count) {
        tw_agenda_set(vacancies, tw_spawner_key(entity, spawner->places.count), world->tick);
        tw_vec_push(&spawner->places, 0);
    }
    spawner->brood.count = count;
    spawner->brood.delay_ticks = delay_ticks;
}

void tw_spawner_fill(tw_world *world, tw_entity *entity, bool afresh) {
    const tw_spawner *spawner = entity->monster->spawner;
    tw_unsaved_note_change(world, entity);
    for (size_t place = 0; place < spawner->places.count; place++) {
        tw_entity *child = tw_entity_get(world, spawner->places.items[place]);
        if (is_living(child) && !afresh) continue;
        if (child) tw_entity_remove(world, child);
        tw_agenda_set(&world->monsters->vacancies, tw_spawner_key(entity, place), world->tick);
    }
}

void tw_spawner_attach(tw_world *world, tw_entity *entity, const tw_brood *brood,
                       const tw_placement *placement) {
    tw_spawner *spawner = tw_monster_of(world, entity)->spawner = tw_alloc(1, sizeof *spawner);
    spawner->brood = *brood;
    if (placement->object) {
        tw_map_object_outline(world->map, placement->layer, placement->object, &spawner->outline);
        spawner->box = tw_outline_box(&spawner->outline);
        if (placement->object->shape == TW_SHAPE_TILE || spawner->outline.open ||
            tw_rect_is_empty(spawner->box))
            tw_vec_clear(&spawner->outline.corners);
    }
    tw_spawner_set(world, entity, brood->count, brood->delay_ticks);
    world->monsters->counts.spawners++;
}

void tw_spawner_detach(tw_world *world, tw_entity *entity) {
    tw_spawner *spawner = entity->monster->spawner;
    tw_spawner_set(world, entity, 0, 0);
    tw_vec_clear(&spawner->places);
    tw_vec_clear(&spawner->outline.corners);
    free(spawner);
    world->monsters->counts.spawners--;
}

void tw_spawner_note_loss(tw_world *world, const tw_entity *child) {
    tw_entity *parent = tw_entity_get(world, child->monster->parent);
    const tw_spawner *spawner = parent && parent->monster ? parent->monster->spawner : NULL;
    uint32_t place = child->monster->place;
    if (!spawner || place >= spawner->places.count || spawner->places.items[place] != child->id)
        return;
    tw_agenda_set(&world->monsters->vacancies, tw_spawner_key(parent, place),
                  world->tick + spawner->brood.delay_ticks);
    tw_unsaved_note_change(world, parent);
}

static bool covers(const tw_entity *entity, tw_point position) {
    const tw_spawner *spawner = entity->monster->spawner;
    return spawner->outline.corners.count
               ? tw_outline_contains(&spawner->outline, (tw_pixels){position.x, position.y})
               : tw_point_is_within(position, entity->body.position, spawner->brood.radius);
}

static bool pick_position(tw_world *world, const tw_entity *entity, tw_point size,
                          tw_random *chance, tw_point *out) {
    const tw_spawner *spawner = entity->monster->spawner;
    const tw_grid *grid = &world->map->grid;
    tw_rect box = tw_rect_intersect(
        spawner->outline.corners.count
            ? spawner->box
            : tw_rect_grow(tw_rect_at(entity->body.position), spawner->brood.radius),
        tw_grid_extent(grid, world->map->cells));
    tw_walls walls = tw_chunk_walls(world, entity->chunk);
    for (int i = 0; i < TRIES && !tw_rect_is_empty(box); i++) {
        out->x = tw_random_between(chance, box.left, box.right);
        out->y = tw_random_between(chance, box.top, box.bottom);
        if (!covers(entity, *out)) continue;
        /* Where walls are close, only the middle of a cell is likely to have room. */
        if (world->physics.gait == TW_GAIT_CELLS || i >= TRIES / 2)
            *out = tw_grid_centre(grid, tw_grid_cell_at(grid, *out));
        if (!tw_walls_overlap(&walls, tw_rect_around(*out, size)) &&
            (world->physics.gait == TW_GAIT_CELLS || covers(entity, *out)))
            return true;
    }
    return false;
}

/* It may move the entities. */
static tw_trouble spawn(tw_world *world, const tw_entity *entity, uint32_t place) {
    tw_spawner *spawner = entity->monster->spawner;
    const tw_prefab *prefab = tw_catalog_get(&world->catalog, TW_PREFABS, spawner->brood.prefab);
    if (!is_living(entity)) return TW_TROUBLE_DEAD;
    if (!prefab) return TW_TROUBLE_NO_PREFAB;
    if (prefab->monster.brood.prefab) return TW_TROUBLE_NESTED;
    tw_placement placement = {.guild = entity->guild, .owner = entity->owner, .fleeting = true};
    /* Not by the spawner's id, which counts other hidden entities and so would betray them. */
    tw_point at = entity->body.position;
    tw_random chance =
        tw_monster_chance(world, tw_mix(tw_table_key(at.x, at.y) + world->born_public) + place);
    if (!pick_position(world, entity, prefab->size, &chance, &placement.position))
        return TW_TROUBLE_NO_ROOM;

    tw_entity_id parent = entity->id;
    tw_entity *child;
    tw_error err;
    if (tw_prefab_spawn(world, prefab, &placement, &child, &err) != TW_OK)
        return TW_TROUBLE_REFUSED;
    tw_monster *monster = tw_monster_of(world, child);
    monster->parent = parent;
    monster->place = place;
    spawner->places.items[place] = child->id;
    world->monsters->counts.spawned++;
    tw_hooks_tell(&world->hooks,
                  (tw_happening){TW_ON_SPAWN, child->id, parent, .name = prefab->head.text});
    return TW_TROUBLE_NONE;
}

void tw_spawners_step(tw_world *world) {
    /* The rules are promised that a body is still there when they hear of its death. */
    tw_table unannounced = {0};
    TW_EACH (happening, &world->hooks.waiting)
        if (happening->hook == TW_ON_DEATH) tw_table_put_number(&unannounced, happening->entity, 1);
    tw_agenda *vacancies = &world->monsters->vacancies;
    tw_agenda_item item;
    /* The hidden have a pace of their own, or they could be noticed by holding up the rest. */
    int seen = 0, unseen = 0;
    TW_VEC(tw_agenda_item) put_off = {0};
    while (seen < TW_SPAWNS_PER_TICK && tw_agenda_take(vacancies, world->tick, &item)) {
        const tw_entity *entity = tw_entity_get(world, item.key >> PLACE_BITS);
        tw_spawner *spawner = entity->monster->spawner;
        const tw_prefab *prefab =
            tw_catalog_get(&world->catalog, TW_PREFABS, spawner->brood.prefab);
        if (!prefab || !prefab->hidden) {
            seen++;
        } else if (unseen++ >= TW_SPAWNS_PER_TICK) {
            tw_vec_push(&put_off, item);
            continue;
        }
        uint32_t place = item.key & ((1U << PLACE_BITS) - 1);
        tw_entity *last = tw_entity_get(world, spawner->places.items[place]);
        if (is_living(last)) continue; /* It has come back to life. */
        if (last && tw_table_get(&unannounced, last->id)) {
            tw_agenda_set(vacancies, item.key, world->tick + 1);
            continue;
        }
        if (last) tw_entity_remove(world, last);
        spawner->trouble = tw_troubles[spawn(world, entity, place)];
        if (spawner->trouble)
            tw_agenda_set(vacancies, item.key, world->tick + TW_MAX(world->config.tick_rate, 1));
    }
    TW_EACH (each, &put_off) tw_agenda_set(vacancies, each->key, each->due);
    tw_vec_clear(&put_off);
    tw_table_clear(&unannounced);
}
