#include "map/ldtk/tilesets.h"

#include "map/ldtk/fields.h"
#include "map/naming.h"

enum {
    MAX_TILES = 1 << 24, /* In one tileset. */
    MAX_TILE_PROPERTIES = 1024,
};

/* A tileset whose tiles are described in any order. */
typedef struct {
    tw_ldtk *r;
    tw_tileset tileset;
    TW_VEC(tw_tile) tiles;
    tw_table numbers; /* Of the entries in `tiles`, from 1, by id. */
} draft;

static draft start(tw_ldtk *r, const tw_json_value *definition, const char *size_key) {
    draft d = {.r = r, .tileset = TW_TILESET_BLANK};
    r->part = d.tileset.name = tw_ldtk_text(r, definition, "identifier");
    int32_t side = tw_ldtk_int(r, definition, size_key, 1, TW_LDTK_MAX_GRID_PX);
    d.tileset.tile_px = (tw_point){side, side};
    return d;
}

/* The result lasts until the next call. */
static tw_tile *tile_of(draft *d, uint32_t id) {
    if (!tw_table_get_number(&d->numbers, id)) {
        tw_vec_push(&d->tiles, TW_TILE_BLANK);
        tw_table_put_number(&d->numbers, id, (uint32_t)d->tiles.count);
    }
    tw_tile *tile = &d->tiles.items[tw_table_get_number(&d->numbers, id) - 1];
    tile->id = id;
    return tile;
}

static size_t finish(draft *d) {
    tw_map *map = d->r->map;
    tw_tileset *tileset = &d->tileset;
    tw_vec_sort(&d->tiles, tw_tile_compare);
    tileset->tiles = tw_arena_alloc(&map->arena, d->tiles.count, sizeof(tw_tile));
    TW_EACH (tile, &d->tiles) tileset->tiles[tileset->tile_count++] = *tile;
    tw_vec_clear(&d->tiles);
    tw_table_clear(&d->numbers);

    size_t index = map->tilesets.count;
    const tw_tileset *last = index ? &map->tilesets.items[index - 1] : NULL;
    tileset->first_gid = last ? last->first_gid + TW_MAX(last->id_limit, 1) : 1;
    if (tileset->first_gid + tileset->id_limit >= TW_GID_TILE)
        tw_ldtk_fail(d->r, TW_ERR_LIMIT, "the project has over %u tiles", TW_GID_TILE);
    tw_vec_push(&map->tilesets, *tileset);
    d->r->part = NULL;
    return index;
}

/* 0 unless `text` starts with that many hexadecimal digits. */
static uint32_t parse_hex(const char *text, size_t digits) {
    char copy[8] = "";
    memcpy(copy, text, strnlen(text, digits));
    return strspn(copy, "0123456789abcdefABCDEF") == digits ? (uint32_t)strtoul(copy, NULL, 16) : 0;
}

/* The editor saves each tile's average colour, as four digits of ARGB. */
static void read_colors(draft *d, const tw_json_value *definition) {
    const char *colors =
        tw_ldtk_peek(tw_json_member(definition, "cachedPixelData"), "averageColors");
    size_t count = TW_MIN(d->tileset.id_limit, strlen(colors) / 4);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t argb = parse_hex(colors + 4 * (size_t)id, 4), color = 0;
        for (int shift = 12; shift >= 0; shift -= 4) color = color << 8 | (argb >> shift & 15) * 17;
        if (color >> 24) tile_of(d, id)->color = color;
    }
}

/* NULL for a tile that the image has lost by shrinking. */
static tw_tile *tile_numbered(draft *d, const tw_json_value *id) {
    double number = tw_json_is(id, TW_JSON_NUMBER) ? id->number : -1;
    return number >= 0 && number < d->tileset.id_limit ? tile_of(d, (uint32_t)number) : NULL;
}

static bool has_room(tw_ldtk *r, const tw_tile *tile) {
    if (tile->properties.count > MAX_TILE_PROPERTIES)
        tw_ldtk_fail(r, TW_ERR_LIMIT, "tile %u has over %d properties", tile->id,
                     MAX_TILE_PROPERTIES);
    return r->status == TW_OK;
}

static void read_tag(draft *d, const tw_json_value *tag) {
    tw_arena *arena = &d->r->map->arena;
    const char *name = tw_ldtk_text(d->r, tag, "enumValueId");
    TW_LDTK_EACH (d->r, id, tag, "tileIds") {
        tw_tile *tile = tile_numbered(d, id);
        if (!tile || !has_room(d->r, tile)) continue;
        if (!*tile->class_name) tile->class_name = name;
        tw_naming_apply(arena, tile, name);
        if (!tw_properties_find(tile->properties, name))
            tw_properties_add(arena, &tile->properties, tw_property_of(name, "bool", "true"));
    }
}

static char *trim(char *text) {
    static const char padding[] = " \t\r\"";
    text += strspn(text, padding);
    for (char *end = text + strlen(text); end > text && strchr(padding, end[-1]);) *--end = '\0';
    return text;
}

/* NULL unless `text` is JSON. */
static const tw_json_value *parse_text(const char *text, tw_arena *arena) {
    FILE *file = tw_allocated(fmemopen((char *)text, strlen(text), "r"));
    const tw_json_value *root = NULL;
    tw_json_tree_read(file, "", NULL, arena, &root, &(tw_error){0});
    fclose(file);
    return root;
}

