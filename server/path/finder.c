#include "path/finder.h"

#include "motion/gaits.h"
#include "path/islands.h"
#include "path/jumps.h"
#include "path/steps.h"

enum {
    MAX_KEPT_BYTES = 128 << 20,
    /* A map with more cells than this is vast: it is never all kept, so a search is charged for the
     * sectors that it may have had to build, and does not scan far ahead for jumps. */
    MAX_COMPACT_CELLS = 2048 * 2048,
    REACH = 1024,
    VAST_SECTOR_WORK = 1024,
    VAST_GROUND_WORK = 256,
    VAST_GROUNDS = 64,
    /* A goal this near is first looked for step by step, which beats scanning all round. */
    NEAR_TILES = 16,
    NEAR_WORK = 96,
    /* Where no terrain is cheaper than plain ground, the shortest path is also the cheapest if it
     * keeps to that. So jumps are given this much work to find one that does. */
    PLAIN_WORK = 4096,
    CHECKED_NODES_PER_WORK = 8,
    FAMILIAR_WORK = 256, /* A search by jumps that takes more is mostly finding new ones. */
    SCANNING_PER_WORK = 2,
};

/* All that is kept for the sizes of body that cover the same wall bits. */
typedef struct {
    tw_graph graph;
    tw_islands islands;
    tw_jumps *jumps; /* NULL where they do not apply. */
    size_t size_bytes;
    uint32_t prepared; /* How many of the map's sectors tw_finder_prepare has seen to. */
} atlas;

struct tw_finder {
    const tw_map *map;
    tw_wall_source walls;
    tw_physics physics;
    tw_costs costs;
    bool vast;
    tw_table atlases;
    size_t size_bytes;

    uint64_t searches;
    tw_queue queue;
    tw_steps steps;
    tw_points trail, turns;
};

tw_finder *tw_finder_create(const tw_map *map, const tw_physics *physics, tw_wall_source walls) {
    tw_finder *finder = tw_alloc(1, sizeof *finder);
    finder->map = map;
    finder->walls = walls;
    finder->physics = *physics;
    finder->physics.grid = map->grid;
    finder->costs = tw_costs_of(map);
    finder->vast = tw_rect_area(map->cells) > MAX_COMPACT_CELLS;
    return finder;
}

static void drop_atlases(tw_finder *finder) {
    size_t cursor = 0;
    for (atlas *each; (each = tw_table_next(&finder->atlases, &cursor));) {
        tw_jumps_destroy(each->jumps);
        tw_islands_clear(&each->islands);
        tw_graph_clear(&each->graph);
        free(each);
    }
    tw_table_clear(&finder->atlases);
    finder->size_bytes = 0;
}

void tw_finder_destroy(tw_finder *finder) {
    if (!finder) return;
    drop_atlases(finder);
    tw_costs_clear(&finder->costs);
    tw_vec_clear(&finder->queue.items);
    tw_steps_clear(&finder->steps);
    tw_vec_clear(&finder->trail);
    tw_vec_clear(&finder->turns);
    free(finder);
}

tw_status tw_finder_check(const tw_physics *physics, tw_error *err) {
    if (physics->gait != TW_GAIT_SIDE) return TW_OK;
    return tw_fail(err, TW_ERR_UNSUPPORTED,
                   "there are no paths in side view, where bodies fall and jump");
}

void tw_finder_forget(tw_finder *finder, tw_rect box) {
    if (tw_rect_is_empty(box)) return;
    size_t cursor = 0;
    for (atlas *each; (each = tw_table_next(&finder->atlases, &cursor));) {
        tw_rect nodes = tw_graph_forget(&each->graph, box);
        if (each->jumps) tw_jumps_forget(each->jumps, nodes);
        if (tw_rect_area(nodes) > TW_FINDER_SMALL_CELLS) each->prepared = 0;
    }
}

/* The largest size that covers the same wall bits as `size` does around a node at `position`.
 * Nodes are whole bits apart, so what holds at one holds at all. */
