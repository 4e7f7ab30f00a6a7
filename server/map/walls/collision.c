#include "map/walls/collision.h"

#include "base/table.h"
#include "map/projection.h"
#include "map/walls/raster.h"
#include "map/walls/wall_plan.h"

typedef struct {
    size_t first, count; /* Of the painter's patches. */
    bool fits_block;
    tw_mask mask; /* The same walls, if so. */
} tile_walls;

/* One sheet in the making. All that changes is here, so threads may share a map. */
typedef struct {
    const tw_map *map;
    const tw_wall_plan *plan;
    tw_canvas canvas;
    tw_rect box;
    TW_VEC(uint32_t) gids;
    tw_outline outline;
    /* A layer's shaped tiles are each rasterised once, as they would be in cell 0,0. */
    tw_patches patches;
    TW_VEC(tile_walls) stamps;
    tw_table stamp_numbers; /* By gid, from 1. */
    /* Unless `filled` is NULL, a wall that is just a whole cell is marked there and not painted. */
    tw_rect listed;
    bool *filled;
} painter;

/* From cell 0,0 to `cell`. */
static tw_point bits_to(const tw_grid *grid, tw_point cell) {
    tw_point units =
        tw_point_subtract(tw_grid_centre(grid, cell), tw_grid_centre(grid, (tw_point){0}));
    return (tw_point){units.x / TW_BIT_UNITS, units.y / TW_BIT_UNITS};
}

static tw_point offset_units(const tw_planned_layer *layer) {
    return (tw_point){layer->offset_bits.x * TW_BIT_UNITS, layer->offset_bits.y * TW_BIT_UNITS};
}

/* How much further than its cell's box a tile's walls may go: negative to the left and above. */
static tw_rect overhang_of(const tw_map *map) {
    tw_rect cell = tw_grid_extent(&map->grid, (tw_rect){0, 0, 1, 1});
    tw_rect reach = map->solidity->tile_reach;
    return (tw_rect){reach.left - cell.left, reach.top - cell.top, reach.right - cell.right,
                     reach.bottom - cell.bottom};
}

static bool may_have_walls(const tw_wall_plan *plan, const tw_planned_layer *layer) {
    return layer->rule.form == TW_FORM_WHOLE || (!layer->rule.form && plan->tile_count);
}

/* Adds the patches of a tile whose form is drawn or named. */
static void raster_tile(painter *p, const tw_planned_tile *tile, tw_wall_rule rule,
                        const tw_placed_tile *placed, tw_rect clip) {
    if (tile->rule.form == TW_FORM_DRAWN) {
        for (size_t i = 0; i < tile->tile->shape_count; i++) {
            const tw_object *shape = &tile->tile->shapes[i];
            uint32_t planes =
                tw_wall_rule_planes(tw_wall_rule_within(tw_wall_rule_of_object(shape), rule));
            if (!planes) continue;
            tw_placed_tile_outline(placed, shape, &p->outline);
            tw_raster_outline(&p->patches, &p->outline, clip, planes);
        }
        return;
    }
    /* The height of each named form at its left and right. */
    static const double heights[][2] = {
        [TW_FORM_IMAGE] = {1, 1},          [TW_FORM_SLOPE_R] = {0, 1},
        [TW_FORM_SLOPE_L] = {1, 0},        [TW_FORM_SLOPE_R_LOW] = {0, 0.5},
        [TW_FORM_SLOPE_R_HIGH] = {0.5, 1}, [TW_FORM_SLOPE_L_LOW] = {0.5, 0},
        [TW_FORM_SLOPE_L_HIGH] = {1, 0.5}};
    const double *height = heights[tile->rule.form];
    tw_pixels corners[] = {{0, 1 - height[0]}, {1, 1 - height[1]}, {1, 1}, {0, 1}};
    tw_outline_trace(
        &p->outline, &(tw_object){.shape = TW_SHAPE_POLYGON, .points = corners, .point_count = 4},
        tw_transform_then(tw_transform_scale(placed->size.x, placed->size.y), placed->to_units));
    tw_raster_outline(&p->patches, &p->outline, clip, tw_wall_rule_planes(rule));
}

/* The image of a diamond or hexagon has corners that are no part of it. */
static bool has_shapes(const tw_map *map, tw_form form) {
    return form == TW_FORM_IMAGE ? map->grid.orientation == TW_ORTHOGONAL : form > TW_FORM_WHOLE;
}

