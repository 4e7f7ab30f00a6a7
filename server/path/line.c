#include "path/line.h"

enum {
    FINEST_UNITS = TW_BIT_UNITS / 4,
    SPARE_UNITS = TW_BIT_UNITS / 2 + 1,
    COARSEST_UNITS = TW_BLOCK_UNITS,
};

/* Takes long strides in the open, and shortens them where the box around one holds a wall. */
bool tw_line_is_clear(tw_walls *walls, tw_rect box, tw_point by) {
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
            stride = tw_min(2 * stride, COARSEST_UNITS);
        }
    }
    return true;
}
