#include "map/tiled/json.h"

#include "base/buffer.h"
#include "base/table.h"
#include "map/map.h"
#include "map/tiled/block.h"
#include "map/tiled/json_data.h"

typedef struct {
    const tw_json_value *data;
    tw_tile_source source;
} block;

typedef struct {
    tw_document *document;
    const char *path;
    TW_VEC(tw_attribute) attributes; /* For the next node. */
    tw_buffer points;
    TW_VEC(block) blocks; /* Decoded last, so that no work is spent on a map over the limits. */
} reader;

typedef tw_status converter(reader *r, const tw_json_value *value, tw_tiled_node *parent,
                            tw_error *err);

static tw_place place_of(const reader *r, const tw_json_value *value) {
    return (tw_place){r->path, value->line};
}

static const char *text_of(const tw_json_value *object, const char *key, const char *absent) {
    const tw_json_value *member = tw_json_member(object, key);
    return member && member->text ? member->text : absent;
}

static bool is(const char *text, const char *other) {
    return strcmp(text, other) == 0;
}

/* Whether `word` is in a list such as " one two ". */
static bool is_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

/* An absent value is of any kind. */
static tw_status expect(const reader *r, const tw_json_value *value, tw_json_kind kind,
                        const char *what, tw_error *err) {
    if (!value || value->kind == kind) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, place_of(r, value), "expected %s for \"%s\"",
                      kind == TW_JSON_ARRAY ? "an array" : "an object", what);
}

/* Gives the next node an attribute, unless `value` is NULL. */
static void put(reader *r, const char *name, const char *value) {
    if (!value) return;
    tw_arena *arena = &r->document->arena;
    tw_vec_push(&r->attributes,
                (tw_attribute){tw_arena_strdup(arena, name), tw_arena_strdup(arena, value)});
}

/* Keys that TMX spells the same are attributes: every plain member but those in `except`. */
static void put_members(reader *r, const tw_json_value *object, const char *except) {
    TW_EACH_VALUE (member, object) {
        if (!member->text || is_among(member->key, except)) continue;
        bool is_flag = member->kind == TW_JSON_BOOL;
        put(r, member->key, !is_flag ? member->text : *member->text == 't' ? "1" : "0");
    }
}

/* TMX has no '#' before a transparent colour. */
static void put_transparent_color(reader *r, const tw_json_value *owner) {
    const char *color = text_of(owner, "transparentcolor", NULL);
    put(r, "trans", color && *color == '#' ? color + 1 : color);
}

static tw_tiled_node *add(reader *r, tw_tiled_node *parent, const char *name,
                          const tw_json_value *from) {
    tw_arena *arena = &r->document->arena;
    tw_tiled_node *node = tw_arena_alloc(arena, 1, sizeof *node);
    size_t count = r->attributes.count;
    *node = (tw_tiled_node){.name = name,
                            .place = place_of(r, from),
                            .attributes = tw_arena_alloc(arena, count, sizeof(tw_attribute)),
                            .attribute_count = count};
    /* Backwards, so that the last of a repeated key is the one found, as in Tiled. */
    for (size_t i = 0; i < count; i++) node->attributes[i] = tw_vec_pop(&r->attributes);
    tw_tiled_node_append(parent, node);
    return node;
}

static tw_status add_each(reader *r, const tw_json_value *owner, const char *key,
                          converter *convert, tw_tiled_node *parent, tw_error *err) {
    const tw_json_value *list = tw_json_member(owner, key);
    TW_TRY(expect(r, list, TW_JSON_ARRAY, key, err));
    TW_EACH_VALUE (item, list) {
        if (item->kind != TW_JSON_OBJECT)
            return tw_fail_at(err, TW_ERR_FORMAT, place_of(r, item),
                              "expected only objects in \"%s\"", key);
        TW_TRY(convert(r, item, parent, err));
        TW_TRY(tw_map_check_tree_size(r->document->arena.used_bytes, place_of(r, item), err));
    }
    return TW_OK;
}

