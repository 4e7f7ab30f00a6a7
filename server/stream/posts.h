/* Encodes a world's posts. */
#pragma once
#include "stream/batch.h"
#include "wire.h"
#include "world/world.h"

/* Appends those of one ring, as fields of a ServerMessage. */
void tw_posts_add(const tw_world *world, uint32_t ring, tw_buffer *out);

/* Appends a channel's to the batch, fills in its deeds, and adds a spot for each of either. */
void tw_posts_add_local(const tw_world *world, const tw_channel *channel, Tileward__Delta *delta,
                        tw_batch *batch, tw_arena *scratch);
