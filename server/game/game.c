#include "game/game.h"

#include "api/masks.h"
#include "base/log.h"
#include "realm/cessions.h"
#include "realm/chat.h"
#include "realm/instance.h"
#include "realm/presence.h"
#include "realm/travel.h"
#include "realm/watchers.h"
#include "world/reload.h"

static tw_stage **place_of(const tw_game *game, const tw_world *world) {
    tw_stage **stage = game->stages.items;
    while (!*stage || (*stage)->world != world) stage++;
    return stage;
}

tw_stage *tw_game_stage(const tw_game *game, const tw_world *world) {
    return *place_of(game, world);
}

static void dispose_of(const tw_game *game, tw_world *world) {
    if (game->disposer.dispose && !tw_instance_named(&game->realm, world->map->name))
        game->disposer.dispose(game->disposer.context, world);
    else
        tw_world_destroy(world);
}

void tw_game_close_world(tw_game *game, tw_world *world, tw_save_ending ending) {
    if (game->saver) tw_save_remove_world(game->saver, world, ending);
    tw_stage **stage = place_of(game, world);
    tw_stage_destroy(*stage);
    *stage = NULL;
    tw_realm_remove_world(&game->realm, world);
    dispose_of(game, world);
}

static void close_instance(void *game, tw_world *world) {
    tw_game_close_world(game, world, TW_SAVE_ERASE);
}

static void note_leaving(void *context, const tw_player *player, tw_going going) {
    const tw_game *game = context;
    if (game->saver) tw_save_leave(game->saver, player, going);
}

static void set_clock(const tw_game *game, tw_world *world) {
    world->tick = game->realm.tick;
    world->time_ms = game->realm.time_ms;
}

static tw_stage *create_stage(const tw_game *game, const tw_config *config, tw_world *world) {
    tw_stage *stage = tw_stage_create(config, world);
    stage->saver = game->saver;
    stage->built_in = game->built_in;
    return stage;
}

/* NULL unless that world is coming. */
static tw_stage *take_coming(tw_game *game, const tw_world *world) {
    TW_EACH (place, &game->coming) {
        tw_stage *stage = *place;
        if (stage->world != world) continue;
        *place = tw_vec_pop(&game->coming);
        return stage;
    }
    return NULL;
}

tw_status tw_game_unpack_world(tw_game *game, const tw_config *config, tw_world *world,
                               const tw_stage *original, tw_error *err) {
    set_clock(game, world);
    tw_stage *stage = create_stage(game, config, world);
    tw_vec_push(&game->coming, stage);
    tw_status status = tw_stage_load_rules(stage, &game->realm, original, NULL, err);
    if (status == TW_OK) status = tw_save_unpack(game->saver, world, &stage->rules, err);
    if (status != TW_OK) tw_game_drop_coming(game, world->map->name);
    return status;
}

tw_world *tw_game_coming_world(const tw_game *game, const char *map) {
    TW_EACH (stage, &game->coming)
        if (strcmp((*stage)->world->map->name, map) == 0) return (*stage)->world;
    return NULL;
}

bool tw_game_is_unpacking(const tw_game *game, const char *map) {
    const tw_world *world = tw_game_coming_world(game, map);
    return world && tw_save_is_unpacking(game->saver, world);
}

void tw_game_drop_coming(tw_game *game, const char *map) {
    tw_stage *stage = take_coming(game, tw_game_coming_world(game, map));
    if (!stage) return;
    tw_world *world = stage->world;
    tw_save_remove_world(game->saver, world, TW_SAVE_ABANDON);
    tw_stage_destroy(stage);
    dispose_of(game, world);
}

tw_status tw_game_open_world(tw_game *game, const tw_config *config, tw_world *world,
                             const tw_stage *original, json_t *data, tw_error *err) {
    TW_TRY(tw_realm_add_world(&game->realm, world, err));
    set_clock(game, world);
    size_t section = 0;
    while (section < game->stages.count && game->stages.items[section]) section++;
    tw_vec_extend(&game->stages, section + 1);
    tw_stage *unpacked = take_coming(game, world);
    tw_stage *stage = game->stages.items[section] =
        unpacked ? unpacked : create_stage(game, config, world);
    stage->edition = ++game->last_edition;
    tw_status status =
        unpacked ? TW_OK : tw_stage_load_rules(stage, &game->realm, original, data, err);
    if (status == TW_OK) status = tw_stage_start(stage, &game->realm, data, err);
    if (status != TW_OK) tw_game_close_world(game, world, TW_SAVE_ABANDON);
    return status;
}

