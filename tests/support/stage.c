#include "support/stage.h"

#include "net/request.h"
#include "support/test.h"
#include "world/fog/fog.h"

#include <inttypes.h>
#include <stdio.h>

test_stage *stage_create(tw_world *world) {
    test_stage *stage = tw_alloc(1, sizeof *stage);
    stage->world = world;
    stage->encoder = tw_encoder_create(world);
    if (!world->guilds) world->guilds = &stage->guilds;
    return stage;
}

test_stage *stage_open(void) {
    return stage_create(test_world(test_random_map((tw_rect){0, 0, 64, 64}, 0, &(tw_random){1}),
                                   test_world_config()));
}

void stage_add_annex(test_stage *stage, tw_world *annex) {
    annex->tick = stage->world->tick;
    annex->guilds = stage->world->guilds;
    stage->annex = annex;
    stage->annex_encoder = tw_encoder_create(annex);
}

void stage_cross(test_stage *stage, test_seat *seat) {
    uint32_t epoch = seat->avatar->epoch, sequence = seat->avatar->sequence;
    tw_avatar_destroy(seat->world, seat->avatar);
    seat->world = seat->world == stage->world ? stage->annex : stage->world;
    seat->avatar = test_avatar(seat->world, seat->feed.seat.index, seat->feed.seat.serial);
    seat->avatar->epoch = epoch + 1;
    seat->avatar->sequence = sequence;
}

__attribute__((format(printf, 2, 3))) static void hear(test_seat *seat, const char *format, ...) {
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    for (const char *at = line; *at; at++) tw_vec_push(&seat->heard, *at);
}

static void on_result(void *seat, const Tileward__Result *result) {
    hear(seat, "result %u %s%s%s\n", result->sequence, tw_outcome_name((tw_outcome)result->outcome),
         *result->reason ? ": " : "", result->reason);
}

static void on_chat(void *seat, const Tileward__Chat *chat) {
    hear(seat, "chat %d %" PRIu64 " %s: %s\n", chat->scope, chat->speaker, chat->name, chat->text);
}

static void on_custom(void *seat, const char *name, const char *json) {
    hear(seat, "custom %s %s\n", name, json);
}

static void on_deed(void *seat, const tw_mirror_deed *deed) {
    hear(seat, "%s %u by %" PRIu64 " at %d,%d\n", deed->impact ? "impact" : "use", deed->ability,
         deed->actor, deed->at.x, deed->at.y);
}

void stage_require_heard(test_seat *seat, const char *lines) {
    tw_vec_push(&seat->heard, '\0');
    assert_string_equal(seat->heard.items, lines);
    seat->heard.count = 0;
}

bool stage_mentions(const test_seat *seat, const char *text) {
    return seat->frame.count && memmem(seat->frame.items, seat->frame.count, text, strlen(text));
}

bool stage_sent_alike(const test_stage *a, const test_stage *b, uint32_t seat) {
    const tw_buffer *left = &a->seats[seat].frame, *right = &b->seats[seat].frame;
    return left->count == right->count &&
           (!left->count || memcmp(left->items, right->items, left->count) == 0);
}

void stage_destroy(test_stage *stage) {
    for (test_seat *seat = stage->seats; seat < stage->seats + STAGE_SEATS; seat++) {
        if (seat->avatar) stage_leave(stage, seat);
        tw_terrain_cache_clear(&seat->cache);
    }
    tw_history_clear(&stage->history);
    tw_encoder_destroy(stage->encoder);
    tw_world_destroy(stage->world);
    tw_encoder_destroy(stage->annex_encoder);
    tw_world_destroy(stage->annex);
    tw_guilds_clear(&stage->guilds);
    free(stage);
}

static test_seat *take_seat(test_stage *stage, tw_avatar *avatar, uint32_t cache_size) {
    test_seat *seat = &stage->seats[avatar->seat.index];
    seat->avatar = avatar;
    seat->world = stage->world;
    seat->cache.size = cache_size;
    tw_terrain_cache_trim(&seat->cache);
    seat->feed = (tw_feed){.seat = seat->avatar->seat, .cache_size = cache_size};
    TW_EACH (hash, &seat->cache.hashes) tw_feed_note_cached(&seat->feed, *hash);
    seat->client =
        tw_client_create(&(tw_client_config){.cache = &seat->cache,
                                             .glance = stage->glance,
                                             .hooks = {.on_deed = on_deed, .context = seat},
                                             .on_result = on_result,
                                             .on_chat = on_chat,
                                             .on_custom = on_custom},
                         0);
    return seat;
}

