#include "world/contact/contact.h"

#include "map/projection.h"
#include "map/walls/raster.h"
#include "motion/gaits.h"
#include "world/contact/blocker.h"
#include "world/contact/trigger.h"
#include "world/edit.h"

tw_contacts *tw_contacts_of(tw_world *world) {
    if (world->contacts) return world->contacts;
    world->contacts = tw_alloc(1, sizeof *world->contacts);
    world->contacts->indexes[TW_REGION].finest = 1;
    return world->contacts;
}

tw_contact *tw_contact_of(tw_entity *entity) {
    if (!entity->contact) entity->contact = tw_alloc(1, sizeof *entity->contact);
    return entity->contact;
}

tw_collider_kind tw_contact_kind(const tw_entity *entity) {
    const tw_collider *collider = tw_collider_of(entity);
    if (!collider) return TW_COLLIDER_NONE;
    return tw_collider_is_trigger(collider) ? TW_COLLIDER_TRIGGER : TW_COLLIDER_BLOCK;
}

tw_slab tw_contact_slab(const tw_entity *body) {
    const tw_collider *collider = tw_collider_of(body);
    return tw_slab_of(tw_rect_around((tw_point){0}, body->body.size), collider && collider->round);
}

tw_rect tw_contact_extent(const tw_entity *entity) {
    const tw_collider *collider = tw_collider_of(entity);
    if (!collider) return tw_body_box(&entity->body);
    tw_figure box = {.slab = collider->figure.slab};
    tw_figure_move(&box, tw_point_subtract(entity->body.position, collider->anchor));
    return box.slab.box;
}

tw_name tw_contact_layer(const tw_entity *body) {
    if (body->contact && body->contact->layer) return body->contact->layer;
    return tw_name_of(body->avatar ? "player" : body->kind);
}

bool tw_collider_acts_on(const tw_collider *collider, const tw_entity *body) {
    const tw_layer_mask *mask = &collider->mask;
    if (collider->id == body->id || body->status & TW_STATUS_FIXED) return false;
    if (!mask->count) return true;
    tw_name layer = tw_contact_layer(body);
    for (int i = 0; i < mask->count; i++)
        if (mask->layers[i] == layer) return !(mask->left_out >> i & 1);
    return mask->left_out == (1U << mask->count) - 1;
}

void tw_collider_file(tw_contacts *contacts, tw_collider *collider, tw_rect box) {
    tw_box_index_move(&contacts->indexes[collider->role], collider, collider->filed, box);
    collider->filed = box;
}

/* A gate's bits may lie just outside its figure. */
static tw_rect box_of(const tw_collider *collider) {
    return tw_rect_grow(collider->figure.slab.box, collider->role == TW_GATE ? TW_BIT_UNITS : 0);
}

/* Moves the collider to its entity, and gives it effect or takes that away. */
static void refile(tw_world *world, const tw_entity *entity, bool has_effect) {
    tw_collider *collider = tw_collider_of(entity);
    tw_rect before = collider->filed;
    tw_figure_move(&collider->figure, tw_point_subtract(entity->body.position, collider->anchor));
    collider->anchor = entity->body.position;
    tw_collider_file(world->contacts, collider, has_effect ? box_of(collider) : (tw_rect){0});
    if (collider->role == TW_REGION) tw_trigger_end_calm(world, collider);
    if (collider->role != TW_GATE) return;
    tw_edit_note_walls(world, before);
    tw_edit_note_walls(world, collider->filed);
}

static bool should_have_effect(const tw_entity *entity) {
    const tw_collider *collider = tw_collider_of(entity);
    return !collider->dead && (tw_collider_is_trigger(collider) ||
                               !(collider->open || entity->status & TW_STATUS_HIDDEN));
}

static void update(tw_world *world, tw_entity *entity) {
    tw_collider *collider = tw_collider_of(entity);
    bool blocks = !tw_collider_is_trigger(collider), has_effect = should_have_effect(entity);
    if (has_effect == tw_collider_has_effect(collider)) return;
    refile(world, entity, has_effect);
    if (blocks)
        tw_entity_set_status(world, entity, TW_STATUS_SOLID, has_effect);
    else
        tw_vec_push(&world->contacts->moved, entity->id);
}

void tw_contact_note_status(tw_world *world, tw_entity *entity) {
    tw_collider *collider = tw_collider_of(entity);
    if (!collider) return;
    bool dead = entity->status & TW_STATUS_DEAD;
    if (collider->dead && !dead) collider->open = false;
    collider->dead = dead;
    update(world, entity);
}

