/* What the rules have asked to be told of later. */
#pragma once
#include "world/types.h"

/* For the world. */
void tw_timers_step(tw_world *world);
void tw_timers_clear(tw_world *world);
