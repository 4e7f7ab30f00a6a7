#include "map/minimap/swatches.h"

#include "base/random.h"

#include <math.h>

/* Tiles that are near in a tileset tend to be of one material, so they get like hues. These run
 * from sand through green to slate, which leaves the bright ones for what is drawn on top. */
static uint32_t made_up(const char *tileset_name, uint32_t id) {
    uint64_t seed = 0;
    for (const char *c = tileset_name; *c; c++) seed = tw_mix(seed + (uint8_t)*c);
    double hue = -2 + 1.5 * sin((double)(seed % 628) / 100 + id * 0.03);
    double light = 145 + (double)(tw_mix(seed + id) % 36);
    uint32_t color = 0xff;
    for (int i = 0; i < 3; i++) color = color << 8 | (uint32_t)(light + 28 * cos(hue + i * 2.094));
    return color;
}

static uint32_t average(const tw_picture *picture, tw_rect part, const char *transparent_color) {
    const char *digits = transparent_color + (*transparent_color == '#');
    uint32_t key = *digits ? 0xff000000U | (uint32_t)strtoul(digits, NULL, 16) : 0;
    uint64_t sums[3] = {0}, weight = 0;
    part = tw_rect_intersect(part, picture->bounds);
    uint64_t count = tw_rect_area(part);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pixel = picture->pixels[tw_rect_index(picture->bounds, tw_rect_cell(part, i))];
        uint64_t alpha = pixel == key ? 0 : pixel >> 24;
        weight += alpha;
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += alpha * (pixel >> 8 * channel & 255);
    }
    if (!weight) return 0;
    /* A diamond fills half of its image, and is to hide what is under it. */
    uint64_t alpha = TW_MIN(2 * weight / count, 255);
    return (uint32_t)(alpha << 24 | sums[2] / weight << 16 | sums[1] / weight << 8 |
                      sums[0] / weight);
}

static void drop_sheets(tw_swatches *swatches) {
    size_t cursor = 0;
    for (tw_picture *sheet; (sheet = tw_table_next(&swatches->sheets, &cursor)); free(sheet))
        free(sheet->pixels);
    tw_table_clear(&swatches->sheets);
    swatches->sheet_pixels = 0;
}

/* It has no pixels if the image cannot be read. */
static const tw_picture *sheet_of(tw_swatches *swatches, uint32_t gid, const tw_image *image) {
    tw_picture *sheet = tw_table_get(&swatches->sheets, gid);
    if (sheet) return sheet;
    if (swatches->sheet_pixels > 2 * TW_PICTURE_MAX_PIXELS) drop_sheets(swatches);
    sheet = tw_alloc(1, sizeof *sheet);
    if (*image->path && tw_picture_read(image->path, sheet))
        swatches->sheet_pixels += tw_rect_area(sheet->bounds);
    tw_table_put(&swatches->sheets, gid, sheet);
    return sheet;
}

static tw_rect place_in_sheet(const tw_tileset *tileset, uint32_t id, tw_rect sheet) {
    tw_point size = tileset->tile_px;
    int64_t margin = tileset->margin_px, spacing = tileset->spacing_px, columns = tileset->columns;
    if (columns <= 0) columns = (sheet.right - margin + spacing) / TW_MAX(size.x + spacing, 1);
    if (columns <= 0) return (tw_rect){0};
    int64_t x = margin + id % columns * (size.x + spacing);
    int64_t y = margin + id / columns * (size.y + spacing);
    if (x < 0 || y < 0 || size.x < 0 || size.y < 0 || x + size.x > sheet.right ||
        y + size.y > sheet.bottom)
        return (tw_rect){0};
    return tw_rect_move((tw_rect){0, 0, size.x, size.y}, (tw_point){(int32_t)x, (int32_t)y});
}

static uint32_t work_out(tw_swatches *swatches, uint32_t gid) {
    const tw_tileset *tileset = tw_map_tileset_of(swatches->map, gid);
    if (!tileset) return made_up("", gid);
    uint32_t id = gid - tileset->first_gid;
    const tw_tile *tile = tw_tileset_tile(tileset, id);
    if (tile && tile->color) return tile->color;

    bool alone = tile && *tile->image.path;
    const tw_image *image = alone ? &tile->image : &tileset->image;
    const tw_picture *sheet = sheet_of(swatches, alone ? gid : tileset->first_gid, image);
    if (!sheet->pixels) return made_up(tileset->name, id);
    tw_rect part = alone ? tile->image_part : place_in_sheet(tileset, id, sheet->bounds);
    if (alone && tw_rect_is_empty(part)) part = sheet->bounds;
    return average(sheet, part, image->transparent_color);
}

uint32_t tw_swatches_get(tw_swatches *swatches, uint32_t gid) {
    gid &= TW_GID_TILE;
    if (!gid) return 0;
    uint32_t color = tw_table_get_number(&swatches->colors, gid);
    if (color) return color;
    color = work_out(swatches, gid);
    if (!color) color = 1; /* As transparent, and the table can hold it. */
    tw_table_put_number(&swatches->colors, gid, color);
    return color;
}

void tw_swatches_clear(tw_swatches *swatches) {
    drop_sheets(swatches);
    tw_table_clear(&swatches->colors);
}
