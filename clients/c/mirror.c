#include "c/mirror.h"

#include "c/looks.h"
#include "checksum.h"

enum { MAX_SLOTS = 1 << 24 };

static int32_t chunk_size(const tw_mirror *mirror) {
    return (int32_t)mirror->map->chunk_size;
}

static tw_mirror_channel *channel_of(const tw_mirror *mirror, uint32_t number) {
    return number < mirror->channels.count ? mirror->channels.items[number] : NULL;
}

static tw_mirror_entity *occupant(const tw_mirror_channel *channel, uint64_t slot) {
    return slot < channel->slots.count ? channel->slots.items[slot] : NULL;
}

static void tell_ground(const tw_mirror *mirror, tw_point chunk, const tw_ground *ground) {
    if (mirror->hooks.on_ground) mirror->hooks.on_ground(mirror->hooks.context, chunk, ground);
}

static bool vacate(tw_mirror *mirror, tw_mirror_channel *channel, uint32_t slot) {
    tw_mirror_entity *entity = occupant(channel, slot);
    if (!entity) return false;
    channel->slots.items[slot] = NULL;
    if (--entity->references == 0) tw_vec_push(&mirror->unsettled, entity->id);
    return true;
}

static bool unload(tw_mirror *mirror, uint32_t number) {
    tw_mirror_channel *channel = channel_of(mirror, number);
    if (!channel) return false;
    for (uint32_t slot = 0; slot < channel->slots.count; slot++) vacate(mirror, channel, slot);
    uint64_t key = tw_table_key(channel->chunk.x, channel->chunk.y);
    if (tw_table_get(&mirror->grounds, key) == &channel->ground) {
        tw_table_remove(&mirror->grounds, key);
        tell_ground(mirror, channel->chunk, NULL);
    }
    if (tw_table_get(&mirror->lands, key) == &channel->land) tw_table_remove(&mirror->lands, key);
    tw_mirror_marches_drop(&mirror->marches, &channel->marches, UINT64_MAX);
    tw_mirror_land_clear(&channel->land);
    tw_ground_clear(&channel->ground);
    tw_notes_clear(&channel->notes);
    tw_vec_clear(&channel->slots);
    free(channel);
    mirror->channels.items[number] = NULL;
    return true;
}

/* An entity may leave one channel and arrive on another in either order, so it is only at the end
 * of a message that one is known to have come or gone. */
static void settle(tw_mirror *mirror) {
    const tw_mirror_hooks *hooks = &mirror->hooks;
    TW_EACH (id, &mirror->unsettled) {
        tw_mirror_entity *entity = tw_table_get(&mirror->entities, *id);
        if (!entity) continue;
        if (entity->references) {
            if (!entity->announced && hooks->on_enter) hooks->on_enter(hooks->context, entity);
            entity->announced = true;
            continue;
        }
        if (entity->announced && hooks->on_leave) hooks->on_leave(hooks->context, entity);
        tw_table_remove(&mirror->entities, *id);
        tw_looks_destroy(entity);
    }
    mirror->unsettled.count = 0;
}

static void empty(tw_mirror *mirror) {
    for (uint32_t number = 0; number < mirror->channels.count; number++) unload(mirror, number);
    settle(mirror);
    tw_notes_clear(&mirror->owned);
    tw_notes_clear(&mirror->banners);
    tw_mirror_summaries_clear(&mirror->summaries);
    if (mirror->map) tileward__map_info__free_unpacked(mirror->map, NULL);
    mirror->map = NULL;
}

void tw_mirror_clear(tw_mirror *mirror) {
    empty(mirror);
    tw_table_clear(&mirror->entities);
    tw_table_clear(&mirror->grounds);
    tw_table_clear(&mirror->marches);
    tw_table_clear(&mirror->lands);
    tw_vec_clear(&mirror->channels);
    tw_vec_clear(&mirror->unsettled);
}

