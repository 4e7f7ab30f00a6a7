/* Tilesets, and the gids that files give their tiles. Each map and template numbers tiles in its
 * own way, and one numbering must serve them all. */
#pragma once
#include "map/tiled/reader.h"

enum { TW_TILED_MAX_TILESETS = 1 << 16 };

typedef struct {
    uint32_t first_gid; /* In the file. */
    size_t tileset;     /* An index into the map's. */
} tw_gid_range;

/* How one file numbers tiles, by ascending first gid. It lasts as long as the reader. */
typedef struct {
    tw_gid_range *items;
    size_t count;
} tw_gid_scheme;

/* Reads the tilesets that `holder` lists into the map. With `keep_gids`, which only the first call
 * may have, they keep their numbers. Otherwise those that the map lacks go after its last. */
tw_status tw_tiled_tilesets(tw_tiled_reader *reader, const tw_tiled_node *holder, bool keep_gids,
                            tw_gid_scheme *out, tw_error *err);

/* The map's gid for one in a file, with the same flips; 0 if it is in no tileset. */
uint32_t tw_tiled_gid(const tw_map *map, tw_gid_scheme scheme, uint32_t gid);

/* Tiled counts tiles in the image, which may have grown since its tileset was saved. This is
 * tw_tiled_gid, but first lengthens such a tileset, with a warning. `on_object` excuses any missing
 * tile, since an object means something without its picture. */
uint32_t tw_tiled_admit_gid(tw_tiled_reader *reader, tw_place place, tw_gid_scheme scheme,
                            uint32_t gid, bool on_object);
