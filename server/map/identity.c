#include "map/identity.h"

#include "base/text.h"

/* A name in a file may be any bytes, and one in an archive must be text. */
static char *plain_copy(const char *name) {
    char *copy = tw_strdup(name);
    tw_text_make_plain(copy);
    return copy;
}

static bool is_called(const char *name, const char *plain) {
    if (strcmp(name, plain) == 0) return true;
    if (!strchr(plain, '?')) return false;
    char *copy = plain_copy(name);
    bool same = strcmp(copy, plain) == 0;
    free(copy);
    return same;
}

uint64_t tw_layer_lasting_id(const tw_map *map, const tw_layer *layer) {
    TW_EACH (other, &map->layers)
        if (other != layer && other->id == layer->id) return 0;
    return layer->id;
}

static bool has_path(const tw_layer *layer, const tw_layer_ref *ref) {
    return layer->kind == ref->kind && is_called(layer->path, ref->path);
}

tw_layer_ref tw_layer_ref_of(const tw_map *map, size_t index) {
    const tw_layer *layer = &map->layers.items[index];
    tw_layer_ref ref = {layer->kind, tw_layer_lasting_id(map, layer), plain_copy(layer->path), 0};
    for (size_t i = 0; i < index; i++) ref.namesakes += has_path(&map->layers.items[i], &ref);
    return ref;
}

ptrdiff_t tw_layer_ref_find(const tw_layer_ref *ref, const tw_map *map) {
    TW_EACH (layer, &map->layers)
        if (ref->id && layer->id == ref->id && layer->kind == ref->kind &&
            tw_layer_lasting_id(map, layer))
            return layer - map->layers.items;
    uint32_t namesakes = 0;
    TW_EACH (layer, &map->layers)
        if (has_path(layer, ref) && namesakes++ == ref->namesakes) return layer - map->layers.items;
    return -1;
}

tw_tile_ref tw_tile_ref_of(const tw_map *map, uint32_t gid) {
    const tw_tileset *tileset = tw_map_tileset_of(map, gid);
    if (!tileset) return (tw_tile_ref){0};
    tw_tile_ref ref = {plain_copy(tileset->name), 0, gid - tileset->first_gid};
    for (const tw_tileset *each = map->tilesets.items; each < tileset; each++)
        ref.namesakes += is_called(each->name, ref.tileset);
    return ref;
}

bool tw_tile_ref_find(const tw_tile_ref *ref, const tw_map *map, uint32_t *gid) {
    if (!ref->tileset) {
        *gid = 0;
        return true;
    }
    uint32_t namesakes = 0;
    TW_EACH (tileset, &map->tilesets) {
        if (!is_called(tileset->name, ref->tileset) || namesakes++ != ref->namesakes) continue;
        uint32_t tile = tileset->first_gid + (ref->id & TW_GID_TILE);
        if (tile > TW_GID_TILE || tw_map_tileset_of(map, tile) != tileset) return false;
        *gid = tile | (ref->id & ~TW_GID_TILE);
        return true;
    }
    return false;
}

void tw_layer_ref_archive(tw_archive *archive, uint32_t tag, tw_layer_ref *ref) {
    TW_ARCHIVE_PART (part, archive, tag, true) {
        TW_ARCHIVE_WITHIN(part, 1, ref->kind, TW_LAYER_TILES, TW_LAYER_IMAGE);
        TW_ARCHIVE(part, 2, ref->id);
        tw_archive_text(part, 3, &ref->path);
        TW_ARCHIVE(part, 4, ref->namesakes);
    }
    tw_archive_require(archive, ref->path != NULL, "a layer has no name");
}

void tw_tile_ref_archive(tw_archive *archive, tw_tile_ref *ref) {
    tw_archive_text(archive, 1, &ref->tileset);
    TW_ARCHIVE(archive, 2, ref->namesakes);
    TW_ARCHIVE(archive, 3, ref->id);
}
