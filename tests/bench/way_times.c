/* What the ways of marches cost on one map, in CPU time. Prints one JSON object.
 *
 *   way_times MAP
 *
 * The cells within a step of an object of class `pass` are passes. */
#include "base/random.h"
#include "map/load.h"
#include "map/projection.h"
#include "path/ways/heap.h"
#include "path/ways/wayfinder.h"

#include <stdio.h>
#include <time.h>

enum { QUERIES = 1000, COLD_QUERIES = 100, COMPARED = 200, NEAR_STEPS = 100 };

typedef struct {
    tw_map *map;
    tw_points passes;
    tw_wayfinder *finder;
    tw_random random;
    uint64_t *efforts; /* For each cell, in an exact search. */
} bench;

static double cpu_us(void) {
    return (double)clock() * (1e6 / CLOCKS_PER_SEC);
}

static void find_passes(bench *b) {
    const tw_grid *grid = &b->map->grid;
    TW_EACH (layer, &b->map->layers) {
        for (size_t i = 0; i < layer->object_count; i++) {
            if (strcmp(layer->objects[i].class_name, "pass") != 0) continue;
            tw_rect box = tw_map_object_box(b->map, layer, &layer->objects[i]);
            tw_point cell = tw_grid_cell_at(
                grid, (tw_point){(box.left + box.right) / 2, (box.top + box.bottom) / 2});
            TW_EACH_ROW_WITHIN (row, grid, cell, 1)
                for (int32_t x = row.left; x < row.right; x++)
                    tw_vec_push(&b->passes, (tw_point){x, row.top});
        }
    }
}

static void list_passes(const void *context, tw_rect cells, tw_points *out) {
    TW_EACH (cell, &((const bench *)context)->passes)
        if (tw_rect_contains(cells, *cell)) tw_vec_push(out, *cell);
}

static bool nobody(const void *context, tw_point from, tw_point to) {
    (void)context, (void)from, (void)to;
    return false;
}

static tw_wayfinder *new_finder(bench *b) {
    return tw_wayfinder_create(b->map, (tw_way_source){.passes = list_passes, .context = b});
}

/* An open cell. If `from` is given, it is NEAR_STEPS from that. */
static tw_point pick(bench *b, const tw_point *from) {
    tw_rect cells = from ? tw_rect_grow(tw_rect_at(*from), NEAR_STEPS) : b->map->cells;
    for (;;) {
        tw_point cell =
            tw_rect_cell(cells, tw_random_below(&b->random, (uint32_t)tw_rect_area(cells)));
        if ((!from || tw_grid_steps(&b->map->grid, *from, cell) == NEAR_STEPS) &&
            tw_wayfinder_find(b->finder, cell, cell, (tw_way_permit){0}).count)
            return cell;
    }
}

static void time_ways(bench *b, const char *name, bool near, tw_way_permit permit, bool cold) {
    double total_us = 0, worst_us = 0, steps = 0, found = 0, count = cold ? COLD_QUERIES : QUERIES;
    for (int i = 0; i < (int)count; i++) {
        tw_point from = pick(b, NULL), to = pick(b, near ? &from : NULL);
        tw_wayfinder *finder = cold ? new_finder(b) : b->finder;
        double start = cpu_us();
        tw_way way = tw_wayfinder_find(finder, from, to, permit);
        double took_us = cpu_us() - start;
        total_us += took_us;
        worst_us = TW_MAX(worst_us, took_us);
        steps += (double)way.count;
        found += way.outcome == TW_PATH_FOUND;
        if (cold) tw_wayfinder_destroy(finder);
    }
    printf("\"%s_us\": %.0f, \"%s_worst_us\": %.0f, \"%s_steps\": %.0f, \"%s_found\": %.3f, ", name,
           total_us / count, name, worst_us, name, steps / TW_MAX(found, 1), name, found / count);
}

/* By Dijkstra's method. There must be a way. */
static uint64_t least_effort(bench *b, tw_point from, tw_point to) {
    const tw_grid *grid = &b->map->grid;
    tw_rect cells = b->map->cells;
    memset(b->efforts, UINT8_MAX, tw_rect_area(cells) * sizeof *b->efforts);
    tw_heap heap = {0};
    b->efforts[tw_rect_index(cells, from)] = 0;
    for (tw_point cell = from; !tw_point_equal(cell, to);
         cell = tw_rect_cell(cells, tw_heap_pop(&heap))) {
        TW_EACH_ROW_WITHIN (row, grid, cell, 1) {
            for (tw_point next = {row.left, row.top}; next.x < row.right; next.x++) {
                uint32_t step = tw_wayfinder_step(b->finder, cell, next, (tw_way_permit){0});
                uint64_t effort = b->efforts[tw_rect_index(cells, cell)] + step;
                if (!step || effort >= b->efforts[tw_rect_index(cells, next)]) continue;
                b->efforts[tw_rect_index(cells, next)] = effort;
                tw_heap_push(&heap, effort, tw_rect_index(cells, next));
            }
        }
    }
    tw_vec_clear(&heap);
    return b->efforts[tw_rect_index(cells, to)];
}

static void compare(bench *b) {
    b->efforts = tw_alloc(tw_rect_area(b->map->cells), sizeof *b->efforts);
    double total = 0, worst = 0;
    for (int done = 0; done < COMPARED;) {
        tw_point from = pick(b, NULL), to = pick(b, &from);
        tw_way way = tw_wayfinder_find(b->finder, from, to, (tw_way_permit){0});
        if (way.outcome != TW_PATH_FOUND) continue;
        double excess = 100 * ((double)way.effort / (double)least_effort(b, from, to) - 1);
        total += excess;
        worst = TW_MAX(worst, excess);
        done++;
    }
    printf("\"excess_percent\": %.1f, \"worst_excess_percent\": %.1f", total / COMPARED, worst);
    free(b->efforts);
}

int main(int argc, char **argv) {
    bench b = {.random = {1}};
    tw_error err = {"usage: way_times MAP"};
    if (argc != 2 || tw_map_load(argv[1], &(tw_map_options){0}, &b.map, &err) != TW_OK) {
        fprintf(stderr, "%s\n", err.message);
        exit(EXIT_FAILURE);
    }
    find_passes(&b);
    b.finder = new_finder(&b);
    double start = cpu_us();
    tw_wayfinder_prepare(b.finder, UINT32_MAX);
    printf("{\"prepare_us\": %.0f, ", cpu_us() - start);
    time_ways(&b, "near", true, (tw_way_permit){0}, false);
    time_ways(&b, "cold", true, (tw_way_permit){0}, true);
    time_ways(&b, "far", false, (tw_way_permit){0}, false);
    time_ways(&b, "far_cold", false, (tw_way_permit){0}, true);
    time_ways(&b, "barred", false, (tw_way_permit){nobody}, false);
    compare(&b);
    puts("}");
    tw_wayfinder_destroy(b.finder);
    tw_vec_clear(&b.passes);
    tw_map_destroy(b.map);
}
