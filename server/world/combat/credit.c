#include "world/combat/credit.h"

#include "world/world.h"

/* Where `id` is, or belongs. */
static size_t place_of(const tw_credit_shares *shares, uint32_t id) {
    return tw_vec_bisect(share, shares, share->id < id);
}

static bool drop_less_than(tw_credit_shares *shares, int32_t damage) {
    tw_credit_share *least = shares->items, *end = shares->items + shares->count;
    for (tw_credit_share *share = least; share < end; share++)
        if (share->damage < least->damage) least = share;
    if (least->damage >= damage) return false;
    tw_vec_remove(shares, (size_t)(least - shares->items));
    return true;
}

static void add(tw_credit_shares *shares, uint32_t id, int32_t damage) {
    size_t place = place_of(shares, id);
    if (place < shares->count && shares->items[place].id == id) {
        shares->items[place].damage += damage;
        return;
    }
    if (shares->count == TW_CREDIT_MAX_SHARES) {
        if (!drop_less_than(shares, damage)) return;
        place = place_of(shares, id);
    }
    tw_vec_insert(shares, place, (tw_credit_share){id, damage});
}

void tw_credit_add(tw_credit *credit, tw_player_id player, tw_guild_id guild, int32_t damage) {
    if (player) add(&credit->players, player, damage);
    if (guild) add(&credit->guilds, guild, damage);
}

static int compare_ranks(const void *a, const void *b) {
    const tw_credit_share *left = a, *right = b;
    if (left->damage != right->damage) return TW_ORDER(right->damage, left->damage);
    return TW_ORDER(left->id, right->id);
}

static json_t *describe(const tw_world *world, const tw_credit_shares *shares, bool guilds) {
    tw_credit_shares ranked = {0};
    TW_EACH (share, shares) tw_vec_push(&ranked, *share);
    tw_vec_sort(&ranked, compare_ranks);
    json_t *list = json_array();
    TW_EACH (share, &ranked) {
        json_t *who = guilds ? json_string(tw_guilds_name(world->guilds, share->id))
                             : json_integer(share->id);
        if (who)
            json_array_append_new(list, json_pack("{s:o, s:I}", guilds ? "guild" : "player", who,
                                                  "damage", (json_int_t)share->damage));
    }
    tw_vec_clear(&ranked);
    return list;
}

json_t *tw_credit_describe(const tw_world *world, const tw_credit *credit) {
    return json_pack("{s:o, s:o}", "players", describe(world, &credit->players, false), "guilds",
                     describe(world, &credit->guilds, true));
}

void tw_credit_clear(tw_credit *credit) {
    tw_vec_clear(&credit->players);
    tw_vec_clear(&credit->guilds);
}
