#include "path/scan.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { LAST = TW_SECTOR_SIDE - 1 };

static tw_point ahead(tw_point node, int direction, int32_t steps) {
    return tw_point_add(node, tw_point_scale(tw_direction_step(direction), steps));
}

/* A scan under way. It is apart from tw_scan so that it can stay in registers. */
typedef struct {
    tw_graph *graph;
    int32_t reach;
    tw_landing *next;
    tw_rect seen;
} rays;

/* For a node that has been reached by going in `direction` from one that was seen. */
ALWAYS_INLINE void see(rays *r, tw_point node, int direction) {
    tw_point step = tw_direction_step(direction);
    if (step.x < 0) r->seen.left = tw_min(r->seen.left, node.x);
    if (step.y < 0) r->seen.top = tw_min(r->seen.top, node.y);
    if (step.x > 0) r->seen.right = tw_max(r->seen.right, node.x + 1);
    if (step.y > 0) r->seen.bottom = tw_max(r->seen.bottom, node.y + 1);
}

/* How many steps a straight run takes before it must stop; at most `reach`. The sector is that of
 * `from`, and becomes that of the end. */
ALWAYS_INLINE int32_t run_length(tw_graph *graph, const tw_sector **sector, tw_point from,
                                 int direction, int32_t reach) {
    bool vertical = direction & 2;
    int32_t line = (vertical ? from.x : from.y) & LAST;
    int32_t along = ((vertical ? from.y : from.x) & LAST) ^ (direction & 4 ? LAST : 0);
    uint32_t stops = (*sector)->stops[direction / 2][line] >> along >> 1;
    int32_t steps = 1;
    for (int32_t next = TW_SECTOR_SIDE - along; !stops; next += TW_SECTOR_SIDE) {
        if (next > reach) return reach;
        steps = next;
        *sector = tw_graph_sector(graph, ahead(from, direction, steps));
        stops = (*sector)->stops[direction / 2][line];
    }
    return tw_min(steps + __builtin_ctz(stops), reach);
}

ALWAYS_INLINE void scan_straight(rays *r, const tw_sector *sector, tw_point from, int direction,
                                 int32_t slanted) {
    int32_t steps = run_length(r->graph, &sector, from, direction, r->reach - slanted);
    tw_point end = ahead(from, direction, steps);
    see(r, end, direction);
    uint32_t exits = sector->exits[tw_sector_index(end)];
    /* Whether it lands cannot be foretold, so this takes no branch. */
    *r->next = (tw_landing){end, direction, (uint16_t)slanted, (uint16_t)steps};
    r->next += (exits >> direction & 1) | tw_exits_pass_corner(exits, direction, 1) |
               tw_exits_pass_corner(exits, direction, -1);
}

ALWAYS_INLINE void scan_diagonal(rays *r, tw_point node, int direction) {
    int left = tw_direction_turn(direction, -1), right = tw_direction_turn(direction, 1);
    for (int32_t steps = 1;; steps++) {
        node = ahead(node, direction, 1);
        if (steps == r->reach) {
            *r->next++ = (tw_landing){node, direction, (uint16_t)steps};
            break;
        }
        const tw_sector *sector = tw_graph_sector(r->graph, node);
        uint32_t exits = sector->exits[tw_sector_index(node)];
        if (exits >> left & 1) scan_straight(r, sector, node, left, steps);
        if (exits >> right & 1) scan_straight(r, sector, node, right, steps);
        if (!(exits >> direction & 1)) break;
    }
    see(r, node, direction);
}

static void land(tw_scan *scan, tw_point node, int direction, int32_t slanted, int32_t straight) {
    tw_vec_push(&scan->landings,
                (tw_landing){node, direction, (uint16_t)slanted, (uint16_t)straight});
}

/* The part of `nodes` that a ray from `from` can come to, with any branches that it has. */
static tw_rect part_ahead(tw_rect nodes, tw_point from, int direction, int32_t reach) {
    return tw_rect_intersect(nodes, tw_rect_union(tw_rect_at(ahead(from, direction, 1)),
                                                  tw_rect_at(ahead(from, direction, reach))));
}

