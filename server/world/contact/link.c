#include "world/contact/link.h"

#include "base/text.h"
#include "map/projection.h"
#include "world/contact/state.h"

#include <inttypes.h>

/* Of several objects that go by one name, the first keeps it. */
static void add_landmark(tw_contacts *contacts, const char *name, tw_landmark landmark) {
    if (!*name || tw_table_get(&contacts->landmark_numbers, tw_name_of(name))) return;
    tw_vec_push(&contacts->landmarks, landmark);
    tw_table_put_number(&contacts->landmark_numbers, tw_name_of(name),
                        (uint32_t)contacts->landmarks.count);
}

static void list_landmarks(tw_contacts *contacts, const tw_map *map) {
    TW_EACH (layer, &map->layers) {
        for (size_t i = 0; i < layer->object_count; i++) {
            tw_landmark landmark = {layer, &layer->objects[i]};
            char id[16];
            tw_text_format(id, sizeof id, "#%" PRIu32, landmark.object->id);
            add_landmark(contacts, id, landmark);
            add_landmark(contacts, landmark.object->name, landmark);
            /* An LDtk entity has an iid, and no name unless a field gives it one. */
            const tw_property *iid = tw_properties_find(landmark.object->properties, "__iid"),
                              *name = tw_properties_find(landmark.object->properties, "name");
            if (iid) add_landmark(contacts, iid->value, landmark);
            if (iid && name) add_landmark(contacts, name->value, landmark);
        }
    }
}

static const tw_landmark *find_landmark(tw_world *world, const char *name) {
    tw_contacts *contacts = tw_contacts_of(world);
    if (!contacts->landmarks.count) list_landmarks(contacts, world->map);
    uint32_t number = tw_table_get_number(&contacts->landmark_numbers, tw_name_of(name));
    return number ? &contacts->landmarks.items[number - 1] : NULL;
}

bool tw_link_is_local(const tw_link *link, tw_world *from) {
    if (*link->map) return strcmp(link->map, from->map->name) == 0;
    return !link->on_any_map || find_landmark(from, link->object);
}

static tw_status find_world(const tw_link *link, tw_world *from, tw_atlas atlas, tw_world **out,
                            tw_error *err) {
    if (tw_link_is_local(link, from)) {
        *out = from;
        return TW_OK;
    }
    tw_suggestion nearest = {.typed = link->map};
    for (size_t i = 0; i < atlas.count; i++) {
        tw_world *world = atlas.worlds[i];
        if (*link->map ? strcmp(link->map, world->map->name) == 0
                       : find_landmark(world, link->object) != NULL) {
            *out = world;
            return TW_OK;
        }
        tw_suggestion_offer(&nearest, world->map->name);
    }
    if (!*link->map)
        return tw_fail(err, TW_ERR_NOT_FOUND, "no map has the entity %s", link->object);
    return tw_fail(err, TW_ERR_NOT_FOUND, "there is no map \"%s\"; the nearest name is \"%s\"",
                   link->map, nearest.best ? nearest.best : from->map->name);
}

static tw_status find_place(const tw_link *link, tw_world *from, tw_atlas atlas, tw_world **out,
                            tw_error *err) {
    tw_world *to;
    TW_TRY(find_world(link, from, atlas, &to, err));
    if (link->kind == TW_TO_OBJECT && !find_landmark(to, link->object))
        return tw_fail(err, TW_ERR_NOT_FOUND, "map %s has no object \"%s\"", to->map->name,
                       link->object);
    tw_rect cells = to->map->cells;
    tw_pixels at = link->at;
    if (link->kind == TW_TO_POSITION &&
        (at.x < cells.left || at.x >= cells.right || at.y < cells.top || at.y >= cells.bottom))
        return tw_fail(err, TW_ERR_NOT_FOUND, "%.10g,%.10g is off map %s", at.x, at.y,
                       to->map->name);
    *out = to;
    return TW_OK;
}

tw_status tw_link_check(const tw_link *link, tw_world *from, tw_atlas atlas, tw_error *err) {
    tw_world *to;
    return find_place(link, from, atlas, &to, err);
}

static tw_point place_in_object(tw_world *world, const tw_link *link) {
    const tw_landmark *landmark = find_landmark(world, link->object);
    tw_rect box = tw_map_object_box(world->map, landmark->layer, landmark->object);
    return tw_nearest_position((tw_pixels){box.left + link->at.x * ((double)box.right - box.left),
                                           box.top + link->at.y * ((double)box.bottom - box.top)});
}

/* In the outermost cell, and clear of the edge, lest it go straight back. */
static tw_point place_at_edge(const tw_map *map, const tw_link *link, tw_point size) {
    tw_rect cells = map->cells;
    tw_pixels at = {TW_CLAMP(link->at.x, cells.left, cells.right - 0.01),
                    TW_CLAMP(link->at.y, cells.top, cells.bottom - 0.01)};
    tw_rect room = tw_grid_extent(&map->grid, cells);
    tw_point margin = {size.x / 2 + TW_BIT_UNITS, size.y / 2 + TW_BIT_UNITS};
    if (link->side == TW_NORTH || link->side == TW_SOUTH) {
        at.y = link->side == TW_NORTH ? cells.top + 0.5 : cells.bottom - 0.5;
        room = (tw_rect){room.left, room.top + margin.y, room.right, room.bottom - margin.y};
    } else {
        at.x = link->side == TW_WEST ? cells.left + 0.5 : cells.right - 0.5;
        room = (tw_rect){room.left + margin.x, room.top, room.right - margin.x, room.bottom};
    }
    return tw_rect_nearest(room, tw_map_from_tiles(map, at));
}

tw_status tw_link_locate(const tw_link *link, tw_world *from, tw_atlas atlas, tw_point size,
                         uint64_t who, tw_world **to, tw_point *position, tw_error *err) {
    tw_world *world;
    TW_TRY(find_place(link, from, atlas, &world, err));
    tw_point place;
    if (link->kind == TW_TO_SPAWN) {
        TW_TRY(tw_entity_find_start(world, size, who, &place, err));
    } else {
        place = link->kind == TW_TO_OBJECT ? place_in_object(world, link)
                : link->kind == TW_TO_EDGE ? place_at_edge(world->map, link, size)
                                           : tw_map_from_tiles(world->map, link->at);
        tw_pixels wanted = tw_map_to_tiles(world->map, place);
        if (!tw_entity_find_room(world, size, &place))
            return tw_fail(err, TW_ERR_BLOCKED, "map %s has no room near %.10g,%.10g",
                           world->map->name, wanted.x, wanted.y);
    }
    *to = world;
    *position = place;
    return TW_OK;
}
