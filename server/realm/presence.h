/* Clients' coming and going: logging in, dropping out, and coming back to the same body. A client
 * that is refused or replaced is added to the realm's dismissals. */
#pragma once
#include "realm/realm.h"

/* What a player that has not left the game takes from one node to the next, besides its body. */
typedef struct {
    char *name;
    tw_guild_id guild; /* This and the next count only for a guest, since an account has its own. */
    uint64_t muted_until_tick, chat_paid_tick;
    uint32_t sequence, epoch; /* Its avatar's. */
    struct tw_trip *trip;     /* Where it is bound for, or NULL. */
} tw_stay;

/* Where a player's body is to be put, going by its record. */
typedef struct {
    tw_world *world;
    bool placed; /* Otherwise it starts at the spawn. */
    tw_point position;
    const tw_stay *stay; /* If it has one, the login's map is ignored. */
    const char *from;    /* With that, the map that it has left for this one, if any. */
} tw_whereabouts;

/* Uses up a login's ticket, and opens its account if that is new. Once that has been saved, the
 * login may join. */
void tw_presence_spend(tw_realm *realm, tw_seat seat, const tw_login *login);

/* Seats the client. A login that resumes, or whose account has a body in play, takes over that
 * body. Any other gets a new one, at `last` unless that is NULL or the login names another map;
 * and only then is the player returned. A watcher's login has nothing to do with any body.
 * A login that has its `player` may have no seat, and is then away; and if it resumes, it needs no
 * body in play. */
tw_player *tw_presence_join(tw_realm *realm, tw_seat seat, const tw_login *login,
                            const tw_whereabouts *last);

/* The player's client has gone. If it was `dropped`, or is in a fight, the body stops and stays
 * for the grace period; but only one that was dropped can resume. */
void tw_presence_lose(tw_realm *realm, tw_player *player, bool dropped);

/* Between steps: those whose grace period is over leave, and bans end. */
void tw_presence_settle(tw_realm *realm);

/* Adds a ban, and kicks those whom it covers. Between steps. */
tw_status tw_presence_ban(tw_realm *realm, const tw_ban *ban, size_t *kicked, tw_error *err);
