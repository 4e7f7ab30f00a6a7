#include "map/ldtk/layers.h"

#include "base/text.h"
#include "map/ldtk/fields.h"
#include "map/ldtk/sheets.h"
#include "map/ldtk/tilesets.h"
#include "map/naming.h"
#include "map/walls/wall_rules.h"

#include <jansson.h>
#include <math.h>
#include <strings.h>
#include <xxhash.h>

/* Rules can nudge each tile at random. Past this many sheets, such tiles snap to their cells. */
enum { MAX_NUDGED_SHEETS = 32 };

typedef enum { INT_GRID, ENTITIES, ART } layer_kind;

typedef struct {
    uint64_t uid;
    const char *name;
    layer_kind kind;
    int32_t grid_px;
    tw_pixels tile_pivot, parallax;
    double opacity;
    uint32_t art_tileset; /* Its index plus 1, or 0. */
    size_t tileset;       /* Of an IntGrid's values. */
    tw_sheets values, art;
    TW_VEC(tw_object) objects;
    bool solid; /* By its name, or by collision.layers. */
    bool shown, snapped, in_own_grid;
} source;

struct tw_ldtk_layers {
    tw_ldtk *r;
    TW_VEC(source) sources;    /* From the top down, as LDtk lists them. */
    tw_table by_uid, entities; /* Sources, and the definitions of entities. */
    tw_table tilesets;         /* The index of each, plus 1. */
    bool collides_on_values;   /* Some IntGrid has walls. */
    const json_t *solid_names; /* The value of collision.layers. */
    uint32_t object_count;
};

/* One layer in one level. */
typedef struct {
    const tw_json_value *json;
    const tw_ldtk_level *level;
    source *source;
    int32_t grid_px;
    tw_sheet_style style;
} instance;

static bool is_named_solid(const char *name, const json_t *solid_names) {
    bool negated;
    if (!json_is_array(solid_names)) return tw_wall_keyword(name, &negated) && !negated;
    for (size_t i = 0; i < json_array_size(solid_names); i++)
        if (strcasecmp(json_string_value(json_array_get(solid_names, i)), name) == 0) return true;
    return false;
}

static bool has_walls(const tw_map *map, const source *layer) {
    if (layer->kind != INT_GRID) return false;
    const tw_tileset *values = &map->tilesets.items[layer->tileset];
    for (size_t i = 0; i < values->tile_count; i++) {
        const tw_property *said = tw_properties_find(values->tiles[i].properties, "collision");
        if (said ? tw_naming_blocks(said->value) : layer->solid) return true;
    }
    return false;
}

/* A project that leaves its only IntGrid as the editor made it uses that for walls. */
static void guess_walls(tw_ldtk_layers *layers) {
    tw_map *map = layers->r->map;
    const source *only = NULL;
    if (json_is_array(layers->solid_names)) return;
    TW_EACH (layer, &layers->sources) {
        if (layer->solid || (only && layer->kind == INT_GRID)) return;
        if (layer->kind == INT_GRID) only = layer;
    }
    tw_tileset *values =
        only && !tw_naming_collision(only->name) ? &map->tilesets.items[only->tileset] : NULL;
    if (!values || values->tile_count != 1 || *values->tiles[0].class_name ||
        values->tiles[0].properties.count)
        return;
    tw_naming_apply(&map->arena, &values->tiles[0], "solid");
    tw_map_warn(map, (tw_place){map->path, 0},
                "the one value of IntGrid \"%s\" has no name, and is taken to be a wall",
                only->name);
}

/* The finest grid among the layers that matter most: walls, then any IntGrid, then art. */
static void choose_grid(tw_ldtk_layers *layers) {
    tw_map *map = layers->r->map;
    int32_t side = 16;
    int best = -1;
    TW_EACH (layer, &layers->sources) {
        bool walls = has_walls(map, layer);
        int rank = layer->kind == INT_GRID ? (walls ? 4 : 2)
                   : layer->kind == ART    ? (layer->solid ? 3 : 1)
                                           : 0;
        if (rank > best || (rank == best && layer->grid_px < side)) side = layer->grid_px;
        best = TW_MAX(best, rank);
        layers->collides_on_values |= walls;
    }
    map->grid.tile_px = (tw_point){side, side};
    tw_grid_init(&map->grid);
}

