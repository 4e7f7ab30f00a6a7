#include "stream/encoder.h"

#include "ack.h"
#include "stream/briefer.h"
#include "stream/entities.h"
#include "stream/holdings.h"
#include "stream/land.h"
#include "stream/marches.h"
#include "stream/posts.h"
#include "stream/rights.h"
#include "stream/secrets.h"
#include "stream/summaries.h"
#include "stream/terrain.h"
#include "world/route.h"

/* With more patches than this, a chunk gets a new base instead. Until then, the clients that have
 * the old one cached need not be sent it again. */
enum { MAX_PATCH_BYTES = 512 };

/* What need not be worked out again for a channel. */
typedef struct {
    tw_blob *terrain;
    tw_buffer patches; /* Since `terrain`, as fields of a Snapshot. */
    /* A base with patches shows that somebody has looked at the chunk. So they are kept only for a
     * while after a player who is not hidden did: no longer than the chunk is sure to be. Under
     * fog, where every player is, they are not kept. */
    uint64_t patches_until;
    tw_span snapshot;
    uint64_t snapshot_tick, entity_sum_tick;
    uint32_t entity_sum, note_sum, march_sum, land_sum, terrain_sum;
    bool has_terrain_sum;
} memo;

struct tw_encoder {
    tw_world *world;
    tw_property_names properties;
    tw_blob *map_info;
    tw_buffer overview; /* Empty until it is asked for. */
    tw_decor decor;
    tw_terrain_packer *packer;
    uint64_t packed_until; /* The tick on which that forgets what was packed ahead. */
    tw_looks looks;
    tw_briefer briefer;
    tw_summarist summarist;
    TW_VEC(memo) memos; /* By channel index. */
    tw_arena scratch;
};

tw_encoder *tw_encoder_create(tw_world *world) {
    tw_encoder *encoder = tw_alloc(1, sizeof *encoder);
    *encoder = (tw_encoder){.world = world, .packer = tw_terrain_packer_create()};
    return encoder;
}

void tw_encoder_allow_property(tw_encoder *encoder, const char *name) {
    tw_vec_push(&encoder->properties, tw_strdup(name));
}

static void forget(memo *known) {
    tw_blob_release(known->terrain);
    tw_vec_clear(&known->patches);
    *known = (memo){0};
}

void tw_encoder_destroy(tw_encoder *encoder) {
    if (!encoder) return;
    TW_EACH (known, &encoder->memos) forget(known);
    tw_vec_clear(&encoder->memos);
    tw_blob_release(encoder->map_info);
    tw_vec_clear(&encoder->overview);
    tw_decor_clear(&encoder->decor);
    TW_EACH (name, &encoder->properties) free(*name);
    tw_vec_clear(&encoder->properties);
    tw_terrain_packer_destroy(encoder->packer);
    tw_looks_clear(&encoder->looks);
    tw_briefer_clear(&encoder->briefer);
    tw_summarist_clear(&encoder->summarist);
    tw_arena_clear(&encoder->scratch);
    free(encoder);
}

static void remember_patch(memo *known, Tileward__Patch *patch, uint64_t tick) {
    known->has_terrain_sum = false;
    if (!known->terrain) return;
    Tileward__Snapshot part = TILEWARD__SNAPSHOT__INIT;
    part.patches = &patch;
    part.n_patches = 1;
    tw_wire_add_fields(&known->patches, &part.base);
    if (known->patches.count > MAX_PATCH_BYTES || tick > known->patches_until) forget(known);
}

