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
static int32_t run_length(tw_graph *graph, tw_point from, int direction, int32_t reach) {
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

/* How many steps it is to the first goal on a run of `steps`; 0 if there is none. */
static int32_t steps_to_goal(const tw_search *search, tw_point from, int direction, int32_t steps) {
    tw_rect run = tw_rect_union(tw_rect_at(ahead(from, direction, 1)),
                                tw_rect_at(ahead(from, direction, steps)));
    tw_rect shared = tw_rect_intersect(run, search->goal.nodes);
    if (tw_rect_is_empty(shared)) return 0;
    tw_point gap = tw_point_subtract(tw_rect_nearest(shared, from), from);
    int32_t first = tw_abs(gap.x + gap.y), end = first + (int32_t)tw_rect_area(shared);
    for (int32_t i = first; i < end; i++)
        if (tw_search_is_goal(search, ahead(from, direction, i))) return i;
    return 0;
}

static void scan_straight(tw_scan *scan, tw_point from, int direction, int32_t reach,
                          tw_length so_far) {
    int32_t steps = run_length(scan->graph, from, direction, reach);
    int32_t to_goal = scan->search ? steps_to_goal(scan->search, from, direction, steps) : 0;
    if (to_goal) steps = to_goal;
    tw_point end = ahead(from, direction, steps);
    see(scan, end);
    uint32_t exits = tw_graph_exits(scan->graph, end);
    if (to_goal || exits >> direction & 1 || tw_exits_pass_corner(exits, direction, 1) ||
        tw_exits_pass_corner(exits, direction, -1))
        tw_vec_push(
            &scan->landings,
            (tw_landing){end, direction,
                         so_far + (tw_length)steps * scan->graph->lattice.lengths[direction]});
}

static void scan_diagonal(tw_scan *scan, tw_point node, int direction) {
    tw_length so_far = 0;
    for (int32_t reach = scan->reach - 1;; reach--) {
        node = ahead(node, direction, 1);
        so_far += scan->graph->lattice.lengths[direction];
        see(scan, node);
        if (!reach || (scan->search && tw_search_is_goal(scan->search, node))) {
            tw_vec_push(&scan->landings, (tw_landing){node, direction, so_far});
            return;
        }
        uint32_t exits = tw_graph_exits(scan->graph, node);
        for (int side = -1; side <= 1; side += 2) {
            int branch = tw_direction_turn(direction, side);
            if (exits >> branch & 1) scan_straight(scan, node, branch, reach, so_far);
        }
        if (!(exits >> direction & 1)) return;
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
    for (; ways; ways &= ways - 1) {
        int way = __builtin_ctz(ways);
        if (way % 2)
            scan_diagonal(scan, node, way);
        else
            scan_straight(scan, node, way, scan->reach, 0);
    }
}