static const char *suggested_type(const tw_json_value *value) {
    if (!value) return NULL;
    if (value->kind == TW_JSON_NUMBER) return strpbrk(value->text, ".eE") ? "float" : "int";
    if (value->kind == TW_JSON_BOOL) return "bool";
    return value->kind == TW_JSON_OBJECT ? "class" : value->kind == TW_JSON_ARRAY ? "list" : NULL;
}

static void add_typed(reader *r, const tw_json_value *entry, const char *name,
                      tw_tiled_node *parent);

/* A property, or with no name an item of a list. `type` is NULL if the file does not say. */
static void add_value(reader *r, const tw_json_value *at, const char *name, const char *type,
                      const tw_json_value *value, tw_tiled_node *parent) {
    if (!type) type = suggested_type(value);
    put(r, "name", name);
    put(r, "type", type && !is(type, "string") ? type : NULL);
    put(r, "value", value ? value->text : NULL);
    tw_tiled_node *node = add(r, parent, name ? "property" : "item", at);
    if (!value || !value->first) return;
    if (value->kind == TW_JSON_OBJECT) node = add(r, node, "properties", value);
    TW_EACH_VALUE (part, value) {
        if (value->kind == TW_JSON_OBJECT)
            add_value(r, part, part->key, NULL, part, node);
        else if (tw_json_member(part, "type") && tw_json_member(part, "value"))
            add_typed(r, part, NULL, node);
        else
            add_value(r, part, NULL, NULL, part, node);
    }
}

static void add_typed(reader *r, const tw_json_value *entry, const char *name,
                      tw_tiled_node *parent) {
    put(r, "propertytype", text_of(entry, "propertytype", NULL));
    add_value(r, entry, name, text_of(entry, "type", NULL), tw_json_member(entry, "value"), parent);
}

static tw_status add_property(reader *r, const tw_json_value *entry, tw_tiled_node *list,
                              tw_error *err) {
    (void)err;
    add_typed(r, entry, text_of(entry, "name", ""), list);
    return TW_OK;
}

/* Finds `key` in an object that has the same keys as the one being walked, as Tiled wrote before
 * 1.2. Looking first at *next keeps the walk linear; `budget` bounds it if the order differs. */
typedef struct {
    const tw_json_value *object, *next;
    size_t budget;
} twin;

static twin twin_of(const tw_json_value *object) {
    return (twin){object, object ? object->first : NULL, 1 << 24};
}

static const tw_json_value *twin_find(twin *t, const char *key) {
    const tw_json_value *start = t->next, *at = start;
    while (at && !is(at->key, key)) {
        at = at->next ? at->next : t->object->first;
        if (at == start || !t->budget) return NULL;
        t->budget--;
    }
    if (at) t->next = at->next ? at->next : t->object->first;
    return at;
}

/* Before 1.2, properties were an object of values and another of their types. */
static void add_old_properties(reader *r, const tw_json_value *values, const tw_json_value *types,
                               tw_tiled_node *parent) {
    if (!values->first) return;
    tw_tiled_node *list = add(r, parent, "properties", values);
    twin typed = twin_of(types);
    TW_EACH_VALUE (value, values) {
        const tw_json_value *type = twin_find(&typed, value->key);
        add_value(r, value, value->key, type ? type->text : NULL, value, list);
    }
}

static tw_status add_properties(reader *r, const tw_json_value *owner, tw_tiled_node *parent,
                                tw_error *err) {
    const tw_json_value *list = tw_json_member(owner, "properties");
    if (!list || (!list->text && !list->first)) return TW_OK;
    if (list->kind != TW_JSON_OBJECT)
        return add_each(r, owner, "properties", add_property, add(r, parent, "properties", list),
                        err);
    add_old_properties(r, list, tw_json_member(owner, "propertytypes"), parent);
    return TW_OK;
}