/* Returns the delta's number in the batch, or 0 if there is nobody to tell. */
static uint32_t add_delta(tw_encoder *encoder, tw_channel *channel, tw_batch *batch) {
    const tw_world *world = encoder->world;
    tw_arena_reset(&encoder->scratch);
    Tileward__Delta message = TILEWARD__DELTA__INIT;
    message.channel = channel->number;
    if (channel->audience == TW_EVERYONE)
        message.patch = tw_terrain_patch(world, channel->chunk, &encoder->scratch);
    if (message.patch)
        remember_patch(&encoder->memos.items[channel->index], message.patch, world->tick);
    if (!channel->watched) return 0;

    size_t first_spot = batch->spots.count, first_introduction = batch->introductions.count;
    bool all_over = message.patch && !tw_terrain_add_spots(world, channel->chunk, batch);
    tw_entities_delta(world, channel, &message, batch, &encoder->scratch);
    tw_secrets_delta(world, channel, &message, batch, &encoder->scratch);
    tw_land_delta(world, channel, &message, batch, &encoder->scratch);
    size_t first_byte = batch->bytes.count;
    tw_posts_add_local(world, channel, &message, batch, &encoder->scratch);
    size_t begun = tw_wire_begin_field(&batch->bytes, TW_FIELD_DELTA);
    tw_wire_add_fields(&batch->bytes, &message.base);
    tw_marches_add_delta(world, channel, &encoder->looks, batch);
    tw_varint_end(&batch->bytes, begun);

    tw_delta delta = {.bytes = tw_span_between(first_byte, batch->bytes.count),
                      .introductions =
                          tw_span_between(first_introduction, batch->introductions.count),
                      .spots = tw_span_between(first_spot, batch->spots.count)};
    for (size_t i = first_spot; i < batch->spots.count; i++)
        delta.bounds = tw_rect_union(delta.bounds, tw_rect_at(batch->spots.items[i]));
    if (all_over) {
        delta.bounds = tw_rect_union(delta.bounds, channel->chunk->box);
        delta.spots.count = 0;
    }
    tw_vec_push(&batch->deltas, delta);
    return (uint32_t)batch->deltas.count - 1;
}

/* Everyone who comes to a channel on one tick shares one snapshot. */
static tw_subscription subscribe(tw_encoder *encoder, const tw_channel *channel,
                                 const tw_avatar *viewer, tw_batch *batch) {
    const tw_world *world = encoder->world;
    memo *known = &encoder->memos.items[channel->index];
    if (known->patches.count && world->tick > known->patches_until) forget(known);
    if (!world->config.fog && tw_avatar_is_player(viewer) &&
        tw_avatar_entity(world, viewer)->audience == TW_EVERYONE)
        known->patches_until = world->tick + world->config.cold_ticks;
    if (known->snapshot_tick != world->tick) {
        tw_arena_reset(&encoder->scratch);
        if (channel->audience == TW_EVERYONE && !known->terrain)
            known->terrain = tw_terrain_pack(encoder->packer, world, channel->chunk,
                                             &encoder->decor, &encoder->scratch);
        Tileward__Snapshot message = TILEWARD__SNAPSHOT__INIT;
        message.channel = channel->number;
        message.chunk_x = channel->chunk->at.x;
        message.chunk_y = channel->chunk->at.y;
        message.audience = channel->audience;
        if (known->terrain) message.terrain = tw_batch_hold(batch, known->terrain)->hash;
        tw_entities_snapshot(world, channel, &message, &encoder->scratch);
        tw_secrets_snapshot(world, channel, &message, &encoder->scratch);
        tw_land_snapshot(world, channel, &message, &encoder->scratch);

        size_t start = batch->bytes.count,
               begun = tw_wire_begin_field(&batch->bytes, TW_FIELD_SNAPSHOT);
        tw_wire_add_fields(&batch->bytes, &message.base);
        tw_entities_add_looks(world, channel, &encoder->looks, &batch->bytes);
        tw_marches_add_snapshot(world, channel, &encoder->looks, &batch->bytes, &encoder->scratch);
        tw_buffer_append(&batch->bytes, known->patches.items, known->patches.count);
        tw_varint_end(&batch->bytes, begun);
        known->snapshot = tw_span_between(start, batch->bytes.count);
        known->snapshot_tick = world->tick;
    }
    return (tw_subscription){channel->number, channel->index, known->snapshot, known->terrain};
}

static Tileward__Checksum *checksum_of(tw_encoder *encoder, const tw_channel *channel) {
    const tw_world *world = encoder->world;
    memo *known = &encoder->memos.items[channel->index];
    if (known->entity_sum_tick != world->tick) {
        known->entity_sum = tw_entities_checksum(world, channel);
        known->note_sum = tw_secrets_checksum(world, channel);
        known->march_sum = tw_marches_checksum(world, channel, &encoder->scratch);
        known->land_sum = tw_land_checksum(world, channel);
    }
    if (channel->audience == TW_EVERYONE && !known->has_terrain_sum)
        known->terrain_sum = tw_terrain_checksum(world, channel->chunk, &encoder->scratch);
    known->entity_sum_tick = world->tick;
    known->has_terrain_sum = true;

    Tileward__Checksum *checksum = tw_wire_new(&encoder->scratch, &tileward__checksum__descriptor);
    checksum->channel = channel->number;
    checksum->entities = known->entity_sum;
    checksum->terrain = known->terrain_sum;
    checksum->notes = known->note_sum;
    checksum->marches = known->march_sum;
    checksum->land = known->land_sum;
    return checksum;
}

