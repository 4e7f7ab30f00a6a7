#include "world/entity.h"

#include "world/fog/presence.h"
#include "world/holdings.h"
#include "world/ids.h"
#include "world/land/building.h"
#include "world/march/march.h"
#include "world/route.h"
#include "world/space.h"
#include "world/world.h"

#include <assert.h>
#include <inttypes.h>

typedef TW_VEC(tw_entity_id) id_list;

static uint32_t index_of(const tw_world *world, const tw_entity *entity) {
    return (uint32_t)(entity - world->entities.items);
}

static void wake(tw_world *world, tw_entity *entity) {
    if (entity->awake || entity->withdrawn) return;
    entity->awake = true;
    tw_vec_push(&world->awake, index_of(world, entity));
}

static tw_audience audience_of(const tw_entity *entity) {
    return entity->status & TW_STATUS_HIDDEN ? tw_entity_side(entity) : TW_EVERYONE;
}

/* Bodies take slots and meet others in the order of that list, so one that is revealed must not
 * keep a place which tells when it last moved. */
static void wake_last(tw_world *world, tw_entity *entity) {
    wake(world, entity);
    uint32_t index = index_of(world, entity), *last = &world->awake.items[world->awake.count - 1];
    uint32_t *place = last;
    while (*place != index) place--;
    memmove(place, place + 1, (size_t)(last - place) * sizeof *place);
    *last = index;
}

static void review_audience(tw_world *world, tw_entity *entity) {
    tw_audience audience = audience_of(entity);
    if (audience == entity->audience) return;
    entity->audience = audience;
    entity->jumped = true;
    if (!entity->withdrawn) wake_last(world, entity);
    tw_avatar *owner = tw_avatar_of(world, entity->owner);
    if (owner) tw_avatar_review_audience(world, owner);
}

static void add_possession(tw_world *world, const tw_entity *entity) {
    id_list *owned = tw_table_get(&world->possessions, entity->owner);
    if (!owned)
        tw_table_put(&world->possessions, entity->owner, owned = tw_alloc(1, sizeof *owned));
    tw_vec_push(owned, entity->id);
}

static void remove_possession(tw_world *world, const tw_entity *entity) {
    id_list *owned = tw_table_get(&world->possessions, entity->owner);
    size_t at = owned->count - 1;
    while (owned->items[at] != entity->id) at--;
    tw_vec_remove(owned, at);
    if (owned->count) return;
    tw_table_remove(&world->possessions, entity->owner);
    tw_vec_clear(owned);
    free(owned);
}

const tw_entity_id *tw_entity_owned_by(const tw_world *world, tw_player_id owner, size_t *count) {
    const id_list *owned = tw_table_get(&world->possessions, owner);
    *count = owned ? owned->count : 0;
    return owned ? owned->items : NULL;
}

/* A fixed entity needs only to have its centre on the map. */
static tw_status check_place(tw_world *world, tw_point position, tw_point size, bool fixed,
                             tw_error *err) {
    const tw_map *map = world->map;
    if (fixed && tw_rect_contains(map->cells, tw_grid_cell_at(&map->grid, position))) return TW_OK;
    return tw_entity_check_room(world, position, size, err);
}

static tw_entity *add(tw_world *world, const tw_entity *made) {
    if (!world->free_entities.count) {
        tw_vec_push(&world->free_entities, (uint32_t)world->entities.count);
        tw_vec_push(&world->entities, (tw_entity){0});
    }
    tw_entity *entity = &world->entities.items[tw_vec_pop(&world->free_entities)];
    *entity = *made;
    entity->alive = entity->jumped = true;
    tw_table_put_number(&world->index_of, entity->id, index_of(world, entity));
    if (entity->owner) add_possession(world, entity);
    review_audience(world, entity);
    tw_space_place(world, entity);
    tw_presence_note(world, entity);
    wake(world, entity);
    world->entity_count++;
    return entity;
}