static tw_status add_points(reader *r, const tw_json_value *object, const char *name,
                            tw_tiled_node *node, tw_error *err) {
    const tw_json_value *list = tw_json_member(object, name);
    if (!list) return TW_OK;
    TW_TRY(expect(r, list, TW_JSON_ARRAY, name, err));
    r->points.count = 0;
    TW_EACH_VALUE (point, list) {
        const char *x = text_of(point, "x", NULL), *y = text_of(point, "y", NULL);
        if (!x || !y)
            return tw_fail_at(err, TW_ERR_FORMAT, place_of(r, point),
                              "a point of a %s needs both x and y", name);
        const char *parts[] = {point == list->first ? "" : " ", x, ",", y};
        for (size_t i = 0; i < TW_COUNT(parts); i++)
            tw_buffer_append(&r->points, parts[i], strlen(parts[i]));
    }
    tw_vec_push(&r->points, 0);
    put(r, "points", (const char *)r->points.items);
    add(r, node, name, list);
    return TW_OK;
}

static tw_status add_object(reader *r, const tw_json_value *object, tw_tiled_node *parent,
                            tw_error *err) {

    put_members(r, object, " ellipse capsule point text ");
    tw_tiled_node *node = add(r, parent, "object", object);
    TW_TRY(add_properties(r, object, node, err));
    /* A shape is a key that is true. One that is not known is refused later, by name. */
    TW_EACH_VALUE (mark, object) {
        bool may_be_shape = mark->kind == TW_JSON_BOOL
                                ? !is(mark->key, "visible")
                                : is_among(mark->key, " ellipse capsule point ");
        if (may_be_shape && mark->text && is_among(mark->text, " true 1 "))
            add(r, node, tw_arena_strdup(&r->document->arena, mark->key), object);
    }
    TW_TRY(add_points(r, object, "polygon", node, err));
    TW_TRY(add_points(r, object, "polyline", node, err));
    const tw_json_value *text = tw_json_member(object, "text");
    if (!text) return TW_OK;
    put_members(r, text, " text ");
    const char *words = text_of(text, "text", text->text);
    node = add(r, node, "text", text);
    if (words && *words) node->text = tw_arena_strdup(&r->document->arena, words);
    return TW_OK;
}

static void add_image(reader *r, const tw_json_value *owner, tw_tiled_node *parent) {
    const char *source = text_of(owner, "image", "");
    if (!*source) return;
    put(r, "source", source);
    put(r, "width", text_of(owner, "imagewidth", NULL));
    put(r, "height", text_of(owner, "imageheight", NULL));
    put_transparent_color(r, owner);
    add(r, parent, "image", owner);
}

#define IMAGE_KEYS " image imagewidth imageheight transparentcolor "

static tw_status add_block(reader *r, const tw_json_value *owner, const tw_tiled_node *holder,
                           tw_error *err) {
    block made = {.data = tw_json_member(owner, "data")};
    if (!tw_json_is(made.data, TW_JSON_DATA_ARRAY) && !tw_json_is(made.data, TW_JSON_DATA_STRING))
        return tw_fail_at(err, TW_ERR_FORMAT, place_of(r, made.data ? made.data : owner),
                          "expected an array of gids or a base64 string for \"data\"");
    TW_TRY(tw_block_declare(r->document, holder, &made.source, err));
    tw_vec_push(&r->blocks, made);
    return TW_OK;
}

static tw_status add_chunk(reader *r, const tw_json_value *chunk, tw_tiled_node *data,
                           tw_error *err) {
    put_members(r, chunk, " ");
    return add_block(r, chunk, add(r, data, "chunk", chunk), err);
}

static tw_status add_data(reader *r, const tw_json_value *layer, tw_tiled_node *node,
                          tw_error *err) {
    const tw_json_value *data = tw_json_member(layer, "data");
    const tw_json_value *chunks = tw_json_member(layer, "chunks");
    if (!data && !chunks) return TW_OK;
    bool is_string = data && data->kind == TW_JSON_DATA_STRING;
    const char *compression = text_of(layer, "compression", "");
    put(r, "encoding", text_of(layer, "encoding", is_string ? "base64" : "csv"));
    put(r, "compression", *compression ? compression : NULL);
    node = add(r, node, "data", data ? data : chunks);
    if (!data) return add_each(r, layer, "chunks", add_chunk, node, err);
    /* An infinite layer that is not in chunks says where its one block starts. */
    if (tw_json_member(layer, "startx") || tw_json_member(layer, "starty")) {
        put(r, "x", text_of(layer, "startx", NULL));
        put(r, "y", text_of(layer, "starty", NULL));
        put(r, "width", text_of(layer, "width", NULL));
        put(r, "height", text_of(layer, "height", NULL));
        node = add(r, node, "chunk", data);
    }
    return add_block(r, layer, node, err);
}

