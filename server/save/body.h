/* The record of a player's body: where it was, and what it carries. */
#pragma once
#include "realm/presence.h"
#include "world/keeping.h"

typedef struct {
    char *map;
    tw_saved_spot spot;
    json_t *fields;           /* May be NULL. */
    uint64_t instance;        /* Its number, if that map was one. */
    char *home, *home_object; /* That instance's; otherwise NULL. */
    tw_stay stay; /* Its name is NULL unless the player was still in a cluster's game. */
} tw_saved_body;

/* A cluster's node writes the stay too, unless the player is TW_GOING_OUT; and with it the trip, if
 * it is TW_GOING_TO_NODE. */
void tw_saved_body_write(tw_archive *archive, const tw_realm *realm, const tw_player *player,
                         tw_going going);

/* Reads all that needs no body, into a zeroed struct that the caller clears whatever happens. */
void tw_saved_body_read(tw_archive *archive, tw_saved_body *out);
void tw_saved_body_clear(tw_saved_body *saved);

/* After that, gives a player's new body its fields, and reads on for its quirks, health and
 * cooldowns. Its respawn point and a free camera count only if it `is_back` on the map that it
 * left. */
void tw_saved_body_dress(tw_archive *archive, const tw_saved_body *saved, const tw_player *player,
                         bool is_back);
