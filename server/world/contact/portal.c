#include "world/contact/portal.h"

#include "base/text.h"
#include "map/projection.h"
#include "world/contact/state.h"

static const struct {
    const char *exit, *offset; /* Properties of a map. */
    tw_point outwards;
} sides[TW_SIDE_COUNT] = {
    [TW_NORTH] = {"exit_north", "exit_north_offset", {0, -1}},
    [TW_EAST] = {"exit_east", "exit_east_offset", {1, 0}},
    [TW_SOUTH] = {"exit_south", "exit_south_offset", {0, 1}},
    [TW_WEST] = {"exit_west", "exit_west_offset", {-1, 0}},
};

static tw_side opposite(tw_side side) {
    return (side + 2) % TW_SIDE_COUNT;
}

/* How far inside that edge of `cells` a position in tiles is. */
static double depth_from(tw_side side, tw_rect cells, tw_pixels at) {
    const double depths[] = {at.y - cells.top, cells.right - at.x, cells.bottom - at.y,
                             at.x - cells.left};
    return depths[side];
}

/* `portal` is NULL for an edge of the map. */
static bool set_out(tw_world *world, const tw_entity *body, const tw_entity *portal,
                    const char *name, const tw_link *link) {
    tw_journey journey = {.entity = body->id,
                          .player = body->avatar ? body->owner : 0,
                          .from = world,
                          .size = body->body.size,
                          .link = *link};
    if (!journey.player && !tw_link_is_local(link, world)) return false;
    tw_happening asked = {.hook = TW_CAN_TRAVEL,
                          .entity = body->id,
                          .other = portal ? portal->id : 0,
                          .player = journey.player,
                          .name = name};
    if (tw_hooks_ask(&world->hooks, asked).refused) return false;
    /* One that comes up from below is given a jump, or it would only fall back. */
    if (link->kind == TW_TO_EDGE)
        journey.fall = link->side == TW_SOUTH ? -world->physics.jump_speed : body->body.fall;
    tw_vec_push(&world->contacts->journeys, journey);
    return true;
}

static double share_of(int32_t at, int32_t from, int32_t to) {
    return TW_CLAMP(((double)at - from) / ((double)to - from), 0, 1);
}

/* Has an exit lead to the place that matches where the body is. */
static void match_place(const tw_world *world, const tw_entity *body, const tw_entity *exit,
                        tw_link *link) {
    tw_rect box = tw_contact_extent(exit);
    tw_point at = body->body.position;
    if (link->kind == TW_TO_OBJECT)
        link->at =
            (tw_pixels){share_of(at.x, box.left, box.right), share_of(at.y, box.top, box.bottom)};
    if (link->kind != TW_TO_SPAWN) return;
    tw_pixels middle = tw_map_to_tiles(world->map, exit->body.position);
    tw_side nearest = TW_NORTH;
    for (tw_side side = 0; side < TW_SIDE_COUNT; side++)
        if (depth_from(side, world->map->cells, middle) <
            depth_from(nearest, world->map->cells, middle))
            nearest = side;
    link->kind = TW_TO_EDGE;
    link->side = opposite(nearest);
    link->at = tw_map_to_tiles(world->map, at);
}

bool tw_portal_enter(tw_world *world, tw_entity *body, const tw_entity *portal) {
    const tw_collider *collider = tw_collider_of(portal);
    if (!body->avatar && !collider->mask.count) return false;
    tw_link link = *collider->link;
    if (collider->matches_place) match_place(world, body, portal, &link);
    return set_out(world, body, portal, portal->name, &link);
}

void tw_portal_read_edges(tw_world *world) {
    for (tw_side side = 0; side < TW_SIDE_COUNT; side++) {
        const tw_property *exit = tw_properties_find(world->map->properties, sides[side].exit);
        bool leads = exit && *exit->value;
        if (!leads && !world->contacts) continue;
        tw_link *edge = &tw_contacts_of(world)->edges[side];
        *edge = (tw_link){.kind = leads ? TW_TO_EDGE : TW_TO_NOWHERE, .side = opposite(side)};
        if (leads) tw_text_format(edge->map, sizeof edge->map, "%s", exit->value);
    }
}

/* False if the map gives one that is no number. */
static bool read_offset(const tw_map *map, tw_side side, double *tiles) {
    const tw_property *offset = tw_properties_find(map->properties, sides[side].offset);
    *tiles = 0;
    return !offset || tw_text_to_number(offset->value, tiles);
}

static bool is_beyond(const tw_map *map, tw_side side, tw_point cell) {
    return depth_from(side, map->cells, (tw_pixels){cell.x + 0.5, cell.y + 0.5}) < 0;
}

/* The way in the plane that leads over that edge. */
static tw_point outwards(const tw_grid *grid, tw_side side) {
    tw_point out = sides[side].outwards;
    return grid->orientation == TW_STAGGERED ? (tw_point){out.x + out.y, out.y - out.x} : out;
}

static bool heads(const tw_body *body, tw_point out) {
    return out.x * body->heading.x + out.y * body->heading.y > 0;
}

