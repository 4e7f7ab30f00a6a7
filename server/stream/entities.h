/* Encodes the entities of a channel. Results in `scratch` last until that is reset. */
#pragma once
#include "stream/batch.h"
#include "stream/looks.h"
#include "wire.h"
#include "world/world.h"

/* It borrows the entity's texts. */
Tileward__Look tw_entities_look(const tw_world *world, const tw_entity *entity);

/* Fills in the channel's recorded changes, which this sorts, and adds to the batch a spot for each
 * that could not be foreseen, and the introductions of those who arrived. */
void tw_entities_delta(const tw_world *world, tw_channel *channel, Tileward__Delta *delta,
                       tw_batch *batch, tw_arena *scratch);

/* The first fills in all but the looks, and the second appends those as fields of the Snapshot. */
void tw_entities_snapshot(const tw_world *world, const tw_channel *channel,
                          Tileward__Snapshot *snapshot, tw_arena *scratch);
void tw_entities_add_looks(const tw_world *world, const tw_channel *channel, tw_looks *looks,
                           tw_buffer *out);

/* Taken from the bodies themselves, not from their tracks, so that it also checks the encoding. */
uint32_t tw_entities_checksum(const tw_world *world, const tw_channel *channel);
