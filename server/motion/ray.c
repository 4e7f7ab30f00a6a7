#include "motion/ray.h"

typedef struct {
    tw_walls *walls;
    tw_point from, to;
    int64_t steps; /* Each is one unit along the longer axis. */
} line;

static int32_t between(int32_t from, int32_t to, int64_t step, int64_t steps) {
    int64_t scaled = from * (steps - step) + to * step;
    return (int32_t)(scaled / steps - (scaled % steps < 0));
}

static tw_point point_at(const line *ray, int64_t step) {
    return (tw_point){between(ray->from.x, ray->to.x, step, ray->steps),
                      between(ray->from.y, ray->to.y, step, ray->steps)};
}

static bool box_is_clear(const line *ray, int64_t first, int64_t last) {
    return !tw_walls_overlap(ray->walls, tw_rect_union(tw_rect_at(point_at(ray, first)),
                                                       tw_rect_at(point_at(ray, last))));
}

bool tw_ray_cast(tw_walls *walls, tw_point from, tw_point to, tw_point *stop) {
    int64_t x = (int64_t)to.x - from.x, y = (int64_t)to.y - from.y;
    x = x < 0 ? -x : x;
    y = y < 0 ? -y : y;
    line ray = {walls, from, to, x > y ? x : y ? y : 1};
    /* Strides as long as the box around them is clear: longer in the open, shorter near a wall. */
    for (int64_t at = 0, stride = TW_BLOCK_UNITS; at < ray.steps;) {
        int64_t next = at + stride < ray.steps ? at + stride : ray.steps;
        if (box_is_clear(&ray, at, next)) {
            at = next;
            if (stride < TW_BLOCK_UNITS) stride *= 2;
        } else if (stride > 1) {
            stride /= 2;
        } else {
            *stop = point_at(&ray, at);
            return false;
        }
    }
    return true;
}
