#include "map/tiled/world_layers.h"

#include "base/text.h"

typedef struct tw_joined_layer joined;
struct tw_joined_layer {
    tw_layer layer;
    TW_VEC(tw_object) objects;
    uint32_t member; /* The last to add to it. Two layers of one map stay two. */
    joined *above, *bottom_member;
};

typedef struct {
    tw_world_layers *layers;
    tw_map *world;
    const tw_map_file *member;
    tw_world_move move;
    uint32_t id_base;
} joiner;

static bool same_properties(tw_properties a, tw_properties b) {
    if (a.count != b.count) return false;
    for (size_t i = 0; i < a.count; i++) {
        const tw_property *left = &a.items[i], *right = &b.items[i];
        if (strcmp(left->name, right->name) != 0 || strcmp(left->value, right->value) != 0 ||
            !same_properties(left->members, right->members))
            return false;
    }
    return true;
}

static bool same_pixels(tw_pixels a, tw_pixels b) {
    return a.x == b.x && a.y == b.y;
}

static bool can_join(const tw_layer *a, const tw_layer *b) {
    return a->kind == b->kind && a->kind != TW_LAYER_IMAGE && strcmp(a->name, b->name) == 0 &&
           strcmp(a->class_name, b->class_name) == 0 && same_pixels(a->offset, b->offset) &&
           same_pixels(a->parallax, b->parallax) && a->hidden == b->hidden &&
           a->opacity == b->opacity && strcmp(a->tint_color, b->tint_color) == 0 &&
           a->objects_in_order == b->objects_in_order &&
           same_properties(a->properties, b->properties);
}

/* Makes references follow the objects' new ids. Lists may be shared, so those are copied. */
static tw_properties renumber(const joiner *j, tw_properties properties) {
    tw_arena *arena = &j->world->arena;
    tw_properties result = properties;
    for (size_t i = 0; j->id_base && i < properties.count; i++) {
        tw_property property = properties.items[i];
        property.members = renumber(j, property.members);
        double id;
        if (strcmp(property.type, "object") == 0 && tw_text_to_number(property.value, &id) &&
            id > 0) {
            char text[32];
            tw_text_format(text, sizeof text, "%.15g", id + j->id_base);
            property.value = tw_arena_strdup(arena, text);
        } else if (property.members.items == properties.items[i].members.items) {
            continue;
        }
        if (result.items == properties.items)
            result.items = memcpy(tw_arena_alloc(arena, properties.count, sizeof property),
                                  properties.items, properties.count * sizeof property);
        result.items[i] = property;
    }
    return result;
}

/* Where maps overlap, an empty cell does not rub out an earlier map's tile. */
static void add_tiles(const joiner *j, const tw_tiles *from, tw_tiles *to) {
    uint32_t gids[TW_PAGE_SIDE * TW_PAGE_SIDE], merged[TW_COUNT(gids)], last = 0, translated = 0;
    tw_rect page;
    for (size_t cursor = 0; tw_tiles_next_page(from, &cursor, &page);) {
        tw_rect cells = tw_rect_intersect(page, j->member->map->cells);
        if (tw_rect_is_empty(cells)) continue;
        tw_rect moved = tw_rect_move(cells, j->move.cells);
        tw_tiles_read(from, cells, gids);
        tw_tiles_read(to, moved, merged);
        for (size_t i = 0, count = tw_rect_area(cells); i < count; i++) {
            if (!gids[i]) continue;
            if (gids[i] != last) translated = tw_tiled_gid(j->world, j->member->scheme, gids[i]);
            last = gids[i];
            merged[i] = translated;
        }
        tw_tiles_write(to, moved, merged);
    }
}

static tw_status add_objects(const joiner *j, const tw_layer *from, joined *to, tw_error *err) {
    for (size_t i = 0; i < from->object_count; i++) {
        tw_object object = from->objects[i];
        if (object.id > UINT32_MAX - j->id_base)
            return tw_fail(err, TW_ERR_LIMIT, "takes the world past the limit of %u object ids",
                           UINT32_MAX);
        if (object.id) object.id += j->id_base;
        j->layers->last_id = TW_MAX(j->layers->last_id, object.id);
        object.position.x += j->move.objects.x;
        object.position.y += j->move.objects.y;
        object.properties = renumber(j, object.properties);
        tw_vec_push(&to->objects, object);
    }
    return TW_OK;
}

static joined *find_match(const joiner *j, joined *from, const tw_layer *layer) {
    while (from && (from->member == j->layers->member || !can_join(&from->layer, layer)))
        from = from->above;
    return from;
}

static joined *insert(const joiner *j, joined **at, tw_layer layer) {
    layer.name = tw_arena_strdup(&j->world->arena, layer.name);
    if (layer.tiles) layer.tiles = tw_tiles_create();
    if (layer.kind == TW_LAYER_IMAGE)
        layer.offset =
            (tw_pixels){layer.offset.x + j->move.images.x, layer.offset.y + j->move.images.y};
    joined *added = tw_alloc(1, sizeof *added);
    *added = (joined){.layer = layer, .above = *at};
    j->layers->count++;
    return *at = added;
}

/* A layer that the world lacks goes just above the one that is below it in its own map. */
static tw_status add_group(const joiner *j, int32_t group, joined **bottom, tw_error *err) {
    const tw_map *map = j->member->map;
    joined **at = bottom;
    for (int32_t i = group + 1; i < (int32_t)map->layers.count; i++) {
        tw_layer layer = map->layers.items[i];
        if (layer.parent < group) break;
        if (layer.parent != group) continue;
        layer.properties = renumber(j, layer.properties);
        joined *to = find_match(j, *at, &layer);
        if (!to) to = find_match(j, *bottom, &layer);
        if (!to && j->layers->count == TW_MAP_MAX_LAYERS)
            return tw_fail(err, TW_ERR_LIMIT, "takes the world past the limit of %d layers",
                           TW_MAP_MAX_LAYERS);
        if (!to) to = insert(j, at, layer);
        to->member = j->layers->member;
        at = &to->above;
        if (layer.tiles) add_tiles(j, layer.tiles, to->layer.tiles);
        TW_TRY(add_objects(j, &layer, to, err));
        if (layer.kind == TW_LAYER_GROUP) TW_TRY(add_group(j, i, &to->bottom_member, err));
    }
    return TW_OK;
}

tw_status tw_world_layers_add(tw_world_layers *layers, tw_map *world, const tw_map_file *member,
                              tw_world_move move, tw_error *err) {
    layers->member++;
    joiner j = {layers, world, member, move, layers->last_id};
    return add_group(&j, -1, &layers->bottom, err);
}

static void hand_over(joined *from, tw_map *world, int32_t parent) {
    for (joined *above; from; from = above) {
        tw_layer *layer = tw_map_add_layer(world, from->layer.kind, from->layer.name, parent);
        tw_tiles_destroy(layer->tiles);
        from->layer.path = layer->path;
        *layer = from->layer;
        layer->parent = parent;
        layer->id = 0; /* Each member numbers its own. */
        layer->object_count = 0;
        layer->objects = tw_arena_alloc(&world->arena, from->objects.count, sizeof(tw_object));
        TW_EACH (object, &from->objects) layer->objects[layer->object_count++] = *object;
        hand_over(from->bottom_member, world, (int32_t)world->layers.count - 1);
        above = from->above;
        tw_vec_clear(&from->objects);
        free(from);
    }
}

void tw_world_layers_finish(tw_world_layers *layers, tw_map *world) {
    hand_over(layers->bottom, world, -1);
    *layers = (tw_world_layers){0};
}