/* A solid layer blocks whole cells of the map, but a solid tile blocks just its own size. */
static void size_walls(tw_map *map, const source *layer) {
    if (layer->kind != INT_GRID || !layer->solid || layer->grid_px == map->grid.tile_px.x) return;
    const tw_tileset *values = &map->tilesets.items[layer->tileset];
    for (size_t i = 0; i < values->tile_count; i++)
        if (!tw_properties_find(values->tiles[i].properties, "collision"))
            tw_naming_apply(&map->arena, &values->tiles[i], "solid");
}

/* The index plus 1 of the tileset that one member names, or else another. 0 if neither does. */
static uint32_t tileset_named(const tw_ldtk_layers *layers, const tw_json_value *owner,
                              const char *key, const char *other_key) {
    uint32_t number = 0;
    for (const char **each = (const char *[]){key, other_key, NULL}; *each && !number; each++)
        if (tw_json_member(owner, *each))
            number = tw_table_get_number(&layers->tilesets, tw_ldtk_uid(layers->r, owner, *each));
    return number;
}

static source define(const tw_ldtk_layers *layers, const tw_json_value *definition) {
    tw_ldtk *r = layers->r;
    source layer = {.name = tw_ldtk_text(r, definition, "identifier")};
    r->part = layer.name;
    layer.uid = tw_ldtk_uid(r, definition, "uid");
    layer.art_tileset = tileset_named(layers, definition, "tilesetDefUid", "autoTilesetDefUid");
    layer.tile_pivot.x = tw_ldtk_number(r, definition, "tilePivotX", 0);
    layer.tile_pivot.y = tw_ldtk_number(r, definition, "tilePivotY", 0);
    /* LDtk counts from a layer that moves with the map, and Tiled from one that stands still. */
    layer.parallax.x = 1 - tw_ldtk_number(r, definition, "parallaxFactorX", 0);
    layer.parallax.y = 1 - tw_ldtk_number(r, definition, "parallaxFactorY", 0);
    layer.opacity = tw_ldtk_number(r, definition, "displayOpacity", 1);
    layer.grid_px = tw_ldtk_int(r, definition, "gridSize", 1, TW_LDTK_MAX_GRID_PX);
    const char *type =
        tw_ldtk_text(r, definition, tw_json_member(definition, "__type") ? "__type" : "type");
    layer.kind = !strcmp(type, "IntGrid") ? INT_GRID : !strcmp(type, "Entities") ? ENTITIES : ART;
    if (layer.kind == ART && strcmp(type, "Tiles") != 0 && strcmp(type, "AutoLayer") != 0)
        tw_ldtk_fail(r, TW_ERR_UNSUPPORTED, "\"%s\" is not a known type of layer", type);
    if (layer.kind == INT_GRID) layer.tileset = tw_ldtk_add_values(r, definition);
    r->part = NULL;
    return layer;
}

static void check_layer_count(tw_ldtk *r, size_t count) {
    if (count > TW_MAP_MAX_LAYERS)
        tw_ldtk_fail(r, TW_ERR_LIMIT, "needs over %d layers, counting stacked and offset tiles",
                     TW_MAP_MAX_LAYERS);
}

tw_ldtk_layers *tw_ldtk_layers_create(tw_ldtk *r, const tw_json_value *project,
                                      const tw_map_options *options) {
    tw_ldtk_layers *layers = tw_alloc(1, sizeof *layers);
    layers->r = r;
    layers->solid_names = options->collision_layers;
    const tw_json_value *definitions = tw_json_member(project, "defs");
    TW_LDTK_EACH (r, each, definitions, "tilesets")
        tw_table_put_number(&layers->tilesets, tw_ldtk_uid(r, each, "uid"),
                            (uint32_t)tw_ldtk_add_tileset(r, each) + 1);
    TW_LDTK_EACH (r, each, definitions, "entities")
        tw_ldtk_define_entity(r, each, &layers->entities);
    TW_LDTK_EACH (r, each, definitions, "layers") {
        tw_vec_push(&layers->sources, define(layers, each));
        check_layer_count(r, layers->sources.count);
    }
    TW_EACH (layer, &layers->sources) {
        tw_table_put(&layers->by_uid, layer->uid, layer);
        layer->solid = is_named_solid(layer->name, layers->solid_names);
    }
    guess_walls(layers);
    choose_grid(layers);
    TW_EACH (layer, &layers->sources) size_walls(r->map, layer);
    return layers;
}