static bool read_physics(const Tileward__MapInfo *map, tw_physics *out) {
    const Tileward__Physics *physics = map->physics;
    if (!physics || (uint32_t)physics->gait > TW_GAIT_SIDE ||
        (uint32_t)map->orientation >= TW_OBLIQUE ||
        TW_MAX(physics->gravity, TW_MAX(physics->terminal_speed, physics->jump_speed)) >
            TW_BODY_MAX_SPEED ||
        TW_MAX(map->tile_width, TW_MAX(map->tile_height, map->hex_side)) > INT16_MAX)
        return false;
    *out = (tw_physics){.gait = (tw_gait)physics->gait,
                        .grid = {.orientation = (tw_orientation)map->orientation,
                                 .tile_px = {(int32_t)map->tile_width, (int32_t)map->tile_height},
                                 .hex_side_px = (int32_t)map->hex_side,
                                 .stagger_x = map->stagger_x,
                                 .stagger_even = map->stagger_even},
                        .diagonals = physics->diagonals,
                        .gravity = {(int32_t)physics->gravity, (int32_t)physics->terminal_speed},
                        .jump_speed = (int32_t)physics->jump_speed};
    return tw_grid_init(&out->grid);
}

static bool reset(tw_mirror *mirror, uint64_t tick, const Tileward__MapInfo *map) {
    empty(mirror);
    mirror->tick = mirror->swept_tick = tick;
    if (!map || map->chunk_size == 0 || map->chunk_size > TW_CHUNK_MAX_SIZE ||
        !read_physics(map, &mirror->physics))
        return false;
    mirror->map = tw_wire_copy(&map->base);
    return true;
}

static bool toggle_layers(const tw_mirror *mirror, const uint32_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] >= mirror->map->n_layers) return false;
        mirror->map->layers[numbers[i]]->hidden ^= true;
    }
    return true;
}

static bool take_looks(tw_mirror *mirror, Tileward__Look *const *looks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Tileward__Look *look = looks[i];
        tw_mirror_entity *entity = tw_table_get(&mirror->entities, look->entity);
        if (!entity) {
            entity = tw_looks_create(look);
            if (!entity) return false;
            tw_table_put(&mirror->entities, entity->id, entity);
            tw_vec_push(&mirror->unsettled, entity->id);
        }
        /* One that is known may have changed as it left for a channel that is only now loaded. */
        if (!tw_looks_update(&mirror->hooks, entity, look)) return false;
    }
    return true;
}

static bool take_arrivals(tw_mirror *mirror, tw_mirror_channel *channel, const int64_t *values,
                          size_t count) {
    if (count % TW_ARRIVAL_VALUES) return false;
    int32_t side = chunk_size(mirror) * TW_BLOCK_UNITS;
    for (size_t i = 0; i < count; i += TW_ARRIVAL_VALUES) {
        const int64_t *row = values + i;
        uint64_t slot = (uint64_t)row[0] >> 1;
        tw_mirror_entity *entity = tw_table_get(&mirror->entities, (uint64_t)row[1]);
        if (!entity || slot >= MAX_SLOTS || occupant(channel, slot)) return false;
        if (row[2] < 0 || row[2] >= side || row[3] < 0 || row[3] >= side) return false;
        tw_vec_extend(&channel->slots, slot + 1);
        channel->slots.items[slot] = entity;
        entity->references++;
        entity->track = (tw_track){
            mirror->tick,
            {channel->chunk.x * side + (int32_t)row[2], channel->chunk.y * side + (int32_t)row[3]},
            {(int32_t)row[4], (int32_t)row[5]},
            row[0] & 1 ? mirror->physics.gravity : (tw_gravity){0}};
    }
    return true;
}

