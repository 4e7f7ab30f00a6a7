#include "map/ldtk/ldtk.h"

#include "base/file.h"
#include "map/ldtk/fields.h"
#include "map/ldtk/layers.h"

#include <sys/stat.h>

enum { MAX_LEVEL_FILES_BYTES = 1 << 30 };

static void add_background(tw_ldtk *r, const tw_ldtk_level *level, const tw_json_value *content) {
    tw_image image = tw_ldtk_image(r, content, "bgRelPath");
    if (!*image.path) return;
    if (r->map->layers.count >= TW_MAP_MAX_LAYERS / 2) {
        tw_map_warn(r->map, (tw_place){r->place.file, 0},
                    "level \"%s\" loses its background image, since too many levels have one",
                    level->name);
        return;
    }
    tw_layer *layer = tw_map_add_layer(r->map, TW_LAYER_IMAGE, level->name, -1);
    layer->image = image;
    const tw_json_value *place = tw_json_member(content, "__bgPos");
    tw_pixels corner =
        tw_json_member(place, "topLeftPx") ? tw_ldtk_pair(r, place, "topLeftPx") : (tw_pixels){0};
    layer->offset = (tw_pixels){level->px.left + corner.x, level->px.top + corner.y};
    /* An image layer has no scale or crop of its own. */
    layer->properties = tw_ldtk_property(r, "", place).members;
    layer->repeat_x = layer->repeat_y = !strcmp(tw_ldtk_text(r, content, "bgPos"), "Repeat");
}

/* A level that is the whole map lends it its fields. In a world each is a property of the map. */
static void add_level_fields(tw_ldtk *r, const tw_ldtk_level *level, const tw_json_value *content,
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
    if (tw_json_member(level->json, "layerInstances") || !*reference || r->status != TW_OK)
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
    r->place.line = 0;
    if (total > MAX_LEVEL_FILES_BYTES)
        tw_ldtk_fail(r, TW_ERR_LIMIT, "its level files have over %d bytes in all",
                     MAX_LEVEL_FILES_BYTES);
}

static void read_content(tw_ldtk *r, tw_ldtk_layers *layers, const tw_ldtk_level *level,
                         const tw_json_value *content, bool alone, bool for_export) {
    r->place.line = content->line;
    if (!tw_json_member(content, "layerInstances"))
        tw_ldtk_fail(r, TW_ERR_FORMAT, "has no layerInstances");
    if (!*r->map->background_color)
        r->map->background_color = tw_ldtk_text(r, content, "__bgColor");
    add_background(r, level, content);
    add_level_fields(r, level, content, alone);
    tw_ldtk_layers_read(layers, level, content, alone && for_export);
}

static void read_level(tw_ldtk *r, tw_ldtk_layers *layers, const tw_ldtk_level *level, bool alone,
                       bool for_export) {
    r->level = level->name;
    const char *path = file_of(r, level);
    tw_arena values = {0};
    FILE *file;
    const tw_json_value *content = path ? tw_ldtk_open(r, path, &values, &file) : level->json;
    if (content) read_content(r, layers, level, content, alone, for_export);
    if (content && path) fclose(file);
    tw_arena_clear(&values);
    r->place = (tw_place){r->map->path, 0};
    r->level = NULL;
}

static void read_project(tw_ldtk *r, const tw_json_value *project, const tw_map_options *options) {
    tw_map *map = r->map;
    if (!tw_json_is(tw_json_member(project, "defs"), TW_JSON_OBJECT)) {
        r->place.line = 0;
        tw_ldtk_fail(
            r, TW_ERR_FORMAT, "%s",
            tw_json_member(project, "layerInstances")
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
    tw_ldtk r = {.map = map, .err = err};
    FILE *file;
    const tw_json_value *project = tw_ldtk_open(&r, map->path, &r.scratch, &file);
    if (project) {
        read_project(&r, project, options);
        fclose(file);
    }
    tw_arena_clear(&r.scratch);
    return r.status;
}
