#include "save/body.h"

#include "realm/instance.h"
#include "realm/travel.h"
#include "world/modules.h"
#include "world/quirks.h"

static void archive_whereabouts(tw_archive *archive, tw_saved_body *it) {
    tw_keep_text(archive, 1, &it->map);
    tw_keep_spot(archive, 2, &it->spot);
    tw_archive_json(archive, 3, &it->fields);
    TW_ARCHIVE(archive, 4, it->instance);
    tw_archive_text(archive, 5, &it->home);
    tw_archive_text(archive, 6, &it->home_object);
    tw_archive_require(archive, !it->fields || json_is_object(it->fields), "fields are no object");
}

static void archive_carried(tw_archive *archive, const tw_player *player, bool is_back) {
    tw_keeping keeping = {player->world, TW_SAVING};
    tw_entity *body = tw_player_body(player);
    bool reads = tw_archive_reads(archive);
    TW_ARCHIVE_PART (part, archive, 7, player->avatar->quirks) {
        tw_quirks quirks = reads ? (tw_quirks){0} : tw_quirks_of(player->world, body);
        tw_quirks_archive(part, &keeping, &quirks);
        if (reads) tw_quirks_give(player->world, body, &quirks);
    }
    TW_ARCHIVE_PART (part, archive, 8, true) tw_combat_archive_carried(part, &keeping, body);
    TW_ARCHIVE_PART (part, archive, 9, true)
        if (is_back) tw_combat_archive_respawn(part, &keeping, body);
    if (is_back) TW_ARCHIVE(archive, 10, player->avatar->may_roam);
}

static void archive_stay(tw_archive *archive, tw_stay *stay) {
    tw_keep_text(archive, 1, &stay->name);
    TW_ARCHIVE_WITHIN(archive, 2, stay->guild, 0, INT32_MAX);
    TW_ARCHIVE(archive, 3, stay->muted_until_tick);
    TW_ARCHIVE_WITHIN(archive, 4, stay->chat_paid_tick, 0, TW_MAX_TICKS);
    TW_ARCHIVE(archive, 5, stay->sequence);
    TW_ARCHIVE(archive, 6, stay->epoch);
    TW_ARCHIVE_PART (part, archive, 7, stay->trip)
        tw_travel_archive_trip(part, &stay->trip, 0, NULL);
}

void tw_saved_body_write(tw_archive *archive, const tw_realm *realm, const tw_player *player,
                         tw_going going) {
    const tw_entity *body = tw_player_body(player);
    const tw_map *map = player->world->map;
    tw_saved_body saved = {(char *)map->name, tw_saved_spot_at(&map->grid, body->body.position),
                           body->fields.values};
    const tw_instance *instance = tw_instance_named(realm, saved.map);
    if (instance) {
        saved.instance = instance->number;
        saved.home = instance->home;
        saved.home_object = instance->home_object;
    }
    archive_whereabouts(archive, &saved);
    archive_carried(archive, player, true);
    TW_ARCHIVE_PART (part, archive, 11, realm->roster.shared && going != TW_GOING_OUT)
        archive_stay(part, &(tw_stay){body->name, player->guild, player->muted_until_tick,
                                      player->chat_paid_tick, player->avatar->sequence,
                                      player->avatar->epoch,
                                      going == TW_GOING_TO_NODE ? player->trip : NULL});
}

void tw_saved_body_read(tw_archive *archive, tw_saved_body *out) {
    archive_whereabouts(archive, out);
    tw_archive ahead = *archive; /* What lies between needs a body. */
    TW_ARCHIVE_PART (part, &ahead, 11, true) archive_stay(part, &out->stay);
    archive->problem = ahead.problem;
}

void tw_saved_body_clear(tw_saved_body *saved) {
    free(saved->map);
    json_decref(saved->fields);
    free(saved->home);
    free(saved->home_object);
    free(saved->stay.name);
    free(saved->stay.trip);
}

void tw_saved_body_dress(tw_archive *archive, const tw_saved_body *saved, const tw_player *player,
                         bool is_back) {
    tw_fields_restore(player->world, tw_player_body(player), saved->fields);
    archive_carried(archive, player, is_back);
}