static bool take_traits(const tw_mirror *mirror, const tw_mirror_channel *channel,
                        const Tileward__Delta *delta) {
    uint64_t slot = 0;
    size_t texts = 0;
    for (size_t at = 0; at + 1 < delta->n_traits; at += 2) {
        slot += delta->traits[at] >> TW_TRAIT_BITS;
        Tileward__Trait trait = delta->traits[at] & ((1U << TW_TRAIT_BITS) - 1);
        bool has_text = trait >= TILEWARD__TRAIT__TRAIT_GUILD;
        tw_mirror_entity *entity = occupant(channel, slot);
        if (!entity || (has_text && texts == delta->n_texts) ||
            !tw_looks_set(&mirror->hooks, entity, trait, delta->traits[at + 1],
                          has_text ? delta->texts[texts++] : NULL))
            return false;
    }
    return delta->n_traits % 2 == 0;
}

static bool take_deeds(const tw_mirror *mirror, const tw_mirror_channel *channel,
                       const int64_t *values, size_t count) {
    if (count % TW_DEED_VALUES) return false;
    int64_t side = chunk_size(mirror) * TW_BLOCK_UNITS;
    for (size_t i = 0; mirror->hooks.on_deed && i < count; i += TW_DEED_VALUES) {
        const int64_t *row = values + i;
        /* Unsigned, so that no value from the wire can overflow. */
        uint64_t x = (uint64_t)(channel->chunk.x * side + side / 2) + (uint64_t)row[2],
                 y = (uint64_t)(channel->chunk.y * side + side / 2) + (uint64_t)row[3];
        mirror->hooks.on_deed(mirror->hooks.context, &(tw_mirror_deed){(uint32_t)(row[0] >> 1),
                                                                       row[0] & 1,
                                                                       (uint64_t)row[1],
                                                                       {(int32_t)x, (int32_t)y}});
    }
    return true;
}

static bool take_moves(const tw_mirror *mirror, const tw_mirror_channel *channel,
                       const uint32_t *values, size_t count) {
    uint64_t slot = 0;
    for (size_t at = 0; at < count; slot++) {
        slot += values[at] >> TW_MOVE_CODE_BITS;
        tw_move move = {.code = values[at++] & ((1U << TW_MOVE_CODE_BITS) - 1)};
        for (int i = 0; i < tw_move_value_count(move.code); i++) {
            if (at == count) return false;
            move.values[i] = tw_wire_unzigzag(values[at++]);
        }
        tw_mirror_entity *entity = occupant(channel, slot);
        if (!entity || !tw_track_apply(&entity->track, mirror->tick, entity->speed,
                                       mirror->physics.gravity, &move))
            return false;
    }
    return true;
}

static bool take_patch(const tw_mirror *mirror, tw_mirror_channel *channel,
                       const Tileward__Patch *patch) {
    if (channel->audience || !tw_ground_patch(&channel->ground, patch)) return false;
    tell_ground(mirror, channel->chunk, &channel->ground);
    return true;
}

static void take_banners(tw_mirror *mirror, Tileward__Banner *const *banners, size_t count) {
    for (size_t i = 0; i < count; i++)
        tw_notes_set(&mirror->banners, banners[i]->guild, banners[i]->name);
}

static bool has_land(const tw_mirror *mirror, const tw_mirror_channel *channel) {
    return (channel->audience != 0) == (mirror->map->fog != 0);
}

static bool take_land(tw_mirror *mirror, tw_mirror_channel *channel, const Tileward__Land *land) {
    if (!land) return true;
    if (!has_land(mirror, channel) || !tw_mirror_land_take(&channel->land, land)) return false;
    take_banners(mirror, land->banners, land->n_banners);
    if (mirror->hooks.on_land) mirror->hooks.on_land(mirror->hooks.context, channel->chunk);
    return true;
}

static bool take_marches(tw_mirror *mirror, tw_mirror_channel *channel,
                         Tileward__March *const *marches, size_t count) {
    return tw_mirror_marches_take(&mirror->marches, &channel->marches, marches, count,
                                  &mirror->physics.grid, mirror->tick);
}

