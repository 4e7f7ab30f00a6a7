#include "path/grounds.h"

enum { SIDE = TW_SECTOR_SIDE, WEST = 4, NORTH = 6, NORTH_EAST = 7 };

/* Numbers each run of joined nodes along a row, from 1, and returns how many there are. */
static uint32_t number_runs(tw_sector *sector) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < TW_SECTOR_NODES; i++) {
        uint32_t fits = sector->ground_of[i] != 0,
                 goes_on = sector->exits[i] >> WEST & (i % SIDE != 0);
        count += fits & ~goes_on;
        sector->ground_of[i] = (uint16_t)(count * fits);
    }
    return count;
}

static uint16_t root_of(uint16_t *parents, uint16_t run) {
    while (parents[run] != run) run = parents[run] = parents[parents[run]];
    return run;
}

/* Joins the runs that steps in a direction lead between, under the earliest. */
static inline void join_rows(const tw_sector *sector, uint16_t *parents, int direction) {
    int32_t aside = tw_direction_step(direction).x;
    for (size_t row = SIDE; row < TW_SECTOR_NODES; row += SIDE) {
        const uint16_t *here = &sector->ground_of[row], *above = here - SIDE + aside;
        /* Two runs mostly meet at many nodes, so first it picks out one of those. */
        uint32_t pairs[SIDE], count = 0, last = 0;
        for (int32_t x = 0; x < SIDE - aside; x++) {
            uint32_t open = sector->exits[row + (size_t)x] >> direction & 1;
            uint32_t pair = pairs[count] = (uint32_t)here[x] << 16 | above[x];
            count += open & (pair != last);
            last = pair * open;
        }
        while (count--) {
            uint16_t a = root_of(parents, (uint16_t)(pairs[count] >> 16)),
                     b = root_of(parents, (uint16_t)pairs[count]);
            parents[TW_MAX(a, b)] = TW_MIN(a, b);
        }
    }
}

void tw_grounds_find(tw_sector *sector, bool hexagons) {
    uint16_t parents[TW_SECTOR_NODES + 1], numbers[TW_SECTOR_NODES + 1];
    uint32_t runs = number_runs(sector);
    for (uint32_t run = 0; run <= runs; run++) parents[run] = (uint16_t)run;
    join_rows(sector, parents, NORTH);
    if (hexagons) join_rows(sector, parents, NORTH_EAST); /* Between squares it joins no more. */

    sector->grounds.count = numbers[0] = 0;
    for (uint32_t run = 1; run <= runs; run++) {
        if (parents[run] == run) tw_vec_push(&sector->grounds, (tw_sector_ground){sector});
        numbers[run] =
            parents[run] == run ? (uint16_t)sector->grounds.count : numbers[parents[run]];
    }
    for (uint32_t i = 0; i < TW_SECTOR_NODES; i++)
        sector->ground_of[i] = numbers[sector->ground_of[i]];
}
