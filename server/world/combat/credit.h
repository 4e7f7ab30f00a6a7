/* Who has done how much damage to one entity. */
#pragma once
#include "base/vec.h"
#include "world/types.h"

#include <jansson.h>

enum { TW_CREDIT_MAX_SHARES = 4096 };

typedef struct {
    uint32_t id; /* Of a player, or of a guild. */
    int64_t damage;
} tw_credit_share;

typedef TW_VEC(tw_credit_share) tw_credit_shares; /* By id. */

/* A zeroed one is empty. */
typedef struct {
    tw_credit_shares players, guilds;
} tw_credit;

/* Either id may be 0. Once a list is full, a newcomer gets in only by outdoing the least share. */
void tw_credit_add(tw_credit *credit, tw_player_id player, tw_guild_id guild, int32_t damage);

/* A new object with the lists `players` and `guilds`: most damage first, and of equals the lower
 * id. Guilds that no longer exist are left out. */
json_t *tw_credit_describe(const tw_world *world, const tw_credit *credit);

void tw_credit_clear(tw_credit *credit);
