#include "map/tiled/json_parts.h"

#include "base/path.h"
#include "base/text.h"
#include "map/tiled/names.h"

#include <math.h>

static json_t *number(double value) {
    if (fabs(value) < 0x1p53 && value == floor(value)) return json_integer((json_int_t)value);
    return json_real(value);
}

/* Each of these leaves out a value that Tiled takes for granted. */
static void put_text(json_t *json, const char *key, const char *text) {
    if (*text) json_object_set_new(json, key, json_string(text));
}

static void put_number(json_t *json, const char *key, double value, double usual) {
    if (value != usual) json_object_set_new(json, key, number(value));
}

static void put_flag(json_t *json, const char *key, bool flag) {
    if (flag) json_object_set_new(json, key, json_true());
}

static json_t *typed_values(tw_properties properties);
static json_t *named_values(tw_properties properties);

static json_t *value_of(const tw_property *property) {
    const char *type = property->type, *value = property->value;
    if (strcmp(type, "class") == 0) return named_values(property->members);
    if (strcmp(type, "list") == 0) return typed_values(property->members);
    if (strcmp(type, "bool") == 0)
        return json_boolean(strcmp(value, "true") == 0 || strcmp(value, "1") == 0);
    double parsed;
    bool numeric =
        strcmp(type, "int") == 0 || strcmp(type, "float") == 0 || strcmp(type, "object") == 0;
    return numeric && tw_text_to_number(value, &parsed) ? number(parsed) : json_string(value);
}

static json_t *named_values(tw_properties properties) {
    json_t *json = json_object();
    TW_EACH (property, &properties) json_object_set_new(json, property->name, value_of(property));
    return json;
}

