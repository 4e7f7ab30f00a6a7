/* Moving players from map to map, on the connections that they have. That can be done only between
 * steps, so what is asked for during one waits for tw_travel_settle. */
#pragma once
#include "realm/realm.h"
#include "world/contact/link.h"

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
 * cooldowns. What else it owns stays. On failure, so does the player. If another node runs the
 * map, the tw_player is destroyed, and it is for that node to find the place. */
tw_status tw_travel_move(tw_realm *realm, tw_player *player, const tw_destination *to,
                         tw_error *err);

/* Copies `to` for later, in place of any move that the player is waiting for. Fails if there is no
 * such map. A failure that comes later is an event, and a complaint to the host. */
tw_status tw_travel_plan_move(tw_realm *realm, tw_player *player, const tw_destination *to,
                              tw_error *err);

/* Has the player kicked later, whatever else is planned for it. */
void tw_travel_plan_kick(tw_realm *realm, tw_player *player, const char *text);

/* The trip of a player who is in `world`, or has left and is in none. Reading makes one, which the
 * caller frees; the realm's travellers are the caller's concern too. */
void tw_travel_archive_trip(tw_archive *archive, struct tw_trip **trip, tw_player_id player,
                            tw_world *world);

/* The name of the map that a trip leads to. */
const char *tw_trip_map(const struct tw_trip *trip);

/* For a trip from another node to `world`: where it ends; and then, once the player has a body,
 * either the rest of it, or the news of why it has not ended there. */
tw_status tw_trip_locate(const struct tw_trip *trip, tw_world *world, tw_player_id player,
                         tw_point *out, tw_error *err);
void tw_trip_finish(tw_realm *realm, const struct tw_trip *trip, const tw_player *player,
                    tw_error *failure);

/* In a cluster, a link to an object on any map may lead to one that the realm does not have. Such a
 * player waits, and this gives its link, until it is told which map that is, or NULL for none. */
const tw_link *tw_travel_is_lost(const tw_realm *realm, const tw_player *player);
void tw_travel_direct(tw_realm *realm, tw_player *player, const char *map);

/* Between steps: sends on all the players and watchers of a world that is about to change nodes. */
void tw_travel_hand_over(tw_realm *realm, tw_world *world);

/* Plans the moves of those who went through a portal or an exit in the step just taken. */
void tw_travel_follow_portals(tw_realm *realm, tw_world *world);

/* Between steps: opens instances, does what is planned for players, and ends instances. What there
 * is no time for waits, in order, for the next call. */
void tw_travel_settle(tw_realm *realm);
