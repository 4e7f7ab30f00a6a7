/* Finding entities by where they are. The index is built by the first search, so a world that never
 * searches does not pay for it. */
#pragma once
#include "base/vec.h"
#include "motion/geometry.h"
#include "world/types.h"

typedef TW_VEC(tw_entity *) tw_found;

/* Says whether an entity is wanted. It must change nothing. */
typedef bool tw_filter(const tw_entity *entity, void *context);

/* Replaces `found` with the entities whose boxes overlap `box` and that pass `filter`, which may be
 * NULL, in order of id. That includes the hidden and the dead. They last until the next spawn. */
void tw_space_search(tw_world *world, tw_rect box, tw_filter *filter, void *context,
                     tw_found *found);

/* Into order of id; and oldest first. */
void tw_space_sort(tw_found *found);
void tw_space_sort_by_age(tw_found *found);

/* Of those whose boxes are within `reach` of `point` and that pass `filter`, the nearest; or NULL.
 */
tw_entity *tw_space_nearest(tw_world *world, tw_point point, int32_t reach, tw_filter *filter,
                            void *context);

/* From `point` to the nearest part of the entity's box. */
uint64_t tw_space_distance_squared(const tw_entity *entity, tw_point point);

/* The rest is for the entity module. */

typedef struct {
    uint32_t bucket; /* From 1; 0 if it is in none. */
    uint32_t previous, next;
} tw_space_link;

typedef struct {
    uint32_t *heads; /* Each bucket's first entity. NULL until the first search. */
    uint32_t side_bits;
} tw_space;

/* Call when an entity has come or moved, and when it is about to go. */
void tw_space_place(tw_world *world, tw_entity *entity);
void tw_space_remove(tw_world *world, tw_entity *entity);

void tw_space_clear(tw_space *space);
