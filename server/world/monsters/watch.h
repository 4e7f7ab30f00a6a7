/* Which chunks a visible player may have in view. That is judged from positions alone: what clients
 * hold depends on their connections, and would give hidden players away. Under fog even
 * positions would give players away, so every chunk is watched. */
#pragma once
#include "base/table.h"
#include "base/vec.h"
#include "motion/geometry.h"
#include "world/types.h"

/* Zeroed, nothing is watched. */
typedef struct {
    tw_table chunks;
    TW_VEC(tw_point) fresh; /* The chunks that the last survey added, in no useful order. */
} tw_watch;

void tw_watch_survey(tw_watch *watch, const tw_world *world);
bool tw_watch_covers(const tw_watch *watch, const tw_world *world, tw_point position);
void tw_watch_clear(tw_watch *watch);