test_seat *stage_join(test_stage *stage, uint32_t index, uint32_t cache_size) {
    return take_seat(stage, test_avatar(stage->world, index, ++stage->serial), cache_size);
}

test_seat *stage_watch(test_stage *stage, uint32_t index) {
    tw_avatar *watcher = tw_avatar_create_watcher(stage->world, tw_camera_at_spawn(stage->world));
    watcher->seat = (tw_seat){index, ++stage->serial};
    return take_seat(stage, watcher, 0);
}

void stage_leave(test_stage *stage, test_seat *seat) {
    (void)stage;
    tw_avatar_destroy(seat->world, seat->avatar);
    tw_vec_clear(&seat->heard);
    tw_client_destroy(seat->client);
    tw_feed_clear(&seat->feed);
    tw_vec_clear(&seat->frame);
    seat->avatar = NULL;
}

static bool take_request(void *context, tw_bytes bytes) {
    const test_seat *seat = context;
    Tileward__ClientMessage *message =
        tileward__client_message__unpack(NULL, bytes.size, bytes.data);
    require(message, "the client sent nonsense");
    if (tw_request_is_for_game(message)) {
        tw_event event;
        assert_ok(tw_request_read(message, &event, &err));
        if (event.kind == TW_EVENT_INPUT) tw_avatar_input(seat->world, seat->avatar, event.input);
        if (event.kind == TW_EVENT_ACTION) tw_event_act(&event, seat->world, seat->avatar);
        tw_events_reset(&(tw_events){&event, 1});
    }
    tileward__client_message__free_unpacked(message, NULL);
    return true;
}

void stage_step(test_stage *stage) {
    for (test_seat *seat = stage->seats; seat < stage->seats + STAGE_SEATS; seat++) {
        if (!seat->avatar) continue;
        tw_buffer *said = tw_client_output(seat->client);
        tw_splitter_feed(&(tw_splitter){0}, tw_buffer_bytes(said), SIZE_MAX, take_request, seat);
        said->count = 0;
    }
    tw_world_step(stage->world);
    tw_batch *batch = tw_batch_create(stage->world->tick, stage->near_units, stage->delay_ticks);
    tw_encoder_run(stage->encoder, batch, 0);
    if (stage->annex) {
        tw_world_step(stage->annex);
        tw_encoder_run(stage->annex_encoder, batch, 1);
    }
    tw_history_add(&stage->history, batch);
    for (test_seat *seat = stage->seats; seat < stage->seats + STAGE_SEATS; seat++) {
        seat->frame.count = 0;
        if (!seat->avatar ||
            tw_feed_poll(&seat->feed, batch, STAGE_HEARTBEAT_TICKS) == TW_FEED_WAIT)
            continue;
        tw_feed_write(&seat->feed, &stage->history, &seat->frame);
        assert_ok(tw_client_receive(seat->client, tw_buffer_bytes(&seat->frame), 0, &err));
    }
    tw_history_trim(&stage->history);
}

static void require_text(const char *got, const char *wanted) {
    assert_string_equal(got ? got : "", wanted ? wanted : "");
}

static void require_look(const tw_world *world, const tw_entity *entity,
                         const tw_mirror_entity *copy) {
    assert_point(tw_track_position(&copy->track, world->tick), entity->body.position.x,
                 entity->body.position.y);
    assert_string_equal(copy->name, entity->name);
    assert_int_equal(copy->speed, entity->body.speed);
    assert_int_equal(copy->health, entity->health);
    assert_int_equal(copy->max_health, entity->max_health);
    assert_int_equal(copy->status, entity->status);
    assert_int_equal(copy->guild, entity->guild);
    require_text(copy->guild_name, tw_guilds_name(world->guilds, entity->guild));
    require_text(copy->fields, entity->fields.shown[TW_SHOWN_TO_EVERYONE]);
}

static bool holds(const tw_mirror *mirror, tw_point chunk, tw_audience audience) {
    TW_EACH (channel, &mirror->channels)
        if (*channel && (*channel)->audience == audience &&
            tw_point_equal((*channel)->chunk, chunk))
            return true;
    return false;
}