static tw_status add_object_group(reader *r, const tw_json_value *group, tw_tiled_node *parent,
                                  tw_error *err) {
    put_members(r, group, " type ");
    tw_tiled_node *node = add(r, parent, "objectgroup", group);
    TW_TRY(add_properties(r, group, node, err));
    return add_each(r, group, "objects", add_object, node, err);
}

static tw_status add_layer(reader *r, const tw_json_value *layer, tw_tiled_node *parent,
                           tw_error *err) {
    const char *type = text_of(layer, "type", "");
    if (is(type, "objectgroup")) return add_object_group(r, layer, parent, err);
    const char *name = is(type, "tilelayer")    ? "layer"
                       : is(type, "imagelayer") ? "imagelayer"
                       : is(type, "group")      ? "group"
                                                : NULL;
    if (!name)
        return tw_fail_at(err, TW_ERR_FORMAT, place_of(r, layer),
                          "layer \"%s\" has type \"%.40s\"; expected tilelayer, objectgroup, "
                          "imagelayer or group",
                          text_of(layer, "name", ""), type);
    put_members(r, layer, " type encoding compression startx starty" IMAGE_KEYS);
    tw_tiled_node *node = add(r, parent, name, layer);
    TW_TRY(add_properties(r, layer, node, err));
    add_image(r, layer, node);
    if (is(name, "layer")) return add_data(r, layer, node, err);
    return add_each(r, layer, "layers", add_layer, node, err);
}

static tw_status add_frame(reader *r, const tw_json_value *frame, tw_tiled_node *parent,
                           tw_error *err) {
    (void)err;
    put_members(r, frame, " ");
    add(r, parent, "frame", frame);
    return TW_OK;
}

static tw_status add_tile(reader *r, const tw_json_value *tile, tw_tiled_node *parent,
                          tw_error *err) {
    put_members(r, tile, IMAGE_KEYS);
    tw_tiled_node *node = add(r, parent, "tile", tile);
    TW_TRY(add_properties(r, tile, node, err));
    add_image(r, tile, node);
    const tw_json_value *shapes = tw_json_member(tile, "objectgroup");
    TW_TRY(expect(r, shapes, TW_JSON_OBJECT, "objectgroup", err));
    if (shapes) TW_TRY(add_object_group(r, shapes, node, err));
    const tw_json_value *frames = tw_json_member(tile, "animation");
    if (!frames) return TW_OK;
    return add_each(r, tile, "animation", add_frame, add(r, node, "animation", frames), err);
}

/* Before 1.2, tiles were keyed by id, and their properties were kept apart, likewise keyed. */
static tw_status add_tiles(reader *r, const tw_json_value *tileset, tw_tiled_node *node,
                           tw_table *by_id, tw_error *err) {
    const tw_json_value *tiles = tw_json_member(tileset, "tiles");
    TW_EACH_VALUE (tile, tiles) {
        if (tiles->kind == TW_JSON_OBJECT) put(r, "id", tile->key);
        TW_TRY(expect(r, tile, TW_JSON_OBJECT, "tile", err));
        TW_TRY(add_tile(r, tile, node, err));
        tw_table_put(by_id, strtoull(tw_tiled_node_text(node->last_child, "id", ""), NULL, 10),
                     node->last_child);
    }
    const tw_json_value *properties = tw_json_member(tileset, "tileproperties");
    TW_TRY(expect(r, properties, TW_JSON_OBJECT, "tileproperties", err));
    twin types = twin_of(tw_json_member(tileset, "tilepropertytypes"));
    TW_EACH_VALUE (values, properties) {
        tw_tiled_node *tile = tw_table_get(by_id, strtoull(values->key, NULL, 10));
        if (!tile) {
            put(r, "id", values->key);
            tile = add(r, node, "tile", values);
        }
        add_old_properties(r, values, twin_find(&types, values->key), tile);
    }
    return TW_OK;
}

