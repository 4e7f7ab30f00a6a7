#include "support/grids.h"

#include "support/test.h"

tw_grid test_grid(int index) {
    static const tw_grid kinds[] = {
        {.orientation = TW_ORTHOGONAL, .tile_px = {16, 16}},
        {.orientation = TW_ORTHOGONAL, .tile_px = {24, 35}},
        {.orientation = TW_ISOMETRIC, .tile_px = {64, 32}},
        {.orientation = TW_STAGGERED, .tile_px = {64, 32}},
        {.orientation = TW_STAGGERED, .tile_px = {33, 17}, .hex_side_px = 9},
        {.orientation = TW_HEXAGONAL, .tile_px = {56, 64}, .hex_side_px = 32},
        {.orientation = TW_HEXAGONAL, .tile_px = {92, 75}, .hex_side_px = 46},
        {.orientation = TW_HEXAGONAL, .tile_px = {14, 12}, .hex_side_px = 6},
        {.orientation = TW_HEXAGONAL, .tile_px = {64, 16}, .hex_side_px = 0},
        {.orientation = TW_HEXAGONAL, .tile_px = {32, 32}, .hex_side_px = 32},
    };
    tw_grid grid = kinds[index / 4];
    grid.stagger_x = index & 1;
    grid.stagger_even = index & 2;
    require(tw_grid_init(&grid), "grid %d is refused", index);
    return grid;
}
