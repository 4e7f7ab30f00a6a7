/* Moving players from map to map, on the connections that they have. That can be done only between
 * steps, so what is asked for during one waits for tw_travel_settle. */
#pragma once
#include "realm/realm.h"

/* At an object; or else at a position, if `placed`; or else at the map's spawn. */
typedef struct {
    const char *map;
    const char *object; /* Its name. NULL or "" for none. */
    bool placed;
    tw_pixels tiles;
} tw_destination;

/* Each arrival is sent all that it sees, so no more than this are moved between two steps. */
enum { TW_TRAVEL_MOVES_PER_TICK = 256 };

/* Moves the player now, to as near as there is room, with its name, guild, fields, health and
 * cooldowns. What else it owns stays. On failure, so does the player. */
tw_status tw_travel_move(tw_realm *realm, tw_player *player, const tw_destination *to,
                         tw_error *err);

/* Copies `to` for later, in place of any move that the player is waiting for. Fails if there is no
 * such map. A failure that comes later is an event, and a complaint to the host. */
tw_status tw_travel_plan_move(tw_realm *realm, tw_player *player, const tw_destination *to,
                              tw_error *err);

/* Has the player kicked later, whatever else is planned for it. */
void tw_travel_plan_kick(tw_realm *realm, tw_player *player, const char *text);

/* A player's trip, for a checkpoint. Reading gives it one; the realm's travellers are the caller's
 * concern. */
void tw_travel_archive_trip(tw_archive *archive, tw_player *player);

/* Plans the moves of those who went through a portal or an exit in the step just taken. */
void tw_travel_follow_portals(tw_realm *realm, tw_world *world);

/* Fails, naming it, if a portal or exit of the world leads to no place in the realm. */
tw_status tw_travel_check_portals(const tw_realm *realm, tw_world *world, tw_error *err);

/* Between steps: opens instances, does what is planned for players, and ends instances. What there
 * is no time for waits, in order, for the next call. */
void tw_travel_settle(tw_realm *realm);
