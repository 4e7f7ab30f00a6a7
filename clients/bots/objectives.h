/* The custom message `objectives`, in which rules say what there is to do. See docs/bots.md. */
#pragma once
#include "motion/grid.h"

#include <stddef.h>

enum { TW_MAX_OBJECTIVES = 16 };

/* In units. */
typedef struct {
    tw_point place; /* Where to stand, */
    int32_t radius; /* or within this of it. */
    double share;
    uint64_t target; /* What to attack from there, or 0. */
    bool aimed;      /* With no target: there is ground to attack, at `aim`. */
    tw_point aim;
} tw_objective;

typedef struct {
    tw_objective items[TW_MAX_OBJECTIVES];
    size_t count;
} tw_objectives;

/* Leaves out whatever is not an objective, and those past the limit. */
tw_objectives tw_objectives_read(const char *json, const tw_grid *grid);

/* The one that has `lot`, from 0 to 1, in its share; or the one `skipped` places on, going round.
 * NULL if there are none. */
const tw_objective *tw_objectives_choose(const tw_objectives *objectives, double lot,
                                         uint32_t skipped);

/* A place in tiles is a cell and a fraction, which is a half at the cell's centre. */
tw_point tw_objectives_place(const tw_grid *grid, double x, double y);