void tw_contact_set_open(tw_world *world, tw_entity *entity, bool open) {
    tw_collider_of(entity)->open = open;
    tw_unsaved_note_change(world, entity);
    update(world, entity);
}

void tw_contact_raster_gates(const tw_world *world, tw_rect blocks, tw_patches *patches) {
    if (!world->contacts) return;
    tw_box_hits hits = {0};
    tw_outline outline = {0};
    tw_box_index_search(&world->contacts->indexes[TW_GATE], tw_rect_scale(blocks, TW_BLOCK_UNITS),
                        &hits);
    TW_EACH (each, &hits) {
        const tw_collider *gate = *each;
        tw_figure_to_outline(&gate->figure, &outline);
        tw_raster_outline(patches, &outline, tw_rect_scale(blocks, TW_BLOCK_BITS),
                          gate->transparent ? TW_PLANES_TRANSPARENT : TW_PLANES_WALL);
    }
    tw_vec_clear(&outline.corners);
    tw_vec_clear(&hits);
}

/* That of its object, unless that is only a point. */
static tw_figure figure_of(const tw_world *world, const tw_entity *entity,
                           const tw_contact_traits *traits, const tw_placement *placement) {
    tw_point size = traits->extent.x ? traits->extent : entity->body.size;
    tw_figure figure = {.slab = tw_slab_of(tw_rect_around((tw_point){0}, size), traits->round)};
    tw_figure_move(&figure, entity->body.position);
    if (!placement->object) return figure;
    tw_outline outline = {0};
    tw_map_object_outline(world->map, placement->layer, placement->object, &outline);
    tw_rect box = tw_outline_box(&outline);
    if (box.left != box.right || box.top != box.bottom)
        figure = tw_figure_of_outline(&outline, traits->round);
    tw_vec_clear(&outline.corners);
    return figure;
}

static uint64_t rank_of(const tw_world *world, tw_entity_id id) {
    return tw_collider_of(tw_entity_get(world, id))->rank;
}

static void list_name(tw_world *world, const tw_entity *entity) {
    tw_contacts *contacts = world->contacts;
    if (!*entity->name || !(entity->status & TW_STATUS_FIXED)) return;
    tw_ids *ids = tw_table_get(&contacts->named, tw_name_of(entity->name));
    if (!ids)
        tw_table_put(&contacts->named, tw_name_of(entity->name), ids = tw_alloc(1, sizeof *ids));
    uint64_t *rank = &tw_collider_of(entity)->rank;
    size_t at = ids->count;
    if (!*rank) *rank = at ? rank_of(world, ids->items[at - 1]) + 1 : 1;
    tw_vec_push(ids, entity->id);
    for (; at && rank_of(world, ids->items[at - 1]) > *rank; at--)
        ids->items[at] = ids->items[at - 1];
    ids->items[at] = entity->id;
}

static void unlist_name(tw_contacts *contacts, const tw_entity *entity) {
    if (!*entity->name || !(entity->status & TW_STATUS_FIXED)) return;
    tw_ids *ids = tw_table_get(&contacts->named, tw_name_of(entity->name));
    size_t at = 0;
    while (ids->items[at] != entity->id) at++;
    tw_vec_remove(ids, at);
    if (ids->count) return;
    tw_table_remove(&contacts->named, tw_name_of(entity->name));
    tw_vec_clear(ids);
    free(ids);
}

tw_entity *tw_contact_named(const tw_world *world, const char *name, tw_collider_kind kind) {
    const tw_ids *ids =
        world->contacts ? tw_table_get(&world->contacts->named, tw_name_of(name)) : NULL;
    for (size_t i = 0; ids && i < ids->count; i++) {
        tw_entity *entity = tw_entity_get(world, ids->items[i]);
        if (tw_contact_kind(entity) == kind) return entity;
    }
    return NULL;
}

tw_status tw_contact_check(tw_world *world, const tw_contact_traits *traits, tw_error *err) {
    if (!traits->link.kind || !tw_link_is_local(&traits->link, world)) return TW_OK;
    return tw_link_check(&traits->link, world, (tw_atlas){0}, err);
}

static tw_collider *install(tw_world *world, tw_entity *entity, const tw_collider *made,
                            bool is_trigger) {
    tw_contacts_of(world);
    bool fixed = entity->status & TW_STATUS_FIXED;
    tw_collider *collider = tw_contact_of(entity)->collider = tw_alloc(1, sizeof *collider);
    *collider = *made;
    collider->id = entity->id;
    collider->role = is_trigger                   ? (fixed ? TW_REGION : TW_AURA)
                     : fixed && !made->mask.count ? TW_GATE
                                                  : TW_BLOCKER;
    list_name(world, entity);
    tw_stride_of(world, entity)->has_collider = true;
    world->follows_contacts = true;
    return collider;
}

