#include "world/chunk.h"

#include "map/walls/collision.h"
#include "world/fog/fog.h"

enum { SWEEP_TICKS = 32 }; /* Every chunk is looked at this often. */

tw_sheet tw_chunk_sheet(const tw_world *world, tw_rect blocks) {
    tw_patches gates = {0};
    tw_contact_raster_gates(world, blocks, &gates);
    tw_sheet sheet = tw_collision_patched_sheet(world->map, blocks, &gates);
    tw_vec_clear(&gates);
    return sheet;
}

tw_sheet tw_chunk_repaint(const tw_world *world, tw_chunk *chunk) {
    tw_sheet old = chunk->sheet;
    chunk->gates.count = 0;
    tw_contact_raster_gates(world, old.blocks, &chunk->gates);
    chunk->sheet = tw_collision_patched_sheet(world->map, old.blocks, &chunk->gates);
    return old;
}

tw_chunk *tw_chunk_find(const tw_world *world, tw_point at) {
    return tw_table_get(&world->chunk_at, tw_table_key(at.x, at.y));
}

static tw_rect cells_in(const tw_map *map, tw_rect box) {
    tw_rect cells = tw_rect_intersect(tw_grid_cells_centred_in(&map->grid, box), map->cells);
    return tw_rect_is_empty(cells) ? (tw_rect){0} : cells;
}

static tw_chunk *build(tw_world *world, tw_point at) {
    tw_chunk *chunk = tw_alloc(1, sizeof *chunk);
    chunk->at = at;
    chunk->sheet.blocks = tw_rect_scale(tw_rect_at(at), world->config.chunk_size);
    chunk->box = tw_rect_scale(chunk->sheet.blocks, TW_BLOCK_UNITS);
    chunk->cells = cells_in(world->map, chunk->box);
    tw_channel_init(world, &chunk->common, chunk, TW_EVERYONE);
    tw_table_put(&world->chunk_at, tw_table_key(at.x, at.y), chunk);
    tw_vec_push(&world->chunks, chunk);
    return chunk;
}

tw_chunk *tw_chunk_get_bare(tw_world *world, tw_point at) {
    if (!tw_rect_contains(world->chunk_bounds, at)) return NULL;
    tw_chunk *chunk = tw_chunk_find(world, at);
    if (!chunk) chunk = build(world, at);
    chunk->used_tick = world->tick;
    return chunk;
}

tw_chunk *tw_chunk_get(tw_world *world, tw_point at) {
    tw_chunk *chunk = tw_chunk_get_bare(world, at);
    if (chunk && !chunk->sheet.masks) tw_chunk_repaint(world, chunk);
    return chunk;
}

tw_point tw_chunk_at(const tw_world *world, tw_point position) {
    return tw_point_floor_div(position, world->config.chunk_size * TW_BLOCK_UNITS);
}

tw_channel *tw_chunk_find_channel(tw_chunk *chunk, tw_audience audience) {
    return audience == TW_EVERYONE ? &chunk->common : tw_table_get(&chunk->channel_of, audience);
}

tw_channel *tw_chunk_channel(tw_world *world, tw_chunk *chunk, tw_audience audience) {
    if (audience == TW_EVERYONE) return &chunk->common;
    tw_channel *channel = tw_table_get(&chunk->channel_of, audience);
    if (channel) return channel;
    channel = tw_alloc(1, sizeof *channel);
    tw_channel_init(world, channel, chunk, audience);
    channel->previous = &chunk->common;
    channel->next = chunk->common.next;
    if (channel->next) channel->next->previous = channel;
    tw_table_put(&chunk->channel_of, audience, chunk->common.next = channel);
    tw_chunk_note_loss(channel); /* It may never be used. */
    return channel;
}

static const tw_sheet *find_sheet(void *context, tw_point block) {
    tw_world *world = context;
    const tw_chunk *chunk =
        tw_chunk_get(world, tw_point_floor_div(block, world->config.chunk_size));
    return chunk ? &chunk->sheet : NULL;
}

