#include "world/remap.h"

#include "map/projection.h"
#include "map/walls/collision.h"
#include "world/combat/fighter.h"
#include "world/edit.h"
#include "world/edits.h"
#include "world/land/building.h"
#include "world/monsters/state.h"
#include "world/route_state.h"
#include "world/stepping.h"

static void copy_patches(tw_patches *into, const tw_patches *from) {
    into->count = 0;
    TW_EACH (patch, from) tw_vec_push(into, *patch);
}

tw_wall_orders tw_remap_order_walls(const tw_world *world) {
    tw_wall_orders orders = {0};
    TW_EACH (chunk, &world->chunks) {
        if (!(*chunk)->sheet.masks) continue;
        tw_wall_order order = {(*chunk)->at};
        copy_patches(&order.gates, &(*chunk)->gates);
        tw_vec_push(&orders, order);
    }
    return orders;
}

static void forget_walls(tw_chunk *chunk) {
    tw_rect blocks = chunk->sheet.blocks;
    tw_sheet_clear(&chunk->sheet);
    chunk->sheet.blocks = blocks;
}

void tw_remap_build_walls(tw_world *fresh, const tw_wall_orders *orders) {
    tw_edit_settle(fresh);
    TW_EACH (order, orders) {
        tw_chunk *chunk = tw_chunk_get_bare(fresh, order->at);
        if (!chunk) continue;
        forget_walls(chunk);
        copy_patches(&chunk->gates, &order->gates);
        chunk->sheet = tw_collision_patched_sheet(fresh->map, chunk->sheet.blocks, &chunk->gates);
    }
}

void tw_wall_orders_clear(tw_wall_orders *orders) {
    TW_EACH (order, orders) tw_vec_clear(&order->gates);
    tw_vec_clear(orders);
}

/* Whether every position and chunk means the same in both, and bodies move alike. */
static bool is_same_grid(const tw_world *a, const tw_world *b) {
    const tw_grid *one = &a->map->grid, *other = &b->map->grid;
    return one->orientation == other->orientation && tw_point_equal(one->tile_px, other->tile_px) &&
           one->hex_side_px == other->hex_side_px && one->stagger_x == other->stagger_x &&
           one->stagger_even == other->stagger_even && a->physics.gait == b->physics.gait &&
           memcmp(&a->physics.gravity, &b->physics.gravity, sizeof(tw_gravity)) == 0;
}

/* Takes it off its channel until the next step. Returns whether it is now somewhere else. */
static bool place_again(tw_world *world, tw_entity *entity, const tw_map *map, tw_rect extent) {
    tw_channel_transfer(world, entity, NULL, false);
    tw_point before = entity->body.position;
    tw_body_put(&entity->body, tw_rect_nearest(extent, tw_map_carry(world->map, map, before)));
    tw_space_place(world, entity);
    tw_entity_recheck(world, entity);
    bool moved = !tw_point_equal(before, entity->body.position);
    if (moved) tw_unsaved_note_motion(world, entity);
    return moved;
}

static void carry_place(tw_world *world, tw_entity *entity, const tw_map *map, tw_point *place) {
    tw_point carried = tw_map_carry(world->map, map, *place);
    if (!tw_point_equal(carried, *place)) tw_unsaved_note_change(world, entity);
    *place = carried;
}

/* The places that it will go to, or come back to, stay in their cells as its body does. */
static void carry_places(tw_world *world, tw_entity *entity, const tw_map *map) {
    if (entity->route) carry_place(world, entity, map, &entity->route->errand.goal);
    if (entity->fighter) carry_place(world, entity, map, &entity->fighter->respawn_point);
    if (!entity->monster) return;
    carry_place(world, entity, map, &entity->monster->home);
    carry_place(world, entity, map, &entity->monster->post);
}

/* One that has been teleported is still on the chunk that it left, which may be about to go. A
 * checkpoint does not say which that is, so it must make no difference. */
static void keep_on_map(tw_world *world, tw_entity *entity, const tw_map *map, tw_rect extent) {
    if (!tw_rect_contains(extent, entity->body.position))
        entity->jumped |= place_again(world, entity, map, extent);
    else if (entity->jumped)
        tw_channel_transfer(world, entity, NULL, false);
}

