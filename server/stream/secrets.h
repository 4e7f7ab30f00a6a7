/* Encodes the fields that are not for everyone: a guild's as notes on its channels, and an owner's
 * as notes in its letters. Results in `scratch` last until that is reset. */
#pragma once
#include "stream/batch.h"
#include "wire.h"
#include "world/world.h"

/* Fills in the channel's changed notes, and adds to the batch a spot for each. */
void tw_secrets_delta(const tw_world *world, const tw_channel *channel, Tileward__Delta *delta,
                      tw_batch *batch, tw_arena *scratch);

void tw_secrets_snapshot(const tw_world *world, const tw_channel *channel,
                         Tileward__Snapshot *snapshot, tw_arena *scratch);

uint32_t tw_secrets_checksum(const tw_world *world, const tw_channel *channel);

/* Each appends fields of a ServerMessage. The entity may be gone. */
void tw_secrets_add_owned(const tw_world *world, tw_entity_id id, tw_buffer *out);
void tw_secrets_add_all_owned(const tw_world *world, tw_player_id owner, tw_buffer *out);

uint32_t tw_secrets_owned_checksum(const tw_world *world, tw_player_id owner);
