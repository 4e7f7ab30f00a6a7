#include "map/minimap/minimap.h"

#include "map/minimap/swatches.h"
#include "map/parts.h"
#include "map/projection.h"
#include "map/spawn.h"
#include "map/walls/collision.h"

#include <math.h>

#define BARE_COLOR 0xffd9d6cfU
#define WALL_TINT 0x841b1d29U
#define CLEAR_WALL_TINT 0x241b1d29U
#define WALL_EDGE 0x9010111aU
#define LEDGE_COLOR 0xffe08a1eU
#define CHUNK_LINE 0x78ffffffU
#define OBJECT_COLOR 0xffffd23fU
#define SPAWN_COLOR 0xffff2d7aU
#define DOT_RIM 0xff10111aU

enum {
    FITTED_SIDE_PX = 2048,
    FITTED_TILE_PX = 16,
    PATCH_PX = 128,
    PATCH_BLOCKS = 128,
    /* What is known of a pixel. */
    ON_MAP = 1,
    WALL = 2,
    ODD_CHUNK_X = 4,
    ODD_CHUNK_Y = 8,
};

struct sample {
    uint32_t index; /* In the picture. */
    tw_point position, cell;
};

typedef struct {
    const tw_map *map;
    tw_rect cells;
    int32_t chunk_units;
    tw_pixels origin; /* The picture's corner, on screen. */
    double zoom;
    tw_transform from_screen;
    tw_picture picture;
    uint8_t *marks;
    tw_swatches swatches;

    /* The pixels of the patch in hand that are on the map, and what is under each. */
    TW_VEC(struct sample) samples;
    TW_VEC(uint32_t) gids;
} painter;

static tw_pixels to_picture(const painter *p, tw_point position) {
    tw_pixels screen = tw_map_to_screen(p->map, position);
    return (tw_pixels){(screen.x - p->origin.x) * p->zoom, (screen.y - p->origin.y) * p->zoom};
}

static tw_point position_of(const painter *p, uint32_t index, tw_pixels offset) {
    tw_point pixel = tw_rect_cell(p->picture.bounds, index);
    tw_pixels screen = {p->origin.x - offset.x + (pixel.x + 0.5) / p->zoom,
                        p->origin.y - offset.y + (pixel.y + 0.5) / p->zoom};
    return tw_nearest_position(tw_transform_apply(p->from_screen, screen));
}

/* Sets the samples' cells to those of a layer at `offset`, and returns the rectangle around them.
 */
static tw_rect find_cells(painter *p, tw_pixels offset) {
    tw_rect cells = {0};
    TW_EACH (sample, &p->samples) {
        sample->cell = tw_grid_cell_at(&p->map->grid, position_of(p, sample->index, offset));
        cells = tw_rect_union(cells, tw_rect_at(sample->cell));
    }
    return cells;
}

static tw_rect take_samples(painter *p, tw_rect patch) {
    tw_rect cells = {0};
    p->samples.count = 0;
    for (uint32_t i = 0; i < tw_rect_area(patch); i++) {
        struct sample sample = {tw_rect_index(p->picture.bounds, tw_rect_cell(patch, i))};
        sample.position = position_of(p, sample.index, (tw_pixels){0});
        sample.cell = tw_grid_cell_at(&p->map->grid, sample.position);
        if (!tw_rect_contains(p->cells, sample.cell)) continue;
        cells = tw_rect_union(cells, tw_rect_at(sample.cell));
        tw_vec_push(&p->samples, sample);
    }
    bool *on_map = tw_alloc(tw_rect_area(cells), sizeof *on_map);
    tw_parts_on_map(p->map, cells, on_map);
    size_t kept = 0;
    TW_EACH (sample, &p->samples)
        if (on_map[tw_rect_index(cells, sample->cell)]) p->samples.items[kept++] = *sample;
    p->samples.count = kept;
    free(on_map);
    return cells;
}

/* 0 if it or one of its groups is hidden. */
static double opacity_of(const tw_map *map, const tw_layer *layer) {
    double own = layer->hidden ? 0 : fmin(fmax(layer->opacity, 0), 1);
    return layer->parent < 0 ? own : own * opacity_of(map, &map->layers.items[layer->parent]);
}

