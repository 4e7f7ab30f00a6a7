#include "path/scan.h"

enum { LAST = TW_SECTOR_SIDE - 1 };

static tw_point ahead(tw_point node, int direction, int32_t steps) {
    return tw_point_add(node, tw_point_scale(tw_direction_step(direction), steps));
}

static void see(tw_scan *scan, tw_point node) {
    tw_rect *seen = &scan->seen;
    *seen = (tw_rect){tw_min(seen->left, node.x), tw_min(seen->top, node.y),
                      tw_max(seen->right, node.x + 1), tw_max(seen->bottom, node.y + 1)};
}

/* How many steps a straight run takes before it must stop; at most `reach`. */
static inline __attribute__((always_inline)) int32_t run_length(tw_graph *graph, tw_point from,
                                                                int direction, int32_t reach) {
    bool vertical = direction & 2;
    int32_t line = (vertical ? from.x : from.y) & LAST, mirror = direction & 4 ? LAST : 0;
    for (int32_t steps = 1; steps < reach;) {
        tw_point node = ahead(from, direction, steps);
        int32_t along = ((vertical ? node.y : node.x) & LAST) ^ mirror;
        uint32_t stops = tw_graph_sector(graph, node)->stops[direction / 2][line] >> along;
        if (stops) return tw_min(steps + __builtin_ctz(stops), reach);
        steps += TW_SECTOR_SIDE - along;
    }
    return reach;
}

static void land(tw_scan *scan, tw_point node, int direction, int32_t steps, tw_length before) {
    tw_length length = before + (tw_length)steps * scan->graph->lattice.lengths[direction];
    tw_vec_push(&scan->landings, (tw_landing){node, direction, length});
}

static inline __attribute__((always_inline)) void
scan_straight(tw_scan *scan, tw_point from, int direction, int32_t reach, tw_length so_far) {
    int32_t steps = run_length(scan->graph, from, direction, reach);
    tw_point end = ahead(from, direction, steps);
    see(scan, end);
    uint32_t exits = tw_graph_exits(scan->graph, end);
    if (exits >> direction & 1 || tw_exits_pass_corner(exits, direction, 1) ||
        tw_exits_pass_corner(exits, direction, -1))
        land(scan, end, direction, steps, so_far);
}

static inline __attribute__((always_inline)) void scan_diagonal(tw_scan *scan, tw_point node,
                                                                int direction) {
    int left = tw_direction_turn(direction, -1), right = tw_direction_turn(direction, 1);
    for (int32_t steps = 1;; steps++) {
        node = ahead(node, direction, 1);
        see(scan, node);
        if (steps == scan->reach) {
            land(scan, node, direction, steps, 0);
            return;
        }
        tw_length so_far = (tw_length)steps * scan->graph->lattice.lengths[direction];
        uint32_t exits = tw_graph_exits(scan->graph, node);
        if (exits >> left & 1) scan_straight(scan, node, left, scan->reach - steps, so_far);
        if (exits >> right & 1) scan_straight(scan, node, right, scan->reach - steps, so_far);
        if (!(exits >> direction & 1)) return;
    }
}

/* The part of `nodes` that a ray from `from` can come to, with any branches that it has. */
static tw_rect part_ahead(tw_rect nodes, tw_point from, int direction, int32_t reach) {
    return tw_rect_intersect(nodes, tw_rect_union(tw_rect_at(ahead(from, direction, 1)),
                                                  tw_rect_at(ahead(from, direction, reach))));
}

static void seek_straight(tw_scan *scan, const tw_search *search, tw_point from, int direction,
                          int32_t reach, tw_length so_far) {
    tw_rect part = part_ahead(search->goal.nodes, from, direction, reach);
    if (tw_rect_is_empty(part)) return;
    tw_point gap = tw_point_subtract(tw_rect_nearest(part, from), from);
    int32_t steps = tw_abs(gap.x + gap.y);
    int32_t last =
        run_length(scan->graph, from, direction, steps + (int32_t)tw_rect_area(part) - 1);
    while (steps <= last && !tw_search_is_goal(search, ahead(from, direction, steps))) steps++;
    if (steps <= last) land(scan, ahead(from, direction, steps), direction, steps, so_far);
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
                seek_straight(scan, search, node, branch, scan->reach - steps,
                              (tw_length)steps * scan->graph->lattice.lengths[direction]);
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
    scan->landings.count = 0;
    scan->seen = tw_rect_at(node);
    uint32_t ways = ways_on(tw_graph_exits(scan->graph, node), direction);
    /* Unrolled, so that each direction gets code of its own with no tests of which it is. */
#pragma GCC unroll 8
    for (int way = 0; way < TW_DIRECTIONS; way++) {
        if (!(ways >> way & 1)) continue;
        if (way % 2)
            scan_diagonal(scan, node, way);
        else
            scan_straight(scan, node, way, scan->reach, 0);
    }
}

void tw_scan_for_goal(tw_scan *scan, tw_point node, int direction, const tw_search *search) {
    scan->landings.count = 0;
    uint32_t ways = ways_on(tw_graph_exits(scan->graph, node), direction);
    for (; ways; ways &= ways - 1) {
        int way = __builtin_ctz(ways);
        if (way % 2)
            seek_diagonal(scan, search, node, way);
        else
            seek_straight(scan, search, node, way, scan->reach, 0);
    }
}
