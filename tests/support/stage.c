#include "support/stage.h"

#include "support/test.h"

#include <inttypes.h>

test_stage *stage_create(tw_world *world) {
    test_stage *stage = tw_alloc(1, sizeof *stage);
    stage->world = world;
    stage->encoder = tw_encoder_create(world);
    return stage;
}

void stage_destroy(test_stage *stage) {
    for (test_seat *seat = stage->seats; seat < stage->seats + STAGE_SEATS; seat++) {
        if (seat->avatar) stage_leave(stage, seat);
        tw_terrain_cache_clear(&seat->cache);
    }
    tw_history_clear(&stage->history);
    tw_encoder_destroy(stage->encoder);
    tw_world_destroy(stage->world);
    free(stage);
}

test_seat *stage_join(test_stage *stage, uint32_t index, uint32_t cache_size) {
    test_seat *seat = &stage->seats[index];
    seat->avatar = test_avatar(stage->world, index, ++stage->serial);
    seat->cache.size = cache_size;
    tw_terrain_cache_trim(&seat->cache);
    seat->feed = (tw_feed){.seat = seat->avatar->seat, .cache_size = cache_size};
    TW_EACH (hash, &seat->cache.hashes) tw_feed_note_cached(&seat->feed, *hash);
    seat->client = tw_client_create(&(tw_client_config){.cache = &seat->cache}, 0);
    return seat;
}

void stage_leave(test_stage *stage, test_seat *seat) {
    tw_avatar_destroy(stage->world, seat->avatar);
    tw_client_destroy(seat->client);
    tw_feed_clear(&seat->feed);
    tw_vec_clear(&seat->frame);
    seat->avatar = NULL;
}

typedef struct {
    tw_world *world;
    tw_avatar *avatar;
} sender;

static bool take_input(void *context, tw_bytes bytes) {
    const sender *from = context;
    Tileward__ClientMessage *message =
        tileward__client_message__unpack(NULL, bytes.size, bytes.data);
    require(message, "the client sent nonsense");
    const Tileward__Input *in = message->input;
    if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_INPUT)
        tw_avatar_input(from->world, from->avatar,
                        (tw_input){in->tick, in->sequence, in->epoch, {in->x, in->y}, in->jump});
    tileward__client_message__free_unpacked(message, NULL);
    return true;
}

void stage_step(test_stage *stage) {
    for (test_seat *seat = stage->seats; seat < stage->seats + STAGE_SEATS; seat++) {
        if (!seat->avatar) continue;
        tw_buffer *said = tw_client_output(seat->client);
        tw_splitter_feed(&(tw_splitter){0}, (tw_bytes){said->items, said->count}, SIZE_MAX,
                         take_input, &(sender){stage->world, seat->avatar});
        said->count = 0;
    }
    tw_world_step(stage->world);
    tw_batch *batch = tw_batch_create(stage->world->tick, stage->near_units, stage->delay_ticks);
    tw_encoder_run(stage->encoder, batch, 0);
    tw_history_add(&stage->history, batch);
    for (test_seat *seat = stage->seats; seat < stage->seats + STAGE_SEATS; seat++) {
        seat->frame.count = 0;
        if (!seat->avatar ||
            tw_feed_poll(&seat->feed, batch, STAGE_HEARTBEAT_TICKS) == TW_FEED_WAIT)
            continue;
        tw_feed_write(&seat->feed, &stage->history, &seat->frame);
        assert_ok(tw_client_receive(seat->client, (tw_bytes){seat->frame.items, seat->frame.count},
                                    0, &err));
    }
    tw_history_trim(&stage->history);
}

static void require_entities(const tw_world *world, const test_seat *seat,
                             const tw_mirror *mirror) {
    size_t visible = 0;
    TW_EACH (entity, &world->entities) {
        if (!entity->alive) continue;
        tw_point chunk = tw_chunk_at(world, entity->body.position);
        if (!tw_table_get(&mirror->grounds, tw_table_key(chunk.x, chunk.y))) continue;
        if (entity->audience && entity->audience != seat->avatar->interest.audience) continue;
        uint64_t id = entity->id;
        const tw_mirror_entity *copy = tw_table_get(&mirror->entities, id);
        require(copy, "tick %" PRIu64 ": entity %" PRIu64 " is missing", world->tick, id);
        assert_point(tw_track_position(&copy->track, world->tick), entity->body.position.x,
                     entity->body.position.y);
        assert_string_equal(copy->name, entity->name);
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
    require_entities(stage->world, seat, mirror);
    TW_EACH (channel, &mirror->channels)
        if (*channel && !(*channel)->audience) require_terrain(stage->world, *channel, mirror);
}
