#include "realm/realm.h"

#include "base/text.h"

#include <assert.h>
#include <inttypes.h>

void tw_realm_clear(tw_realm *realm) {
    TW_EACH (player, &realm->seats) free(*player);
    TW_EACH (world, &realm->worlds) tw_world_destroy(*world);
    tw_vec_clear(&realm->seats);
    tw_vec_clear(&realm->worlds);
    tw_table_clear(&realm->players);
}

static tw_world *world_named(const tw_realm *realm, const char *name) {
    TW_EACH (world, &realm->worlds)
        if (strcmp((*world)->map->name, name) == 0) return *world;
    return NULL;
}

tw_status tw_realm_add_world(tw_realm *realm, tw_world *world, tw_error *err) {
    const tw_map *map = world->map;
    const tw_world *namesake = world_named(realm, map->name);
    if (namesake) {
        tw_error_set(err, (tw_place){map->path, 0}, "the name %s is taken by %s", map->name,
                     namesake->map->path);
        tw_world_destroy(world);
        return TW_ERR_ARGUMENT;
    }
    tw_vec_push(&realm->worlds, world);
    return TW_OK;
}

void tw_realm_remove_world(tw_realm *realm, tw_world *world) {
    assert(world->avatars.count == 0);
    size_t kept = 0;
    TW_EACH (each, &realm->worlds)
        if (*each != world) realm->worlds.items[kept++] = *each;
    realm->worlds.count = kept;
    tw_world_destroy(world);
}

tw_status tw_realm_find_world(const tw_realm *realm, const char *name, tw_world **out,
                              tw_error *err) {
    if (realm->worlds.count == 0) return tw_fail(err, TW_ERR_NOT_FOUND, "no map is loaded");
    if (!name && realm->worlds.count > 1)
        return tw_fail(err, TW_ERR_ARGUMENT, "say which map: %zu are running", realm->worlds.count);
    tw_world *world = name ? world_named(realm, name) : realm->worlds.items[0];
    if (!world) return tw_fail(err, TW_ERR_NOT_FOUND, "no map is named \"%s\"", name);
    *out = world;
    return TW_OK;
}

tw_status tw_realm_join(tw_realm *realm, tw_seat seat, tw_world *world, const char *name,
                        tw_error *err) {
    tw_player player = {.id = realm->last_player_id + 1, .world = world};
    char guest[32];
    tw_text_format(guest, sizeof guest, "guest-%" PRIu32, player.id);
    tw_placement body = {.name = name && *name ? name : guest, .owner = player.id};
    TW_TRY(tw_avatar_create(world, seat, body, false, &player.avatar, err));

    tw_vec_extend(&realm->seats, seat.index + 1);
    assert(!realm->seats.items[seat.index]);
    tw_player *seated = realm->seats.items[seat.index] = tw_alloc(1, sizeof *seated);
    *seated = player;
    tw_table_put(&realm->players, player.id, seated);
    realm->last_player_id = player.id;
    return TW_OK;
}

void tw_realm_leave(tw_realm *realm, tw_player *player) {
    realm->seats.items[player->avatar->seat.index] = NULL;
    tw_table_remove(&realm->players, player->id);
    tw_avatar_destroy(player->world, player->avatar);
    free(player);
}

tw_player *tw_realm_seated(const tw_realm *realm, tw_seat seat) {
    tw_player *player = seat.index < realm->seats.count ? realm->seats.items[seat.index] : NULL;
    return player && player->avatar->seat.serial == seat.serial ? player : NULL;
}

tw_status tw_realm_find_player(const tw_realm *realm, uint64_t id, tw_player **out, tw_error *err) {
    tw_player *player = tw_table_get(&realm->players, id);
    if (!player) return tw_fail(err, TW_ERR_NOT_FOUND, "no player has the id %" PRIu64, id);
    *out = player;
    return TW_OK;
}

tw_status tw_realm_find_guild(const tw_realm *realm, const char *name, tw_guild_id *out,
                              tw_error *err) {
    (void)realm, (void)out;
    return tw_fail(err, TW_ERR_NOT_FOUND, "no guild is named \"%s\"", name);
}

tw_status tw_realm_found_guild(tw_realm *realm, const char *name, tw_guild_id *out, tw_error *err) {
    return tw_realm_find_guild(realm, name, out, err);
}