static void paint_terrain(painter *p, tw_rect cells) {
    TW_EACH (sample, &p->samples) p->picture.pixels[sample->index] = BARE_COLOR;
    tw_pixels offset = {0};
    TW_EACH (layer, &p->map->layers) {
        double opacity = layer->tiles ? opacity_of(p->map, layer) : 0;
        if (opacity == 0) continue;
        if (layer->offset.x != offset.x || layer->offset.y != offset.y)
            cells = find_cells(p, offset = layer->offset);
        tw_vec_reserve(&p->gids, tw_rect_area(cells));
        if (!tw_tiles_read(layer->tiles, cells, p->gids.items)) continue;
        TW_EACH (sample, &p->samples) {
            uint32_t gid = p->gids.items[tw_rect_index(cells, sample->cell)];
            if (!gid) continue;
            uint32_t color = tw_swatches_get(&p->swatches, gid);
            uint32_t *pixel = &p->picture.pixels[sample->index];
            *pixel = tw_color_blend(
                *pixel, tw_color_with_alpha(color, (uint32_t)((color >> 24) * opacity)));
        }
    }
}

static bool has_bit(const tw_sheet *sheet, tw_plane plane, tw_point position) {
    tw_point bit = tw_point_floor_div(position, TW_BIT_UNITS);
    const tw_mask *mask =
        tw_sheet_mask(sheet, tw_rect_index(sheet->blocks, tw_point_floor_div(bit, TW_BLOCK_BITS)));
    uint16_t row = mask->rows[plane][tw_floor_mod(bit.y, TW_BLOCK_BITS)];
    return row >> tw_floor_mod(bit.x, TW_BLOCK_BITS) & 1;
}

static void paint_walls(painter *p) {
    tw_rect box = {0};
    TW_EACH (sample, &p->samples) box = tw_rect_union(box, tw_rect_at(sample->position));
    tw_sheet sheet = tw_collision_sheet(p->map, tw_rect_cover(box, TW_BLOCK_UNITS));
    TW_EACH (sample, &p->samples) {
        uint32_t *pixel = &p->picture.pixels[sample->index];
        bool solid = has_bit(&sheet, TW_PLANE_SOLID, sample->position);
        if (solid)
            *pixel = tw_color_blend(*pixel, has_bit(&sheet, TW_PLANE_SIGHT, sample->position)
                                                ? WALL_TINT
                                                : CLEAR_WALL_TINT);
        else if (has_bit(&sheet, TW_PLANE_ONE_WAY, sample->position))
            *pixel = LEDGE_COLOR;
        tw_point chunk = tw_point_floor_div(sample->position, p->chunk_units);
        p->marks[sample->index] = (uint8_t)(ON_MAP | solid * WALL | (chunk.x & 1) * ODD_CHUNK_X |
                                            (chunk.y & 1) * ODD_CHUNK_Y);
    }
    tw_sheet_clear(&sheet);
}

/* At most how far in the plane one pixel of the picture reaches, along either axis. */
static double units_per_pixel(const painter *p) {
    tw_pixels tile = {p->map->grid.tile_px.x, p->map->grid.tile_px.y};
    tw_point across = tw_map_shift(p->map, (tw_pixels){tile.x, 0});
    tw_point down = tw_map_shift(p->map, (tw_pixels){0, tile.y});
    return fmax(tw_abs(across.x) / tile.x + tw_abs(down.x) / tile.y,
                tw_abs(across.y) / tile.x + tw_abs(down.y) / tile.y) /
           p->zoom;
}

static void paint_patches(painter *p) {
    /* Where pixels are this far apart, it is quicker to look under each than between them. */
    enum { FAR_BLOCKS = 12 };
    double blocks = units_per_pixel(p) / TW_BLOCK_UNITS;
    int32_t side = blocks > FAR_BLOCKS ? 1 : (int32_t)fmin(PATCH_BLOCKS / blocks, PATCH_PX);
    tw_rect all = p->picture.bounds;
    for (int32_t y = 0; y < all.bottom; y += side) {
        for (int32_t x = 0; x < all.right; x += side) {
            tw_rect cells =
                take_samples(p, tw_rect_intersect(all, (tw_rect){x, y, x + side, y + side}));
            if (!p->samples.count) continue;
            paint_terrain(p, cells);
            paint_walls(p);
        }
    }
}

