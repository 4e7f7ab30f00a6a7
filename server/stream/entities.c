#include "stream/entities.h"

#include "checksum.h"

_Static_assert(TW_STATUS_FIXED == (int)TILEWARD__STATUS__STATUS_FIXED &&
                   TW_STATUS_SOLID == (int)TILEWARD__STATUS__STATUS_SOLID,
               "a status is sent as it is");

static const tw_entity *entity_in(const tw_world *world, const tw_channel *channel, uint32_t slot) {
    return &world->entities.items[channel->slots.items[slot]];
}

static void write_row(const tw_world *world, const tw_channel *channel, uint32_t slot,
                      int64_t row[TW_ARRIVAL_VALUES]) {
    const tw_entity *entity = entity_in(world, channel, slot);
    tw_rect box = channel->chunk->box;
    row[0] = slot << 1 | (entity->track.gravity.pull != 0);
    row[1] = (int64_t)entity->id;
    row[2] = entity->body.position.x - box.left;
    row[3] = entity->body.position.y - box.top;
    tw_point velocity = tw_track_step(&entity->track, world->tick + 1);
    row[4] = velocity.x;
    row[5] = velocity.y;
}

static char *text_or_empty(const char *text) {
    return (char *)(text ? text : "");
}

Tileward__Look tw_entities_look(const tw_world *world, const tw_entity *entity) {
    Tileward__Look look = TILEWARD__LOOK__INIT;
    look.entity = entity->id;
    look.name = entity->name;
    look.kind = entity->kind;
    look.width = (uint32_t)entity->body.size.x;
    look.height = (uint32_t)entity->body.size.y;
    look.speed = (uint32_t)entity->body.speed;
    look.health = (uint32_t)entity->health;
    look.max_health = (uint32_t)entity->max_health;
    look.status = entity->status;
    look.guild = entity->guild;
    look.guild_name = text_or_empty(tw_guilds_name(world->guilds, entity->guild));
    look.fields = text_or_empty(entity->fields.shown[TW_SHOWN_TO_EVERYONE]);
    return look;
}

/* A change that was foreseen is no news, provided that every player who is near it holds the walls
 * and both sides of any border there. */
static void add_spot(const tw_world *world, tw_batch *batch, tw_point position, bool foreseen) {
    int32_t always_seen = world->config.view_radius * world->config.chunk_size * TW_BLOCK_UNITS;
    if (!foreseen || tw_batch_near_units(batch, &world->map->grid) >= always_seen)
        tw_vec_push(&batch->spots, position);
}

/* For any records that start with a slot. */
/* Not by index, which depends on what has happened out of sight. */
static int compare_origins(const void *a, const void *b) {
    const tw_arrival *left = a, *right = b;
    int order = TW_ORDER(left->from_number, right->from_number);
    return order ? order : TW_ORDER(left->slot, right->slot);
}

static void add_traits(const tw_world *world, tw_channel *channel, Tileward__Delta *delta,
                       tw_batch *batch, tw_arena *scratch) {
    static const uint32_t bit_of[] = {
        [TILEWARD__TRAIT__TRAIT_HEALTH] = TW_CHANGED_HEALTH,
        [TILEWARD__TRAIT__TRAIT_MAX_HEALTH] = TW_CHANGED_MAX_HEALTH,
        [TILEWARD__TRAIT__TRAIT_SPEED] = TW_CHANGED_SPEED,
        [TILEWARD__TRAIT__TRAIT_STATUS] = TW_CHANGED_STATUS,
        [TILEWARD__TRAIT__TRAIT_GUILD] = TW_CHANGED_GUILD,
        [TILEWARD__TRAIT__TRAIT_FIELDS] = TW_CHANGED_FIELDS << TW_SHOWN_TO_EVERYONE,
    };
    size_t most = channel->altered.count * TW_COUNT(bit_of);
    if (!most) return;
    tw_vec_sort(&channel->altered, tw_compare_u32);
    delta->traits = tw_arena_alloc(scratch, 2 * most, sizeof *delta->traits);
    delta->texts = tw_arena_alloc(scratch, most, sizeof *delta->texts);
    uint32_t last_slot = 0;
    TW_EACH (altered, &channel->altered) {
        const tw_entity *entity = entity_in(world, channel, altered->slot);
        Tileward__Look look = tw_entities_look(world, entity);
        for (uint32_t trait = 0; trait < TW_COUNT(bit_of); trait++) {
            if (!(altered->changed & bit_of[trait])) continue;
            tw_trait_value value = tw_wire_trait(&look, (Tileward__Trait)trait);
            delta->traits[delta->n_traits++] = (altered->slot - last_slot) << TW_TRAIT_BITS | trait;
            delta->traits[delta->n_traits++] = value.number;
            if (value.text) delta->texts[delta->n_texts++] = value.text;
            last_slot = altered->slot;
        }
        add_spot(world, batch, entity->body.position, false);
    }
}

