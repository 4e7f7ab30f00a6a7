/* Questions about regions and other triggers. The answers go by where things now are, while the
 * rules hear of a change only on the next step. Entities are found in order of id. */
#pragma once
#include "world/space.h"

/* Whether the body overlaps the trigger, and is one that it acts on. */
bool tw_region_contains(const tw_entity *region, const tw_entity *body);

/* Replaces `found` with those that it contains. Returns how many it had to look at. */
size_t tw_region_occupants(tw_world *world, const tw_entity *region, bool only_players,
                           tw_found *found);

/* Replaces `found` with the triggers that cover `point`. */
void tw_region_search(tw_world *world, tw_point point, tw_found *found);
