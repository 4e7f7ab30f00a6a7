#include "cli/map_report.h"

#include "base/json.h"
#include "base/table.h"
#include "base/text.h"
#include "config/settings.h"
#include "map/parts.h"
#include "map/projection.h"
#include "map/spawn.h"
#include "map/tiled/names.h"
#include "map/walls/census.h"
#include "map/walls/collision.h"
#include "map/walls/solidity.h"

#include <math.h>

enum {
    WALKED_CELLS = 1 << 20, /* A larger map would take longer to walk than to load. */
    CHECKED_SPAWNS = 1000,
};

typedef struct {
    const tw_map *map;
    tw_point player_size;
    json_t *report, *warnings;
} checker;

/* A path may be any bytes, and a message may have been cut within a character. */
__attribute__((format(printf, 2, 3))) static void warn(checker *c, const char *format, ...) {
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    json_array_append_new(c->warnings, tw_json_plain(text));
}

static void put(checker *c, const char *key, json_t *value) {
    json_object_set_new(c->report, key, value);
}

static json_t *cells_json(tw_rect cells) {
    return json_pack("{si, si, si, si}", "x", cells.left, "y", cells.top, "width",
                     tw_rect_width(cells), "height", tw_rect_height(cells));
}

static void describe(checker *c) {
    static const char *const kinds[] = {[TW_LAYER_TILES] = "tiles",
                                        [TW_LAYER_OBJECTS] = "objects",
                                        [TW_LAYER_GROUP] = "group",
                                        [TW_LAYER_IMAGE] = "image"};
    const tw_map *map = c->map;
    json_t *tilesets = json_array(), *layers = json_array();
    TW_EACH (tileset, &map->tilesets)
        json_array_append_new(
            tilesets, json_pack("{so, sI, sI}", "name", tw_json_plain(tileset->name), "first_gid",
                                (json_int_t)tileset->first_gid, "tiles",
                                (json_int_t)TW_MAX(tileset->id_limit, tileset->tile_count)));
    json_int_t objects = 0;
    TW_EACH (layer, &map->layers) {
        json_array_append_new(
            layers, json_pack("{so, ss, sI, sb, sb}", "name", tw_json_plain(layer->path), "kind",
                              kinds[layer->kind], "objects", (json_int_t)layer->object_count,
                              "hidden", layer->hidden, "solid", layer->solid));
        objects += (json_int_t)layer->object_count;
    }
    c->report = json_pack("{so, ss, ss, sb, so, si, si, sI, sI, so, so}", "name",
                          tw_json_plain(map->name), "format", map->format, "orientation",
                          tw_tiled_orientations[map->grid.orientation], "infinite", map->infinite,
                          "cells", cells_json(map->cells), "tile_width", map->grid.tile_px.x,
                          "tile_height", map->grid.tile_px.y, "objects", objects, "rooms",
                          (json_int_t)map->rooms.count, "tilesets", tilesets, "layers", layers);
}

static void add_rule(void *rules, const char *what, const char *rule) {
    json_array_append_new(
        rules, json_pack("{so, so}", "what", tw_json_plain(what), "rule", tw_json_plain(rule)));
}

static void check_walls(checker *c, bool empty_is_solid) {
    json_t *rules = json_array();
    tw_solidity_explain(c->map, add_rule, rules);
    put(c, "solid_rules", rules);
    tw_census census = tw_census_take(c->map, empty_is_solid);
    put(c, "solid_cells", json_integer((json_int_t)census.solid_cells));
    if (census.incomplete) put(c, "surveyed", cells_json(census.cells));
    if (census.solid_cells == 0 && !census.incomplete)
        warn(c, "nothing is solid: name a layer \"walls\", or set collision.layers, "
                "collision.tiles or collision.empty_is_solid");
}

static void check_room(checker *c) {
    if (tw_rect_area(tw_parts_window(c->map)) > WALKED_CELLS) return;
    tw_open_area area = tw_open_area_find(c->map, c->player_size);
    put(c, "free_cells", json_integer(area.free_cell_count));
    put(c, "open_area_cells", json_integer(area.cell_count));
    if (area.cell_count == 0)
        warn(c, "no cell has room for a player");
    else if (area.cell_count < area.free_cell_count - area.cell_count)
        warn(c,
             "most of the map cannot be walked to: the largest open area has %u of %u free cells",
             area.cell_count, area.free_cell_count);
    tw_open_area_clear(&area);
}