static int32_t class_along(int32_t size, int32_t position) {
    int32_t before = size / 2 + tw_floor_mod(position - size / 2, TW_BIT_UNITS);
    int32_t after = size - size / 2 + tw_floor_mod(size / 2 - size - position, TW_BIT_UNITS);
    return tw_min(2 * before + 1, 2 * after);
}

static void weigh(tw_finder *finder, atlas *used) {
    size_t sector_bytes = sizeof(tw_sector) + TW_SECTOR_NODES * sizeof(uint32_t);
    finder->size_bytes -= used->size_bytes;
    used->size_bytes = sizeof *used + used->graph.sectors.count * sector_bytes +
                       (used->jumps ? tw_jumps_size_bytes(used->jumps) : 0);
    finder->size_bytes += used->size_bytes;
}

/* Jumps go first: they are most of the memory, and each serves few searches. */
static void make_room(tw_finder *finder) {
    size_t cursor = 0;
    for (atlas *each; (each = tw_table_next(&finder->atlases, &cursor));) {
        if (each->jumps) tw_jumps_forget_all(each->jumps);
        weigh(finder, each);
    }
    if (finder->size_bytes > MAX_KEPT_BYTES / 2) drop_atlases(finder);
}

static atlas *atlas_for(tw_finder *finder, tw_point size) {
    if (finder->size_bytes > MAX_KEPT_BYTES) make_room(finder);
    tw_lattice lattice = tw_lattice_of(&finder->physics, size);
    if (lattice.grid.orientation != TW_HEXAGONAL) /* On a slant, every unit counts. */
        size = (tw_point){class_along(size.x, lattice.origin.x),
                          class_along(size.y, lattice.origin.y)};
    uint64_t key =
        tw_table_key(2 * size.x + (lattice.offset.x != 0), 2 * size.y + (lattice.offset.y != 0));
    atlas *found = tw_table_get(&finder->atlases, key);
    if (found) return found;
    found = tw_alloc(1, sizeof *found);
    found->graph = (tw_graph){finder->map, finder->walls, &finder->costs, lattice, size};
    if (lattice.directions == UINT8_MAX && finder->costs.least == TW_COST_PLAIN && !finder->vast)
        found->jumps = tw_jumps_create(&found->graph, REACH);
    tw_table_put(&finder->atlases, key, found);
    return found;
}

bool tw_finder_is_worth_preparing(const tw_map *map) {
    uint64_t cells = tw_rect_area(map->cells);
    return cells > TW_FINDER_SMALL_CELLS && cells <= MAX_COMPACT_CELLS;
}

bool tw_finder_prepare(tw_finder *finder, tw_point size) {
    if (finder->vast || finder->size_bytes > MAX_KEPT_BYTES / 2) return false;
    atlas_for(finder, size);
    tw_rect box = tw_grid_extent(&finder->map->grid, finder->map->cells);
    size_t cursor = 0;
    for (atlas *each; (each = tw_table_next(&finder->atlases, &cursor));) {
        const tw_lattice *lattice = &each->graph.lattice;
        tw_rect sectors = tw_rect_cover(tw_lattice_nodes_in(lattice, box), TW_SECTOR_SIDE);
        while (each->prepared < tw_rect_area(sectors)) {
            tw_point at = tw_rect_cell(sectors, each->prepared++);
            tw_rect nodes = tw_rect_scale(tw_rect_at(at), TW_SECTOR_SIDE);
            if (!tw_rect_overlaps(tw_lattice_extent(lattice, nodes), box)) continue;
            tw_graph_fetch(&each->graph, at);
            weigh(finder, each);
            return true;
        }
    }
    return false;
}

bool tw_finder_has_costs(const tw_finder *finder) {
    return tw_costs_vary(&finder->costs);
}