tw_status tw_entity_spawn(tw_world *world, const tw_entity_def *def, tw_entity **out,
                          tw_error *err) {
    assert(def->size.x > 0 && def->size.x <= TW_BODY_MAX_SIZE);
    assert(def->size.y > 0 && def->size.y <= TW_BODY_MAX_SIZE);
    assert(def->speed >= 0 && def->speed <= TW_BODY_MAX_SPEED);
    if (world->entity_count >= world->config.max_entities)
        return tw_fail(err, TW_ERR_LIMIT, "map %s has its limit of %" PRIu32 " entities",
                       world->map->name, world->config.max_entities);
    if (!def->withdrawn) TW_TRY(check_place(world, def->position, def->size, def->fixed, err));

    tw_entity made = {.body = {.position = def->position, .size = def->size, .speed = def->speed},
                      .status = (uint8_t)((def->fixed ? TW_STATUS_FIXED : 0) |
                                          (def->hidden ? TW_STATUS_HIDDEN : 0)),
                      .lasting = !def->fleeting,
                      .withdrawn = def->withdrawn,
                      .march_speed = def->march_speed,
                      .sight_steps = def->sight_steps,
                      .landmark = def->landmark,
                      .is_public = def->is_public,
                      .serial = ++world->last_serial,
                      .guild = def->guild,
                      .owner = def->owner,
                      .name = tw_strdup(def->name ? def->name : ""),
                      .kind = tw_strdup(def->kind ? def->kind : "")};
    made.id = tw_ids_next(world, &made, audience_of(&made));
    tw_entity *entity = *out = add(world, &made);
    tw_entity_steer(world, entity, def->heading);
    tw_unsaved_note_change(world, entity);
    return TW_OK;
}

tw_entity *tw_entity_adopt(tw_world *world, const tw_entity *read) {
    tw_entity *entity = add(world, read);
    if (entity->id < TW_FIRST_UNSEEN_ID)
        world->born_public = TW_MAX(world->born_public, entity->id);
    entity->fields.values = NULL;
    tw_fields_restore(world, entity, read->fields.values);
    json_decref(read->fields.values);
    return entity;
}

void tw_entity_order_possessions(tw_world *world) {
    tw_found found = {0};
    id_list *owned;
    for (size_t cursor = 0; (owned = tw_table_next(&world->possessions, &cursor));) {
        found.count = 0;
        TW_EACH (id, owned) tw_vec_push(&found, tw_entity_get(world, *id));
        tw_space_sort_by_age(&found);
        for (size_t i = 0; i < found.count; i++) owned->items[i] = found.items[i]->id;
    }
    tw_vec_clear(&found);
}

tw_entity *tw_entity_get(const tw_world *world, tw_entity_id id) {
    uint32_t index = tw_table_get_number(&world->index_of, id);
    return index ? &world->entities.items[index] : NULL;
}

tw_status tw_entity_find(const tw_world *world, tw_entity_id id, tw_entity **out, tw_error *err) {
    tw_entity *entity = tw_entity_get(world, id);
    if (!entity)
        return tw_fail(err, TW_ERR_NOT_FOUND, "map %s has no entity %" PRIu64, world->map->name,
                       id);
    *out = entity;
    return TW_OK;
}

void tw_entity_remove(tw_world *world, tw_entity *entity) {
    assert(entity->alive);
    tw_holdings_note(world, entity);
    if (world->unsaved.tracked && entity->lasting && !entity->avatar)
        tw_vec_push(&world->unsaved.removed, entity->id);
    entity->avatar = NULL;
    tw_march_forget(world, entity);
    tw_building_forget(world, entity);
    tw_route_cancel(world, entity);
    tw_monsters_detach(world, entity);
    tw_contact_detach(world, entity);
    tw_combat_detach(world, entity);
    tw_channel_transfer(world, entity, NULL, false);
    tw_presence_forget(world, entity);
    tw_space_remove(world, entity);
    if (entity->owner) remove_possession(world, entity);
    tw_table_remove(&world->index_of, entity->id);
    tw_fields_clear(&entity->fields);
    free(entity->name);
    free(entity->kind);
    /* If it is listed, the step frees its index. A newcomer must not take its place in that list.
     */
    if (!entity->awake) tw_vec_push(&world->free_entities, index_of(world, entity));
    *entity = (tw_entity){.awake = entity->awake};
    world->entity_count--;
}

