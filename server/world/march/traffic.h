/* Which marches cross each chunk. A step is with the chunk that holds the centre of the cell that
 * it leaves. No chunk need be built, and one that no march crosses takes nothing. */
#pragma once
#include "world/march/state.h"

/* Each also notes the changes. The march's way and cover must not change between the two. */
void tw_traffic_add(tw_world *world, tw_march *march);
void tw_traffic_remove(tw_world *world, tw_march *march);

/* The march may not be removed from then until the changes are forgotten. */
void tw_traffic_note_look(tw_world *world, const tw_march *march);

/* Leaves each chunk one change for each march, in order of id. */
void tw_traffic_sort_changes(tw_world *world);
void tw_traffic_forget_changes(tw_world *world);

/* Each gives NULL if there is none. */
const tw_traffic *tw_traffic_at(const tw_world *world, tw_point chunk);
tw_crossing *tw_traffic_find(const tw_traffic *traffic, tw_entity_id id);

/* Visits that of each of `chunks` that has any, in no useful order. */
void tw_traffic_visit(const tw_world *world, tw_rect chunks,
                      void (*visit)(const tw_traffic *traffic, void *context), void *context);
