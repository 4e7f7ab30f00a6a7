#include "world/contact/region.h"

#include "world/contact/state.h"

/* A figure follows a teleport only on the next step. */
static tw_point lag_of(const tw_entity *region) {
    return tw_point_subtract(tw_collider_of(region)->anchor, region->body.position);
}

static bool overlaps(const tw_entity *region, tw_slab slab) {
    return tw_figure_meet(&tw_collider_of(region)->figure, tw_slab_move(slab, lag_of(region))) !=
           TW_APART;
}

bool tw_region_contains(const tw_entity *region, const tw_entity *body) {
    const tw_collider *trigger = tw_collider_of(region);
    return tw_collider_has_effect(trigger) && tw_collider_acts_on(trigger, body) &&
           overlaps(region, tw_slab_move(tw_contact_slab(body), body->body.position));
}

size_t tw_region_occupants(tw_world *world, const tw_entity *region, tw_found *found) {
    tw_space_search(world, tw_contact_extent(region), NULL, NULL, found);
    size_t near = found->count;
    found->count = 0;
    for (size_t i = 0; i < near; i++)
        if (tw_region_contains(region, found->items[i]))
            found->items[found->count++] = found->items[i];
    return near;
}

void tw_region_search(tw_world *world, tw_point point, tw_found *found) {
    tw_contacts *contacts = tw_contacts_of(world);
    found->count = 0;
    for (tw_collider_role role = TW_REGION; role <= TW_AURA; role++) {
        tw_box_index_search(&contacts->indexes[role], tw_rect_at(point), &contacts->hits);
        TW_EACH (each, &contacts->hits) {
            tw_entity *region = tw_entity_get(world, ((const tw_collider *)*each)->id);
            if (overlaps(region, (tw_slab){tw_rect_at(point), 0})) tw_vec_push(found, region);
        }
    }
    tw_space_sort(found);
}
