#include "world/channel.h"

#include "world/fog/presence.h"
#include "world/fog/view.h"
#include "world/land/showing.h"
#include "world/march/march.h"

enum {
    /* In tw_entity.changed: every viewer will be sent its whole look, so the rest is no news. */
    INTRODUCED = 1 << 30,
};

/* A view is at most this many chunks across, so coordinates modulo it tell its chunks apart. */
static int32_t widest_view(const tw_world *world) {
    return 2 * world->config.view_radius + 2;
}

uint32_t tw_channel_number_count(const tw_world *world) {
    return (uint32_t)(2 * widest_view(world) * widest_view(world));
}

uint32_t tw_channel_number(const tw_world *world, tw_point chunk, tw_audience audience) {
    int32_t side = widest_view(world);
    int32_t row = tw_floor_mod(chunk.y, side) + (audience == TW_EVERYONE ? 0 : side);
    return (uint32_t)(row * side + tw_floor_mod(chunk.x, side));
}

void tw_channel_init(tw_world *world, tw_channel *channel, tw_chunk *chunk, tw_audience audience) {
    channel->chunk = chunk;
    channel->audience = audience;
    channel->number = tw_channel_number(world, chunk->at, audience);
    channel->index = world->free_channel_indexes.count ? tw_vec_pop(&world->free_channel_indexes)
                                                       : world->channel_index_limit++;
}

void tw_channel_clear(tw_world *world, tw_channel *channel) {
    tw_land_clear_channel(world, channel);
    tw_marches_clear_channel(channel);
    tw_vec_push(&world->changes.retired, channel->index);
    tw_vec_clear(&channel->slots);
    tw_vec_clear(&channel->free_slots);
    tw_vec_clear(&channel->departures);
    tw_vec_clear(&channel->moves);
    tw_vec_clear(&channel->arrivals);
    tw_vec_clear(&channel->altered);
    tw_vec_clear(&channel->deeds);
    tw_table_clear(&channel->notes);
    tw_vec_clear(&channel->renoted);
}

void tw_channel_hold(tw_world *world, tw_channel *channel) {
    if (channel->viewer_count++) return;
    if (world->config.fog && channel->audience != TW_EVERYONE) tw_view_hold(world, channel);
}

void tw_channel_release(tw_world *world, tw_channel *channel) {
    if (!--channel->viewer_count && channel->view) tw_view_let_go(world, channel);
    channel->chunk->used_tick = world->tick;
    tw_chunk_note_loss(channel);
}

void tw_channel_touch(tw_world *world, tw_channel *channel) {
    if (channel->changed) return;
    channel->changed = true;
    channel->watched = channel->viewer_count > 0;
    tw_vec_push(&world->changes.channels, channel);
}

static void depart(tw_world *world, const tw_entity *entity, bool foreseen) {
    tw_channel *channel = entity->channel;
    channel->slots.items[entity->slot] = 0;
    tw_vec_push(&channel->free_slots, entity->slot);
    channel->entity_count--;
    tw_chunk_note_loss(channel);
    if (channel->free_slots.count == channel->slots.count)
        channel->slots.count = channel->free_slots.count = 0;
    if (!channel->viewer_count) return;
    /* Where viewers last saw it, which after a teleport is not where its body is. */
    tw_point seen = tw_track_position(&entity->track, TW_MAX(world->tick - 1, entity->track.tick));
    tw_vec_push(&channel->departures, (tw_departure){entity->slot, seen, foreseen});
    tw_channel_touch(world, channel);
}

static void arrive(tw_world *world, tw_entity *entity, tw_channel *channel, bool foreseen) {
    if (channel->free_slots.count) {
        entity->slot = tw_vec_pop(&channel->free_slots);
    } else {
        entity->slot = (uint32_t)channel->slots.count;
        tw_vec_push(&channel->slots, 0);
    }
    channel->slots.items[entity->slot] = (uint32_t)(entity - world->entities.items);
    channel->entity_count++;
    if (!channel->viewer_count) return;
    const tw_channel *from = entity->channel;
    if (from && from->audience != channel->audience) from = NULL;
    if (!from) tw_entity_touch(world, entity, INTRODUCED);
    tw_vec_push(&channel->arrivals, (tw_arrival){entity->slot, from ? from->index : 0,
                                                 from ? from->number : 0, foreseen});
    tw_channel_touch(world, channel);
}

