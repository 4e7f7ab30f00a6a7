#include "map/projection.h"

#include "motion/screen.h"

#include <math.h>

/* Takes the unit square to a diamond of this size, whose top is at `top_x`, 0. */
static tw_transform diamond(tw_point size_px, double top_x) {
    return (tw_transform){
        {size_px.x / 2.0, size_px.y / 2.0}, {size_px.x / -2.0, size_px.y / 2.0}, {top_x, 0}};
}

static tw_transform units_to_screen(const tw_map *map) {
    const tw_grid *grid = &map->grid;
    tw_screen_axes axes = tw_screen_axes_of(grid);
    tw_transform transform = {{axes.x_across, axes.x_down}, {axes.y_across, axes.y_down}, {0, 0}};
    if (!tw_grid_has_diamonds(grid)) return transform;
    double halves = grid->orientation == TW_STAGGERED ? 1 + grid->stagger_even
                                                      : (double)map->cells.bottom - map->cells.top;
    transform.origin.x = floor(halves * tw_max(grid->box_px.x, 1) / 2);
    return transform;
}

tw_transform tw_map_screen_to_units(const tw_map *map) {
    return tw_transform_invert(units_to_screen(map));
}

/* Isometric objects are stored with a cell as long as a tile is high, on both axes. */
static tw_transform unproject(tw_point tile_px, double units) {
    return tw_transform_scale(units / tile_px.y, units / tile_px.y);
}

static tw_transform pixels_to_screen(const tw_map *map) {
    if (map->grid.orientation != TW_ISOMETRIC) return tw_transform_move(0, 0);
    return tw_transform_then(unproject(map->grid.tile_px, TW_TILE_UNITS), units_to_screen(map));
}

tw_pixels tw_map_to_screen(const tw_map *map, tw_point position) {
    return tw_transform_apply(units_to_screen(map), (tw_pixels){position.x, position.y});
}

tw_point tw_map_from_screen(const tw_map *map, tw_pixels screen) {
    return tw_nearest_position(tw_transform_apply(tw_map_screen_to_units(map), screen));
}

tw_point tw_map_shift(const tw_map *map, tw_pixels screen) {
    tw_transform linear = tw_map_screen_to_units(map);
    linear.origin = (tw_pixels){0};
    return tw_nearest_position(tw_transform_apply(linear, screen));
}

/* The box across which a cell's fractions run. In a hexagon, the fraction along the staggered axis
 * runs from edge to edge wherever it is taken, so that every fraction is within the cell. */
static tw_rect span_of(const tw_grid *grid, tw_point cell, tw_point position) {
    tw_rect span = tw_grid_section(grid, cell, position);
    if (grid->orientation != TW_HEXAGONAL) return span;
    tw_rect box = tw_rect_around(tw_grid_centre(grid, cell), grid->cell_units);
    return grid->stagger_x ? (tw_rect){span.left, box.top, span.right, box.bottom}
                           : (tw_rect){box.left, span.top, box.right, span.bottom};
}

tw_pixels tw_map_to_tiles(const tw_map *map, tw_point position) {
    tw_point cell = tw_grid_cell_at(&map->grid, position);
    tw_rect span = span_of(&map->grid, cell, position);
    return (tw_pixels){cell.x + (double)(position.x - span.left) / tw_rect_width(span),
                       cell.y + (double)(position.y - span.top) / tw_rect_height(span)};
}

tw_point tw_map_from_tiles(const tw_map *map, tw_pixels tiles) {
    const tw_grid *grid = &map->grid;
    tw_point cell = tw_rect_nearest(
        tw_grid_limit(grid), tw_nearest_position((tw_pixels){floor(tiles.x), floor(tiles.y)}));
    tw_point position = tw_grid_centre(grid, cell);
    /* The first round settles the unstaggered axis, on which the other depends. */
    for (int round = 0; round < 2; round++) {
        tw_rect span = span_of(grid, cell, position);
        position = tw_rect_nearest(
            span,
            tw_nearest_position((tw_pixels){span.left + (tiles.x - cell.x) * tw_rect_width(span),
                                            span.top + (tiles.y - cell.y) * tw_rect_height(span)}));
    }
    return position;
}

tw_pixels tw_map_object_on_screen(const tw_map *map, const tw_layer *layer,
                                  const tw_object *object) {
    tw_pixels at = tw_transform_apply(pixels_to_screen(map), object->position);
    return (tw_pixels){layer->offset.x + at.x, layer->offset.y + at.y};
}

