#include "realm/archive.h"

#include "realm/instance.h"
#include "realm/travel.h"
#include "realm/watchers.h"
#include "world/keeping_parts.h"

#define MAX_TIME_MS ((int64_t)253402300800 * 1000) /* The year 10000. */

/* These have no world to be counted by, and are never saved this way. */
#define ARCHIVE_TICK(archive, tag, member) TW_ARCHIVE_WITHIN(archive, tag, member, 0, TW_MAX_TICKS)

void tw_realm_archive_rolls(tw_archive *archive, tw_realm *realm) {
    ARCHIVE_TICK(archive, 1, realm->tick);
    TW_ARCHIVE_WITHIN(archive, 2, realm->time_ms, 0, MAX_TIME_MS);
    TW_ARCHIVE_WITHIN(archive, 3, realm->last_player_id, 0, INT32_MAX - 1);
    TW_ARCHIVE(archive, 4, realm->last_instance_number);
    size_t at = 0;
    tw_guilds *guilds = &realm->guilds;
    TW_ARCHIVE_WHILE (part, archive, 5, at < guilds->in_order.count)
        tw_guild_archive(part, guilds,
                         tw_archive_reads(part) ? NULL : guilds->in_order.items[at++]);
    TW_ARCHIVE_PART (part, archive, 6, true) tw_guilds_archive(part, guilds);
    tw_accounts_archive(archive, 7, &realm->accounts, realm->last_player_id);
    tw_bans_archive(archive, 8, &realm->bans);
    TW_ARCHIVE(archive, 9, realm->chat.tick);
    tw_keep_numbers(archive, 10, &realm->chat.lines);
    TW_ARCHIVE_PART (part, archive, 11, realm->roster.shared)
        tw_roster_archive(part, &realm->roster);
}

/* It has opened if there is a world of its name. */
static void read_instance(tw_archive *archive, tw_realm *realm) {
    tw_instance *instance = tw_alloc(1, sizeof *instance);
    tw_instance_archive(archive, instance);
    if (!tw_archive_require(archive, !tw_instance_named(realm, instance->name),
                            "two instances have one name")) {
        tw_instance_destroy(instance);
        return;
    }
    tw_error not_open;
    tw_realm_find_world(realm, instance->name, &instance->world, &not_open);
    tw_instance_add(realm, instance);
}

static void archive_player(tw_archive *archive, tw_player *player) {
    TW_ARCHIVE_WITHIN(archive, 1, player->id, 1, INT32_MAX);
    TW_ARCHIVE(archive, 2, player->guild);
    TW_ARCHIVE(archive, 3, player->muted_until_tick);
    ARCHIVE_TICK(archive, 4, player->chat_paid_tick);
    TW_ARCHIVE_WITHIN(archive, 5, player->role, TW_ROLE_PLAYER, TW_ROLE_ADMIN);
    tw_host_archive(archive, 6, &player->host);
    TW_ARCHIVE(archive, 7, player->login);
    TW_ARCHIVE(archive, 8, player->leave_tick);
    TW_ARCHIVE_PART (part, archive, 9, player->trip)
        tw_travel_archive_trip(part, &player->trip, player->id, player->world);
    tw_camera *camera = &player->avatar->camera;
    TW_ARCHIVE_PART (part, archive, 10, true) tw_camera_archive(part, camera);
    TW_ARCHIVE(archive, 11, player->avatar->may_roam);
    tw_archive_require(archive, camera->free || !player->avatar->commander,
                       "a commander has no camera");
}

static bool has_own_seat(const tw_realm *realm, const tw_player *player) {
    uint32_t index = player->avatar->seat.index;
    return tw_player_is_away(player) ||
           (index < TW_MAX_SEATS && (index >= realm->seats.count || !realm->seats.items[index]));
}

static void read_player(tw_archive *archive, tw_realm *realm, tw_world *world, tw_avatar *avatar) {
    tw_player *player = tw_alloc(1, sizeof *player);
    *player = (tw_player){.world = world, .avatar = avatar};
    archive_player(archive, player);
    player->account = tw_accounts_get(&realm->accounts, player->id);
    tw_archive_require(archive,
                       player->id == tw_player_body(player)->owner &&
                           player->id <= realm->last_player_id &&
                           !tw_table_get(&realm->players, player->id),
                       "a body has no player of its own");
    tw_archive_require(archive, !player->guild || tw_guilds_get(&realm->guilds, player->guild),
                       "a player's guild does not exist");
    tw_archive_require(archive, !tw_table_get(&realm->logins, player->login),
                       "two players have one login");
    if (tw_archive_require(archive, has_own_seat(realm, player), "a player has no seat")) {
        tw_realm_enrol(realm, player);
        return;
    }
    free(player->trip);
    free(player);
}

/* There is one for each avatar, in the order of those. */
static void archive_players(tw_archive *archive, tw_realm *realm, tw_world *world) {
    TW_EACH (avatar, &world->avatars) {
        tw_player_id id = tw_avatar_entity(world, *avatar)->owner;
        TW_ARCHIVE_PART (part, archive, 2, true) {
            if (tw_archive_reads(part))
                read_player(part, realm, world, *avatar);
            else
                archive_player(part, tw_table_get(&realm->players, id));
        }
        const tw_player *player = tw_table_get(&realm->players, id);
        tw_archive_require(archive, player && player->avatar == *avatar, "a body has no player");
    }
}

void tw_realm_archive_play(tw_archive *archive, tw_realm *realm) {
    size_t at = 0;
    TW_ARCHIVE_WHILE (part, archive, 1, at < realm->instances.count) {
        if (tw_archive_reads(part))
            read_instance(part, realm);
        else
            tw_instance_archive(part, realm->instances.items[at++]);
    }
    TW_EACH (world, &realm->worlds) archive_players(archive, realm, *world);

    tw_table listed = {0};
    TW_ARCHIVE_EACH (part, archive, 3, id, &realm->travellers) {
        const tw_player *player = tw_table_get(&realm->players, TW_ARCHIVE(part, 1, *id));
        tw_archive_require(part, !player || (player->trip && !tw_table_get(&listed, *id)),
                           "a traveller has no trip");
        tw_table_put_number(&listed, *id, 1);
    }
    tw_table_clear(&listed);
    tw_watchers_archive(archive, 4, realm);
}
