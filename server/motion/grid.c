#include "motion/grid.h"

#include "motion/walls.h"

enum {
    /* A corridor of hexagons is only as wide as one side. At this size a body that fits a square
     * cell walks straight from centre to centre, in all six directions. */
    HEX_WIDTH_UNITS = 2 * TW_TILE_UNITS,
    HEX_LEAST_ROW_UNITS = 320, /* Flatter hexagons are scaled up further. */
};

/* Staggered and hexagonal grids are worked out as if it were rows that are shifted. These swap the
 * axes, in either direction, where it is columns. */
static tw_point turn(const tw_grid *grid, tw_point point) {
    return grid->stagger_x ? (tw_point){point.y, point.x} : point;
}

static tw_rect turn_rect(const tw_grid *grid, tw_rect rect) {
    return grid->stagger_x ? (tw_rect){rect.top, rect.left, rect.bottom, rect.right} : rect;
}

/* 1 if the row is shifted by half a cell, else 0. */
static int32_t shift_of(const tw_grid *grid, int32_t row) {
    return (int32_t)((uint32_t)row & 1) ^ grid->stagger_even;
}

static bool has_shifted_rows(const tw_grid *grid) {
    return grid->orientation == TW_STAGGERED || grid->orientation == TW_HEXAGONAL;
}

/* value * times / over, to the nearest multiple of `step`. */
static int32_t scale(int32_t value, int32_t times, int32_t over, int32_t step) {
    int64_t divisor = (int64_t)over * step;
    return (int32_t)(((int64_t)value * times + divisor / 2) / divisor) * step;
}

/* Tiled rounds each half down, so a cell may be a pixel smaller than the map's tile size. */
static void measure_shifted_rows(tw_grid *grid) {
    bool hexagonal = grid->orientation == TW_HEXAGONAL;
    tw_point tile = turn(grid, grid->tile_px);
    int32_t side_px = hexagonal ? tw_clamp(grid->hex_side_px, 0, tile.y) : 0;
    int32_t tip_px = (tile.y - side_px) / 2;
    tw_point step_px = {tw_max(tile.x / 2, 1) * 2, tw_max(tip_px + side_px, 1)};
    grid->step_px = turn(grid, step_px);
    grid->box_px = turn(grid, (tw_point){step_px.x, step_px.y + tip_px});
    if (!hexagonal) return;

    /* The rounder these are, the fewer kinds of block there are in a wall of hexagons. */
    int32_t width =
        tw_max(HEX_WIDTH_UNITS, scale(HEX_LEAST_ROW_UNITS, step_px.x, step_px.y, 8 * TW_BIT_UNITS));
    int32_t row = scale(width, step_px.y, step_px.x, 2 * TW_BIT_UNITS);
    grid->cell_units = turn(grid, (tw_point){width, row});
    grid->tip_units = tw_min(scale(row, tip_px, step_px.y, 2), row - 2);
}

bool tw_grid_init(tw_grid *grid) {
    tw_point tile = grid->tile_px;
    int32_t shorter = tw_min(tile.x, tile.y), longer = tw_max(tile.x, tile.y);
    if (shorter <= 0 || longer > (int64_t)shorter * TW_GRID_MAX_ASPECT) return false;
    grid->cell_units = (tw_point){TW_TILE_UNITS, TW_TILE_UNITS};
    grid->tip_units = 0;
    grid->box_px = grid->step_px = tile;
    if (has_shifted_rows(grid))
        measure_shifted_rows(grid);
    else if (grid->orientation != TW_ISOMETRIC)
        grid->cell_units = (tw_point){scale(TW_TILE_UNITS, tile.x, shorter, TW_BIT_UNITS),
                                      scale(TW_TILE_UNITS, tile.y, shorter, TW_BIT_UNITS)};
    return true;
}

int32_t tw_grid_tile_units(const tw_grid *grid) {
    if (grid->orientation != TW_HEXAGONAL) return TW_TILE_UNITS;
    return grid->stagger_x ? grid->cell_units.y : grid->cell_units.x;
}

