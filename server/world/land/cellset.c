#include "world/land/cellset.h"

enum { SIDE = TW_CELLSET_SIDE };

int tw_cells_compare(const void *a, const void *b) {
    const tw_point *left = a, *right = b;
    if (left->y != right->y) return TW_ORDER(left->y, right->y);
    return TW_ORDER(left->x, right->x);
}

bool tw_cell_page_is_empty(const tw_cell_page *page) {
    uint32_t columns = 0;
    for (int y = 0; y < SIDE; y++) columns |= page->rows[y];
    return !columns;
}

/* Counting bits is a call on a plain x86-64, so it is done two rows at once, and only if need be.
 */
uint32_t tw_cell_page_count(const tw_cell_page *page) {
    uint32_t count = 0;
    for (int y = 0; y < SIDE; y += 2) {
        uint64_t both = (uint64_t)page->rows[y + 1] << SIDE | page->rows[y];
        if (both) count += (uint32_t)__builtin_popcountll(both);
    }
    return count;
}

tw_rect tw_cell_page_bounds(const tw_cell_page *page) {
    uint32_t columns = 0, rows = 0;
    for (int y = 0; y < SIDE; y++) {
        columns |= page->rows[y];
        rows |= (uint32_t)(page->rows[y] != 0) << y;
    }
    if (!columns || !rows) return (tw_rect){0};
    return tw_rect_move((tw_rect){__builtin_ctz(columns), __builtin_ctz(rows),
                                  SIDE - __builtin_clz(columns), SIDE - __builtin_clz(rows)},
                        tw_point_scale(page->at, SIDE));
}

void tw_cell_page_keep(tw_cell_page *restrict page, const tw_cell_page *restrict other) {
    static const tw_cell_page empty;
    if (!other) other = &empty;
    for (int y = 0; y < SIDE; y++) page->rows[y] &= other->rows[y];
}

void tw_cell_page_drop(tw_cell_page *restrict page, const tw_cell_page *restrict other) {
    if (!other) return;
    for (int y = 0; y < SIDE; y++) page->rows[y] &= ~other->rows[y];
}

void tw_cell_page_add(tw_cell_page *restrict page, const tw_cell_page *restrict other) {
    for (int y = 0; y < SIDE; y++) page->rows[y] |= other->rows[y];
}

tw_cell_page *tw_cellset_find(const tw_cellset *set, tw_point at) {
    return tw_table_get(&set->pages, tw_table_key(at.x, at.y));
}

tw_cell_page *tw_cellset_page(tw_cellset *set, tw_point at) {
    tw_cell_page *page = tw_cellset_find(set, at);
    if (page) return page;
    tw_table_put(&set->pages, tw_table_key(at.x, at.y), page = tw_alloc(1, sizeof *page));
    page->at = at;
    return page;
}

bool tw_cellset_has(const tw_cellset *set, tw_point cell) {
    const tw_cell_page *page = tw_cellset_find(set, tw_cell_page_of(cell));
    return page && page->rows[tw_floor_mod(cell.y, SIDE)] >> tw_floor_mod(cell.x, SIDE) & 1;
}

uint64_t tw_cellset_count(const tw_cellset *set) {
    uint64_t count = 0;
    TW_EACH_CELL_PAGE (page, set) count += tw_cell_page_count(page);
    return count;
}

static int compare_pages(const void *a, const void *b) {
    return tw_cells_compare(&(*(tw_cell_page *const *)a)->at, &(*(tw_cell_page *const *)b)->at);
}

static void list_row(const tw_cell_page *page, int32_t y, tw_point after, size_t most,
                     tw_cells *cells) {
    tw_point first = {page->at.x * SIDE, page->at.y * SIDE + y};
    if (first.y < after.y) return;
    for (uint32_t row = page->rows[y]; row && cells->count < most; row &= row - 1) {
        tw_point cell = {first.x + __builtin_ctz(row), first.y};
        if (tw_cells_compare(&cell, &after) > 0) tw_vec_push(cells, cell);
    }
}

