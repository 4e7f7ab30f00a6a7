#include "path/survey.h"

#include "map/walls/canvas.h"
#include "path/line.h"

enum {
    SIDE = TW_SECTOR_SIDE,
    APRON_SIDE = SIDE + 2, /* Steps lead one node out of the sector. */
    MAX_SHEET_BLOCKS = 60000,
    NARROW_BAND_ROWS = 4,
    UNNUMBERED = UINT16_MAX,
};

/* Part of a sector, with the walls around them. */
typedef struct {
    const tw_graph *graph;
    const tw_sector *sector;
    tw_rect nodes;
    tw_walls walls;
    bool fits[APRON_SIDE][APRON_SIDE];
} band;

static tw_rect body_at(const tw_graph *graph, tw_point node) {
    return tw_rect_around(tw_lattice_position(&graph->lattice, node), graph->size);
}

static tw_rect blocks_around(const tw_graph *graph, tw_rect nodes) {
    tw_rect box = tw_lattice_extent(&graph->lattice, tw_rect_grow(nodes, 1));
    return tw_rect_cover(tw_rect_grow(box, tw_max(graph->size.x, graph->size.y) / 2 + 1),
                         TW_BLOCK_UNITS);
}

/* Where the body fits at both ends of each step; and between squares, at both flanks. */
static uint32_t exits_with_room(const band *b, int32_t x, int32_t y) {
    uint32_t room = 0;
#pragma GCC unroll 8
    for (int d = 0; d < TW_DIRECTIONS; d++) {
        tw_point step = tw_direction_step(d);
        room |= (uint32_t)b->fits[y + 1 + step.y][x + 1 + step.x] << d;
    }
    if (b->graph->lattice.grid.orientation != TW_HEXAGONAL)
        room &= TW_STRAIGHT_DIRECTIONS | (room << 1 & (room >> 1 | room << 7));
    return room & b->graph->lattice.directions;
}

static bool step_is_clear(band *b, tw_point node, int direction) {
    tw_point next = tw_point_add(node, tw_direction_step(direction));
    /* The later half of the directions lead to nodes that are done, and know the step back. */
    if (direction >= TW_DIRECTIONS / 2 && tw_rect_contains(b->nodes, next))
        return b->sector->exits[tw_sector_index(next)] >> (direction - TW_DIRECTIONS / 2) & 1;
    tw_rect here = body_at(b->graph, node), there = body_at(b->graph, next);
    if (!tw_walls_overlap(&b->walls, tw_rect_union(here, there))) return true;
    return b->graph->lattice.grid.orientation == TW_HEXAGONAL &&
           tw_line_is_clear(&b->walls, here,
                            (tw_point){there.left - here.left, there.top - here.top});
}

/* Drops the exits that have a wall between their ends. */
static uint32_t exits_with_no_wall(band *b, tw_point node, uint32_t exits) {
    for (int d = 0; d < TW_DIRECTIONS; d++)
        if (exits >> d & 1 && !step_is_clear(b, node, d)) exits &= ~(1U << d);
    return exits;
}

static void find_exits(const tw_graph *graph, tw_sector *sector, tw_rect nodes) {
    tw_sheet sheet = graph->walls.sheet(graph->walls.context, blocks_around(graph, nodes));
    band b = {graph, sector, nodes, tw_walls_of_sheet(&sheet)};
    /* Where every wall is a whole cell, none can hide between two nodes. */
    bool whole_cells = !sheet.palette_count &&
                       tw_point_equal(graph->lattice.across, (tw_point){TW_BLOCK_UNITS, 0}) &&
                       tw_point_equal(graph->lattice.down, (tw_point){0, TW_BLOCK_UNITS});
    tw_rect apron = tw_rect_grow(nodes, 1);
    for (int32_t y = apron.top; y < apron.bottom; y++)
        for (int32_t x = apron.left; x < apron.right; x++)
            b.fits[y - apron.top][x - apron.left] =
                !tw_walls_overlap(&b.walls, body_at(graph, (tw_point){x, y}));

    for (int32_t y = 0; y < tw_rect_height(nodes); y++) {
        for (int32_t x = 0; x < tw_rect_width(nodes); x++) {
            tw_point node = {nodes.left + x, nodes.top + y};
            bool fits = b.fits[y + 1][x + 1];
            uint32_t exits = fits ? exits_with_room(&b, x, y) : 0;
            if (!whole_cells) exits = exits_with_no_wall(&b, node, exits);
            sector->exits[tw_sector_index(node)] = (uint8_t)exits;
            sector->ground_of[tw_sector_index(node)] = fits;
        }
    }
    tw_sheet_clear(&sheet);
}

