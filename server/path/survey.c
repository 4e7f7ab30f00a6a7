#include "path/survey.h"

#include "path/grounds.h"
#include "path/line.h"
#include "path/pillar.h"

enum {
    SIDE = TW_SECTOR_SIDE,
    MAX_SHEET_BLOCKS = 60000,
    NARROW_BAND_ROWS = 4,
    /* What is closed at a node is a set of directions, and this if the body does not even fit. */
    NO_ROOM = 1 << TW_DIRECTIONS,
    ALL_CLOSED = 2 * NO_ROOM - 1,
};

/* Part of a sector. */
typedef struct {
    const tw_graph *graph;
    tw_rect nodes;
    uint16_t closed[SIDE][SIDE];
} band;

static tw_rect body_at(const tw_graph *graph, tw_point node) {
    return tw_rect_around(tw_lattice_position(&graph->lattice, node), graph->size);
}

/* All that steps from these nodes can touch. */
static tw_rect blocks_around(const tw_graph *graph, tw_rect nodes) {
    tw_rect box = tw_lattice_extent(&graph->lattice, tw_rect_grow(nodes, 1));
    return tw_rect_cover(tw_rect_grow(box, tw_max(graph->size.x, graph->size.y) / 2 + 1),
                         TW_BLOCK_UNITS);
}

/* What `walls` close at a node, out of the `open` directions. */
static uint32_t closed_by(const tw_graph *graph, tw_walls *walls, tw_point node, uint32_t open) {
    tw_rect here = body_at(graph, node);
    if (tw_walls_overlap(walls, here)) return ALL_CLOSED;
    uint32_t closed = 0;
    for (; open; open &= open - 1) {
        int direction = __builtin_ctz(open);
        tw_rect there = body_at(graph, tw_point_add(node, tw_direction_step(direction)));
        if (tw_walls_overlap(walls, tw_rect_union(here, there)) &&
            (graph->lattice.grid.orientation != TW_HEXAGONAL || tw_walls_overlap(walls, there) ||
             !tw_line_is_clear(walls, here,
                               (tw_point){there.left - here.left, there.top - here.top})))
            closed |= 1U << direction;
    }
    return closed;
}

void tw_survey_stencil(tw_graph *graph) {
    tw_rect near =
        tw_graph_nodes_near(graph, tw_grid_extent(&graph->lattice.grid, (tw_rect){0, 0, 1, 1}));
    tw_pillar pillar;
    tw_pillar_init(&pillar, graph->map, (tw_point){0});
    tw_walls walls = tw_pillar_walls(&pillar);
    for (uint32_t i = 0; i < tw_rect_area(near); i++) {
        tw_point node = tw_rect_cell(near, i);
        uint32_t closed = closed_by(graph, &walls, node, graph->lattice.directions);
        if (!closed) continue;
        tw_vec_push(&graph->stencil, (tw_obstacle){tw_point_scale(node, -1), (uint16_t)closed});
        graph->stencil_reach = tw_max(graph->stencil_reach, tw_max(tw_abs(node.x), tw_abs(node.y)));
    }
    tw_pillar_clear(&pillar);
}

/* Whole rows are done, so that the compiler does many nodes at once. */
static void close_by_cells(band *restrict b, const tw_swatch *restrict swatch) {
    int32_t reach = b->graph->stencil_reach;
    TW_EACH (each, &b->graph->stencil) {
        tw_obstacle wall = *each;
        for (int32_t y = 0; y < tw_rect_height(b->nodes); y++) {
            const uint8_t *filled = &swatch->filled[reach + wall.at.y + y][reach + wall.at.x];
            for (int32_t x = 0; x < SIDE; x++)
                b->closed[y][x] |= (uint16_t)(filled[x] * wall.closes);
        }
    }
}

/* Sets a bit for each node of the band from which a step may touch these blocks. */
static void mark_near(const band *b, tw_rect blocks, uint32_t rows[SIDE]) {
    tw_rect near = tw_graph_nodes_near(b->graph, tw_rect_scale(blocks, TW_BLOCK_UNITS));
    near = tw_rect_intersect(near, b->nodes);
    if (tw_rect_is_empty(near)) return;
    uint32_t columns = UINT32_MAX >> (SIDE - tw_rect_width(near)) << (near.left - b->nodes.left);
    for (int32_t y = near.top; y < near.bottom; y++) rows[y - b->nodes.top] |= columns;
}

