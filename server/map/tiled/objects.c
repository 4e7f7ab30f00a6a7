#include "map/tiled/objects.h"

#include "base/text.h"
#include "map/tiled/names.h"
#include "map/tiled/properties.h"

#include <inttypes.h>
#include <xxhash.h>

/* An object as its file and its template have it: the gid is a file's, the properties its own. */
typedef struct draft draft;
struct draft {
    tw_object object;
    const draft *template;
    struct template_file *gid_file; /* NULL if the gid is the map's. */
};

typedef struct template_file {
    draft draft;
    const tw_tiled_node *root;
    bool complete;        /* False while it is read, which shows a cycle. */
    tw_gid_scheme scheme; /* Read on first use, so that the map gets no idle tileset. */
} template_file;

static bool read_pair(char *text, tw_pixels *point) {
    char *comma = strchr(text, ',');
    if (!comma) return false;
    *comma = '\0';
    bool valid = tw_text_to_number(text, &point->x) && tw_text_to_number(comma + 1, &point->y);
    *comma = ',';
    return valid && TW_MAX(point->x, point->y) <= TW_TILED_MAX_PIXELS &&
           TW_MIN(point->x, point->y) >= -TW_TILED_MAX_PIXELS;
}

static tw_status read_points(tw_tiled_reader *reader, const tw_tiled_node *node, tw_object *object,
                             tw_error *err) {
    static const char spaces[] = " \t\r\n";
    char *text = tw_strdup(tw_tiled_node_text(node, "points", "")), *rest;
    size_t commas = 0;
    for (const char *at = text; *at; at++) commas += *at == ',';
    object->points = tw_arena_alloc(&reader->map->arena, commas, sizeof(tw_pixels));
    char *pair = strtok_r(text, spaces, &rest);
    for (tw_pixels point; pair && read_pair(pair, &point); pair = strtok_r(NULL, spaces, &rest))
        object->points[object->point_count++] = point;
    tw_status status = TW_OK;
    if (pair)
        status = tw_fail_at(err, TW_ERR_FORMAT, node->place,
                            "%s has the point \"%.40s\"; expected x,y", node->name, pair);
    free(text);
    return status;
}

static const char *style_type(const char *name) {
    static const char *const flags[] = {"wrap",      "bold",      "italic",
                                        "underline", "strikeout", "kerning"};
    if (tw_tiled_name_index(flags, TW_COUNT(flags), name) < TW_COUNT(flags)) return "bool";
    return strcmp(name, "pixelsize") == 0 ? "int" : "string";
}

static void read_text(tw_arena *arena, const tw_tiled_node *node, tw_object *object) {
    size_t count = node->attribute_count;
    object->text = tw_arena_strdup(arena, node->text ? node->text : "");
    object->text_style = (tw_properties){tw_arena_alloc(arena, count, sizeof(tw_property)), count};
    for (size_t i = 0; i < count; i++) {
        const tw_attribute *style = &node->attributes[i];
        object->text_style.items[i] =
            (tw_property){tw_arena_strdup(arena, style->name), style_type(style->name), "",
                          tw_arena_strdup(arena, style->value)};
    }
}

/* Keeps the template's shape if `node` names none. */
static tw_status read_shape(tw_tiled_reader *reader, const tw_tiled_node *node, tw_object *object,
                            tw_error *err) {
    const tw_tiled_node *unknown = NULL;
    for (const tw_tiled_node *child = node->first_child; child; child = child->next) {
        size_t shape = tw_tiled_name_index(tw_tiled_shapes, TW_COUNT(tw_tiled_shapes), child->name);
        if (shape == TW_COUNT(tw_tiled_shapes)) {
            if (strcmp(child->name, "properties") != 0) unknown = child;
            continue;
        }
        object->shape = (tw_shape)shape;
        object->point_count = object->text_style.count = 0;
        object->text = NULL;
        if (shape == TW_SHAPE_TEXT) read_text(&reader->map->arena, child, object);
        bool has_points = shape == TW_SHAPE_POLYGON || shape == TW_SHAPE_POLYLINE;
        return has_points ? read_points(reader, child, object, err) : TW_OK;
    }
    if (!unknown || object->gid) return TW_OK;
    return tw_fail_at(err, TW_ERR_UNSUPPORTED, unknown->place,
                      "object has the unknown shape \"%.40s\"", unknown->name);
}

