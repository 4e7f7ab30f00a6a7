/* Giving a running world a newer version of its map. */
#pragma once
#include "world/world.h"

typedef struct {
    uint64_t kept, dropped; /* Edited cells. */
} tw_carried_edits;

/* Makes on `fresh`, a world that has never stepped, the edits that were made to `world`, matching
 * layers by path and tilesets by name. It only reads the old map, so that may go on stepping. */
tw_carried_edits tw_reload_carry_edits(const tw_world *world, tw_world *fresh);

/* Has `world` take the map and physics of `fresh`, and destroys that. Entities stay where they are,
 * or as near as there is room, and every client starts afresh. */
void tw_reload_adopt(tw_world *world, tw_world *fresh);
