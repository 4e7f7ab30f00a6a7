/* Giving a running world a newer version of its map. */
#pragma once
#include "world/world.h"

typedef struct {
    uint64_t kept, dropped; /* Edited cells. */
} tw_carried_edits;

/* The index in `fresh` of one of the old map's layers, or -1. Among layers with one path, the first
 * matches the first, and so on. */
ptrdiff_t tw_reload_match_layer(const tw_map *old, const tw_layer *layer, const tw_map *fresh);

/* Turns a gid of the old map into that of the same tile in `fresh`. False if there is none. */
bool tw_reload_renumber(const tw_map *old, const tw_map *fresh, uint32_t *gid);

/* Makes on `fresh`, a world that has never stepped, the edits and the damage to terrain that
 * `world` has had, matching layers by path and tilesets by name. `world` must not step meanwhile.
 */
tw_carried_edits tw_reload_carry_edits(const tw_world *world, tw_world *fresh);

/* Has `world` take the map and physics of `fresh`, and destroys that. Entities stay where they are,
 * or as near as there is room, and every client starts afresh. */
void tw_reload_adopt(tw_world *world, tw_world *fresh);
