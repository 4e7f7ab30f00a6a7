#include "path/ways/tract.h"

#include "map/walls/collision.h"
#include "path/line.h"

enum {
    SIDE = TW_TRACT_SIDE,
    APRON_SIDE = SIDE + 2, /* Steps lead one node out of the tract. */
    /* A cell this many steps from the middle makes as good an anchor if it costs half as much. */
    ANCHOR_STEPS = SIDE / 2,
};

typedef enum { OPEN, PASS, WALL } ground;

/* A tract and the nodes around it, as the map has them. */
typedef struct {
    const tw_way_atlas *atlas;
    tw_rect nodes, cells;
    tw_point cell_of[APRON_SIDE * APRON_SIDE];
    uint8_t grounds[APRON_SIDE * APRON_SIDE];
    tw_walls walls; /* Those that are no whole cell. */
    bool has_walls;
} apron;

/* A march has no size, but a cell's centre may be on the border between wall bits. */
static tw_rect box_at(const apron *a, uint32_t index) {
    return tw_rect_around(tw_grid_centre(&a->atlas->map->grid, a->cell_of[index]),
                          (tw_point){2, 2});
}

static bool is_blank(const tw_sheet *sheet) {
    size_t after_first = tw_rect_area(sheet->blocks) - 1;
    return sheet->masks[0] == TW_MASK_EMPTY &&
           memcmp(sheet->masks, sheet->masks + 1, after_first * sizeof *sheet->masks) == 0;
}

/* The caller frees the sheet when it is done with the apron. */
static void read_walls(apron *a, tw_sheet *sheet) {
    const tw_map *map = a->atlas->map;
    tw_way_source source = a->atlas->source;
    tw_rect box = {0};
    for (uint32_t i = 0; i < 4; i++) {
        tw_point corner = {(int32_t)(i % 2) * (APRON_SIDE - 1),
                           (int32_t)(i / 2) * (APRON_SIDE - 1)};
        box = tw_rect_union(box, box_at(a, (uint32_t)(corner.y * APRON_SIDE + corner.x)));
    }
    tw_rect blocks = tw_rect_cover(box, TW_BLOCK_UNITS);
    tw_patches added = {0};
    if (source.walls) source.walls(source.context, blocks, &added);
    bool *filled = tw_alloc(tw_rect_area(a->cells), sizeof *filled);
    *sheet = tw_collision_split_sheet(map, blocks, &added, a->cells, filled);
    a->walls = tw_walls_of_sheet(sheet);
    a->has_walls = !is_blank(sheet);
    for (uint32_t i = 0; i < TW_COUNT(a->grounds); i++)
        if (filled[tw_rect_index(a->cells, a->cell_of[i])] ||
            (a->has_walls && tw_walls_overlap(&a->walls, box_at(a, i))))
            a->grounds[i] = WALL;
    free(filled);
    tw_vec_clear(&added);
}

static void read_passes(apron *a) {
    tw_way_source source = a->atlas->source;
    tw_points passes = {0};
    if (source.passes) source.passes(source.context, a->cells, &passes);
    TW_EACH (cell, &passes) {
        tw_point node = tw_grid_unstagger(&a->atlas->map->grid, *cell);
        if (tw_rect_contains(a->nodes, node)) a->grounds[tw_rect_index(a->nodes, node)] = PASS;
    }
    tw_vec_clear(&passes);
}

static uint32_t beside(uint32_t index, int direction) {
    tw_point step = tw_direction_step(direction);
    return index + (uint32_t)(step.y * APRON_SIDE + step.x);
}

static uint8_t exits_of(apron *a, uint32_t index) {
    uint32_t exits = 0, open = 0;
#pragma GCC unroll 8
    for (int d = 0; d < TW_DIRECTIONS; d++) {
        ground there = a->grounds[beside(index, d)];
        exits |= (uint32_t)(there != WALL) << d;
        open |= (uint32_t)(there == OPEN) << d;
    }
    if (a->atlas->map->grid.orientation != TW_HEXAGONAL)
        exits &= TW_STRAIGHT_DIRECTIONS | (open << 1 & (open >> 1 | open << 7));
    exits &= a->atlas->directions;
    for (int d = 0; a->has_walls && d < TW_DIRECTIONS; d++) {
        if (!(exits >> d & 1)) continue;
        tw_rect here = box_at(a, index), there = box_at(a, beside(index, d));
        if (!tw_line_is_clear(&a->walls, here,
                              (tw_point){there.left - here.left, there.top - here.top}))
            exits &= ~(1U << d);
    }
    return (uint8_t)exits;
}