/* The marks in which the pixel at `by` from `at` differs, or 0 if it is off the map. */
static int contrast(const painter *p, tw_point at, tw_point by) {
    tw_rect all = p->picture.bounds;
    if (!tw_rect_contains(all, tw_point_add(at, by))) return 0;
    uint8_t other = p->marks[tw_rect_index(all, tw_point_add(at, by))];
    return other ? other ^ p->marks[tw_rect_index(all, at)] : 0;
}

/* Lines are left out where they would be so close as to hide what they divide. */
static void paint_edges(painter *p) {
    double units = units_per_pixel(p);
    bool wall_edges = units * 3 <= TW_BLOCK_UNITS, chunk_lines = units * 12 <= p->chunk_units;
    for (uint32_t i = 0; i < tw_rect_area(p->picture.bounds); i++) {
        if (!p->marks[i]) continue;
        tw_point at = tw_rect_cell(p->picture.bounds, i);
        int before = contrast(p, at, (tw_point){-1, 0}) | contrast(p, at, (tw_point){0, -1});
        int after = contrast(p, at, (tw_point){1, 0}) | contrast(p, at, (tw_point){0, 1});
        uint32_t *pixel = &p->picture.pixels[i];
        if (wall_edges && p->marks[i] & (before | after) & WALL)
            *pixel = tw_color_blend(*pixel, WALL_EDGE);
        if (chunk_lines && before & (ODD_CHUNK_X | ODD_CHUNK_Y))
            *pixel = tw_color_blend(*pixel,
                                    (at.x + at.y) / 3 % 2 ? CHUNK_LINE : CHUNK_LINE & 0xff000000U);
    }
}

static void paint_dot(painter *p, tw_pixels at, int32_t radius, uint32_t color) {
    tw_rect all = p->picture.bounds;
    if (at.x < 0 || at.y < 0 || at.x > all.right || at.y > all.bottom) return;
    tw_point centre = tw_rect_nearest(all, (tw_point){(int32_t)at.x, (int32_t)at.y});
    tw_rect box = tw_rect_intersect(all, tw_rect_grow(tw_rect_at(centre), radius));
    for (uint32_t i = 0; i < tw_rect_area(box); i++) {
        tw_point pixel = tw_rect_cell(box, i);
        if (tw_distance_squared(pixel, centre) <= (uint64_t)radius * (uint64_t)(radius + 1))
            p->picture.pixels[tw_rect_index(all, pixel)] = color;
    }
}

/* Narrows span[0] to span[1] to the part of from + t * by that lies between 0 and `end`. */
static void clip(double from, double by, double end, double span[2]) {
    if (by == 0) return;
    span[0] = fmax(span[0], fmin(-from / by, (end - from) / by));
    span[1] = fmin(span[1], fmax(-from / by, (end - from) / by));
}

static void paint_line(painter *p, tw_pixels from, tw_pixels to, uint32_t color) {
    tw_pixels by = {to.x - from.x, to.y - from.y};
    double span[2] = {0, 1};
    clip(from.x, by.x, p->picture.bounds.right, span);
    clip(from.y, by.y, p->picture.bounds.bottom, span);
    if (span[0] > span[1]) return;
    int32_t steps = 1 + (int32_t)(fmax(fabs(by.x), fabs(by.y)) * (span[1] - span[0]));
    for (int32_t i = 0; i <= steps; i++) {
        double t = span[0] + (span[1] - span[0]) * i / steps;
        paint_dot(p, (tw_pixels){from.x + by.x * t, from.y + by.y * t}, 0, color);
    }
}

/* A spawn, and an object that has no extent, get a dot in the middle. */
static void paint_object(painter *p, const tw_layer *layer, const tw_object *object,
                         bool is_spawn) {
    uint32_t color = is_spawn ? SPAWN_COLOR : OBJECT_COLOR;
    tw_outline outline = {0};
    tw_map_object_outline(p->map, layer, object, &outline);
    const tw_pixels *corners = outline.corners.items;
    size_t count = outline.corners.count;
    for (size_t i = outline.open; i < count; i++)
        paint_line(p, to_picture(p, tw_nearest_position(corners[(i + count - 1) % count])),
                   to_picture(p, tw_nearest_position(corners[i])), color);
    tw_vec_clear(&outline.corners);

    tw_rect box = tw_map_object_box(p->map, layer, object);
    if (!is_spawn && (box.left != box.right || box.top != box.bottom)) return;
    int32_t radius = is_spawn ? 4 : 2;
    paint_dot(p, to_picture(p, tw_parts_middle(box)), radius + 1, DOT_RIM);
    paint_dot(p, to_picture(p, tw_parts_middle(box)), radius, color);
}

