#include "map/open_area.h"

#include "map/parts.h"
#include "map/walls/collision.h"

/* The window is read once, row by row. Cells that are open to their left make runs, and runs that
 * are open to each other are joined into sets. */

/* What is known of a cell. Bit i says that the way is open along the ith of its links. */
enum { FITS = 1 << TW_GRID_MAX_NEIGHBOURS };

/* The steps from a cell to those of its neighbours that are read before it. */
typedef struct {
    tw_point steps[TW_GRID_MAX_NEIGHBOURS];
    int count;
    uint8_t leftwards; /* The bit of the step to the left, if there is one. */
} links;

typedef struct {
    uint16_t x, y, length; /* From the window's corner. */
    uint32_t parent;       /* An earlier run of its set, or itself. */
} run;

_Static_assert(TW_WINDOW_SIDE <= UINT16_MAX, "a run's fields hold any cell of the window");

typedef struct {
    const tw_grid *grid;
    tw_point size;
    bool body_is_within_block; /* And blocks are cells, so that most need no more than a glance. */
    links links[2][2];         /* By whether the row and the column are odd. */
    tw_rect window, band;
    uint8_t *known; /* For each cell of the band. */
    TW_VEC(run) runs;
    uint32_t runs_at[2][TW_WINDOW_SIDE]; /* Of each cell in the last even and odd row. */
} survey;

static links links_of(const tw_grid *grid, tw_point cell) {
    tw_point neighbours[TW_GRID_MAX_NEIGHBOURS];
    links found = {0};
    for (int i = tw_grid_neighbours(grid, cell, neighbours); i--;) {
        tw_point step = tw_point_subtract(neighbours[i], cell);
        if (step.y > 0 || (step.y == 0 && step.x > 0)) continue;
        if (step.y == 0) found.leftwards = (uint8_t)(1 << found.count);
        found.steps[found.count++] = step;
    }
    return found;
}

static bool way_is_open(tw_walls *walls, tw_point size, tw_point from, tw_point to) {
    tw_rect box = tw_rect_around(from, size);
    if (!tw_walls_overlap(walls, tw_rect_union(box, tw_rect_around(to, size)))) return true;
    tw_point way = tw_point_subtract(to, from);
    if (way.x == 0 || way.y == 0) return false;
    /* Each box overlaps the last, so no wall is thin enough to pass between them. */
    int32_t steps = 2 + 2 * tw_max(tw_abs(way.x) / size.x, tw_abs(way.y) / size.y);
    for (int32_t i = steps; i > 0; i--) {
        tw_point by = {way.x * i / steps, way.y * i / steps};
        if (tw_walls_overlap(walls, tw_rect_move(box, by))) return false;
    }
    return true;
}

static uint8_t examine(const survey *s, tw_walls *walls, tw_point cell) {
    tw_point centre = tw_grid_centre(s->grid, cell);
    if (tw_walls_overlap(walls, tw_rect_around(centre, s->size))) return 0;
    const links *own = &s->links[cell.y & 1][cell.x & 1];
    uint8_t known = FITS;
    for (int i = 0; i < own->count; i++) {
        tw_point other = tw_point_add(cell, own->steps[i]);
        if (tw_rect_contains(s->window, other) &&
            way_is_open(walls, s->size, centre, tw_grid_centre(s->grid, other)))
            known |= (uint8_t)(1 << i);
    }
    return known;
}

/* Does the work of `examine` for a row of a square grid, calling it only beside partial blocks. */
static void glance(const survey *s, tw_walls *walls, tw_point cell, int32_t end, uint8_t *known) {
    const tw_sheet *sheet = walls->recent;
    const uint16_t *own = sheet->masks + tw_rect_index(sheet->blocks, cell);
    const uint16_t *above = own - tw_rect_width(sheet->blocks);
    uint32_t left = s->links[0][0].leftwards, up = cell.y > s->window.top ? left ^ 3 : 0;
    for (; cell.x < end; cell.x++, own++, above++) {
        if ((own[0] | own[-1] | *above) >= TW_MASK_FIRST_PARTIAL || cell.x == s->window.left)
            *known++ = examine(s, walls, cell);
        else
            *known++ = (uint8_t)(!own[0] * (FITS | !own[-1] * left | !*above * up));
    }
}

