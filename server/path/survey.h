/* Reads one sector of a graph off the map. */
#pragma once
#include "path/graph.h"

/* Reads the exits and costs of the sector's stale nodes, and works out all its stops and grounds.
 */
void tw_survey_sector(const tw_graph *graph, tw_sector *sector);
