/* What the two ways of searching have in common. Both are A*, and find paths of the same length. */
#pragma once
#include "path/graph.h"
#include "path/queue.h"

#define TW_LENGTH_NONE UINT64_MAX

enum { TW_SEARCH_FREE_SECTORS = 4 }; /* Those around a body are nearly always built. */

typedef TW_VEC(tw_point) tw_points;

/* Any node within a distance of a point; and one more, wherever it is. */
typedef struct {
    tw_point node, position;
    int32_t within_units;
    tw_rect nodes; /* Around them all. */
} tw_goal;

/* Steps that can be taken only one way. If zeroed, there are none. */
typedef struct {
    tw_rect nodes; /* Around all that they start from. */
    uint32_t (*open)(void *context, tw_point node, uint32_t exits); /* Those that are left. */
    void *context;
} tw_turnstiles;

typedef struct {
    tw_graph *graph;
    tw_queue *queue;
    uint64_t serial; /* Differs from that of every search before it, and from 0. */
    tw_point start;
    tw_goal goal;
    tw_turnstiles turnstiles;             /* Jumps know nothing of these. */
    tw_length least_steps[TW_DIRECTIONS]; /* On the cheapest terrain. */
    tw_length slack;                      /* The farthest that a goal is from `goal.node`. */
    uint32_t work, work_limit;
    uint32_t sector_work, sectors; /* The charge for entering a sector, and how many it has. */

    /* The node that it has expanded, or the goal that it has met, that is nearest to the goal. */
    uint32_t best;
    tw_length best_left, best_length;
    tw_length bound; /* The length to `best` if that is a goal, and else TW_LENGTH_NONE. */
    bool gave_up;
} tw_search;

static inline bool tw_search_is_goal(const tw_search *search, tw_point node) {
    const tw_goal *goal = &search->goal;
    return tw_rect_contains(goal->nodes, node) &&
           (tw_point_equal(node, goal->node) ||
            tw_point_is_within(tw_lattice_position(&search->graph->lattice, node), goal->position,
                               goal->within_units));
}

/* No way from `node` to a goal is shorter than this. */
static inline tw_length tw_search_estimate(const tw_search *search, tw_point node) {
    tw_length left = tw_lattice_distance(search->least_steps, node, search->goal.node);
    return left > search->slack ? left - search->slack : 0;
}

/* Takes note of a node that has come out of the queue, and says whether to expand it. */
static inline bool tw_search_visit(tw_search *search, tw_point node, uint32_t id,
                                   tw_length so_far) {
    tw_length left = tw_search_estimate(search, node);
    if (so_far + left >= search->bound) return false;
    bool is_goal = !left && tw_search_is_goal(search, node);
    if (is_goal || (left < search->best_left && search->bound == TW_LENGTH_NONE)) {
        search->best = id;
        search->best_left = left;
        search->best_length = so_far;
    }
    if (is_goal) search->bound = so_far;
    search->gave_up = !is_goal && ++search->work > search->work_limit;
    return !is_goal && !search->gave_up;
}