void tw_ldtk_layers_destroy(tw_ldtk_layers *layers) {
    TW_EACH (layer, &layers->sources) {
        tw_sheets_clear(&layer->values);
        tw_sheets_clear(&layer->art);
        tw_vec_clear(&layer->objects);
    }
    tw_vec_clear(&layers->sources);
    tw_table_clear(&layers->by_uid);
    tw_table_clear(&layers->entities);
    tw_table_clear(&layers->tilesets);
    free(layers);
}

/* Finds the cell for a tile whose top left corner is at `px` in the level, and adds to `style` the
 * offset that puts it exactly there. A tile stands on the bottom left corner of its cell. */
static tw_point cell_for(const tw_ldtk *r, const tw_ldtk_level *level, tw_point px, int32_t tile_px,
                         tw_sheet_style *style) {
    int32_t side = r->map->grid.tile_px.x;
    tw_point foot = {level->px.left + px.x, level->px.top + px.y + tile_px};
    tw_point cell =
        tw_rect_nearest(level->cells, tw_point_floor_div((tw_point){foot.x, foot.y - 1}, side));
    style->offset_px.x += foot.x - cell.x * side;
    style->offset_px.y += foot.y - (cell.y + 1) * side;
    return cell;
}

static void put_value(tw_ldtk *r, const instance *in, tw_point cell, double value) {
    source *layer = in->source;
    const tw_tileset *values = &r->map->tilesets.items[layer->tileset];
    if (value < 1 || value > values->id_limit || value != floor(value)) {
        tw_ldtk_fail(r, TW_ERR_FORMAT, "cell %d,%d has a value that the layer does not define",
                     cell.x, cell.y);
        return;
    }
    /* Values that differ only in how they are shown stay in one layer. */
    tw_sheet_style style = {.offset_px = in->style.offset_px};
    if (layer->in_own_grid)
        r->map->cells = tw_rect_union(r->map->cells, tw_rect_at(cell));
    else
        cell = cell_for(r, in->level, (tw_point){cell.x * in->grid_px, cell.y * in->grid_px},
                        in->grid_px, &style);
    tw_sheets_put(&layer->values, style, cell, values->first_gid + (uint32_t)value - 1);
    check_layer_count(r, layer->values.count);
}

static void read_values(tw_ldtk *r, const instance *in) {
    int32_t most = tw_min(TW_MAP_MAX_WIDTH - 1, TW_LDTK_MAX_PX / in->grid_px);
    tw_rect cells = {0, 0, tw_ldtk_int(r, in->json, "__cWid", 1, most),
                     tw_ldtk_int(r, in->json, "__cHei", 1, most)};
    uint64_t area = tw_rect_area(cells);
    if (!tw_json_member(in->json, "intGridCsv") && tw_json_member(in->json, "intGrid")) {
        /* The old form lists only full cells, from 0. */
        TW_LDTK_EACH (r, each, in->json, "intGrid") {
            int32_t index =
                tw_ldtk_int(r, each, "coordId", 0, (int32_t)TW_MIN(area - 1, INT32_MAX));
            put_value(r, in, tw_rect_cell(cells, (uint32_t)index),
                      tw_ldtk_number(r, each, "v", 0) + 1);
        }
        return;
    }
    uint32_t count = 0;
    TW_LDTK_EACH (r, each, in->json, "intGridCsv") {
        double value = each->kind == TW_JSON_NUMBER ? each->number : -1;
        if (value != 0 && count < area) put_value(r, in, tw_rect_cell(cells, count), value);
        count++;
    }
    if (count != area)
        tw_ldtk_fail(r, TW_ERR_FORMAT, "intGridCsv has %u cells, expected %d by %d", count,
                     cells.right, cells.bottom);
}

static void put_tile(tw_ldtk *r, const instance *in, const tw_json_value *placed, uint32_t gid,
                     int32_t tile_px, tw_point shift) {
    source *layer = in->source;
    tw_pixels given = tw_ldtk_pair(r, placed, "px");
    tw_point px = {(int32_t)given.x, (int32_t)given.y};
    double alpha = tw_ldtk_number(r, placed, "a", 1);
    tw_sheet_style wanted = in->style;
    wanted.opacity *= TW_CLAMP(alpha, 0, 1);

    tw_sheet_style style = wanted;
    tw_point cell = cell_for(r, in->level, tw_point_add(px, shift), tile_px, &style);
    if (layer->art.count >= MAX_NUDGED_SHEETS && !tw_sheets_have(&layer->art, style)) {
        int32_t grid = in->grid_px;
        tw_point nearest = {tw_floor_div(px.x + grid / 2, grid) * grid,
                            tw_floor_div(px.y + grid / 2, grid) * grid};
        layer->snapped |= !tw_point_equal(nearest, px);
        style = wanted;
        cell = cell_for(r, in->level, tw_point_add(nearest, shift), tile_px, &style);
    }
    tw_sheets_put(&layer->art, style, cell, gid);
    check_layer_count(r, layer->art.count);
}

