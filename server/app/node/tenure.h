/* The leases that a node holds, from taking each until the commit that gives it up. Call only while
 * the node has a session, between ticks. Zeroed but for `server`, it holds none. */
#pragma once
#include "app/node/parts.h"

typedef struct {
    tw_server *server;
    TW_VEC(struct tw_holding_of_map *) holdings;
    uint64_t opened_tick; /* Openings are spread over ticks. */
    int openings;
    tw_error failure; /* Why one of the config's maps last failed to open; "" if none has. */
} tw_tenure;

/* The game's store must not be polled again. */
void tw_tenure_clear(tw_tenure *tenure);

/* After each survey: notes the leases that the node has gained, and tells the game of the maps. */
void tw_tenure_follow(tw_tenure *tenure);

/* Call often. It opens maps that are ready, and notices those that the game has closed. */
void tw_tenure_tend(tw_tenure *tenure);

/* Closes a map, if that is yet to do, and has the next commit release it. */
void tw_tenure_hand_over(tw_tenure *tenure, const char *map, const char *heir);

/* Fences a commit that the saver has just given, and adds what has become of leases. Returns
 * whether anything has. */
bool tw_tenure_take(tw_tenure *tenure, tw_commit *commit);
void tw_tenure_written(tw_tenure *tenure);

/* Whether any map that it has taken has yet to open. */
bool tw_tenure_is_opening(const tw_tenure *tenure);

/* A map's rules have been read again; and its file too, unless `map_hash` is NULL. */
void tw_tenure_note_reload(tw_tenure *tenure, const tw_world *world, const uint64_t *map_hash);
