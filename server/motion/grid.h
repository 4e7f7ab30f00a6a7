/* How a map's cells lie in the plane where bodies move. Nothing else knows the orientation.
 * Cells are numbered as Tiled shows them. */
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
    tw_point cell_units;          /* Derived by tw_grid_init. */
} tw_grid;

/* Completes a grid whose other fields are set. False if a side is not positive, or is
 * more than TW_GRID_MAX_ASPECT times the other. */
bool tw_grid_init(tw_grid *grid);

/* The cells that fit within the limit of the coordinates. */
tw_rect tw_grid_limit(const tw_grid *grid);

tw_point tw_grid_centre(const tw_grid *grid, tw_point cell);
tw_point tw_grid_cell_at(const tw_grid *grid, tw_point position);

/* The smallest box that holds all of `cells`. */
tw_rect tw_grid_extent(const tw_grid *grid, tw_rect cells);

/* A rectangle of cells that includes each one that `box` touches. */
tw_rect tw_grid_cells_touching(const tw_grid *grid, tw_rect box);

/* The smallest rectangle that includes each cell whose centre is in `box`. */
tw_rect tw_grid_cells_centred_in(const tw_grid *grid, tw_rect box);

/* Writes the cells that share an edge with `cell` and returns their number. The second half are
 * the opposites of the first, in the same order. */
int tw_grid_neighbours(const tw_grid *grid, tw_point cell, tw_point out[TW_GRID_MAX_NEIGHBOURS]);
