#include "path/ways/legs.h"

enum {
    /* In steps from anchor to anchor. */
    AIM_STEPS = 128,
    LEG_STEPS = 96,
    GREEDY_STEPS = 32, /* A leg that is shorter than this is searched in full. */
};

/* A note holds the effort so far, then a flag, then the direction of the last step. */
enum { DIRECTION_MASK = TW_DIRECTIONS - 1, EXPANDED = TW_DIRECTIONS, EFFORT_SHIFT = 4 };

/* A leg's notes on one tract. */
struct tw_plot {
    tw_tract *tract;
    uint64_t notes[TW_TRACT_NODES];
};

typedef struct {
    tw_legs *legs;
    tw_way_atlas *atlas;
    tw_way_permit permit;
    uint64_t serial;
    const tw_sketch_note *stages;
    size_t first, stop, last; /* It ends on coming to a stage from `stop` to `last`, or its aim. */
    tw_point aim;
    uint64_t cost; /* Of a cell, for estimates. */
} leg;

void tw_legs_clear(tw_legs *legs) {
    tw_vec_clear(&legs->plots);
}

static void open_tract(leg *l, tw_tract *tract) {
    if (tract->opened == l->serial) return;
    __auto_type plots = &l->legs->plots;
    tw_vec_reserve(plots, plots->count + 1);
    tract->opened = l->serial;
    tract->plot = (uint32_t)plots->count++;
    struct tw_plot *plot = &plots->items[tract->plot];
    plot->tract = tract;
    for (size_t i = 0; i < TW_TRACT_NODES; i++) plot->notes[i] = UINT64_MAX << EFFORT_SHIFT;
}

static void open_stages(leg *l) {
    l->legs->plots.count = 0;
    for (size_t i = l->first; i <= l->last; i++) {
        tw_tract *tract = l->stages[i].region->tract;
        tw_way_atlas_link(l->atlas, tract);
        open_tract(l, tract);
        TW_EACH (region, &tract->regions)
            TW_EACH (link, &region->links) open_tract(l, link->to->tract);
    }
}

/* Chooses the stages, aim and cost of the leg that begins at stage `first`. Cells are reckoned to
 * cost what those of the sketch do on average: a little too much, which keeps the search narrow. */
static void plan(leg *l, size_t stage_count, tw_point end) {
    const uint64_t step = TW_EFFORT_TILE / TW_COST_PLAIN;
    uint64_t distance = 0;
    l->stop = l->first + 1;
    for (l->last = l->first; l->last + 1 < stage_count && distance < AIM_STEPS * step; l->last++) {
        if (distance < LEG_STEPS * step) l->stop = l->last + 1;
        distance += tw_way_atlas_distance(l->atlas, l->stages[l->last].region->anchor,
                                          l->stages[l->last + 1].region->anchor);
    }
    l->aim = l->stages[l->last].region->anchor;
    uint64_t effort = l->stages[l->last].effort - l->stages[l->first].effort;
    l->cost = l->atlas->costs.least + 1;
    if (distance >= GREEDY_STEPS * step) l->cost = TW_MAX(l->cost, effort / distance);
    if (l->last + 1 < stage_count) return;
    l->aim = end;
    l->stop = stage_count;
}

static uint64_t *note_of(const leg *l, const tw_tract *tract, tw_point node) {
    return &l->legs->plots.items[tract->plot].notes[tw_tract_index(node)];
}

static inline __attribute__((always_inline)) void reach(leg *l, struct tw_plot *plot, tw_point node,
                                                        uint64_t effort, int direction) {
    uint64_t *note = &plot->notes[tw_tract_index(node)];
    if (effort >= *note >> EFFORT_SHIFT || *note & EXPANDED) return;
    *note = effort << EFFORT_SHIFT | (uint64_t)direction;
    tw_heap_push(&l->atlas->heap, effort + tw_way_atlas_distance(l->atlas, node, l->aim) * l->cost,
                 plot->tract->plot * TW_TRACT_NODES + tw_tract_index(node));
}

