/* Names for a map's layers and tiles that still mean the same once its file has been changed, as
 * indexes and gids do not. Each owns its text, which the caller frees. */
#pragma once
#include "base/archive.h"
#include "map/map.h"

typedef struct {
    tw_layer_kind kind;
    uint64_t id;
    char *path;
    uint32_t namesakes; /* How many layers below it have its kind and path. */
} tw_layer_ref;

typedef struct {
    char *tileset;      /* NULL for an empty cell. */
    uint32_t namesakes; /* How many tilesets before it have its name. */
    uint32_t id;        /* With the flips of a gid. */
} tw_tile_ref;

/* The layer's id; or 0 if another has it too, as in files that some tools write. */
uint64_t tw_layer_lasting_id(const tw_map *map, const tw_layer *layer);

tw_layer_ref tw_layer_ref_of(const tw_map *map, size_t index);

/* The index of the layer with that id or, if there is none, with that path. Otherwise -1. */
ptrdiff_t tw_layer_ref_find(const tw_layer_ref *ref, const tw_map *map);

/* `gid` must be 0 or in one of the map's tilesets. */
tw_tile_ref tw_tile_ref_of(const tw_map *map, uint32_t gid);

/* False if the map has no such tileset, or that has no such tile. */
bool tw_tile_ref_find(const tw_tile_ref *ref, const tw_map *map, uint32_t *gid);

void tw_layer_ref_archive(tw_archive *archive, uint32_t tag, tw_layer_ref *ref);
void tw_tile_ref_archive(tw_archive *archive, tw_tile_ref *ref);
