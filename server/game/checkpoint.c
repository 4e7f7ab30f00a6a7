#include "game/checkpoint.h"

#include "api/definitions.h"
#include "base/json.h"
#include "realm/archive.h"
#include "store/place.h"
#include "world/archive.h"
#include "world/edit.h"
#include "world/paging.h"

#include <assert.h>

enum { CONFIG = 1, ROLLS, JOURNAL, STAGE, PLAY };
enum { STAGE_CONFIG = 1, STAGE_ORIGIN, STAGE_RULES, STAGE_DEFINITIONS, STAGE_WORLD };
enum { MAX_SECTIONS = 1 << 20, PAGES_AT_ONCE = 256 };

/* How a stage came to be. */
typedef struct {
    char *path, *name;
    uint32_t section;
    uint32_t twin; /* From 1: an earlier world that plays a copy of the same map. */
    uint64_t seed;
} origin;

/* A path need not be UTF-8, nor the name that is made of it. */
static void archive_path(tw_archive *archive, uint32_t tag, char **text) {
    if (!tw_archive_reads(archive)) {
        tw_archive_bytes(archive, tag, (tw_bytes){(const uint8_t *)*text, strlen(*text)});
        return;
    }
    tw_bytes read = tw_archive_bytes(archive, tag, (tw_bytes){0});
    *text = tw_allocated(strndup(read.size ? (const char *)read.data : "", read.size));
}

static void archive_origin(tw_archive *archive, origin *it, size_t earlier_worlds) {
    archive_path(archive, 1, &it->path);
    archive_path(archive, 2, &it->name);
    TW_ARCHIVE_WITHIN(archive, 3, it->section, 0, MAX_SECTIONS);
    TW_ARCHIVE_WITHIN(archive, 4, it->twin, 0, (int64_t)earlier_worlds);
    TW_ARCHIVE(archive, 5, it->seed);
}

/* Its objects' members stay in their order, which may matter to a map. */
static void write_config(tw_archive *archive, uint32_t tag, const tw_config *config) {
    json_t *all = json_object();
    for (tw_key key = 0; key < TW_KEY_COUNT; key++)
        json_object_set(all, tw_config_name(key), config->values[key]);
    char *place = tw_place_shown(tw_config_text(config, TW_KEY_DATA));
    json_object_set_new(all, tw_config_name(TW_KEY_DATA), tw_json_plain(place));
    free(place);
    char *text = tw_allocated(json_dumps(all, JSON_COMPACT));
    tw_archive_text(archive, tag, &text);
    free(text);
    json_decref(all);
}

static void write_stage(tw_archive *archive, tw_game *game, size_t index) {
    tw_world *const *worlds = game->realm.worlds.items, *world = worlds[index];
    const tw_stage *stage = tw_game_stage(game, world);
    origin it = {(char *)world->map->path, (char *)world->map->name, .seed = world->config.seed};
    while (game->stages.items[it.section] != stage) it.section++;
    while (worlds[it.twin]->map->original != world->map->original) it.twin++;
    it.twin = it.twin < index ? it.twin + 1 : 0;

    tw_error never;
    write_config(archive, STAGE_CONFIG, &stage->config);
    TW_ARCHIVE_PART (part, archive, STAGE_ORIGIN, true) archive_origin(part, &it, index);
    TW_ARCHIVE_PART (part, archive, STAGE_RULES, stage->rules) tw_rules_write(stage->rules, part);
    TW_ARCHIVE_PART (part, archive, STAGE_DEFINITIONS, true)
        tw_api_archive_definitions(part, &game->realm, &(tw_keeping){world, TW_CHECKPOINT}, &never);
    TW_ARCHIVE_PART (part, archive, STAGE_WORLD, true) tw_world_archive(part, world);
}

void tw_checkpoint_write(tw_game *game, const tw_config *config, tw_buffer *out) {
    tw_archive archive = tw_archive_writer(out);
    tw_realm *realm = &game->realm;
    write_config(&archive, CONFIG, config);
    TW_ARCHIVE_PART (part, &archive, ROLLS, true) tw_realm_archive_rolls(part, realm);
    TW_ARCHIVE_PART (part, &archive, JOURNAL, true) tw_journal_archive(part, &realm->journal, true);
    for (size_t i = 0; i < realm->worlds.count; i++)
        TW_ARCHIVE_PART (part, &archive, STAGE, true) write_stage(part, game, i);
    TW_ARCHIVE_PART (part, &archive, PLAY, true) tw_realm_archive_play(part, realm);
    assert(!archive.problem); /* Or it could never be read. */
}

bool tw_checkpoint_read_ahead(tw_game *game) {
    size_t budget = PAGES_AT_ONCE;
    TW_EACH (world, &game->realm.worlds)
        if (!tw_paging_copy_cold(*world, &budget)) return false;
    return true;
}

void tw_checkpoint_begin(tw_game *game) {
    while (!tw_checkpoint_read_ahead(game)) continue;
    TW_EACH (stage, &game->stages) {
        if (!*stage) continue;
        if ((*stage)->rules) tw_rules_settle((*stage)->rules);
        tw_edit_settle((*stage)->world);
    }
}

void tw_checkpoint_end(tw_game *game) {
    TW_EACH (world, &game->realm.worlds) tw_paging_drop_copies(*world);
}

