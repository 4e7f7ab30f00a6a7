/* A client's copy of who owns each cell of one chunk, and of which cells its guild sees. */
#pragma once
#include "wire.h"

/* Zeroed but for `cells`, none is owned or seen. */
typedef struct {
    tw_rect cells;
    uint32_t *owners, *seen; /* One for each cell; or NULL, if all are 0. */
} tw_mirror_land;

void tw_mirror_land_clear(tw_mirror_land *land);

/* False if the changes make no sense. */
bool tw_mirror_land_take(tw_mirror_land *land, const Tileward__Land *changes);

uint32_t tw_mirror_land_checksum(const tw_mirror_land *land);

/* Each is 0 for a cell that is not the land's. */
uint32_t tw_mirror_land_owner(const tw_mirror_land *land, tw_point cell);
bool tw_mirror_land_is_seen(const tw_mirror_land *land, tw_point cell);
