/* A game with small limits, and an honest player in it. Whatever a target does to the game, that
 * player's client must understand all that it is sent, and its mirror must match the server's. */
#pragma once
#include "c/client.h"
#include "game/game.h"
#include "stream/feed.h"

#define FUZZ_TIME_MS INT64_C(1800000000000) /* When every match begins. */

typedef struct {
    tw_config config;
    tw_game *game;
    tw_client *client; /* NULL until the player joins, and once it is dismissed. */
    tw_feed feed;
    tw_history history;
    tw_random random;
} fuzz_match;

/* Initialises `game` too, with no maps. `settings` is NULL, or pairs of key and value that end so.
 */
void fuzz_match_init(fuzz_match *match, tw_game *game, const char *const *settings);
void fuzz_match_clear(fuzz_match *match);

/* Puts the map at `path` in play. */
tw_status fuzz_match_load(fuzz_match *match, const char *path, tw_error *err);

/* Makes the scratch folder hold no file but arena.tmx and its rules, which have a little of
 * everything. */
void fuzz_match_write_arena(void);

/* The player takes a seat that no connection of a target's gets. */
void fuzz_match_join(fuzz_match *match);

/* The join of the account "ann" in seat 0, with its saved body if it has one. Apply it at once. */
tw_event fuzz_match_prepare_login(fuzz_match *match, tw_store *store, uint32_t serial);

/* Commits all that has changed in a game that is saved, and waits for that. */
void fuzz_match_save(fuzz_match *match, tw_store *store);

/* The player moves at random, and the game steps. The batch lasts until the next step. The realm's
 * dismissals are left for the caller, and forgotten by the next step. */
tw_batch *fuzz_match_step(fuzz_match *match);