tw_rect tw_grid_limit(const tw_grid *grid) {
    tw_point reach = {TW_WORLD_UNITS / grid->cell_units.x, TW_WORLD_UNITS / grid->cell_units.y};
    if (grid->orientation == TW_STAGGERED) reach = turn(grid, (tw_point){reach.x / 2, reach.y});
    if (has_shifted_rows(grid)) reach = (tw_point){reach.x - 2, reach.y - 2};
    return (tw_rect){-reach.x, -reach.y, reach.x, reach.y};
}

/* A staggered cell's place among the squares of the plane, and back. Between the two are its
 * coordinates on screen, in half cells. */
static tw_point square_of(const tw_grid *grid, tw_point cell) {
    cell = turn(grid, cell);
    tw_point halves = turn(grid, (tw_point){2 * cell.x + shift_of(grid, cell.y), cell.y});
    halves.x -= grid->stagger_even;
    return (tw_point){(halves.y + halves.x) / 2, (halves.y - halves.x) / 2};
}

static tw_point halves_of(const tw_grid *grid, tw_point square) {
    return (tw_point){square.x - square.y + grid->stagger_even, square.x + square.y};
}

static tw_point cell_of(const tw_grid *grid, tw_point halves) {
    halves = turn(grid, halves);
    return turn(grid, (tw_point){tw_floor_div(halves.x, 2), halves.y});
}

static tw_point box_size(const tw_grid *grid) {
    return tw_point_add(grid->cell_units, turn(grid, (tw_point){0, grid->tip_units}));
}

static int32_t within_world(int64_t units) {
    if (units < -TW_WORLD_UNITS) return -TW_WORLD_UNITS;
    return units > TW_WORLD_UNITS ? TW_WORLD_UNITS : (int32_t)units;
}

/* The top left of a cell's box, which may be beyond the limit of the coordinates. */
typedef struct {
    int64_t x, y;
} corner;

static corner corner_of(const tw_grid *grid, tw_point cell) {
    tw_point size = grid->cell_units, shift = {0};
    if (grid->orientation == TW_STAGGERED) cell = square_of(grid, cell);
    if (grid->orientation == TW_HEXAGONAL)
        shift.x = shift_of(grid, turn(grid, cell).y) * turn(grid, size).x / 2;
    shift = turn(grid, shift);
    return (corner){(int64_t)cell.x * size.x + shift.x, (int64_t)cell.y * size.y + shift.y};
}

static tw_rect box_of(const tw_grid *grid, tw_point cell) {
    corner at = corner_of(grid, cell);
    tw_point size = box_size(grid);
    return (tw_rect){(int32_t)at.x, (int32_t)at.y, (int32_t)(at.x + size.x),
                     (int32_t)(at.y + size.y)};
}

tw_point tw_grid_centre(const tw_grid *grid, tw_point cell) {
    corner at = corner_of(grid, cell);
    tw_point size = box_size(grid);
    return (tw_point){(int32_t)(at.x + size.x / 2), (int32_t)(at.y + size.y / 2)};
}

/* How far below its tip a hexagon begins, at `aside` units from its middle. */
static int32_t inset_at(const tw_grid *grid, int32_t aside) {
    int32_t half = turn(grid, grid->cell_units).x / 2;
    return (grid->tip_units * aside + half - 1) / half;
}

static tw_point hexagon_at(const tw_grid *grid, tw_point position) {
    tw_point at = turn(grid, position), size = turn(grid, grid->cell_units);
    int32_t half = size.x / 2, row = tw_floor_div(at.y, size.y);
    int32_t across = tw_floor_mod(at.x - shift_of(grid, row) * half, size.x);
    if (tw_floor_mod(at.y, size.y) < inset_at(grid, tw_abs(across - half))) row--;
    return turn(grid, (tw_point){tw_floor_div(at.x - shift_of(grid, row) * half, size.x), row});
}

static tw_point floor_div_each(tw_point point, tw_point by) {
    return (tw_point){tw_floor_div(point.x, by.x), tw_floor_div(point.y, by.y)};
}

tw_point tw_grid_cell_at(const tw_grid *grid, tw_point position) {
    if (grid->orientation == TW_HEXAGONAL) return hexagon_at(grid, position);
    tw_point square = floor_div_each(position, grid->cell_units);
    return grid->orientation == TW_STAGGERED ? cell_of(grid, halves_of(grid, square)) : square;
}

