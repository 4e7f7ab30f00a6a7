/* Integer geometry. This folder is compiled into clients too, so it uses no library at all.
 *
 * Positions are in units, equal on both axes, with y pointing down. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum {
    TW_TILE_UNITS = 256,      /* The shorter side of a cell. */
    TW_WORLD_UNITS = 1 << 30, /* Positions lie within this of the origin. */
};

/* A position, size, velocity, cell or chunk, as its name says. */
typedef struct {
    int32_t x, y;
} tw_point;

/* Half-open: `right` and `bottom` are outside, so boxes that touch do not overlap. */
typedef struct {
    int32_t left, top, right, bottom;
} tw_rect;

static inline int32_t tw_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static inline int32_t tw_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static inline int32_t tw_clamp(int32_t value, int32_t low, int32_t high) {
    return tw_min(tw_max(value, low), high);
}

static inline int32_t tw_abs(int32_t value) {
    return value < 0 ? -value : value;
}

/* These round towards minus infinity, unlike C's own. The divisor must be positive. */
static inline int32_t tw_floor_div(int32_t value, int32_t divisor) {
    /* Most divisors are constant powers of two, for which the compiler does not see the shift. */
    if (__builtin_constant_p(divisor) && (divisor & (divisor - 1)) == 0)
        return value >> __builtin_ctz((uint32_t)divisor);
    return value / divisor - (value % divisor < 0);
}