static void find_costs(const tw_graph *graph, tw_sector *sector) {
    tw_rect nodes = sector->stale, cells = {0};
    uint32_t count = (uint32_t)tw_rect_area(nodes);
    tw_point cell_of[TW_SECTOR_NODES];
    for (uint32_t i = 0; i < count; i++) {
        cell_of[i] = tw_lattice_cell(&graph->lattice, tw_rect_cell(nodes, i));
        cells = tw_rect_union(cells, tw_rect_at(cell_of[i]));
    }
    uint16_t *costs = tw_alloc(tw_rect_area(cells), sizeof *costs);
    tw_costs_read(graph->costs, graph->map, cells, costs);
    if (!sector->costs) sector->costs = tw_alloc(TW_SECTOR_NODES, sizeof *sector->costs);
    for (uint32_t i = 0; i < count; i++)
        sector->costs[tw_sector_index(tw_rect_cell(nodes, i))] =
            costs[tw_rect_index(cells, cell_of[i])];
    free(costs);
}

static uint32_t stops_run(uint32_t exits, int direction) {
    return (~exits >> direction & 1) | tw_exits_pass_corner(exits, direction, 1) |
           tw_exits_pass_corner(exits, direction, -1);
}

static void find_stops(tw_sector *sector) {
    memset(sector->stops, 0, sizeof sector->stops);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            uint32_t exits = sector->exits[y * SIDE + x];
            if (exits == UINT8_MAX || !exits) continue;
            sector->stops[0][y] |= stops_run(exits, 0) << x;
            sector->stops[1][x] |= stops_run(exits, 2) << y;
            sector->stops[2][y] |= stops_run(exits, 4) << (SIDE - 1 - x);
            sector->stops[3][x] |= stops_run(exits, 6) << (SIDE - 1 - y);
        }
    }
}

/* Gives the newest ground's number to all that `first` leads to by these `directions`. */
static void flood(tw_sector *sector, uint16_t first, uint32_t directions) {
    uint16_t waiting[TW_SECTOR_NODES], number = (uint16_t)sector->grounds.count;
    size_t count = 0;
    sector->ground_of[waiting[count++] = first] = number;
    while (count) {
        int index = waiting[--count];
        uint32_t exits = sector->exits[index] & directions;
#pragma GCC unroll 8
        for (int d = 0; d < TW_DIRECTIONS; d++) {
            tw_point next =
                tw_point_add((tw_point){index % SIDE, index / SIDE}, tw_direction_step(d));
            if (!(exits >> d & 1) || !tw_rect_contains((tw_rect){0, 0, SIDE, SIDE}, next)) continue;
            uint16_t there = (uint16_t)tw_sector_index(next);
            if (sector->ground_of[there] == UNNUMBERED)
                sector->ground_of[waiting[count++] = there] = number;
        }
    }
}

static void find_grounds(const tw_graph *graph, tw_sector *sector) {
    bool hexagons = graph->lattice.grid.orientation == TW_HEXAGONAL;
    sector->grounds.count = 0;
    for (uint32_t i = 0; i < TW_SECTOR_NODES; i++)
        sector->ground_of[i] = sector->ground_of[i] ? UNNUMBERED : 0;
    for (uint32_t i = 0; i < TW_SECTOR_NODES; i++) {
        if (sector->ground_of[i] != UNNUMBERED) continue;
        tw_vec_push(&sector->grounds, (tw_sector_ground){sector});
        flood(sector, (uint16_t)i, hexagons ? UINT8_MAX : TW_STRAIGHT_DIRECTIONS);
    }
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
    find_stops(sector);
    find_grounds(graph, sector);
}