static tw_status check(tw_archive *archive, bool holds, const char *problem, tw_error *err) {
    if (tw_archive_require(archive, holds, problem)) return TW_OK;
    return tw_fail(err, TW_ERR_FORMAT, "the checkpoint is damaged: %s",
                   (archive->root ? archive->root : archive)->problem);
}

static tw_status read_config(tw_archive *archive, uint32_t tag, tw_config *config, tw_error *err) {
    json_t *all, *value;
    tw_archive_json(archive, tag, &all);
    tw_status status = check(archive, json_is_object(all), "it has no settings", err);
    const char *name;
    json_object_foreach (all, name, value) {
        tw_key key;
        if (status == TW_OK) status = tw_config_find(name, &key, err);
        if (status == TW_OK) status = tw_config_set(config, key, value, err);
    }
    json_decref(all);
    return status;
}

static tw_status open_map(const tw_game *game, tw_map_source maps, const tw_config *config,
                          const origin *it, tw_world **out, tw_error *err) {
    if (!it->twin)
        return maps.read ? maps.read(maps.context, config, it->path, it->name, out, err)
                         : tw_stage_read(config, it->path, it->name, out, err);
    const tw_world *twin = game->realm.worlds.items[it->twin - 1];
    tw_world_config alike = twin->config;
    alike.physics = twin->physics;
    return tw_world_create(tw_map_copy(twin->map->original, it->name), &alike, out, err);
}

static tw_status open_stage(tw_archive *archive, tw_game *game, tw_map_source maps,
                            const tw_config *config, tw_stage **out, tw_error *err) {
    origin it = {0};
    TW_ARCHIVE_PART (part, archive, STAGE_ORIGIN, true)
        archive_origin(part, &it, game->realm.worlds.count);
    tw_vec_extend(&game->stages, it.section + 1);
    tw_world *world = NULL;
    tw_status status =
        check(archive, it.path && !game->stages.items[it.section], "a map has no place", err);
    if (status == TW_OK) status = open_map(game, maps, config, &it, &world, err);
    free(it.path);
    free(it.name);
    TW_TRY(status);
    TW_TRY(tw_realm_add_world(&game->realm, world, err));
    world->config.seed = it.seed;
    world->tick = game->realm.tick;
    world->time_ms = game->realm.time_ms;
    *out = game->stages.items[it.section] = tw_stage_create(config, world);
    (*out)->built_in = game->built_in;
    return TW_OK;
}

static tw_status fill_stage(tw_archive *archive, tw_realm *realm, tw_stage *stage, tw_error *err) {
    tw_rules_config budgets = tw_stage_rules_config(stage);
    tw_status status = TW_OK;
    stage->world->redefining = true;
    TW_ARCHIVE_PART (part, archive, STAGE_RULES, true)
        status = tw_rules_read(part, &budgets, realm, stage->world, &stage->rules, err);
    TW_TRY(status);
    TW_ARCHIVE_PART (part, archive, STAGE_DEFINITIONS, true)
        status = tw_api_archive_definitions(part, realm, &(tw_keeping){stage->world, TW_CHECKPOINT},
                                            err);
    TW_TRY(status);
    stage->world->redefining = false;
    bool has_world = false;
    TW_ARCHIVE_PART (part, archive, STAGE_WORLD, true) {
        tw_world_archive(part, stage->world);
        has_world = true;
    }
    return check(archive, has_world, "a map has no world", err);
}

static tw_status read_stage(tw_archive *archive, tw_game *game, tw_map_source maps, tw_error *err) {
    tw_config config;
    tw_config_init(&config);
    tw_stage *stage = NULL;
    tw_status status = read_config(archive, STAGE_CONFIG, &config, err);
    if (status == TW_OK) status = open_stage(archive, game, maps, &config, &stage, err);
    tw_config_clear(&config);
    TW_TRY(status);
    return fill_stage(archive, &game->realm, stage, err);
}

static tw_status read_game(tw_archive *archive, tw_game *game, tw_map_source maps, tw_error *err) {
    tw_realm *realm = &game->realm;
    TW_ARCHIVE_PART (part, archive, ROLLS, true) tw_realm_archive_rolls(part, realm);
    TW_ARCHIVE_PART (part, archive, JOURNAL, true) tw_journal_archive(part, &realm->journal, true);
    tw_status status = TW_OK;
    TW_ARCHIVE_WHILE (part, archive, STAGE, false)
        if (status == TW_OK) status = read_stage(part, game, maps, err);
    TW_TRY(status);
    bool is_whole = false;
    TW_ARCHIVE_PART (part, archive, PLAY, true) {
        tw_realm_archive_play(part, realm);
        is_whole = true;
    }
    return check(archive, is_whole, "it is cut short", err);
}

tw_status tw_checkpoint_read(tw_bytes bytes, tw_map_source maps, tw_rpc built_in, tw_game *game,
                             tw_config *config, tw_error *err) {
    tw_archive archive = tw_archive_reader(bytes);
    tw_config_init(config);
    tw_status status = read_config(&archive, CONFIG, config, err);
    tw_game_init(game, config, built_in, 0);
    if (status == TW_OK) status = read_game(&archive, game, maps, err);
    if (status == TW_OK) return TW_OK;
    tw_game_clear(game);
    tw_config_clear(config);
    return status;
}
