/* Objects, with all that they take from templates, tiles and classes. */
#pragma once
#include "map/tiled/tilesets.h"

/* Reads the objects in `group`, which may be NULL, into an empty list. `scheme` is that of the
 * group's file, or NULL for the collision shapes of a tile, which cannot be tiles themselves. */
tw_status tw_tiled_objects(tw_tiled_reader *reader, const tw_tiled_node *group,
                           const tw_gid_scheme *scheme, tw_object **objects, size_t *count,
                           tw_error *err);
