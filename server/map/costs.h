/* What terrain costs to cross: the `cost` property of the topmost tile in a cell that has one. */
#pragma once
#include "base/table.h"
#include "map/map.h"

/* In hundredths. */
enum { TW_COST_PLAIN = 100, TW_COST_MIN = 10, TW_COST_MAX = 10000 };

typedef struct {
    tw_table of_gid;
    uint32_t least, most; /* That any cell can cost, whatever is edited. */
} tw_costs;

/* Adds a warning to the map for each cost that is ignored: one that is no number in the limits. */
void tw_costs_check(tw_map *map);

tw_costs tw_costs_of(const tw_map *map);
void tw_costs_clear(tw_costs *costs);

static inline bool tw_costs_vary(const tw_costs *costs) {
    return costs->least != costs->most;
}

/* Fills `out` with the cost of each of `cells`, row by row. */
void tw_costs_read(const tw_costs *costs, const tw_map *map, tw_rect cells, uint16_t *out);
