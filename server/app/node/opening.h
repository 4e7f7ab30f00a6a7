/* Putting in play a map whose lease a node has gained, and taking out one that it gives up. Each
 * leaves a recording able to follow. The map's scope must be held by the store. */
#pragma once
#include "app/node/library.h"
#include "app/node/parts.h"

/* An instance that was planned here. If it fails, the instance is forgotten. `volume` may be NULL.
 */
tw_status tw_open_planned(tw_server *server, const tw_lease *lease, const tw_volume *volume,
                          tw_error *err);

/* Any other, as it was saved. `record` is an instance's. If it fails, all that is saved is kept.
 * A large one gives TW_NOT_YET: call again once the game is no longer unpacking it. */
tw_status tw_open_taken(tw_server *server, const tw_lease *lease, const tw_volume *volume,
                        tw_bytes record, tw_error *err);

/* Sends away its clients, and puts all of it in the next commit. */
void tw_close_for_heir(tw_server *server, tw_world *world);

/* Tells the clients of a world, or of all if that is NULL, to try again at any node. */
void tw_send_away(tw_server *server, const tw_world *world, const char *text);
