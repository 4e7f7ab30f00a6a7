#include "map/export.h"

#include "base/output.h"
#include "map/drawn.h"
#include "map/identity.h"
#include "map/tiled/json_parts.h"
#include "map/tiled/rooms.h"
#include "map/tiled/tile_encoder.h"

/* Of a tileset with no image, whose tiles Tiled knows only if they are listed. */
enum { MAX_BLANK_TILES = 1 << 16 };

typedef struct {
    const tw_map *map;
    const char *holder; /* The file that images are named from. */
    bool chunked;
    uint64_t last_layer_id;
    tw_tile_encoder *encoder;
    FILE *file;
    bool has_item; /* The innermost open list has one. */
} exporter;

typedef TW_VEC(tw_rect) rect_list;

/* Starts the next item of a list with the members of `json`, which it takes, and leaves it open. */
static void open_item(exporter *e, json_t *json) {
    fputs(e->has_item ? ",\n{" : "{", e->file);
    json_dumpf(json, e->file, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(15));
    json_decref(json);
}

static void close_item(exporter *e) {
    fputc('}', e->file);
    e->has_item = true;
}

static void write_item(exporter *e, json_t *json) {
    open_item(e, json);
    close_item(e);
}

static void open_list(exporter *e, const char *key) {
    fprintf(e->file, ",\"%s\":[", key);
    e->has_item = false;
}

static void close_list(exporter *e) {
    fputc(']', e->file);
}

static void write_tileset(exporter *e, const tw_tileset *tileset) {
    open_item(e, tw_tiled_tileset_json(tileset, e->holder));
    open_list(e, "tiles");
    uint32_t listed = *tileset->image.path ? 0 : tileset->id_limit;
    if (listed > MAX_BLANK_TILES) listed = 0;
    for (uint32_t id = 0; id < listed; id++) {
        const tw_tile *tile = tw_tileset_tile(tileset, id);
        tw_tile blank = TW_TILE_BLANK;
        blank.id = id;
        write_item(e, tw_tiled_tile_json(tile ? tile : &blank, e->holder));
    }
    for (size_t i = 0; i < tileset->tile_count; i++)
        if (tileset->tiles[i].id >= listed)
            write_item(e, tw_tiled_tile_json(&tileset->tiles[i], e->holder));
    close_list(e);
    close_item(e);
}

static void write_data(exporter *e, const tw_tiles *tiles, tw_rect cells) {
    fputs(",\"data\":\"", e->file);
    tw_tile_encoder_write(e->encoder, tiles, cells, e->file);
    fputc('"', e->file);
}

static int compare_rows(const void *left, const void *right) {
    const tw_rect *a = left, *b = right;
    if (a->top != b->top) return TW_ORDER(a->top, b->top);
    return TW_ORDER(a->left, b->left);
}

static bool can_generate_all(const tw_map *map) {
    return tw_rect_area(map->cells) <= TW_EXPORT_MAX_GENERATED_CELLS;
}

bool tw_export_is_whole(const tw_map *map) {
    TW_EACH (layer, &map->layers)
        if (layer->tiles && tw_tiles_are_generated(layer->tiles)) return can_generate_all(map);
    return true;
}

static rect_list chunks_of(const tw_map *map, const tw_tiles *tiles) {
    rect_list chunks = {0};
    bool generated = tw_tiles_are_generated(tiles);
    tw_rect page;
    if (generated && can_generate_all(map)) {
        tw_rect pages = tw_rect_cover(map->cells, TW_PAGE_SIDE);
        for (uint32_t i = 0; i < tw_rect_area(pages); i++)
            tw_vec_push(&chunks, tw_rect_scale(tw_rect_at(tw_rect_cell(pages, i)), TW_PAGE_SIDE));
    } else {
        for (size_t cursor = 0; tw_tiles_next_page(tiles, &cursor, &page);)
            tw_vec_push(&chunks, page);
        tw_vec_sort(&chunks, compare_rows);
    }
    if (generated) {
        TW_EACH (chunk, &chunks) *chunk = tw_rect_intersect(*chunk, map->cells);
    }
    return chunks;
}

