#include "path/jumps.h"

#include "motion/gaits.h"
#include "path/scan.h"

enum {
    MAX_EDITS = 8,
    /* An arrival is the index of a corner times this, plus the direction that it was come to in. */
    ARRIVALS = 16,
    /* Each of these takes about as long as expanding a node. */
    JUMPS_PER_WORK = 4,
    SCANNED_NODES_PER_WORK = 512,
    MANY_CORNERS = 1 << 14,
    MAPPED_BYTES = 32 << 20, /* glibc grows a block of this size without copying it. */
};

/* A node that a jump has landed on, with what the last search to come there found. */
typedef struct {
    tw_point node;
    uint64_t search;
    tw_length so_far;
    uint32_t parent;
    uint32_t fans[TW_DIRECTIONS]; /* Indexes, or 0 for none. */
} corner;

/* The jumps from a corner, for a path that came to it in one direction. */
typedef struct {
    uint32_t first, count;
    tw_rect seen; /* Empty until it is scanned. */
} fan;

typedef struct {
    uint32_t arrival;
    uint16_t slanted, straight;
} jump;

struct tw_jumps {
    tw_scan scan;
    TW_VEC(corner) corners;
    TW_VEC(fan) fans; /* The first is that of the latest start. */
    TW_VEC(jump) jumps;
    tw_rect edits[MAX_EDITS]; /* Since the last search, so that many cost one pass. */
    size_t edit_count;
};

tw_jumps *tw_jumps_create(tw_graph *graph, int32_t reach) {
    tw_jumps *jumps = tw_alloc(1, sizeof *jumps);
    jumps->scan = (tw_scan){.graph = graph, .reach = reach};
    tw_vec_extend(&jumps->fans, 1);
    return jumps;
}

void tw_jumps_destroy(tw_jumps *jumps) {
    if (!jumps) return;
    tw_vec_clear(&jumps->scan.landings);
    tw_vec_clear(&jumps->corners);
    tw_vec_clear(&jumps->fans);
    tw_vec_clear(&jumps->jumps);
    free(jumps);
}

void tw_jumps_forget_all(tw_jumps *jumps) {
    size_t cursor = 0;
    for (tw_sector *sector; (sector = tw_table_next(&jumps->scan.graph->sectors, &cursor));)
        if (sector->corners) memset(sector->corners, 0, TW_SECTOR_NODES * sizeof *sector->corners);
    tw_vec_clear(&jumps->corners);
    tw_vec_clear(&jumps->fans);
    tw_vec_clear(&jumps->jumps);
    tw_vec_extend(&jumps->fans, 1);
}

