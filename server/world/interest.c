#include "world/interest.h"

#include "world/world.h"

/* Loads are weighed in entities, which take about 32 bytes each, as do this many cells. */
enum { LOAD_BUDGET = 1024, CELLS_PER_ENTITY = 64 };

enum { WIDEST_VIEW = 2 * TW_VIEW_MAX_RADIUS + 2 };

void tw_interest_init(const tw_world *world, tw_interest *interest) {
    *interest =
        (tw_interest){.hidden = world->config.fog,
                      .held = tw_alloc(tw_channel_number_count(world), sizeof(tw_channel *))};
}

static void release(tw_world *world, tw_interest *interest, uint32_t number) {
    tw_channel *channel = interest->held[number];
    channel->open_viewer_count -= !interest->hidden;
    tw_channel_release(world, channel);
    interest->held[number] = NULL;
}

void tw_interest_reset(tw_world *world, tw_interest *interest) {
    uint32_t count = tw_channel_number_count(world);
    for (uint32_t number = 0; number < count; number++)
        if (interest->held[number])
            tw_prefetch(interest->held[number], offsetof(tw_channel, slots));
    for (uint32_t number = 0; number < count; number++)
        if (interest->held[number]) release(world, interest, number);
    interest->calm = interest->anchors = interest->view = (tw_rect){0};
}

void tw_interest_clear(tw_world *world, tw_interest *interest) {
    tw_interest_reset(world, interest);
    free(interest->held);
    interest->held = NULL;
}

void tw_interest_set_audience(tw_interest *interest, tw_audience audience) {
    interest->audience = audience;
    interest->calm = (tw_rect){0};
}

void tw_interest_set_hidden(const tw_world *world, tw_interest *interest, bool hidden) {
    if (hidden == interest->hidden || world->config.fog) return;
    interest->hidden = hidden;
    for (uint32_t number = 0; number < tw_channel_number_count(world); number++) {
        tw_channel *channel = interest->held[number];
        if (channel) channel->open_viewer_count += hidden ? -1U : 1;
    }
}

static void move_anchors(const tw_world *world, tw_interest *interest, tw_point position) {
    int32_t side = world->config.chunk_size * TW_BLOCK_UNITS, margin = world->config.view_margin;
    tw_rect within_margin = tw_rect_cover(tw_rect_grow(tw_rect_at(position), margin), side);
    interest->anchors = tw_rect_union(tw_rect_intersect(interest->anchors, within_margin),
                                      tw_rect_at(tw_chunk_at(world, position)));
    /* Calm is inside the anchors, and within the margin of each of them. */
    tw_rect all = tw_rect_scale(interest->anchors, side);
    tw_rect near_each = {all.right - side - margin, all.bottom - side - margin,
                         all.left + side + margin, all.top + side + margin};
    interest->calm = tw_rect_intersect(all, near_each);
}

static void unload(tw_world *world, tw_interest *interest, uint32_t number) {
    if (!interest->held[number]) return;
    release(world, interest, number);
    tw_vec_push(&world->changes.swaps, (tw_swap){number, NULL});
}

/* All that is held lies in the last view, where each chunk has numbers of its own. So this reads no
 * channel that stays, each of which would miss the cache. */
static void unload_outside(tw_world *world, tw_interest *interest, tw_rect view) {
    tw_rect last = interest->view;
    interest->view = view;
    for (tw_point at = {0, last.top}; at.y < last.bottom; at.y++) {
        for (at.x = last.left; at.x < last.right; at.x++) {
            bool stays = tw_rect_contains(view, at);
            if (!stays) unload(world, interest, tw_channel_number(world, at, TW_EVERYONE));
            if (!stays || interest->audience != interest->held_audience)
                unload(world, interest, tw_channel_number(world, at, TW_NOBODY));
        }
    }
    interest->held_audience = interest->audience;
}

typedef struct {
    uint64_t distance;
    tw_point at;
} missing_chunk;

/* Nearest first. A chunk's common channel is loaded no later than its other. */
static size_t list_missing(const tw_world *world, const tw_interest *interest, tw_point position,
                           missing_chunk *list) {
    tw_rect view = interest->view;
    size_t count = 0;
    for (tw_point at = {0, view.top}; at.y < view.bottom; at.y++) {
        for (at.x = view.left; at.x < view.right; at.x++) {
            if (interest->held[tw_channel_number(world, at, interest->audience)]) continue;
            tw_rect box = tw_rect_scale(tw_rect_at(at), world->config.chunk_size * TW_BLOCK_UNITS);
            uint64_t distance = tw_distance_squared(tw_rect_nearest(box, position), position);
            size_t place = count++;
            for (; place && list[place - 1].distance > distance; place--)
                list[place] = list[place - 1];
            list[place] = (missing_chunk){distance, at};
        }
    }
    return count;
}

/* Returns the weight of what was loaded. */
static size_t load(tw_world *world, tw_interest *interest, tw_chunk *chunk, tw_audience audience) {
    tw_channel *channel = tw_chunk_channel(world, chunk, audience);
    if (interest->held[channel->number]) return 0;
    interest->held[channel->number] = channel;
    tw_channel_hold(world, channel);
    channel->open_viewer_count += !interest->hidden;
    tw_vec_push(&world->changes.swaps, (tw_swap){channel->number, channel});
    size_t cells =
        audience == TW_EVERYONE ? tw_rect_area(chunk->cells) * world->map->layers.count : 0;
    return 1 + channel->entity_count + cells / CELLS_PER_ENTITY;
}

void tw_interest_update(tw_world *world, tw_interest *interest, tw_point position, int32_t span) {
    if (span == interest->span && (!span || tw_rect_contains(interest->calm, position))) return;
    if (span != interest->span) interest->anchors = (tw_rect){0}; /* No margin was paid for. */
    interest->span = span;
    move_anchors(world, interest, position);
    tw_rect view =
        tw_rect_intersect(tw_rect_grow(interest->anchors, span / 2), world->chunk_bounds);
    if (!span) view = (tw_rect){0};
    unload_outside(world, interest, view);

    /* The first viewer of a chunk costs its terrain. Clients share a budget for those, but none
     * waits for the chunk that it stands in. The hidden must make nobody's wait longer or shorter,
     * so they do not count as viewers, and each has a little budget of its own. Under fog that is
     * everyone, and it is a row of the view. */
    uint32_t own_loads = world->config.fog ? (uint32_t)span + 1 : 1;
    uint32_t *loads_left = interest->hidden ? &own_loads : &world->first_loads_left;
    size_t weight = 0;
    missing_chunk missing[WIDEST_VIEW * WIDEST_VIEW];
    for (size_t i = 0, count = list_missing(world, interest, position, missing); i < count; i++) {
        tw_point at = missing[i].at;
        const tw_chunk *built = tw_chunk_find(world, at);
        bool first = (!built || !built->common.open_viewer_count) &&
                     !tw_point_equal(at, tw_chunk_at(world, position));
        if (weight >= LOAD_BUDGET || (first && *loads_left == 0)) {
            interest->calm = (tw_rect){0};
            return;
        }
        *loads_left -= first;
        tw_chunk *chunk = tw_chunk_get(world, at);
        weight += load(world, interest, chunk, TW_EVERYONE);
        weight += load(world, interest, chunk, interest->audience);
    }
}