/* The server says nothing when a march has passed through a channel. */
static void sweep_marches(tw_mirror *mirror) {
    if (mirror->tick - mirror->swept_tick < TW_MIRROR_MARCH_KEPT_TICKS) return;
    mirror->swept_tick = mirror->tick;
    uint64_t beat = tw_beat_of(mirror->tick - TW_MIRROR_MARCH_KEPT_TICKS);
    TW_EACH (channel, &mirror->channels)
        if (*channel) tw_mirror_marches_drop(&mirror->marches, &(*channel)->marches, beat);
}

static bool take_summaries(tw_mirror *mirror, const Tileward__Summaries *summaries) {
    if (!tw_mirror_summaries_take(&mirror->summaries, summaries)) return false;
    take_banners(mirror, summaries->banners, summaries->n_banners);
    for (size_t i = 0; mirror->hooks.on_summary && i < summaries->n_list; i++)
        mirror->hooks.on_summary(mirror->hooks.context, (tw_point){summaries->list[i]->chunk_x,
                                                                   summaries->list[i]->chunk_y});
    return true;
}

static bool take_delta(tw_mirror *mirror, const Tileward__Delta *delta) {
    tw_mirror_channel *channel = channel_of(mirror, delta->channel);
    if (!channel) return false;
    for (size_t i = 0; i < delta->n_departures; i++)
        if (!vacate(mirror, channel, delta->departures[i])) return false;
    tw_notes_take(&channel->notes, delta->notes, delta->n_notes);
    return take_arrivals(mirror, channel, delta->arrivals, delta->n_arrivals) &&
           take_traits(mirror, channel, delta) &&
           take_moves(mirror, channel, delta->moves, delta->n_moves) &&
           (!delta->patch || take_patch(mirror, channel, delta->patch)) &&
           take_deeds(mirror, channel, delta->deeds, delta->n_deeds) &&
           take_marches(mirror, channel, delta->marches, delta->n_marches) &&
           take_land(mirror, channel, delta->land);
}

static bool take_ground(tw_mirror *mirror, tw_mirror_channel *channel,
                        const Tileward__Snapshot *snapshot, const tw_terrain_cache *cache) {
    const tw_buffer *compressed = tw_terrain_cache_find(cache, snapshot->terrain);
    tw_rect blocks = tw_rect_scale(tw_rect_at(channel->chunk), chunk_size(mirror));
    if (!compressed || !tw_ground_load(&channel->ground, blocks, mirror->map->n_layers, compressed))
        return false;
    for (size_t i = 0; i < snapshot->n_patches; i++)
        if (!tw_ground_patch(&channel->ground, snapshot->patches[i])) return false;
    tw_table_put(&mirror->grounds, tw_table_key(channel->chunk.x, channel->chunk.y),
                 &channel->ground);
    tell_ground(mirror, channel->chunk, &channel->ground);
    return true;
}

/* A guild's channel may be held without the terrain, so this does not rely on that for its cells.
 */
static void lay_land(tw_mirror *mirror, tw_mirror_channel *channel) {
    tw_rect cells;
    if (!has_land(mirror, channel) || !tw_ground_area(mirror->map->cells, &cells)) return;
    const tw_grid *grid = &mirror->physics.grid;
    tw_rect box = tw_rect_scale(tw_rect_at(channel->chunk), chunk_size(mirror) * TW_BLOCK_UNITS);
    channel->land.cells = tw_rect_intersect(tw_grid_cells_centred_in(grid, box), cells);
    tw_table_put(&mirror->lands, tw_table_key(channel->chunk.x, channel->chunk.y), &channel->land);
}

