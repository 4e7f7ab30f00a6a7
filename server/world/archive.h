/* A world's archives, for either purpose of keeping.h. Call between steps.
 *
 * To load what was saved: make the world, set its tick and time, and give it its definitions and
 * edits; read its entities and timers, in any order; then its placed objects; and last its rest. */
#pragma once
#include "world/keeping.h"
#include "world/prefab.h"

/* An entity, with its modules. Reading makes it under its own id, as it was and not as its prefab
 * now is, even past the world's limit; if it is in a wall, the next step moves it out. *entity is
 * then NULL if there was a problem. A player's body is not for saving this way. */
void tw_entity_archive(tw_archive *archive, const tw_keeping *keeping, tw_entity **entity);

/* For saving: a player's body, which is where it was and what it would take to another map. */
void tw_avatar_save(tw_world *world, const tw_avatar *avatar, tw_buffer *out);

/* Like tw_avatar_create, for a player that has been saved. The body has a new id, and the players'
 * prefab as that now is. Unless `in_place`, it is at the map's spawn. Fails with TW_ERR_FORMAT if
 * the bytes are damaged. */
tw_status tw_avatar_restore(tw_world *world, tw_seat seat, tw_placement placement, tw_bytes saved,
                            bool in_place, tw_avatar **out, tw_error *err);

/* Which of the map's objects have been made entities. It changes only in tw_api_populate. Saving
 * leaves out those whose entities do not last, so that they are made again. */
void tw_world_archive_placed(tw_archive *archive, const tw_keeping *keeping);

/* The odds and ends: id counters, randomness, weather, waiting hooks and the modules' own. It is
 * small, and nothing says when it has changed. */
void tw_world_archive_rest(tw_archive *archive, const tw_keeping *keeping);

/* A checkpoint of all but its definitions. Read into a world that has those and its guilds, tick
 * and time, and has no entity or edit. Its avatars are then sent everything afresh. */
void tw_world_archive(tw_archive *archive, tw_world *world);
