#include "world/contact/figure.h"

enum { RUN_EDGES = 16 };

typedef struct tw_figure_run {
    int32_t top, bottom;
} run;

tw_slab tw_slab_of(tw_rect box, bool round) {
    return (tw_slab){box, round ? tw_min(tw_rect_width(box), tw_rect_height(box)) / 2 : 0};
}

tw_point tw_slab_gap(tw_slab a, tw_slab b) {
    tw_rect from = tw_rect_grow(a.box, -a.radius), to = tw_rect_grow(b.box, -b.radius);
    return (tw_point){tw_max(to.left - from.right, 0) - tw_max(from.left - to.right, 0),
                      tw_max(to.top - from.bottom, 0) - tw_max(from.top - to.bottom, 0)};
}

static bool is_upright(const tw_figure *figure) {
    const tw_point *c = figure->corners.items;
    if (figure->open || figure->corners.count != 4) return false;
    return (c[0].y == c[1].y && c[1].x == c[2].x && c[2].y == c[3].y && c[3].x == c[0].x) ||
           (c[0].x == c[1].x && c[1].y == c[2].y && c[2].x == c[3].x && c[3].y == c[0].y);
}

/* Where the edge that ends at a corner starts. */
static tw_point corner_before(const tw_figure *figure, size_t index) {
    return figure->corners.items[index ? index - 1 : figure->open ? 0 : figure->corners.count - 1];
}

void tw_figure_index(tw_figure *figure) {
    size_t count = figure->corners.count;
    if (count <= RUN_EDGES) return;
    if (!figure->runs) figure->runs = tw_alloc(count / RUN_EDGES + 1, sizeof(run));
    for (size_t i = 0; i < count; i++) {
        run *it = &figure->runs[i / RUN_EDGES];
        if (i % RUN_EDGES == 0) it->top = it->bottom = corner_before(figure, i).y;
        it->top = tw_min(it->top, figure->corners.items[i].y);
        it->bottom = tw_max(it->bottom, figure->corners.items[i].y);
    }
}

tw_figure tw_figure_of_outline(const tw_outline *outline, bool round) {
    /* Held to this, no sum or difference of coordinates overflows. */
    const tw_rect plane = tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS - TW_TILE_UNITS);
    tw_figure figure = {.open = outline->open};
    TW_EACH (corner, &outline->corners)
        tw_vec_push(&figure.corners, tw_rect_nearest(plane, tw_nearest_position(*corner)));
    tw_rect box = tw_outline_box(outline);
    tw_point first = tw_rect_nearest(plane, (tw_point){box.left, box.top}),
             end = tw_rect_nearest(plane, (tw_point){box.right, box.bottom});
    box = (tw_rect){first.x, first.y, tw_max(end.x, first.x + 1), tw_max(end.y, first.y + 1)};
    if (is_upright(&figure)) tw_vec_clear(&figure.corners);
    figure.slab = tw_slab_of(box, round && !figure.corners.count);
    tw_figure_index(&figure);
    return figure;
}

void tw_figure_to_outline(const tw_figure *figure, tw_outline *outline) {
    tw_rect box = figure->slab.box;
    if (!figure->corners.count) {
        tw_object shape = {.shape = figure->slab.radius ? TW_SHAPE_CAPSULE : TW_SHAPE_RECTANGLE,
                           .size = {tw_rect_width(box), tw_rect_height(box)}};
        tw_outline_trace(outline, &shape, tw_transform_move(box.left, box.top));
        return;
    }
    outline->corners.count = 0;
    outline->open = figure->open;
    TW_EACH (corner, &figure->corners)
        tw_vec_push(&outline->corners, (tw_pixels){corner->x, corner->y});
}

static int32_t hold(int64_t coordinate) {
    return (int32_t)TW_CLAMP(coordinate, 1 - TW_WORLD_UNITS, TW_WORLD_UNITS - 1);
}

static tw_point move_within_plane(int32_t x, int32_t y, tw_point by) {
    return (tw_point){hold((int64_t)x + by.x), hold((int64_t)y + by.y)};
}

void tw_figure_move(tw_figure *figure, tw_point by) {
    tw_rect *box = &figure->slab.box;
    tw_point first = move_within_plane(box->left, box->top, by),
             end = move_within_plane(box->right, box->bottom, by);
    *box = (tw_rect){first.x, first.y, end.x, end.y};
    TW_EACH (corner, &figure->corners) *corner = move_within_plane(corner->x, corner->y, by);
    tw_figure_index(figure);
}

void tw_figure_clear(tw_figure *figure) {
    tw_vec_clear(&figure->corners);
    free(figure->runs);
    figure->runs = NULL;
}

/* The sign of the turn from the edge to the point. Each product fits, but not their difference. */
static int side_of(tw_point a, tw_point b, int32_t x, int32_t y) {
    int64_t left = ((int64_t)b.x - a.x) * ((int64_t)y - a.y),
            right = ((int64_t)b.y - a.y) * ((int64_t)x - a.x);
    return TW_ORDER(left, right);
}

