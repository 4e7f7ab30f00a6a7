/* The map as marches see it, read a tract at a time: on first use, and again after an edit.
 * Nodes are cells as tw_grid_unstagger numbers them, and directions are those of path/lattice.h. */
#pragma once
#include "path/ways/heap.h"
#include "path/ways/wayfinder.h"

enum { TW_TRACT_SIDE = 16, TW_TRACT_NODES = TW_TRACT_SIDE * TW_TRACT_SIDE };

typedef struct tw_tract tw_tract;
typedef struct tw_region tw_region;

typedef struct {
    tw_region *to;
    uint64_t effort; /* Of the best way between the anchors that stays in the two regions. */
} tw_region_link;

/* The nodes of a tract that steps within it join. Each cell of a pass is a region by itself. */
struct tw_region {
    tw_tract *tract;
    tw_point anchor; /* A node that is cheap, and near the middle. */
    bool is_pass;
    TW_VEC(tw_region_link) links; /* Up to date only if its tract is linked. */

    /* Each search that comes here leaves its serial number. */
    uint64_t sketched, flooded;
    uint32_t note; /* The sketch's. */
};

typedef struct {
    uint16_t cost;  /* 0 in a wall. */
    uint8_t exits;  /* The directions that are open, if passes allow. */
    uint8_t region; /* Its index. */
} tw_spot;

struct tw_tract {
    tw_point corner; /* Its first node. */
    bool read, linked, has_pass;
    uint64_t opened;        /* By the last leg that might come here, */
    uint32_t plot;          /* and where that keeps its notes. */
    tw_tract *around[3][3]; /* Those that exist, by row and column, with itself in the middle. */
    TW_VEC(tw_region) regions;
    tw_spot spots[TW_TRACT_NODES];
    uint32_t from_anchor[TW_TRACT_NODES]; /* Efforts, held to the limit of the type. */
};

typedef struct {
    const tw_map *map;
    tw_way_source source;
    tw_costs costs;
    uint8_t directions;
    tw_length lengths[TW_DIRECTIONS]; /* Times the sum of two cells' costs, a step's effort. */

    tw_table tracts;
    tw_tract *recent; /* Tried before the table. */
    uint64_t serial;  /* Of the latest search. */
    tw_heap heap;     /* For any one search at a time. */
} tw_way_atlas;

void tw_way_atlas_init(tw_way_atlas *atlas, const tw_map *map, tw_way_source source);
void tw_way_atlas_clear(tw_way_atlas *atlas);

/* Frees every tract. Until then they stay in place. */
void tw_way_atlas_drop_tracts(tw_way_atlas *atlas);

void tw_way_atlas_forget(tw_way_atlas *atlas, tw_rect cells);

/* The tract that holds `node`, read. Its regions last until it is forgotten. */
tw_tract *tw_way_atlas_tract(tw_way_atlas *atlas, tw_point node);

/* Brings the links of its regions up to date, which reads the tracts that they lead to. */
void tw_way_atlas_link(tw_way_atlas *atlas, tw_tract *tract);

/* The direction of a step that adds `by` to a node; TW_DIRECTIONS if there is none. */
int tw_way_atlas_direction(const tw_way_atlas *atlas, tw_point by);

/* The effort of a step, or 0 if it is closed. */
uint32_t tw_way_atlas_step(tw_way_atlas *atlas, tw_point node, int direction, tw_way_permit permit);

static inline uint32_t tw_tract_index(tw_point node) {
    return (uint32_t)((node.y & (TW_TRACT_SIDE - 1)) * TW_TRACT_SIDE +
                      (node.x & (TW_TRACT_SIDE - 1)));
}

static inline tw_point tw_tract_node(const tw_tract *tract, uint32_t index) {
    return tw_point_add(tract->corner, (tw_point){(int32_t)(index % TW_TRACT_SIDE),
                                                  (int32_t)(index / TW_TRACT_SIDE)});
}

/* The directions in which a step from the node with this index leaves its tract. */
static inline uint32_t tw_tract_ways_out(uint32_t index) {
    enum { EAST = 0x83, SOUTH = 0x0e, WEST = 0x38, NORTH = 0xe0, LAST = TW_TRACT_SIDE - 1 };
    uint32_t x = index % TW_TRACT_SIDE, y = index / TW_TRACT_SIDE;
    return (x == LAST) * EAST | (y == LAST) * SOUTH | (x == 0) * WEST | (y == 0) * NORTH;
}

/* The tract that holds a node which is in this one or next to it. NULL if that does not exist. */
static inline tw_tract *tw_tract_around(const tw_tract *tract, tw_point node) {
    tw_point at = tw_point_floor_div(tw_point_subtract(node, tract->corner), TW_TRACT_SIDE);
    return tract->around[at.y + 1][at.x + 1];
}

/* NULL in a wall. */
static inline tw_region *tw_tract_region(const tw_tract *tract, tw_point node) {
    tw_spot spot = tract->spots[tw_tract_index(node)];
    return spot.cost ? &tract->regions.items[spot.region] : NULL;
}

static inline uint32_t tw_way_atlas_effort(const tw_way_atlas *atlas, int direction, tw_spot from,
                                           tw_spot to) {
    return (uint32_t)atlas->lengths[direction] * (from.cost + to.cost);
}

/* The effort of going between two nodes with nothing in the way, if each cell costs 0.01. */
static inline uint64_t tw_way_atlas_distance(const tw_way_atlas *atlas, tw_point a, tw_point b) {
    return 2 * tw_lattice_distance(atlas->lengths, a, b);
}

/* Whether a step from a node may enter a region. */
static inline bool tw_way_atlas_admits(const tw_way_atlas *atlas, tw_point from,
                                       const tw_region *region, tw_way_permit permit) {
    const tw_grid *grid = &atlas->map->grid;
    return !region->is_pass || !permit.allows ||
           permit.allows(permit.context, tw_grid_stagger(grid, from),
                         tw_grid_stagger(grid, region->anchor));
}

/* How far `node` is from the line through two others, times a measure of their distance apart. */
static inline uint64_t tw_line_aside(tw_point from, tw_point to, tw_point node) {
    tw_point along = tw_point_subtract(to, from), out = tw_point_subtract(node, from);
    return (uint64_t)llabs((int64_t)along.x * out.y - (int64_t)along.y * out.x);
}