tw_cells tw_cellset_list(const tw_cellset *set, tw_point after, size_t most) {
    TW_VEC(tw_cell_page *) pages = {0};
    TW_EACH_CELL_PAGE (page, set) tw_vec_push(&pages, page);
    tw_vec_sort(&pages, compare_pages);
    tw_cells cells = {0};
    for (size_t first = 0, end = 0; first < pages.count && cells.count < most; first = end) {
        while (end < pages.count && pages.items[end]->at.y == pages.items[first]->at.y) end++;
        for (int32_t y = 0; y < SIDE; y++)
            for (size_t i = first; i < end; i++) list_row(pages.items[i], y, after, most, &cells);
    }
    tw_vec_clear(&pages);
    return cells;
}

void tw_cellset_add(tw_cellset *set, tw_rect cells) {
    if (tw_rect_is_empty(cells)) return;
    tw_rect pages = tw_rect_cover(cells, SIDE);
    for (tw_point at = {0, pages.top}; at.y < pages.bottom; at.y++) {
        for (at.x = pages.left; at.x < pages.right; at.x++) {
            tw_cell_page *page = tw_cellset_page(set, at);
            tw_rect part = tw_rect_move(cells, tw_point_scale(at, -SIDE));
            for (int32_t y = tw_max(part.top, 0); y < tw_min(part.bottom, SIDE); y++)
                page->rows[y] |= tw_cell_span(part.left, part.right);
        }
    }
}

void tw_cellset_add_around(tw_cellset *set, const tw_grid *grid, tw_point cell, int32_t steps) {
    TW_EACH_ROW_WITHIN (row, grid, cell, steps) tw_cellset_add(set, row);
}

void tw_cellset_keep(tw_cellset *set, const tw_cellset *other) {
    TW_EACH_CELL_PAGE (page, set) tw_cell_page_keep(page, tw_cellset_find(other, page->at));
}

static void drop(tw_cellset *set, const tw_cellset *other) {
    TW_EACH_CELL_PAGE (page, set) tw_cell_page_drop(page, tw_cellset_find(other, page->at));
}

tw_cellset tw_cellset_copy(const tw_cellset *set) {
    tw_cellset copy = {0};
    TW_EACH_CELL_PAGE (page, set) *tw_cellset_page(&copy, page->at) = *page;
    return copy;
}

/* On every grid a cell's neighbours are among the eight around it, and which they are depends only
 * on whether its row and column are odd. So a whole row's are found with a few shifts. */
typedef struct {
    uint32_t columns[2][3][3]; /* By the row's parity, then 1 + dy and 1 + dx. */
} adjacency;

static adjacency adjacency_of(const tw_grid *grid) {
    adjacency it = {0};
    for (int32_t i = 0; i < 4; i++) {
        tw_point cell = {i % 2, i / 2}, around[TW_GRID_MAX_NEIGHBOURS];
        for (int left = tw_grid_neighbours(grid, cell, around); left--;) {
            tw_point by = tw_point_subtract(around[left], cell);
            it.columns[cell.y][1 + by.y][1 + by.x] |= 0x55555555U << cell.x;
        }
    }
    return it;
}

/* Cells of one row of a page. */
typedef struct {
    tw_cell_page *page;
    int32_t y;
    uint32_t bits;
} strip;

/* Their neighbours in the row that is `dy` further down, with bit 0 just left of the page. */
static uint64_t beside(const adjacency *it, strip from, int32_t dy) {
    const uint32_t *columns = it->columns[from.y & 1][1 + dy];
    return (from.bits & columns[0]) | (uint64_t)(from.bits & columns[1]) << 1 |
           (uint64_t)(from.bits & columns[2]) << 2;
}

