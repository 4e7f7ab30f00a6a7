/* How entities tell the fog of themselves. Each call does nothing on a map without fog. */
#pragma once
#include "motion/track.h"
#include "world/types.h"

/* It has come, or its place, side, sight or traits may have changed. */
void tw_presence_note(tw_world *world, tw_entity *entity);

/* These go with the calls of world/channel.h that have such names. */
void tw_presence_note_transfer(tw_world *world, tw_entity *entity, bool foreseen);
void tw_presence_note_move(tw_world *world, tw_entity *entity, const tw_move *move, bool foreseen);

/* It is being removed. */
void tw_presence_forget(tw_world *world, tw_entity *entity);

/* Brings the lookouts up to date with all that has been noted. */
void tw_presences_settle(tw_world *world);