static void read_tiles(const tw_ldtk_layers *layers, const instance *in, const char *key,
                       tw_pixels pivot) {
    tw_ldtk *r = layers->r;
    uint32_t number = tileset_named(layers, in->json, "overrideTilesetUid", "__tilesetDefUid");
    if (!number) number = in->source->art_tileset;
    if (!number) {
        TW_LDTK_EACH (r, placed, in->json, key)
            tw_ldtk_fail(r, TW_ERR_FORMAT, "has tiles, but no tileset that the project defines");
        return;
    }
    const tw_tileset *tileset = &r->map->tilesets.items[number - 1];
    int32_t tile_px = tileset->tile_px.x, spare = in->grid_px - tile_px;
    tw_point shift = {(int32_t)(TW_CLAMP(pivot.x, 0, 1) * spare),
                      (int32_t)(TW_CLAMP(pivot.y, 0, 1) * spare)};
    size_t lost = 0;
    TW_LDTK_EACH (r, placed, in->json, key) {
        uint32_t gid = tw_ldtk_gid(r, tileset, placed);
        if (gid) put_tile(r, in, placed, gid, tile_px, shift);
        lost += !gid;
    }
    if (lost)
        tw_map_warn(r->map, (tw_place){r->place.file, 0},
                    "level \"%s\": %zu tiles of \"%s\" are left out, since they lie outside the "
                    "image of \"%s\"",
                    in->level->name, lost, in->source->name, tileset->name);
}

static void read_entities(tw_ldtk_layers *layers, const instance *in) {
    tw_point origin =
        tw_point_add((tw_point){in->level->px.left, in->level->px.top}, in->style.offset_px);
    tw_ldtk_frame frame = {{origin.x, origin.y}, in->grid_px};
    TW_LDTK_EACH (layers->r, entity, in->json, "entityInstances") {
        tw_object object = tw_ldtk_entity(layers->r, entity, &layers->entities, frame);
        object.id = ++layers->object_count;
        tw_vec_push(&in->source->objects, object);
    }
}

static void read_instance(tw_ldtk_layers *layers, instance *in, bool own_grids) {
    tw_ldtk *r = layers->r;
    source *layer = in->source;
    const tw_json_value *json = in->json, *visible = tw_json_member(json, "visible");
    double opacity = tw_ldtk_number(r, json, "__opacity", 1);
    in->grid_px = layer->grid_px;
    if (tw_ldtk_number(r, json, "__gridSize", layer->grid_px) != layer->grid_px)
        tw_ldtk_fail(r, TW_ERR_FORMAT, "__gridSize is not the %d of the layer's definition",
                     layer->grid_px);
    in->style = (tw_sheet_style){
        .offset_px = tw_json_member(json, "__pxTotalOffsetX")
                         ? tw_ldtk_point(r, json, "__pxTotalOffsetX", "__pxTotalOffsetY")
                         : tw_ldtk_point(r, json, "pxOffsetX", "pxOffsetY"),
        .opacity = TW_CLAMP(opacity, 0, 1),
        .hidden = tw_json_is(visible, TW_JSON_BOOL) && *visible->text == 'f'};
    layer->shown |= !in->style.hidden;
    layer->in_own_grid =
        own_grids && layer->kind == INT_GRID && in->grid_px != r->map->grid.tile_px.x;

    if (layer->kind == ENTITIES) read_entities(layers, in);
    if (layer->kind == INT_GRID) read_values(r, in);
    read_tiles(layers, in, "autoLayerTiles", (tw_pixels){0}); /* Rules have applied their pivots. */
    read_tiles(layers, in, "gridTiles", layer->tile_pivot);
}

void tw_ldtk_layers_read(tw_ldtk_layers *layers, const tw_ldtk_level *level,
                         const tw_json_value *content, bool own_grids) {
    tw_ldtk *r = layers->r;
    instance in = {.level = level};
    TW_LDTK_EACH (r, json, content, "layerInstances") {
        r->part = tw_ldtk_text(r, json, "__identifier");
        in.json = json;
        in.source = tw_table_get(&layers->by_uid, tw_ldtk_uid(r, json, "layerDefUid"));
        if (in.source)
            read_instance(layers, &in, own_grids);
        else
            tw_ldtk_fail(r, TW_ERR_FORMAT, "the project defines no layer with this layerDefUid");
    }
    r->part = NULL;
}

