/* Tells the backend of land that has changed hands. */
#pragma once
#include "realm/realm.h"

/* Notes an event for each pair of owners since the last call. Call it after each step. */
void tw_cessions_note(tw_realm *realm, tw_world *world);

/* Frees a guild's land on every map, and notes that while the guild still has its name. */
void tw_cessions_forfeit(tw_realm *realm, tw_guild_id guild);