static void paint_objects(painter *p) {
    TW_EACH (layer, &p->map->layers)
        for (size_t i = 0; i < layer->object_count; i++)
            paint_object(p, layer, &layer->objects[i], false);
    tw_spawns spawns = tw_spawns_of_objects(p->map);
    TW_EACH (place, &spawns.places) paint_object(p, place->layer, place->object, true);
    tw_spawns_clear(&spawns);
}

/* Sets the origin, and returns the size of the cells on screen. */
static tw_pixels measure(painter *p) {
    tw_rect r = p->cells;
    /* Staggering may push out either of the two outermost rows or columns. */
    int32_t xs[] = {r.left, r.left + 1, r.right - 2, r.right - 1};
    int32_t ys[] = {r.top, r.top + 1, r.bottom - 2, r.bottom - 1};
    tw_pixels low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (int i = 0; i < 16; i++) {
        tw_point cell = tw_rect_nearest(r, (tw_point){xs[i % 4], ys[i / 4]});
        tw_point corners[TW_GRID_MAX_NEIGHBOURS];
        for (int j = tw_grid_outline(&p->map->grid, cell, corners); j--;) {
            tw_pixels at = tw_map_to_screen(p->map, corners[j]);
            low = (tw_pixels){fmin(low.x, at.x), fmin(low.y, at.y)};
            high = (tw_pixels){fmax(high.x, at.x), fmax(high.y, at.y)};
        }
    }
    p->origin = low;
    return (tw_pixels){high.x - low.x, high.y - low.y};
}

/* Whole pixels to a tile where there is room, so that all tiles come out alike. */
static double fitting_scale(tw_point tile_px, tw_pixels screen) {
    double roomy = FITTED_TILE_PX * fmax((double)tile_px.x / tile_px.y, 1);
    double scale = fmin(roomy, (double)FITTED_SIDE_PX * tile_px.x / fmax(screen.x, screen.y));
    return scale > 1 ? floor(scale) : scale;
}

tw_status tw_minimap_draw(const tw_map *map, tw_minimap_options options, tw_picture *out,
                          tw_error *err) {
    painter p = {.map = map,
                 .chunk_units = options.chunk_size * TW_BLOCK_UNITS,
                 .from_screen = tw_map_screen_to_units(map),
                 .swatches = {map}};
    p.cells = tw_rect_intersect(options.cells, map->cells);
    if (tw_rect_is_empty(p.cells))
        return tw_fail_at(err, TW_ERR_NOT_FOUND, ((tw_place){map->path, 0}),
                          "nothing to draw: the map's cells are %d,%d,%dx%d", map->cells.left,
                          map->cells.top, tw_rect_width(map->cells), tw_rect_height(map->cells));
    tw_pixels screen = measure(&p);
    double scale =
        options.scale_px > 0 ? options.scale_px : fitting_scale(map->grid.tile_px, screen);
    p.zoom = scale / map->grid.tile_px.x;
    tw_pixels size = {fmax(round(screen.x * p.zoom), 1), fmax(round(screen.y * p.zoom), 1)};
    if (fmax(size.x, size.y) > TW_PICTURE_MAX_SIDE || size.x * size.y > TW_PICTURE_MAX_PIXELS)
        return tw_fail(err, TW_ERR_LIMIT,
                       "the picture would be %.0fx%.0f, and the limits are %d pixels, and %d a "
                       "side: choose a smaller scale or area",
                       size.x, size.y, TW_PICTURE_MAX_PIXELS, TW_PICTURE_MAX_SIDE);

    p.picture = tw_picture_of_size((tw_point){(int32_t)size.x, (int32_t)size.y});
    p.marks = tw_alloc(tw_rect_area(p.picture.bounds), 1);
    paint_patches(&p);
    paint_edges(&p);
    paint_objects(&p);
    free(p.marks);
    tw_vec_clear(&p.samples);
    tw_vec_clear(&p.gids);
    tw_swatches_clear(&p.swatches);
    *out = p.picture;
    return TW_OK;
}
