#include "map/map.h"

#include "base/file.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <strings.h>

struct tw_map_holders {
    atomic_uint count;
};

bool tw_map_is_generated(const char *path) {
    return strcmp(path, "generated") == 0 || tw_text_starts_with(path, "generated:");
}

tw_map *tw_map_create(const char *path) {
    tw_map *map = tw_alloc(1, sizeof *map);
    map->holders = tw_arena_alloc(&map->arena, 1, sizeof *map->holders);
    atomic_init(&map->holders->count, 1);
    map->path = tw_arena_strdup(&map->arena, path);
    const char *given = tw_map_is_generated(path) ? strchr(path, ':') : NULL;
    char *name = given && given[1] ? tw_arena_strdup(&map->arena, given + 1)
                                   : tw_file_stem(&map->arena, path);
    tw_text_make_plain(name);
    map->name = name;
    map->class_name = map->format = map->background_color = map->render_order = "";
    return map;
}

static void free_map(tw_map *map) {
    TW_EACH (layer, &map->layers) tw_tiles_destroy(layer->tiles);
    tw_vec_clear(&map->layers);
    tw_vec_clear(&map->warnings);
    tw_arena_clear(&map->arena);
    free(map);
}

void tw_map_destroy(tw_map *map) {
    if (!map) return;
    tw_map *original = map->original ? map->original : map;
    if (map != original) free_map(map);
    if (atomic_fetch_sub(&original->holders->count, 1) > 1) return;
    tw_vec_clear(&original->rooms);
    tw_vec_clear(&original->tilesets);
    free_map(original);
}

tw_map *tw_map_copy(tw_map *map, const char *name) {
    tw_map *copy = tw_alloc(1, sizeof *copy);
    *copy = *map;
    copy->arena = (tw_arena){0};
    copy->name = tw_arena_strdup(&copy->arena, name);
    copy->original = map->original ? map->original : map;
    atomic_fetch_add(&map->holders->count, 1);
    memset(&copy->warnings, 0, sizeof copy->warnings);
    memset(&copy->layers, 0, sizeof copy->layers);
    TW_EACH (shared, &map->layers) {
        tw_layer layer = *shared;
        if (layer.tiles) layer.tiles = tw_tiles_copy(layer.tiles);
        tw_vec_push(&copy->layers, layer);
    }
    return copy;
}

tw_layer *tw_map_add_layer(tw_map *map, tw_layer_kind kind, const char *name, int32_t parent) {
    tw_layer layer = {.kind = kind,
                      .name = tw_arena_strdup(&map->arena, name),
                      .class_name = "",
                      .parent = parent,
                      .opacity = 1,
                      .parallax = {1, 1},
                      .tint_color = "",
                      .image = TW_IMAGE_NONE};
    layer.path = layer.name;
    if (parent >= 0) {
        const tw_layer *group = &map->layers.items[parent];
        size_t room = strlen(group->path) + strlen(name) + 2;
        char *path = tw_arena_alloc(&map->arena, room, 1);
        tw_text_format(path, room, "%s/%s", group->path, name);
        layer.path = path;
        layer.offset = group->offset;
    }
    if (kind == TW_LAYER_TILES) layer.tiles = tw_tiles_create();
    tw_vec_push(&map->layers, layer);
    return &map->layers.items[map->layers.count - 1];
}

/* Counts the layers that `name` fits, as a path or number if `exact`, else as a bare name. */
static size_t count_fitting(const tw_map *map, const char *name, bool tiles_only, bool exact,
                            size_t *index) {
    size_t fitting = 0;
    for (size_t i = 0; i < map->layers.count; i++) {
        const tw_layer *layer = &map->layers.items[i];
        bool fits = !name || strcmp(name, exact ? layer->path : layer->name) == 0;
        if (!fits && name[0] == '#') {
            char numbered[24];
            tw_text_format(numbered, sizeof numbered, "#%zu", i);
            fits = strcmp(name, numbered) == 0;
        }
        if (!fits || (tiles_only && !layer->tiles)) continue;
        *index = i;
        fitting++;
    }
    return fitting;
}

