/* Terrain that a client has been sent, kept so that it need not be sent again. A cache may outlive
 * a connection and serve the next, but serves only one at a time. */
#pragma once
#include "base/buffer.h"

typedef struct {
    uint32_t size;                /* How many it keeps; at most TW_TERRAIN_CACHE_MAX. */
    TW_VEC(uint64_t) hashes;      /* Oldest first. */
    TW_VEC(tw_buffer) compressed; /* For each hash. */
} tw_terrain_cache;

/* Zeroed but for its size, a cache is ready. This empties it. */
void tw_terrain_cache_clear(tw_terrain_cache *cache);

/* May take the cache over its size, until it is trimmed. */
void tw_terrain_cache_add(tw_terrain_cache *cache, uint64_t hash, tw_bytes compressed);
void tw_terrain_cache_trim(tw_terrain_cache *cache);

/* NULL if it is not there. */
const tw_buffer *tw_terrain_cache_find(const tw_terrain_cache *cache, uint64_t hash);