tw_rect tw_grid_section(const tw_grid *grid, tw_point cell, tw_point position) {
    if (grid->orientation != TW_HEXAGONAL) return box_of(grid, cell);
    tw_rect box = turn_rect(grid, box_of(grid, cell));
    int32_t x = tw_clamp(turn(grid, position).x, box.left, box.right - 1);
    int32_t half = tw_rect_width(box) / 2, aside = tw_abs(x - box.left - half);
    return turn_rect(grid, (tw_rect){x, box.top + inset_at(grid, aside), x + 1,
                                     box.bottom - grid->tip_units + inset_at(grid, half - aside)});
}

int tw_grid_outline(const tw_grid *grid, tw_point cell, tw_point out[TW_GRID_MAX_NEIGHBOURS]) {
    tw_rect box = turn_rect(grid, box_of(grid, cell));
    int32_t middle = box.left + tw_rect_width(box) / 2, tip = grid->tip_units;
    const tw_point corners[] = {
        {middle, box.top},    {box.right, box.top + tip},   {box.right, box.bottom - tip},
        {middle, box.bottom}, {box.left, box.bottom - tip}, {box.left, box.top + tip}};
    int count = 0;
    for (int i = 0; i < 6; i++)
        if (i % 3 || grid->orientation == TW_HEXAGONAL) out[count++] = turn(grid, corners[i]);
    return count;
}

tw_rect tw_grid_extent(const tw_grid *grid, tw_rect cells) {
    if (tw_rect_is_empty(cells)) return (tw_rect){0};
    /* What sticks out furthest is at an end of one of the first two or last two rows. */
    cells = turn_rect(grid, cells);
    int32_t last = cells.bottom - 1;
    const int32_t rows[] = {cells.top, last, tw_min(cells.top + 1, last),
                            tw_max(last - 1, cells.top)};
    tw_point size = box_size(grid);
    tw_rect extent = {0};
    for (int i = 0; i < (has_shifted_rows(grid) ? 8 : 4); i++) {
        tw_point cell = {i % 2 ? cells.right - 1 : cells.left, rows[i / 2]};
        corner at = corner_of(grid, turn(grid, cell));
        tw_rect box = {within_world(at.x), within_world(at.y), within_world(at.x + size.x),
                       within_world(at.y + size.y)};
        extent =
            i == 0 ? box
                   : (tw_rect){tw_min(extent.left, box.left), tw_min(extent.top, box.top),
                               tw_max(extent.right, box.right), tw_max(extent.bottom, box.bottom)};
    }
    return extent;
}

/* The cells whose boxes have their top left in `corners`, and some near them. */
static tw_rect cells_cornered_in(const tw_grid *grid, tw_rect corners) {
    tw_point size = grid->cell_units, before = {corners.left - 1, corners.top - 1};
    if (grid->orientation == TW_HEXAGONAL)
        before = tw_point_subtract(before, turn(grid, (tw_point){turn(grid, size).x / 2, 0}));
    tw_point first = tw_point_add(floor_div_each(before, size), (tw_point){1, 1});
    tw_point last = floor_div_each((tw_point){corners.right - 1, corners.bottom - 1}, size);
    if (grid->orientation == TW_STAGGERED && first.x <= last.x && first.y <= last.y) {
        tw_point least = {halves_of(grid, (tw_point){first.x, last.y}).x, halves_of(grid, first).y};
        tw_point most = {halves_of(grid, (tw_point){last.x, first.y}).x, halves_of(grid, last).y};
        first = cell_of(grid, least);
        last = cell_of(grid, most);
    }
    return (tw_rect){first.x, first.y, last.x + 1, last.y + 1};
}

tw_rect tw_grid_cells_touching(const tw_grid *grid, tw_rect box) {
    tw_point size = box_size(grid);
    return cells_cornered_in(
        grid, (tw_rect){box.left - size.x + 1, box.top - size.y + 1, box.right, box.bottom});
}

tw_rect tw_grid_cells_centred_in(const tw_grid *grid, tw_rect box) {
    tw_point size = box_size(grid);
    return cells_cornered_in(grid, tw_rect_move(box, (tw_point){-size.x / 2, -size.y / 2}));
}