static Tileward__Check check_of(tw_encoder *encoder, const tw_interest *interest) {
    uint32_t numbers = tw_channel_number_count(encoder->world);
    Tileward__Check check = TILEWARD__CHECK__INIT;
    check.channels = tw_arena_alloc(&encoder->scratch, numbers, sizeof *check.channels);
    for (uint32_t number = 0; number < numbers; number++)
        if (interest->held[number])
            check.channels[check.n_channels++] = checksum_of(encoder, interest->held[number]);
    return check;
}

static Tileward__Ack ack_of(const tw_world *world, const tw_avatar *avatar, tw_arena *scratch) {
    const tw_entity *entity = tw_avatar_entity(world, avatar);
    Tileward__Ack ack = TILEWARD__ACK__INIT;
    ack.sequence = avatar->sequence;
    ack.epoch = avatar->epoch;
    ack.health = (uint32_t)entity->health;
    ack.status = entity->status;
    tw_route_state route = tw_route_state_of(entity);
    ack.routed = route == TW_ROUTE_WAITING || route == TW_ROUTE_WALKING;
    const tw_post_item *blocked = tw_post_find(world, avatar->news.post, TW_POST_BLOCKED);
    ack.blocked_x = blocked ? tw_clamp(blocked->lost.x, -1, 1) : 0;
    ack.blocked_y = blocked ? tw_clamp(blocked->lost.y, -1, 1) : 0;
    tw_ack_write_body(&ack, &entity->body, scratch);
    return ack;
}

static void add_overview(tw_encoder *encoder, tw_buffer *out) {
    tw_buffer *overview = &encoder->overview;
    if (!overview->count)
        tw_terrain_add_overview(encoder->packer, encoder->world, &encoder->scratch, overview);
    tw_buffer_append(out, overview->items, overview->count);
}

static void add_personal_fields(tw_encoder *encoder, const tw_avatar *avatar, tw_buffer *out) {
    const tw_world *world = encoder->world;
    const tw_entity *entity = tw_avatar_entity(world, avatar);
    tw_arena_reset(&encoder->scratch);
    if (avatar->news.reset) {
        Tileward__Reset reset = TILEWARD__RESET__INIT;
        reset.tick = world->tick;
        reset.entity = tw_avatar_has_body(avatar) ? entity->id : 0;
        tw_wire_add_field(out, TW_FIELD_RESET, &reset.base);
        tw_secrets_add_all_owned(world, entity->owner, out);
    }
    if (avatar->news.ack) {
        Tileward__Ack ack = ack_of(world, avatar, &encoder->scratch);
        tw_wire_add_field(out, TW_FIELD_ACK, &ack.base);
    }
    if (avatar->news.check && tw_fields_allow_check(world, avatar)) {
        Tileward__Check check = check_of(encoder, &avatar->interest);
        check.owned = tw_secrets_owned_checksum(world, entity->owner);
        check.holdings = tw_holdings_checksum(world, avatar);
        tw_wire_add_field(out, TW_FIELD_CHECK, &check.base);
    }
    tw_holdings_add(world, avatar, &encoder->scratch, out);
    tw_rights_add(world, avatar, out);
    if (avatar->news.overview) add_overview(encoder, out);
    tw_posts_add(world, avatar->news.post, out);
}

static tw_span add_subscriptions(tw_encoder *encoder, const tw_avatar *avatar, tw_batch *batch) {
    const tw_world *world = encoder->world;
    size_t first = batch->subscriptions.count;
    for (uint32_t i = 0; i < avatar->news.swap_count; i++) {
        tw_swap swap = world->changes.swaps.items[avatar->news.first_swap + i];
        tw_subscription subscription = {.number = swap.number};
        if (swap.channel) subscription = subscribe(encoder, swap.channel, avatar, batch);
        tw_vec_push(&batch->subscriptions, subscription);
    }
    return tw_span_between(first, batch->subscriptions.count);
}

