/* How much searching a tick has room for, and for whom; docs/paths.md has the rules.
 *
 * Bodies that all can see share one budget, and wild ones that are unseen share another. Those may
 * be overdrawn. The unseen bodies of a side must never delay another's, so each side has an
 * allowance that follows from the tick and the number of guilds alone, and that it cannot exceed.
 */
#pragma once
#include "path/course.h"
#include "world/types.h"

/* A zeroed one is ready. */
typedef struct {
    tw_table spent;   /* By audience: the work that those two budgets have yet to pay for. */
    tw_table allowed; /* By side: the work that it has had on this tick. */
    /* Since building ahead began on ground that is new, up to as many as it takes. */
    uint32_t warming_ticks;
} tw_route_budget;

enum { TW_PREPARED_SECTORS_PER_TICK = 24 }; /* About half a millisecond. */

/* Whether the entity's route may search now. If so, gives the allowance for its tw_question. */
bool tw_route_budget_admits(const tw_world *world, const tw_entity *entity, uint32_t *allowance);

void tw_route_budget_charge(tw_world *world, const tw_entity *entity, tw_planning planning);

/* Counts a tick of building ahead, or returns false if the map is to have none. */
bool tw_route_budget_warm(tw_world *world);

void tw_route_budget_end_tick(tw_world *world);
