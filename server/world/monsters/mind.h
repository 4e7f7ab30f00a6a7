/* What a monster does next. It decides a few times a second, and its body carries on meanwhile. */
#pragma once
#include "world/monsters/state.h"

/* Returns the ticks until its next thought, or 0 if it falls asleep. */
uint64_t tw_mind_think(tw_world *world, tw_entity *entity);

/* Each changes its mood, which it acts on at its next thought. */
void tw_mind_hate(tw_world *world, tw_entity *entity, tw_entity_id foe, int64_t threat);
void tw_mind_give_up(tw_world *world, tw_entity *entity);
void tw_mind_be_at_ease(tw_world *world, tw_entity *entity);
