#include "world/channel.h"

#include "world/world.h"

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
    tw_vec_push(&world->changes.retired, channel->index);
    tw_vec_clear(&channel->slots);
    tw_vec_clear(&channel->free_slots);
    tw_vec_clear(&channel->departures);
    tw_vec_clear(&channel->moves);
    tw_vec_clear(&channel->arrivals);
}

void tw_channel_touch(tw_world *world, tw_channel *channel) {
    if (channel->changed) return;
    channel->changed = true;
    tw_vec_push(&world->changes.channels, channel);
}

static void depart(tw_world *world, const tw_entity *entity, bool foreseen) {
    tw_channel *channel = entity->channel;
    channel->slots.items[entity->slot] = 0;
    tw_vec_push(&channel->free_slots, entity->slot);
    if (--channel->entity_count == 0) channel->slots.count = channel->free_slots.count = 0;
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
    tw_vec_push(&channel->arrivals, (tw_arrival){entity->slot, from ? from->index : 0,
                                                 from ? from->number : 0, foreseen});
    tw_channel_touch(world, channel);
}

void tw_channel_transfer(tw_world *world, tw_entity *entity, tw_channel *channel, bool foreseen) {
    if (entity->channel) depart(world, entity, foreseen);
    if (channel) arrive(world, entity, channel, foreseen);
    entity->channel = channel;
    entity->chunk = channel ? channel->chunk : NULL;
}

void tw_channel_record_move(tw_world *world, const tw_entity *entity, const tw_move *move,
                            bool foreseen) {
    tw_channel *channel = entity->channel;
    if (!channel->viewer_count) return;
    tw_vec_push(&channel->moves, (tw_moved){entity->slot, entity->body.position, *move, foreseen});
    tw_channel_touch(world, channel);
}