static void require_secrets(const tw_world *world, const tw_entity *viewer,
                            const tw_mirror *mirror) {
    size_t noted = 0, owned = 0;
    TW_EACH (entity, &world->entities) {
        if (!entity->alive) continue;
        char *const *shown = entity->fields.shown;
        bool mate = !entity->withdrawn && entity->guild == viewer->guild &&
                    holds(mirror, tw_chunk_at(world, entity->body.position), viewer->guild);
        const char *note = mate ? shown[TW_SHOWN_TO_GUILD] : NULL,
                   *own = entity->owner == viewer->owner ? shown[TW_SHOWN_TO_OWNER] : NULL;
        require_text(tw_mirror_guild_fields(mirror, entity->id), note);
        require_text(tw_notes_get(&mirror->owned, entity->id), own);
        noted += note != NULL;
        owned += own != NULL;
    }
    TW_EACH (channel, &mirror->channels) noted -= *channel ? (*channel)->notes.texts.count : 0;
    assert_int_equal(noted, 0);
    assert_int_equal(mirror->owned.texts.count, owned);
}

static void require_briefing(const tw_world *world, const tw_entity *body,
                             const tw_client_state *state) {
    const tw_briefing *briefing = &state->briefing;
    if (!body->withdrawn) {
        assert_int_equal(state->health, body->health);
        assert_int_equal(state->status, body->status);
    }
    assert_int_equal(briefing->player->id, body->owner);
    assert_int_equal(briefing->player->guild, body->guild);
    assert_int_equal(briefing->player->max_health, body->max_health);
    uint32_t abilities;
    const tw_name *names = tw_combat_abilities(body, &abilities);
    assert_int_equal(briefing->player->n_abilities, abilities);
    for (uint32_t i = 0; i < abilities; i++)
        assert_int_equal(
            tw_name_of(tw_briefing_ability(briefing, briefing->player->abilities[i])->name),
            names[i]);
    if (!world->guilds) return;
    TW_EACH (guild, &world->guilds->in_order)
        assert_int_equal(
            tw_briefing_relation(briefing, (*guild)->id),
            tw_guilds_relation(world->guilds, body->guild, (*guild)->id, world->strangers));
}

static void require_entities(tw_world *world, const test_seat *seat, const tw_mirror *mirror) {
    tw_audience side = tw_entity_side(stage_body(seat));
    size_t visible = 0;
    TW_EACH (entity, &world->entities) {
        if (!entity->alive || entity->withdrawn) continue;
        tw_point chunk = tw_chunk_at(world, entity->body.position);
        if (!tw_fog_sees_entity(world, side, entity) ||
            !holds(mirror, chunk, tw_fog_veils(world, entity) ? side : entity->audience))
            continue;
        uint64_t id = entity->id;
        const tw_mirror_entity *copy = tw_table_get(&mirror->entities, id);
        require(copy, "tick %" PRIu64 ": entity %" PRIu64 " is missing", world->tick, id);
        require_look(world, entity, copy);
        visible++;
    }
    require(mirror->entities.count == visible, "tick %" PRIu64 ": the mirror has a ghost",
            world->tick);
}

static void require_terrain(const tw_world *world, const tw_mirror_channel *channel,
                            const tw_mirror *mirror) {
    const tw_chunk *chunk = tw_chunk_find(world, channel->chunk);
    require(chunk, "a chunk that is held was dropped");
    for (uint32_t i = 0; i < tw_rect_area(chunk->sheet.blocks); i++)
        assert_memory_equal(tw_sheet_mask(&chunk->sheet, i),
                            tw_sheet_mask(&channel->ground.sheet, i), sizeof(tw_mask));
    uint32_t *gids = tw_alloc(tw_rect_area(chunk->cells), sizeof *gids);
    for (size_t layer = 0; layer < world->map->layers.count; layer++) {
        if (!world->map->layers.items[layer].tiles) continue;
        tw_tiles_read(world->map->layers.items[layer].tiles, chunk->cells, gids);
        for (uint32_t i = 0; i < tw_rect_area(chunk->cells); i++) {
            tw_point cell = tw_rect_cell(chunk->cells, i);
            if (tw_rect_contains(chunk->box, tw_grid_centre(&world->map->grid, cell)))
                assert_int_equal(tw_mirror_tile(mirror, layer, cell), gids[i]);
        }
    }
    free(gids);
}

void stage_require_mirrored(const test_stage *stage, const test_seat *seat) {
    const tw_mirror *mirror = tw_client_mirror(seat->client);
    require(tw_client_status(seat->client)->mismatches == 0, "tick %" PRIu64 ": a mismatch",
            stage->world->tick);
    require_entities(seat->world, seat, mirror);
    require_secrets(seat->world, stage_body(seat), mirror);
    require_briefing(seat->world, stage_body(seat), tw_client_status(seat->client));
    TW_EACH (channel, &mirror->channels)
        if (*channel && !(*channel)->audience) require_terrain(seat->world, *channel, mirror);
}
