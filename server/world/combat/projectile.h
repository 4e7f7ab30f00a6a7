/* Things in flight. They are not entities: clients are told of the launch and the impact, and draw
 * what is between. */
#pragma once
#include "world/combat/strike.h"

/* Sends one from `from` towards `aim`, which is on `target` unless that is NULL. Returns where it
 * will come down if nothing stops it. */
tw_point tw_projectile_launch(const tw_strike *strike, tw_point from, tw_point aim,
                              const tw_entity *target);

/* For combat's step. */
void tw_projectile_step(tw_world *world);
