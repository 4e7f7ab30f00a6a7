/* The cells of a pass, as blockers of the bodies that it bars. They follow from the pass, and so
 * are in no archive. */
#pragma once
#include "base/vec.h"
#include "world/contact/figure.h"
#include "world/types.h"

#include <stddef.h>

typedef struct tw_fence tw_fence;

tw_fence *tw_fence_create(tw_world *world, tw_entity_id pass, const tw_point *cells, size_t count);
void tw_fence_destroy(tw_world *world, tw_fence *fence);

typedef struct {
    tw_entity_id pass;
    size_t index; /* Among the cells that its fence was made of. */
    const tw_figure *figure;
} tw_fence_cell;

typedef TW_VEC(tw_fence_cell) tw_fence_cells;

/* Those whose boxes touch `box`, in no useful order. Free it with tw_vec_clear. */
tw_fence_cells tw_fences_in(const tw_world *world, tw_rect box);

/* How much a body's corners are rounded, as it meets fences. */
int32_t tw_fence_radius_of(const tw_entity *body);
