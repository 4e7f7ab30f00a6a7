/* Walls of every shape, as one square lattice of bits that is independent of the map's cells.
 *
 * Bits are grouped into blocks, and blocks into sheets: one sheet per chunk. A sheet holds only a
 * mask number for each block, since nearly all blocks are empty, full, or like a neighbour. */
#pragma once
#include "motion/geometry.h"

enum {
    TW_BIT_UNITS = 16,
    TW_BLOCK_BITS = 16,
    TW_BLOCK_UNITS = TW_BIT_UNITS * TW_BLOCK_BITS,
};

typedef enum {
    TW_PLANE_SOLID,   /* Stops bodies. */
    TW_PLANE_SIGHT,   /* Stops rays. */
    TW_PLANE_ONE_WAY, /* Stops only a body that comes down onto it, in side view. */
    TW_PLANE_COUNT
} tw_plane;

/* One block. Rows run from the top, and bit 0 of a row is its left end. */
typedef struct {
    uint16_t rows[TW_PLANE_COUNT][TW_BLOCK_BITS];
} tw_mask;

/* A full block is an ordinary wall: all solid and all opaque. */

enum { TW_MASK_EMPTY, TW_MASK_FULL, TW_MASK_FIRST_PARTIAL };

typedef struct {
    tw_rect blocks;
    uint16_t *masks;  /* A mask number for each block, row by row. */
    tw_mask *palette; /* Mask number n is palette[n - TW_MASK_FIRST_PARTIAL]. */
    uint32_t palette_count;
} tw_sheet;

/* How movement sees the walls. A value is short-lived: no sheet may be freed while it is in use. */
typedef struct {
    /* The sheet that holds `block`. NULL, for what is off the map or unknown, counts as solid. */
    const tw_sheet *(*find)(void *context, tw_point block);
    void *context;
    const tw_sheet *recent; /* Tried before `find`. May start as NULL. */
    tw_plane plane;         /* The one that the calls below look at. */
} tw_walls;

/* The mask of a sheet's block, counted row by row. */
const tw_mask *tw_sheet_mask(const tw_sheet *sheet, uint32_t block_index);

/* Walls that are just `sheet`, and solid all around it. */
tw_walls tw_walls_of_sheet(const tw_sheet *sheet);

/* 0 unless every bit of `block` is solid, as those of water are though it is not opaque. Then it
 * counts that block and those just like it that follow on its sheet, by a `step` along one axis. */
int32_t tw_walls_filled_run(tw_walls *walls, tw_point block, tw_point step);

/* The smallest box around the solid bits that `box` overlaps; empty if there are none. */
tw_rect tw_walls_within(tw_walls *walls, tw_rect box);

bool tw_walls_overlap(tw_walls *walls, tw_rect box);

/* How far `box` can go before it touches a wall. `by` must lie along one axis. */
tw_point tw_walls_sweep(tw_walls *walls, tw_rect box, tw_point by);