tw_walls tw_chunk_walls(tw_world *world, const tw_chunk *near) {
    return (tw_walls){.find = find_sheet,
                      .context = world,
                      .recent = near && near->sheet.masks ? &near->sheet : NULL};
}

static bool in_use(const tw_channel *channel) {
    return channel->viewer_count || channel->entity_count || channel->changed || channel->view;
}

/* Whether it will stay in use until it loses a viewer or an entity. */
static bool is_occupied(const tw_channel *channel) {
    return channel->viewer_count || (channel->entity_count && !channel->view);
}

void tw_chunk_note_loss(tw_channel *channel) {
    if (channel->idle || channel->audience == TW_EVERYONE || is_occupied(channel)) return;
    channel->idle = true;
    tw_vec_push(&channel->chunk->idle, channel);
}

static void drop_channel(tw_world *world, tw_channel *channel) {
    channel->previous->next = channel->next;
    if (channel->next) channel->next->previous = channel->previous;
    tw_table_remove(&channel->chunk->channel_of, channel->audience);
    tw_channel_clear(world, channel);
    free(channel);
}

static void drop_idle_channels(tw_world *world, tw_chunk *chunk) {
    size_t kept = 0;
    TW_EACH (each, &chunk->idle) {
        if (is_occupied(*each))
            (*each)->idle = false;
        else if (in_use(*each))
            chunk->idle.items[kept++] = *each;
        else
            drop_channel(world, *each);
    }
    chunk->idle.count = kept;
}

static void drop(tw_world *world, size_t index) {
    tw_chunk *chunk = world->chunks.items[index], *last = tw_vec_pop(&world->chunks);
    world->chunks.items[index] = last;
    tw_table_remove(&world->chunk_at, tw_table_key(chunk->at.x, chunk->at.y));
    for (tw_channel *channel = chunk->common.next, *next; channel; channel = next) {
        next = channel->next;
        drop_channel(world, channel);
    }
    tw_vec_clear(&chunk->idle);
    tw_channel_clear(world, &chunk->common);
    tw_table_clear(&chunk->channel_of);
    tw_sheet_clear(&chunk->sheet);
    tw_vec_clear(&chunk->gates);
    tw_vec_clear(&chunk->edited_cells);
    tw_vec_clear(&chunk->edited_blocks);
    free(chunk);
}

void tw_chunk_sweep(tw_world *world) {
    for (size_t left = (world->chunks.count + SWEEP_TICKS - 1) / SWEEP_TICKS; left; left--) {
        if (world->sweep_cursor >= world->chunks.count) world->sweep_cursor = 0;
        tw_chunk *chunk = world->chunks.items[world->sweep_cursor];
        drop_idle_channels(world, chunk);
        if (in_use(&chunk->common) || chunk->common.next) chunk->used_tick = world->tick;
        if (world->tick - chunk->used_tick > world->config.cold_ticks)
            drop(world, world->sweep_cursor);
        else
            world->sweep_cursor++;
    }
}

void tw_chunk_drop_outside(tw_world *world, tw_rect kept) {
    tw_fog_drop_chunks(world);
    size_t count = 0;
    TW_EACH (channel, &world->changes.channels)
        if (tw_rect_contains(kept, (*channel)->chunk->at))
            world->changes.channels.items[count++] = *channel;
    world->changes.channels.count = count;
    for (size_t i = world->chunks.count; i-- > 0;)
        if (!tw_rect_contains(kept, world->chunks.items[i]->at)) drop(world, i);
}

void tw_chunk_drop_all(tw_world *world) {
    tw_chunk_drop_outside(world, (tw_rect){0});
}

void tw_chunk_note_new_size(tw_world *world) {
    TW_EACH (chunk, &world->chunks) (*chunk)->cells = cells_in(world->map, (*chunk)->box);
}
