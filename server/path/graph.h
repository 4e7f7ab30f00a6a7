/* The steps that a body of one size can take, worked out from the map's walls a sector at a time,
 * on first use and again on the first use after an edit.
 *
 * A step is open if the body is clear of walls all along it. For a diagonal between squares, the
 * whole box around both ends must be clear: so it cuts no corner, and the four straight steps
 * around it are open too. Every step can be taken back. */
#pragma once
#include "path/lattice.h"
#include "path/swatch.h"

enum { TW_SECTOR_SIDE = 32, TW_SECTOR_NODES = TW_SECTOR_SIDE * TW_SECTOR_SIDE };

/* The nodes of a sector that steps within it join. All its fields belong to islands.c. */
typedef struct tw_sector_ground {
    struct tw_sector *sector;
    struct tw_sector_ground *leader;
    uint64_t era, visit;
    bool whole;
} tw_sector_ground;

typedef struct {
    const tw_sector_ground *from;
    tw_sector_ground *to;
} tw_border;

/* A square of nodes. Its arrays run row by row. */
typedef struct tw_sector {
    tw_point at;
    bool built, has_borders;
    tw_rect stale;     /* Unless it is built, the nodes that must be read off the map. */
    uint64_t search;   /* The last that came here, */
    uint32_t notes;    /* and where that keeps its notes. */
    uint16_t *costs;   /* NULL unless they vary. */
    uint32_t *corners; /* For jumps.c: NULL, or a number for each node. */
    TW_VEC(tw_sector_ground) grounds;
    TW_VEC(tw_border) borders; /* Where its grounds meet those of other sectors. */
    /* For each straight direction and each line along it, the nodes at which a run must stop. The
     * first node that a run meets is bit 0. */
    uint32_t stops[TW_DIRECTIONS / 2][TW_SECTOR_SIDE];
    uint8_t exits[TW_SECTOR_NODES];      /* The directions that are open. */
    uint16_t ground_of[TW_SECTOR_NODES]; /* From 1; 0 where the body does not fit. */
} tw_sector;

enum { TW_GRAPH_RECENT_SIDE = 32 };

/* What a wall that fills a cell closes at a node near it. */
typedef struct {
    tw_point at;     /* Of the wall, from the node. */
    uint16_t closes; /* As survey.c has it. */
} tw_obstacle;

/* Zeroed but for the first five fields, it is ready. */
typedef struct {
    const tw_map *map;
    tw_wall_source walls;
    const tw_costs *costs;
    tw_lattice lattice;
    tw_point size;

    TW_VEC(tw_obstacle) stencil; /* All that close anything, */
    int32_t stencil_reach;       /* none of which is more nodes away than this. */
    uint64_t edits;              /* How many have touched what is built. */
    tw_table sectors;
    tw_sector *recent[TW_GRAPH_RECENT_SIDE][TW_GRAPH_RECENT_SIDE]; /* Tried before the table. */
} tw_graph;

void tw_graph_clear(tw_graph *graph);

/* The nodes whose steps may touch `box`, and a few more. */
tw_rect tw_graph_nodes_near(const tw_graph *graph, tw_rect box);

/* Notes that walls or costs have changed within `box`. Returns the nodes that this may affect. */
tw_rect tw_graph_forget(tw_graph *graph, tw_rect box);

/* The slow half of tw_graph_sector. */
tw_sector *tw_graph_fetch(tw_graph *graph, tw_point at);

/* The sector that holds `node`, up to date. It stays in place until the graph is cleared. */
static inline tw_sector *tw_graph_sector(tw_graph *graph, tw_point node) {
    tw_point at = tw_point_floor_div(node, TW_SECTOR_SIDE);
    tw_sector **recent =
        &graph->recent[at.y & (TW_GRAPH_RECENT_SIDE - 1)][at.x & (TW_GRAPH_RECENT_SIDE - 1)];
    if (!*recent || !tw_point_equal((*recent)->at, at) || !(*recent)->built)
        *recent = tw_graph_fetch(graph, at);
    return *recent;
}

static inline uint32_t tw_sector_index(tw_point node) {
    return (uint32_t)((node.y & (TW_SECTOR_SIDE - 1)) * TW_SECTOR_SIDE +
                      (node.x & (TW_SECTOR_SIDE - 1)));
}

static inline tw_rect tw_sector_nodes(const tw_sector *sector) {
    return tw_rect_scale(tw_rect_at(sector->at), TW_SECTOR_SIDE);
}

static inline uint32_t tw_graph_exits(tw_graph *graph, tw_point node) {
    return tw_graph_sector(graph, node)->exits[tw_sector_index(node)];
}

/* Only if costs vary. */
static inline uint32_t tw_graph_cost(tw_graph *graph, tw_point node) {
    return tw_graph_sector(graph, node)->costs[tw_sector_index(node)];
}

/* NULL if the body does not fit there. Lasts until the next edit. */
static inline tw_sector_ground *tw_graph_ground(tw_graph *graph, tw_point node) {
    tw_sector *sector = tw_graph_sector(graph, node);
    uint32_t number = sector->ground_of[tw_sector_index(node)];
    return number ? &sector->grounds.items[number - 1] : NULL;
}

/* Whether a run in a straight `direction` has just passed a corner on one `side`, 1 or -1: it can
 * turn that way at a node with these `exits`, and could not have cut across from the one before. */
static inline bool tw_exits_pass_corner(uint32_t exits, int direction, int side) {
    return exits >> tw_direction_turn(direction, 2 * side) &
           ~(exits >> tw_direction_turn(direction, 3 * side)) & 1;
}
