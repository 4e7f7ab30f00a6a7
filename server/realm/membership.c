#include "realm/membership.h"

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
    TW_EACH (player, &realm->seats)
        if (*player && (*player)->guild == guild) (*player)->guild = 0;
    TW_EACH (world, &realm->worlds)
        TW_EACH (entity, &(*world)->entities)
            if (entity->alive && entity->guild == guild) tw_entity_set_guild(*world, entity, 0);
    note_guild(realm, guild, "guild.disbanded");
    tw_guilds_disband(&realm->guilds, guild);
}

void tw_membership_set(tw_realm *realm, tw_player *player, tw_guild_id guild) {
    if (player->guild == guild) return;
    if (player->guild) tw_realm_note_player(realm, player, "guild.left", NULL);
    player->guild = guild;
    if (guild) tw_realm_note_player(realm, player, "guild.joined", NULL);
    TW_EACH (world, &realm->worlds) {
        size_t count;
        const tw_entity_id *owned = tw_entity_owned_by(*world, player->id, &count);
        for (size_t i = 0; i < count; i++)
            tw_entity_set_guild(*world, tw_entity_get(*world, owned[i]), guild);
    }
}

tw_players tw_membership_players(const tw_realm *realm, tw_guild_id guild) {
    tw_players players = tw_realm_players(realm, NULL);
    size_t kept = 0;
    TW_EACH (player, &players)
        if ((*player)->guild == guild) players.items[kept++] = *player;
    players.count = kept;
    return players;
}
