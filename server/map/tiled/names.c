#include "map/tiled/names.h"

const char *const tw_tiled_orientations[] = {[TW_ORTHOGONAL] = "orthogonal",
                                             [TW_ISOMETRIC] = "isometric",
                                             [TW_STAGGERED] = "staggered",
                                             [TW_HEXAGONAL] = "hexagonal",
                                             [TW_OBLIQUE] = "oblique"};

const char *const tw_tiled_shapes[] = {
    [TW_SHAPE_RECTANGLE] = "",      [TW_SHAPE_ELLIPSE] = "ellipse",
    [TW_SHAPE_CAPSULE] = "capsule", [TW_SHAPE_POINT] = "point",
    [TW_SHAPE_POLYGON] = "polygon", [TW_SHAPE_POLYLINE] = "polyline",
    [TW_SHAPE_TEXT] = "text",       [TW_SHAPE_TILE] = ""};

size_t tw_tiled_name_index(const char *const *names, size_t count, const char *name) {
    size_t index = 0;
    while (index < count && strcmp(names[index], name) != 0) index++;
    return index;
}
