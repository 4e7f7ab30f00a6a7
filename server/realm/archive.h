/* A realm's part of a checkpoint, in two halves: what its worlds need, and what needs them. */
#pragma once
#include "base/archive.h"
#include "realm/realm.h"

/* Its tick, time, guilds, accounts, bans and counters; but not its journal. Read into an empty one.
 */
void tw_realm_archive_rolls(tw_archive *archive, tw_realm *realm);

/* Its instances and players, and what is planned for those. Read once the worlds are all there. */
void tw_realm_archive_play(tw_archive *archive, tw_realm *realm);