static tw_status open_instance(void *context, const tw_world *original, const tw_instance *instance,
                               tw_world **out, tw_error *err) {
    tw_game *game = context;
    const tw_stage *stage = tw_game_stage(game, original);
    tw_world *world;
    TW_TRY(tw_stage_copy_world(original, instance->name, instance->number, &world, err));
    TW_TRY(tw_game_open_world(game, &stage->config, world, stage, instance->data, err));
    *out = world;
    return TW_OK;
}

/* Players may set off the same failure on every tick. */
static void complain(void *context, const char *message) {
    tw_game *game = context;
    if (strcmp(message, game->last_complaint.message) == 0) return;
    tw_error_set(&game->last_complaint, (tw_place){0}, "%s", message);
    tw_log(TW_LOG_WARNING, "%s", message);
}

tw_status tw_game_find_stage(const tw_game *game, const json_t *params, tw_stage **out,
                             tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(&game->caller, params, &world, err));
    *out = tw_game_stage(game, world);
    return TW_OK;
}

void tw_game_init(tw_game *game, const tw_config *config, tw_rpc built_in, int64_t time_ms) {
    uint32_t interval_ms = tw_config_count(config, TW_KEY_CHAT_INTERVAL);
    *game = (tw_game){
        .built_in = built_in,
        .realm =
            {.config = {.max_instances = tw_config_count(config, TW_KEY_INSTANCES),
                        .grace_ticks =
                            (uint32_t)(((uint64_t)tw_config_count(config, TW_KEY_AUTH_GRACE_MS) *
                                            tw_config_count(config, TW_KEY_TICK_RATE) +
                                        999) /
                                       1000),
                        .chat_burst = tw_config_count(config, TW_KEY_CHAT_BURST),
                        .chat_interval_ticks =
                            (interval_ms * tw_config_count(config, TW_KEY_TICK_RATE) + 999) / 1000},
             .host = {game, open_instance, close_instance, complain, note_leaving},
             .time_ms = time_ms,
             .journal.max_events = tw_config_count(config, TW_KEY_EVENTS_KEPT)},
        .caller.realm = &game->realm};
}

void tw_game_clear(tw_game *game) {
    while (game->coming.count) tw_game_drop_coming(game, game->coming.items[0]->world->map->name);
    tw_vec_clear(&game->coming);
    TW_EACH (stage, &game->stages) tw_stage_destroy(*stage);
    tw_vec_clear(&game->stages);
    tw_realm_clear(&game->realm);
    tw_saver_destroy(game->saver);
}

tw_status tw_game_add_world(tw_game *game, const tw_config *config, tw_world *world,
                            tw_error *err) {
    if (!tw_instance_named(&game->realm, world->map->name))
        return tw_game_open_world(game, config, world, NULL, NULL, err);
    tw_status taken = tw_realm_check_name(&game->realm, world->map->name, err);
    tw_world_destroy(world);
    return taken;
}

tw_status tw_game_load(tw_game *game, const tw_config *config, tw_error *err) {
    const json_t *paths = config->values[TW_KEY_MAPS];
    for (size_t i = 0; i < json_array_size(paths); i++) {
        tw_world *world;
        TW_TRY(
            tw_stage_read(config, json_string_value(json_array_get(paths, i)), NULL, &world, err));
        TW_TRY(tw_game_add_world(game, config, world, err));
    }
    return TW_OK;
}

tw_status tw_game_load_map(tw_game *game, const tw_config *config, json_t *settings,
                           tw_world *world, tw_error *err) {
    TW_TRY(tw_game_add_world(game, config, world, err));
    if (game->saver) tw_save_note_origin(game->saver, world->map->name, world->map->path, settings);
    return TW_OK;
}

void tw_game_reload(tw_game *game, tw_stage *stage, tw_world *fresh, const tw_revision *revision) {
    stage->edition = ++game->last_edition;
    if (revision) {
        tw_reload_revise(stage->world, fresh, revision);
        tw_encoder_note_revision(stage->encoder);
    } else {
        tw_reload_adopt(stage->world, fresh);
    }
    dispose_of(game, fresh);
}

