/* A map's decorative objects, sorted into the chunks whose terrain carries them. */
#pragma once
#include "stream/map_info.h"

/* Zeroed, it has none. */
typedef struct {
    tw_table by_chunk;
} tw_decor;

void tw_decor_init(tw_decor *decor, const tw_world *world, const tw_property_names *names);
void tw_decor_clear(tw_decor *decor);

/* Appends the chunk's objects, if it has any, as fields of a TerrainData. */
void tw_decor_append(const tw_decor *decor, tw_point chunk, tw_buffer *out);

/* Whether two of them have the same for a chunk. */
bool tw_decor_is_alike(const tw_decor *a, const tw_decor *b, tw_point chunk);
