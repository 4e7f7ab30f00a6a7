#include "path/steps.h"

enum { SIDE = TW_SECTOR_SIDE, NODES = TW_SECTOR_NODES, KEPT_NOTES = 1024, TURNSTILE_WORK = 128 };

/* What a search knows of one sector. A node's id counts through the notes in use. */
typedef struct tw_step_notes {
    const tw_sector *sector;
    uint8_t came_by[NODES];
    tw_length so_far[NODES];
} notes;

static void keep_only(tw_steps *steps, size_t count) {
    while (steps->count > count) free(tw_vec_pop(steps));
}

void tw_steps_clear(tw_steps *steps) {
    keep_only(steps, 0);
    tw_vec_clear(steps);
}

static uint32_t id_of(tw_steps *steps, tw_search *search, tw_point node) {
    tw_sector *sector = tw_graph_sector(search->graph, node);
    if (sector->search != search->serial) {
        sector->notes = search->sectors;
        sector->search = search->serial;
        if (++search->sectors > TW_SEARCH_FREE_SECTORS) search->work += search->sector_work;
        if (sector->notes == steps->count) tw_vec_push(steps, tw_alloc(1, sizeof(notes)));
        notes *fresh = steps->items[sector->notes];
        fresh->sector = sector;
        memset(fresh->so_far, UINT8_MAX, sizeof fresh->so_far);
    }
    return sector->notes * NODES + tw_sector_index(node);
}

static tw_point node_of(const tw_steps *steps, uint32_t id) {
    tw_rect nodes = tw_sector_nodes(steps->items[id / NODES]->sector);
    return (tw_point){nodes.left + (int32_t)(id % SIDE), nodes.top + (int32_t)(id % NODES / SIDE)};
}

static void expand(tw_steps *steps, tw_search *search, tw_point node, tw_queue_item item) {
    const tw_sector *sector = steps->items[item.id / NODES]->sector;
    uint32_t index = item.id % NODES, exits = sector->exits[index];
    if (tw_rect_contains(search->turnstiles.nodes, node)) {
        exits = search->turnstiles.open(search->turnstiles.context, node, exits);
        search->work += TURNSTILE_WORK;
    }
    bool inside = tw_rect_contains(tw_rect_grow(tw_sector_nodes(sector), -1), node);
#pragma GCC unroll 8
    for (int d = 0; d < TW_DIRECTIONS; d++) {
        if (!(exits >> d & 1)) continue;
        tw_point step = tw_direction_step(d), next = tw_point_add(node, step);
        uint32_t id =
            inside ? item.id + (uint32_t)(step.y * SIDE + step.x) : id_of(steps, search, next);
        notes *there = steps->items[id / NODES];
        tw_length length = search->graph->lattice.lengths[d];
        if (sector->costs) /* Half of the step is in each cell. */
            length = length * (tw_length)(sector->costs[index] + there->sector->costs[id % NODES]) /
                     (2 * (tw_length)TW_COST_PLAIN);
        tw_length so_far = item.so_far + length;
        if (so_far >= there->so_far[id % NODES]) continue;
        there->so_far[id % NODES] = so_far;
        there->came_by[id % NODES] = (uint8_t)d;
        tw_queue_push(search->queue, so_far + tw_search_estimate(search, next), so_far, id);
    }
}

void tw_steps_search(tw_steps *steps, tw_search *search, tw_points *trail) {
    const tw_graph *graph = search->graph;
    tw_length first = tw_search_estimate(search, search->start);
    tw_queue_start(search->queue, first,
                   2 * graph->lattice.lengths[1] * graph->costs->most / TW_COST_PLAIN);
    uint32_t start = id_of(steps, search, search->start);
    steps->items[0]->so_far[start] = 0;
    tw_queue_push(search->queue, first, 0, start);

    for (tw_queue_item item;
         !search->gave_up && tw_queue_pop(search->queue, search->bound, &item);) {
        if (item.so_far != steps->items[item.id / NODES]->so_far[item.id % NODES]) continue;
        tw_point node = node_of(steps, item.id);
        if (tw_search_visit(search, node, item.id, item.so_far)) expand(steps, search, node, item);
    }

    for (uint32_t id = search->best; id != start;) {
        tw_point node = node_of(steps, id);
        tw_vec_push(trail, node);
        int came_by = steps->items[id / NODES]->came_by[id % NODES];
        id = id_of(steps, search, tw_point_subtract(node, tw_direction_step(came_by)));
    }
    tw_vec_push(trail, search->start);
    keep_only(steps, KEPT_NOTES);
}
