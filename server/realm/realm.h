/* What spans maps: the worlds in play and the players in them. Like a world, a realm has no I/O
 * and belongs to one thread. */
#pragma once
#include "world/world.h"

typedef struct {
    tw_player_id id; /* From 1, and never used twice. */
    tw_world *world;
    tw_avatar *avatar;
} tw_player;

/* A zeroed realm is empty. */
typedef struct {
    TW_VEC(tw_world *) worlds;
    TW_VEC(tw_player *) seats; /* By seat index; NULL where nobody sits. */
    tw_table players;          /* By id. */
    tw_player_id last_player_id;
} tw_realm;

void tw_realm_clear(tw_realm *realm);

/* Puts a world in play, as the last. Takes it over, even on failure. Maps' names must differ. */
tw_status tw_realm_add_world(tw_realm *realm, tw_world *world, tw_error *err);

/* Destroys a world, which must have no players. */
void tw_realm_remove_world(tw_realm *realm, tw_world *world);

/* `name` may be NULL if there is just one world. */
tw_status tw_realm_find_world(const tw_realm *realm, const char *name, tw_world **out,
                              tw_error *err);

/* Seats a new player, who is given a name if it has none. The seat must be free. */
tw_status tw_realm_join(tw_realm *realm, tw_seat seat, tw_world *world, const char *name,
                        tw_error *err);
void tw_realm_leave(tw_realm *realm, tw_player *player);

/* NULL if that occupant of the seat has gone. */
tw_player *tw_realm_seated(const tw_realm *realm, tw_seat seat);

tw_status tw_realm_find_player(const tw_realm *realm, uint64_t id, tw_player **out, tw_error *err);

/* Finding fails with TW_ERR_NOT_FOUND. Founding gives the guild that has the name, if one does. */
tw_status tw_realm_find_guild(const tw_realm *realm, const char *name, tw_guild_id *out,
                              tw_error *err);
tw_status tw_realm_found_guild(tw_realm *realm, const char *name, tw_guild_id *out, tw_error *err);
