/* Tiled's words for the model's enums, for both reading and writing. */
#pragma once
#include "map/map.h"

extern const char *const tw_tiled_orientations[TW_OBLIQUE + 1];

/* "" for a rectangle and a tile, which have no element of their own. */
extern const char *const tw_tiled_shapes[TW_SHAPE_TILE + 1];

/* The index of `name`, or `count` if it is not there. */
size_t tw_tiled_name_index(const char *const *names, size_t count, const char *name);