void tw_collider_restore(tw_world *world, tw_entity *entity, const tw_collider *made,
                         bool is_trigger) {
    tw_collider *collider = install(world, entity, made, is_trigger);
    collider->dead = entity->status & TW_STATUS_DEAD;
    if (should_have_effect(entity)) tw_collider_file(world->contacts, collider, box_of(collider));
}

void tw_contact_attach(tw_world *world, tw_entity *entity, const tw_contact_traits *traits,
                       const tw_placement *placement) {
    if (traits->layer) tw_contact_of(entity)->layer = traits->layer;
    if (!traits->collider) return;
    tw_collider made = {.figure = figure_of(world, entity, traits, placement),
                        .mask = traits->mask,
                        .anchor = entity->body.position,
                        .round = traits->round,
                        .open = traits->open,
                        .transparent = traits->transparent,
                        .matches_place = traits->matches_place};
    made.area = tw_rect_area(made.figure.slab.box);
    if (traits->link.kind) {
        made.link = tw_alloc(1, sizeof *made.link);
        *made.link = traits->link;
    }
    install(world, entity, &made, traits->collider == TW_COLLIDER_TRIGGER);
    tw_contact_note_status(world, entity);
    if (traits->weather) tw_weather_set(world, entity, traits->weather, traits->weather_percent);
}

void tw_contact_detach(tw_world *world, tw_entity *entity) {
    if (!entity->contact) return;
    tw_trigger_release(world, entity);
    tw_collider *collider = tw_collider_of(entity);
    if (collider) {
        unlist_name(world->contacts, entity);
        tw_stride_of(world, entity)->has_collider = false;
        tw_weather_set(world, entity, NULL, 0);
        refile(world, entity, false);
        tw_figure_clear(&collider->figure);
        tw_table_clear(&collider->members);
        free(collider->link);
        free(collider);
    }
    tw_vec_clear(&entity->contact->within);
    free(entity->contact);
    entity->contact = NULL;
}

/* A fast body that met a wall did not go straight. Walking again a piece at a time, as its gait
 * did, finds the bends. */
static void retrace(tw_world *world, const tw_entity *entity, tw_point from, tw_waypoints *way) {
    tw_body body = entity->body;
    tw_point end = body.position, velocity = body.velocity;
    int32_t pieces = tw_piece_count(velocity, TW_PIECE_UNITS);
    way->count = 0;
    tw_vec_push(way, from);
    if (world->physics.gait == TW_GAIT_FREE && pieces > 1 &&
        !tw_point_equal(tw_point_add(from, velocity), end)) {
        tw_walls walls = tw_chunk_walls(world, entity->chunk);
        body.position = from;
        for (int32_t i = 0; i < pieces; i++) {
            body.velocity = tw_piece(velocity, i, pieces);
            tw_gait_free(&body, &walls);
            if (!tw_point_equal(body.position, way->items[way->count - 1]))
                tw_vec_push(way, body.position);
        }
        if (tw_point_equal(body.position, end)) return;
        way->count = 1;
    }
    tw_vec_push(way, end);
}

static bool may_be_blocked(tw_contacts *contacts, const tw_body *body, tw_rect box) {
    if (!contacts->indexes[TW_BLOCKER].count) return false;
    box = tw_rect_union(box, tw_rect_move(tw_body_box(body), body->leg));
    tw_box_index_search(&contacts->indexes[TW_BLOCKER], box, &contacts->hits);
    return contacts->hits.count;
}

/* A blocker must keep up, for the bodies that have yet to move. The rest can wait for them. */
static void carry_collider(tw_world *world, const tw_entity *entity, tw_point from) {
    tw_collider *collider = tw_collider_of(entity);
    if (!collider || (tw_point_equal(collider->anchor, entity->body.position) &&
                      tw_point_equal(from, entity->body.position)))
        return;
    if (collider->role == TW_BLOCKER) {
        refile(world, entity, tw_collider_has_effect(collider));
        return;
    }
    collider->shift = tw_point_subtract(entity->body.position, from);
    tw_vec_push(&world->contacts->moved, entity->id);
}

