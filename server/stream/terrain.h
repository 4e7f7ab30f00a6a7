/* Encodes a chunk's tiles and walls. Results in `scratch` last until that is reset. */
#pragma once
#include "stream/batch.h"
#include "stream/decor.h"

/* A compressor, which is costly to set up, and room to work in. */
typedef struct tw_terrain_packer tw_terrain_packer;

tw_terrain_packer *tw_terrain_packer_create(void);
void tw_terrain_packer_destroy(tw_terrain_packer *packer);

/* The chunk as it now is, as a Terrain field of a ServerMessage. The caller releases it. */
tw_blob *tw_terrain_pack(tw_terrain_packer *packer, const tw_world *world, const tw_chunk *chunk,
                         const tw_decor *decor, tw_arena *scratch);

/* Packs each chunk that has its walls, and keeps the results: until they are forgotten, a chunk of
 * any world that has the same content is not compressed again. */
void tw_terrain_pack_ahead(tw_terrain_packer *packer, const tw_world *world, const tw_decor *decor,
                           tw_arena *scratch);
void tw_terrain_forget_packed(tw_terrain_packer *packer);

/* Appends an Overview field. It is made from the map's file alone, in a bounded time. */
void tw_terrain_add_overview(tw_terrain_packer *packer, const tw_world *world, tw_arena *scratch,
                             tw_buffer *out);

/* The chunk's recorded edits, which this sorts. NULL if there are none. */
Tileward__Patch *tw_terrain_patch(const tw_world *world, tw_chunk *chunk, tw_arena *scratch);

/* Adds a spot for each of those edits. False, adding none, if they are so many that the whole chunk
 * should count as changed. */
bool tw_terrain_add_spots(const tw_world *world, const tw_chunk *chunk, tw_batch *batch);

uint32_t tw_terrain_checksum(const tw_world *world, const tw_chunk *chunk, tw_arena *scratch);
