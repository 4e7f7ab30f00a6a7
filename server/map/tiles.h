/* The cells of one tile layer: sparse, unbounded, and a few bits each.
 *
 * A layer has one palette of the gids that it uses. Cells are kept in square pages of palette
 * indexes, each page as narrow as its largest index allows. A page of one gid takes a few bytes,
 * and an empty one no room. */
#pragma once
#include "motion/geometry.h"

#include <stddef.h>

/* A gid is a tile's number across the map's tilesets, with flips in the top four bits. */
#define TW_GID_FLIP_X 0x80000000U
#define TW_GID_FLIP_Y 0x40000000U
#define TW_GID_FLIP_DIAGONAL 0x20000000U
#define TW_GID_TURN_HEX 0x10000000U
#define TW_GID_TILE 0x0fffffffU

enum { TW_PAGE_SIDE = 32, TW_PAGE_CELLS = TW_PAGE_SIDE * TW_PAGE_SIDE };

static inline tw_rect tw_page_cells(tw_point page) {
    return tw_rect_scale(tw_rect_at(page), TW_PAGE_SIDE);
}

static inline tw_point tw_page_of(tw_point cell) {
    return tw_point_floor_div(cell, TW_PAGE_SIDE);
}

typedef struct tw_tiles tw_tiles;

/* A gid that a layer has held, and where it first did. */
typedef struct {
    uint32_t gid;
    tw_point cell;
} tw_gid_use;

tw_tiles *tw_tiles_create(void);
void tw_tiles_destroy(tw_tiles *tiles);

/* A copy that takes room only for the pages that are written to. The first of a line of copies is
 * shared by all of them: it must outlive them, and never change again. */
tw_tiles *tw_tiles_copy(const tw_tiles *tiles);

/* Makes tiles that are no copy into a copy of what they now are. */
void tw_tiles_keep_original(tw_tiles *tiles);

/* What a copy was made from. */
const tw_tiles *tw_tiles_original(const tw_tiles *copy);

/* Whether a copy holds a page of its own; and putting that back as the original has it. */
bool tw_tiles_is_written(const tw_tiles *copy, tw_point at);
void tw_tiles_revert(tw_tiles *copy, tw_point at);

/* Has `want` called before any cells are read. It may write to the tiles, and so bring back pages
 * that are kept elsewhere. Copies do not inherit it. */
void tw_tiles_watch(tw_tiles *tiles, void (*want)(void *context, tw_rect cells), void *context);

/* Of what has been written to the tiles or, of a copy, to its original. The same writes give the
 * same hash. */
uint64_t tw_tiles_hash(const tw_tiles *tiles);

/* Has cells that were never written come from `make`, which fills `gids` row by row each time they
 * are read. They take no room, and are not among the uses or pages. `context` must outlive them. */
void tw_tiles_generate(tw_tiles *tiles,
                       void (*make)(const void *context, tw_rect cells, uint32_t *gids),
                       const void *context);

bool tw_tiles_are_generated(const tw_tiles *tiles);

/* `gids` has the cells of the rectangle, row by row. Flips with no tile are stored as 0. */
void tw_tiles_write(tw_tiles *tiles, tw_rect cells, const uint32_t *gids);

/* Returns false if the cells are certainly all empty. Fills `gids` either way. */
bool tw_tiles_read(const tw_tiles *tiles, tw_rect cells, uint32_t *gids);

uint32_t tw_tiles_get(const tw_tiles *tiles, tw_point cell);

/* Every gid but 0 that was ever written, in order of first use. Valid until the next write. */
const tw_gid_use *tw_tiles_uses(const tw_tiles *tiles, size_t *count);

/* Yields the cells of each page that holds a tile, in no useful order. Start with *cursor at 0. */
bool tw_tiles_next_page(const tw_tiles *tiles, size_t *cursor, tw_rect *cells);
