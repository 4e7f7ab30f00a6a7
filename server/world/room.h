/* Finding room for a body among a world's walls. */
#pragma once
#include "base/error.h"
#include "motion/geometry.h"
#include "world/types.h"

/* About 5 ms, in the units of tw_place_nearest. One search may take this much, and a tick starts no
 * more for walled-in bodies once they have. */
enum { TW_ROOM_WORK = 1 << 22 };

/* Fails with TW_ERR_BLOCKED if a body there would be in a wall or off the map. */
tw_status tw_entity_check_room(tw_world *world, tw_point position, tw_point size, tw_error *err);

/* Moves *position to the nearest place with room for a body, keeping to the grid where bodies do.
 * False if none is near. The search is paid for from the world's room_work_left. */
bool tw_entity_find_room(tw_world *world, tw_point size, tw_point *position);

/* Finds room for a body at the map's spawn. Where depends on the tick and on `who`, which is any
 * number. Fails with TW_ERR_BLOCKED if there is none near it. */
tw_status tw_entity_find_start(tw_world *world, tw_point size, uint64_t who, tw_point *position,
                               tw_error *err);
