/* Stopping bodies at the blockers that are not walls. */
#pragma once
#include "world/contact/state.h"

/* `way` is where the body has just walked. If a blocker is on it, this pulls the body back, lets it
 * slide, and amends the way to match. */
void tw_blocker_restrain(tw_world *world, tw_entity *body, tw_waypoints *way);
