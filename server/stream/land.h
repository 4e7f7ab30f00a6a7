/* Encodes what a channel shows of the land. Each result lasts until `scratch` is reset, or the next
 * of these calls. */
#pragma once
#include "stream/batch.h"
#include "wire.h"
#include "world/world.h"

/* Fills in the channel's changes, if it has any, and adds to the batch a spot for each run of cells
 * that has another owner. */
void tw_land_delta(const tw_world *world, const tw_channel *channel, Tileward__Delta *delta,
                   tw_batch *batch, tw_arena *scratch);

void tw_land_snapshot(const tw_world *world, const tw_channel *channel,
                      Tileward__Snapshot *snapshot, tw_arena *scratch);

uint32_t tw_land_checksum(const tw_world *world, const tw_channel *channel);
