/* Reads one sector of a graph off the map. */
#pragma once
#include "path/graph.h"

/* Works out the graph's stencil. */
void tw_survey_stencil(tw_graph *graph);

/* Reads the exits and costs of the sector's stale nodes, and works out all its stops and grounds.
 */
void tw_survey_sector(const tw_graph *graph, tw_sector *sector);
