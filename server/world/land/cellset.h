/* Sets of cells, as bits in pages of 32 x 32. Work on one costs what its pages do, however far
 * apart they are. Cells must be within tw_grid_limit, or near it. */
#pragma once
#include "base/table.h"
#include "base/vec.h"
#include "motion/grid.h"

enum { TW_CELLSET_SIDE = 32 };

typedef TW_VEC(tw_point) tw_cells;

/* For qsort: points in rows from the top. */
int tw_cells_compare(const void *a, const void *b);

typedef struct {
    tw_point at;                    /* In pages. */
    uint32_t rows[TW_CELLSET_SIDE]; /* Bit 0 is the leftmost. */
} tw_cell_page;

/* A zeroed one is empty. */
typedef struct {
    tw_table pages; /* By tw_table_key. Some may have no cell. */
} tw_cellset;

#define TW_EACH_CELL_PAGE(page, set)                                                               \
    for (size_t page##_cursor = 0, page##_once = 1; page##_once; page##_once = 0)                  \
        for (tw_cell_page * (page); ((page) = tw_table_next(&(set)->pages, &page##_cursor));)

static inline tw_point tw_cell_page_of(tw_point cell) {
    return (tw_point){tw_floor_div(cell.x, TW_CELLSET_SIDE), tw_floor_div(cell.y, TW_CELLSET_SIDE)};
}

static inline tw_rect tw_cell_page_cells(tw_point at) {
    return tw_rect_scale(tw_rect_at(at), TW_CELLSET_SIDE);
}

/* The bits of a row from `left` up to `right`, either of which may be outside the page. */
static inline uint32_t tw_cell_span(int32_t left, int32_t right) {
    left = tw_clamp(left, 0, TW_CELLSET_SIDE);
    return (uint32_t)((1ULL << tw_clamp(right, left, TW_CELLSET_SIDE)) - (1ULL << left));
}

/* The first run of bits in a row that has some. */
static inline uint32_t tw_cell_first_run(uint32_t row) {
    return row & ~(uint32_t)((uint64_t)row + (1U << __builtin_ctz(row)));
}

bool tw_cell_page_is_empty(const tw_cell_page *page);
uint32_t tw_cell_page_count(const tw_cell_page *page);

/* The smallest rectangle that holds its cells; empty if it has none. */
tw_rect tw_cell_page_bounds(const tw_cell_page *page);

/* These keep those of its cells that `other` has, or lacks. `other` may be NULL for no cells. */
void tw_cell_page_keep(tw_cell_page *restrict page, const tw_cell_page *restrict other);
void tw_cell_page_drop(tw_cell_page *restrict page, const tw_cell_page *restrict other);

void tw_cell_page_add(tw_cell_page *restrict page, const tw_cell_page *restrict other);

/* The first is NULL if the set has no such page, and the second makes it. */
tw_cell_page *tw_cellset_find(const tw_cellset *set, tw_point at);
tw_cell_page *tw_cellset_page(tw_cellset *set, tw_point at);

bool tw_cellset_has(const tw_cellset *set, tw_point cell);
uint64_t tw_cellset_count(const tw_cellset *set);

/* Up to `most` of its cells, in rows from the top, that come after `after`. Clear the result. */
tw_cells tw_cellset_list(const tw_cellset *set, tw_point after, size_t most);

/* What comes before every cell. */
#define TW_BEFORE_ALL_CELLS ((tw_point){INT32_MIN, INT32_MIN})

void tw_cellset_add(tw_cellset *set, tw_rect cells);

/* Adds those within `steps` of a cell. */
void tw_cellset_add_around(tw_cellset *set, const tw_grid *grid, tw_point cell, int32_t steps);

void tw_cellset_keep(tw_cellset *set, const tw_cellset *other);

/* Each makes a new set. The second has the cells that share an edge with any of `set`. */
tw_cellset tw_cellset_copy(const tw_cellset *set);
tw_cellset tw_cellset_neighbours(const tw_cellset *set, const tw_grid *grid);

/* Likewise, those of `set` that share an edge with a cell that it lacks. */
tw_cellset tw_cellset_border(const tw_cellset *set, const tw_grid *grid);

/* Takes out `cell`, if the set has it, and all that is joined to it edge to edge. */
void tw_cellset_drop_connected(tw_cellset *set, const tw_grid *grid, tw_point cell);

void tw_cellset_clear(tw_cellset *set);
