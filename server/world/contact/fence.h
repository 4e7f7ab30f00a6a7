/* The cells of a pass, as blockers of the bodies that it bars. They follow from the pass, and so
 * are in no archive. */
#pragma once
#include "motion/geometry.h"
#include "world/types.h"

#include <stddef.h>

typedef struct tw_fence tw_fence;

tw_fence *tw_fence_create(tw_world *world, tw_entity_id pass, const tw_point *cells, size_t count);
void tw_fence_destroy(tw_world *world, tw_fence *fence);
