/* Losing and gaining health, being hindered, dying and coming back. These calls ask the rules
 * nothing, and remove no entity. Any `attacker` may be NULL. */
#pragma once
#include "world/combat/ability.h"

/* Each returns the health really lost or gained, which for the dead is none. `ability` is only
 * for the hooks, and may be NULL. */
int32_t tw_health_damage(tw_world *world, tw_entity *entity, int32_t amount, tw_entity *attacker,
                         const char *ability);
int32_t tw_health_heal(tw_world *world, tw_entity *entity, int32_t amount);

/* Like damage of all its health, but even to the invulnerable. */
void tw_health_kill(tw_world *world, tw_entity *entity, tw_entity *attacker);

/* Sets both, which must be positive, crediting nobody. The dead come back where they lie. */
void tw_health_set(tw_world *world, tw_entity *entity, int32_t health, int32_t max_health);

/* Slows, stuns, and knocks back along `away`. It does nothing to the dead, the fixed and the
 * unstoppable. */
void tw_health_hinder(tw_world *world, tw_entity *entity, const tw_effects *effects, tw_point away);

/* Ends any slow, stun and knockback. */
void tw_health_cleanse(tw_world *world, tw_entity *entity);

/* Brings a fighter's status, and its place in the agenda, into line with the rest of it. */
void tw_health_review(tw_world *world, tw_entity *entity);

/* For combat's step: ends effects, regenerates, and removes or respawns corpses. */
void tw_health_step(tw_world *world);