void tw_game_remove_world(tw_game *game, tw_world *world, bool forget) {
    tw_players players = tw_realm_players(&game->realm, world);
    TW_EACH (player, &players) tw_realm_kick(&game->realm, *player, "the map was unloaded");
    tw_vec_clear(&players);
    tw_game_close_world(game, world, forget ? TW_SAVE_ERASE : TW_SAVE_KEEP);
}

static void tell_rules(const tw_player *player, const tw_event *event) {
    tw_hooks_tell(&player->world->hooks,
                  (tw_happening){.hook = TW_ON_MESSAGE,
                                 .entity = tw_player_body(player)->id,
                                 .player = player->id,
                                 .name = event->custom.name,
                                 .more = json_pack("{s:O*}", "data", event->custom.data)});
}

/* What needs no body. */
static void apply_to_view(tw_world *world, tw_avatar *avatar, const tw_event *event) {
    switch (event->kind) {
    case TW_EVENT_CHECK: tw_avatar_request_check(avatar); break;
    case TW_EVENT_RESYNC: tw_avatar_resync(world, avatar); break;
    case TW_EVENT_OVERVIEW: tw_avatar_request_overview(avatar); break;
    case TW_EVENT_CAMERA:
        tw_camera_zoom(world, avatar, event->camera.span, event->camera.zoomed_out);
        tw_camera_aim(world, avatar, event->camera.sequence,
                      event->camera.free ? &event->camera.goal : NULL);
        break;
    case TW_EVENT_STROKE: tw_brush_stroke(world, avatar, &event->stroke); break;
    default: break;
    }
}

bool tw_game_apply(tw_game *game, const tw_event *event) {
    tw_realm *realm = &game->realm;
    if (event->kind == TW_EVENT_TICKET) tw_presence_spend(realm, event->seat, &event->login);
    if (event->kind == TW_EVENT_JOIN) tw_save_join(realm, event->seat, &event->login, event->saved);
    tw_watcher *watcher = tw_watchers_seated(realm, event->seat);
    if (watcher && event->kind == TW_EVENT_LEAVE)
        tw_watchers_lose(realm, watcher, event->dropped);
    else if (watcher)
        apply_to_view(watcher->world, watcher->avatar, event);
    tw_player *player = tw_realm_seated(realm, event->seat);
    if (!player) return false; /* It was refused or kicked, and its I/O thread did not know yet. */
    switch (event->kind) {
    case TW_EVENT_INPUT: tw_avatar_input(player->world, player->avatar, event->input); break;
    case TW_EVENT_ACTION: tw_event_act(event, player->world, player->avatar); break;
    case TW_EVENT_SAY:
        tw_chat_say(realm, player, event->say.scope, event->say.text, event->say.sequence);
        break;
    case TW_EVENT_ORDER:
        return tw_orders_give(player->world, player->avatar, &event->order) == TW_DONE;
    case TW_EVENT_CUSTOM: tell_rules(player, event); break;
    case TW_EVENT_SILENCE: tw_avatar_halt(player->world, player->avatar); break;
    case TW_EVENT_LEAVE: tw_presence_lose(realm, player, event->dropped); break;
    default: apply_to_view(player->world, player->avatar, event);
    }
    return false;
}

void tw_game_step(tw_game *game, int64_t time_ms, tw_batch *batch) {
    tw_realm *realm = &game->realm;
    realm->tick++;
    realm->time_ms = time_ms;
    for (uint32_t section = 0; section < game->stages.count; section++) {
        const tw_stage *stage = game->stages.items[section];
        if (!stage) continue;
        stage->world->time_ms = time_ms;
        tw_world_step(stage->world);
        tw_cessions_note(realm, stage->world);
        tw_encoder_run(stage->encoder, batch, section);
        tw_realm_note_deaths(realm, stage->world);
        tw_travel_follow_portals(realm, stage->world);
    }
    tw_travel_settle(realm);
    tw_presence_settle(realm);
    tw_error warning; /* A name is judged once, so its map must be there. */
    if (!game->coming.count && tw_masks_judge(realm, &warning))
        tw_log(TW_LOG_WARNING, "%s", warning.message);
}
