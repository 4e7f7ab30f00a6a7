/* How the plane where bodies move is drawn. The server and clients both go by this. */
#pragma once
#include "motion/grid.h"

/* How far across and down the screen, in pixels, one unit along each axis goes. */
typedef struct {
    double x_across, x_down, y_across, y_down;
} tw_screen_axes;

static inline bool tw_grid_has_diamonds(const tw_grid *grid) {
    return grid->orientation == TW_ISOMETRIC || grid->orientation == TW_STAGGERED;
}

static inline tw_screen_axes tw_screen_axes_of(const tw_grid *grid) {
    double x = 1.0 / grid->cell_units.x, y = 1.0 / grid->cell_units.y;
    if (!tw_grid_has_diamonds(grid))
        return (tw_screen_axes){grid->step_px.x * x, 0, 0, grid->step_px.y * y};
    double across = tw_max(grid->box_px.x, 1) / 2.0, down = tw_max(grid->box_px.y, 1) / 2.0;
    return (tw_screen_axes){across * x, down * x, -across * y, down * y};
}
