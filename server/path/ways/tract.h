/* Reads one tract of an atlas off the map. */
#pragma once
#include "path/ways/atlas.h"

/* Works out the spots and regions of a tract that has no regions. */
void tw_tract_read(const tw_way_atlas *atlas, tw_tract *tract);
