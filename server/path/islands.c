#include "path/islands.h"

void tw_islands_clear(tw_islands *islands) {
    for (int side = 0; side < 2; side++) {
        tw_vec_clear(&islands->fronts[side].reached);
        tw_vec_clear(&islands->fronts[side].waiting);
    }
}

void tw_islands_forget(tw_islands *islands) {
    islands->era++;
}

static void add_border(tw_sector *sector, tw_border border) {
    for (size_t i = sector->borders.count; i--;)
        if (sector->borders.items[i].from == border.from &&
            sector->borders.items[i].to == border.to)
            return;
    tw_vec_push(&sector->borders, border);
}

static void add_borders_at(tw_graph *graph, tw_sector *sector, tw_point node) {
    uint32_t exits = tw_graph_exits(graph, node);
    if (graph->lattice.grid.orientation != TW_HEXAGONAL) exits &= TW_STRAIGHT_DIRECTIONS;
    for (; exits; exits &= exits - 1) {
        tw_point next = tw_point_add(node, tw_direction_step(__builtin_ctz(exits)));
        if (!tw_rect_contains(tw_sector_nodes(sector), next))
            add_border(sector,
                       (tw_border){tw_graph_ground(graph, node), tw_graph_ground(graph, next)});
    }
}

static void find_borders(tw_graph *graph, tw_sector *sector) {
    tw_rect nodes = tw_sector_nodes(sector);
    tw_point node = {nodes.left, nodes.top};
    sector->borders.count = 0;
    for (int d = 0; d < TW_DIRECTIONS; d += 2)
        for (int i = 1; i < TW_SECTOR_SIDE; i++, node = tw_point_add(node, tw_direction_step(d)))
            add_borders_at(graph, sector, node);
    sector->has_borders = true;
}

static tw_sector_ground *leader_of(const tw_islands *islands, tw_sector_ground *ground) {
    if (ground->era != islands->era)
        *ground = (tw_sector_ground){ground->sector, ground, islands->era, ground->visit};
    while (ground->leader != ground) ground = ground->leader = ground->leader->leader;
    return ground;
}

static void reach(const tw_islands *islands, struct tw_island_front *front,
                  tw_sector_ground *ground) {
    ground->visit = islands->visit;
    tw_heap_push(&front->waiting, tw_distance_squared(ground->sector->at, front->aim),
                 (uint32_t)front->reached.count);
    tw_vec_push(&front->reached, ground);
}

/* Brings the neighbours of the next ground into its set, and adds those that are new to the front.
 */
static void spread(tw_islands *islands, tw_graph *graph, struct tw_island_front *front) {
    tw_sector_ground *ground = front->reached.items[tw_heap_pop(&front->waiting)];
    if (!ground->sector->has_borders) find_borders(graph, ground->sector);
    tw_sector_ground *leader = leader_of(islands, ground);
    TW_EACH (border, &ground->sector->borders) {
        if (border->from != ground) continue;
        leader_of(islands, border->to)->leader = leader;
        if (border->to->visit != islands->visit) reach(islands, front, border->to);
    }
}

bool tw_islands_are_apart(tw_islands *islands, tw_graph *graph, tw_sector_ground *a,
                          tw_sector_ground *b, uint32_t *allowance) {
    if (!islands->era || islands->edits != graph->edits) tw_islands_forget(islands);
    islands->edits = graph->edits;
    tw_sector_ground *ends[] = {a, b};
    islands->visit++;
    for (int side = 0; side < 2; side++) {
        struct tw_island_front *front = &islands->fronts[side];
        front->reached.count = front->waiting.count = 0;
        front->aim = ends[!side]->sector->at;
        reach(islands, front, ends[side]);
    }
    for (size_t turn = 0; leader_of(islands, a) != leader_of(islands, b); turn++) {
        int side = turn % 2 == 0; /* It is the goal that tends to be walled in. */
        if (!islands->fronts[side].waiting.count) leader_of(islands, ends[side])->whole = true;
        if (leader_of(islands, a)->whole || leader_of(islands, b)->whole) return true;
        if (!*allowance) return false;
        --*allowance;
        spread(islands, graph, &islands->fronts[side]);
    }
    return false;
}