/* The walls of a tile, as they would be in cell 0,0; and as a mask, or NULL. Both last until the
 * next call. */
static tw_stamp stamp_of(painter *p, const tw_planned_layer *layer, const tw_planned_tile *tile,
                         uint32_t gid, const tw_mask **mask) {
    *mask = NULL;
    tw_wall_rule rule = tw_wall_plan_rule(layer, tile);
    uint32_t planes = tw_wall_rule_planes(rule);
    bool shaped = tile && has_shapes(p->map, rule.form);
    if (!planes) return (tw_stamp){0};
    if (!shaped && planes == TW_PLANES_WALL) return p->plan->cell;
    if (!shaped && planes == TW_PLANES_ONE_WAY) return p->plan->cell_top;

    uint32_t number = tw_table_get_number(&p->stamp_numbers, gid);
    if (!number) {
        size_t first = p->patches.count;
        if (shaped) {
            tw_placed_tile placed = tw_map_place_tile(p->map, gid);
            raster_tile(p, tile, rule, &placed, tw_rect_cover(p->plan->tile_reach, TW_BIT_UNITS));
        }
        for (size_t i = 0; !shaped && i < p->plan->cell.count; i++)
            tw_vec_push(&p->patches, (tw_patch){p->plan->cell.items[i].bits, planes});
        tile_walls made = {first, p->patches.count - first};
        made.fits_block =
            made.count && tw_canvas_mask_of(p->patches.items + first, made.count, &made.mask);
        tw_vec_push(&p->stamps, made);
        number = (uint32_t)p->stamps.count;
        tw_table_put_number(&p->stamp_numbers, gid, number);
    }
    const tile_walls *walls = &p->stamps.items[number - 1];
    if (walls->fits_block) *mask = &walls->mask;
    return walls->count ? (tw_stamp){p->patches.items + walls->first, walls->count} : (tw_stamp){0};
}

static void paint_stamp(painter *p, tw_stamp stamp, tw_point cell, tw_point offset_bits) {
    if (!stamp.count) return;
    tw_canvas_paint(&p->canvas, stamp.items, stamp.count,
                    tw_point_add(bits_to(&p->map->grid, cell), offset_bits));
}

static bool is_marked_instead(const painter *p, const tw_planned_layer *layer,
                              const tw_planned_tile *tile) {
    if (!p->filled || !tw_point_is_zero(layer->offset_bits)) return false;
    tw_wall_rule rule = tw_wall_plan_rule(layer, tile);
    return tw_wall_rule_planes(rule) >> TW_PLANE_SOLID & 1 &&
           !(tile && has_shapes(p->map, rule.form));
}

static void mark_filled(painter *p, tw_point cell) {
    if (tw_rect_contains(p->listed, cell)) p->filled[tw_rect_index(p->listed, cell)] = true;
}

/* Whether each cell of the layer is painted as the block with the same coordinates, as is usual. */
static bool cells_are_blocks(const painter *p, const tw_planned_layer *layer) {
    const tw_grid *grid = &p->map->grid;
    return grid->orientation != TW_STAGGERED && tw_point_is_zero(layer->offset_bits) &&
           tw_point_equal(grid->cell_units, (tw_point){TW_BLOCK_UNITS, TW_BLOCK_UNITS});
}

/* Takes the tiles that simply follow their layer out of `gids`, and paints them a block at a time.
 * Returns whether any others are left. */
static bool paint_plain_tiles(painter *p, const tw_planned_layer *layer, tw_rect cells) {
    tw_rect blocks = p->canvas.blocks;
    bool solid = layer->rule.form == TW_FORM_WHOLE;
    uint16_t *mask = p->canvas.masks;
    uint32_t left = tw_rect_area(cells) != tw_rect_area(blocks);
    for (int32_t y = blocks.top; y < blocks.bottom; y++) {
        uint32_t *gid = &p->gids.items[tw_rect_index(cells, (tw_point){blocks.left, y})];
        for (int32_t x = blocks.left; x < blocks.right; x++, gid++, mask++) {
            bool plain = !p->plan->tile_filter[*gid % TW_PLAN_FILTER_SIZE];
            *mask = (plain & solid & (*gid != 0)) ? TW_MASK_FULL : *mask;
            *gid = plain ? 0 : *gid;
            left |= *gid;
        }
    }
    return left;
}

