/* Who is in which guild. Each change reaches every world at once, and is noted in the journal. */
#pragma once
#include "realm/realm.h"

/* Fails as tw_guilds_found does. */
tw_status tw_membership_found(tw_realm *realm, const char *name, tw_guild_id *out, tw_error *err);

/* Leaves its players, and every other entity that was in it, in none. */
void tw_membership_disband(tw_realm *realm, tw_guild_id guild);

/* Puts the player, and all that it owns, in `guild`, or in none if that is 0. */
void tw_membership_set(tw_realm *realm, tw_player *player, tw_guild_id guild);

/* By id. The caller clears the list. */
tw_players tw_membership_players(const tw_realm *realm, tw_guild_id guild);
