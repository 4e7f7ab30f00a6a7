#include "world/contact/trigger.h"

#include "motion/gaits.h"

typedef struct tw_walk walk;
typedef struct tw_trigger_crossing crossing;

enum {
    CALM_UNITS = 8 * TW_TILE_UNITS,    /* The most that a body's calm box reaches beyond it. */
    SHORT_WALK_UNITS = TW_PIECE_UNITS, /* Such a walk is straight, and an aura can look for it. */
};

static bool holds(tw_rect outer, tw_rect inner) {
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

/* Cuts `calm` back on the side where `obstacle` is furthest from `box`, which it must not overlap.
 */
static tw_rect cut_back(tw_rect calm, tw_rect box, tw_rect obstacle) {
    tw_point gap = tw_slab_gap((tw_slab){box, 0}, (tw_slab){obstacle, 0});
    bool across = (obstacle.left >= box.right || obstacle.right <= box.left) &&
                  tw_abs(gap.x) >= tw_abs(gap.y);
    if (across && obstacle.left >= box.right)
        calm.right = obstacle.left;
    else if (across)
        calm.left = obstacle.right;
    else if (obstacle.top >= box.bottom)
        calm.bottom = obstacle.top;
    else
        calm.top = obstacle.bottom;
    return calm;
}

/* Shrinks `calm` around `box` until a body within it cannot enter or leave the figure; to nothing,
 * if one within `box` can. `size` is zero unless the body is known to be square. */
static tw_rect keep_clear(tw_rect calm, tw_rect box, tw_point size, const tw_figure *figure) {
    tw_rect around = figure->slab.box;
    if (!tw_rect_overlaps(around, calm)) return calm;
    if (!tw_rect_overlaps(around, box)) return cut_back(calm, box, around);
    if (size.x && !figure->slab.radius && !figure->corners.count) {
        tw_rect overlapping = {around.left - size.x + 1, around.top - size.y + 1,
                               around.right + size.x - 1, around.bottom + size.y - 1};
        return holds(overlapping, box) ? tw_rect_intersect(calm, overlapping) : (tw_rect){0};
    }
    for (int32_t reach = CALM_UNITS; tw_figure_meet(figure, (tw_slab){calm, 0}) == TW_ASTRIDE;) {
        if (reach == 0) return (tw_rect){0};
        reach = reach > TW_TILE_UNITS ? reach / 4 : 0;
        calm = tw_rect_intersect(calm, tw_rect_grow(box, reach));
    }
    return calm;
}

static tw_rect find_calm(tw_contacts *contacts, tw_rect box, tw_point size, int32_t reach) {
    tw_rect calm = tw_rect_grow(box, reach);
    tw_box_index_search(&contacts->indexes[TW_REGION], calm, &contacts->hits);
    TW_EACH (region, &contacts->hits)
        calm = keep_clear(calm, box, size, &((const tw_collider *)*region)->figure);
    contacts->has_calm = true;
    return calm;
}

bool tw_trigger_may_cross(tw_world *world, const tw_entity *body, tw_point from, tw_rect box) {
    tw_contacts *contacts = world->contacts;
    tw_stride *stride = tw_stride_of(world, body);
    stride->from = from;
    stride->tick = (uint32_t)world->tick;
    bool is_long = tw_segment_steps((tw_segment){from, body->body.position}) > SHORT_WALK_UNITS;
    if (!holds(stride->calm, box)) {
        /* One that was on a border may well be still, which a small search finds sooner. */
        stride->calm =
            find_calm(contacts, box, stride->has_collider ? (tw_point){0} : body->body.size,
                      tw_rect_is_empty(stride->calm) ? TW_TILE_UNITS : CALM_UNITS);
        if (tw_rect_is_empty(stride->calm)) return true;
        /* Lest a long walk leave it further from the body than tw_trigger_end_calm looks. */
        if (is_long)
            stride->calm =
                tw_rect_intersect(stride->calm, tw_rect_grow(tw_body_box(&body->body), CALM_UNITS));
    }
    if (!contacts->indexes[TW_AURA].count) return false;
    if (is_long) return true;
    tw_box_index_search(&contacts->indexes[TW_AURA], box, &contacts->hits);
    return contacts->hits.count;
}

void tw_trigger_end_calm(tw_world *world, const tw_collider *region) {
    tw_contacts *contacts = world->contacts;
    if (!contacts->has_calm || !tw_collider_has_effect(region)) return;
    tw_rect near = tw_rect_grow(region->filed, 2 * CALM_UNITS + SHORT_WALK_UNITS);
    tw_space_search(world, near, NULL, NULL, &contacts->found);
    TW_EACH (body, &contacts->found) tw_stride_of(world, *body)->calm = (tw_rect){0};
}

void tw_trigger_note_walk(tw_world *world, const tw_entity *body, const tw_point *way,
                          size_t count) {
    tw_contacts *contacts = world->contacts;
    tw_stride *stride = tw_stride_of(world, body);
    if (stride->noted || body->status & TW_STATUS_FIXED) return;
    stride->noted = true;
    tw_vec_push(&contacts->walks, (walk){(uint32_t)(body - world->entities.items),
                                         (uint32_t)contacts->waypoints.count, (uint32_t)count});
    for (size_t i = 0; i < count; i++) tw_vec_push(&contacts->waypoints, way[i]);
}

/* For one that has stood still, or whose walk seemed to cross nothing. A marcher's body is
 * not where it is, so that waits for the end of its march. */
static void note_late(tw_world *world, const tw_entity *body) {
    if (!body || body->march) return;
    const tw_stride *stride = tw_stride_of(world, body);
    tw_point to = body->body.position;
    bool walked = stride->tick == (uint32_t)world->tick;
    tw_trigger_note_walk(world, body, (tw_point[]){walked ? stride->from : to, to}, 2);
}

static tw_entity_id next_member(const tw_collider *trigger, size_t *cursor) {
    return tw_table_next(&trigger->members, cursor) ? trigger->members.rows[*cursor - 1].key : 0;
}

void tw_trigger_note_change(tw_world *world, const tw_collider *trigger) {
    tw_entity_id id;
    for (size_t cursor = 0; (id = next_member(trigger, &cursor));)
        note_late(world, tw_entity_get(world, id));
    /* On a new map every body is noted anyway, and a search would only start the index. */
    if (!tw_collider_has_effect(trigger) || (world->changes.map && !world->changes.restored))
        return;
    tw_space_search(world, tw_rect_grow(trigger->filed, SHORT_WALK_UNITS), NULL, NULL,
                    &world->contacts->found);
    TW_EACH (body, &world->contacts->found) note_late(world, *body);
}

/* A waypoint as the trigger saw it, whose figure is already where its own walk ended. */
static tw_point seen_from(const tw_collider *trigger, const tw_point *way, uint32_t i,
                          uint32_t legs) {
    int64_t left = legs - i;
    return tw_point_add(way[i], (tw_point){(int32_t)(trigger->shift.x * left / legs),
                                           (int32_t)(trigger->shift.y * left / legs)});
}

/* `way` has one waypoint more than it has legs. */
static void trace(tw_contacts *contacts, const tw_entity *body, tw_collider *trigger,
                  const tw_point *way, uint32_t legs) {
    enum { LEG_BITS = 32 };
    bool inside = tw_table_get(&trigger->members, body->id) != NULL;
    for (uint32_t i = 0; i < legs; i++) {
        tw_segment leg = {seen_from(trigger, way, i, legs), seen_from(trigger, way, i + 1, legs)};
        if (tw_figure_trace(&trigger->figure, tw_contact_slab(body), leg, &contacts->steps) !=
            inside)
            tw_vec_push(&contacts->crossings, (crossing){body->id, 0, trigger, inside = !inside});
        TW_EACH (step, &contacts->steps) {
            uint64_t time = ((uint64_t)i << LEG_BITS) +
                            ((uint64_t)*step << LEG_BITS) / (uint64_t)tw_segment_steps(leg);
            tw_vec_push(&contacts->crossings,
                        (crossing){body->id, time, trigger, inside = !inside});
        }
    }
}

static void trace_walk(tw_world *world, walk w) {
    tw_contacts *contacts = world->contacts;
    const tw_entity *body = &world->entities.items[w.index];
    const tw_point *way = &contacts->waypoints.items[w.first], standing[] = {way[0], way[0]};
    tw_rect box = {0};
    for (uint32_t i = 0; i < w.count; i++)
        box = tw_rect_union(box, tw_rect_around(way[i], body->body.size));
    for (tw_collider_role role = TW_REGION; role <= TW_AURA; role++) {
        tw_box_index_search(&contacts->indexes[role], box, &contacts->hits);
        TW_EACH (trigger, &contacts->hits)
            if (tw_collider_acts_on(*trigger, body))
                trace(contacts, body, *trigger, w.count > 1 ? way : standing,
                      TW_MAX(w.count - 1, 1));
    }
    if (!body->contact) return;
    TW_EACH (trigger, &body->contact->within)
        if (!tw_rect_overlaps((*trigger)->filed, box))
            tw_vec_push(&contacts->crossings, (crossing){body->id, 0, *trigger, false});
}

static int compare_crossings(const void *first, const void *second) {
    const crossing *a = first, *b = second;
    if (a->body != b->body) return TW_ORDER(a->body, b->body);
    if (a->time != b->time) return TW_ORDER(a->time, b->time);
    if (a->inwards != b->inwards) return TW_ORDER(a->inwards, b->inwards);
    return TW_ORDER(a->trigger->id, b->trigger->id);
}

void tw_trigger_admit(tw_collider *trigger, tw_entity *body) {
    tw_contact *contact = tw_contact_of(body);
    tw_table_put_number(&trigger->members, body->id, 1);
    tw_vec_push(&contact->within, trigger);
}

static void cross(tw_world *world, tw_entity *body, const tw_entity *owner, bool inwards) {
    tw_collider *trigger = tw_collider_of(owner);
    tw_contact *contact = tw_contact_of(body);
    tw_unsaved_note_change(world, body);
    if (inwards) {
        tw_trigger_admit(trigger, body);
    } else {
        tw_table_remove(&trigger->members, body->id);
        tw_collider **found = contact->within.items;
        while (*found != trigger) found++;
        *found = tw_vec_pop(&contact->within);
    }
    tw_hooks_tell(&world->hooks, (tw_happening){.hook = inwards ? TW_ON_ENTER : TW_ON_EXIT,
                                                .entity = body->id,
                                                .other = owner->id,
                                                .player = body->avatar ? body->owner : 0,
                                                .name = owner->name});
}

/* A body's way ends at a portal that takes it. Only one that has walked in is taken, so that no
 * arrival is sent straight back. */
static void tell_crossings(tw_world *world) {
    tw_contacts *contacts = world->contacts;
    const crossing *departure = NULL;
    tw_vec_sort(&contacts->crossings, compare_crossings);
    TW_EACH (each, &contacts->crossings) {
        bool departed = departure && departure->body == each->body;
        if (departed && each->time > departure->time) continue;
        tw_entity *body = tw_entity_get(world, each->body);
        const tw_entity *owner = tw_entity_get(world, each->trigger->id);
        cross(world, body, owner, each->inwards);
        if (departed || !each->inwards || !each->time || !each->trigger->link ||
            !tw_portal_enter(world, body, owner))
            continue;
        departure = each;
        body->contact->travel_tick = world->tick;
        tw_vec_push(&contacts->unsure, body->id);
    }
    contacts->crossings.count = 0;
}

void tw_trigger_settle(tw_world *world) {
    tw_contacts *contacts = world->contacts;
    TW_EACH (id, &contacts->unsure) note_late(world, tw_entity_get(world, *id));
    TW_EACH (each, &contacts->walks) {
        trace_walk(world, *each);
        contacts->strides.items[each->index].noted = false;
    }
    contacts->unsure.count = contacts->walks.count = contacts->waypoints.count = 0;
    tell_crossings(world);
}

void tw_ids_sort(tw_ids *ids) {
    tw_vec_sort(ids, tw_compare_u64);
}

tw_ids tw_triggers_around(const tw_entity *body) {
    tw_ids ids = {0};
    TW_EACH (trigger, &body->contact->within) tw_vec_push(&ids, (*trigger)->id);
    tw_ids_sort(&ids);
    return ids;
}

void tw_trigger_release(tw_world *world, tw_entity *entity) {
    tw_ids ids = tw_triggers_around(entity);
    TW_EACH (id, &ids) cross(world, entity, tw_entity_get(world, *id), false);

    const tw_collider *own = tw_collider_of(entity);
    ids.count = 0;
    tw_entity_id member;
    for (size_t cursor = 0; own && (member = next_member(own, &cursor));) tw_vec_push(&ids, member);
    tw_ids_sort(&ids);
    TW_EACH (id, &ids) cross(world, tw_entity_get(world, *id), entity, false);
    tw_vec_clear(&ids);
}