/* Whether every tile that the layer has ever held simply follows its layer. False too if that would
 * take longer to tell than to look at `cells`. */
static bool has_only_plain_tiles(const tw_wall_plan *plan, const tw_tiles *tiles, tw_rect cells) {
    size_t count;
    const tw_gid_use *uses = tw_tiles_uses(tiles, &count);
    if (tw_tiles_are_generated(tiles) || count > tw_rect_area(cells) / 4) return false;
    for (size_t i = 0; i < count; i++)
        if (plan->tile_filter[uses[i].gid % TW_PLAN_FILTER_SIZE]) return false;
    return true;
}

/* `gids` has a plain wall, or nothing, for each of the canvas's blocks. */
static void paint_whole_blocks(tw_canvas *canvas, const uint32_t *gids) {
    for (size_t i = 0, count = tw_rect_area(canvas->blocks); i < count; i++) {
        uint16_t wall = gids[i] ? UINT16_MAX : 0;
        canvas->masks[i] = (canvas->masks[i] & ~wall) | (TW_MASK_FULL & wall);
    }
}

static bool read_cells(painter *p, const tw_tiles *tiles, tw_rect cells) {
    tw_vec_reserve(&p->gids, tw_rect_area(cells));
    return tw_tiles_read(tiles, cells, p->gids.items);
}

static void paint_layer(painter *p, const tw_planned_layer *layer, const tw_tiles *tiles) {
    const tw_grid *grid = &p->map->grid;
    tw_rect over = overhang_of(p->map);
    tw_rect near = {p->box.left - over.right, p->box.top - over.bottom, p->box.right - over.left,
                    p->box.bottom - over.top};
    tw_rect cells = tw_grid_cells_touching(
        grid, tw_rect_move(near, tw_point_subtract((tw_point){0}, offset_units(layer))));
    bool aligned = cells_are_blocks(p, layer), plain = has_only_plain_tiles(p->plan, tiles, cells);
    uint32_t planes = tw_wall_rule_planes(layer->rule);
    if (plain && !planes) return;
    if (plain && aligned && planes == TW_PLANES_WALL && layer->rule.form == TW_FORM_WHOLE) {
        if (read_cells(p, tiles, p->canvas.blocks)) paint_whole_blocks(&p->canvas, p->gids.items);
        return;
    }
    if (!read_cells(p, tiles, cells)) return;
    if (aligned && (!planes || planes == TW_PLANES_WALL) && !paint_plain_tiles(p, layer, cells))
        return;

    uint32_t stamped_gid = 0;
    tw_stamp stamp = {0};
    const tw_mask *mask = NULL;
    bool marked = false;
    const uint32_t *gid = p->gids.items;
    for (tw_point cell = {0, cells.top}; cell.y < cells.bottom; cell.y++) {
        for (cell.x = cells.left; cell.x < cells.right; cell.x++, gid++) {
            if (!*gid) continue;
            if (*gid != stamped_gid) {
                const tw_planned_tile *tile = tw_wall_plan_tile(p->plan, *gid);
                marked = is_marked_instead(p, layer, tile);
                if (!marked) stamp = stamp_of(p, layer, tile, *gid, &mask);
            }
            stamped_gid = *gid;
            if (marked)
                mark_filled(p, cell);
            else if (aligned && mask)
                tw_canvas_paint_mask(&p->canvas, cell, mask);
            else if (!aligned || stamp.items != p->plan->cell.items)
                paint_stamp(p, stamp, cell, layer->offset_bits);
            else if (tw_rect_contains(p->canvas.blocks, cell))
                p->canvas.masks[tw_rect_index(p->canvas.blocks, cell)] = TW_MASK_FULL;
        }
    }
    p->patches.count = p->stamps.count = 0;
    tw_table_clear(&p->stamp_numbers);
}

static void paint_object(painter *p, const tw_planned_object *planned) {
    const tw_layer *layer = &p->map->layers.items[planned->layer];
    tw_rect clip = tw_rect_scale(p->canvas.blocks, TW_BLOCK_BITS);
    if (planned->tile && has_shapes(p->map, planned->tile->rule.form)) {
        tw_placed_tile placed = tw_map_place_tile_object(p->map, layer, planned->object);
        raster_tile(p, planned->tile, planned->rule, &placed, clip);
    } else {
        tw_map_object_outline(p->map, layer, planned->object, &p->outline);
        tw_raster_outline(&p->patches, &p->outline, clip, tw_wall_rule_planes(planned->rule));
    }
    tw_canvas_paint(&p->canvas, p->patches.items, p->patches.count, (tw_point){0});
    p->patches.count = 0;
}