/* Calls `reach` with each row of a page in which `from` has neighbours. */
static inline __attribute__((always_inline)) void
reach_out(const adjacency *it, strip from,
          void (*reach)(void *context, tw_point at, int32_t y, uint32_t bits), void *context) {
    for (int32_t dy = -1; dy <= 1; dy++) {
        uint64_t wide = beside(it, from, dy);
        const uint32_t parts[] = {(uint32_t)(wide << (SIDE - 1)), (uint32_t)(wide >> 1),
                                  (uint32_t)(wide >> (SIDE + 1))};
        tw_point at = {from.page->at.x, from.page->at.y + tw_floor_div(from.y + dy, SIDE)};
        for (int32_t dx = -1; dx <= 1; dx++)
            if (parts[1 + dx])
                reach(context, (tw_point){at.x + dx, at.y}, (from.y + dy + SIDE) % SIDE,
                      parts[1 + dx]);
    }
}

/* Remembers a set's pages around the one in hand, so that most rows need no look-up. */
typedef struct {
    tw_cellset *set;
    tw_cell_page *near[4][4];
    TW_VEC(strip) waiting;
} walk;

static tw_cell_page *page_near(walk *job, tw_point at, bool make) {
    tw_cell_page **page = &job->near[at.y & 3][at.x & 3];
    if (!*page || !tw_point_equal((*page)->at, at))
        *page = make ? tw_cellset_page(job->set, at) : tw_cellset_find(job->set, at);
    return *page;
}

static void mark(void *job, tw_point at, int32_t y, uint32_t bits) {
    page_near(job, at, true)->rows[y] |= bits;
}

tw_cellset tw_cellset_neighbours(const tw_cellset *set, const tw_grid *grid) {
    adjacency it = adjacency_of(grid);
    tw_cellset around = {0};
    walk job = {&around};
    TW_EACH_CELL_PAGE (page, set)
        for (int32_t y = 0; y < SIDE; y++)
            if (page->rows[y]) reach_out(&it, (strip){page, y, page->rows[y]}, mark, &job);
    return around;
}

tw_cellset tw_cellset_border(const tw_cellset *set, const tw_grid *grid) {
    tw_cellset outside = tw_cellset_neighbours(set, grid);
    drop(&outside, set);
    tw_cellset border = tw_cellset_neighbours(&outside, grid);
    tw_cellset_keep(&border, set);
    tw_cellset_clear(&outside);
    return border;
}

static void take(void *context, tw_point at, int32_t y, uint32_t bits) {
    walk *job = context;
    tw_cell_page *page = page_near(job, at, false);
    if (!page || !(bits &= page->rows[y])) return;
    page->rows[y] &= ~bits;
    tw_vec_push(&job->waiting, (strip){page, y, bits});
}

/* Spreads `bits` both ways through those of `row`, twice as far each time. */
static uint32_t run_along(uint32_t bits, uint32_t row) {
    uint32_t up = row, down = row;
    for (int by = 1; by < SIDE; by *= 2) {
        bits |= (bits << by & up) | (bits >> by & down);
        up &= up << by;
        down &= down >> by;
    }
    return bits;
}

void tw_cellset_drop_connected(tw_cellset *set, const tw_grid *grid, tw_point cell) {
    adjacency it = adjacency_of(grid);
    walk job = {set};
    take(&job, tw_cell_page_of(cell), tw_floor_mod(cell.y, SIDE), 1U << tw_floor_mod(cell.x, SIDE));
    while (job.waiting.count) {
        strip from = tw_vec_pop(&job.waiting);
        /* If cells in a row touch, whole runs are taken, so that the next row's go in one piece. */
        uint32_t *row = &from.page->rows[from.y];
        if (it.columns[0][1][0]) from.bits = run_along(from.bits, *row);
        *row &= ~from.bits;
        reach_out(&it, from, take, &job);
    }
    tw_vec_clear(&job.waiting);
}

void tw_cellset_clear(tw_cellset *set) {
    TW_EACH_CELL_PAGE (page, set) free(page);
    tw_table_clear(&set->pages);
}