static tw_status find_layer(const tw_map *map, const char *name, bool tiles_only, size_t *index,
                            tw_error *err) {
    size_t found = 0, fitting = count_fitting(map, name, tiles_only, true, &found);
    if (fitting == 0) fitting = count_fitting(map, name, tiles_only, false, &found);
    if (fitting == 1) {
        *index = found;
        return TW_OK;
    }
    const char *kind = tiles_only ? "tile layer" : "layer";
    char names[600] = "";
    for (size_t i = 0; i < map->layers.count; i++) {
        size_t used = strlen(names);
        if (map->layers.items[i].tiles || !tiles_only)
            tw_text_format(names + used, sizeof names - used, "%s#%zu \"%s\"", used ? ", " : "", i,
                           map->layers.items[i].path);
    }
    if (!*names) return tw_fail(err, TW_ERR_NOT_FOUND, "map %s has no %s", map->name, kind);
    if (!name) return tw_fail(err, TW_ERR_ARGUMENT, "say which layer: %s has %s", map->name, names);
    return tw_fail(err, fitting ? TW_ERR_ARGUMENT : TW_ERR_NOT_FOUND,
                   "map %s has %s %s named \"%s\"; it has %s", map->name,
                   fitting ? "more than one" : "no", kind, name, names);
}

tw_status tw_map_find_layer(const tw_map *map, const char *name, size_t *index, tw_error *err) {
    return find_layer(map, name, true, index, err);
}

tw_status tw_map_find_any_layer(const tw_map *map, const char *name, size_t *index, tw_error *err) {
    return find_layer(map, name, false, index, err);
}

int tw_tile_compare(const void *a, const void *b) {
    return TW_ORDER(((const tw_tile *)a)->id, ((const tw_tile *)b)->id);
}

static int compare_tile_id(const void *id, const void *tile) {
    uint32_t a = *(const uint32_t *)id, b = ((const tw_tile *)tile)->id;
    return TW_ORDER(a, b);
}

const tw_tile *tw_tileset_tile(const tw_tileset *tileset, uint32_t id) {
    if (tileset->tile_count == 0) return NULL;
    return bsearch(&id, tileset->tiles, tileset->tile_count, sizeof(tw_tile), compare_tile_id);
}

const tw_tileset *tw_map_tileset_of(const tw_map *map, uint32_t gid) {
    gid &= TW_GID_TILE;
    size_t begun = tw_vec_bisect(each, &map->tilesets, each->first_gid <= gid);
    if (begun == 0) return NULL;
    const tw_tileset *tileset = &map->tilesets.items[begun - 1];
    uint32_t id = gid - tileset->first_gid;
    return id < tileset->id_limit || tw_tileset_tile(tileset, id) ? tileset : NULL;
}

const tw_property *tw_properties_find(tw_properties properties, const char *name) {
    TW_EACH (property, &properties)
        if (strcasecmp(property->name, name) == 0) return property;
    return NULL;
}

bool tw_properties_flag(tw_properties properties, const char *name) {
    const tw_property *flag = tw_properties_find(properties, name);
    return flag && strcasecmp(flag->value, "false") != 0 && strcasecmp(flag->value, "no") != 0 &&
           strcmp(flag->value, "0") != 0;
}

void tw_map_warn(tw_map *map, tw_place place, const char *format, ...) {
    if (map->warnings.count == 100) return;
    tw_error warning;
    va_list args;
    va_start(args, format);
    vsnprintf(warning.message, sizeof warning.message, format, args);
    va_end(args);
    tw_error_set(&warning, place, "%s", warning.message);
    tw_vec_push(&map->warnings, tw_arena_strdup(&map->arena, warning.message));
}

tw_status tw_map_check_tree_size(size_t tree_bytes, tw_place place, tw_error *err) {
    enum { MAX_TREE_BYTES = 1 << 28 };
    if (tree_bytes <= MAX_TREE_BYTES) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, place,
                      "objects and text take more than the limit of %d bytes", MAX_TREE_BYTES);
}

void tw_properties_add(tw_arena *arena, tw_properties *properties, tw_property property) {
    size_t count = properties->count;
    if ((count & (count - 1)) == 0) { /* The room is always a power of two. */
        tw_property *items = tw_arena_alloc(arena, count ? 2 * count : 1, sizeof *items);
        if (count) memcpy(items, properties->items, count * sizeof *items);
        properties->items = items;
    }
    properties->items[properties->count++] = property;
}