static inline int32_t tw_floor_mod(int32_t value, int32_t divisor) {
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

static inline bool tw_point_equal(tw_point a, tw_point b) {
    return a.x == b.x && a.y == b.y;
}

static inline bool tw_point_is_zero(tw_point point) {
    return (point.x | point.y) == 0;
}

static inline tw_point tw_point_add(tw_point a, tw_point b) {
    return (tw_point){a.x + b.x, a.y + b.y};
}

static inline tw_point tw_point_subtract(tw_point a, tw_point b) {
    return (tw_point){a.x - b.x, a.y - b.y};
}

static inline tw_point tw_point_scale(tw_point point, int32_t by) {
    return (tw_point){point.x * by, point.y * by};
}

static inline tw_point tw_point_floor_div(tw_point point, int32_t divisor) {
    return (tw_point){tw_floor_div(point.x, divisor), tw_floor_div(point.y, divisor)};
}

static inline uint64_t tw_distance_squared(tw_point a, tw_point b) {
    int64_t x = (int64_t)a.x - b.x, y = (int64_t)a.y - b.y;
    return (uint64_t)(x * x) + (uint64_t)(y * y);
}

static inline bool tw_point_is_within(tw_point a, tw_point b, int32_t distance) {
    return tw_distance_squared(a, b) <= (uint64_t)distance * (uint64_t)distance;
}

/* Rounded up. The length must fit the result. */
static inline int32_t tw_point_length(tw_point point) {
    uint64_t squared = tw_distance_squared(point, (tw_point){0}), below = 0;
    if (!squared) return 0;
    for (uint64_t bit = 1ULL << (63 - __builtin_clzll(squared)) / 2; bit; bit /= 2)
        if ((below + bit) * (below + bit) < squared) below += bit;
    return (int32_t)below + 1;
}

/* A vector of about this length, in the direction of `way`; or zero, if `way` is. */
static inline tw_point tw_point_resize(tw_point way, int32_t length) {
    if (tw_point_is_zero(way)) return way;
    /* With a longer part of 2^28 or so, the length neither overflows nor is coarse. */
    int shift = __builtin_clz((uint32_t)(tw_abs(way.x) | tw_abs(way.y))) - 3;
    way = shift < 0 ? (tw_point){way.x / 4, way.y / 4} : tw_point_scale(way, 1 << shift);
    int64_t whole = tw_max(tw_point_length(way), 1);
    int64_t x = (int64_t)way.x * length, y = (int64_t)way.y * length;
    return (tw_point){(int32_t)((x + (x < 0 ? -whole : whole) / 2) / whole),
                      (int32_t)((y + (y < 0 ? -whole : whole) / 2) / whole)};
}

/* The box of a body. An odd size has its extra unit on the right or below. */
static inline tw_rect tw_rect_around(tw_point centre, tw_point size) {
    int32_t left = centre.x - size.x / 2, top = centre.y - size.y / 2;
    return (tw_rect){left, top, left + size.x, top + size.y};
}

/* The rectangle that holds just one cell or chunk. */
static inline tw_rect tw_rect_at(tw_point point) {
    return (tw_rect){point.x, point.y, point.x + 1, point.y + 1};
}

static inline int32_t tw_rect_width(tw_rect rect) {
    return rect.right - rect.left;
}

static inline int32_t tw_rect_height(tw_rect rect) {
    return rect.bottom - rect.top;
}

static inline bool tw_rect_is_empty(tw_rect rect) {
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

static inline uint64_t tw_rect_area(tw_rect rect) {
    if (tw_rect_is_empty(rect)) return 0;
    return (uint64_t)((int64_t)rect.right - rect.left) *
           (uint64_t)((int64_t)rect.bottom - rect.top);
}

static inline bool tw_rect_contains(tw_rect rect, tw_point point) {
    return point.x >= rect.left && point.x < rect.right && point.y >= rect.top &&
           point.y < rect.bottom;
}

/* Counts the cells of `rect` row by row, from 0. */
static inline uint32_t tw_rect_index(tw_rect rect, tw_point cell) {
    return (uint32_t)(cell.y - rect.top) * (uint32_t)tw_rect_width(rect) +
           (uint32_t)(cell.x - rect.left);
}

static inline tw_point tw_rect_cell(tw_rect rect, uint32_t index) {
    uint32_t width = (uint32_t)tw_rect_width(rect);
    return (tw_point){rect.left + (int32_t)(index % width), rect.top + (int32_t)(index / width)};
}

/* The point of `rect` that is nearest to `point`. */
static inline tw_point tw_rect_nearest(tw_rect rect, tw_point point) {
    return (tw_point){tw_clamp(point.x, rect.left, rect.right - 1),
                      tw_clamp(point.y, rect.top, rect.bottom - 1)};
}

static inline tw_rect tw_rect_intersect(tw_rect a, tw_rect b) {
    return (tw_rect){tw_max(a.left, b.left), tw_max(a.top, b.top), tw_min(a.right, b.right),
                     tw_min(a.bottom, b.bottom)};
}

static inline bool tw_rect_overlaps(tw_rect a, tw_rect b) {
    return !tw_rect_is_empty(tw_rect_intersect(a, b));
}

/* The smallest rectangle that holds both. An empty one adds nothing. */
static inline tw_rect tw_rect_union(tw_rect a, tw_rect b) {
    if (tw_rect_is_empty(a)) return b;
    if (tw_rect_is_empty(b)) return a;
    return (tw_rect){tw_min(a.left, b.left), tw_min(a.top, b.top), tw_max(a.right, b.right),
                     tw_max(a.bottom, b.bottom)};
}

static inline tw_rect tw_rect_move(tw_rect rect, tw_point by) {
    return (tw_rect){rect.left + by.x, rect.top + by.y, rect.right + by.x, rect.bottom + by.y};
}

/* The ground that `rect` comes on to in moving `by`, which must lie along one axis. */
static inline tw_rect tw_rect_ahead(tw_rect rect, tw_point by) {
    if (by.x > 0) return (tw_rect){rect.right, rect.top, rect.right + by.x, rect.bottom};
    if (by.x < 0) return (tw_rect){rect.left + by.x, rect.top, rect.left, rect.bottom};
    if (by.y > 0) return (tw_rect){rect.left, rect.bottom, rect.right, rect.bottom + by.y};
    return (tw_rect){rect.left, rect.top + by.y, rect.right, rect.top};
}

static inline tw_rect tw_rect_grow(tw_rect rect, int32_t by) {
    return (tw_rect){rect.left - by, rect.top - by, rect.right + by, rect.bottom + by};
}

static inline tw_rect tw_rect_scale(tw_rect rect, int32_t by) {
    return (tw_rect){rect.left * by, rect.top * by, rect.right * by, rect.bottom * by};
}

/* The squares of a lattice with this `side` that `rect` touches. */
static inline __attribute__((always_inline)) tw_rect tw_rect_cover(tw_rect rect, int32_t side) {
    return (tw_rect){tw_floor_div(rect.left, side), tw_floor_div(rect.top, side),
                     tw_floor_div(rect.right - 1, side) + 1,
                     tw_floor_div(rect.bottom - 1, side) + 1};
}
