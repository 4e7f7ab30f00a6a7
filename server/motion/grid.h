/* How a map's cells lie in the plane where bodies move. Nothing else knows the orientation.
 * Cells are numbered as Tiled shows them.
 *
 * Isometric and staggered cells are squares here: on screen, +x runs down to the right and +y down
 * to the left. Rectangles and hexagons lie as they are drawn. All centres are a whole number of
 * wall bits apart. */
#pragma once
#include "motion/geometry.h"

/* An oblique map can be loaded and exported, but not played. */
typedef enum { TW_ORTHOGONAL, TW_ISOMETRIC, TW_STAGGERED, TW_HEXAGONAL, TW_OBLIQUE } tw_orientation;

enum { TW_GRID_MAX_NEIGHBOURS = 6, TW_GRID_MAX_ASPECT = 16 };

typedef struct {
    tw_orientation orientation;
    tw_point tile_px;
    int32_t hex_side_px;
    bool stagger_x, stagger_even; /* As Tiled's stagger axis and index. */

    /* The rest is derived by tw_grid_init. */
    tw_point cell_units; /* From one column, and one row, to the next. */
    int32_t tip_units;   /* How far a row or column of hexagons reaches into the next. */
    tw_point box_px;     /* The size of a cell on screen. */
    tw_point step_px;    /* On screen, from one column and row to the next; not if isometric. */
} tw_grid;

/* Completes a grid whose other fields are set. False if a side is not positive, or is
 * more than TW_GRID_MAX_ASPECT times the other. */
bool tw_grid_init(tw_grid *grid);

/* What people mean by a distance of one tile: from a cell to its nearest neighbour in a line. */
int32_t tw_grid_tile_units(const tw_grid *grid);

/* The cells that fit within the limit of the coordinates. */
tw_rect tw_grid_limit(const tw_grid *grid);

tw_point tw_grid_centre(const tw_grid *grid, tw_point cell);
tw_point tw_grid_cell_at(const tw_grid *grid, tw_point position);

/* The part of the line through `position`, along the axis on which hexagons are staggered, that is
 * in `cell`: a box one unit thick. For any other cell, its whole box. */
tw_rect tw_grid_section(const tw_grid *grid, tw_point cell, tw_point position);

/* Writes the corners of a cell, in order around it, and returns their number. */
int tw_grid_outline(const tw_grid *grid, tw_point cell, tw_point out[TW_GRID_MAX_NEIGHBOURS]);

/* The smallest box that holds all of `cells`, cut off at the limit of the coordinates. */
tw_rect tw_grid_extent(const tw_grid *grid, tw_rect cells);

/* A rectangle of cells that includes each one that `box` touches. */
tw_rect tw_grid_cells_touching(const tw_grid *grid, tw_rect box);

/* A rectangle that includes each cell whose centre is in `box`. On staggered and hexagonal grids
 * it includes others too, but for a square of blocks has no more than four cells to a block. */
tw_rect tw_grid_cells_centred_in(const tw_grid *grid, tw_rect box);

/* Writes the cells that share an edge with `cell` and returns their number. The second half are
 * the opposites of the first, in the same order. */
int tw_grid_neighbours(const tw_grid *grid, tw_point cell, tw_point out[TW_GRID_MAX_NEIGHBOURS]);

/* Steps. One leads to a neighbour on hexagons, and to any of the eight squares around on other
 * grids. Cells must be within tw_grid_limit, or near it, and `steps` from 0 to 2^20. */

/* The fewest that lead from one cell to the other. */
int32_t tw_grid_steps(const tw_grid *grid, tw_point a, tw_point b);

/* The smallest rectangle that includes each cell within `steps` of any of `cells`. */
tw_rect tw_grid_grow(const tw_grid *grid, tw_rect cells, int32_t steps);

/* The cells of row `y` that are within `steps` of `centre`: always one run, and empty only outside
 * tw_grid_grow of that cell. */
tw_rect tw_grid_row_within(const tw_grid *grid, tw_point centre, int32_t steps, int32_t y);

/* Visits those runs from the top down. It evaluates its arguments more than once. */
#define TW_EACH_ROW_WITHIN(row, grid, centre, steps)                                               \
    for (tw_rect row = tw_grid_row_within(grid, centre, steps,                                     \
                                          tw_grid_grow(grid, tw_rect_at(centre), steps).top);      \
         !tw_rect_is_empty(row); (row) = tw_grid_row_within(grid, centre, steps, (row).bottom))

/* Numbers a cell so that a step in one direction adds the same everywhere, and back. Squares are
 * then as they lie in the plane. Hexagons touch along both axes, and by (1, -1) and (-1, 1). */
tw_point tw_grid_unstagger(const tw_grid *grid, tw_point cell);
tw_point tw_grid_stagger(const tw_grid *grid, tw_point node);
