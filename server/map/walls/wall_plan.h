/* What tw_solidity_decide leaves in a map, from which its walls are painted. It never changes. */
#pragma once
#include "map/walls/box_tree.h"
#include "map/walls/wall_rules.h"

enum {
    TW_PLAN_FILTER_SIZE = 4096,
    /* A shape in a tile layer is cut off this far from its cell, since each sheet must look that
     * far around itself for tiles. */
    TW_PLAN_MAX_OVERHANG_TILES = 64,
};

typedef struct {
    uint32_t gid; /* With no flips. */
    tw_wall_rule rule;
    const tw_tile *tile; /* May be NULL, unless the form is TW_FORM_DRAWN. */
    tw_rect bounds_px;   /* Around its shapes, in its image; empty if it has none. */
} tw_planned_tile;

typedef struct {
    tw_wall_rule rule; /* With its groups'. If the form is TW_FORM_NONE, tiles have no say. */
    tw_point offset_bits;
} tw_planned_layer;

typedef struct {
    size_t layer;
    const tw_object *object;
    const tw_planned_tile *tile; /* NULL unless the object has its tile's shapes. */
    tw_wall_rule rule;
    tw_rect box; /* Around its walls. */
} tw_planned_object;

typedef struct {
    const tw_patch *items;
    size_t count;
} tw_stamp;

typedef struct tw_solidity {
    const tw_planned_layer *layers; /* One for each of the map's. */
    const tw_planned_tile *tiles;   /* Those that say something, by ascending gid. */
    size_t tile_count;
    bool tile_filter[TW_PLAN_FILTER_SIZE]; /* Which gids, modulo its size, may be among them. */
    tw_rect tile_reach; /* The box that any tile's walls stay in, when it is in cell 0,0. */
    const tw_planned_object *objects; /* Those that are walls, in the map's order. */
    tw_box_tree object_boxes, rooms;
    tw_stamp cell, cell_top; /* Cell 0,0 as a wall, and as a one-way platform. */
    bool empty_is_solid;
} tw_wall_plan;

/* NULL if that tile says nothing. Flips are ignored. */
const tw_planned_tile *tw_wall_plan_tile(const tw_wall_plan *plan, uint32_t gid);

/* The rule for a tile in a layer. `tile` may be NULL. */
tw_wall_rule tw_wall_plan_rule(const tw_planned_layer *layer, const tw_planned_tile *tile);
