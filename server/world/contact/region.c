#include "world/contact/region.h"

#include "world/contact/state.h"

/* A figure follows a teleport only on the next step. */
static tw_point lag_of(const tw_entity *region) {
    return tw_point_subtract(tw_collider_of(region)->anchor, region->body.position);
}

static tw_meeting meet(const tw_entity *region, tw_slab slab) {
    return tw_figure_meet(&tw_collider_of(region)->figure, tw_slab_move(slab, lag_of(region)));
}

static bool acts_on(const tw_entity *region, const tw_entity *body) {
    const tw_collider *trigger = tw_collider_of(region);
    return tw_collider_has_effect(trigger) && tw_collider_acts_on(trigger, body);
}

static tw_slab slab_of(const tw_entity *body) {
    return tw_slab_move(tw_contact_slab(body), body->body.position);
}

bool tw_region_contains(const tw_entity *region, const tw_entity *body) {
    return acts_on(region, body) && meet(region, slab_of(body)) != TW_APART;
}

/* A polygon is slow to meet. So in a crowd its box is cut into squares, each of which is met once,
 * and a body need be only if its square is astride the border. */
enum { SQUARES_ACROSS = 64, CROWD = 256, SQUARE_OVERLAP_UNITS = 2 * TW_TILE_UNITS };
enum { MAX_ACROSS_UNITS = TW_WORLD_UNITS / 4 }; /* So that no square's corner overflows. */

typedef struct {
    const tw_entity *region;
    bool only_players;
    size_t looked_at;
    tw_rect box;
    int32_t square_units;
    uint8_t squares[SQUARES_ACROSS][SQUARES_ACROSS]; /* 0 until met, and then 1 + the meeting. */
} census;

/* Astride, unless a square that holds all of `box` is known to be within or apart. */
static tw_meeting meet_square(census *c, tw_rect box) {
    tw_point corner = tw_rect_nearest(c->box, (tw_point){box.left, box.top});
    tw_point at = {tw_min((corner.x - c->box.left) / c->square_units, SQUARES_ACROSS - 1),
                   tw_min((corner.y - c->box.top) / c->square_units, SQUARES_ACROSS - 1)};
    tw_rect square = tw_rect_grow(tw_rect_move(tw_rect_scale(tw_rect_at(at), c->square_units),
                                               (tw_point){c->box.left, c->box.top}),
                                  SQUARE_OVERLAP_UNITS);
    if (tw_rect_area(tw_rect_intersect(square, box)) < tw_rect_area(box)) return TW_ASTRIDE;
    uint8_t *known = &c->squares[at.y][at.x];
    if (!*known) *known = (uint8_t)(1 + meet(c->region, (tw_slab){square}));
    return (tw_meeting)(*known - 1);
}

static bool is_occupant(const tw_entity *body, void *context) {
    census *c = context;
    c->looked_at++;
    if ((c->only_players && !body->avatar) || !acts_on(c->region, body)) return false;
    bool slow = c->looked_at > CROWD && tw_collider_of(c->region)->figure.corners.count;
    tw_meeting meeting = slow ? meet_square(c, tw_body_box(&body->body)) : TW_ASTRIDE;
    return (meeting == TW_ASTRIDE ? meet(c->region, slab_of(body)) : meeting) != TW_APART;
}

size_t tw_region_occupants(tw_world *world, const tw_entity *region, bool only_players,
                           tw_found *found) {
    tw_rect box = tw_contact_extent(region);
    int32_t across = tw_min(tw_max(tw_rect_width(box), tw_rect_height(box)), MAX_ACROSS_UNITS);
    census c = {region, only_players, .box = box, .square_units = across / SQUARES_ACROSS + 1};
    tw_space_search(world, box, is_occupant, &c, found);
    return c.looked_at;
}

void tw_region_search(tw_world *world, tw_point point, tw_found *found) {
    tw_contacts *contacts = tw_contacts_of(world);
    found->count = 0;
    for (tw_collider_role role = TW_REGION; role <= TW_AURA; role++) {
        tw_box_index_search(&contacts->indexes[role], tw_rect_at(point), &contacts->hits);
        TW_EACH (each, &contacts->hits) {
            tw_entity *region = tw_entity_get(world, ((const tw_collider *)*each)->id);
            if (meet(region, (tw_slab){tw_rect_at(point), 0}) != TW_APART)
                tw_vec_push(found, region);
        }
    }
    tw_space_sort(found);
}