int tw_grid_neighbours(const tw_grid *grid, tw_point cell, tw_point out[TW_GRID_MAX_NEIGHBOURS]) {
    if (grid->orientation == TW_HEXAGONAL) {
        int32_t shift = shift_of(grid, turn(grid, cell).y);
        const tw_point sides[] = {{1, 0},  {shift, 1},      {shift - 1, 1},
                                  {-1, 0}, {shift - 1, -1}, {shift, -1}};
        for (int i = 0; i < 6; i++) out[i] = tw_point_add(cell, turn(grid, sides[i]));
        return 6;
    }
    static const tw_point sides[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (int i = 0; i < 4; i++) {
        out[i] = grid->orientation == TW_STAGGERED
                     ? cell_of(grid, halves_of(grid, tw_point_add(square_of(grid, cell), sides[i])))
                     : tw_point_add(cell, sides[i]);
    }
    return 4;
}

/* How far a cell is along its row, in half cells, and which row that is. */
static tw_point halves_along(const tw_grid *grid, tw_point cell) {
    cell = turn(grid, cell);
    return (tw_point){2 * cell.x + shift_of(grid, cell.y), cell.y};
}

int32_t tw_grid_steps(const tw_grid *grid, tw_point a, tw_point b) {
    if (!has_shifted_rows(grid)) return tw_max(tw_abs(a.x - b.x), tw_abs(a.y - b.y));
    tw_point apart = tw_point_subtract(halves_along(grid, a), halves_along(grid, b));
    int32_t rows = tw_abs(apart.y), steps = (tw_abs(apart.x) + rows) / 2;
    return grid->orientation == TW_HEXAGONAL ? tw_max(steps, rows) : steps;
}

/* How many rows so many steps can cross. A step between staggered cells may skip one. */
static int32_t rows_crossed(const tw_grid *grid, int32_t steps) {
    return grid->orientation == TW_STAGGERED ? 2 * steps : steps;
}

tw_rect tw_grid_grow(const tw_grid *grid, tw_rect cells, int32_t steps) {
    if (tw_rect_is_empty(cells)) return (tw_rect){0};
    tw_point by = {steps, rows_crossed(grid, steps)};
    by = turn(grid, by);
    return (tw_rect){cells.left - by.x, cells.top - by.y, cells.right + by.x, cells.bottom + by.y};
}

tw_rect tw_grid_row_within(const tw_grid *grid, tw_point centre, int32_t steps, int32_t y) {
    tw_rect around = tw_grid_grow(grid, tw_rect_at(centre), steps);
    tw_rect row = {around.left, y, around.right, y + 1};
    if (has_shifted_rows(grid) && grid->stagger_x) {
        /* The row zigzags, and the cells at its ends are of the kind that is nearer. */
        int32_t halves = 2 * y - halves_along(grid, centre).x;
        int32_t reach = 2 * steps - tw_min(tw_abs(halves), tw_abs(halves + 1));
        row.left = centre.x - reach;
        row.right = centre.x + reach + 1;
    } else if (has_shifted_rows(grid)) {
        int32_t middle = halves_along(grid, centre).x, reach = 2 * steps - tw_abs(y - centre.y);
        row.left = tw_floor_div(middle - reach, 2);
        row.right = tw_floor_div(middle + reach, 2) + 1;
    }
    return tw_rect_intersect(row, around);
}

/* The whole cells by which a row of hexagons has slid, if each slides half a cell past the last. */
static int32_t slide_of(const tw_grid *grid, int32_t row) {
    return tw_floor_div(row + grid->stagger_even, 2);
}

tw_point tw_grid_unstagger(const tw_grid *grid, tw_point cell) {
    if (grid->orientation == TW_STAGGERED) return square_of(grid, cell);
    if (grid->orientation != TW_HEXAGONAL) return cell;
    cell = turn(grid, cell);
    return turn(grid, (tw_point){cell.x - slide_of(grid, cell.y), cell.y});
}

tw_point tw_grid_stagger(const tw_grid *grid, tw_point node) {
    if (grid->orientation == TW_STAGGERED) return cell_of(grid, halves_of(grid, node));
    if (grid->orientation != TW_HEXAGONAL) return node;
    node = turn(grid, node);
    return turn(grid, (tw_point){node.x + slide_of(grid, node.y), node.y});
}
