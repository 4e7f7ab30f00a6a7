#include "motion/place.h"

/* Passing over a filled block is 1. */
enum { WORK_PER_VISIT = 32, WORK_PER_TRY = 48, WORK_PER_TRIED_BLOCK = 4 };

typedef struct {
    tw_walls *walls;
    tw_rect blocks;
    tw_point size, from, best;
    uint64_t best_distance; /* Squared. */
    int64_t work_left;
} search;

static tw_rect try_box(search *s, tw_rect box) {
    uint64_t blocks = tw_rect_area(tw_rect_cover(box, TW_BLOCK_UNITS));
    s->work_left -= WORK_PER_TRY + WORK_PER_TRIED_BLOCK * (int64_t)blocks;
    return tw_walls_within(s->walls, box);
}

/* At the nearest free position, each coordinate is either unchanged or rests the box against a bit
 * on the side that faces where it came from. This gives the first such value from `at` onwards. */
static int32_t next_candidate(int32_t at, int32_t from, int32_t size) {
    if (at > from) return at + tw_floor_mod(size / 2 - at, TW_BIT_UNITS);
    return tw_min(at + tw_floor_mod(size / 2 - size - at, TW_BIT_UNITS), from);
}

/* Tries the positions whose centre is in `area`, of which `nearest` is the nearest. */
static void search_area(search *s, tw_rect area, tw_point nearest) {
    /* A large body covers this wherever in the area it is. */
    tw_rect core =
        tw_rect_intersect(tw_rect_around((tw_point){area.left, area.top}, s->size),
                          tw_rect_around((tw_point){area.right - 1, area.bottom - 1}, s->size));
    if (!tw_rect_is_empty(core) && !tw_rect_is_empty(try_box(s, core))) return;
    for (int32_t y = next_candidate(area.top, s->from.y, s->size.y); y < area.bottom;
         y = next_candidate(y + 1, s->from.y, s->size.y)) {
        if (tw_distance_squared((tw_point){nearest.x, y}, s->from) >= s->best_distance) continue;
        for (int32_t x = next_candidate(area.left, s->from.x, s->size.x); x < area.right;
             x = next_candidate(x + 1, s->from.x, s->size.x)) {
            tw_point at = {x, y};
            uint64_t distance = tw_distance_squared(at, s->from);
            if (distance >= s->best_distance && x >= nearest.x) break;
            if (distance >= s->best_distance) continue;
            tw_rect solid = try_box(s, tw_rect_around(at, s->size));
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

/* Returns how many blocks are done with, from this one on by `step`: all, if it is INT32_MAX. */
static int32_t search_block(search *s, tw_point block, tw_point step) {
    if (s->work_left <= 0) return INT32_MAX;
    if (!tw_rect_contains(s->blocks, block)) {
        tw_point gap = tw_point_subtract(tw_rect_nearest(s->blocks, block), block);
        int32_t ahead = gap.x * step.x + gap.y * step.y;
        return ahead > 0 ? ahead : INT32_MAX;
    }
    tw_rect area = tw_rect_scale(tw_rect_at(block), TW_BLOCK_UNITS);
    tw_point nearest = tw_rect_nearest(area, s->from);
    if (tw_distance_squared(nearest, s->from) >= s->best_distance) return 1;
    int32_t filled = tw_walls_filled_run(s->walls, block, step);
    s->work_left -= WORK_PER_VISIT + filled;
    if (!filled) search_area(s, area, nearest);
    return tw_max(filled, 1);
}

/* Side by side, so that consecutive blocks are mostly on one sheet. */
static void search_ring(search *s, tw_point home, int32_t ring) {
    static const tw_point steps[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    tw_point block = {home.x - ring, home.y - ring};
    for (const tw_point *step = steps; step < steps + 4; step++) {
        for (int32_t left = 2 * ring, done; left; left -= done) {
            done = tw_min(search_block(s, block, *step), left);
            block = tw_point_add(block, tw_point_scale(*step, done));
        }
    }
}

bool tw_place_nearest(tw_walls *walls, tw_point size, tw_rect blocks, tw_point *position,
                      int64_t *work_left) {
    if (!tw_walls_overlap(walls, tw_rect_around(*position, size))) return true;
    if (tw_rect_is_empty(blocks)) return false;
    search s = {
        walls, blocks, size, *position, .best_distance = UINT64_MAX, .work_left = *work_left};
    tw_point home = tw_point_floor_div(*position, TW_BLOCK_UNITS);
    int32_t rings = tw_max(tw_max(home.x - blocks.left, blocks.right - 1 - home.x),
                           tw_max(home.y - blocks.top, blocks.bottom - 1 - home.y));
    search_block(&s, home, (tw_point){1, 0});
    for (int32_t ring = 1; ring <= rings; ring++) {
        uint64_t gap = (uint64_t)(ring - 1) * TW_BLOCK_UNITS;
        if (gap * gap >= s.best_distance) break;
        search_ring(&s, home, ring);
    }
    *work_left = s.work_left;
    if (s.best_distance == UINT64_MAX) return false;
    *position = s.best;
    return true;
}