bool tw_finder_is_cheapest(tw_finder *finder, tw_point size, tw_point from, tw_point to) {
    if (!tw_costs_vary(&finder->costs)) return true;
    atlas *used = atlas_for(finder, size);
    tw_point by = tw_point_subtract(to, from);
    int32_t pieces = tw_piece_count(by, TW_PIECE_UNITS);
    bool cheapest = true;
    for (int32_t i = 0; i < pieces && cheapest; i++) {
        from = tw_point_add(from, tw_piece(by, i, pieces));
        tw_point node = tw_lattice_node_at(&used->graph.lattice, from);
        cheapest = tw_graph_cost(&used->graph, node) == finder->costs.least;
    }
    weigh(finder, used);
    return cheapest;
}

static tw_search pose(tw_finder *finder, tw_graph *graph, const tw_question *question) {
    tw_search search = {.graph = graph,
                        .queue = &finder->queue,
                        .start = question->from,
                        .goal = {question->to, tw_lattice_position(&graph->lattice, question->to),
                                 .nodes = tw_rect_at(question->to)},
                        .turnstiles = question->turnstiles,
                        .sector_work = finder->vast ? VAST_SECTOR_WORK : 0};
    for (int d = 0; d < TW_DIRECTIONS; d++) {
        search.least_steps[d] = graph->lattice.lengths[d] * finder->costs.least / TW_COST_PLAIN;
    }
    for (int d = 1; d < TW_DIRECTIONS; d += 2) /* Rounding must not put it above its two parts. */
        search.least_steps[d] =
            TW_MIN(search.least_steps[d], search.least_steps[0] + search.least_steps[2]);
    if (!question->within_units) return search;

    tw_goal *goal = &search.goal;
    goal->position = question->position;
    goal->within_units = tw_min(question->within_units, TW_FINDER_MAX_WITHIN);
    tw_rect box = tw_rect_grow(tw_rect_at(goal->position), goal->within_units);
    goal->nodes = tw_rect_union(goal->nodes, tw_lattice_nodes_in(&graph->lattice, box));
    for (tw_point node = {0, goal->nodes.top}; node.y < goal->nodes.bottom; node.y++)
        for (node.x = goal->nodes.left; node.x < goal->nodes.right; node.x++)
            if (tw_search_is_goal(&search, node))
                search.slack =
                    TW_MAX(search.slack, tw_lattice_distance(search.least_steps, node, goal->node));
    search.work = (uint32_t)tw_rect_area(goal->nodes) / 8;
    return search;
}

/* Whether it is certain that no way leads to any goal. */
static bool is_cut_off(const tw_finder *finder, atlas *used, tw_search *search) {
    tw_graph *graph = &used->graph;
    tw_sector_ground *home = tw_graph_ground(graph, search->start), *tried = NULL;
    uint32_t allowance = finder->vast ? VAST_GROUNDS : UINT32_MAX;
    if (finder->vast) tw_islands_forget(&used->islands);
    bool apart = true;
    for (uint32_t i = 0; apart && i < tw_rect_area(search->goal.nodes); i++) {
        tw_point node = tw_rect_cell(search->goal.nodes, i);
        tw_sector_ground *there =
            tw_search_is_goal(search, node) ? tw_graph_ground(graph, node) : NULL;
        if (there && there != tried)
            apart = tw_islands_are_apart(&used->islands, graph, home, tried = there, &allowance);
    }
    uint32_t walked = VAST_GROUNDS - allowance;
    if (finder->vast && walked > TW_SEARCH_FREE_SECTORS)
        search->work += (walked - TW_SEARCH_FREE_SECTORS) * VAST_GROUND_WORK;
    return apart;
}

static tw_path_outcome run(tw_finder *finder, tw_jumps *jumps, tw_search *search, uint32_t work) {
    search->serial = ++finder->searches;
    search->work_limit = search->work + work;
    search->sectors = 0;
    search->bound = search->best_left = TW_LENGTH_NONE;
    finder->trail.count = 0;
    search->gave_up = false;
    if (jumps)
        tw_jumps_search(jumps, search, &finder->trail);
    else
        tw_steps_search(&finder->steps, search, &finder->trail);
    return search->gave_up                   ? TW_PATH_TOO_FAR
           : search->bound == TW_LENGTH_NONE ? TW_PATH_NONE
                                             : TW_PATH_FOUND;
}