static tw_status read_draft(tw_tiled_reader *reader, const tw_tiled_node *node, template_file *file,
                            draft *out, tw_error *err);

static tw_status read_template(tw_tiled_reader *reader, const tw_tiled_node *user,
                               template_file *file, tw_error *err) {
    if (reader->depth == TW_MAP_MAX_DEPTH)
        return tw_fail_at(err, TW_ERR_LIMIT, user->place,
                          "templates nest deeper than the limit of %d", TW_MAP_MAX_DEPTH);
    tw_tiled_node *root;
    TW_TRY(tw_tiled_follow(user, "template", "template", &reader->templates, &root, err));
    const tw_tiled_node *node = tw_tiled_node_child(root, "object");
    if (!node) return tw_fail_at(err, TW_ERR_FORMAT, root->place, "template has no object");
    file->root = root;
    reader->depth++;
    tw_status status = read_draft(reader, node, file, &file->draft, err);
    reader->depth--;
    file->complete = true;
    return status;
}

static tw_status start_from_template(tw_tiled_reader *reader, const tw_tiled_node *user, draft *out,
                                     tw_error *err) {
    uint64_t key = tw_tiled_file_key(reader, user, "template");
    template_file *file = tw_table_get(&reader->template_files, key);
    if (!file) {
        file = tw_tiled_scratch(reader, sizeof *file);
        tw_table_put(&reader->template_files, key, file);
        tw_status status = read_template(reader, user, file, err);
        if (status != TW_OK) {
            tw_table_remove(&reader->template_files, key);
            return status;
        }
    }
    if (!file->complete)
        return tw_fail_at(err, TW_ERR_FORMAT, user->place, "template %s is in a cycle",
                          tw_tiled_node_text(user, "template", ""));
    *out = file->draft;
    out->template = &file->draft;
    out->object.id = 0;
    out->object.position = (tw_pixels){0};
    return TW_OK;
}

/* `file` is the template that holds `node`, or NULL. As in Tiled, an empty name or class, or a
 * size of 0, overrides nothing. */
static tw_status read_draft(tw_tiled_reader *reader, const tw_tiled_node *node, template_file *file,
                            draft *out, tw_error *err) {
    *out = (draft){.object = TW_OBJECT_BLANK};
    if (*tw_tiled_node_text(node, "template", ""))
        TW_TRY(start_from_template(reader, node, out, err));
    tw_object *object = &out->object;
    const char *name = tw_tiled_text(reader, node, "name");
    const char *class_name = tw_tiled_class(reader, node);
    tw_pixels size = {0};
    uint32_t gid = 0;
    bool visible = !object->hidden;
    TW_TRY(tw_tiled_node_gid(node, "id", &object->id, err));
    TW_TRY(tw_tiled_node_gid(node, "gid", &gid, err));
    TW_TRY(tw_tiled_pixels(node, "x", "y", &object->position, err));
    TW_TRY(tw_tiled_pixels(node, "width", "height", &size, err));
    TW_TRY(tw_tiled_node_number(node, "rotation", &object->rotation, err));
    TW_TRY(tw_tiled_flag(node, "visible", &visible, err));
    if (*name) object->name = name;
    if (*class_name) object->class_name = class_name;
    if (size.x != 0) object->size.x = size.x;
    if (size.y != 0) object->size.y = size.y;
    if (gid & TW_GID_TILE) {
        object->gid = gid;
        out->gid_file = file;
    }
    object->hidden = !visible;
    object->properties = tw_tiled_own_properties(reader, node);
    return read_shape(reader, node, object, err);
}

