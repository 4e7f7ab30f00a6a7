#include "world/timers.h"

#include "world/world.h"

void tw_timers_step(tw_world *world) {
    (void)world;
}

void tw_timers_clear(tw_world *world) {
    (void)world;
}