/* Sets the costs and exits of the tract's spots, and says which are passes. */
static void read_spots(const tw_way_atlas *atlas, tw_tract *tract, bool is_pass[TW_TRACT_NODES]) {
    tw_rect nodes = tw_rect_move((tw_rect){0, 0, SIDE, SIDE}, tract->corner);
    apron a = {atlas, tw_rect_grow(nodes, 1)};
    a.cells = tw_way_atlas_convert(atlas, a.nodes, tw_grid_stagger);
    for (int32_t i = 0; i < APRON_SIDE * APRON_SIDE; i++)
        a.cell_of[i] = tw_grid_stagger(&atlas->map->grid, (tw_point){a.nodes.left + i % APRON_SIDE,
                                                                     a.nodes.top + i / APRON_SIDE});
    tw_sheet sheet;
    read_passes(&a);
    read_walls(&a, &sheet);
    uint16_t *costs = NULL;
    if (tw_costs_vary(&atlas->costs)) {
        costs = tw_realloc(NULL, tw_rect_area(a.cells), sizeof *costs);
        tw_costs_read(&atlas->costs, atlas->map, a.cells, costs);
    }
    for (uint32_t i = 0; i < TW_TRACT_NODES; i++) {
        uint32_t index = tw_rect_index(a.nodes, tw_tract_node(tract, i));
        uint16_t cost = costs ? costs[tw_rect_index(a.cells, a.cell_of[index])] : TW_COST_PLAIN;
        is_pass[i] = a.grounds[index] == PASS;
        tract->spots[i] =
            a.grounds[index] == WALL ? (tw_spot){0} : (tw_spot){cost, exits_of(&a, index)};
    }
    free(costs);
    tw_sheet_clear(&sheet);
}

/* Sorting a tract's nodes into regions. */
typedef struct {
    const tw_way_atlas *atlas;
    tw_tract *tract;
    bool is_pass[TW_TRACT_NODES], placed[TW_TRACT_NODES];
    tw_heap heap;
} division;

/* The best of the nodes that are in no region yet, or TW_TRACT_NODES if there are none. */
static uint32_t next_anchor(const division *d) {
    uint32_t best = TW_TRACT_NODES, least = UINT32_MAX;
    for (int32_t i = 0; i < TW_TRACT_NODES; i++) {
        if (d->placed[i] || !d->tract->spots[i].cost) continue;
        int32_t steps = tw_abs(i % SIDE - SIDE / 2) + tw_abs(i / SIDE - SIDE / 2);
        uint32_t score = d->tract->spots[i].cost * (uint32_t)(ANCHOR_STEPS + steps);
        if (score >= least) continue;
        best = (uint32_t)i;
        least = score;
    }
    return best;
}

/* Gives the newest region all that its anchor leads to, by Dijkstra's method. */
static void spread(division *d, uint32_t anchor) {
    tw_tract *tract = d->tract;
    tract->from_anchor[anchor] = 0;
    for (tw_heap_push(&d->heap, 0, anchor); d->heap.count;) {
        uint32_t index = tw_heap_pop(&d->heap);
        if (d->placed[index]) continue;
        d->placed[index] = true;
        tw_spot *spot = &tract->spots[index];
        spot->region = (uint8_t)(tract->regions.count - 1);
        for (uint32_t exits = d->is_pass[index] ? 0 : spot->exits; exits; exits &= exits - 1) {
            int direction = __builtin_ctz(exits);
            tw_point next = tw_point_add((tw_point){(int32_t)index % SIDE, (int32_t)index / SIDE},
                                         tw_direction_step(direction));
            uint32_t there = tw_tract_index(next);
            if ((uint32_t)(next.x | next.y) >= SIDE || d->is_pass[there]) continue;
            uint64_t effort = (uint64_t)tract->from_anchor[index] +
                              tw_way_atlas_effort(d->atlas, direction, *spot, tract->spots[there]);
            effort = TW_MIN(effort, UINT32_MAX - 1);
            if (effort >= tract->from_anchor[there]) continue;
            tract->from_anchor[there] = (uint32_t)effort;
            tw_heap_push(&d->heap, effort, there);
        }
    }
}

void tw_tract_read(const tw_way_atlas *atlas, tw_tract *tract) {
    division d = {atlas, tract};
    read_spots(atlas, tract, d.is_pass);
    memset(tract->from_anchor, UINT8_MAX, sizeof tract->from_anchor);
    tract->has_pass = memchr(d.is_pass, true, sizeof d.is_pass) != NULL;
    for (uint32_t anchor; (anchor = next_anchor(&d)) < TW_TRACT_NODES;) {
        tw_vec_push(&tract->regions,
                    (tw_region){tract, tw_tract_node(tract, anchor), d.is_pass[anchor]});
        spread(&d, anchor);
    }
    tw_vec_clear(&d.heap);
}