/* Custom data is free text. People write JSON, "key = value" pairs, or single words in it. */
static void read_custom_data(tw_ldtk *r, tw_tile *tile, const char *data) {
    tw_arena *arena = &r->map->arena;
    tw_arena values = {0};
    const tw_json_value *parsed = strchr(data, '{') ? parse_text(data, &values) : NULL;
    if (tw_json_is(parsed, TW_JSON_OBJECT)) {
        tw_properties members = tw_ldtk_property(r, "", parsed).members;
        TW_EACH (member, &members) tw_properties_add(arena, &tile->properties, *member);
    } else {
        for (char *rest = tw_arena_strdup(arena, data), *item; (item = strsep(&rest, "\n,;"));) {
            char *value = item, *key = trim(strsep(&value, "=:"));
            if (!*key || strchr(key, ' ') || !has_room(r, tile)) continue;
            if (value)
                tw_properties_add(arena, &tile->properties,
                                  tw_property_of(key, "string", trim(value)));
            else
                tw_naming_apply(arena, tile, key);
        }
    }
    tw_arena_clear(&values);
    tw_properties_add(arena, &tile->properties, tw_property_of("__data", "string", data));
}

/* LDtk counts a tile that the edge of the image cuts short. */
static int32_t tiles_across(const tw_tileset *tileset, int32_t image_px) {
    int32_t step = tileset->tile_px.x + tileset->spacing_px;
    return tw_max(0, image_px - 2 * tileset->margin_px + step - 1) / step;
}

size_t tw_ldtk_add_tileset(tw_ldtk *r, const tw_json_value *definition) {
    draft d = start(r, definition, "tileGridSize");
    tw_tileset *tileset = &d.tileset;
    tileset->image = tw_ldtk_image(r, definition, "relPath");
    tileset->image.size_px = tw_ldtk_point(r, definition, "pxWid", "pxHei");
    tileset->margin_px = tw_ldtk_int(r, definition, "padding", 0, TW_LDTK_MAX_GRID_PX);
    tileset->spacing_px = tw_ldtk_int(r, definition, "spacing", 0, TW_LDTK_MAX_GRID_PX);
    tileset->columns = tiles_across(tileset, tileset->image.size_px.x);
    int64_t count = (int64_t)tileset->columns * tiles_across(tileset, tileset->image.size_px.y);
    if (count > MAX_TILES) tw_ldtk_fail(r, TW_ERR_LIMIT, "has over %d tiles", MAX_TILES);
    tileset->id_limit = (uint32_t)TW_MIN(count, MAX_TILES);

    read_colors(&d, definition);
    TW_LDTK_EACH (r, each, definition, "customData") {
        tw_tile *tile = tile_numbered(&d, tw_json_member(each, "tileId"));
        if (tile) read_custom_data(r, tile, tw_ldtk_text(r, each, "data"));
    }
    TW_LDTK_EACH (r, each, definition, "enumTags") read_tag(&d, each);
    return finish(&d);
}

size_t tw_ldtk_add_values(tw_ldtk *r, const tw_json_value *layer_definition) {
    draft d = start(r, layer_definition, "gridSize");
    tw_table groups = {0};
    TW_LDTK_EACH (r, each, layer_definition, "intGridValuesGroups")
        tw_table_put(&groups, tw_ldtk_uid(r, each, "uid"),
                     (void *)tw_ldtk_text(r, each, "identifier"));
    TW_LDTK_EACH (r, each, layer_definition, "intGridValues") {
        /* Old projects number their values by position. */
        uint32_t value = tw_json_member(each, "value")
                             ? (uint32_t)tw_ldtk_int(r, each, "value", 1, MAX_TILES)
                             : d.tileset.id_limit + 1;
        d.tileset.id_limit = TW_MAX(d.tileset.id_limit, value);
        tw_tile *tile = tile_of(&d, value - 1);
        tile->class_name = tw_ldtk_text(r, each, "identifier");
        const char *color = tw_ldtk_text(r, each, "color");
        if (*color == '#') tile->color = 0xff000000 | parse_hex(color + 1, 6);
        const char *group = tw_table_get(&groups, tw_ldtk_uid(r, each, "groupUid"));
        bool group_decides = group && !tw_naming_collision(tile->class_name);
        tw_naming_apply(&r->map->arena, tile, group_decides ? group : tile->class_name);
    }
    tw_table_clear(&groups);
    return finish(&d);
}

uint32_t tw_ldtk_gid(tw_ldtk *r, const tw_tileset *tileset, const tw_json_value *placed) {
    /* The oldest projects have no tile id, but every one has the place in the image. */
    tw_pixels source = tw_ldtk_pair(r, placed, "src");
    int32_t step = tileset->tile_px.x + tileset->spacing_px;
    int32_t column = tw_floor_div((int32_t)source.x - tileset->margin_px, step);
    int64_t row = tw_floor_div((int32_t)source.y - tileset->margin_px, step);
    int64_t id = row * tileset->columns + column;
    if (column < 0 || column >= tileset->columns || row < 0 || id >= tileset->id_limit) return 0;
    int32_t flips = tw_ldtk_int(r, placed, "f", 0, 3);
    return (tileset->first_gid + (uint32_t)id) | (flips & 1 ? TW_GID_FLIP_X : 0) |
           (flips & 2 ? TW_GID_FLIP_Y : 0);
}
