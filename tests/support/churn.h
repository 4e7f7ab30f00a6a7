/* Random changes to a staged world, for tests of what its clients are sent. */
#pragma once
#include "support/stage.h"

enum { CHURN_GUILDS = 3 }; /* Their ids count from 1. */
enum { CHURN_PLAYER_SIGHT = 4 };

/* The seed picks its grid, gait and chunk size. It has those guilds, fields named after who is
 * shown them, and players who can fight and are all enemies. */
test_stage *churn_stage(uint64_t seed);

void churn_define(tw_world *world, tw_shelf shelf, const char *name, const void *definition,
                  size_t size);

/* Some cell, and the centre of one. */
tw_point churn_cell(const tw_world *world, tw_random *random);
tw_point churn_place(const tw_world *world, tw_random *random);

/* It may be a fighter, a monster or a blocker. */
tw_prefab churn_prefab(tw_random *random);

/* Gives `placement` a place and a heading. Returns 0 if a wall was in the way. */
tw_entity_id churn_spawn(tw_world *world, tw_prefab prefab, tw_placement placement,
                         tw_random *random);

/* The nearest other entity of `guild`, or of any if that is 0, that `viewer` sees; or 0. */
tw_entity_id churn_neighbour(const tw_world *world, const tw_entity *viewer, tw_guild_id guild);

/* Has an entity use one of the abilities that hit enemies, or one of those that hit allies. */
void churn_attack(tw_world *world, tw_entity *actor, tw_entity_id target, bool on_allies,
                  tw_random *random);

void churn_edit(tw_world *world, tw_random *random);

/* Sets or removes the field with that visibility. */
void churn_field(tw_world *world, tw_entity *entity, tw_visibility visibility, tw_random *random);

/* Stuns, slows or pushes it. */
void churn_hinder(tw_world *world, tw_entity *entity, tw_random *random);

/* Changes one thing of an entity's motion or looks, but not who may see it. */
void churn_entity(tw_world *world, tw_entity *entity, tw_random *random);

/* Has an entity say, send or do something, for those who see it. */
void churn_post(tw_world *world, const tw_entity *entity, tw_random *random);

/* Has a client send an input or an action, or ask for a check or a resync. */
void churn_client(test_seat *seat, tw_random *random);