static void record_note(tw_world *world, tw_channel *channel, const tw_entity *entity) {
    if (!channel->viewer_count) return;
    tw_vec_push(&channel->renoted, (tw_renoted){entity->id, entity->body.position});
    tw_channel_touch(world, channel);
}

static void move_note(tw_world *world, const tw_entity *entity, tw_channel *to) {
    tw_table *noted_on = &tw_post_of(world)->noted_on;
    tw_channel *from = tw_table_get(noted_on, entity->id);
    if (to) record_note(world, to, entity);
    if (from == to) return;
    if (from) {
        record_note(world, from, entity);
        tw_table_remove(&from->notes, entity->id);
        tw_table_remove(noted_on, entity->id);
        from->entity_count--;
        tw_chunk_note_loss(from);
    }
    if (to) {
        tw_table_put_number(&to->notes, entity->id, (uint32_t)(entity - world->entities.items));
        tw_table_put(noted_on, entity->id, to);
        to->entity_count++;
    }
}

void tw_channel_review_note(tw_world *world, const tw_entity *entity) {
    bool noted = entity->chunk && entity->fields.shown[TW_SHOWN_TO_GUILD];
    move_note(world, entity, noted ? tw_chunk_channel(world, entity->chunk, entity->guild) : NULL);
}

void tw_channel_record_traits(tw_world *world, tw_entity *entity) {
    tw_channel *channel = entity->channel;
    uint32_t changed = entity->changed & TW_CHANGED_LOOK;
    if (changed) tw_presence_note(world, entity);
    if (!changed || entity->changed & INTRODUCED || !channel || !channel->viewer_count) return;
    tw_vec_push(&channel->altered, (tw_altered){entity->slot, changed});
    tw_channel_touch(world, channel);
}

void tw_channel_transfer(tw_world *world, tw_entity *entity, tw_channel *channel, bool foreseen) {
    if (!channel) {
        move_note(world, entity, NULL);
        uint32_t changed = entity->changed | entity->fields.untold;
        if (entity->fields.shown[TW_SHOWN_TO_OWNER] || changed & TW_CHANGED_FIELDS
                                                                     << TW_SHOWN_TO_OWNER)
            tw_post_owned(world, entity);
    } else if (channel->chunk != entity->chunk && entity->fields.shown[TW_SHOWN_TO_GUILD]) {
        tw_entity_touch(world, entity, TW_CHANGED_FIELDS << TW_SHOWN_TO_GUILD);
    }
    if (channel && entity->avatar)
        tw_interest_set_hidden(world, &entity->avatar->interest,
                               world->config.fog || channel->audience != TW_EVERYONE);
    tw_presence_note_transfer(world, entity, foreseen);
    if (entity->channel) depart(world, entity, foreseen);
    if (channel) arrive(world, entity, channel, foreseen);
    entity->channel = channel;
    entity->chunk = channel ? channel->chunk : NULL;
}

void tw_channel_enter(tw_world *world, tw_entity *entity, bool foreseen) {
    if (entity->withdrawn) return;
    tw_chunk *chunk = tw_chunk_get_bare(world, tw_chunk_at(world, entity->body.position));
    tw_audience audience = tw_fog_veils(world, entity) ? TW_NOBODY : entity->audience;
    tw_channel_transfer(world, entity, tw_chunk_channel(world, chunk, audience), foreseen);
}

void tw_channel_record_move(tw_world *world, tw_entity *entity, const tw_move *move,
                            bool foreseen) {
    tw_presence_note_move(world, entity, move, foreseen);
    tw_channel *channel = entity->channel;
    if (!channel->viewer_count) return;
    tw_vec_push(&channel->moves, (tw_moved){entity->slot, entity->body.position, *move, foreseen});
    tw_channel_touch(world, channel);
}
