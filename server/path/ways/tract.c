#include "path/ways/tract.h"

#include "path/line.h"

enum {
    SIDE = TW_TRACT_SIDE,
    NODES = TW_TRACT_NODES,
    APRON_SIDE = SIDE + 2, /* Steps lead one node out of the tract. */
    /* A cell this many steps from the middle makes as good an anchor if it costs half as much. */
    ANCHOR_STEPS = SIDE / 2,
};

enum { ENTERED = 1, PLAIN = 2 };
typedef enum { WALL = 0, PASS = ENTERED, OPEN = ENTERED | PLAIN } ground;

/* A tract and the nodes around it, as the map has them. */
typedef struct {
    const tw_way_atlas *atlas;
    tw_tract *tract;
    tw_rect nodes; /* All of those. */
    uint8_t grounds[APRON_SIDE][APRON_SIDE];
    uint8_t within[NODES]; /* The exits that stay in their region. */
} apron;

static tw_point centre_of(const void *grid, tw_point node) {
    return tw_grid_centre(grid, tw_grid_stagger(grid, node));
}

/* A march has no size, but a cell's centre may be on the border between wall bits. */
static tw_rect box_at(const apron *a, tw_point node) {
    return tw_rect_around(centre_of(&a->atlas->map->grid, node), (tw_point){2, 2});
}

/* Around the boxes at all of them. */
static tw_rect box_around(const apron *a, tw_rect nodes) {
    tw_rect centres = tw_convert_corners(nodes, centre_of, &a->atlas->map->grid);
    return (tw_rect){centres.left - 1, centres.top - 1, centres.right, centres.bottom};
}

static uint8_t *ground_at(apron *a, tw_point node) {
    return &a->grounds[node.y - a->nodes.top][node.x - a->nodes.left];
}

static void mark_passes(apron *a) {
    const tw_grid *grid = &a->atlas->map->grid;
    tw_way_source source = a->atlas->source;
    tw_points passes = {0};
    if (source.passes) source.passes(source.context, tw_swatch_cells(grid, a->nodes), &passes);
    TW_EACH (cell, &passes) {
        tw_point node = tw_grid_unstagger(grid, *cell);
        if (tw_rect_contains(a->nodes, node)) *ground_at(a, node) &= PASS;
    }
    tw_vec_clear(&passes);
}

/* Whole rows are done, so that the compiler does many nodes at once. */
static void find_exits(apron *a, const uint16_t costs[NODES]) {
    uint8_t any_flanks =
        a->atlas->map->grid.orientation == TW_HEXAGONAL ? UINT8_MAX : TW_STRAIGHT_DIRECTIONS;
    for (uint32_t y = 0; y < SIDE; y++) {
        uint8_t entered[SIDE] = {0}, plain[SIDE] = {0};
#pragma GCC unroll 8
        for (int d = 0; d < TW_DIRECTIONS; d++) {
            tw_point step = tw_direction_step(d);
            const uint8_t *there = &a->grounds[(int32_t)y + 1 + step.y][1 + step.x];
            for (uint32_t x = 0; x < SIDE; x++) {
                entered[x] |= (uint8_t)(there[x] & ENTERED ? 1 << d : 0);
                plain[x] |= (uint8_t)(there[x] & PLAIN ? 1 << d : 0);
            }
        }
        for (uint32_t x = 0, i = y * SIDE; x < SIDE; x++, i++) {
            uint32_t here = a->grounds[y + 1][x + 1], stands = here & ENTERED;
            uint32_t flanked = (uint32_t)(plain[x] << 1 & (plain[x] >> 1 | plain[x] << 7));
            uint32_t exits = stands * (entered[x] & (any_flanks | flanked) & a->atlas->directions);
            a->tract->spots[i] = (tw_spot){(uint16_t)(stands * costs[i]), (uint8_t)exits};
            a->tract->has_pass |= here == PASS;
            a->within[i] = (uint8_t)((here == OPEN) * (exits & plain[x] & ~tw_tract_ways_out(i)));
        }
    }
}

static void close_exits(apron *a, tw_walls *shapes, tw_point node) {
    uint32_t index = tw_tract_index(node);
    uint8_t *exits = &a->tract->spots[index].exits;
    tw_rect here = box_at(a, node);
    for (int d = 0; d < TW_DIRECTIONS; d++) {
        if (!(*exits >> d & 1)) continue;
        tw_rect there = box_at(a, tw_point_add(node, tw_direction_step(d)));
        if (!tw_line_is_clear(shapes, here,
                              (tw_point){there.left - here.left, there.top - here.top}))
            *exits &= (uint8_t) ~(1U << d);
    }
    a->within[index] &= *exits;
}

