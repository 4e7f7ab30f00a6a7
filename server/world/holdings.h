/* Keeps each player told of the entities that it owns, wherever they are. */
#pragma once
#include "world/types.h"

/* Has the entity's owner, if it is here, sent the entity as it is at the end of this step, or told
 * that it is gone. Call when it is spawned or removed, when its look or track changes, and when its
 * march starts, changes or ends. A player's body or commander is no holding. */
void tw_holdings_note(const tw_world *world, const tw_entity *entity);
