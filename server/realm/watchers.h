/* Clients that only look on. A watcher is no player: it has no body, id or guild, and neither the
 * rules nor the backend hear of it. Those that are refused or replaced become dismissals. */
#pragma once
#include "realm/realm.h"

enum { TW_MAX_WATCHERS = 1024 };

struct tw_watcher {
    tw_account *account;
    tw_world *world;
    tw_avatar *avatar; /* It has no seat while the watcher is away. */
    tw_host host;
    tw_login_id login;
    uint64_t leave_tick; /* When it is forgotten, if it is away. */
};

/* Seats a new one at the spawn of the login's map, in place of any that the account has. */
tw_status tw_watchers_join(tw_realm *realm, tw_seat seat, const tw_login *login,
                           tw_account *account, tw_error *err);

/* Each gives NULL if there is none. */
tw_watcher *tw_watchers_seated(const tw_realm *realm, tw_seat seat);
tw_watcher *tw_watchers_of_login(const tw_realm *realm, tw_login_id login);

void tw_watchers_resume(tw_realm *realm, tw_watcher *watcher, tw_seat seat, tw_host host);

/* Its client has gone. One that was `dropped` may resume within the grace period. */
void tw_watchers_lose(tw_realm *realm, tw_watcher *watcher, bool dropped);

/* Between steps: forgets those whose grace period is over. */
void tw_watchers_settle(tw_realm *realm);

/* Dismisses those whom a ban covers, and returns how many. */
size_t tw_watchers_ban(tw_realm *realm, const tw_ban *ban, const char *text);

/* Dismisses the account's, if it is on that world, and returns whether it was. */
bool tw_watchers_kick(tw_realm *realm, const tw_world *world, const char *account,
                      const char *text);

/* Dismisses the one of that login, if it is here, since its account has another elsewhere. */
void tw_watchers_replace(tw_realm *realm, tw_login_id login);

/* Forgets those of a world that is about to change nodes, and has their clients follow it. */
void tw_watchers_send(tw_realm *realm, const tw_world *world);

/* Dismisses those of a world that is about to go. */
void tw_watchers_evict(tw_realm *realm, const tw_world *world);

/* For a checkpoint, after the accounts and the worlds. */
void tw_watchers_archive(tw_archive *archive, uint32_t tag, tw_realm *realm);

/* Leaves their avatars to their worlds. */
void tw_watchers_clear(tw_realm *realm);