/* Returns the letter's number in the batch, or 0 if there is nothing to say. */
static uint32_t add_letter(tw_encoder *encoder, const tw_avatar *avatar, tw_batch *batch) {
    const struct tw_avatar_news *news = &avatar->news;
    tw_bytes summaries = tw_summarist_write(&encoder->summarist, encoder->world, avatar);
    if (!summaries.size && !news->reset && !news->ack && !news->check && !news->swap_count &&
        !news->post && !news->view && !news->holdings && !news->overview &&
        !encoder->briefer.has_news)
        return 0;
    tw_letter letter = {.subscriptions = add_subscriptions(encoder, avatar, batch),
                        .map = news->reset ? tw_batch_hold(batch, encoder->map_info) : NULL,
                        .has_ack = news->ack};
    tw_briefer_address(&encoder->briefer, encoder->world, avatar, batch, &letter);
    add_personal_fields(encoder, avatar, &batch->bytes);
    tw_buffer_append(&batch->bytes, summaries.data, summaries.size);
    letter.bytes = tw_span_between(letter.bytes.start, batch->bytes.count);
    if (!letter.bytes.count && !letter.subscriptions.count && !letter.standing.count &&
        !letter.guild_posts.count)
        return 0;
    tw_vec_push(&batch->letters, letter);
    return (uint32_t)batch->letters.count - 1;
}

/* Returns the bytes that are for all of the world's players. */
static tw_span add_map_changes(tw_encoder *encoder, tw_batch *batch) {
    const tw_world *world = encoder->world;
    if (world->changes.map) {
        TW_EACH (known, &encoder->memos) forget(known);
        tw_vec_clear(&encoder->overview);
        tw_decor_clear(&encoder->decor);
        tw_decor_init(&encoder->decor, world, &encoder->properties);
    }
    if (world->changes.map || world->changes.layers.count) {
        tw_blob_release(encoder->map_info);
        encoder->map_info = tw_map_info_pack(world, &encoder->properties);
    }
    size_t start = batch->bytes.count;
    TW_EACH (number, &world->changes.layers)
        tw_wire_add_number(&batch->bytes, TW_FIELD_TOGGLED_LAYER, (uint64_t)*number);
    tw_briefer_begin(&encoder->briefer, world, &batch->bytes);
    return tw_span_between(start, batch->bytes.count);
}

static tw_span add_map_posts(const tw_world *world, tw_batch *batch) {
    size_t start = batch->bytes.count;
    if (world->post) tw_posts_add(world, world->post->for_map, &batch->bytes);
    return tw_span_between(start, batch->bytes.count);
}

static void add_seat(tw_encoder *encoder, const tw_avatar *avatar, tw_batch *batch,
                     uint32_t section) {
    if (!avatar->seat.serial) return; /* Its client is away. */
    tw_vec_extend(&batch->seats, avatar->seat.index + 1);
    batch->seats.items[avatar->seat.index] =
        (tw_seat_news){.serial = avatar->seat.serial,
                       .letter = add_letter(encoder, avatar, batch),
                       .section = section,
                       .position = tw_camera_focus(encoder->world, avatar)};
}

void tw_encoder_pack_ahead(tw_encoder *fresh) {
    tw_decor_init(&fresh->decor, fresh->world, &fresh->properties);
    tw_terrain_pack_ahead(fresh->packer, fresh->world, &fresh->decor, &fresh->scratch);
}

void tw_encoder_take_packed(tw_encoder *encoder, tw_encoder *fresh) {
    tw_terrain_packer *old = encoder->packer;
    encoder->packer = fresh->packer;
    fresh->packer = old;
    encoder->packed_until = encoder->world->tick + 2 * TW_AVATAR_MOST_TURNS;
}

/* What clients may hold that a revision has outdated. */
typedef struct {
    bool map_info, overview;
    tw_table channels; /* By index. */
} outdated;