tw_remap tw_remap_begin(tw_world *world, const tw_world *fresh) {
    const tw_map *map = fresh->map;
    tw_remap remap = {is_same_grid(world, fresh),
                      memcmp(&world->map->cells, &map->cells, sizeof map->cells) == 0};
    world->stale_chunks.count = 0;
    if (remap.same_grid && remap.same_cells) return remap;
    tw_rect extent = tw_grid_extent(&map->grid, map->cells);
    /* The fresh world has another size of chunk if its grid differs. */
    world->chunk_bounds = tw_rect_cover(extent, world->config.chunk_size * TW_BLOCK_UNITS);
    TW_EACH (entity, &world->entities) {
        if (!entity->alive) continue;
        if (remap.same_grid) {
            keep_on_map(world, entity, map, extent);
        } else {
            remap.all_moved |= place_again(world, entity, map, extent);
            carry_places(world, entity, map);
        }
    }
    tw_chunk_drop_outside(world, remap.same_grid ? world->chunk_bounds : (tw_rect){0});
    return remap;
}

static bool has_same_gates(const tw_chunk *a, const tw_chunk *b) {
    size_t count = a->gates.count;
    return count == b->gates.count &&
           (!count || memcmp(a->gates.items, b->gates.items, count * sizeof(tw_patch)) == 0);
}

/* A chunk knows which gates are closed only while its own walls are up to date. */
static bool may_take_walls(const tw_chunk *chunk, const tw_chunk *built) {
    return chunk->sheet.masks && !chunk->stale_walls && !built->stale_walls &&
           tw_rect_area(chunk->box) == tw_rect_area(built->box) && has_same_gates(chunk, built);
}

static void exchange_walls(tw_world *world, const tw_world *fresh) {
    /* The fresh world never saw those of a generated world's edits that are out of memory. */
    bool saw_all = !(world->map->generator_hash && world->edits->carried);
    TW_EACH (each, &world->chunks) {
        tw_chunk *chunk = *each, *built = saw_all ? tw_chunk_find(fresh, chunk->at) : NULL;
        if (built && may_take_walls(chunk, built)) {
            tw_sheet old = chunk->sheet;
            chunk->sheet = built->sheet;
            built->sheet = old;
        } else {
            forget_walls(chunk);
        }
        chunk->stale_walls = false;
        tw_vec_clear(&chunk->edited_cells);
        tw_vec_clear(&chunk->edited_blocks);
    }
}

/* Neither a body nor its walls are in the cache, so each is asked for some bodies early. */
static inline __attribute__((always_inline)) void look_ahead(const tw_world *world, size_t index) {
    enum { STRIDE = 8 };
    if (index + 3 * STRIDE >= world->entities.count) return;
    const tw_entity *entity = &world->entities.items[index];
    tw_prefetch(&entity[3 * STRIDE], offsetof(tw_entity, channel));
    if (entity[2 * STRIDE].chunk) tw_prefetch(entity[2 * STRIDE].chunk, sizeof(tw_sheet));
    tw_stepping_prefetch_walls(&entity[STRIDE]);
}

static void recheck_bodies(tw_world *world) {
    for (size_t i = 0; i < world->entities.count; i++) {
        look_ahead(world, i);
        tw_entity *entity = &world->entities.items[i];
        if (!entity->alive) continue;
        if (!entity->check_walls && tw_edit_disturbs(world, entity))
            tw_entity_recheck(world, entity);
        if (entity->buried) entity->buried = false;
    }
    world->buried.count = 0;
}

void tw_remap_end(tw_world *world, tw_world *fresh, tw_remap remap) {
    if (!remap.same_grid || !remap.same_cells) {
        tw_rect common = tw_rect_intersect(world->map->cells, fresh->map->cells);
        tw_chunk_note_new_size(world);
        tw_buildings_note_new_map(world, remap.same_grid ? common : (tw_rect){0});
        tw_territory_note_new_map(world);
    }
    exchange_walls(world, fresh);
    recheck_bodies(world);
    if (!remap.all_moved) return;
    world->changes.restored = false;
    tw_contact_note_all_moved(world);
}
