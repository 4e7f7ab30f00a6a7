/* A* that jumps from corner to corner, for eight directions at one cost. The jumps from a corner
 * are scanned for once, and kept until an edit touches what the scan saw. A search thus runs on a
 * small graph that is built where it is used, and finds the same path whatever was kept. */
#pragma once
#include "path/search.h"

typedef struct tw_jumps tw_jumps;

/* No jump is longer than `reach` steps, which bounds how much of the graph one scan builds. */
tw_jumps *tw_jumps_create(tw_graph *graph, int32_t reach);
void tw_jumps_destroy(tw_jumps *jumps);

/* Notes that the exits of these nodes may have changed. */
void tw_jumps_forget(tw_jumps *jumps, tw_rect nodes);

/* Frees all that it has kept. */
void tw_jumps_forget_all(tw_jumps *jumps);

size_t tw_jumps_size_bytes(const tw_jumps *jumps);

/* Runs the search, and appends to `trail` the nodes from its best back to its start between which
 * the path runs in one direction. */
void tw_jumps_search(tw_jumps *jumps, tw_search *search, tw_points *trail);
