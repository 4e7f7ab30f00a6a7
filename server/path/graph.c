#include "path/graph.h"

#include "path/survey.h"

static void destroy(tw_sector *sector) {
    free(sector->costs);
    free(sector->corners);
    tw_vec_clear(&sector->grounds);
    tw_vec_clear(&sector->borders);
    free(sector);
}

void tw_graph_clear(tw_graph *graph) {
    size_t cursor = 0;
    for (tw_sector *sector; (sector = tw_table_next(&graph->sectors, &cursor));) destroy(sector);
    tw_table_clear(&graph->sectors);
    tw_vec_clear(&graph->stencil);
    memset(graph->recent, 0, sizeof graph->recent);
}

tw_sector *tw_graph_fetch(tw_graph *graph, tw_point at) {
    tw_sector *sector = tw_table_get(&graph->sectors, tw_table_key(at.x, at.y));
    if (!sector) {
        sector = tw_alloc(1, sizeof *sector);
        sector->at = at;
        sector->stale = tw_sector_nodes(sector);
        tw_table_put(&graph->sectors, tw_table_key(at.x, at.y), sector);
    }
    if (!graph->stencil.count) tw_survey_stencil(graph);
    if (!sector->built) tw_survey_sector(graph, sector);
    sector->built = true;
    sector->stale = (tw_rect){0};
    return sector;
}

static void forget_sector(tw_graph *graph, tw_sector *sector, tw_rect nodes) {
    tw_rect changed = tw_rect_cover(nodes, TW_SECTOR_SIDE);
    if (!sector || !tw_rect_contains(tw_rect_grow(changed, 1), sector->at)) return;
    sector->has_borders = false; /* They point into its neighbours. */
    if (!tw_rect_contains(changed, sector->at)) return;
    sector->built = false;
    sector->stale = tw_rect_union(sector->stale, tw_rect_intersect(nodes, tw_sector_nodes(sector)));
    graph->edits++;
}

tw_rect tw_graph_nodes_near(const tw_graph *graph, tw_rect box) {
    box = tw_rect_grow(box, tw_max(graph->size.x, graph->size.y) / 2 + TW_BIT_UNITS);
    return tw_rect_grow(tw_lattice_nodes_in(&graph->lattice, box), 2);
}

tw_rect tw_graph_forget(tw_graph *graph, tw_rect box) {
    tw_rect nodes = tw_graph_nodes_near(graph, box);
    tw_rect near = tw_rect_grow(tw_rect_cover(nodes, TW_SECTOR_SIDE), 1);
    if (tw_rect_area(near) > graph->sectors.count) {
        size_t cursor = 0;
        for (tw_sector *sector; (sector = tw_table_next(&graph->sectors, &cursor));)
            forget_sector(graph, sector, nodes);
        return nodes;
    }
    for (int32_t y = near.top; y < near.bottom; y++)
        for (int32_t x = near.left; x < near.right; x++)
            forget_sector(graph, tw_table_get(&graph->sectors, tw_table_key(x, y)), nodes);
    return nodes;
}
