/* A world's archives, for either purpose of keeping.h. Call between steps.
 *
 * To load what was saved: make the world, set its tick and time, and give it its definitions and
 * edits; read its entities and timers, in any order; then its placed objects; and last its rest. */
#pragma once
#include "world/avatar.h"
#include "world/keeping.h"

/* An entity, with its modules. Reading makes it under its own id, as it was and not as its prefab
 * now is, even past the world's limit; if it is in a wall, the next step moves it out. *entity is
 * then NULL if there was a problem. A player's body is not for saving this way. */
void tw_entity_archive(tw_archive *archive, const tw_keeping *keeping, tw_entity **entity);

void tw_input_archive(tw_archive *archive, tw_input *input);

/* Which of the map's objects have been made entities. It changes only in tw_api_populate. Saving
 * leaves out those whose entities do not last, so that they are made again. */
void tw_world_archive_placed(tw_archive *archive, const tw_keeping *keeping);

/* The odds and ends: id counters, randomness, weather, waiting hooks and the modules' own. It is
 * small, and nothing says when it has changed. */
void tw_world_archive_rest(tw_archive *archive, const tw_keeping *keeping);

/* A checkpoint of all but its definitions. Read into a world that has those and its guilds, tick
 * and time, and has no entity or edit. Its avatars are then sent everything afresh. */
void tw_world_archive(tw_archive *archive, tw_world *world);
