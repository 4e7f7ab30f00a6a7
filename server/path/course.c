#include "path/course.h"

#include "motion/gaits.h"
#include "path/line.h"

enum {
    MAX_STRAIGHT_UNITS = 64 * TW_TILE_UNITS,
    ANY_TERRAIN_UNITS = 2 * TW_TILE_UNITS, /* There is no way round terrain this near. */
    ROUNDING_UNITS = 4,
    MAX_SHORTCUT_NODES = 32,
    PLAN_WORK = 32,     /* For all but the search. */
    DETOUR_WORK = 2048, /* For moving the walls of the second finder. */
};

void tw_course_clear(tw_course *course) {
    tw_vec_clear(&course->turns);
    *course = (tw_course){0};
}

static bool is_barred(const tw_barriers *barriers, tw_rect body, tw_rect box, tw_point by) {
    return barriers->bar && barriers->bar(barriers->context, body, box, by);
}

bool tw_chart_is_clear(tw_chart *chart, tw_rect box, tw_point by) {
    return tw_line_is_clear(&chart->walls, box, by) &&
           !is_barred(&chart->barriers, chart->barriers.body, box, by);
}

static bool can_walk(tw_chart *chart, tw_point size, tw_point from, tw_point to) {
    return tw_chart_is_clear(chart, tw_rect_around(from, size), tw_point_subtract(to, from));
}

static bool go_straight(tw_course *course, tw_chart *chart, const tw_body *body, tw_point goal,
                        int32_t short_units) {
    tw_point from = body->position, end = from;
    if (!tw_point_is_within(from, goal, short_units))
        end = tw_point_add(goal, tw_point_resize(tw_point_subtract(from, goal), short_units));
    if (!can_walk(chart, body->size, from, end) ||
        !(tw_point_is_within(from, end, ANY_TERRAIN_UNITS) ||
          tw_finder_is_cheapest(chart->finder, body->size, from, end)))
        return false;
    course->turns.count = 0;
    *course = (tw_course){course->turns, .target = end, .end = end};
    return true;
}

bool tw_course_go_straight(tw_course *course, tw_chart *chart, const tw_body *body, tw_point goal,
                           int32_t within_units) {
    if (chart->physics->gait != TW_GAIT_FREE ||
        !tw_point_is_within(body->position, goal, MAX_STRAIGHT_UNITS))
        return false;
    /* Aiming at the rim of the circle would leave it for ever just behind a goal that flees. But
     * the rim may be all that it can reach, as when the goal is in a wall. */
    int32_t rim_units = tw_max(within_units - ROUNDING_UNITS, 0);
    return go_straight(course, chart, body, goal, 0) ||
           (rim_units && go_straight(course, chart, body, goal, rim_units));
}

/* No search that has barriers as walls can start or end where this is true. */
static bool is_too_near_barrier(const tw_chart *chart, tw_point size, tw_point position) {
    tw_rect box = tw_rect_around(position, size);
    return is_barred(&chart->barriers, box, box, (tw_point){0});
}

/* The node nearest to a position, and then those around it, for `which` from -1. */
static tw_point node_near(const tw_lattice *lattice, tw_point position, int which) {
    tw_point home = tw_lattice_node_at(lattice, position);
    return which < 0 ? home : tw_point_add(home, tw_direction_step(which));
}

typedef enum { TO_NODE, FROM_NODE } walk;

/* Finds the nearest node that a body can walk straight to from `position`, or the other way, but
 * for choice one that is clear of barriers. */
static bool find_node(tw_chart *chart, const tw_lattice *lattice, tw_point size, tw_point position,
                      walk way, tw_point *out) {
    *out = tw_lattice_node_at(lattice, position);
    uint64_t best = UINT64_MAX;
    for (int d = -1; d < TW_DIRECTIONS && best; d++) {
        tw_point node = node_near(lattice, position, d);
        tw_point there = tw_lattice_position(lattice, node);
        uint64_t rank = d < 0 ? 0 : tw_distance_squared(position, there);
        if (is_too_near_barrier(chart, size, there)) rank += UINT64_MAX / 2;
        tw_point from = way == TO_NODE ? position : there, to = way == TO_NODE ? there : position;
        if (rank >= best || !can_walk(chart, size, from, to)) continue;
        best = rank;
        *out = node;
    }
    return best != UINT64_MAX;
}

