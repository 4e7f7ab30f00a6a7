#include "path/lattice.h"

#include <math.h>

enum { HEXAGON_DIRECTIONS = TW_STRAIGHT_DIRECTIONS | 1 << 3 | 1 << 7 };

static int32_t offset_along(int32_t size, int32_t cell) {
    return (size + cell - 1) / cell % 2 ? 0 : cell / 2;
}

/* IEEE 754 has a square root rounded exactly, so this is the same on every machine. */
static tw_length length_of(tw_point step) {
    return (tw_length)(sqrt((double)tw_distance_squared(step, (tw_point){0})) *
                       ((double)TW_LENGTH_TILE / TW_TILE_UNITS));
}

static tw_point units_of_step(const tw_grid *grid, tw_point step) {
    tw_point cell = {0}, next = tw_point_add(tw_grid_unstagger(grid, cell), step);
    return tw_point_subtract(tw_grid_centre(grid, tw_grid_stagger(grid, next)),
                             tw_grid_centre(grid, cell));
}

tw_lattice tw_lattice_of(const tw_physics *physics, tw_point size) {
    const tw_grid *grid = &physics->grid;
    tw_point centre = tw_grid_centre(grid, (tw_point){0});
    bool hexagons = grid->orientation == TW_HEXAGONAL;
    bool by_cells = physics->gait == TW_GAIT_CELLS;
    tw_lattice lattice = {.grid = *grid,
                          .across = units_of_step(grid, (tw_point){1, 0}),
                          .down = units_of_step(grid, (tw_point){0, 1}),
                          .directions = hexagons                          ? HEXAGON_DIRECTIONS
                                        : by_cells && !physics->diagonals ? TW_STRAIGHT_DIRECTIONS
                                                                          : UINT8_MAX};
    if (!hexagons && !by_cells)
        lattice.offset = (tw_point){offset_along(size.x, grid->cell_units.x),
                                    offset_along(size.y, grid->cell_units.y)};
    lattice.origin = tw_point_add(centre, lattice.offset);

    for (int d = 0; d < TW_DIRECTIONS; d++) {
        tw_point step =
            tw_point_subtract(tw_lattice_position(&lattice, tw_direction_step(d)), lattice.origin);
        lattice.lengths[d] = hexagons ? TW_LENGTH_TILE : length_of(step);
    }
    for (int d = 1; d < TW_DIRECTIONS; d += 2)
        if (!(lattice.directions >> d & 1))
            lattice.lengths[d] = lattice.lengths[0] + lattice.lengths[2];
    return lattice;
}

/* Inverts tw_lattice_position: exactly at a node, and to within one elsewhere. */
static tw_point solve(const void *frame, tw_point position) {
    const tw_lattice *lattice = frame;
    int64_t x = (int64_t)position.x - lattice->origin.x,
            y = (int64_t)position.y - lattice->origin.y;
    tw_point across = lattice->across, down = lattice->down;
    int64_t area = (int64_t)across.x * down.y - (int64_t)across.y * down.x;
    return (tw_point){(int32_t)((x * down.y - y * down.x) / area),
                      (int32_t)((y * across.x - x * across.y) / area)};
}

tw_point tw_lattice_node_of_cell(const tw_lattice *lattice, tw_point cell) {
    return solve(lattice, tw_point_add(tw_grid_centre(&lattice->grid, cell), lattice->offset));
}

tw_point tw_lattice_cell(const tw_lattice *lattice, tw_point node) {
    return tw_grid_cell_at(&lattice->grid,
                           tw_point_subtract(tw_lattice_position(lattice, node), lattice->offset));
}

tw_point tw_lattice_node_at(const tw_lattice *lattice, tw_point position) {
    return tw_lattice_node_of_cell(
        lattice, tw_grid_cell_at(&lattice->grid, tw_point_subtract(position, lattice->offset)));
}

tw_rect tw_convert_corners(tw_rect rect, tw_point (*convert)(const void *frame, tw_point),
                           const void *frame) {
    tw_rect around = {0};
    for (int i = 0; i < 4; i++) {
        tw_point corner = {i % 2 ? rect.right - 1 : rect.left, i / 2 ? rect.bottom - 1 : rect.top};
        around = tw_rect_union(around, tw_rect_at(convert(frame, corner)));
    }
    return around;
}

tw_rect tw_lattice_nodes_in(const tw_lattice *lattice, tw_rect box) {
    return tw_convert_corners(box, solve, lattice);
}

static tw_point position_of(const void *lattice, tw_point node) {
    return tw_lattice_position(lattice, node);
}

tw_rect tw_lattice_extent(const tw_lattice *lattice, tw_rect nodes) {
    return tw_convert_corners(nodes, position_of, lattice);
}
