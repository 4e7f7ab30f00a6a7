#include "map/tiled/rooms.h"

#include "base/buffer.h"
#include "base/text.h"

#define PROPERTY "tileward.rooms"

static void add_room(tw_buffer *text, tw_rect room) {
    char words[64];
    tw_text_format(words, sizeof words, "%s%d,%d,%d,%d", text->count ? " " : "", room.left,
                   room.top, tw_rect_width(room), tw_rect_height(room));
    tw_buffer_append(text, words, strlen(words));
}

void tw_rooms_write(const tw_map *map, json_t *json) {
    tw_buffer text = {0};
    TW_EACH (room, &map->rooms) add_room(&text, *room);
    if (!map->rooms.count && !map->infinite) add_room(&text, map->cells);
    if (!text.count) return;
    if (!json_object_get(json, "properties")) json_object_set_new(json, "properties", json_array());
    json_array_append_new(json_object_get(json, "properties"),
                          json_pack("{s:s, s:s, s:s%}", "name", PROPERTY, "type", "string", "value",
                                    text.items, text.count));
    tw_vec_clear(&text);
}

/* Reads "x,y,width,height" and moves past it. */
static bool take_room(const char **text, tw_rect limit, tw_rect *room) {
    long numbers[4];
    for (int i = 0; i < 4; i++) {
        char *end;
        numbers[i] = strtol(*text, &end, 10);
        if (end == *text || (i < 3 && *end != ',') || numbers[i] < (i < 2 ? INT32_MIN / 4 : 0) ||
            numbers[i] > INT32_MAX / 4)
            return false;
        *text = end + (i < 3);
    }
    *room = tw_rect_move((tw_rect){0, 0, (int32_t)numbers[2], (int32_t)numbers[3]},
                         (tw_point){(int32_t)numbers[0], (int32_t)numbers[1]});
    return tw_rect_area(tw_rect_intersect(*room, limit)) == tw_rect_area(*room);
}

tw_status tw_rooms_read(tw_map *map, tw_place place, tw_error *err) {
    const tw_property *property = tw_properties_find(map->properties, PROPERTY);
    if (!property) return TW_OK;
    map->cells = (tw_rect){0};
    for (const char *text = property->value; text[strspn(text, " \r\n")];) {
        const char *start = text;
        tw_rect room;
        if (!take_room(&text, tw_grid_limit(&map->grid), &room))
            return tw_fail_at(err, TW_ERR_FORMAT, place,
                              "the property " PROPERTY
                              " has \"%.40s\" where a room's x,y,width,height should be",
                              start);
        if (tw_rect_is_empty(room)) continue;
        tw_vec_push(&map->rooms, room);
        map->cells = tw_rect_union(map->cells, room);
    }
    /* The list may be shared with a class, so the others are copied. */
    tw_properties others = {tw_arena_alloc(&map->arena, map->properties.count, sizeof *property),
                            0};
    TW_EACH (each, &map->properties)
        if (each != property) others.items[others.count++] = *each;
    map->properties = others;
    return TW_OK;
}
