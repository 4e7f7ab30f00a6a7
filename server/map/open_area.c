#include "map/open_area.h"

#include "map/collision.h"

enum {
    WINDOW_CELLS = 4096,
    /* What is known of a cell. The bits below these say that the way is open to each of the first
     * half of its neighbours; the other half say so of themselves. */
    FITS = 1 << 5,
    COUNTED = 1 << 6,
    CHOSEN = 1 << 7,
};

typedef struct {
    const tw_grid *grid;
    tw_point size;
    tw_rect window;
    uint8_t *cells;
    TW_VEC(tw_point) wave, next_wave;
} survey;

static uint8_t examine(const survey *s, tw_walls *walls, tw_point cell) {
    tw_rect box = tw_rect_around(tw_grid_centre(s->grid, cell), s->size);
    if (tw_walls_overlap(walls, box)) return 0;
    tw_point neighbours[TW_GRID_MAX_NEIGHBOURS];
    int half = tw_grid_neighbours(s->grid, cell, neighbours) / 2;
    uint8_t known = FITS;
    for (int i = 0; i < half; i++) {
        /* With the body at both ends and halfway, no wall can lie between unless it is tiny. */
        tw_rect there = tw_rect_around(tw_grid_centre(s->grid, neighbours[i]), s->size);
        tw_point halfway = {(there.left - box.left) / 2, (there.top - box.top) / 2};
        if (!tw_walls_overlap(walls, tw_rect_move(box, halfway))) known |= (uint8_t)(1 << i);
    }
    return known;
}

static void examine_part(void *context, tw_rect part, tw_walls *walls) {
    survey *s = context;
    for (tw_point cell = {0, part.top}; cell.y < part.bottom; cell.y++)
        for (cell.x = part.left; cell.x < part.right; cell.x++)
            s->cells[tw_rect_index(s->window, cell)] = examine(s, walls, cell);
}

static void spread(survey *s, tw_point cell, uint8_t mark) {
    tw_point neighbours[TW_GRID_MAX_NEIGHBOURS];
    int half = tw_grid_neighbours(s->grid, cell, neighbours) / 2;
    uint8_t own = s->cells[tw_rect_index(s->window, cell)];
    for (int i = 0; i < 2 * half; i++) {
        if (!tw_rect_contains(s->window, neighbours[i])) continue;
        uint8_t *other = &s->cells[tw_rect_index(s->window, neighbours[i])];
        bool open = i < half ? own >> i & 1 : *other >> (i - half) & 1;
        if (!open || (*other & (FITS | mark)) != FITS) continue;
        *other |= mark;
        tw_vec_push(&s->next_wave, neighbours[i]);
    }
}

/* Marks all that can be reached from `start`, and returns how many cells that is. */
static size_t flood(survey *s, tw_point start, uint8_t mark) {
    size_t count = 0;
    s->cells[tw_rect_index(s->window, start)] |= mark;
    tw_vec_push(&s->next_wave, start);
    while (s->next_wave.count) {
        s->wave.count = 0;
        TW_EACH (cell, &s->next_wave) tw_vec_push(&s->wave, *cell);
        s->next_wave.count = 0;
        TW_EACH (cell, &s->wave) spread(s, *cell, mark);
        count += s->wave.count;
    }
    return count;
}

static void choose_largest(survey *s) {
    size_t largest = 0;
    tw_point start = {0};
    for (uint32_t i = 0; i < tw_rect_area(s->window); i++) {
        if ((s->cells[i] & (FITS | COUNTED)) != FITS) continue;
        size_t count = flood(s, tw_rect_cell(s->window, i), COUNTED);
        if (count <= largest) continue;
        largest = count;
        start = tw_rect_cell(s->window, i);
    }
    if (largest) flood(s, start, CHOSEN);
}

tw_open_area tw_open_area_find(const tw_map *map, tw_point size) {
    tw_rect all = map->cells;
    tw_point middle = {all.left + tw_rect_width(all) / 2, all.top + tw_rect_height(all) / 2};
    survey s = {.grid = &map->grid, .size = size};
    s.window =
        tw_rect_intersect(all, tw_rect_around(middle, (tw_point){WINDOW_CELLS, WINDOW_CELLS}));
    s.cells = tw_alloc(tw_rect_area(s.window), 1);
    tw_collision_survey(map, s.window, tw_max(size.x, size.y), examine_part, &s);
    choose_largest(&s);

    tw_open_area area = {0};
    const uint8_t *known = s.cells;
    for (int32_t y = s.window.top; y < s.window.bottom; y++) {
        for (int32_t x = s.window.left; x < s.window.right; x++, known++) {
            if (!(*known & CHOSEN)) continue;
            if (x == s.window.left || !(known[-1] & CHOSEN))
                tw_vec_push(&area.runs, (struct tw_open_run){{x, y}, area.cell_count});
            area.cell_count++;
        }
    }
    free(s.cells);
    tw_vec_clear(&s.wave);
    tw_vec_clear(&s.next_wave);
    return area;
}

tw_point tw_open_area_pick(const tw_open_area *area, tw_random *random) {
    uint32_t chosen = tw_random_below(random, area->cell_count);
    size_t low = 0, high = area->runs.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (area->runs.items[middle].before <= chosen)
            low = middle;
        else
            high = middle;
    }
    const struct tw_open_run *run = &area->runs.items[low];
    return (tw_point){run->first.x + (int32_t)(chosen - run->before), run->first.y};
}

void tw_open_area_clear(tw_open_area *area) {
    tw_vec_clear(&area->runs);
    area->cell_count = 0;
}
