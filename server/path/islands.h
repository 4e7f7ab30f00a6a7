/* Whether any way joins two places, found by walking over whole grounds instead of nodes. Both ends
 * take turns, so an enclosure is found out in time that follows its own size and not the map's.
 * Each heads for the other, so in the open only the sectors between them are built.
 * What is learnt is kept, as disjoint sets, until the next edit. */
#pragma once
#include "path/graph.h"
#include "path/ways/heap.h"

/* A zeroed one is ready. It serves one graph. */
typedef struct {
    uint64_t era;   /* A ground's set counts only if it is of this era. */
    uint64_t edits; /* The graph's, when the era began. */
    uint64_t visit;
    struct tw_island_front {
        tw_point aim; /* The other end's sector. */
        TW_VEC(tw_sector_ground *) reached;
        tw_heap waiting; /* Indexes in that. */
    } fronts[2];
} tw_islands;

void tw_islands_clear(tw_islands *islands);

/* Drops what was learnt, so that what the next call spends depends on the map alone. */
void tw_islands_forget(tw_islands *islands);

/* Whether it is certain that no way joins the two. Takes from *allowance for each ground that it
 * walks over, and says no when that runs out. */
bool tw_islands_are_apart(tw_islands *islands, tw_graph *graph, tw_sector_ground *a,
                          tw_sector_ground *b, uint32_t *allowance);