size_t tw_jumps_size_bytes(const tw_jumps *jumps) {
    return jumps->corners.count * sizeof(corner) + jumps->fans.count * sizeof(fan) +
           jumps->jumps.count * sizeof(jump);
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

static inline __attribute__((always_inline)) jump jump_to(tw_jumps *jumps, tw_landing landing) {
    tw_sector *sector = tw_graph_sector(jumps->scan.graph, landing.node);
    if (!sector->corners) sector->corners = tw_alloc(TW_SECTOR_NODES, sizeof *sector->corners);
    uint32_t *number = &sector->corners[tw_sector_index(landing.node)];
    if (!*number) {
        tw_vec_push(&jumps->corners, (corner){landing.node});
        *number = (uint32_t)jumps->corners.count;
    }
    return (jump){(*number - 1) * ARRIVALS + (uint32_t)landing.direction, landing.slanted,
                  landing.straight};
}

static void scan_fan(tw_jumps *jumps, fan *which, tw_point node, int direction) {
    tw_scan *scan = &jumps->scan;
    tw_scan_from(scan, node, direction);
    which->first = (uint32_t)jumps->jumps.count;
    which->count = (uint32_t)scan->landings.count;
    which->seen = scan->seen;
    tw_vec_reserve(&jumps->jumps, jumps->jumps.count + which->count);
    TW_EACH (landing, &scan->landings)
        jumps->jumps.items[jumps->jumps.count++] = jump_to(jumps, *landing);
}

/* Up to date. A start is seldom used twice, so its jumps last only until the next scan. */
static const fan *fan_of(tw_jumps *jumps, corner *at, int direction) {
    if (direction == TW_SCAN_ALL_ROUND) {
        scan_fan(jumps, jumps->fans.items, at->node, direction);
        jumps->jumps.count = jumps->fans.items->first;
        return jumps->fans.items;
    }
    if (!at->fans[direction]) {
        at->fans[direction] = (uint32_t)jumps->fans.count;
        tw_vec_push(&jumps->fans, (fan){0});
    }
    fan *found = &jumps->fans.items[at->fans[direction]];
    if (tw_rect_is_empty(found->seen)) scan_fan(jumps, found, at->node, direction);
    return found;
}

static inline __attribute__((always_inline)) void
land(tw_jumps *jumps, tw_search *search, jump taken, uint32_t parent, tw_length before) {
    corner *there = &jumps->corners.items[taken.arrival / ARRIVALS];
    const tw_length *lengths = search->graph->lattice.lengths; /* All diagonals are alike. */
    tw_length so_far = before + taken.slanted * lengths[1] +
                       taken.straight * lengths[taken.arrival % TW_DIRECTIONS];
    if (there->search == search->serial && so_far >= there->so_far) return;
    there->search = search->serial;
    there->so_far = so_far;
    there->parent = parent;
    __builtin_prefetch(&jumps->fans.items[there->fans[taken.arrival % TW_DIRECTIONS]]);
    tw_queue_push(search->queue, so_far + tw_search_estimate(search, there->node), so_far,
                  taken.arrival);
}

static void expand(tw_jumps *jumps, tw_search *search, tw_point node, tw_queue_item item) {
    uint32_t parent = item.id / ARRIVALS;
    int direction = (int)(item.id % ARRIVALS);
    fan from = *fan_of(jumps, &jumps->corners.items[parent], direction);
    search->work += from.count / JUMPS_PER_WORK;
    for (uint32_t i = from.first; i < from.first + from.count; i++)
        land(jumps, search, jumps->jumps.items[i], parent, item.so_far);
    if (tw_rect_overlaps(from.seen, search->goal.nodes)) {
        tw_scan_for_goal(&jumps->scan, node, direction, search);
        TW_EACH (landing, &jumps->scan.landings)
            land(jumps, search, jump_to(jumps, *landing), parent, item.so_far);
    }
    if (direction == TW_SCAN_ALL_ROUND)
        search->work += (uint32_t)(tw_rect_area(from.seen) / SCANNED_NODES_PER_WORK);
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

/* To copy these as they grow would hold up a tick, and room that is never touched costs nothing. */
static void reserve_room(tw_jumps *jumps) {
    tw_vec_reserve(&jumps->corners, MAPPED_BYTES / sizeof(corner) + 1);
    tw_vec_reserve(&jumps->fans, MAPPED_BYTES / sizeof(fan) + 1);
    tw_vec_reserve(&jumps->jumps, MAPPED_BYTES / sizeof(jump) + 1);
}

void tw_jumps_search(tw_jumps *jumps, tw_search *search, tw_points *trail) {
    if (jumps->corners.count > MANY_CORNERS) reserve_room(jumps);
    apply_edits(jumps);
    tw_queue_start(search->queue, tw_search_estimate(search, search->start),
                   2 * (tw_length)jumps->scan.reach * search->graph->lattice.lengths[1]);
    jump start = jump_to(jumps, (tw_landing){search->start, TW_SCAN_ALL_ROUND});
    land(jumps, search, start, start.arrival / ARRIVALS, 0);

    for (tw_queue_item item;
         !search->gave_up && tw_queue_pop(search->queue, search->bound, &item);) {
        uint32_t index = item.id / ARRIVALS;
        const corner *here = &jumps->corners.items[index];
        if (item.so_far != here->so_far) continue;
        if (tw_search_visit(search, here->node, index, item.so_far))
            expand(jumps, search, here->node, item);
    }
    trace(jumps, search->best, start.arrival / ARRIVALS, trail);
}
