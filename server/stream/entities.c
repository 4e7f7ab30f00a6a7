#include "stream/entities.h"

#include "checksum.h"

static const tw_entity *entity_in(const tw_world *world, const tw_channel *channel, uint32_t slot) {
    return &world->entities.items[channel->slots.items[slot]];
}

static void write_row(const tw_world *world, const tw_entity *entity,
                      int64_t row[TW_ARRIVAL_VALUES]) {
    tw_rect box = entity->channel->chunk->box;
    row[0] = entity->slot << 1 | (entity->track.gravity.pull != 0);
    row[1] = (int64_t)entity->id;
    row[2] = entity->body.position.x - box.left;
    row[3] = entity->body.position.y - box.top;
    tw_point velocity = tw_track_step(&entity->track, world->tick + 1);
    row[4] = velocity.x;
    row[5] = velocity.y;
}

static Tileward__Look look_of(const tw_entity *entity) {
    Tileward__Look look = TILEWARD__LOOK__INIT;
    look.entity = entity->id;
    look.name = entity->name;
    look.kind = entity->kind;
    look.width = (uint32_t)entity->body.size.x;
    look.height = (uint32_t)entity->body.size.y;
    look.speed = (uint32_t)entity->body.speed;
    return look;
}

/* A change that was foreseen is no news, provided that every player who is near it holds the walls
 * and both sides of any border there. */
static void add_spot(const tw_world *world, tw_batch *batch, tw_point position, bool foreseen) {
    int32_t always_seen = world->config.view_radius * world->config.chunk_size * TW_BLOCK_UNITS;
    if (!foreseen || tw_batch_near_units(batch, &world->map->grid) >= always_seen)
        tw_vec_push(&batch->spots, position);
}

static int compare_slots(const void *a, const void *b) {
    uint32_t left = ((const tw_moved *)a)->slot, right = ((const tw_moved *)b)->slot;
    return (left > right) - (left < right);
}

static int compare_origins(const void *a, const void *b) {
    const tw_arrival *left = a, *right = b;
    if (left->from_index != right->from_index) return left->from_index < right->from_index ? -1 : 1;
    return (left->slot > right->slot) - (left->slot < right->slot);
}

static void add_moves(const tw_world *world, tw_channel *channel, Tileward__Delta *delta,
                      tw_batch *batch, tw_arena *scratch) {
    tw_vec_sort(&channel->moves, compare_slots);
    delta->moves = tw_arena_alloc(scratch, channel->moves.count, sizeof(tw_move));
    uint32_t next_slot = 0;
    TW_EACH (moved, &channel->moves) {
        delta->moves[delta->n_moves++] =
            (moved->slot - next_slot) << TW_MOVE_CODE_BITS | moved->move.code;
        for (int i = 0; i < tw_move_value_count(moved->move.code); i++)
            delta->moves[delta->n_moves++] = tw_wire_zigzag(moved->move.values[i]);
        next_slot = moved->slot + 1;
        add_spot(world, batch, moved->position, moved->foreseen);
    }
}

static void add_arrivals(const tw_world *world, tw_channel *channel, Tileward__Delta *delta,
                         tw_batch *batch, tw_arena *scratch) {
    tw_vec_sort(&channel->arrivals, compare_origins);
    delta->arrivals =
        tw_arena_alloc(scratch, channel->arrivals.count * TW_ARRIVAL_VALUES, sizeof(int64_t));
    TW_EACH (arrival, &channel->arrivals) {
        const tw_entity *entity = entity_in(world, channel, arrival->slot);
        write_row(world, entity, delta->arrivals + delta->n_arrivals);
        delta->n_arrivals += TW_ARRIVAL_VALUES;
        add_spot(world, batch, entity->body.position, arrival->foreseen);

        if (arrival == channel->arrivals.items || arrival->from_index != arrival[-1].from_index)
            tw_vec_push(&batch->introductions,
                        (tw_introduction){arrival->from_index,
                                          arrival->from_number,
                                          {(uint32_t)batch->bytes.count, 0}});
        Tileward__Look look = look_of(entity);
        tw_wire_add_field(&batch->bytes, TW_FIELD_LOOK, &look.base);
        tw_span *bytes = &batch->introductions.items[batch->introductions.count - 1].bytes;
        *bytes = tw_span_between(bytes->start, batch->bytes.count);
    }
}

void tw_entities_delta(const tw_world *world, tw_channel *channel, Tileward__Delta *delta,
                       tw_batch *batch, tw_arena *scratch) {
    delta->departures = tw_arena_alloc(scratch, channel->departures.count, sizeof(uint32_t));
    TW_EACH (departure, &channel->departures) {
        delta->departures[delta->n_departures++] = departure->slot;
        add_spot(world, batch, departure->position, departure->foreseen);
    }
    add_moves(world, channel, delta, batch, scratch);
    add_arrivals(world, channel, delta, batch, scratch);
}

void tw_entities_snapshot(const tw_world *world, const tw_channel *channel,
                          Tileward__Snapshot *snapshot, tw_arena *scratch) {
    size_t count = channel->entity_count;
    Tileward__Look *look = tw_arena_alloc(scratch, count, sizeof *look);
    snapshot->looks = tw_arena_alloc(scratch, count, sizeof *snapshot->looks);
    snapshot->entities = tw_arena_alloc(scratch, count * TW_ARRIVAL_VALUES, sizeof(int64_t));
    TW_EACH (index, &channel->slots) {
        if (!*index) continue;
        const tw_entity *entity = &world->entities.items[*index];
        write_row(world, entity, snapshot->entities + snapshot->n_entities);
        snapshot->n_entities += TW_ARRIVAL_VALUES;
        *look = look_of(entity);
        snapshot->looks[snapshot->n_looks++] = look++;
    }
}

uint32_t tw_entities_checksum(const tw_world *world, const tw_channel *channel) {
    uint32_t sum = 0;
    TW_EACH (index, &channel->slots) {
        if (!*index) continue;
        const tw_entity *entity = &world->entities.items[*index];
        sum = tw_checksum_entity(sum, &(tw_checked_entity){.slot = entity->slot,
                                                           .id = entity->id,
                                                           .position = entity->body.position,
                                                           .size = entity->body.size,
                                                           .speed = entity->body.speed,
                                                           .name = entity->name,
                                                           .kind = entity->kind});
    }
    return sum;
}