static void seek_straight(tw_scan *scan, const tw_search *search, tw_point from, int direction,
                          int32_t slanted) {
    tw_rect part = part_ahead(search->goal.nodes, from, direction, scan->reach - slanted);
    if (tw_rect_is_empty(part)) return;
    tw_point gap = tw_point_subtract(tw_rect_nearest(part, from), from);
    int32_t steps = tw_abs(gap.x + gap.y);
    const tw_sector *sector = tw_graph_sector(scan->graph, from);
    int32_t last =
        run_length(scan->graph, &sector, from, direction, steps + (int32_t)tw_rect_area(part) - 1);
    while (steps <= last && !tw_search_is_goal(search, ahead(from, direction, steps))) steps++;
    if (steps <= last) land(scan, ahead(from, direction, steps), direction, slanted, steps);
}

static void seek_diagonal(tw_scan *scan, const tw_search *search, tw_point node, int direction) {
    tw_rect part = part_ahead(search->goal.nodes, node, direction, scan->reach);
    if (tw_rect_is_empty(part)) return;
    tw_point gap = tw_point_subtract(tw_rect_nearest(part, node), node);
    int32_t first = tw_min(tw_abs(gap.x), tw_abs(gap.y));
    int32_t last =
        tw_min(tw_abs(gap.x) + tw_rect_width(part), tw_abs(gap.y) + tw_rect_height(part)) - 1;
    for (int32_t steps = 1; steps <= last && tw_graph_exits(scan->graph, node) >> direction & 1;
         steps++) {
        node = ahead(node, direction, 1);
        if (steps < first) continue;
        if (tw_search_is_goal(search, node)) {
            land(scan, node, direction, steps, 0);
            return;
        }
        for (int side = -1; side <= 1 && steps < scan->reach; side += 2) {
            int branch = tw_direction_turn(direction, side);
            if (tw_graph_exits(scan->graph, node) >> branch & 1)
                seek_straight(scan, search, node, branch, steps);
        }
    }
}

/* The directions in which a shortest path may go on. */
static uint32_t ways_on(uint32_t exits, int direction) {
    if (direction == TW_SCAN_ALL_ROUND) return exits;
    uint32_t ways = 1U << direction;
    for (int side = -1; side <= 1; side += 2) {
        uint32_t half_turn = 1U << tw_direction_turn(direction, side);
        if (direction % 2)
            ways |= half_turn;
        else if (tw_exits_pass_corner(exits, direction, side))
            ways |= half_turn | 1U << tw_direction_turn(direction, 2 * side);
    }
    return ways & exits;
}

void tw_scan_from(tw_scan *scan, tw_point node, int direction) {
    /* Four diagonals may land twice at each step but their last. */
    tw_vec_reserve(&scan->landings, TW_DIRECTIONS * (size_t)scan->reach + 1);
    rays r = {scan->graph, scan->reach, scan->landings.items, tw_rect_at(node)};
    const tw_sector *sector = tw_graph_sector(scan->graph, node);
    uint32_t ways = ways_on(sector->exits[tw_sector_index(node)], direction);
    /* Unrolled, so that each direction gets code of its own with no tests of which it is. */
#pragma GCC unroll 8
    for (int way = 0; way < TW_DIRECTIONS; way++) {
        if (!(ways >> way & 1)) continue;
        if (way % 2)
            scan_diagonal(&r, node, way);
        else
            scan_straight(&r, sector, node, way, 0);
    }
    scan->landings.count = (size_t)(r.next - scan->landings.items);
    scan->seen = r.seen;
}

void tw_scan_for_goal(tw_scan *scan, tw_point node, int direction, const tw_search *search) {
    scan->landings.count = 0;
    uint32_t ways = ways_on(tw_graph_exits(scan->graph, node), direction);
    for (; ways; ways &= ways - 1) {
        int way = __builtin_ctz(ways);
        if (way % 2)
            seek_diagonal(scan, search, node, way);
        else
            seek_straight(scan, search, node, way, 0);
    }
}
