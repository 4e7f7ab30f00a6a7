#include "c/terrain_cache.h"

void tw_terrain_cache_clear(tw_terrain_cache *cache) {
    TW_EACH (bytes, &cache->compressed) tw_vec_clear(bytes);
    tw_vec_clear(&cache->compressed);
    tw_vec_clear(&cache->hashes);
}

void tw_terrain_cache_add(tw_terrain_cache *cache, uint64_t hash, tw_bytes compressed) {
    tw_buffer copy = {0};
    tw_buffer_append(&copy, compressed.data, compressed.size);
    tw_vec_push(&cache->hashes, hash);
    tw_vec_push(&cache->compressed, copy);
}

void tw_terrain_cache_trim(tw_terrain_cache *cache) {
    if (cache->hashes.count <= cache->size) return;
    size_t extra = cache->hashes.count - cache->size;
    for (size_t i = 0; i < extra; i++) tw_vec_clear(&cache->compressed.items[i]);
    tw_vec_shift(&cache->hashes, extra);
    tw_vec_shift(&cache->compressed, extra);
}

const tw_buffer *tw_terrain_cache_find(const tw_terrain_cache *cache, uint64_t hash) {
    for (size_t i = cache->hashes.count; i--;)
        if (cache->hashes.items[i] == hash) return &cache->compressed.items[i];
    return NULL;
}
