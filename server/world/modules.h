/* What each module of a world archives. Only archive.h and settling.h use these. */
#pragma once
#include "world/keeping.h"

/* An entity's share of a module. Each is called if the entity has that module's member, or the
 * archive has. Reading makes the member, and files it in the module's indexes and agendas; it tells
 * no hook. All of the entity that is not a module's is by then in place, health and avatar too, but
 * other entities may be yet to come. The order is that below. */
void tw_combat_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity);
void tw_contact_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity);
void tw_monsters_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity);
void tw_routes_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity);

/* For saving: what tw_combat_carry would take from a player's body. Reading gives it to a new body,
 * which has been made from the players' prefab as that now is, and perhaps on another map. */
void tw_combat_archive_carried(tw_archive *archive, const tw_keeping *keeping, tw_entity *body);

/* Likewise for where it respawns, which means something only on one map. */
void tw_combat_archive_respawn(tw_archive *archive, const tw_keeping *keeping, tw_entity *body);

/* The rest of a module. Each is always called, once, after all entities, so it is also where
 * reading checks or mends what they say of one another. Saving writes these in most commits, so
 * they must then be small. */
void tw_combat_archive(tw_archive *archive, const tw_keeping *keeping);
void tw_contact_archive(tw_archive *archive, const tw_keeping *keeping);
void tw_monsters_archive(tw_archive *archive, const tw_keeping *keeping);
void tw_routes_archive(tw_archive *archive, const tw_keeping *keeping);

/* Gives saved monsters their first turns again, counted from a later tick than they were read at.
 */
void tw_monsters_restart(tw_world *world);
