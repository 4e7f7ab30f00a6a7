/* The checksums of docs/protocol.md, for both sides. Each is a CRC-32 that starts from 0. */
#pragma once
#include "motion/walls.h"

#include <stddef.h>

typedef struct {
    uint32_t slot;
    uint64_t id;
    tw_point position, size;
    int32_t speed;
    const char *name, *kind;
} tw_checked_entity;

/* Add each of a channel's entities, in slot order. */
uint32_t tw_checksum_entity(uint32_t sum, const tw_checked_entity *entity);

/* Add each layer in turn (`gids` may be NULL for an empty one), then the walls. */
uint32_t tw_checksum_layer(uint32_t sum, const uint32_t *gids, size_t count);
uint32_t tw_checksum_walls(uint32_t sum, const tw_sheet *sheet);
