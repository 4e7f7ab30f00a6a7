/* Encodes what a channel shows of marches. Results in `scratch` last until that is reset, or the
 * world changes. */
#pragma once
#include "motion/march.h"
#include "stream/batch.h"
#include "stream/looks.h"
#include "wire.h"
#include "world/world.h"

/* Adds to the batch fields of a Delta, for the channel's changed marches, and a spot for each. */
void tw_marches_add_delta(const tw_world *world, const tw_channel *channel, tw_looks *looks,
                          tw_batch *batch);

/* Appends fields of a Snapshot. */
void tw_marches_add_snapshot(const tw_world *world, const tw_channel *channel, tw_looks *looks,
                             tw_buffer *out, tw_arena *scratch);

uint32_t tw_marches_checksum(const tw_world *world, const tw_channel *channel, tw_arena *scratch);

/* A stretch as it is sent. It borrows the codes. */
Tileward__Stretch *tw_marches_stretch(const tw_stretch *stretch, tw_arena *scratch);