/* Whether the body has got as far as it can towards that edge, and would go on. */
static bool is_leaving(const tw_world *world, const tw_body *body, tw_side side) {
    const tw_grid *grid = &world->map->grid;
    tw_point out = outwards(grid, side);
    bool falls = world->physics.gait == TW_GAIT_SIDE && !out.x;
    if (falls ? out.y > 0 && body->fall < 0 : !heads(body, out) || !tw_point_is_zero(body->leg))
        return false;
    tw_point front = tw_rect_nearest(
        tw_body_box(body), tw_point_add(body->position, tw_point_scale(out, TW_BODY_MAX_SIZE)));
    if (world->physics.gait != TW_GAIT_CELLS && grid->orientation != TW_STAGGERED &&
        grid->orientation != TW_HEXAGONAL)
        return is_beyond(world->map, side, tw_grid_cell_at(grid, tw_point_add(front, out)));
    /* A body that goes cell by cell, or meets a jagged edge, may stop short of it. */
    tw_point cells[TW_GRID_MAX_NEIGHBOURS];
    for (int i = tw_grid_neighbours(grid, tw_grid_cell_at(grid, front), cells); i--;)
        if (is_beyond(world->map, side, cells[i])) return true;
    return false;
}

static bool leave_by(tw_world *world, tw_entity *body, tw_side side) {
    tw_link link = world->contacts->edges[side];
    double offset;
    read_offset(world->map, side, &offset);
    tw_pixels at = tw_map_to_tiles(world->map, body->body.position);
    link.at = (tw_pixels){at.x + offset, at.y + offset};
    return set_out(world, body, NULL, sides[side].exit, &link);
}

/* Sliding along a jagged edge, a body is now at it and now not. */
static bool keeps_pressing(const tw_world *world, const tw_body *body, tw_side side) {
    return heads(body, outwards(&world->map->grid, side)) &&
           depth_from(side, world->map->cells, tw_map_to_tiles(world->map, body->position)) < 3;
}

/* A player who is turned back is not tried again until it has let up. */
static void watch_edge(tw_world *world, tw_entity *body, tw_side side) {
    bool leaving = !(body->status & TW_STATUS_DEAD) && is_leaving(world, &body->body, side);
    if (!leaving && !body->contact) return;
    tw_contact *contact = tw_contact_of(body);
    if (contact->leaving[side]) {
        contact->leaving[side] = leaving || keeps_pressing(world, &body->body, side);
    } else if (leaving && contact->travel_tick != world->tick) {
        contact->leaving[side] = true;
        if (leave_by(world, body, side)) contact->travel_tick = world->tick;
    }
}

void tw_portal_watch_edges(tw_world *world) {
    tw_contacts *contacts = world->contacts;
    for (tw_side side = 0; side < TW_SIDE_COUNT; side++) {
        if (!contacts->edges[side].kind) continue;
        TW_EACH (avatar, &world->avatars)
            if (tw_avatar_has_body(*avatar))
                watch_edge(world, tw_avatar_entity(world, *avatar), side);
    }
}

bool tw_portal_next_journey(tw_world *from, tw_journey *out) {
    tw_contacts *contacts = from->contacts;
    while (contacts && contacts->journeys_taken < contacts->journeys.count) {
        const tw_journey *next = &contacts->journeys.items[contacts->journeys_taken++];
        if (!tw_entity_get(from, next->entity) || tw_link_is_local(&next->link, from)) continue;
        *out = *next;
        return true;
    }
    return false;
}

tw_status tw_journey_locate(const tw_journey *journey, tw_atlas atlas, tw_world **to,
                            tw_point *position, tw_error *err) {
    return tw_link_locate(&journey->link, journey->from, atlas, journey->size, journey->entity, to,
                          position, err);
}

void tw_journey_arrive(const tw_journey *journey, tw_world *to, tw_entity *body) {
    if (to->physics.gait != TW_GAIT_SIDE) return;
    body->body.fall = journey->fall;
    tw_entity_disturb(to, body);
}

void tw_portal_step(tw_world *world) {
    tw_contacts *contacts = world->contacts;
    TW_EACH (journey, &contacts->journeys) {
        tw_entity *body = tw_entity_get(world, journey->entity);
        tw_world *to;
        tw_point position;
        tw_error stays; /* For want of room, or because nobody took it to its map. */
        if (body && tw_journey_locate(journey, (tw_atlas){0}, &to, &position, &stays) == TW_OK &&
            tw_entity_teleport(world, body, position, &stays) == TW_OK)
            tw_journey_arrive(journey, world, body);
    }
    contacts->journeys.count = contacts->journeys_taken = 0;
}

static tw_status check_edge(tw_world *world, tw_atlas atlas, tw_side side, tw_error *err) {
    const tw_link *edge = &world->contacts->edges[side];
    tw_place place = {world->map->path, 0};
    double offset;
    if (edge->kind && tw_link_check(edge, world, atlas, err) != TW_OK)
        return tw_fail_at(err, TW_ERR_ARGUMENT, place, "%s: %s", sides[side].exit, err->message);
    if (!read_offset(world->map, side, &offset))
        return tw_fail_at(err, TW_ERR_ARGUMENT, place, "%s must be a number", sides[side].offset);
    return TW_OK;
}

tw_status tw_portal_check_all(tw_world *world, tw_atlas atlas, tw_error *err) {
    if (!world->contacts) return TW_OK;
    for (tw_side side = 0; side < TW_SIDE_COUNT; side++)
        TW_TRY(check_edge(world, atlas, side, err));
    TW_EACH (entity, &world->entities) {
        const tw_collider *collider = tw_collider_of(entity);
        if (!collider || !collider->link ||
            tw_link_check(collider->link, world, atlas, err) == TW_OK)
            continue;
        tw_pixels at = tw_map_to_tiles(world->map, entity->body.position);
        return tw_fail_at(err, TW_ERR_ARGUMENT, ((tw_place){world->map->path, 0}),
                          "%s \"%s\" at %.10g,%.10g: %s", entity->kind, entity->name, at.x, at.y,
                          err->message);
    }
    return TW_OK;
}