/* Shapes are mostly few, such as one gate, so it passes over the parts that have none. */
static void close_by_shapes(apron *a, tw_walls *shapes, tw_point corner, int32_t side) {
    tw_rect nodes = tw_rect_move((tw_rect){0, 0, side, side}, corner);
    if (side == 1)
        close_exits(a, shapes, corner);
    else if (side == SIDE || tw_walls_overlap(shapes, box_around(a, tw_rect_grow(nodes, 1))))
        for (int32_t i = 0, half = side / 2; i < 4; i++)
            close_by_shapes(a, shapes, (tw_point){corner.x + i % 2 * half, corner.y + i / 2 * half},
                            half);
}

/* Sets the costs and exits of the tract's spots. */
static void read_spots(apron *a) {
    const tw_way_atlas *atlas = a->atlas;
    tw_swatch swatch;
    tw_swatch_read(&swatch, atlas->map,
                   (tw_wall_source){atlas->source.walls, atlas->source.context}, a->nodes,
                   tw_rect_cover(box_around(a, a->nodes), TW_BLOCK_UNITS));
    tw_walls shapes = tw_walls_of_sheet(&swatch.shapes);
    for (int32_t y = 0; y < APRON_SIDE; y++)
        for (int32_t x = 0; x < APRON_SIDE; x++)
            a->grounds[y][x] = swatch.filled[y][x] ? WALL : OPEN;
    for (uint32_t i = 0; swatch.has_shapes && i < APRON_SIDE * APRON_SIDE; i++) {
        tw_point node = tw_rect_cell(a->nodes, i);
        if (tw_walls_overlap(&shapes, box_at(a, node))) *ground_at(a, node) = WALL;
    }
    mark_passes(a);

    uint16_t costs[NODES];
    for (uint32_t i = 0; i < NODES; i++) costs[i] = TW_COST_PLAIN;
    if (tw_costs_vary(&atlas->costs))
        tw_swatch_read_costs(atlas->map, &atlas->costs, tw_rect_grow(a->nodes, -1), costs, SIDE);
    find_exits(a, costs);
    if (swatch.has_shapes) close_by_shapes(a, &shapes, a->tract->corner, SIDE);
    tw_sheet_clear(&swatch.shapes);
}

/* The best of the nodes that are in no region yet, or NODES if there are none. */
static uint32_t next_anchor(const tw_tract *tract) {
    uint32_t best = UINT32_MAX;
    for (int32_t i = 0; i < NODES; i++) {
        int32_t steps = tw_abs(i % SIDE - SIDE / 2) + tw_abs(i / SIDE - SIDE / 2);
        uint32_t score = tract->spots[i].cost * (uint32_t)(ANCHOR_STEPS + steps);
        uint32_t rank =
            score && tract->from_anchor[i] == UINT32_MAX ? score * NODES + (uint32_t)i : UINT32_MAX;
        best = TW_MIN(best, rank);
    }
    return best == UINT32_MAX ? NODES : best % NODES;
}

/* Gives the newest region all that its anchor leads to. Nodes wait in turn, and again whenever a
 * better way to them is found. In so small a place that is seldom, and a heap would cost more. */
static void spread(const apron *a, uint32_t anchor) {
    tw_tract *tract = a->tract;
    uint8_t ring[NODES] = {(uint8_t)anchor}, region = (uint8_t)(tract->regions.count - 1);
    bool waits[NODES] = {0};
    tract->from_anchor[anchor] = 0;
    for (uint32_t done = 0, count = 1; done < count; done++) {
        uint32_t index = ring[done % NODES], exits = a->within[index];
        uint64_t so_far = tract->from_anchor[index];
        tw_spot spot = tract->spots[index];
        tract->spots[index].region = region;
        waits[index] = false;
#pragma GCC unroll 8
        for (int d = 0; d < TW_DIRECTIONS; d++) {
            if (!(exits >> d & 1)) continue;
            tw_point step = tw_direction_step(d);
            uint32_t there = index + (uint32_t)(step.y * SIDE + step.x);
            uint64_t effort = so_far + tw_way_atlas_effort(a->atlas, d, spot, tract->spots[there]);
            effort = TW_MIN(effort, UINT32_MAX - 1);
            if (effort >= tract->from_anchor[there]) continue;
            tract->from_anchor[there] = (uint32_t)effort;
            if (!waits[there]) ring[count++ % NODES] = (uint8_t)there;
            waits[there] = true;
        }
    }
}

void tw_tract_read(const tw_way_atlas *atlas, tw_tract *tract) {
    apron a = {atlas, tract, tw_rect_move((tw_rect){-1, -1, SIDE + 1, SIDE + 1}, tract->corner)};
    tract->has_pass = false;
    read_spots(&a);
    memset(tract->from_anchor, UINT8_MAX, sizeof tract->from_anchor);
    for (uint32_t anchor; (anchor = next_anchor(tract)) < NODES;) {
        tw_point node = tw_tract_node(tract, anchor);
        tw_vec_push(&tract->regions, (tw_region){tract, node, *ground_at(&a, node) == PASS});
        spread(&a, anchor);
    }
}