void tw_contact_follow(tw_world *world, tw_entity *entity, tw_point from) {
    tw_contacts *contacts = world->contacts;
    const tw_body *body = &entity->body;
    tw_rect box = tw_rect_union(tw_rect_around(from, body->size), tw_body_box(body));
    bool blockable = !tw_point_equal(from, body->position) && may_be_blocked(contacts, body, box);
    if (entity->jumped) tw_stride_of(world, entity)->calm = (tw_rect){0};
    bool may_cross =
        !(entity->status & TW_STATUS_FIXED) && tw_trigger_may_cross(world, entity, from, box);
    if (blockable || entity->jumped || may_cross) {
        retrace(world, entity, from, &contacts->way);
        if (blockable) tw_blocker_restrain(world, entity, &contacts->way);
        tw_trigger_note_walk(world, entity, contacts->way.items, contacts->way.count);
    }
    if (tw_stride_of(world, entity)->has_collider) carry_collider(world, entity, from);
}

void tw_contact_step(tw_world *world) {
    if (!world->contacts) return;
    /* As a checkpoint has them, since gates wake bodies in this order. */
    tw_ids_sort(&world->contacts->moved);
    tw_portal_step(world);
}

/* Until the walks have been traced, a trigger is filed under all the ground that it has covered. */
static void begin_move(tw_world *world, const tw_entity *entity) {
    tw_collider *collider = tw_collider_of(entity);
    bool has_effect = tw_collider_has_effect(collider);
    bool moved = !tw_point_equal(collider->anchor, entity->body.position);
    if (moved) refile(world, entity, has_effect);
    if (!tw_collider_is_trigger(collider)) return;
    if (moved) tw_weather_note_move(world, entity);
    if (has_effect && !tw_point_is_zero(collider->shift)) {
        tw_segment back = {.to = tw_point_scale(collider->shift, -1)};
        tw_collider_file(world->contacts, collider, tw_segment_cover(back, box_of(collider)));
    }
    tw_trigger_note_change(world, collider);
}

static void end_move(tw_world *world, const tw_entity *entity) {
    tw_collider *collider = tw_collider_of(entity);
    if (tw_point_is_zero(collider->shift)) return;
    collider->shift = (tw_point){0};
    refile(world, entity, tw_collider_has_effect(collider));
}

static void for_each_moved(tw_world *world, void (*visit)(tw_world *, const tw_entity *)) {
    TW_EACH (id, &world->contacts->moved) {
        const tw_entity *entity = tw_entity_get(world, *id);
        if (entity) visit(world, entity);
    }
}

void tw_contact_settle(tw_world *world) {
    if (!world->contacts) return;
    for_each_moved(world, begin_move);
    tw_trigger_settle(world);
    for_each_moved(world, end_move);
    world->contacts->moved.count = 0;
    tw_portal_watch_edges(world);
    tw_edit_settle(world);
}

static void forget_landmarks(tw_contacts *contacts) {
    tw_vec_clear(&contacts->landmarks);
    tw_table_clear(&contacts->landmark_numbers);
}

void tw_contact_note_new_map(tw_world *world) {
    tw_portal_read_edges(world);
    tw_weather_read_map(world);
    if (world->contacts) forget_landmarks(world->contacts);
}

void tw_contact_note_all_moved(tw_world *world) {
    if (!world->contacts) return;
    TW_EACH (stride, &world->contacts->strides) stride->calm = (tw_rect){0};
    world->contacts->has_calm = false;
    TW_EACH (entity, &world->entities) {
        if (!entity->alive) continue;
        carry_collider(world, entity, entity->body.position);
        tw_vec_push(&world->contacts->unsure, entity->id);
    }
}

void tw_contact_clear(tw_world *world) {
    tw_contacts *contacts = world->contacts;
    if (!contacts) return;
    for (tw_collider_role role = 0; role < TW_ROLE_COUNT; role++)
        tw_box_index_clear(&contacts->indexes[role]);
    tw_table_clear(&contacts->named);
    forget_landmarks(contacts);
    tw_vec_clear(&contacts->moved);
    tw_vec_clear(&contacts->unsure);
    tw_vec_clear(&contacts->promised);
    tw_vec_clear(&contacts->journeys);
    tw_vec_clear(&contacts->walks);
    tw_vec_clear(&contacts->strides);
    tw_vec_clear(&contacts->waypoints);
    tw_vec_clear(&contacts->crossings);
    tw_vec_clear(&contacts->hits);
    tw_vec_clear(&contacts->steps);
    tw_vec_clear(&contacts->found);
    tw_vec_clear(&contacts->way);
    free(contacts);
    world->contacts = NULL;
    world->follows_contacts = false;
}
