/* Reads one sector of a graph off the map. */
#pragma once
#include "path/graph.h"

/* Fills in the exits, costs, stops and grounds of the sector at `sector->at`. */
void tw_survey_sector(const tw_graph *graph, tw_sector *sector);
