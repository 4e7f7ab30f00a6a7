#include "save/body.h"

#include "realm/instance.h"
#include "world/modules.h"

static void archive_whereabouts(tw_archive *archive, tw_saved_body *it) {
    tw_keep_text(archive, 1, &it->map);
    tw_keep_point(archive, 2, &it->position, INT32_MAX);
    tw_archive_json(archive, 3, &it->fields);
    TW_ARCHIVE(archive, 4, it->instance);
    tw_archive_text(archive, 5, &it->home);
    tw_archive_text(archive, 6, &it->home_object);
    tw_archive_require(archive, !it->fields || json_is_object(it->fields), "fields are no object");
}

static void archive_carried(tw_archive *archive, const tw_player *player) {
    TW_ARCHIVE_PART (part, archive, 7, true)
        tw_combat_archive_carried(part, &(tw_keeping){player->world, TW_SAVING},
                                  tw_player_body(player));
}

void tw_saved_body_write(tw_archive *archive, const tw_realm *realm, const tw_player *player) {
    const tw_entity *body = tw_player_body(player);
    tw_saved_body saved = {(char *)player->world->map->name, body->body.position,
                           body->fields.values};
    const tw_instance *instance = tw_instance_named(realm, saved.map);
    if (instance) {
        saved.instance = instance->number;
        saved.home = instance->home;
        saved.home_object = instance->home_object;
    }
    archive_whereabouts(archive, &saved);
    archive_carried(archive, player);
}

void tw_saved_body_read(tw_archive *archive, tw_saved_body *out) {
    archive_whereabouts(archive, out);
}

void tw_saved_body_clear(tw_saved_body *saved) {
    free(saved->map);
    json_decref(saved->fields);
    free(saved->home);
    free(saved->home_object);
}

void tw_saved_body_dress(tw_archive *archive, const tw_saved_body *saved, const tw_player *player) {
    tw_fields_restore(player->world, tw_player_body(player), saved->fields);
    archive_carried(archive, player);
}