static tw_point direction_between(tw_point a, tw_point b) {
    return (tw_point){tw_sign(b.x - a.x), tw_sign(b.y - a.y)};
}

static bool trail_is_plain(const tw_finder *finder, tw_search *search) {
    tw_point node = finder->trail.items[0];
    uint32_t checked = 0;
    bool plain = tw_graph_cost(search->graph, node) == TW_COST_PLAIN;
    TW_EACH (turn, &finder->trail) {
        for (; plain && !tw_point_equal(node, *turn); checked++) {
            node = tw_point_add(node, direction_between(node, *turn));
            plain = tw_graph_cost(search->graph, node) == TW_COST_PLAIN;
        }
    }
    search->work += checked / CHECKED_NODES_PER_WORK;
    return plain;
}

static bool can_jump(const atlas *used, const tw_search *search) {
    return used->jumps && !search->turnstiles.open;
}

static tw_path_outcome answer(tw_finder *finder, atlas *used, tw_search *search, tw_limits limits) {
    if (!tw_graph_ground(&used->graph, search->start)) return TW_PATH_NONE;
    if (tw_search_estimate(search, search->start) <= NEAR_TILES * search->least_steps[0]) {
        tw_path_outcome outcome = run(finder, NULL, search, TW_MIN(limits.work, NEAR_WORK));
        if (outcome != TW_PATH_TOO_FAR) return outcome;
    }
    if (is_cut_off(finder, used, search)) return TW_PATH_NONE;
    if (!can_jump(used, search)) return run(finder, NULL, search, limits.work);
    if (tw_costs_vary(&finder->costs)) {
        tw_path_outcome plain = run(finder, used->jumps, search, TW_MIN(limits.work, PLAIN_WORK));
        if (plain == TW_PATH_FOUND && trail_is_plain(finder, search)) return plain;
        return run(finder, NULL, search, limits.work);
    }
    uint64_t rounds = (uint64_t)limits.round * TW_FINDER_ROUND_WORK;
    uint32_t share = rounds && rounds < limits.work ? (uint32_t)rounds : limits.work;
    tw_path_outcome outcome = run(finder, used->jumps, search, share);
    return outcome == TW_PATH_TOO_FAR && share < limits.work ? TW_PATH_NOT_YET : outcome;
}

/* Turns the trail round, and leaves out the nodes that it goes straight through. */
static void find_turns(tw_finder *finder) {
    const tw_point *trail = finder->trail.items;
    for (size_t i = finder->trail.count; i--;)
        if (i == 0 || i + 1 == finder->trail.count ||
            !tw_point_equal(direction_between(trail[i + 1], trail[i]),
                            direction_between(trail[i], trail[i - 1])))
            tw_vec_push(&finder->turns, trail[i]);
}

tw_path tw_finder_find(tw_finder *finder, const tw_question *question) {
    atlas *used = atlas_for(finder, question->size);
    tw_search search = pose(finder, &used->graph, question);
    tw_path_outcome outcome = answer(finder, used, &search, question->limits);
    weigh(finder, used);
    finder->turns.count = 0;
    tw_path path = {outcome, .work = search.work};
    if (can_jump(used, &search) && !tw_costs_vary(&finder->costs) && search.work > FAMILIAR_WORK)
        path.likely_work = (search.work - FAMILIAR_WORK) * SCANNING_PER_WORK;
    if (outcome == TW_PATH_NONE || outcome == TW_PATH_NOT_YET) return path;
    find_turns(finder);
    path.length = search.best_length;
    path.nodes = finder->turns.items;
    path.node_count = finder->turns.count;
    return path;
}
