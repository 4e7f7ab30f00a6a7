/* The part of a step in which bodies move. */
#pragma once
#include "world/types.h"

/* Moves each entity that is awake, and records what its viewers could not have worked out. */
void tw_stepping_run(tw_world *world);
