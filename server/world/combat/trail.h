/* Where fighters have just been, so that an attack can be judged by what the attacker saw. A
 * fighter that stands still costs nothing: its trail is filled in when it next moves. */
#pragma once
#include "motion/geometry.h"
#include "world/types.h"

/* The tick to go back to for a client that names `seen_tick`. */
uint64_t tw_trail_tick(const tw_world *world, uint64_t seen_tick);

/* Where the entity was at the end of `tick`; or, if it has been teleported or has changed audience
 * since, just after that. The tick is tw_trail_tick's, or at most two ago. */
tw_point tw_trail_position(const tw_world *world, const tw_entity *entity, uint64_t tick);

/* Its box at that time. That of a gate is its collider's, which may be larger than any body. */
tw_rect tw_trail_box(const tw_world *world, const tw_entity *entity, uint64_t tick);

/* How far, on either axis, any fighter may have walked since `tick`; but at most 8 tiles. */
int32_t tw_trail_slack(const tw_world *world, uint64_t tick);
