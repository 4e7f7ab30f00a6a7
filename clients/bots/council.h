/* The custom message `council`, in which the rules of conquest tell a guild how it stands. */
#pragma once
#include "motion/grid.h"

#include <stddef.h>

enum { TW_COUNCIL_MAX_RALLIES = 8 };

/* Places are cells. */
typedef struct {
    double supplies;
    tw_point home, shrine;
    bool founded;
    uint64_t rallies[TW_COUNCIL_MAX_RALLIES]; /* Their targets. */
    uint32_t rally_count;
} tw_council;

/* False, leaving `out` alone, if it is not a council. Places are held to the grid's limit. */
bool tw_council_read(const char *json, const tw_grid *grid, tw_council *out);