void tw_entity_touch(tw_world *world, tw_entity *entity, uint32_t changed) {
    if (!entity->changed) tw_vec_push(&world->changes.entities, entity->id);
    entity->changed |= changed;
    /* The bits above these also say that viewers have changed, and the entity has not. */
    if (changed & (TW_CHANGED_FIELDS - 1)) tw_unsaved_note_change(world, entity);
}

void tw_entity_set_status(tw_world *world, tw_entity *entity, uint32_t bits, bool on) {
    uint8_t status = (uint8_t)(on ? entity->status | bits : entity->status & ~bits);
    if (status == entity->status) return;
    entity->status = status;
    tw_entity_touch(world, entity, TW_CHANGED_STATUS);
    review_audience(world, entity);
    tw_contact_note_status(world, entity);
    tw_march_note_traits(world, entity);
}

void tw_entity_set_guild(tw_world *world, tw_entity *entity, tw_guild_id guild) {
    if (guild == entity->guild) return;
    entity->guild = guild;
    tw_entity_touch(world, entity, TW_CHANGED_GUILD);
    tw_presence_note(world, entity);
    review_audience(world, entity);
    tw_fields_review(world, entity);
    if (entity->avatar) tw_avatar_review_audience(world, entity->avatar);
    tw_march_note_traits(world, entity);
}

void tw_entity_set_speed(tw_world *world, tw_entity *entity, int32_t speed) {
    assert(speed >= 0 && speed <= TW_BODY_MAX_SPEED);
    if (speed == entity->body.speed) return;
    entity->body.speed = speed;
    tw_body_steer(&entity->body, entity->body.heading);
    tw_entity_touch(world, entity, TW_CHANGED_SPEED);
    tw_entity_disturb(world, entity);
}

void tw_entity_steer(tw_world *world, tw_entity *entity, tw_point heading) {
    bool still = entity->status & (TW_STATUS_FIXED | TW_STATUS_DEAD);
    tw_body_steer(&entity->body, still ? (tw_point){0} : heading);
    tw_unsaved_note_motion(world, entity);
    wake(world, entity);
}

void tw_entity_disturb(tw_world *world, tw_entity *entity) {
    tw_unsaved_note_change(world, entity);
    wake(world, entity);
    if (entity->avatar) entity->avatar->news.ack = true;
}

static void put(tw_world *world, tw_entity *entity, tw_point position) {
    tw_body_put(&entity->body, position);
    tw_space_place(world, entity);
    tw_presence_note(world, entity);
    entity->jumped = true;
    wake(world, entity);
    tw_unsaved_note_change(world, entity);
    if (entity->monster) tw_monsters_note_teleport(world, entity);
}

tw_status tw_entity_teleport(tw_world *world, tw_entity *entity, tw_point position, tw_error *err) {
    TW_TRY(check_place(world, position, entity->body.size, entity->status & TW_STATUS_FIXED, err));
    if (entity->avatar && entity->avatar->commander) {
        tw_camera_put(world, entity->avatar, &position);
        return TW_OK;
    }
    TW_TRY(tw_building_move(world, entity, &position, err));
    tw_march_forget(world, entity);
    entity->withdrawn = false;
    if (entity->route) tw_entity_steer(world, entity, (tw_point){0});
    tw_route_cancel(world, entity);
    put(world, entity, position);
    if (!entity->avatar) return TW_OK;
    tw_avatar_halt(world, entity->avatar);
    entity->avatar->epoch++;
    return TW_OK;
}

void tw_entity_withdraw(tw_world *world, tw_entity *entity) {
    if (entity->withdrawn) return;
    tw_route_cancel(world, entity);
    entity->withdrawn = true;
    tw_entity_steer(world, entity, (tw_point){0});
    tw_channel_transfer(world, entity, NULL, false);
    tw_space_remove(world, entity);
}

void tw_entity_return(tw_world *world, tw_entity *entity, tw_point position) {
    assert(entity->withdrawn);
    entity->withdrawn = false;
    put(world, entity, position);
}

void tw_entity_recheck(tw_world *world, tw_entity *entity) {
    entity->check_walls = !(entity->status & TW_STATUS_FIXED);
    wake(world, entity);
}
