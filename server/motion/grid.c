#include "motion/grid.h"

#include "motion/walls.h"

/* A side is a whole number of wall bits, so that a tile's edge is exactly its wall's edge. */
static int32_t side_units(int32_t side_px, int32_t shorter_px) {
    int64_t bits = ((int64_t)side_px * TW_BLOCK_BITS + shorter_px / 2) / shorter_px;
    return (int32_t)bits * TW_BIT_UNITS;
}

bool tw_grid_init(tw_grid *grid) {
    int32_t shorter = tw_min(grid->tile_px.x, grid->tile_px.y);
    int32_t longer = tw_max(grid->tile_px.x, grid->tile_px.y);
    if (shorter <= 0 || longer > (int64_t)shorter * TW_GRID_MAX_ASPECT) return false;
    grid->cell_units =
        (tw_point){side_units(grid->tile_px.x, shorter), side_units(grid->tile_px.y, shorter)};
    return true;
}

tw_rect tw_grid_limit(const tw_grid *grid) {
    tw_point reach = {TW_WORLD_UNITS / grid->cell_units.x, TW_WORLD_UNITS / grid->cell_units.y};
    return (tw_rect){-reach.x, -reach.y, reach.x, reach.y};
}

tw_point tw_grid_centre(const tw_grid *grid, tw_point cell) {
    tw_point size = grid->cell_units;
    return (tw_point){cell.x * size.x + size.x / 2, cell.y * size.y + size.y / 2};
}

tw_point tw_grid_cell_at(const tw_grid *grid, tw_point position) {
    return (tw_point){tw_floor_div(position.x, grid->cell_units.x),
                      tw_floor_div(position.y, grid->cell_units.y)};
}

tw_rect tw_grid_extent(const tw_grid *grid, tw_rect cells) {
    tw_point size = grid->cell_units;
    return (tw_rect){cells.left * size.x, cells.top * size.y, cells.right * size.x,
                     cells.bottom * size.y};
}

tw_rect tw_grid_cells_touching(const tw_grid *grid, tw_rect box) {
    tw_point first = tw_grid_cell_at(grid, (tw_point){box.left, box.top});
    tw_point last = tw_grid_cell_at(grid, (tw_point){box.right - 1, box.bottom - 1});
    return (tw_rect){first.x, first.y, last.x + 1, last.y + 1};
}

tw_rect tw_grid_cells_centred_in(const tw_grid *grid, tw_rect box) {
    tw_point reach = {grid->cell_units.x / 2 - 1, grid->cell_units.y / 2 - 1};
    tw_point first = tw_grid_cell_at(grid, (tw_point){box.left + reach.x, box.top + reach.y});
    tw_point end = tw_grid_cell_at(grid, (tw_point){box.right + reach.x, box.bottom + reach.y});
    return (tw_rect){first.x, first.y, end.x, end.y};
}

int tw_grid_neighbours(const tw_grid *grid, tw_point cell, tw_point out[TW_GRID_MAX_NEIGHBOURS]) {
    static const tw_point sides[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    (void)grid;
    for (int i = 0; i < 4; i++) out[i] = tw_point_add(cell, sides[i]);
    return 4;
}
