/* What a monster makes of what is around it. */
#pragma once
#include "world/monsters/state.h"

/* Whether the monster may go on fighting `foe`, which may be NULL. */
bool tw_senses_is_fair_game(const tw_world *world, const tw_entity *entity, const tw_entity *foe);

/* An enemy in sight within its aggro: the nearest, if that one is in sight. NULL if it finds none.
 */
const tw_entity *tw_senses_look(tw_world *world, const tw_entity *entity);

/* For how many ticks, up to `most`, it could hold `heading` without meeting a wall or a drop, or
 * straying further than `tether` from home. */
uint32_t tw_senses_room_to_walk(tw_world *world, const tw_entity *entity, tw_point heading,
                                uint32_t most, int32_t tether);