static void add_moves(const tw_world *world, tw_channel *channel, Tileward__Delta *delta,
                      tw_batch *batch, tw_arena *scratch) {
    tw_vec_sort(&channel->moves, tw_compare_u32);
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
        write_row(world, channel, arrival->slot, delta->arrivals + delta->n_arrivals);
        delta->n_arrivals += TW_ARRIVAL_VALUES;
        add_spot(world, batch, entity->body.position, arrival->foreseen);

        if (arrival == channel->arrivals.items || arrival->from_index != arrival[-1].from_index)
            tw_vec_push(&batch->introductions,
                        (tw_introduction){arrival->from_index,
                                          arrival->from_number,
                                          {(uint32_t)batch->bytes.count, 0}});
        Tileward__Look look = tw_entities_look(world, entity);
        tw_wire_add_field(&batch->bytes, TW_FIELD_LOOK, &look.base);
        tw_span *bytes = &batch->introductions.items[batch->introductions.count - 1].bytes;
        *bytes = tw_span_between(bytes->start, batch->bytes.count);
    }
}

void tw_entities_delta(const tw_world *world, tw_channel *channel, Tileward__Delta *delta,
                       tw_batch *batch, tw_arena *scratch) {
    /* Under fog their order would tell of what is not seen. */
    if (channel->view) tw_vec_sort(&channel->departures, tw_compare_u32);
    delta->departures = tw_arena_alloc(scratch, channel->departures.count, sizeof(uint32_t));
    TW_EACH (departure, &channel->departures) {
        delta->departures[delta->n_departures++] = departure->slot;
        add_spot(world, batch, departure->position, departure->foreseen);
    }
    add_traits(world, channel, delta, batch, scratch);
    add_moves(world, channel, delta, batch, scratch);
    add_arrivals(world, channel, delta, batch, scratch);
}

void tw_entities_snapshot(const tw_world *world, const tw_channel *channel,
                          Tileward__Snapshot *snapshot, tw_arena *scratch) {
    size_t count = channel->entity_count;
    snapshot->entities = tw_arena_alloc(scratch, count * TW_ARRIVAL_VALUES, sizeof(int64_t));
    TW_EACH (index, &channel->slots)
        tw_prefetch(&world->entities.items[*index], offsetof(tw_entity, serial));
    TW_EACH (index, &channel->slots) {
        if (!*index) continue;
        write_row(world, channel, (uint32_t)(index - channel->slots.items),
                  snapshot->entities + snapshot->n_entities);
        snapshot->n_entities += TW_ARRIVAL_VALUES;
    }
}

void tw_entities_add_looks(const tw_world *world, const tw_channel *channel, tw_looks *looks,
                           tw_buffer *out) {
    enum { SNAPSHOT_LOOKS = 6 };
    TW_EACH (index, &channel->slots) tw_looks_prefetch(looks, *index);
    TW_EACH (index, &channel->slots)
        if (*index)
            tw_looks_add(looks, world, *index, world->entities.items[*index].id, SNAPSHOT_LOOKS,
                         out);
}

/* A look is made from an entity and three texts, which all lie apart. */
static inline __attribute__((always_inline)) void prefetch_looks(const tw_world *world,
                                                                 const tw_channel *channel) {
    TW_EACH (index, &channel->slots)
        tw_prefetch(&world->entities.items[*index], offsetof(tw_entity, fighter));
    TW_EACH (index, &channel->slots) {
        const tw_entity *entity = &world->entities.items[*index];
        __builtin_prefetch(entity->name);
        __builtin_prefetch(entity->kind);
        __builtin_prefetch(entity->fields.shown[TW_SHOWN_TO_EVERYONE]);
    }
}

uint32_t tw_entities_checksum(const tw_world *world, const tw_channel *channel) {
    if (!channel->slots.count) return 0;
    prefetch_looks(world, channel);
    tw_checksum sum = {0};
    TW_EACH (index, &channel->slots) {
        if (!*index) continue;
        const tw_entity *entity = &world->entities.items[*index];
        Tileward__Look look = tw_entities_look(world, entity);
        tw_checksum_entity(&sum, (uint32_t)(index - channel->slots.items), entity->body.position,
                           &look);
    }
    return tw_checksum_settle(&sum);
}
