/* Entities' looks, kept as they are sent. Cameras that pan are sent the same ones over and over,
 * and what a look is made from is scattered over memory. A zeroed cache is empty. */
#pragma once
#include "base/buffer.h"
#include "world/types.h"

typedef struct {
    struct tw_kept_look *kept; /* By entity index, modulo `count`. */
    uint32_t count;
} tw_looks;

/* Drops those that have changed. Call it after every step, before the calls below. */
void tw_looks_begin(tw_looks *looks, const tw_world *world);
void tw_looks_clear(tw_looks *looks);

/* Says that an entity's look will soon be added. */
void tw_looks_prefetch(const tw_looks *looks, uint32_t index);

/* Appends the look of the entity that has this index and id, as a field with that number. */
void tw_looks_add(tw_looks *looks, const tw_world *world, uint32_t index, tw_entity_id id,
                  uint32_t field, tw_buffer *out);
