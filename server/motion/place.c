#include "motion/place.h"

typedef struct {
    tw_walls *walls;
    tw_point size, from, best;
    uint64_t best_distance; /* Squared. */
} search;

/* At the nearest free position, each coordinate is either unchanged or rests the box against a bit
 * on the side that faces where it came from. This gives the first such value from `at` onwards. */
static int32_t next_candidate(int32_t at, int32_t from, int32_t size) {
    if (at > from) return at + tw_floor_mod(size / 2 - at, TW_BIT_UNITS);
    return tw_min(at + tw_floor_mod(size / 2 - size - at, TW_BIT_UNITS), from);
}

/* Tries the positions whose centre is in `block`. */
static void search_block(search *s, tw_point block) {
    tw_rect area = tw_rect_scale(tw_rect_at(block), TW_BLOCK_UNITS);
    tw_point nearest = tw_rect_nearest(area, s->from);
    if (tw_distance_squared(nearest, s->from) >= s->best_distance) return;
    if (tw_walls_fill(s->walls, block)) return;
    for (int32_t y = next_candidate(area.top, s->from.y, s->size.y); y < area.bottom;
         y = next_candidate(y + 1, s->from.y, s->size.y)) {
        if (tw_distance_squared((tw_point){nearest.x, y}, s->from) >= s->best_distance) continue;
        for (int32_t x = next_candidate(area.left, s->from.x, s->size.x); x < area.right;
             x = next_candidate(x + 1, s->from.x, s->size.x)) {
            tw_point at = {x, y};
            uint64_t distance = tw_distance_squared(at, s->from);
            if (distance >= s->best_distance && x >= nearest.x) break;
            if (distance >= s->best_distance) continue;
            tw_rect solid = tw_walls_within(s->walls, tw_rect_around(at, s->size));
            if (tw_rect_is_empty(solid)) {
                s->best = at;
                s->best_distance = distance;
            } else {
                /* Nothing further along this row is free until the box is past that wall. */
                x = tw_max(x, solid.right + s->size.x / 2 - 1);
            }
        }
    }
}

bool tw_place_nearest(tw_walls *walls, tw_point size, int32_t reach_blocks, tw_point *position) {
    if (!tw_walls_overlap(walls, tw_rect_around(*position, size))) return true;
    search s = {.walls = walls, .size = size, .from = *position, .best_distance = UINT64_MAX};
    tw_point home = tw_point_floor_div(*position, TW_BLOCK_UNITS);
    search_block(&s, home);
    for (int32_t ring = 1; ring <= reach_blocks; ring++) {
        uint64_t gap = (uint64_t)(ring - 1) * TW_BLOCK_UNITS;
        if (gap * gap >= s.best_distance) break;
        /* Side by side, so that consecutive blocks are mostly on one sheet. */
        static const tw_point turns[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
        tw_point block = {home.x - ring, home.y - ring};
        for (int side = 0; side < 4; side++)
            for (int32_t i = 0; i < 2 * ring; i++, block = tw_point_add(block, turns[side]))
                search_block(&s, block);
    }
    if (s.best_distance == UINT64_MAX) return false;
    *position = s.best;
    return true;
}