static json_t *typed_values(tw_properties properties) {
    json_t *list = json_array();
    TW_EACH (property, &properties) {
        json_t *json = json_object();
        put_text(json, "name", property->name);
        put_text(json, "type", property->type);
        put_text(json, "propertytype", property->type_name);
        json_object_set_new(json, "value", value_of(property));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *with_properties(json_t *json, tw_properties properties) {
    if (properties.count) json_object_set_new(json, "properties", typed_values(properties));
    return tw_allocated(json);
}

static void put_image(json_t *json, const tw_image *image, const char *holder) {
    if (!*image->path) return;
    tw_arena arena = {0};
    char *path = tw_path_from(&arena, holder, image->path);
    tw_text_make_plain(path); /* A folder's name need not be UTF-8. */
    put_text(json, "image", path);
    tw_arena_clear(&arena);
    put_number(json, "imagewidth", image->size_px.x, 0);
    put_number(json, "imageheight", image->size_px.y, 0);
    put_text(json, "transparentcolor", image->transparent_color);
}

static json_t *shape_of(const tw_object *object) {
    if (object->shape == TW_SHAPE_TEXT) {
        json_t *text = named_values(object->text_style);
        json_object_set_new(text, "text", json_string(object->text));
        return text;
    }
    if (object->shape != TW_SHAPE_POLYGON && object->shape != TW_SHAPE_POLYLINE) return json_true();
    json_t *points = json_array();
    for (size_t i = 0; i < object->point_count; i++)
        json_array_append_new(points, json_pack("{so so}", "x", number(object->points[i].x), "y",
                                                number(object->points[i].y)));
    return points;
}

json_t *tw_tiled_object_json(const tw_object *object) {
    json_t *json = json_pack("{sI ss ss so so so so so sb}", "id", (json_int_t)object->id, "name",
                             object->name, "type", object->class_name, "x",
                             number(object->position.x), "y", number(object->position.y), "width",
                             number(object->size.x), "height", number(object->size.y), "rotation",
                             number(object->rotation), "visible", !object->hidden);
    put_number(json, "gid", object->gid, 0);
    const char *shape = tw_tiled_shapes[object->shape];
    if (*shape) json_object_set_new(json, shape, shape_of(object));
    return with_properties(json, object->properties);
}

json_t *tw_tiled_tile_json(const tw_tile *tile, const char *holder) {
    json_t *json = json_pack("{sI}", "id", (json_int_t)tile->id);
    put_text(json, "type", tile->class_name);
    put_image(json, &tile->image, holder);
    tw_rect part = tile->image_part;
    if (!tw_rect_is_empty(part))
        json_object_update_new(json,
                               json_pack("{si si si si}", "x", part.left, "y", part.top, "width",
                                         tw_rect_width(part), "height", tw_rect_height(part)));
    if (tile->shape_count) {
        json_t *shapes = json_array();
        for (size_t i = 0; i < tile->shape_count; i++)
            json_array_append_new(shapes, tw_tiled_object_json(&tile->shapes[i]));
        json_object_set_new(json, "objectgroup",
                            json_pack("{ss ss ss si sb si si so}", "type", "objectgroup", "name",
                                      "", "draworder", "index", "opacity", 1, "visible", true, "x",
                                      0, "y", 0, "objects", shapes));
    }
    if (tile->frame_count) {
        json_t *frames = json_array();
        for (size_t i = 0; i < tile->frame_count; i++)
            json_array_append_new(frames, json_pack("{sI sI}", "tileid",
                                                    (json_int_t)tile->frames[i].tile_id, "duration",
                                                    (json_int_t)tile->frames[i].duration_ms));
        json_object_set_new(json, "animation", frames);
    }
    return with_properties(json, tile->properties);
}

json_t *tw_tiled_tileset_json(const tw_tileset *tileset, const char *holder) {
    json_t *json = json_pack(
        "{sI ss si si si si si}", "firstgid", (json_int_t)tileset->first_gid, "name", tileset->name,
        "tilewidth", tw_max(tileset->tile_px.x, 1), "tileheight", tw_max(tileset->tile_px.y, 1),
        "columns", tileset->columns, "margin", tileset->margin_px, "spacing", tileset->spacing_px);
    /* An old file may not say how many tiles it has. */
    if (tileset->id_limit < TW_GID_TILE)
        put_number(json, "tilecount",
                   tileset->id_limit ? tileset->id_limit : (double)tileset->tile_count, -1);
    put_text(json, "class", tileset->class_name);
    put_image(json, &tileset->image, holder);
    put_text(json, "objectalignment", tileset->object_alignment);
    put_text(json, "tilerendersize", tileset->fits_grid ? "grid" : "");
    put_text(json, "fillmode", tileset->keeps_aspect ? "preserve-aspect-fit" : "");
    if (!tw_point_is_zero(tileset->offset_px))
        json_object_set_new(
            json, "tileoffset",
            json_pack("{si si}", "x", tileset->offset_px.x, "y", tileset->offset_px.y));
    if (tileset->isometric_shapes)
        json_object_set_new(json, "grid",
                            json_pack("{ss si si}", "orientation", "isometric", "width",
                                      tileset->shape_grid_px.x, "height",
                                      tileset->shape_grid_px.y));
    return with_properties(json, tileset->properties);
}

json_t *tw_tiled_layer_json(const tw_map *map, const tw_layer *layer, const char *holder) {
    static const char *const types[] = {[TW_LAYER_TILES] = "tilelayer",
                                        [TW_LAYER_OBJECTS] = "objectgroup",
                                        [TW_LAYER_GROUP] = "group",
                                        [TW_LAYER_IMAGE] = "imagelayer"};
    json_t *json = json_pack("{si ss ss so sb si si}", "id", (int)(layer - map->layers.items) + 1,
                             "name", layer->name, "type", types[layer->kind], "opacity",
                             number(layer->opacity), "visible", !layer->hidden, "x", 0, "y", 0);
    tw_pixels group = layer->parent < 0 ? (tw_pixels){0} : map->layers.items[layer->parent].offset;
    put_number(json, "offsetx", layer->offset.x - group.x, 0);
    put_number(json, "offsety", layer->offset.y - group.y, 0);
    put_number(json, "parallaxx", layer->parallax.x, 1);
    put_number(json, "parallaxy", layer->parallax.y, 1);
    put_text(json, "class", layer->class_name);
    put_text(json, "tintcolor", layer->tint_color);
    put_image(json, &layer->image, holder);
    put_flag(json, "repeatx", layer->repeat_x);
    put_flag(json, "repeaty", layer->repeat_y);
    if (layer->kind == TW_LAYER_OBJECTS)
        put_text(json, "draworder", layer->objects_in_order ? "index" : "topdown");
    return with_properties(json, layer->properties);
}

json_t *tw_tiled_map_json(const tw_map *map, bool infinite) {
    const tw_grid *grid = &map->grid;
    uint32_t last_id = 0;
    TW_EACH (layer, &map->layers)
        for (size_t i = 0; i < layer->object_count; i++)
            last_id = TW_MAX(last_id, layer->objects[i].id);
    json_t *json = json_pack("{ss ss ss ss sb si si si si si sI}", "type", "map", "version", "1.10",
                             "orientation", tw_tiled_orientations[grid->orientation], "renderorder",
                             *map->render_order ? map->render_order : "right-down", "infinite",
                             infinite, "width", tw_max(tw_rect_width(map->cells), 1), "height",
                             tw_max(tw_rect_height(map->cells), 1), "tilewidth", grid->tile_px.x,
                             "tileheight", grid->tile_px.y, "nextlayerid",
                             (int)map->layers.count + 1, "nextobjectid", (json_int_t)last_id + 1);
    if (grid->orientation == TW_STAGGERED || grid->orientation == TW_HEXAGONAL) {
        put_text(json, "staggeraxis", grid->stagger_x ? "x" : "y");
        put_text(json, "staggerindex", grid->stagger_even ? "even" : "odd");
    }
    if (grid->orientation == TW_HEXAGONAL) put_number(json, "hexsidelength", grid->hex_side_px, -1);
    put_number(json, "skewx", map->skew_px.x, 0);
    put_number(json, "skewy", map->skew_px.y, 0);
    put_number(json, "parallaxoriginx", map->parallax_origin.x, 0);
    put_number(json, "parallaxoriginy", map->parallax_origin.y, 0);
    put_text(json, "class", map->class_name);
    put_text(json, "backgroundcolor", map->background_color);
    return with_properties(json, map->properties);
}
