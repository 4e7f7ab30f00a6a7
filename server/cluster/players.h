/* Which map each player of a cluster belongs to, and which login it has.
 *
 * Only the node that holds a player's map may have it in play, write its records or give it to
 * another map; if that map is gone, any node may take it. Each admission first reads the player's
 * row, and then claims it by a compare-and-set. So of two nodes that both think that they may, one
 * fails and reads again. Moves and leavings are written by commits: see passages.h.
 *
 * The calls here wait for the database, so all but the first belong on a clerk's thread. */
#pragma once
#include "realm/stubs.h"
#include "store/sql.h"

enum { TW_PLAYERS_ID_BLOCK = 1024 };

/* What the database had of a player. */
typedef struct {
    bool found;      /* It has a row. One that was copied in has only records until it logs in. */
    tw_player_id id; /* 0 if it has neither. */
    int64_t turn;    /* Counts claims. */
    char *map;
    bool has_lease; /* That map has one, */
    int64_t holder; /* and this session holds it, unless it is 0. */
    /* The watcher's that was asked for; else 0 unless it is on a map, or on its way to one. */
    tw_login_id login;
    bool resumable;
    tw_login terms; /* What that login came with. */

    /* These are read only if the player may be this node's. */
    tw_buffer body;
    tw_stubs stubs;
    bool damaged;
} tw_standing;

typedef enum { TW_CLAIM_PLAY, TW_CLAIM_WATCH, TW_CLAIM_GIVE } tw_claim_kind;

/* One login's dealings with the database. It owns all that it has. */
typedef struct {
    tw_login login;
    tw_player_id known_id; /* That of the login's account, if the realm has it. */
    tw_standing standing;

    /* A claim sets the player's login to `terms`; or its watcher's; or only gives it to a map. */
    tw_claim_kind kind;
    char *map;
    tw_login terms;
    bool spends; /* It writes the standing's stubs too. */
    bool won;
} tw_petition;

typedef TW_VEC(tw_petition *) tw_petitions;
typedef TW_VEC(tw_login_id) tw_login_ids;

void tw_petition_clear(tw_petition *petition);

/* Makes the tables if need be, and has all later ids be above `last_id`. The cluster's secret is
 * the first that was offered: it replaces the `size` bytes at `secret`. */
tw_status tw_players_join(tw_database *database, tw_player_id last_id, uint8_t *secret, size_t size,
                          tw_error *err);

/* Gives the first of TW_PLAYERS_ID_BLOCK ids that no other caller will get. */
tw_status tw_players_reserve(tw_database *database, int64_t *first, tw_error *err);

/* Reads the standing of each, by its account, or else its login. */
tw_status tw_players_look(tw_database *database, int64_t session, const tw_petitions *petitions,
                          tw_error *err);

/* In a transaction, makes the claim of each whose row is still as in its standing, and sets `won`
 * if so. It waits for no other writer of a row, but loses. A watcher's login lasts `watch_ms`. */
tw_status tw_players_claim(tw_database *database, int64_t session, int64_t watch_ms,
                           const tw_petitions *petitions, tw_error *err);

/* Appends up to `limit` logins whose players are for this node to put in play, and whose clients
 * have not come: those of maps that it has taken over or that are gone, and those sent over a
 * second ago. */
tw_status tw_players_find_strays(tw_database *database, int64_t session, int64_t limit,
                                 tw_login_ids *out, tw_error *err);

/* Has watchers' logins last for `watch_ms` more, and appends those that have been replaced. */
tw_status tw_players_keep_watching(tw_database *database, const tw_login_ids *logins,
                                   int64_t watch_ms, tw_login_ids *replaced, tw_error *err);