static bool renew_map_info(tw_encoder *encoder) {
    tw_blob *old = encoder->map_info,
            *renewed = encoder->map_info = tw_map_info_pack(encoder->world, &encoder->properties);
    bool differs =
        !tw_bytes_equal((tw_bytes){old->data, old->size}, (tw_bytes){renewed->data, renewed->size});
    tw_blob_release(old);
    return differs;
}

static bool renew_overview(tw_encoder *encoder) {
    tw_buffer old = encoder->overview, *renewed = &encoder->overview;
    if (!old.count) return false;
    *renewed = (tw_buffer){0};
    tw_terrain_add_overview(encoder->packer, encoder->world, &encoder->scratch, renewed);
    bool differs = !tw_bytes_equal(tw_buffer_bytes(&old), tw_buffer_bytes(renewed));
    tw_vec_clear(&old);
    return differs;
}

static tw_table renew_decor(tw_encoder *encoder) {
    tw_decor old = encoder->decor;
    tw_decor_init(&encoder->decor, encoder->world, &encoder->properties);
    tw_table channels = {0};
    TW_EACH (chunk, &encoder->world->chunks) {
        if (tw_decor_is_alike(&old, &encoder->decor, (*chunk)->at)) continue;
        uint32_t index = (*chunk)->common.index;
        if (index < encoder->memos.count) forget(&encoder->memos.items[index]);
        tw_table_put_number(&channels, index, 1);
    }
    tw_decor_clear(&old);
    return channels;
}

static bool is_outdated(const tw_world *world, const tw_avatar *avatar, const outdated *parts) {
    bool holds_any = parts->map_info || (parts->overview && avatar->has_overview);
    for (uint32_t i = 0; parts->channels.count && i < tw_channel_number_count(world); i++) {
        const tw_channel *held = avatar->interest.held[i];
        holds_any |= held && tw_table_get(&parts->channels, held->index);
    }
    return holds_any;
}

void tw_encoder_note_revision(tw_encoder *encoder) {
    tw_world *world = encoder->world;
    if (world->changes.map) return; /* Nothing of the last map has been sent. */
    outdated parts = {renew_map_info(encoder), renew_overview(encoder), renew_decor(encoder)};
    tw_avatars players = {0};
    TW_EACH (avatar, &world->avatars)
        if (is_outdated(world, *avatar, &parts)) tw_vec_push(&players, *avatar);
    tw_avatar_resync_in_turn(world, players.items, players.count);
    TW_EACH (watcher, &world->watchers)
        if (is_outdated(world, *watcher, &parts)) tw_avatar_resync(world, *watcher);
    tw_vec_clear(&players);
    tw_table_clear(&parts.channels);
}

void tw_encoder_run(tw_encoder *encoder, tw_batch *batch, uint32_t section) {
    enum { AHEAD = 8 }; /* How early what will miss the cache is asked for. */
    tw_world *world = encoder->world;
    tw_vec_extend(&encoder->memos, world->channel_index_limit);
    TW_EACH (index, &world->changes.retired) forget(&encoder->memos.items[*index]);
    if (world->tick == encoder->packed_until) tw_terrain_forget_packed(encoder->packer);
    tw_looks_begin(&encoder->looks, world);

    uint32_t first = tw_batch_add_channels(batch, world->channel_index_limit);
    tw_vec_extend(&batch->sections, section + 1);
    batch->sections.items[section] = (tw_section){
        first, tw_batch_near_units(batch, &world->map->grid), add_map_changes(encoder, batch)};
    batch->sections.items[section].posts = add_map_posts(world, batch);
    for (size_t i = 0; i < world->changes.channels.count; i++) {
        tw_channel **channel = &world->changes.channels.items[i];
        if (i + AHEAD < world->changes.channels.count)
            tw_prefetch(channel[AHEAD], sizeof **channel);
        tw_batch_set_delta(batch, first + (*channel)->index, add_delta(encoder, *channel, batch));
    }

    tw_summarist_begin(&encoder->summarist, world);
    for (size_t i = 0; i < world->avatars.count; i++) {
        if (i + AHEAD < world->avatars.count)
            tw_prefetch(world->avatars.items[i + AHEAD], offsetof(tw_avatar, interest));
        add_seat(encoder, world->avatars.items[i], batch, section);
    }
    TW_EACH (watcher, &world->watchers) add_seat(encoder, *watcher, batch, section);
    tw_world_forget_changes(world);
}