static bool take_snapshot(tw_mirror *mirror, const Tileward__Snapshot *snapshot,
                          const tw_terrain_cache *cache) {
    int32_t reach = TW_WORLD_UNITS / TW_BLOCK_UNITS / chunk_size(mirror) + 1;
    tw_point chunk = {snapshot->chunk_x, snapshot->chunk_y};
    if (snapshot->channel >= TW_CHANNEL_NUMBERS || channel_of(mirror, snapshot->channel) ||
        !tw_rect_contains((tw_rect){-reach, -reach, reach, reach}, chunk))
        return false;
    tw_mirror_channel *channel = tw_alloc(1, sizeof *channel);
    *channel = (tw_mirror_channel){.chunk = chunk, .audience = snapshot->audience};
    tw_vec_extend(&mirror->channels, snapshot->channel + 1);
    mirror->channels.items[snapshot->channel] = channel;
    tw_notes_take(&channel->notes, snapshot->notes, snapshot->n_notes);
    lay_land(mirror, channel);
    return (channel->audience || take_ground(mirror, channel, snapshot, cache)) &&
           take_looks(mirror, snapshot->looks, snapshot->n_looks) &&
           take_arrivals(mirror, channel, snapshot->entities, snapshot->n_entities) &&
           take_marches(mirror, channel, snapshot->marches, snapshot->n_marches) &&
           take_land(mirror, channel, snapshot->land);
}

static bool take_message(tw_mirror *mirror, const Tileward__ServerMessage *message,
                         const tw_terrain_cache *cache) {
    mirror->tick += message->advance;
    if (message->reset && !reset(mirror, message->reset->tick, message->map)) return false;
    if (!mirror->map) return !message->n_deltas && !message->n_snapshots;
    bool fits = toggle_layers(mirror, message->toggled_layers, message->n_toggled_layers) &&
                take_looks(mirror, message->looks, message->n_looks);
    for (size_t i = 0; fits && i < message->n_deltas; i++)
        fits = take_delta(mirror, message->deltas[i]);
    for (size_t i = 0; fits && i < message->n_unloads; i++)
        fits = unload(mirror, message->unloads[i]);
    for (size_t i = 0; fits && i < message->n_snapshots; i++)
        fits = take_snapshot(mirror, message->snapshots[i], cache);
    tw_notes_take(&mirror->owned, message->owned, message->n_owned);
    sweep_marches(mirror);
    return fits && (!message->summaries || take_summaries(mirror, message->summaries));
}

bool tw_mirror_apply(tw_mirror *mirror, const Tileward__ServerMessage *message,
                     const tw_terrain_cache *cache) {
    bool fits = take_message(mirror, message, cache);
    settle(mirror);
    return fits;
}

static uint32_t entity_checksum(const tw_mirror *mirror, const tw_mirror_channel *channel) {
    tw_checksum sum = {0};
    for (uint32_t slot = 0; slot < channel->slots.count; slot++) {
        const tw_mirror_entity *entity = channel->slots.items[slot];
        if (!entity) continue;
        Tileward__Look look = tw_looks_of(entity);
        tw_checksum_entity(&sum, slot, tw_track_position(&entity->track, mirror->tick), &look);
    }
    return tw_checksum_settle(&sum);
}

bool tw_mirror_matches(const tw_mirror *mirror, const Tileward__Check *check) {
    size_t held = 0;
    TW_EACH (channel, &mirror->channels) held += *channel != NULL;
    for (size_t i = 0; i < check->n_channels; i++) {
        const Tileward__Checksum *expected = check->channels[i];
        tw_mirror_channel *channel = channel_of(mirror, expected->channel);
        if (!channel || entity_checksum(mirror, channel) != expected->entities) return false;
        if (tw_notes_checksum(&channel->notes) != expected->notes ||
            tw_mirror_marches_checksum(&channel->marches, mirror->tick) != expected->marches ||
            tw_mirror_land_checksum(&channel->land) != expected->land)
            return false;
        if (!channel->audience && tw_ground_checksum(&channel->ground) != expected->terrain)
            return false;
    }
    return held == check->n_channels && tw_notes_checksum(&mirror->owned) == check->owned;
}