/* From a shape's own pixels. It is turned after it is projected. */
static tw_transform shape_to_screen(const tw_object *shape, tw_transform projection) {
    tw_transform placed =
        tw_transform_then(tw_transform_move(shape->position.x, shape->position.y), projection);
    return tw_transform_then(placed, tw_transform_turn(shape->rotation, placed.origin));
}

/* Where a tile object's anchor is in its image, as a fraction of each side. */
static tw_pixels alignment_of(const tw_map *map, const tw_tileset *tileset) {
    static const char *const names[] = {"topleft", "top",        "topright", "left",       "center",
                                        "right",   "bottomleft", "bottom",   "bottomright"};
    for (int row = 0; tileset && row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (strcmp(tileset->object_alignment, names[3 * row + column]) == 0)
                return (tw_pixels){column / 2.0, row / 2.0};
    return (tw_pixels){map->grid.orientation == TW_ISOMETRIC ? 0.5 : 0, 1};
}

/* Flips and turns an image about the origin, as the top bits of `gid` say. */
static tw_transform flips_of(const tw_map *map, uint32_t gid) {
    tw_transform mirror =
        tw_transform_scale(gid & TW_GID_FLIP_X ? -1 : 1, gid & TW_GID_FLIP_Y ? -1 : 1);
    if (map->grid.orientation == TW_HEXAGONAL) {
        int degrees = (gid & TW_GID_FLIP_DIAGONAL ? 60 : 0) + (gid & TW_GID_TURN_HEX ? 120 : 0);
        return tw_transform_then(mirror, tw_transform_turn(degrees, (tw_pixels){0}));
    }
    if (!(gid & TW_GID_FLIP_DIAGONAL)) return mirror;
    return tw_transform_then((tw_transform){{0, 1}, {1, 0}, {0, 0}}, mirror);
}

static tw_placed_tile unplaced_tile(const tw_map *map, uint32_t gid) {
    const tw_tileset *tileset = tw_map_tileset_of(map, gid);
    tw_point size = tileset ? tileset->tile_px : (tw_point){0};
    const tw_tile *tile =
        tileset ? tw_tileset_tile(tileset, (gid & TW_GID_TILE) - tileset->first_gid) : NULL;
    if (tile && tile->image.size_px.x > 0 && tile->image.size_px.y > 0) size = tile->image.size_px;
    if (size.x <= 0 || size.y <= 0) size = map->grid.tile_px;
    tw_placed_tile placed = {.tileset = tileset, .size = {size.x, size.y}};
    if (tile && !tw_rect_is_empty(tile->image_part))
        placed.size = (tw_pixels){(double)tile->image_part.right - tile->image_part.left,
                                  (double)tile->image_part.bottom - tile->image_part.top};
    return placed;
}

/* Fits the image into a box of `size` whose bottom left is the origin of `box_to_units`. */
static void place(const tw_map *map, tw_placed_tile *tile, uint32_t gid, tw_pixels size,
                  tw_transform box_to_units) {
    tw_pixels scale = {size.x / tile->size.x, size.y / tile->size.y};
    if (tile->tileset && tile->tileset->keeps_aspect) scale.x = scale.y = fmin(scale.x, scale.y);
    tw_point offset = tile->tileset ? tile->tileset->offset_px : (tw_point){0};
    if (gid & TW_GID_FLIP_DIAGONAL && map->grid.orientation != TW_HEXAGONAL)
        size = (tw_pixels){size.y, size.x};
    const tw_transform steps[] = {
        tw_transform_scale(scale.x, scale.y), flips_of(map, gid),
        tw_transform_move(size.x / 2 + offset.x * scale.x, -size.y / 2 + offset.y * scale.y),
        box_to_units};
    tile->to_units = tw_transform_move(-tile->size.x / 2, -tile->size.y / 2);
    for (size_t i = 0; i < TW_COUNT(steps); i++)
        tile->to_units = tw_transform_then(tile->to_units, steps[i]);
}

tw_placed_tile tw_map_place_tile(const tw_map *map, uint32_t gid) {
    const tw_grid *grid = &map->grid;
    tw_placed_tile tile = unplaced_tile(map, gid);
    bool fits = tile.tileset && tile.tileset->fits_grid;
    tw_pixels centre = tw_map_to_screen(map, tw_grid_centre(grid, (tw_point){0}));
    tw_transform to_screen =
        tw_transform_move(centre.x - grid->box_px.x / 2.0, centre.y + grid->box_px.y / 2.0);
    place(map, &tile, gid, fits ? (tw_pixels){grid->tile_px.x, grid->tile_px.y} : tile.size,
          tw_transform_then(to_screen, tw_map_screen_to_units(map)));
    return tile;
}

static tw_pixels drawn_size(const tw_object *object, const tw_placed_tile *tile) {
    return object->size.x != 0 && object->size.y != 0 ? object->size : tile->size;
}

static tw_placed_tile place_object(const tw_map *map, const tw_layer *layer,
                                   const tw_object *object, uint32_t gid) {
    tw_placed_tile tile = unplaced_tile(map, gid);
    tw_pixels size = drawn_size(object, &tile), alignment = alignment_of(map, tile.tileset);
    tw_pixels anchor = tw_map_object_on_screen(map, layer, object);
    tw_transform to_screen = tw_transform_then(
        tw_transform_move(anchor.x - alignment.x * size.x, anchor.y + (1 - alignment.y) * size.y),
        tw_transform_turn(object->rotation, anchor));
    place(map, &tile, gid, size, tw_transform_then(to_screen, tw_map_screen_to_units(map)));
    return tile;
}

tw_placed_tile tw_map_place_tile_object(const tw_map *map, const tw_layer *layer,
                                        const tw_object *object) {
    return place_object(map, layer, object, object->gid);
}

void tw_placed_tile_outline(const tw_placed_tile *tile, const tw_object *shape,
                            tw_outline *outline) {
    tw_transform projection = tw_transform_move(0, 0);
    tw_point grid_px = tile->tileset ? tile->tileset->shape_grid_px : (tw_point){0};
    if (grid_px.x > 0 && grid_px.y > 0 && tile->tileset->isometric_shapes) {
        projection = tw_transform_then(unproject(grid_px, 1), diamond(grid_px, grid_px.x / 2.0));
        projection.origin.y = tile->size.y - grid_px.y;
    }
    tw_outline_trace(outline, shape,
                     tw_transform_then(shape_to_screen(shape, projection), tile->to_units));
}

static void trace_footprint(const tw_map *map, const tw_layer *layer, const tw_object *object,
                            tw_outline *outline) {
    /* Upside down or not, it stands on its lower end. */
    tw_placed_tile tile = place_object(map, layer, object, object->gid & ~TW_GID_FLIP_Y);
    tw_pixels size = tile.size, drawn = drawn_size(object, &tile);
    tw_object footprint = {.shape = TW_SHAPE_RECTANGLE, .size = size};
    double depth = size.y * fmin(drawn.x * map->grid.box_px.y / map->grid.box_px.x / drawn.y, 1);
    tw_pixels corners[] = {{size.x / 2, size.y},
                           {0, size.y - depth / 2},
                           {size.x / 2, size.y - depth},
                           {size.x, size.y - depth / 2}};
    if (tw_grid_has_diamonds(&map->grid))
        footprint = (tw_object){.shape = TW_SHAPE_POLYGON, .points = corners, .point_count = 4};
    tw_outline_trace(outline, &footprint, tile.to_units);
}

void tw_map_object_outline(const tw_map *map, const tw_layer *layer, const tw_object *object,
                           tw_outline *outline) {
    if (object->shape == TW_SHAPE_TILE) {
        trace_footprint(map, layer, object, outline);
        return;
    }
    tw_transform projection = tw_transform_then(
        pixels_to_screen(map), tw_transform_move(layer->offset.x, layer->offset.y));
    tw_outline_trace(
        outline, object,
        tw_transform_then(shape_to_screen(object, projection), tw_map_screen_to_units(map)));
}

tw_rect tw_map_object_box(const tw_map *map, const tw_layer *layer, const tw_object *object) {
    tw_outline outline = {0};
    tw_map_object_outline(map, layer, object, &outline);
    tw_rect box = tw_outline_box(&outline);
    tw_vec_clear(&outline.corners);
    return box;
}

bool tw_map_object_contains(const tw_map *map, const tw_layer *layer, const tw_object *object,
                            tw_point position) {
    tw_outline outline = {0};
    tw_map_object_outline(map, layer, object, &outline);
    bool inside = tw_outline_contains(&outline, (tw_pixels){position.x, position.y});
    tw_vec_clear(&outline.corners);
    return inside;
}
