#include "map/ldtk/ldtk.h"

#include "base/file.h"
#include "base/json.h"
#include "map/ldtk/fields.h"
#include "map/ldtk/layers.h"

#include <sys/stat.h>

enum { MAX_LEVEL_FILES_BYTES = 1 << 30 };

static void add_background(tw_ldtk *r, const tw_ldtk_level *level, const json_t *content) {
    tw_image image = tw_ldtk_image(r, content, "bgRelPath");
    if (!*image.path) return;
    if (r->map->layers.count >= TW_MAP_MAX_LAYERS / 2) {
        tw_map_warn(r->map, (tw_place){r->file, 0},
                    "level \"%s\" loses its background image, since too many levels have one",
                    level->name);
        return;
    }
    tw_layer *layer = tw_map_add_layer(r->map, TW_LAYER_IMAGE, level->name, -1);
    layer->image = image;
    const json_t *place = json_object_get(content, "__bgPos");
    tw_pixels corner =
        tw_ldtk_has(place, "topLeftPx") ? tw_ldtk_pair(r, place, "topLeftPx") : (tw_pixels){0};
    layer->offset = (tw_pixels){level->px.left + corner.x, level->px.top + corner.y};
    /* An image layer has no scale or crop of its own. */
    layer->properties = tw_ldtk_property(r, "", place).members;
    layer->repeat_x = layer->repeat_y = !strcmp(tw_ldtk_text(r, content, "bgPos"), "Repeat");
}

/* A level that is the whole map lends it its fields. In a world each is a property of the map. */
static void add_level_fields(tw_ldtk *r, const tw_ldtk_level *level, const json_t *content,
                             bool alone) {
    tw_map *map = r->map;
    tw_ldtk_frame frame = {{level->px.left, level->px.top}, map->grid.tile_px.x};
    if (alone) {
        tw_ldtk_add_fields(r, &map->properties, content, frame);
        return;
    }
    tw_property room = tw_property_of(level->name, "class", "");
    room.type_name = "Level";
    tw_ldtk_add_number(r, &room.members, "__x", level->px.left);
    tw_ldtk_add_number(r, &room.members, "__y", level->px.top);
    tw_ldtk_add_number(r, &room.members, "__width", tw_rect_width(level->px));
    tw_ldtk_add_number(r, &room.members, "__height", tw_rect_height(level->px));
    tw_ldtk_add_fields(r, &room.members, content, frame);
    tw_properties_add(&map->arena, &map->properties, room);
}

/* NULL if the level is in the project's own file, or on failure. */
static const char *file_of(tw_ldtk *r, const tw_ldtk_level *level) {
    const char *reference = tw_ldtk_text(r, level->json, "externalRelPath");
    if (tw_ldtk_has(level->json, "layerInstances") || !*reference || r->status != TW_OK)
        return NULL;
    return tw_file_resolve(&r->scratch, r->map->path, reference);
}

/* Before any is read, since many levels may name the same large file. */
static void check_file_sizes(tw_ldtk *r, const tw_ldtk_levels *levels) {
    int64_t total = 0;
    TW_EACH (level, levels) {
        const char *path = file_of(r, level);
        struct stat info;
        if (path && stat(path, &info) == 0) total += TW_MIN(info.st_size, TW_LDTK_MAX_BYTES);
    }
    if (total > MAX_LEVEL_FILES_BYTES)
        tw_ldtk_fail(r, TW_ERR_LIMIT, "its level files have over %d bytes in all",
                     MAX_LEVEL_FILES_BYTES);
}

/* The caller owns the result, which is NULL if there is no such file to read. */
static json_t *read_level_file(tw_ldtk *r, const tw_ldtk_level *level) {
    const char *path = file_of(r, level);
    if (!path) return NULL;
    json_t *content = NULL;
    tw_error problem;
    tw_status status = tw_json_read(path, TW_LDTK_MAX_BYTES, 0, &content, &problem);
    if (status != TW_OK) tw_ldtk_fail(r, status, "%s", problem.message);
    r->file = path;
    return content;
}

static void read_level(tw_ldtk *r, tw_ldtk_layers *layers, const tw_ldtk_level *level, bool alone,
                       bool for_export) {
    r->level = level->name;
    json_t *external = read_level_file(r, level);
    const json_t *content = external ? external : level->json;
    if (!tw_ldtk_has(content, "layerInstances"))
        tw_ldtk_fail(r, TW_ERR_FORMAT, "has no layerInstances");
    if (!*r->map->background_color)
        r->map->background_color = tw_ldtk_text(r, content, "__bgColor");
    add_background(r, level, content);
    add_level_fields(r, level, content, alone);
    tw_ldtk_layers_read(layers, level, content, alone && for_export);
    json_decref(external);
    r->file = r->map->path;
    r->level = NULL;
}

static void read_project(tw_ldtk *r, const json_t *project, const tw_map_options *options) {
    tw_map *map = r->map;
    if (!json_is_object(json_object_get(project, "defs"))) {
        tw_ldtk_fail(
            r, TW_ERR_FORMAT, "%s",
            json_object_get(project, "layerInstances")
                ? "is one level's file, not an LDtk project; load the .ldtk file and name the level"
                : "is not an LDtk project, since it has no \"defs\"");
        return;
    }
    map->format = "LDtk";
    tw_ldtk_layers *layers = tw_ldtk_layers_create(r, project, options);
    tw_ldtk_levels levels = tw_ldtk_choose_levels(r, project, options->level);
    check_file_sizes(r, &levels);
    TW_EACH (level, &levels) {
        map->cells = tw_rect_union(map->cells, level->cells);
        if (!levels.alone) tw_vec_push(&map->rooms, level->cells);
    }
    TW_EACH (level, &levels)
        if (r->status == TW_OK) read_level(r, layers, level, levels.alone, options->for_export);
    tw_ldtk_layers_finish(layers);
    tw_ldtk_layers_destroy(layers);
}

tw_status tw_ldtk_read(tw_map *map, const tw_map_options *options, tw_error *err) {
    json_t *project;
    TW_TRY(tw_json_read(map->path, TW_LDTK_MAX_BYTES, 0, &project, err));
    tw_ldtk r = {.map = map, .file = map->path, .err = err};
    read_project(&r, project, options);
    json_decref(project);
    tw_arena_clear(&r.scratch);
    return r.status;
}