/* Finds the node for a goal, and says whether the body can go on from there to the goal itself. By
 * then it will have left any barriers that it is in, unless the goal is in one too. */
static bool find_end(tw_chart *chart, const tw_lattice *lattice, tw_point size, tw_point goal,
                     tw_point *out) {
    tw_chart outside = *chart;
    outside.barriers.body = (tw_rect){0};
    return find_node(&outside, lattice, size, goal, TO_NODE, out) ||
           find_node(chart, lattice, size, goal, FROM_NODE, out);
}

static bool meets_barrier(const tw_barriers *barriers, const tw_lattice *lattice, tw_rect body,
                          const tw_path *path) {
    tw_rect box = body;
    for (size_t i = 1; i < path->node_count; i++) {
        tw_point by = tw_point_subtract(tw_lattice_position(lattice, path->nodes[i]),
                                        tw_lattice_position(lattice, path->nodes[i - 1]));
        if (is_barred(barriers, body, box, by)) return true;
        box = tw_rect_move(box, by);
    }
    return false;
}

/* A body that sets out from a node. */
typedef struct {
    const tw_barriers *barriers;
    const tw_lattice *lattice;
    tw_point size;
    tw_rect body;
} outset;

static uint32_t exits_left(void *context, tw_point node, uint32_t exits) {
    const outset *it = context;
    tw_point from = tw_lattice_position(it->lattice, node);
    for (int d = 0; d < TW_DIRECTIONS; d++) {
        tw_point to = tw_lattice_position(it->lattice, tw_point_add(node, tw_direction_step(d)));
        if (exits >> d & 1 && is_barred(it->barriers, it->body, tw_rect_around(from, it->size),
                                        tw_point_subtract(to, from)))
            exits ^= 1U << d;
    }
    return exits;
}

/* Counts the work of the path before too. */
static tw_path find_again(tw_finder *finder, tw_question question, const tw_path *before) {
    tw_path path = tw_finder_find(finder, &question);
    path.work += before->work;
    path.likely_work += before->likely_work;
    return path;
}

/* Each search knows more of the barriers than the last, and is slower. */
static tw_path search(tw_chart *chart, const tw_lattice *lattice, tw_question question,
                      tw_path path) {
    const tw_barriers *barriers = &chart->barriers;
    tw_rect body = tw_rect_around(tw_lattice_position(lattice, question.from), question.size);
    path = find_again(chart->finder, question, &path);
    if (!meets_barrier(barriers, lattice, body, &path)) return path;

    tw_finder *finder = barriers->finder(barriers->context, body);
    path.work += DETOUR_WORK;
    path = find_again(finder, question, &path);
    tw_rect left = barriers->around(barriers->context, body);
    if (tw_rect_is_empty(left) || !meets_barrier(barriers, lattice, body, &path)) return path;

    left = tw_rect_grow(left, tw_max(question.size.x, question.size.y) / 2);
    question.turnstiles =
        (tw_turnstiles){tw_rect_grow(tw_lattice_nodes_in(lattice, left), 2), exits_left,
                        &(outset){barriers, lattice, question.size, body}};
    return find_again(finder, question, &path);
}

static bool is_in_barrier(const tw_barriers *barriers, tw_rect body) {
    return barriers->around && !tw_rect_is_empty(barriers->around(barriers->context, body));
}

/* At the edge of a barrier the nearest node may be outside it, and the only way on be through. */
static tw_path search_from(tw_chart *chart, const tw_lattice *lattice, tw_question question,
                           tw_point position) {
    tw_path path = {TW_PATH_NONE};
    tw_point nearest;
    if (!find_node(chart, lattice, question.size, position, TO_NODE, &nearest)) return path;
    question.from = nearest;
    path = search(chart, lattice, question, path);
    for (int d = -1;
         d < TW_DIRECTIONS && path.outcome == TW_PATH_NONE && path.work < question.limits.work;
         d++) {
        question.from = node_near(lattice, position, d);
        tw_point there = tw_lattice_position(lattice, question.from);
        if (!tw_point_equal(question.from, nearest) &&
            is_in_barrier(&chart->barriers, tw_rect_around(there, question.size)) &&
            can_walk(chart, question.size, position, there))
            path = search(chart, lattice, question, path);
    }
    return path;
}

