#include "realm/membership.h"

#include "realm/cessions.h"

static void note_guild(tw_realm *realm, tw_guild_id guild, const char *type) {
    tw_realm_note(realm, NULL, type,
                  json_pack("{s:s}", "guild", tw_guilds_name(&realm->guilds, guild)));
}

tw_status tw_membership_found(tw_realm *realm, const char *name, tw_guild_id *out, tw_error *err) {
    TW_TRY(realm->roster.shared ? tw_guilds_found_derived(&realm->guilds, name, out, err)
                                : tw_guilds_found(&realm->guilds, name, out, err));
    tw_changes_note(&realm->changes, TW_FACT_GUILD, *out, 0);
    note_guild(realm, *out, "guild.created");
    return TW_OK;
}

/* Leaves what it owns as it is. */
static void move_member(tw_realm *realm, tw_player_id id, tw_guild_id guild) {
    tw_player *player = tw_table_get(&realm->players, id);
    tw_account *account = tw_accounts_get(&realm->accounts, id);
    if (account) tw_accounts_set_guild(&realm->accounts, account, guild);
    if (!player) return;
    tw_rolls_remove(&realm->guests, player->guild, id);
    player->guild = guild;
    if (!player->account) tw_rolls_add(&realm->guests, guild, id);
}

/* Its members' facts are left to name it, since to change them might undo a move to another guild
 * that has been made on another node. */
static void empty(tw_realm *realm, tw_guild_id guild) {
    tw_members members = tw_membership_list(realm, guild);
    TW_EACH (id, &members) move_member(realm, *id, 0);
    tw_vec_clear(&members);
    TW_EACH (world, &realm->worlds)
        TW_EACH (entity, &(*world)->entities)
            if (entity->guild == guild) tw_entity_set_guild(*world, entity, 0);
    tw_cessions_forfeit(realm, guild);
}

void tw_membership_retire(tw_realm *realm, tw_guild_id guild) {
    tw_table_put_number(&realm->guilds.retired, guild, 1);
    if (!tw_guilds_get(&realm->guilds, guild)) return;
    empty(realm, guild);
    tw_guilds_disband(&realm->guilds, guild);
}

void tw_membership_disband(tw_realm *realm, tw_guild_id guild) {
    empty(realm, guild);
    note_guild(realm, guild, "guild.disbanded");
    tw_changes_note(&realm->changes, TW_FACT_GUILD, guild, 0);
    TW_EACH (tie, &tw_guilds_get(&realm->guilds, guild)->ties)
        tw_changes_note(&realm->changes, TW_FACT_TIE, tw_tie_key(guild, tie->other), 0);
    tw_guilds_disband(&realm->guilds, guild);
    if (!realm->roster.shared && guild < TW_GUILD_FIRST_DERIVED_ID) return;
    tw_membership_retire(realm, guild);
    tw_changes_note(&realm->changes, TW_FACT_RETIRED, guild, 0);
}

tw_status tw_membership_relate(tw_realm *realm, tw_guild_id a, tw_guild_id b,
                               const tw_relation *relation, tw_error *err) {
    tw_guilds *guilds = &realm->guilds;
    uint64_t revision = guilds->revision;
    if (relation)
        TW_TRY(tw_guilds_tie(guilds, a, b, *relation, err));
    else
        tw_guilds_untie(guilds, a, b);
    if (guilds->revision == revision) return TW_OK;
    tw_changes_note(&realm->changes, TW_FACT_TIE, tw_tie_key(a, b), 0);
    tw_realm_note(realm, NULL, "guild.related",
                  json_pack("{s:s, s:s, s:s}", "guild", tw_guilds_name(guilds, a), "other",
                            tw_guilds_name(guilds, b), "relation",
                            relation ? tw_relation_name(*relation) : "strangers"));
    return TW_OK;
}

/* One of `player` and `account` may be NULL. Notes nothing for one who is in no guild. */
static void note_member(tw_realm *realm, const tw_player *player, const tw_account *account,
                        const char *type) {
    const char *guild = tw_guilds_name(&realm->guilds, player ? player->guild : account->guild);
    if (guild && player)
        tw_realm_note_player(realm, player, type, NULL);
    else if (guild)
        tw_realm_note(realm, NULL, type,
                      json_pack("{s:I, s:s, s:s, s:s}", "player", (json_int_t)account->id, "name",
                                account->name, "account", account->key, "guild", guild));
}

void tw_membership_put(tw_realm *realm, tw_player_id id, tw_guild_id guild) {
    move_member(realm, id, guild);
    TW_EACH (world, &realm->worlds) {
        size_t count;
        const tw_entity_id *owned = tw_entity_owned_by(*world, id, &count);
        for (size_t i = 0; i < count; i++)
            tw_entity_set_guild(*world, tw_entity_get(*world, owned[i]), guild);
    }
}

void tw_membership_set(tw_realm *realm, tw_player_id id, tw_guild_id guild) {
    const tw_player *player = tw_table_get(&realm->players, id);
    const tw_account *account = tw_accounts_get(&realm->accounts, id);
    if ((player ? player->guild : account->guild) == guild) return;
    note_member(realm, player, account, "guild.left");
    tw_membership_put(realm, id, guild);
    note_member(realm, player, account, "guild.joined");
    if (account || realm->roster.shared)
        tw_changes_note(&realm->changes, TW_FACT_MEMBER, id, guild);
}

void tw_membership_align(const tw_realm *realm, tw_world *world) {
    TW_EACH (entity, &world->entities) {
        if (!entity->alive || !entity->owner) continue;
        const tw_account *account = tw_accounts_get(&realm->accounts, entity->owner);
        if (account && entity->guild != account->guild)
            tw_entity_set_guild(world, entity, account->guild);
    }
}

tw_members tw_membership_list(const tw_realm *realm, tw_guild_id guild) {
    tw_members members = {0};
    tw_rolls_list(&realm->guests, guild, &members);
    tw_rolls_list(&realm->accounts.rolls, guild, &members);
    tw_vec_sort(&members, tw_compare_u32);
    return members;
}

size_t tw_membership_count(const tw_realm *realm, tw_guild_id guild) {
    return tw_rolls_count(&realm->guests, guild) + tw_rolls_count(&realm->accounts.rolls, guild);
}
