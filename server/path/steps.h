/* A* that goes a step at a time. It serves every lattice, and terrain that has costs. */
#pragma once
#include "path/search.h"

/* Room for its notes, which searches share. A zeroed one is ready. */
typedef TW_VEC(struct tw_step_notes *) tw_steps;

void tw_steps_clear(tw_steps *steps);

/* Runs the search, and appends to `trail` each node from its best back to its start. */
void tw_steps_search(tw_steps *steps, tw_search *search, tw_points *trail);
