/* Who is in each guild, so that asking costs no more than the answer. */
#pragma once
#include "base/table.h"
#include "base/vec.h"
#include "world/types.h"

/* Zeroed, they are empty. */
typedef struct {
    tw_table by_guild; /* Each a tw_table whose keys are ids. */
} tw_rolls;

typedef TW_VEC(tw_player_id) tw_members;

void tw_rolls_clear(tw_rolls *rolls);

/* Each does nothing if that is so already, or `guild` is 0. */
void tw_rolls_add(tw_rolls *rolls, tw_guild_id guild, tw_player_id id);
void tw_rolls_remove(tw_rolls *rolls, tw_guild_id guild, tw_player_id id);

size_t tw_rolls_count(const tw_rolls *rolls, tw_guild_id guild);

/* Appends the guild's ids, in an order that depends on how they came. */
void tw_rolls_list(const tw_rolls *rolls, tw_guild_id guild, tw_members *out);
