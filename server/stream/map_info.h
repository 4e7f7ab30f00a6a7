/* Encodes what clients are told of a map as a whole. */
#pragma once
#include "stream/batch.h"
#include "wire.h"
#include "world/world.h"

/* The MapInfo field of a ServerMessage. The caller releases it. */
tw_blob *tw_map_info_pack(const tw_world *world);

Tileward__Area tw_map_info_area(tw_rect cells);