const char *tw_mirror_guild_fields(const tw_mirror *mirror, uint64_t entity) {
    TW_EACH (channel, &mirror->channels) {
        const char *fields = *channel ? tw_notes_get(&(*channel)->notes, entity) : NULL;
        if (fields) return fields;
    }
    return NULL;
}

/* What a table by chunk has for a block, and for a cell. */
static const void *find_block(const tw_mirror *mirror, const tw_table *by_chunk, tw_point block) {
    if (!mirror->map) return NULL;
    tw_point chunk = tw_point_floor_div(block, chunk_size(mirror));
    return tw_table_get(by_chunk, tw_table_key(chunk.x, chunk.y));
}

static const void *find_cell(const tw_mirror *mirror, const tw_table *by_chunk, tw_point cell) {
    const tw_grid *grid = &mirror->physics.grid;
    if (!mirror->map || !tw_rect_contains(tw_grid_limit(grid), cell)) return NULL;
    return find_block(mirror, by_chunk,
                      tw_point_floor_div(tw_grid_centre(grid, cell), TW_BLOCK_UNITS));
}

uint32_t tw_mirror_owner(const tw_mirror *mirror, tw_point cell) {
    const tw_mirror_land *land = find_cell(mirror, &mirror->lands, cell);
    return land ? tw_mirror_land_owner(land, cell) : 0;
}

bool tw_mirror_sees(const tw_mirror *mirror, tw_point cell) {
    const tw_mirror_land *land = find_cell(mirror, &mirror->lands, cell);
    if (!land) return false;
    return mirror->map->fog ? tw_mirror_land_is_seen(land, cell)
                            : tw_rect_contains(land->cells, cell);
}

uint32_t tw_mirror_tile(const tw_mirror *mirror, size_t layer, tw_point cell) {
    const tw_ground *ground = find_cell(mirror, &mirror->grounds, cell);
    if (!ground || layer >= ground->layers.count || !tw_rect_contains(ground->cells, cell))
        return 0;
    const uint32_t *gids = ground->layers.items[layer];
    return gids ? gids[tw_rect_index(ground->cells, cell)] : 0;
}

static const tw_sheet *find_sheet(void *context, tw_point block) {
    const tw_mirror *mirror = context;
    const tw_ground *ground = find_block(mirror, &mirror->grounds, block);
    return ground ? &ground->sheet : NULL;
}

tw_walls tw_mirror_walls(const tw_mirror *mirror) {
    return (tw_walls){.find = find_sheet, .context = (void *)mirror};
}

bool tw_mirror_covers(const tw_mirror *mirror, tw_rect box) {
    if (!mirror->map) return false;
    tw_rect chunks = tw_rect_cover(box, chunk_size(mirror) * TW_BLOCK_UNITS);
    for (int32_t y = chunks.top; y < chunks.bottom; y++)
        for (int32_t x = chunks.left; x < chunks.right; x++)
            if (!tw_table_get(&mirror->grounds, tw_table_key(x, y))) return false;
    return true;
}

tw_point tw_mirror_extrapolate(const tw_mirror *mirror, const tw_mirror_entity *entity,
                               uint64_t tick) {
    enum { MAX_TICKS = 256 }; /* Longer than any wait for a heartbeat. */
    tw_point position = tw_track_position(&entity->track, mirror->tick);
    tw_body body = {.position =
                        tw_rect_nearest(tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS), position),
                    .size = entity->size};
    tw_walls walls = tw_mirror_walls(mirror);
    for (uint64_t at = mirror->tick + 1; at <= TW_MIN(tick, mirror->tick + MAX_TICKS); at++) {
        body.velocity = tw_rect_nearest(tw_rect_grow(tw_rect_at((tw_point){0}), TW_BODY_MAX_SPEED),
                                        tw_track_step(&entity->track, at));
        tw_body_step(&body, &(tw_physics){.gait = TW_GAIT_FREE}, &walls);
    }
    return body.position;
}
