/* The jumps of jump point search (Harabor and Grastien), for eight directions at one cost.
 *
 * Among equally short paths, one takes its diagonal steps first, and turns only just past a corner.
 * So from each such corner it is enough to look along a few rays, and along the straight rays that
 * branch off the diagonal ones, for the next corners. A straight ray is read 32 nodes at a time. */
#pragma once
#include "path/search.h"

enum { TW_SCAN_ALL_ROUND = TW_DIRECTIONS }; /* In place of a direction, for the start. */

/* A node that a scan found: after any diagonal steps, then any straight ones. */
typedef struct {
    tw_point node;
    int direction;              /* Of the last step. */
    uint16_t slanted, straight; /* How many steps of each kind. */
} tw_landing;

typedef struct {
    tw_graph *graph;
    int32_t reach; /* After this many steps a ray stops, as if at a corner. */

    TW_VEC(tw_landing) landings;
    tw_rect seen; /* Around every node that the result depends on. */
} tw_scan;

/* Sets the last two fields, for a path that came to `node` in `direction`. */
void tw_scan_from(tw_scan *scan, tw_point node, int direction);

/* Sets the landings to the goals that those same rays meet. */
void tw_scan_for_goal(tw_scan *scan, tw_point node, int direction, const tw_search *search);
