#include "map/generated/region_tmx.h"

#include "base/file.h"
#include "base/output.h"
#include "base/random.h"
#include "base/text.h"
#include "map/minimap/swatches.h"
#include "map/tiled/tile_encoder.h"

#include <libxml/entities.h>
#include <unistd.h>
#include <zlib.h>

typedef struct {
    const tw_map *map;
    tw_rect cells;
    char image_name[32];
} region;

/* One row of tiles, each its colour with a little grain. */
static tw_picture draw_tileset(const tw_map *map) {
    const tw_tileset *tileset = &map->tilesets.items[0];
    tw_point size = tileset->tile_px;
    tw_picture picture =
        tw_picture_of_size((tw_point){size.x * (int32_t)tileset->id_limit, size.y});
    tw_swatches swatches = {.map = map};
    for (uint32_t i = 0; i < tw_rect_area(picture.bounds); i++) {
        tw_point at = tw_rect_cell(picture.bounds, i);
        uint32_t color = tw_swatches_get(&swatches, tileset->first_gid + (uint32_t)(at.x / size.x));
        uint64_t grain = tw_mix(tw_table_key(at.x / 2, at.y / 2)) % 12;
        picture.pixels[i] = tw_color_blend(color, grain == 0   ? 0x14000000
                                                  : grain == 1 ? 0x14ffffff
                                                               : 0);
    }
    tw_swatches_clear(&swatches);
    return picture;
}

static tw_status require_same(const char *path, const tw_buffer *png, tw_error *err) {
    tw_buffer old = {0};
    bool same = tw_file_read(path, png->count, &old, err) == TW_OK && old.count == png->count &&
                memcmp(old.items, png->items, old.count) == 0;
    tw_vec_clear(&old);
    if (same) return TW_OK;
    return tw_fail_at(err, TW_ERR_SYSTEM, ((tw_place){path, 0}),
                      "the tileset's picture would replace this other file; move it away");
}

static tw_status write_image(region *r, const char *map_path, tw_error *err) {
    tw_picture picture = draw_tileset(r->map);
    tw_buffer png = {0};
    tw_picture_encode(&picture, &png);
    tw_text_format(r->image_name, sizeof r->image_name, "terrain-%08lx.png",
                   crc32_z(0, png.items, png.count));
    tw_arena arena = {0};
    const char *path = tw_file_resolve(&arena, map_path, r->image_name);
    tw_status status = access(path, F_OK) == 0 ? require_same(path, &png, err)
                                               : tw_picture_write(&picture, path, err);
    tw_arena_clear(&arena);
    tw_vec_clear(&png);
    free(picture.pixels);
    return status;
}

static void write_tileset(FILE *file, const tw_tileset *tileset, const char *image_name) {
    tw_point size = tileset->tile_px;
    uint32_t count = tileset->id_limit;
    fprintf(file,
            " <tileset firstgid=\"1\" name=\"%s\" tilewidth=\"%d\" tileheight=\"%d\""
            " tilecount=\"%u\" columns=\"%u\">\n"
            "  <image source=\"%s\" width=\"%d\" height=\"%d\"/>\n",
            tileset->name, size.x, size.y, count, count, image_name, size.x * (int32_t)count,
            size.y);
    for (const tw_tile *tile = tileset->tiles; tile < tileset->tiles + count; tile++) {
        xmlChar *name = tw_allocated(xmlEncodeSpecialChars(NULL, BAD_CAST tile->class_name));
        fprintf(file, "  <tile id=\"%u\" type=\"%s\">\n   <properties>\n", tile->id, name);
        xmlFree(name);
        TW_EACH (flag, &tile->properties)
            fprintf(file, "    <property name=\"%s\" type=\"bool\" value=\"%s\"/>\n", flag->name,
                    flag->value);
        fputs("   </properties>\n  </tile>\n", file);
    }
    fputs(" </tileset>\n", file);
}

static void write_tiles(FILE *file, const tw_layer *layer, tw_rect cells) {
    fprintf(file,
            " <layer id=\"1\" name=\"%s\" width=\"%d\" height=\"%d\">\n"
            "  <data encoding=\"base64\" compression=\"zlib\">",
            layer->name, tw_rect_width(cells), tw_rect_height(cells));
    tw_tile_encoder *encoder = tw_tile_encoder_create();
    tw_tile_encoder_write(encoder, layer->tiles, cells, file);
    tw_tile_encoder_destroy(encoder);
    fputs("</data>\n </layer>\n", file);
}

/* Only if all of it is in the region, since a sliver of it might be all wall. */
static void write_spawn(FILE *file, const tw_layer *layer, tw_rect region_px) {
    const tw_object *spawn = &layer->objects[0];
    tw_pixels at = {spawn->position.x - region_px.left, spawn->position.y - region_px.top};
    if (at.x < 0 || at.y < 0 || at.x + spawn->size.x > tw_rect_width(region_px) ||
        at.y + spawn->size.y > tw_rect_height(region_px))
        return;
    fprintf(
        file,
        " <objectgroup id=\"2\" name=\"%s\">\n"
        "  <object id=\"1\" name=\"%s\" x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\"/>\n"
        " </objectgroup>\n",
        layer->name, spawn->name, at.x, at.y, spawn->size.x, spawn->size.y);
}

static void write_map(FILE *file, void *context) {
    const region *r = context;
    tw_point tile_px = r->map->grid.tile_px;
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<map version=\"1.8\" orientation=\"orthogonal\" renderorder=\"right-down\""
            " width=\"%d\" height=\"%d\" tilewidth=\"%d\" tileheight=\"%d\" infinite=\"0\""
            " nextlayerid=\"3\" nextobjectid=\"2\">\n",
            tw_rect_width(r->cells), tw_rect_height(r->cells), tile_px.x, tile_px.y);
    write_tileset(file, &r->map->tilesets.items[0], r->image_name);
    TW_EACH (layer, &r->map->layers) {
        if (layer->tiles)
            write_tiles(file, layer, r->cells);
        else
            write_spawn(file, layer, tw_rect_scale(r->cells, tile_px.x));
    }
    fputs("</map>\n", file);
}

tw_status tw_region_write_tmx(const tw_map *map, tw_rect cells, const char *path, tw_error *err) {
    if (tw_rect_area(cells) > TW_MAP_MAX_BLOCK_CELLS ||
        tw_max(tw_rect_width(cells), tw_rect_height(cells)) > TW_MAP_MAX_WIDTH)
        return tw_fail(
            err, TW_ERR_LIMIT, "%dx%d is too large: the limits are %d cells, and %d a side",
            tw_rect_width(cells), tw_rect_height(cells), TW_MAP_MAX_BLOCK_CELLS, TW_MAP_MAX_WIDTH);
    tw_rect all = map->cells;
    if (tw_rect_area(tw_rect_intersect(cells, all)) < tw_rect_area(cells))
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "those cells are not all in the world, which is %d,%d,%dx%d", all.left,
                       all.top, tw_rect_width(all), tw_rect_height(all));
    region r = {map, cells};
    TW_TRY(write_image(&r, path, err));
    return tw_output_write(path, write_map, &r, err);
}
