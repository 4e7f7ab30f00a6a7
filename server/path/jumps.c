#include "path/jumps.h"

#include "motion/gaits.h"
#include "path/scan.h"

enum {
    MAX_EDITS = 8,
    /* Each of these takes about as long as expanding a node. */
    JUMPS_PER_WORK = 4,
    SCANNED_NODES_PER_WORK = 512,
};

/* A node that a jump has landed on, with what the last search to come there found. */
typedef struct {
    tw_point node;
    uint64_t search;
    tw_length so_far;
    uint32_t parent;
} corner;

/* The jumps from a corner, for a path that came to it in one direction. */
typedef struct {
    uint32_t corner;
    uint32_t first, count;
    int direction;
    tw_rect seen; /* Empty until it is scanned. */
} fan;

typedef struct {
    tw_length length;
    uint32_t corner, fan;
} jump;

struct tw_jumps {
    tw_scan scan;
    TW_VEC(corner) corners;
    TW_VEC(fan) fans;
    TW_VEC(jump) jumps;
    tw_table corner_at, fan_of; /* Each gives an index plus one. */
    tw_rect edits[MAX_EDITS];   /* Since the last search, so that many cost one pass. */
    size_t edit_count;
};

tw_jumps *tw_jumps_create(tw_graph *graph, int32_t reach) {
    tw_jumps *jumps = tw_alloc(1, sizeof *jumps);
    jumps->scan = (tw_scan){.graph = graph, .reach = reach};
    return jumps;
}

void tw_jumps_destroy(tw_jumps *jumps) {
    if (!jumps) return;
    tw_vec_clear(&jumps->scan.landings);
    tw_vec_clear(&jumps->corners);
    tw_vec_clear(&jumps->fans);
    tw_vec_clear(&jumps->jumps);
    tw_table_clear(&jumps->corner_at);
    tw_table_clear(&jumps->fan_of);
    free(jumps);
}

size_t tw_jumps_size_bytes(const tw_jumps *jumps) {
    return jumps->corners.capacity * sizeof(corner) + jumps->fans.capacity * sizeof(fan) +
           jumps->jumps.capacity * sizeof(jump) +
           (jumps->corner_at.capacity + jumps->fan_of.capacity) * sizeof(struct tw_table_row);
}

void tw_jumps_forget(tw_jumps *jumps, tw_rect nodes) {
    if (jumps->edit_count == MAX_EDITS)
        nodes = tw_rect_union(nodes, jumps->edits[--jumps->edit_count]);
    jumps->edits[jumps->edit_count++] = nodes;
}

static void apply_edits(tw_jumps *jumps) {
    for (; jumps->edit_count; jumps->edit_count--) {
        tw_rect edit = jumps->edits[jumps->edit_count - 1];
        TW_EACH (each, &jumps->fans)
            if (tw_rect_overlaps(each->seen, edit)) each->seen = (tw_rect){0};
    }
}

static jump jump_to(tw_jumps *jumps, tw_landing landing) {
    uint64_t key = tw_table_key(landing.node.x, landing.node.y);
    uint32_t corner_number = tw_table_get_number(&jumps->corner_at, key);
    if (!corner_number) {
        tw_vec_push(&jumps->corners, (corner){landing.node});
        tw_table_put_number(&jumps->corner_at, key, corner_number = (uint32_t)jumps->corners.count);
    }
    key = tw_table_key((int32_t)corner_number, landing.direction);
    uint32_t fan_number = tw_table_get_number(&jumps->fan_of, key);
    if (!fan_number) {
        tw_vec_push(&jumps->fans, (fan){corner_number - 1, .direction = landing.direction});
        tw_table_put_number(&jumps->fan_of, key, fan_number = (uint32_t)jumps->fans.count);
    }
    return (jump){landing.length, corner_number - 1, fan_number - 1};
}

static void scan_fan(tw_jumps *jumps, uint32_t index, tw_point node) {
    tw_scan *scan = &jumps->scan;
    fan *which = &jumps->fans.items[index];
    tw_scan_from(scan, node, which->direction);
    which->first = (uint32_t)jumps->jumps.count;
    which->count = (uint32_t)scan->landings.count;
    which->seen = scan->seen;
    TW_EACH (landing, &scan->landings) tw_vec_push(&jumps->jumps, jump_to(jumps, *landing));
}

static inline void land(tw_jumps *jumps, tw_search *search, jump taken, uint32_t parent,
                        tw_length before) {
    corner *there = &jumps->corners.items[taken.corner];
    tw_length so_far = before + taken.length;
    if (there->search == search->serial && so_far >= there->so_far) return;
    *there = (corner){there->node, search->serial, so_far, parent};
    tw_queue_push(search->queue, so_far + tw_search_estimate(search, there->node), so_far,
                  taken.fan);
}

static void expand(tw_jumps *jumps, tw_search *search, tw_point node, tw_queue_item item) {
    if (tw_rect_is_empty(jumps->fans.items[item.id].seen)) scan_fan(jumps, item.id, node);
    fan from = jumps->fans.items[item.id];
    search->work += from.count / JUMPS_PER_WORK;
    for (uint32_t i = from.first; i < from.first + from.count; i++)
        land(jumps, search, jumps->jumps.items[i], from.corner, item.so_far);
    if (tw_rect_overlaps(from.seen, search->goal.nodes)) {
        tw_scan_for_goal(&jumps->scan, node, from.direction, search);
        TW_EACH (landing, &jumps->scan.landings)
            land(jumps, search, jump_to(jumps, *landing), from.corner, item.so_far);
    }
    if (from.direction == TW_SCAN_ALL_ROUND) { /* A start is seldom used twice. */
        search->work += (uint32_t)(tw_rect_area(from.seen) / SCANNED_NODES_PER_WORK);
        jumps->fans.items[item.id].seen = (tw_rect){0};
        jumps->jumps.count = from.first;
    }
}

static void trace(const tw_jumps *jumps, uint32_t last, uint32_t start, tw_points *trail) {
    const corner *corners = jumps->corners.items;
    for (uint32_t at = last; at != start; at = corners[at].parent) {
        tw_point from = corners[corners[at].parent].node;
        tw_point by = tw_point_subtract(corners[at].node, from);
        int32_t slant = tw_min(tw_abs(by.x), tw_abs(by.y));
        tw_vec_push(trail, corners[at].node);
        if (slant && tw_abs(by.x) != tw_abs(by.y))
            tw_vec_push(trail,
                        (tw_point){from.x + tw_sign(by.x) * slant, from.y + tw_sign(by.y) * slant});
    }
    tw_vec_push(trail, corners[start].node);
}

void tw_jumps_search(tw_jumps *jumps, tw_search *search, tw_points *trail) {
    apply_edits(jumps);
    tw_queue_start(search->queue, tw_search_estimate(search, search->start),
                   2 * (tw_length)jumps->scan.reach * search->graph->lattice.lengths[1]);
    jump start = jump_to(jumps, (tw_landing){search->start, TW_SCAN_ALL_ROUND});
    land(jumps, search, start, start.corner, 0);

    for (tw_queue_item item;
         !search->gave_up && tw_queue_pop(search->queue, search->bound, &item);) {
        uint32_t index = jumps->fans.items[item.id].corner;
        const corner *here = &jumps->corners.items[index];
        if (item.so_far != here->so_far) continue;
        if (tw_search_visit(search, here->node, index, item.so_far))
            expand(jumps, search, here->node, item);
    }
    trace(jumps, search->best, start.corner, trail);
}
