#include "map/plain/legend.h"

#include "map/naming.h"

#include <jansson.h>
#include <strings.h>
#include <utf8proc.h>

enum { MAX_ENTRIES = 4096 };

typedef struct {
    const char *characters, *name;
} entry;

static const entry usual[] = {{"#1", "wall"},   {".0", "floor"},   {"=", "one_way"},
                              {"/", "slope_r"}, {"\\", "slope_l"}, {"~", "water"},
                              {" ", "empty"},   {"@", "spawn"},    {NULL, NULL}};
static const entry benchmark[] = {{"@O", "wall"}, {".G", "floor"},      {"T", "solid tree"},
                                  {"S", "swamp"}, {"W", "solid water"}, {NULL, NULL}};

/* Adds the tile if it is new. */
static uint32_t gid_named(tw_map *map, tw_tileset *tileset, const char *name) {
    for (uint32_t id = 0; id < tileset->tile_count; id++)
        if (strcmp(tileset->tiles[id].class_name, name) == 0) return id + 1;
    tw_tile *tile = &tileset->tiles[tileset->tile_count++];
    *tile = TW_TILE_BLANK;
    tile->id = tileset->id_limit++;
    tile->class_name = tw_arena_strdup(&map->arena, name);
    tw_naming_apply(&map->arena, tile, name);
    return tile->id + 1;
}

static tw_glyph *glyph_named(tw_map *map, tw_tileset *tileset, const char *name) {
    tw_glyph *glyph = tw_arena_alloc(&map->arena, 1, sizeof *glyph);
    glyph->spawns = strcasecmp(name, "spawn") == 0;
    if (strcasecmp(name, "empty") != 0)
        glyph->gid = gid_named(map, tileset, glyph->spawns ? "floor" : name);
    return glyph;
}

tw_status tw_legend_make(tw_map *map, const json_t *custom, bool moving_ai, tw_table *glyphs,
                         tw_tileset *tileset, tw_error *err) {
    tw_place place = {map->path, 0};
    if (json_object_size(custom) > MAX_ENTRIES)
        return tw_fail_at(err, TW_ERR_LIMIT, place, "grid.legend has over %d entries", MAX_ENTRIES);
    tileset->tiles =
        tw_arena_alloc(&map->arena, TW_COUNT(usual) + json_object_size(custom), sizeof(tw_tile));
    for (const entry *each = moving_ai ? benchmark : usual; each->name; each++)
        for (const char *at = each->characters; *at; at++)
            tw_table_put(glyphs, (uint64_t)*at, glyph_named(map, tileset, each->name));

    const char *key;
    json_t *name;
    json_object_foreach ((json_t *)custom, key, name) {
        int32_t point;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)key, -1, &point);
        if (size <= 0 || !point || key[size] || !json_string_length(name))
            return tw_fail_at(err, TW_ERR_FORMAT, place,
                              "\"%s\" in grid.legend must be one character and have a name, as in "
                              "{\"T\": \"solid tree\"}",
                              key);
        tw_table_put(glyphs, (uint64_t)point, glyph_named(map, tileset, json_string_value(name)));
    }
    return TW_OK;
}