enum { IN_ROOM = 1, HAS_TILE = 2 };

static void mark_room(uint8_t *marks, tw_rect cells, tw_rect room) {
    room = tw_rect_intersect(room, cells);
    if (tw_rect_is_empty(room)) return;
    for (int32_t y = room.top; y < room.bottom; y++)
        memset(marks + tw_rect_index(cells, (tw_point){room.left, y}), IN_ROOM,
               (size_t)tw_rect_width(room));
}

static void mark_tiles(painter *p, uint8_t *marks, tw_rect cells) {
    size_t count = tw_rect_area(cells);
    TW_EACH (layer, &p->map->layers) {
        if (!layer->tiles || !read_cells(p, layer->tiles, cells)) continue;
        for (size_t i = 0; i < count; i++) marks[i] |= p->gids.items[i] ? HAS_TILE : 0;
    }
}

/* Paints the cells that are off the map, or that must have a tile and have none. */
static void paint_void(painter *p) {
    const tw_map *map = p->map;
    tw_rect cells = tw_grid_cells_touching(&map->grid, p->box);
    uint64_t count = tw_rect_area(cells),
             inside = tw_rect_area(tw_rect_intersect(cells, map->cells));
    if (inside == 0) tw_canvas_fill(&p->canvas, p->box);
    if (inside == 0 || (inside == count && !map->rooms.count && !p->plan->empty_is_solid)) return;

    uint8_t *marks = tw_alloc(count, 1),
            needed = IN_ROOM | (p->plan->empty_is_solid ? HAS_TILE : 0);
    if (!map->rooms.count) mark_room(marks, cells, map->cells);
    for (size_t cursor = 0, i; tw_box_tree_next(&p->plan->rooms, cells, &cursor, &i);)
        mark_room(marks, cells, tw_rect_intersect(map->rooms.items[i], map->cells));
    if (p->plan->empty_is_solid) mark_tiles(p, marks, cells);
    bool aligned = cells_are_blocks(p, &(tw_planned_layer){0});
    for (uint32_t i = 0; i < count; i++) {
        if (marks[i] == needed) continue;
        if (p->filled)
            mark_filled(p, tw_rect_cell(cells, i));
        else if (aligned)
            p->canvas.masks[i] = TW_MASK_FULL;
        else
            paint_stamp(p, p->plan->cell, tw_rect_cell(cells, i), (tw_point){0});
    }
    free(marks);
}

/* Where cells are blocks, it is quickest to paint them as usual and take them out after. */
static void mark_full_blocks(painter *p, tw_sheet *sheet) {
    tw_rect both = tw_rect_intersect(p->listed, sheet->blocks);
    for (tw_point first = {both.left, both.top}; first.y < both.bottom; first.y++) {
        uint16_t *masks = &sheet->masks[tw_rect_index(sheet->blocks, first)];
        bool *filled = &p->filled[tw_rect_index(p->listed, first)];
        for (int32_t x = 0; x < tw_rect_width(both); x++) {
            bool full = masks[x] == TW_MASK_FULL;
            filled[x] |= full;
            masks[x] = full ? TW_MASK_EMPTY : masks[x];
        }
    }
}

tw_sheet tw_collision_sheet(const tw_map *map, tw_rect blocks) {
    return tw_collision_patched_sheet(map, blocks, &(tw_patches){0});
}

tw_sheet tw_collision_patched_sheet(const tw_map *map, tw_rect blocks, const tw_patches *patches) {
    return tw_collision_split_sheet(map, blocks, patches, (tw_rect){0}, NULL);
}