static bool cuts(tw_point a, tw_point b, tw_rect box) {
    if (tw_max(a.x, b.x) <= box.left || tw_min(a.x, b.x) >= box.right ||
        tw_max(a.y, b.y) <= box.top || tw_min(a.y, b.y) >= box.bottom)
        return false;
    return side_of(a, b, box.left, box.top) * side_of(a, b, box.right, box.bottom) < 0 ||
           side_of(a, b, box.right, box.top) * side_of(a, b, box.left, box.bottom) < 0;
}

/* A box that no edge cuts is inside if the point just within its first corner is. */
static tw_meeting meet_polygon(const tw_figure *figure, tw_rect box) {
    bool inside = false;
    for (size_t first = 0; first < figure->corners.count; first += RUN_EDGES) {
        const run *rows = figure->runs ? &figure->runs[first / RUN_EDGES] : NULL;
        if (rows && (rows->bottom <= box.top || rows->top > tw_max(box.top, box.bottom))) continue;
        tw_point a = corner_before(figure, first);
        for (size_t i = first; i < TW_MIN(first + RUN_EDGES, figure->corners.count); i++) {
            tw_point b = figure->corners.items[i];
            if (cuts(a, b, box)) return TW_ASTRIDE;
            if ((a.y > box.top) != (b.y > box.top))
                inside ^= side_of(a, b, box.left, box.top) == (b.y > a.y ? 1 : -1);
            a = b;
        }
    }
    return inside && !figure->open ? TW_WITHIN : TW_APART;
}

static bool is_shorter(tw_point way, int64_t length) {
    return tw_distance_squared(way, (tw_point){0}) < (uint64_t)(length * length);
}

static bool holds(tw_slab slab, tw_rect box) {
    tw_rect core = tw_rect_grow(slab.box, -slab.radius);
    tw_point beyond = {tw_max(tw_max(core.left - box.left, box.right - core.right), 0),
                       tw_max(tw_max(core.top - box.top, box.bottom - core.bottom), 0)};
    return tw_point_is_zero(beyond) || is_shorter(beyond, slab.radius);
}

tw_meeting tw_figure_meet(const tw_figure *figure, tw_slab body) {
    if (!tw_rect_overlaps(figure->slab.box, body.box)) return TW_APART;
    if (figure->corners.count) return meet_polygon(figure, body.box);
    int64_t radii = (int64_t)figure->slab.radius + body.radius;
    if (radii && !is_shorter(tw_slab_gap(figure->slab, body), radii)) return TW_APART;
    return holds(figure->slab, body.box) ? TW_WITHIN : TW_ASTRIDE;
}

int32_t tw_segment_steps(tw_segment segment) {
    return tw_max(tw_abs(segment.to.x - segment.from.x), tw_abs(segment.to.y - segment.from.y));
}

tw_point tw_segment_point(tw_segment segment, int32_t step) {
    int32_t steps = tw_segment_steps(segment);
    if (step >= steps) return segment.to;
    tw_point by = tw_point_subtract(segment.to, segment.from);
    return tw_point_add(segment.from, (tw_point){(int32_t)((int64_t)by.x * step / steps),
                                                 (int32_t)((int64_t)by.y * step / steps)});
}

typedef struct {
    const tw_figure *figure;
    tw_slab body;
    tw_segment segment;
    tw_step_numbers *steps;
} tracer;

typedef struct {
    int32_t step;
    tw_rect box;
    bool overlaps;
} sample;

static sample sample_at(const tracer *t, int32_t step) {
    tw_slab body = tw_slab_move(t->body, tw_segment_point(t->segment, step));
    return (sample){step, body.box, tw_figure_meet(t->figure, body) != TW_APART};
}

/* Between two samples the body is always within the union of their boxes, and always covers their
 * intersection. */
static bool is_steady(const tracer *t, sample a, sample b) {
    if (a.overlaps != b.overlaps) return false;
    if (a.overlaps && !t->figure->corners.count) return true; /* Slabs are convex. */
    tw_slab both = {tw_rect_union(a.box, b.box), t->body.radius};
    tw_meeting meeting = tw_figure_meet(t->figure, both);
    if (meeting != TW_ASTRIDE) return true;
    return a.overlaps &&
           tw_figure_meet(t->figure, (tw_slab){tw_rect_intersect(a.box, b.box), 0}) != TW_APART;
}

static void trace_between(const tracer *t, sample a, sample b) {
    if (b.step - a.step <= 1) {
        if (a.overlaps != b.overlaps) tw_vec_push(t->steps, b.step);
    } else if (!is_steady(t, a, b)) {
        sample middle = sample_at(t, a.step + (b.step - a.step) / 2);
        trace_between(t, a, middle);
        trace_between(t, middle, b);
    }
}

bool tw_figure_trace(const tw_figure *figure, tw_slab body, tw_segment segment,
                     tw_step_numbers *steps) {
    tracer t = {figure, body, segment, steps};
    sample start = sample_at(&t, 0);
    steps->count = 0;
    trace_between(&t, start, sample_at(&t, tw_segment_steps(segment)));
    return start.overlaps;
}
