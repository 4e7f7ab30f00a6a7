#include "map/collision.h"

#include "map/projection.h"

/* A layer's offset in units. It is held short, so that adding it to a position cannot overflow. */
static tw_point offset_of(const tw_map *map, const tw_layer *layer) {
    enum { LIMIT = TW_WORLD_UNITS / 2 };
    return tw_rect_nearest((tw_rect){-LIMIT, -LIMIT, LIMIT, LIMIT},
                           tw_map_position(map, layer->offset));
}

static void paint_outside(tw_canvas *canvas, tw_rect box, tw_rect inside) {
    tw_canvas_fill(canvas, (tw_rect){box.left, box.top, inside.left, box.bottom});
    tw_canvas_fill(canvas, (tw_rect){inside.right, box.top, box.right, box.bottom});
    tw_canvas_fill(canvas, (tw_rect){box.left, box.top, box.right, inside.top});
    tw_canvas_fill(canvas, (tw_rect){box.left, inside.bottom, box.right, box.bottom});
}

static void paint_layer(tw_canvas *canvas, tw_rect box, const tw_map *map, const tw_layer *layer) {
    tw_point offset = offset_of(map, layer);
    tw_rect cells =
        tw_grid_cells_touching(&map->grid, tw_rect_move(box, (tw_point){-offset.x, -offset.y}));
    size_t count = tw_rect_area(cells);
    uint32_t *gids = tw_realloc(NULL, count, sizeof *gids);
    if (tw_tiles_read(layer->tiles, cells, gids)) {
        for (uint32_t i = 0; i < count; i++) {
            if (!gids[i]) continue;
            tw_rect cell = tw_grid_extent(&map->grid, tw_rect_at(tw_rect_cell(cells, i)));
            tw_canvas_fill(canvas, tw_rect_move(cell, offset));
        }
    }
    free(gids);
}

tw_sheet tw_collision_sheet(const tw_map *map, tw_rect blocks) {
    tw_canvas canvas;
    tw_canvas_init(&canvas, blocks);
    tw_rect box = tw_rect_scale(blocks, TW_BLOCK_UNITS);
    paint_outside(&canvas, box, tw_grid_extent(&map->grid, map->cells));
    TW_EACH (layer, &map->layers)
        if (layer->solid && layer->tiles) paint_layer(&canvas, box, map, layer);
    return tw_canvas_finish(&canvas);
}

tw_rect tw_collision_reach(const tw_map *map, const tw_layer *layer, tw_rect cells) {
    if (!layer->solid) return (tw_rect){0};
    return tw_rect_move(tw_grid_extent(&map->grid, cells), offset_of(map, layer));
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
    const tw_grid *grid;
    tw_rect cells;
    bool *solid;
} solid_survey;

static void mark_solid(void *context, tw_rect part, tw_walls *walls) {
    const solid_survey *survey = context;
    for (tw_point cell = {0, part.top}; cell.y < part.bottom; cell.y++)
        for (cell.x = part.left; cell.x < part.right; cell.x++)
            survey->solid[tw_rect_index(survey->cells, cell)] =
                tw_walls_overlap(walls, tw_grid_extent(survey->grid, tw_rect_at(cell)));
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the survey.
void tw_collision_solid_cells(const tw_map *map, tw_rect cells, bool *solid) {
    tw_collision_survey(map, cells, 0, mark_solid, &(solid_survey){&map->grid, cells, solid});
}
