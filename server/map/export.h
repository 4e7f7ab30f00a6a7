/* Writes any map as the JSON of current Tiled, with its tilesets embedded. */
#pragma once
#include "map/map.h"

/* A generated layer of more cells is exported only where it has stored pages. */
enum { TW_EXPORT_MAX_GENERATED_CELLS = 4096 * 4096 };

bool tw_export_is_whole(const tw_map *map);

/* Replaces the file at `destination`, which stays as it was if this fails. NULL means standard
 * output. Images are named from the destination's folder, or else the working directory.
 * Any thread may call this, provided that nothing changes the map meanwhile. */
tw_status tw_export_json(const tw_map *map, const char *destination, tw_error *err);