/* Walls that are worked out as they are asked for. */
typedef struct {
    const tw_map *map;
    tw_table sheets;
} wall_cache;

static const tw_sheet *find_sheet(void *context, tw_point block) {
    enum { SIDE = 16 };
    wall_cache *cache = context;
    tw_point at = tw_point_floor_div(block, SIDE);
    tw_sheet *sheet = tw_table_get(&cache->sheets, tw_table_key(at.x, at.y));
    if (sheet) return sheet;
    sheet = tw_alloc(1, sizeof *sheet);
    *sheet = tw_collision_sheet(cache->map, tw_rect_scale(tw_rect_at(at), SIDE));
    tw_table_put(&cache->sheets, tw_table_key(at.x, at.y), sheet);
    return sheet;
}

/* Finds a place for a player as the server would. */
static bool find_start(const checker *c, const tw_spawn_place *place, tw_point *start) {
    wall_cache cache = {c->map};
    tw_walls walls = {find_sheet, &cache};
    bool found =
        tw_spawn_place_search(place, c->map, &walls, c->player_size, &(tw_random){0}, start);
    size_t cursor = 0;
    for (tw_sheet *sheet; (sheet = tw_table_next(&cache.sheets, &cursor)); free(sheet))
        tw_sheet_clear(sheet);
    tw_table_clear(&cache.sheets);
    return found;
}

/* NULL if there is nothing wrong with the place. */
static const char *fault_of(const checker *c, const tw_spawn_place *place) {
    bool on_map;
    tw_parts_on_map(c->map, tw_rect_at(tw_grid_cell_at(&c->map->grid, place->middle)), &on_map);
    if (!on_map && tw_rect_is_empty(place->cells)) return "is off the map";
    tw_point start;
    if (find_start(c, place, &start)) return NULL;
    return on_map ? "is in a wall, or too near one for a player" : "is off the map";
}

static void check_spawns(checker *c) {
    static const char *const rules[] = {
        [TW_SPAWN_NAMED] = "at the objects named spawn",
        [TW_SPAWN_CLASS] = "at the objects of class player_spawn",
        [TW_SPAWN_USUAL] = "at the objects with a name or class such as player or start",
        [TW_SPAWN_OPEN_AREA] = "in the largest open area"};
    tw_spawns spawns = tw_spawns_of_objects(c->map);
    json_t *list = json_array();
    TW_EACH (place, &spawns.places) {
        const tw_object *object = place->object;
        tw_pixels at = tw_map_to_tiles(c->map, place->middle);
        at = (tw_pixels){round(at.x * 100) / 100, round(at.y * 100) / 100};
        json_array_append_new(
            list, json_pack("{so, so, so, sf, sf, ss}", "name", tw_json_plain(object->name),
                            "class", tw_json_plain(object->class_name), "layer",
                            tw_json_plain(place->layer->path), "x", at.x, "y", at.y, "kind",
                            tw_rect_is_empty(place->cells) ? "marker" : "area"));
        const char *fault = json_array_size(list) <= CHECKED_SPAWNS ? fault_of(c, place) : NULL;
        if (fault) warn(c, "the spawn at %.10g,%.10g %s", at.x, at.y, fault);
    }
    put(c, "spawn_rule", json_string(rules[spawns.rule]));
    put(c, "spawns", list);
    tw_spawns_clear(&spawns);
}

json_t *tw_map_report(const tw_map *map, const tw_config *config) {
    checker c = {map, tw_settings_player_size(config), .warnings = json_array()};
    describe(&c);
    TW_EACH (warning, &map->warnings) json_array_append_new(c.warnings, tw_json_plain(*warning));
    if (map->grid.orientation == TW_OBLIQUE)
        warn(&c, "an oblique map can be exported, but not served");
    check_walls(&c, tw_config_flag(config, TW_KEY_EMPTY_IS_SOLID));
    check_room(&c);
    check_spawns(&c);
    put(&c, "warnings", c.warnings);
    return c.report;
}