/* Adds a layer with the name of its source, a suffix and, from the second of a kind, a number. */
static tw_layer *add_layer(tw_ldtk *r, const source *from, tw_layer_kind kind, const char *suffix,
                           size_t index, int32_t group) {
    size_t room = strlen(from->name) + 32;
    char *name = tw_arena_alloc(&r->scratch, room, 1);
    tw_text_format(name, room, index ? "%s%s %zu" : "%s%s", from->name, suffix, index + 1);
    tw_layer *layer = tw_map_add_layer(r->map, kind, name, group);
    check_layer_count(r, r->map->layers.count);
    layer->id = XXH3_64bits_withSeed(suffix, strlen(suffix), from->uid << 16 | index << 2 | kind);
    if (kind != TW_LAYER_GROUP) layer->parallax = from->parallax;
    return layer;
}

/* Several sheets share a group, so that a setting can name them all. Returns its index or -1. */
static int32_t add_group(tw_ldtk *r, const source *from, const char *suffix, size_t sheet_count) {
    if (sheet_count < 2) return -1;
    add_layer(r, from, TW_LAYER_GROUP, suffix, 0, -1);
    return (int32_t)r->map->layers.count - 1;
}

static void show_as_defined(const source *from, tw_layer *layer) {
    layer->opacity = TW_CLAMP(from->opacity, 0, 1);
    /* The editor draws an IntGrid's tiles in place of its colours. */
    layer->hidden = !from->shown || from->art.count;
}

static void add_values(tw_ldtk *r, const source *from) {
    int32_t group = add_group(r, from, "", from->values.count);
    for (size_t i = 0; i < TW_MAX(from->values.count, 1) && r->status == TW_OK; i++) {
        tw_layer *layer = add_layer(r, from, TW_LAYER_TILES, "", i, group);
        if (from->values.count) tw_sheets_fill(&from->values.items[i], layer);
        show_as_defined(from, layer);
        if (from->in_own_grid)
            tw_ldtk_add_number(r, &layer->properties, "__gridSize", from->grid_px);
    }
}

static void add_art(const tw_ldtk_layers *layers, const source *from) {
    tw_ldtk *r = layers->r;
    size_t count = TW_MAX(from->art.count, (size_t)(from->kind == ART));
    const char *suffix = from->kind == ART ? "" : " tiles";
    /* Beside an IntGrid that has the walls, "Wall_shadows" only pictures them. */
    bool pictures_walls = from->solid && !json_is_array(layers->solid_names) &&
                          (layers->collides_on_values || from->kind == INT_GRID);
    size_t first = r->map->layers.count;
    int32_t group = add_group(r, from, suffix, count);
    for (size_t i = 0; i < count && r->status == TW_OK; i++) {
        tw_layer *layer = add_layer(r, from, TW_LAYER_TILES, suffix, i, group);
        if (from->art.count) tw_sheets_fill(&from->art.items[i], layer);
    }
    for (size_t i = first; pictures_walls && i < r->map->layers.count; i++)
        tw_properties_add(&r->map->arena, &r->map->layers.items[i].properties,
                          tw_property_of("solid", "bool", "false"));
    if (from->snapped)
        tw_map_warn(r->map, (tw_place){r->place.file, 0},
                    "\"%s\" has tiles at too many offsets, so some are moved to the nearest cell",
                    from->name);
}

static void add_objects(tw_ldtk *r, const source *from) {
    tw_layer *layer = add_layer(r, from, TW_LAYER_OBJECTS, "", 0, -1);
    show_as_defined(from, layer);
    layer->objects_in_order = true;
    layer->objects = tw_arena_alloc(&r->map->arena, from->objects.count, sizeof(tw_object));
    TW_EACH (object, &from->objects) layer->objects[layer->object_count++] = *object;
}

void tw_ldtk_layers_finish(tw_ldtk_layers *layers) {
    for (size_t i = layers->sources.count; i-- > 0 && layers->r->status == TW_OK;) {
        const source *from = &layers->sources.items[i];
        if (from->kind == INT_GRID) add_values(layers->r, from);
        if (from->kind == ENTITIES) add_objects(layers->r, from);
        add_art(layers, from);
    }
}