static void close_by_shapes(band *b, const tw_sheet *shapes) {
    uint32_t near[SIDE] = {0};
    const uint16_t *mask = shapes->masks;
    for (int32_t y = shapes->blocks.top; y < shapes->blocks.bottom; y++) {
        for (int32_t x = shapes->blocks.left, first; x < shapes->blocks.right;) {
            for (; x < shapes->blocks.right && *mask == TW_MASK_EMPTY; x++) mask++;
            for (first = x; x < shapes->blocks.right && *mask != TW_MASK_EMPTY; x++) mask++;
            if (first < x) mark_near(b, (tw_rect){first, y, x, y + 1}, near);
        }
    }
    tw_walls walls = tw_walls_of_sheet(shapes);
    for (int32_t y = 0; y < SIDE; y++) {
        for (uint32_t columns = near[y]; columns; columns &= columns - 1) {
            int32_t x = __builtin_ctz(columns);
            if (b->closed[y][x] & NO_ROOM) continue;
            b->closed[y][x] |= (uint16_t)closed_by(
                b->graph, &walls, (tw_point){b->nodes.left + x, b->nodes.top + y},
                b->graph->lattice.directions & ~(uint32_t)b->closed[y][x]);
        }
    }
}

/* The same nodes as a swatch numbers them. */
static tw_rect unstaggered(const tw_graph *graph, tw_rect nodes) {
    return tw_rect_move(nodes, tw_grid_unstagger(&graph->lattice.grid, (tw_point){0}));
}

static void find_exits(const tw_graph *graph, tw_sector *sector, tw_rect nodes) {
    band b = {graph, nodes};
    tw_swatch swatch;
    tw_swatch_read(&swatch, graph->map, graph->walls,
                   unstaggered(graph, tw_rect_grow(nodes, graph->stencil_reach)),
                   blocks_around(graph, nodes));
    close_by_cells(&b, &swatch);
    if (swatch.has_shapes) close_by_shapes(&b, &swatch.shapes);
    tw_sheet_clear(&swatch.shapes);

    uint8_t directions = graph->lattice.directions;
    for (int32_t y = 0; y < tw_rect_height(nodes); y++) {
        uint8_t exits[SIDE];
        uint16_t fits[SIDE];
        for (int32_t x = 0; x < SIDE; x++) {
            exits[x] = (uint8_t)(directions & ~b.closed[y][x]);
            fits[x] = (uint16_t)(NO_ROOM & ~b.closed[y][x]);
        }
        uint32_t first = tw_sector_index((tw_point){nodes.left, nodes.top + y});
        memcpy(&sector->exits[first], exits, (size_t)tw_rect_width(nodes));
        memcpy(&sector->ground_of[first], fits, (size_t)tw_rect_width(nodes) * sizeof *fits);
    }
}

static void find_costs(const tw_graph *graph, tw_sector *sector) {
    tw_rect nodes = sector->stale;
    if (!sector->costs) sector->costs = tw_alloc(TW_SECTOR_NODES, sizeof *sector->costs);
    tw_swatch_read_costs(graph->map, graph->costs, unstaggered(graph, nodes),
                         &sector->costs[tw_sector_index((tw_point){nodes.left, nodes.top})], SIDE);
}

/* The straight directions in which a run stops at a node: it is at a wall, or as
 * tw_exits_pass_corner has it for either side. */
static uint8_t runs_that_stop(uint8_t exits) {
    uint32_t twice = exits * 0x101U;
    return (uint8_t)(~twice | (twice >> 2 & ~(twice >> 3)) | (twice >> 6 & ~(twice >> 5)));
}

static void find_stops(tw_sector *sector) {
    uint32_t bits[SIDE], back_bits[SIDE], down[SIDE] = {0}, up[SIDE] = {0};
    for (int i = 0; i < SIDE; i++) bits[i] = back_bits[SIDE - 1 - i] = 1U << i;
    for (int y = 0; y < SIDE; y++) {
        uint32_t right = 0, left = 0;
        for (int x = 0; x < SIDE; x++) {
            uint32_t stop = runs_that_stop(sector->exits[y * SIDE + x]);
            right |= bits[x] & -(stop & 1);
            down[x] |= bits[y] & -(stop >> 2 & 1);
            left |= back_bits[x] & -(stop >> 4 & 1);
            up[x] |= back_bits[y] & -(stop >> 6 & 1);
        }
        sector->stops[0][y] = right;
        sector->stops[2][y] = left;
    }
    memcpy(sector->stops[1], down, sizeof down);
    memcpy(sector->stops[3], up, sizeof up);
}

void tw_survey_sector(const tw_graph *graph, tw_sector *sector) {
    tw_rect nodes = sector->stale;
    /* A sector of very long cells has more blocks than one sheet can. */
    int32_t rows =
        tw_rect_area(blocks_around(graph, nodes)) > MAX_SHEET_BLOCKS ? NARROW_BAND_ROWS : SIDE;
    for (int32_t top = nodes.top; top < nodes.bottom; top += rows)
        find_exits(graph, sector,
                   (tw_rect){nodes.left, top, nodes.right, tw_min(top + rows, nodes.bottom)});
    if (tw_costs_vary(graph->costs)) find_costs(graph, sector);
    if (graph->lattice.directions == UINT8_MAX) find_stops(sector);
    tw_grounds_find(sector, graph->lattice.grid.orientation == TW_HEXAGONAL);
}
