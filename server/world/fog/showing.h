/* Which entities the channels show under fog. A veiled entity is itself on a channel that nobody
 * holds, and each view of its chunk that sees it gives it a slot of that view's own.
 *
 * Slots are given lowest first, to newcomers in order of id. So they tell nothing of what is not
 * seen, not even the order in which things happened. */
#pragma once
#include "world/fog/state.h"

/* Has the next step look at the entity. */
void tw_showing_stir(tw_fog *fog, tw_presence *presence);

/* Gives a new view all that it sees, and records nothing. */
void tw_showing_fill(tw_world *world, tw_view *view);

/* Stirs the entities that have come into a view's vision, or gone out of it. */
void tw_showing_doubt(tw_world *world, const tw_view *view);

/* Takes an entity off every view at once. */
void tw_showing_remove(tw_world *world, tw_presence *presence);

/* Records on each view what the stirred entities have done within its vision. */
void tw_showing_update(tw_world *world);
