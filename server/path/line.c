#include "path/line.h"

enum {
    FINEST_UNITS = TW_BIT_UNITS / 4,
    SPARE_UNITS = TW_BIT_UNITS / 2 + 1,
    COARSEST_UNITS = TW_BLOCK_UNITS,
};

/* Takes long strides in the open, and shortens them where the box around one holds a wall. Each is
 * made of whole finest ones, counted from the same end, so the answer depends on those alone. */
bool tw_line_is_clear(tw_walls *walls, tw_rect box, tw_point by) {
    if (by.x < 0) {
        box = tw_rect_move(box, by);
        by = tw_point_scale(by, -1);
    }
    tw_rect whole = tw_rect_union(box, tw_rect_move(box, by)), here = box;
    int32_t length = tw_max(tw_abs(by.x), tw_abs(by.y));
    if (!by.x || !by.y) return !tw_walls_overlap(walls, whole);
    for (int32_t gone = 0, stride = COARSEST_UNITS; gone < length;) {
        int64_t next = tw_min(gone + stride, length);
        tw_rect there = tw_rect_move(
            box, (tw_point){(int32_t)(by.x * next / length), (int32_t)(by.y * next / length)});
        tw_rect swept = tw_rect_grow(tw_rect_union(here, there), SPARE_UNITS);
        if (tw_walls_overlap(walls, tw_rect_intersect(swept, whole))) {
            if (stride <= FINEST_UNITS) return false;
            stride /= 4;
        } else {
            here = there;
            gone = (int32_t)next;
            if (stride < COARSEST_UNITS && gone % (4 * stride) == 0) stride *= 4;
        }
    }
    return true;
}
