/* One map file, on its own or as a member of a world. */
#pragma once
#include "map/tiled/tilesets.h"

typedef struct {
    tw_map *map;          /* Names the file, and takes all but the text and the tilesets. */
    uint64_t cells;       /* Read before, and afterwards with this file's: for the limit. */
    tw_gid_scheme scheme; /* The gids of tile layers are still the file's. */
    int32_t height;       /* As the file states it, even if it is infinite. */
} tw_map_file;

/* If file->map is the reader's own, its gids need no translation. */
tw_status tw_tiled_map_file(tw_tiled_reader *reader, tw_map_file *file, tw_error *err);
