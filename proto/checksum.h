/* The checksums of docs/protocol.md, for both sides. Each is a CRC-32 that starts from 0. */
#pragma once
#include "motion/march.h"
#include "motion/walls.h"
#include "tileward.pb-c.h"

#include <stddef.h>

/* Gathers small pieces, since the CRC is several times faster on long input. Zeroed, it has none.
 */
typedef struct {
    uint32_t sum; /* Of what came before the bytes. */
    size_t size;
    uint8_t bytes[1024];
} tw_checksum;

/* The sum of all that it has been given. */
uint32_t tw_checksum_settle(tw_checksum *it);

/* Add each of a channel's entities, in slot order. */
void tw_checksum_entity(tw_checksum *it, uint32_t slot, tw_point position,
                        const Tileward__Look *look);

/* Add each note, in any order. */
uint32_t tw_checksum_note(uint32_t sum, uint64_t entity, const char *fields);

/* Add each of a channel's marches, in any order. What is past at the end of `tick` is left out. */
uint32_t tw_checksum_march(uint32_t sum, const Tileward__Look *look,
                           Tileward__Stretch *const *stretches, size_t count, uint64_t tick);

/* Add each of a player's holdings, in any order, with its position at the end of `tick`. `way` is
 * NULL unless it is on the march. */
uint32_t tw_checksum_holding(uint32_t sum, const Tileward__Look *look, tw_point position,
                             const tw_stretch *way, uint64_t tick);

/* Add each cell of a channel's land, in order. One that is neither owned nor seen adds nothing. */
void tw_checksum_land(tw_checksum *it, uint32_t cell, uint32_t owner, bool seen);

/* Add each layer in turn (`gids` may be NULL for an empty one), then the walls. */
uint32_t tw_checksum_layer(uint32_t sum, const uint32_t *gids, size_t count);
uint32_t tw_checksum_walls(uint32_t sum, const tw_sheet *sheet);
