/* Encodes what clients need in order to draw a map and to predict movement on it. */
#pragma once
#include "stream/batch.h"
#include "wire.h"
#include "world/world.h"

/* The names of the custom properties that clients may be sent. */
typedef TW_VEC(char *) tw_property_names;

/* The MapInfo field of a ServerMessage. The caller releases it. */
tw_blob *tw_map_info_pack(const tw_world *world, const tw_property_names *names);

/* Parts of messages, for this and for the decor. They point into `scratch` and the map. */
Tileward__Property **tw_map_info_properties(tw_properties properties,
                                            const tw_property_names *names, size_t *count,
                                            tw_arena *scratch);

/* What clients know an image by. Part of `path`. */
const char *tw_map_info_image_path(const tw_map *map, const char *path);
