/* Which marches cross each chunk. A step is with the chunk that holds the centre of the cell that
 * it leaves. No chunk need be built, and one that no march crosses takes nothing. */
#pragma once
#include "world/march/state.h"

/* Each also lists the march's chunks among the changes. Its way and cover must not change between
 * the two. */
void tw_traffic_add(tw_world *world, tw_march *march);
void tw_traffic_remove(tw_world *world, tw_march *march);

/* Lists among the changes each chunk that it has yet to leave. */
void tw_traffic_touch(tw_world *world, const tw_march *march);

/* NULL if there is none. */
const tw_traffic *tw_traffic_at(const tw_world *world, tw_point chunk);

/* Visits that of each of `chunks` that has any, in no useful order. */
void tw_traffic_visit(const tw_world *world, tw_rect chunks,
                      void (*visit)(const tw_traffic *traffic, void *context), void *context);

bool tw_traffic_has_step(const tw_world *world, const tw_traffic *traffic,
                         const tw_march_step *step);