static void examine_part(void *context, tw_rect part, tw_walls *walls) {
    const survey *s = context;
    for (tw_point cell = {part.left, part.top}; cell.y < part.bottom; cell.y++) {
        uint8_t *known = s->known + tw_rect_index(s->band, cell);
        if (s->body_is_within_block)
            glance(s, walls, cell, part.right, known);
        else
            for (int32_t x = part.left; x < part.right; x++)
                *known++ = examine(s, walls, (tw_point){x, cell.y});
    }
}

static uint32_t root_of(run *runs, uint32_t index) {
    while (runs[index].parent != index)
        index = runs[index].parent = runs[runs[index].parent].parent;
    return index;
}

static void join(run *runs, uint32_t a, uint32_t b) {
    a = root_of(runs, a);
    b = root_of(runs, b);
    runs[TW_MAX(a, b)].parent = TW_MIN(a, b);
}

static void add_row(survey *s, int32_t y) {
    const uint8_t *known = s->known + tw_rect_index(s->band, (tw_point){s->band.left, y});
    uint32_t *row = s->runs_at[y & 1], *above = s->runs_at[~y & 1], current = 0, joined = 0;
    for (int32_t x = 0; x < tw_rect_width(s->window); x++) {
        if (!known[x]) continue;
        const links *own = &s->links[y & 1][(s->window.left + x) & 1];
        if (!(known[x] & own->leftwards)) {
            joined = current = (uint32_t)s->runs.count;
            tw_vec_push(&s->runs, (run){(uint16_t)x, (uint16_t)(y - s->window.top), 0, current});
        }
        s->runs.items[current].length++;
        row[x] = current;
        for (uint32_t open = known[x] & ~(uint32_t)(FITS | own->leftwards); open;
             open &= open - 1) {
            uint32_t other = above[x + own->steps[__builtin_ctz(open)].x];
            if (other != joined) join(s->runs.items, current, other);
            joined = other;
        }
    }
}

static tw_open_area largest_set(survey *s) {
    tw_open_area area = {0};
    uint32_t *sizes = tw_alloc(s->runs.count, sizeof *sizes), largest = 0;
    TW_EACH (each, &s->runs) {
        each->parent = s->runs.items[each->parent].parent;
        sizes[each->parent] += each->length;
        if (sizes[each->parent] > sizes[largest]) largest = each->parent;
        area.free_cell_count += each->length;
    }
    free(sizes);
    TW_EACH (each, &s->runs) {
        if (each->parent != largest) continue;
        tw_point first = {s->window.left + each->x, s->window.top + each->y};
        tw_vec_push(&area.runs, (struct tw_open_run){first, area.cell_count});
        area.cell_count += each->length;
    }
    return area;
}

tw_open_area tw_open_area_find(const tw_map *map, tw_point size) {
    survey *s = tw_alloc(1, sizeof *s);
    s->grid = &map->grid;
    s->size = size;
    int32_t longer = tw_max(size.x, size.y);
    s->body_is_within_block = tw_parts_cells_are_blocks(s->grid) && longer <= TW_BLOCK_UNITS;
    for (int32_t i = 0; i < 4; i++)
        s->links[i / 2][i % 2] = links_of(s->grid, (tw_point){i % 2, i / 2});
    s->window = s->band = tw_parts_window(map);
    s->known = tw_alloc(TW_WINDOW_SIDE, TW_PART_SIDE);

    tw_rect one = tw_grid_extent(s->grid, (tw_rect){0, 0, 1, 1});
    int32_t margin = longer / 2 + tw_max(tw_rect_width(one), tw_rect_height(one));
    for (; s->band.top < s->window.bottom; s->band.top = s->band.bottom) {
        s->band.bottom = tw_min(s->band.top + TW_PART_SIDE, s->window.bottom);
        tw_collision_survey(map, s->band, margin, examine_part, s);
        for (int32_t y = s->band.top; y < s->band.bottom; y++) add_row(s, y);
    }
    tw_open_area area = largest_set(s);
    tw_vec_clear(&s->runs);
    free(s->known);
    free(s);
    return area;
}

tw_point tw_open_area_pick(const tw_open_area *area, tw_random *random) {
    uint32_t chosen = tw_random_below(random, area->cell_count);
    size_t begun = tw_vec_bisect(each, &area->runs, each->before <= chosen);
    const struct tw_open_run *found = &area->runs.items[begun - 1];
    return (tw_point){found->first.x + (int32_t)(chosen - found->before), found->first.y};
}

void tw_open_area_clear(tw_open_area *area) {
    tw_vec_clear(&area->runs);
    area->cell_count = area->free_cell_count = 0;
}