static void write_cells(exporter *e, const tw_tiles *tiles) {
    tw_rect cells = e->map->cells;
    fprintf(e->file, ",\"width\":%d,\"height\":%d,\"encoding\":\"base64\",\"compression\":\"zlib\"",
            tw_rect_width(cells), tw_rect_height(cells));
    if (!e->chunked) {
        write_data(e, tiles, cells);
        return;
    }
    fprintf(e->file, ",\"startx\":%d,\"starty\":%d", cells.left, cells.top);
    open_list(e, "chunks");
    rect_list chunks = chunks_of(e->map, tiles);
    TW_EACH (chunk, &chunks) {
        if (tw_rect_is_empty(*chunk)) continue;
        open_item(e, json_pack("{si si si si}", "x", chunk->left, "y", chunk->top, "width",
                               tw_rect_width(*chunk), "height", tw_rect_height(*chunk)));
        write_data(e, tiles, *chunk);
        close_item(e);
    }
    tw_vec_clear(&chunks);
    close_list(e);
}

/* Layers keep their ids, so that saved edits still find them if this replaces the map's file. */
static uint64_t lasting_id(const tw_map *map, const tw_layer *layer) {
    uint64_t id = tw_layer_lasting_id(map, layer);
    return id < INT32_MAX - TW_MAP_MAX_LAYERS ? id : 0;
}

static json_t *layer_json(exporter *e, const tw_layer *layer) {
    json_t *json = tw_tiled_layer_json(e->map, layer, e->holder);
    uint64_t id = lasting_id(e->map, layer);
    json_object_set_new(json, "id", json_integer((json_int_t)(id ? id : ++e->last_layer_id)));
    return json;
}

static void write_layers(exporter *e, int32_t parent) {
    open_list(e, "layers");
    TW_EACH (layer, &e->map->layers) {
        if (layer->parent != parent) continue;
        open_item(e, layer_json(e, layer));
        if (layer->kind == TW_LAYER_TILES) write_cells(e, layer->tiles);
        if (layer->kind == TW_LAYER_GROUP) write_layers(e, (int32_t)(layer - e->map->layers.items));
        if (layer->kind == TW_LAYER_OBJECTS) {
            open_list(e, "objects");
            for (size_t i = 0; i < layer->object_count; i++)
                write_item(e, tw_tiled_object_json(&layer->objects[i]));
            close_list(e);
        }
        close_item(e);
    }
    close_list(e);
}

static void write_map(FILE *file, void *context) {
    exporter *e = context;
    e->file = file;
    json_t *json = tw_tiled_map_json(e->map, e->chunked);
    int without_id = 0;
    TW_EACH (layer, &e->map->layers) {
        uint64_t id = lasting_id(e->map, layer);
        e->last_layer_id = TW_MAX(e->last_layer_id, id);
        without_id += !id;
    }
    json_object_set_new(json, "nextlayerid",
                        json_integer((json_int_t)e->last_layer_id + without_id + 1));
    if (e->chunked && tw_export_is_whole(e->map)) tw_rooms_write(e->map, json);
    open_item(e, json);
    open_list(e, "tilesets");
    TW_EACH (tileset, &e->map->tilesets) write_tileset(e, tileset);
    close_list(e);
    write_layers(e, -1);
    close_item(e);
    fputc('\n', file);
}

/* A finite map in Tiled is one block that starts at cell 0,0. Any other is written as an infinite
 * one, so that each cell keeps its number and the gaps take no room. */
static bool needs_chunks(const tw_map *map) {
    tw_rect cells = map->cells;
    uint64_t area = tw_rect_area(cells);
    return !tw_export_is_whole(map) || map->infinite || map->rooms.count > 1 || cells.left != 0 ||
           cells.top != 0 || area == 0 || area > TW_MAP_MAX_BLOCK_CELLS ||
           cells.right > TW_MAP_MAX_WIDTH || tw_rect_area(tw_map_drawn_cells(map, cells)) != area;
}

tw_status tw_export_json(const tw_map *map, const char *destination, tw_error *err) {
    exporter e = {.map = map,
                  .holder = destination ? destination : "-",
                  .chunked = needs_chunks(map),
                  .encoder = tw_tile_encoder_create()};
    tw_status status = tw_output_write(destination, write_map, &e, err);
    tw_tile_encoder_destroy(e.encoder);
    return status;
}
