/* Guilds and how they stand to one another. The realm owns them, and its worlds read them. */
#pragma once
#include "world/types.h"

#include <stdbool.h>

typedef enum { TW_NEUTRAL, TW_ALLY, TW_ENEMY } tw_relation;

typedef struct tw_guilds tw_guilds;

/* NULL for 0, or if `guilds` is NULL. */
const char *tw_guilds_name(const tw_guilds *guilds, tw_guild_id guild);

/* An entity is an ally of itself, its owner's other entities and its guild. One with no guild and
 * no owner is wild: an ally of the wild, and an enemy of all else. Guilds are as they have been
 * related, and everyone else is as the world's `strangers` says. */
tw_relation tw_relation_between(const tw_world *world, const tw_entity *a, const tw_entity *b);
