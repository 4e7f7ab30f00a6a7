/* Sorts the nodes of a sector into grounds. */
#pragma once
#include "path/graph.h"

/* The sector's exits must be up to date, and `ground_of` not 0 just where the body fits. */
void tw_grounds_find(tw_sector *sector, bool hexagons);
