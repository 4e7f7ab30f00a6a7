/* Who is in which guild. Each change reaches every world at once, and is noted in the journal. */
#pragma once
#include "realm/realm.h"

/* Fails as tw_guilds_found does. */
tw_status tw_membership_found(tw_realm *realm, const char *name, tw_guild_id *out, tw_error *err);

/* Leaves its members, and every other entity that was in it, in none. */
void tw_membership_disband(tw_realm *realm, tw_guild_id guild);

/* Puts a player or an account, which must exist, and all that it owns, in `guild`, or in none if
 * that is 0. */
void tw_membership_set(tw_realm *realm, tw_player_id id, tw_guild_id guild);

/* Sets how two guilds stand to one another; or makes them strangers, if `relation` is NULL. Fails
 * as tw_guilds_tie does. */
tw_status tw_membership_relate(tw_realm *realm, tw_guild_id a, tw_guild_id b,
                               const tw_relation *relation, tw_error *err);

/* Disbanding and setting, for what is on record already. Neither is noted as an event or a change,
 * and the guild to be retired or the player need not exist. */
void tw_membership_retire(tw_realm *realm, tw_guild_id guild);
void tw_membership_put(tw_realm *realm, tw_player_id id, tw_guild_id guild);

/* For a world that has been out of play: puts what accounts own there in their guilds. */
void tw_membership_align(const tw_realm *realm, tw_world *world);

/* Its players and its accounts that are offline, in order. The caller clears the list. */
tw_members tw_membership_list(const tw_realm *realm, tw_guild_id guild);
size_t tw_membership_count(const tw_realm *realm, tw_guild_id guild);
