/* What a client has been told of the entities that its player owns, wherever they are. It needs no
 * mirror. */
#pragma once
#include "base/table.h"
#include "wire.h"

typedef struct {
    Tileward__Holding *sent; /* Always with its look. */
    uint64_t tick;           /* On which it was sent. */
} tw_held;

/* Zeroed, there are none. */
typedef struct {
    tw_table by_id; /* Of tw_held. */
} tw_belongings;

void tw_belongings_clear(tw_belongings *belongings);
void tw_belongings_take(tw_belongings *belongings, Tileward__Holding *const *changes, size_t count,
                        uint64_t tick);

uint32_t tw_belongings_checksum(const tw_belongings *belongings, const tw_grid *grid,
                                uint64_t tick);

/* Writes its whole way. False unless it is on the march, by a way that is valid on the grid. */
bool tw_held_way(const tw_held *held, const tw_grid *grid, tw_stretch *out);

/* Where it is at the end of `tick`, if nothing more is heard of it. */
tw_point tw_held_position(const tw_held *held, const tw_grid *grid, uint64_t tick);
