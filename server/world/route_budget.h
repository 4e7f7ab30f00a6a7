/* How much searching a tick has room for, and for whom; docs/paths.md has the rules.
 *
 * Bodies that all can see share one budget. Those that are unseen must never delay anyone who
 * cannot see them, so each side has a budget of its own. A budget may be overdrawn, and so that
 * many are not on one tick, a side's far searches wait for a turn that follows from the tick alone.
 */
#pragma once
#include "path/course.h"
#include "world/types.h"

/* A zeroed one is ready. */
typedef struct {
    tw_table spent; /* By audience: the work that its budget has yet to pay for. */
    /* Since building ahead began on ground that is new, up to as many as it takes. */
    uint32_t warming_ticks;
} tw_route_budget;

enum { TW_PREPARED_SECTORS_PER_TICK = 24 }; /* About half a millisecond. */

/* Whether the entity's route may search now. */
bool tw_route_budget_admits(const tw_world *world, const tw_entity *entity);

void tw_route_budget_charge(tw_world *world, const tw_entity *entity, tw_planning planning);

/* Counts a tick of building ahead, or returns false if the map is to have none. */
bool tw_route_budget_warm(tw_world *world);

void tw_route_budget_end_tick(tw_world *world);
