/* Which cells of a map are worth looking at, since an infinite one may be nearly all void and a
 * generated one has no end. */
#pragma once
#include "map/map.h"

enum {
    TW_PART_SIDE = 128,
    TW_WINDOW_SIDE = 4096,
    TW_GENERATED_WINDOW_SIDE = 1024,
};

typedef struct {
    TW_VEC(tw_rect) cells; /* They do not overlap, and none is wider or higher than a part. */
    bool incomplete;       /* Otherwise every cell outside them is bare, or is not in a room. */
} tw_parts;

/* Where the map's own walls may be. Clear `cells` when done. */
tw_parts tw_parts_with_walls(const tw_map *map);

/* All of an ordinary map. Of a sparse or huge one, the largest stretch that is drawn, cut to
 * TW_WINDOW_SIDE. Of a huge generated one, the middle TW_GENERATED_WINDOW_SIDE. */
tw_rect tw_parts_window(const tw_map *map);

/* Sets on_map[i] for each of `cells`, row by row, that is within the map and its rooms. */
void tw_parts_on_map(const tw_map *map, tw_rect cells, bool *on_map);

/* Whether each cell is exactly the wall block with the same coordinates. */
bool tw_parts_cells_are_blocks(const tw_grid *grid);

static inline tw_point tw_parts_middle(tw_rect rect) {
    return (tw_point){(int32_t)(rect.left + ((int64_t)rect.right - rect.left) / 2),
                      (int32_t)(rect.top + ((int64_t)rect.bottom - rect.top) / 2)};
}
