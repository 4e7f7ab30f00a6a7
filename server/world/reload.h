/* Giving a running world a newer version of its map. */
#pragma once
#include "world/world.h"

/* Brings to `fresh`, a world that has never stepped, up to `most` of the edited pages that it lacks
 * or that have changed since it was given them. Returns whether that was all. `world` may step
 * between calls if its pages are held in memory meanwhile; the result is the same either way. */
bool tw_reload_carry_edits(tw_world *world, tw_world *fresh, size_t most);

/* Has `world` take the map and physics of `fresh`, and destroys that. If carrying has begun it is
 * finished, and otherwise the edits are discarded. Entities stay where they are, or as near as
 * there is room, and every client starts afresh. */
void tw_reload_adopt(tw_world *world, tw_world *fresh);