static tw_status add_tileset(reader *r, const tw_json_value *tileset, tw_tiled_node *parent,
                             tw_error *err) {
    static const char *const parts[] = {"tileoffset", "grid", "transformations"};
    put_members(r, tileset, " type" IMAGE_KEYS);
    tw_tiled_node *node = add(r, parent, "tileset", tileset);
    for (size_t i = 0; i < TW_COUNT(parts); i++) {
        const tw_json_value *part = tw_json_member(tileset, parts[i]);
        TW_TRY(expect(r, part, TW_JSON_OBJECT, parts[i], err));
        put_members(r, part, " ");
        if (part) add(r, node, parts[i], part);
    }
    TW_TRY(add_properties(r, tileset, node, err));
    add_image(r, tileset, node);
    const tw_json_value *tiles = tw_json_member(tileset, "tiles");
    if (tiles && tiles->kind != TW_JSON_OBJECT)
        TW_TRY(expect(r, tiles, TW_JSON_ARRAY, "tiles", err));
    tw_table by_id = {0};
    tw_status status = add_tiles(r, tileset, node, &by_id, err);
    tw_table_clear(&by_id);
    return status;
}

static tw_status add_map(reader *r, const tw_json_value *map, tw_tiled_node *parent,
                         tw_error *err) {
    put_members(r, map, " type ");
    tw_tiled_node *node = add(r, parent, "map", map);
    TW_TRY(add_properties(r, map, node, err));
    TW_TRY(add_each(r, map, "tilesets", add_tileset, node, err));
    return add_each(r, map, "layers", add_layer, node, err);
}

static tw_status add_template(reader *r, const tw_json_value *template, tw_tiled_node *parent,
                              tw_error *err) {
    tw_tiled_node *node = add(r, parent, "template", template);
    const tw_json_value *tileset = tw_json_member(template, "tileset");
    const tw_json_value *object = tw_json_member(template, "object");
    TW_TRY(expect(r, tileset, TW_JSON_OBJECT, "tileset", err));
    TW_TRY(expect(r, object, TW_JSON_OBJECT, "object", err));
    if (tileset) TW_TRY(add_tileset(r, tileset, node, err));
    return object ? add_object(r, object, node, err) : TW_OK;
}

/* Files from before 1.0 do not say what they are. NULL if it is none of Tiled's. */
static converter *converter_of(const tw_json_value *root) {
    const char *type = text_of(root, "type", "");
    if (!*type && tw_json_member(root, "tilewidth"))
        return tw_json_member(root, "layers") ? add_map : add_tileset;
    if (is(type, "map")) return add_map;
    return is(type, "tileset") ? add_tileset : is(type, "template") ? add_template : NULL;
}

static tw_status convert(reader *r, const tw_json_value *value, tw_tiled_node **root,
                         tw_error *err) {
    converter *add_root = converter_of(value);
    if (!add_root)
        return tw_fail_at(
            err, TW_ERR_FORMAT, ((tw_place){r->path, 0}),
            "this is JSON, but not a Tiled map, tileset or template%s",
            tw_json_member(value, "maps") ? "; if it is a config, give it with --config" : "");
    tw_tiled_node *top = tw_arena_alloc(&r->document->arena, 1, sizeof *top);
    TW_TRY(add_root(r, value, top, err));
    top->first_child->parent = NULL;
    TW_EACH (each, &r->blocks) TW_TRY(tw_json_data_read(each->data, &each->source, err));
    *root = top->first_child;
    return TW_OK;
}

tw_status tw_tiled_json_read(FILE *file, const char *path, tw_document *document,
                             tw_tiled_node **root, tw_error *err) {
    reader r = {.document = document, .path = path};
    tw_arena values = {0};
    const tw_json_value *value;
    const tw_json_format format = {.ways = (const char *[]){"layers", "chunks", NULL},
                                   .data = (const char *[]){"data", NULL}};
    tw_status status = tw_json_tree_read(file, path, &format, &values, &value, err);
    if (status == TW_OK) status = convert(&r, value, root, err);
    tw_arena_clear(&values);
    tw_vec_clear(&r.attributes);
    tw_vec_clear(&r.points);
    tw_vec_clear(&r.blocks);
    return status;
}
