/* Tiles that can be destroyed, and grow back. The map holds what each cell now is, and only a cell
 * that has been damaged takes any room here. */
#pragma once
#include "map/map.h"
#include "world/catalog.h"

enum {
    TW_TERRAIN_MAX_WOUNDS = 1 << 16,  /* With this many, no whole cell can be damaged. */
    TW_TERRAIN_REGROW_PER_TICK = 128, /* Each may cost the walls of a chunk. */
    TW_TERRAIN_REPAIR_AT_ONCE = 1024,
};

/* A tile is of the first terrain whose tests it all passes. Each test may be NULL. */
typedef struct {
    tw_definition head;
    const char *class_name, *property, *layer; /* A layer's name or path. */
    const json_t *gids;                        /* A list of integers, without flips. */
    int32_t health;
    uint32_t becomes; /* A gid, unless there is a class to look for. It may be terrain itself. */
    const char *becomes_class;
    uint64_t regrow_ticks; /* From the last blow. 0 for never. */
} tw_terrain_kind;

/* A cell that is not as it was. */
typedef struct {
    uint32_t layer;
    tw_point cell;
    tw_name kind;           /* Of the whole tile. */
    uint32_t whole, broken; /* Gids: what it was, and what it is if `is_broken`. */
    bool is_broken;
    int32_t damage; /* To the tile that is there now. */
} tw_wound;

/* NULL if a tile on that layer is of no terrain. */
const tw_terrain_kind *tw_terrain_kind_of(const tw_world *world, size_t layer, uint32_t gid);

/* The gid that it breaks into. Fails if the map has no such tile. */
tw_status tw_terrain_remains(const tw_map *map, const tw_terrain_kind *kind, uint32_t *gid,
                             tw_error *err);

/* Damages the breakable cells within `radius` of `at` that no other wall shields from it; with a
 * radius of 0, just the one there or a wall bit away. In each, only the top layer that can break is
 * hit. `attacker` may be NULL. Returns how many were hit. */
uint32_t tw_terrain_damage(tw_world *world, tw_point at, int32_t radius, int64_t amount,
                           const tw_entity *attacker);

/* The same for all of `cells`, shielded or not. It asks no leave of the rules. */
uint32_t tw_terrain_damage_cells(tw_world *world, tw_rect cells, int64_t amount,
                                 const tw_entity *attacker);

/* NULL if the cell is whole. A wound lasts until terrain next changes. */
const tw_wound *tw_terrain_wound(const tw_world *world, size_t layer, tw_point cell);

typedef TW_VEC(const tw_wound *) tw_wounds;

/* Replaces `found` with those among `cells`, by layer, row and column. `kind` may be 0 for any. */
void tw_terrain_search(const tw_world *world, tw_rect cells, tw_name kind, tw_wounds *found);

size_t tw_terrain_wound_count(const tw_world *world);

/* The tick on which it will be whole, or 0 if it never will. */
uint64_t tw_terrain_regrow_tick(const tw_world *world, const tw_wound *wound);

/* Makes whole what that search would find: some at once, and any more at the pace of regrowth.
 * Returns how many there are. */
size_t tw_terrain_repair(tw_world *world, tw_rect cells, tw_name kind);

/* For the world. Whatever someone puts in a cell is whole, and nothing grows back over it. */
void tw_terrain_note_edit(tw_world *world, size_t layer, tw_rect cells);

/* For pages. Whether a wound will grow back, and when it was to. */
bool tw_terrain_due(const tw_world *world, const tw_wound *wound, uint64_t *tick);

/* Puts back a wound, if its cell holds the whole tile and has none. `due` may be NULL for never.
 * This and forgetting tell no chunk or body, and leave the page to be noted by the caller. */
void tw_terrain_restore(tw_world *world, tw_wound wound, const uint64_t *due);
void tw_terrain_forget(tw_world *world, const tw_wound *wound);

/* By layer, row and column. */
void tw_terrain_sort(tw_wounds *wounds);

void tw_terrain_step(tw_world *world);
void tw_terrain_clear(tw_world *world);