tw_planning tw_course_plan(tw_course *course, tw_chart *chart, const tw_body *body, tw_point goal,
                           int32_t within_units, tw_limits limits) {
    tw_lattice lattice = tw_lattice_of(chart->physics, body->size);
    bool moves_freely = chart->physics->gait == TW_GAIT_FREE;
    tw_question question = {body->size, .to = tw_lattice_node_at(&lattice, goal), goal,
                            within_units, limits};
    bool fits_goal = moves_freely && find_end(chart, &lattice, body->size, goal, &question.to);
    tw_path path = search_from(chart, &lattice, question, tw_point_add(body->position, body->leg));
    if (path.outcome == TW_PATH_NOT_YET)
        return (tw_planning){PLAN_WORK + path.work, false, path.likely_work};

    course->turns.count = 0;
    *course = (tw_course){course->turns, .outcome = path.outcome, .length = path.length};
    for (size_t i = 0; i < path.node_count; i++) tw_vec_push(&course->turns, path.nodes[i]);
    if (path.node_count) {
        tw_point last = path.nodes[path.node_count - 1];
        course->mark = (tw_mark){path.nodes[0], 1};
        course->target = tw_lattice_position(&lattice, path.nodes[0]);
        course->end = fits_goal && tw_point_equal(last, question.to)
                          ? goal
                          : tw_lattice_position(&lattice, last);
    }
    return (tw_planning){PLAN_WORK + path.work, true, path.likely_work};
}

static int32_t steps_to_turn(const tw_course *course, tw_mark mark) {
    if (mark.next_turn == course->turns.count) return 0;
    tw_point by = tw_point_subtract(course->turns.items[mark.next_turn], mark.node);
    return tw_max(tw_abs(by.x), tw_abs(by.y));
}

/* The course with its target moved on by some nodes. The end counts as one after the last. */
static tw_course moved_on(tw_course course, const tw_lattice *lattice, int32_t steps) {
    tw_mark *mark = &course.mark;
    for (int32_t left; steps && (left = steps_to_turn(&course, *mark));) {
        tw_point by = tw_point_subtract(course.turns.items[mark->next_turn], mark->node);
        int32_t taken = tw_min(steps, left);
        mark->node =
            tw_point_add(mark->node, (tw_point){tw_sign(by.x) * taken, tw_sign(by.y) * taken});
        mark->next_turn += taken == left;
        steps -= taken;
    }
    course.target = steps ? course.end : tw_lattice_position(lattice, mark->node);
    return course;
}

bool tw_course_advance(tw_course *course, tw_chart *chart, const tw_body *body) {
    tw_lattice lattice = tw_lattice_of(chart->physics, body->size);
    int32_t most = chart->physics->gait == TW_GAIT_FREE ? MAX_SHORTCUT_NODES : 1;
    int32_t on_path = tw_max(steps_to_turn(course, course->mark), 1);
    /* What is in sight need not be all of one piece, so bisection finds a far node, not the
     * farthest. It starts with the farthest, which in the open ends it. */
    int32_t good = 0, bad = most + 1;
    for (int32_t steps = most; good + 1 < bad; steps = (good + bad) / 2) {
        tw_point target = moved_on(*course, &lattice, steps).target;
        bool will_do = can_walk(chart, body->size, body->position, target) &&
                       (steps <= on_path ||
                        tw_finder_is_cheapest(chart->finder, body->size, body->position, target));
        *(will_do ? &good : &bad) = steps;
    }
    if (good) *course = moved_on(*course, &lattice, good);
    return good > 0;
}

static bool leg_passes(tw_point from, tw_point to, tw_rect box) {
    return tw_rect_overlaps(tw_rect_union(tw_rect_at(from), tw_rect_at(to)), box);
}

bool tw_course_passes(const tw_course *course, const tw_physics *physics, const tw_body *body,
                      tw_rect box) {
    box = tw_rect_grow(box, tw_max(body->size.x, body->size.y) / 2 + TW_BIT_UNITS);
    if (leg_passes(body->position, course->target, box)) return true;
    if (tw_course_is_on_last_leg(course)) return false;
    tw_lattice lattice = tw_lattice_of(physics, body->size);
    tw_point from = course->target;
    for (size_t i = course->mark.next_turn; i < course->turns.count; i++) {
        tw_point to = tw_lattice_position(&lattice, course->turns.items[i]);
        if (leg_passes(from, to, box)) return true;
        from = to;
    }
    return leg_passes(from, course->end, box);
}