/* Gives a tile object the map's gid, and its tile's class and size where it has none. */
static tw_status take_from_tile(tw_tiled_reader *reader, tw_place place, tw_gid_scheme scheme,
                                draft *d, const tw_tile **out, tw_error *err) {
    template_file *file = d->gid_file;
    if (file && !file->scheme.items)
        TW_TRY(tw_tiled_tilesets(reader, file->root, false, &file->scheme, err));
    tw_object *object = &d->object;
    uint32_t gid =
        tw_tiled_admit_gid(reader, place, file ? file->scheme : scheme, object->gid, true);
    if (!gid)
        return tw_fail_at(err, TW_ERR_FORMAT, file ? file->root->place : place,
                          "object has tile %" PRIu32 ", which is in no tileset",
                          object->gid & TW_GID_TILE);
    object->gid = gid;
    object->shape = TW_SHAPE_TILE;
    object->point_count = object->text_style.count = 0;
    object->text = NULL;

    const tw_tileset *tileset = tw_map_tileset_of(reader->map, gid);
    const tw_tile *tile = tw_tileset_tile(tileset, (gid & TW_GID_TILE) - tileset->first_gid);
    tw_point size = tileset->tile_px;
    if (tile && !tw_rect_is_empty(tile->image_part))
        size = (tw_point){tw_rect_width(tile->image_part), tw_rect_height(tile->image_part)};
    else if (tile && !tw_point_is_zero(tile->image.size_px))
        size = tile->image.size_px;
    if (object->size.x == 0) object->size.x = size.x;
    if (object->size.y == 0) object->size.y = size.y;
    if (tile && !*object->class_name) object->class_name = tile->class_name;
    *out = tile;
    return TW_OK;
}

/* What an object with no properties of its own has. All such objects share the list. */
static tw_status find_heritage(tw_tiled_reader *reader, tw_place place, const draft *template,
                               const tw_properties *of_tile, tw_properties of_class,
                               tw_properties *out, tw_error *err) {
    const void *sources[] = {template, of_tile, of_class.items};
    uint64_t key = XXH3_64bits(sources, sizeof sources);
    tw_properties *heritage = tw_table_get(&reader->heritages, key);
    if (!heritage) {
        tw_properties own = {0}, below = of_class;
        if (template) {
            own = template->object.properties;
            TW_TRY(
                find_heritage(reader, place, template->template, of_tile, of_class, &below, err));
        } else if (of_tile) {
            own = *of_tile;
        }
        heritage = tw_tiled_scratch(reader, sizeof *heritage);
        TW_TRY(tw_tiled_override(reader, place, own, below, heritage, err));
        tw_table_put(&reader->heritages, key, heritage);
    }
    *out = *heritage;
    return TW_OK;
}

static tw_status read_object(tw_tiled_reader *reader, const tw_tiled_node *node,
                             const tw_gid_scheme *scheme, tw_object *object, tw_error *err) {
    draft d;
    const tw_tile *tile = NULL;
    TW_TRY(read_draft(reader, node, NULL, &d, err));
    if (d.object.gid && !scheme)
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, node->place,
                          "a tile's collision shape cannot itself be a tile");
    if (d.object.gid) TW_TRY(take_from_tile(reader, node->place, *scheme, &d, &tile, err));
    *object = d.object;

    const tw_properties *of_tile =
        tile ? tw_table_get(&reader->tile_properties, (uintptr_t)tile->properties.items) : NULL;
    tw_properties of_class, heritage;
    TW_TRY(tw_tiled_class_defaults(reader, object->class_name, "object", &of_class, err));
    TW_TRY(find_heritage(reader, node->place, d.template, of_tile, of_class, &heritage, err));
    return tw_tiled_override(reader, node->place, object->properties, heritage, &object->properties,
                             err);
}

tw_status tw_tiled_objects(tw_tiled_reader *reader, const tw_tiled_node *group,
                           const tw_gid_scheme *scheme, tw_object **objects, size_t *count,
                           tw_error *err) {
    if (!group) return TW_OK;
    *objects =
        tw_arena_alloc(&reader->map->arena, tw_tiled_node_count(group, "object"), sizeof **objects);
    TW_EACH_CHILD (node, group, "object") {
        tw_status status = read_object(reader, node, scheme, &(*objects)[*count], err);
        /* A tileset is often passed on without the templates of its shapes, and Tiled opens it. */
        if (status == TW_ERR_SYSTEM && !scheme)
            tw_map_warn(reader->map, (tw_place){0}, "%s; the shape is left out", err->message);
        else if (status != TW_OK)
            return status;
        *count += status == TW_OK;
    }
    return TW_OK;
}