tw_sheet tw_collision_split_sheet(const tw_map *map, tw_rect blocks, const tw_patches *patches,
                                  tw_rect cells, bool *filled) {
    painter p = {.map = map, .plan = map->solidity, .box = tw_rect_scale(blocks, TW_BLOCK_UNITS)};
    p.listed = cells;
    p.filled = filled;
    tw_canvas_init(&p.canvas, blocks);
    paint_void(&p);
    for (size_t i = 0; i < map->layers.count; i++)
        if (map->layers.items[i].tiles && may_have_walls(p.plan, &p.plan->layers[i]))
            paint_layer(&p, &p.plan->layers[i], map->layers.items[i].tiles);
    for (size_t cursor = 0, i; tw_box_tree_next(&p.plan->object_boxes, p.box, &cursor, &i);)
        paint_object(&p, &p.plan->objects[i]);
    tw_canvas_paint(&p.canvas, patches->items, patches->count, (tw_point){0});
    tw_vec_clear(&p.gids);
    tw_vec_clear(&p.outline.corners);
    tw_vec_clear(&p.patches);
    tw_vec_clear(&p.stamps);
    tw_sheet sheet = tw_canvas_finish(&p.canvas);
    if (filled && cells_are_blocks(&p, &(tw_planned_layer){0})) mark_full_blocks(&p, &sheet);
    return sheet;
}

bool tw_collision_may_matter(const tw_map *map, const tw_layer *layer, const uint32_t *gids,
                             size_t count) {
    const tw_wall_plan *plan = map->solidity;
    bool matters =
        plan->empty_is_solid || plan->layers[layer - map->layers.items].rule.form == TW_FORM_WHOLE;
    for (size_t i = 0; i < count && !matters; i++)
        matters = plan->tile_filter[gids[i] % TW_PLAN_FILTER_SIZE];
    return matters;
}

tw_rect tw_collision_reach(const tw_map *map, const tw_layer *layer, tw_rect cells) {
    const tw_wall_plan *plan = map->solidity;
    const tw_planned_layer *planned = &plan->layers[layer - map->layers.items];
    /* A hexagon's tip may end within a bit. */
    tw_rect own =
        tw_rect_scale(tw_rect_cover(tw_grid_extent(&map->grid, cells), TW_BIT_UNITS), TW_BIT_UNITS);
    tw_rect bare = plan->empty_is_solid ? own : (tw_rect){0}, over = overhang_of(map);
    if (!may_have_walls(plan, planned)) return bare;
    tw_rect reach = {own.left + over.left, own.top + over.top, own.right + over.right,
                     own.bottom + over.bottom};
    return tw_rect_union(bare, tw_rect_move(reach, offset_units(planned)));
}

void tw_collision_survey(const tw_map *map, tw_rect cells, int32_t margin,
                         void (*visit)(void *context, tw_rect part, tw_walls *walls),
                         void *context) {
    /* About 128 blocks each way: large enough that the margin costs little. */
    tw_rect one = tw_grid_extent(&map->grid, (tw_rect){0, 0, 1, 1});
    int32_t side = 128 * TW_BLOCK_UNITS / tw_max(tw_rect_width(one), tw_rect_height(one));
    for (int32_t y = cells.top; y < cells.bottom; y += side) {
        for (int32_t x = cells.left; x < cells.right; x += side) {
            tw_rect part = tw_rect_intersect(cells, (tw_rect){x, y, x + side, y + side});
            tw_rect box = tw_rect_grow(tw_grid_extent(&map->grid, part), margin);
            tw_sheet sheet = tw_collision_sheet(map, tw_rect_cover(box, TW_BLOCK_UNITS));
            tw_walls walls = tw_walls_of_sheet(&sheet);
            visit(context, part, &walls);
            tw_sheet_clear(&sheet);
        }
    }
}

typedef struct {
    const tw_map *map;
    tw_rect cells;
    bool *solid;
} solid_survey;

bool tw_collision_cell_has_wall(const tw_map *map, tw_walls *walls, tw_point cell) {
    tw_stamp stamp = map->solidity->cell;
    tw_point by = bits_to(&map->grid, cell);
    for (size_t i = 0; i < stamp.count; i++) {
        tw_rect bits = tw_rect_move(stamp.items[i].bits, by);
        if (tw_walls_overlap(walls, tw_rect_scale(bits, TW_BIT_UNITS))) return true;
    }
    return false;
}

static void mark_solid(void *context, tw_rect part, tw_walls *walls) {
    const solid_survey *survey = context;
    for (tw_point cell = {0, part.top}; cell.y < part.bottom; cell.y++)
        for (cell.x = part.left; cell.x < part.right; cell.x++)
            survey->solid[tw_rect_index(survey->cells, cell)] =
                tw_collision_cell_has_wall(survey->map, walls, cell);
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the survey.
void tw_collision_solid_cells(const tw_map *map, tw_rect cells, bool *solid) {
    tw_collision_survey(map, cells, 0, mark_solid, &(solid_survey){map, cells, solid});
}
