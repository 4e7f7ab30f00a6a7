/* Encodes the entities that a player owns, for its letters. */
#pragma once
#include "wire.h"
#include "world/world.h"

/* Appends, as fields of a ServerMessage, those that have changed; or on a reset, all of them. */
void tw_holdings_add(const tw_world *world, const tw_avatar *avatar, tw_arena *scratch,
                     tw_buffer *out);

/* Taken from the bodies themselves, so that it also checks that no change went untold. */
uint32_t tw_holdings_checksum(const tw_world *world, const tw_avatar *avatar);