/* The plot that holds a node next to this one's, if the leg may go there. */
static struct tw_plot *plot_beyond(const leg *l, const struct tw_plot *plot, tw_point from,
                                   tw_point node) {
    const tw_tract *tract = tw_tract_around(plot->tract, node);
    if (!tract || tract->opened != l->serial) return NULL;
    if (tract->has_pass &&
        !tw_way_atlas_admits(l->atlas, from, tw_tract_region(tract, node), l->permit))
        return NULL;
    return &l->legs->plots.items[tract->plot];
}

static void expand(leg *l, struct tw_plot *plot, tw_point node) {
    uint32_t index = tw_tract_index(node);
    tw_spot spot = plot->tract->spots[index];
    uint64_t effort = plot->notes[index] >> EFFORT_SHIFT;
    bool inner = !tw_tract_ways_out(index) && !plot->tract->has_pass;
    l->legs->expanded++;
#pragma GCC unroll 8
    for (int d = 0; d < TW_DIRECTIONS; d++) {
        if (!(spot.exits >> d & 1)) continue;
        tw_point next = tw_point_add(node, tw_direction_step(d));
        struct tw_plot *other = inner ? plot : plot_beyond(l, plot, node, next);
        if (!other) continue;
        tw_spot there = other->tract->spots[tw_tract_index(next)];
        reach(l, other, next, effort + tw_way_atlas_effort(l->atlas, d, spot, there), d);
    }
}

/* Appends the strides that led from the end of `way` to `node`. */
static void trace(const leg *l, const tw_tract *tract, tw_point node, tw_way_strides *way) {
    size_t first = way->count;
    for (uint64_t note = *note_of(l, tract, node), before; note >> EFFORT_SHIFT; note = before) {
        tw_point back = tw_point_subtract(node, tw_direction_step(note & DIRECTION_MASK));
        tract = tw_tract_around(tract, back);
        before = *note_of(l, tract, back);
        tw_vec_push(way, (tw_way_stride){
                             node, (uint32_t)((note >> EFFORT_SHIFT) - (before >> EFFORT_SHIFT))});
        node = back;
    }
    for (size_t last = way->count - 1; first < last; first++, last--) {
        tw_way_stride swapped = way->items[first];
        way->items[first] = way->items[last];
        way->items[last] = swapped;
    }
}

/* The stage that a leg has come to, if it may stop there; otherwise 0. */
static size_t stop_at(const leg *l, const tw_region *region) {
    for (size_t i = l->stop; i <= l->last; i++)
        if (l->stages[i].region == region) return i;
    return 0;
}

/* Returns the stage at which the next leg begins. The stages are joined, so the heap lasts. */
static size_t walk(leg *l, tw_way_strides *way) {
    tw_point from = way->items[way->count - 1].node;
    l->atlas->heap.count = 0;
    reach(l, &l->legs->plots.items[l->stages[l->first].region->tract->plot], from, 0, 0);
    for (;;) {
        uint32_t id = tw_heap_pop(&l->atlas->heap), index = id % TW_TRACT_NODES;
        struct tw_plot *plot = &l->legs->plots.items[id / TW_TRACT_NODES];
        if (plot->notes[index] & EXPANDED) continue;
        plot->notes[index] |= EXPANDED;
        tw_point node = tw_tract_node(plot->tract, index);
        size_t stage = stop_at(l, tw_tract_region(plot->tract, node));
        if (stage || tw_point_equal(node, l->aim)) {
            trace(l, plot->tract, node, way);
            return stage;
        }
        expand(l, plot, node);
    }
}

bool tw_legs_walk(tw_legs *legs, tw_way_atlas *atlas, const tw_sketch *sketch, tw_point end,
                  tw_way_permit permit, uint32_t limit, tw_way_strides *way) {
    leg l = {legs, atlas, permit, .stages = sketch->stages.items};
    legs->expanded = 0;
    do {
        if (legs->expanded > limit) return false;
        l.serial = ++atlas->serial;
        plan(&l, sketch->stages.count, end);
        open_stages(&l);
        l.first = walk(&l, way);
    } while (l.first);
    return true;
}
