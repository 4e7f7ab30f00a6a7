/* Keeps each player told of the entities that it owns, wherever they are. */
#pragma once
#include "world/types.h"

/* Has the entity's owner, if it is here, sent the entity as it is at the end of this step, or told
 * that it is gone. Call when it is removed, and when its track changes. A player's body or
 * commander is no holding. */
void tw_holdings_note(const tw_world *world, const tw_entity *entity);

/* Once in each step, when nothing more will change: notes those with a new look or march. */
void tw_holdings_gather(const tw_world *world);
