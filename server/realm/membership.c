#include "realm/membership.h"

#include "realm/cessions.h"

static void note_guild(tw_realm *realm, tw_guild_id guild, const char *type) {
    tw_realm_note(realm, NULL, type,
                  json_pack("{s:s}", "guild", tw_guilds_name(&realm->guilds, guild)));
}

tw_status tw_membership_found(tw_realm *realm, const char *name, tw_guild_id *out, tw_error *err) {
    TW_TRY(tw_guilds_found(&realm->guilds, name, out, err));
    note_guild(realm, *out, "guild.created");
    return TW_OK;
}

void tw_membership_disband(tw_realm *realm, tw_guild_id guild) {
    tw_player *player;
    for (size_t at = 0; (player = tw_table_next(&realm->players, &at));)
        if (player->guild == guild) player->guild = 0;
    tw_account_list accounts = tw_accounts_in(&realm->accounts, guild);
    TW_EACH (account, &accounts) tw_accounts_set_guild(&realm->accounts, *account, 0);
    tw_vec_clear(&accounts);
    TW_EACH (world, &realm->worlds)
        TW_EACH (entity, &(*world)->entities)
            if (entity->alive && entity->guild == guild) tw_entity_set_guild(*world, entity, 0);
    tw_cessions_forfeit(realm, guild);
    note_guild(realm, guild, "guild.disbanded");
    tw_guilds_disband(&realm->guilds, guild);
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

void tw_membership_set(tw_realm *realm, tw_player_id id, tw_guild_id guild) {
    tw_player *player = tw_table_get(&realm->players, id);
    tw_account *account = tw_accounts_get(&realm->accounts, id);
    if ((player ? player->guild : account->guild) == guild) return;
    note_member(realm, player, account, "guild.left");
    if (player) player->guild = guild;
    if (account) tw_accounts_set_guild(&realm->accounts, account, guild);
    note_member(realm, player, account, "guild.joined");
    TW_EACH (world, &realm->worlds) {
        size_t count;
        const tw_entity_id *owned = tw_entity_owned_by(*world, id, &count);
        for (size_t i = 0; i < count; i++)
            tw_entity_set_guild(*world, tw_entity_get(*world, owned[i]), guild);
    }
}

static int compare_ids(const void *a, const void *b) {
    tw_player_id left = *(const tw_player_id *)a, right = *(const tw_player_id *)b;
    return (left > right) - (left < right);
}

tw_members tw_membership_list(const tw_realm *realm, tw_guild_id guild) {
    tw_members members = {0};
    const tw_player *player;
    for (size_t at = 0; (player = tw_table_next(&realm->players, &at));)
        if (player->guild == guild && !player->account) tw_vec_push(&members, player->id);
    tw_account_list accounts = tw_accounts_in(&realm->accounts, guild);
    TW_EACH (account, &accounts) tw_vec_push(&members, (*account)->id);
    tw_vec_clear(&accounts);
    tw_vec_sort(&members, compare_ids);
    return members;
}
