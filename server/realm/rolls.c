#include "realm/rolls.h"

static void destroy(tw_table *roll) {
    tw_table_clear(roll);
    free(roll);
}

void tw_rolls_clear(tw_rolls *rolls) {
    tw_table *roll;
    for (size_t at = 0; (roll = tw_table_next(&rolls->by_guild, &at));) destroy(roll);
    tw_table_clear(&rolls->by_guild);
}

void tw_rolls_add(tw_rolls *rolls, tw_guild_id guild, tw_player_id id) {
    if (!guild) return;
    tw_table *roll = tw_table_get(&rolls->by_guild, guild);
    if (!roll) tw_table_put(&rolls->by_guild, guild, roll = tw_alloc(1, sizeof *roll));
    tw_table_put_number(roll, id, 1);
}

void tw_rolls_remove(tw_rolls *rolls, tw_guild_id guild, tw_player_id id) {
    tw_table *roll = tw_table_get(&rolls->by_guild, guild);
    if (!roll) return;
    tw_table_remove(roll, id);
    if (roll->count) return;
    tw_table_remove(&rolls->by_guild, guild);
    destroy(roll);
}

size_t tw_rolls_count(const tw_rolls *rolls, tw_guild_id guild) {
    const tw_table *roll = tw_table_get(&rolls->by_guild, guild);
    return roll ? roll->count : 0;
}

void tw_rolls_list(const tw_rolls *rolls, tw_guild_id guild, tw_members *out) {
    const tw_table *roll = tw_table_get(&rolls->by_guild, guild);
    for (size_t at = 0; roll && tw_table_next(roll, &at);)
        tw_vec_push(out, (tw_player_id)roll->rows[at - 1].key);
}
