#include "world/march/shown.h"

#include "world/fog/fog.h"
#include "world/march/traffic.h"

enum { LOOK_CHANGES = (TW_CHANGED_FIELDS << (TW_SHOWN_TO_EVERYONE + 1)) - 1 };
_Static_assert(TW_SHOWN_TO_EVERYONE == 0, "a look has no other fields");

typedef struct tw_channel_marches board;

typedef struct {
    tw_world *world;
    tw_channel *channel;
    /* All that it sees, and what it would without its marchers. Each is NULL if that is nothing. */
    const tw_vision *vision, *steady;
    uint64_t now, horizon;
    bool silent; /* Its viewers are all to be sent a snapshot. */
} viewer;

static const tw_vision *unless_blind(const tw_vision *vision) {
    return vision && !tw_vision_is_blind(vision) ? vision : NULL;
}

static viewer viewer_of(tw_world *world, tw_channel *channel) {
    viewer it = {world, channel, unless_blind(tw_fog_vision(channel)),
                 .now = tw_beat_of(world->tick)};
    if (!it.vision) return it;
    it.steady = unless_blind(tw_fog_steady_vision(channel));
    it.horizon = tw_fog_horizon(world, channel->chunk->at);
    return it;
}

static bool is_shown_whole(const viewer *it, const tw_crossing *crossing) {
    return crossing->cover.audience == it->channel->audience;
}

/* That by which steps from this beat on are seen. */
static const tw_vision *vision_at(const viewer *it, uint64_t beat) {
    return beat < it->horizon ? it->vision : it->steady;
}

static bool may_show(const viewer *it, const tw_crossing *crossing) {
    if (crossing->until <= it->now) return false;
    const tw_vision *vision = vision_at(it, crossing->since);
    return is_shown_whole(it, crossing) ||
           (crossing->cover.glimpsed && vision && tw_rect_overlaps(crossing->cells, vision->seen));
}

/* Replaces the scratch steps with those of a crossing, which may be NULL, that are to be shown. */
static void project(const viewer *it, const tw_crossing *crossing) {
    tw_march_steps *steps = &it->world->marches->steps;
    steps->count = 0;
    if (!crossing || !may_show(it, crossing)) return;
    const tw_march *march = crossing->march;
    const tw_march_leg *leg = &march->legs.items[crossing->leg];
    bool whole = is_shown_whole(it, crossing);
    tw_march_step step = leg->first;
    do {
        if (step.end <= it->now) continue;
        const tw_vision *vision = vision_at(it, step.start);
        if (!whole && !vision) return;
        if ((whole || (tw_vision_has(vision, step.from) && tw_vision_has(vision, step.to))) &&
            tw_traffic_has_step(it->world, leg->traffic, &step))
            tw_vec_push(steps, step);
    } while (step.end < crossing->until && tw_stretch_next(&march->way, &step));
}

/* Where it is, or belongs. */
static size_t place_of(const board *all, tw_entity_id id) {
    size_t low = 0;
    for (size_t high = all->marches.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (all->marches.items[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void release(tw_shown_march *shown) {
    free(shown->stretches.items);
    tw_vec_clear(&shown->memo);
}

static void drop_ended(const viewer *it) {
    board *all = it->channel->marches;
    size_t kept = 0;
    TW_EACH (shown, &all->marches) {
        if (shown->end > it->now || shown->news_tick == it->world->tick)
            all->marches.items[kept++] = *shown;
        else
            release(shown);
    }
    all->marches.count = kept;
}

static tw_shown_march *insert(const viewer *it, tw_entity_id id) {
    board *all = it->channel->marches;
    if (all->marches.count == all->marches.capacity) {
        drop_ended(it);
        tw_vec_reserve(&all->marches, all->marches.count + all->marches.count / 4 + 1);
    }
    size_t place = place_of(all, id);
    tw_shown_march *shown = all->marches.items + place;
    memmove(shown + 1, shown, (all->marches.count++ - place) * sizeof *shown);
    *shown = (tw_shown_march){.id = id};
    return shown;
}

/* The first cell that a viewer has yet to see the marcher leave. */
static tw_point next_cell(const viewer *it, const tw_shown_march *shown) {
    const tw_stretch *stretch = shown->stretches.items;
    while (tw_stretch_end(stretch) <= it->now) stretch++;
    return tw_stretch_step_at(stretch, it->now).from;
}

/* Has the channel show the scratch steps for a march. */
static void show(const viewer *it, tw_entity_id id, bool new_look) {
    board *all = it->channel->marches;
    const tw_march_steps *steps = &it->world->marches->steps;
    uint64_t tick = it->world->tick;
    size_t place = place_of(all, id);
    tw_shown_march *shown = place < all->marches.count && all->marches.items[place].id == id
                                ? &all->marches.items[place]
                                : NULL;
    bool was_shown = shown && shown->end > it->now;
    if (!steps->count && !was_shown) return;
    if (!shown) shown = insert(it, id);
    bool same = was_shown && tw_march_steps_match(steps, shown->stretches, it->now);
    if (same && !new_look) return;

    tw_point cell = steps->count ? steps->items[0].from : next_cell(it, shown);
    shown->place = tw_grid_centre(&it->world->map->grid, cell);
    free(shown->stretches.items);
    shown->stretches = tw_march_steps_pack(steps);
    shown->end = steps->count ? steps->items[steps->count - 1].end : 0;
    shown->memo_until = 0;
    if (it->silent) return;
    if (new_look || !was_shown) shown->look_tick = tick;
    shown->news_tick = all->news_tick = tick;
    tw_channel_touch(it->world, it->channel);
}

static void give_board(tw_channel *channel) {
    channel->marches = tw_alloc(1, sizeof *channel->marches);
}

void tw_shown_begin(tw_world *world) {
    TW_EACH (chunk, &world->chunks)
        for (tw_channel *channel = &(*chunk)->common; channel; channel = channel->next)
            if (channel->viewer_count) give_board(channel);
}

/* Sight has no bearing on what is shown whole, and publishing sees to all else that can change. */
static void review(tw_world *world, tw_channel *channel, uint64_t before) {
    if (!world->marches) return;
    viewer it = viewer_of(world, channel);
    it.silent = !channel->marches;
    if (!channel->marches) give_board(channel);
    const tw_traffic *traffic = tw_traffic_at(world, channel->chunk->at);
    if (!traffic) return;
    TW_EACH (crossing, &traffic->crossings) {
        if (it.silent ? !may_show(&it, crossing)
                      : crossing->since >= before || crossing->until <= it.now ||
                            !crossing->cover.glimpsed || is_shown_whole(&it, crossing))
            continue;
        project(&it, crossing);
        show(&it, crossing->id, false);
    }
}

void tw_marches_review_channel(tw_world *world, tw_channel *channel) {
    review(world, channel, TW_NEVER);
}

void tw_marches_review_glimpses(tw_world *world, tw_channel *channel) {
    review(world, channel, tw_fog_horizon(world, channel->chunk->at));
}

void tw_marches_clear_channel(tw_channel *channel) {
    board *all = channel->marches;
    if (!all) return;
    TW_EACH (shown, &all->marches) release(shown);
    tw_vec_clear(&all->marches);
    free(all);
    channel->marches = NULL;
}

/* NULL unless the entity is on a march that crosses the chunk. */
static const tw_crossing *crossing_at(const tw_entity *entity, tw_point chunk) {
    if (!entity || !entity->march) return NULL;
    TW_EACH (leg, &entity->march->legs)
        if (tw_point_equal(leg->traffic->chunk, chunk))
            return &leg->traffic->crossings.items[leg->crossing];
    return NULL;
}

static void publish(tw_world *world, tw_march_change change) {
    tw_chunk *chunk = tw_chunk_find(world, change.chunk);
    if (!chunk) return;
    const tw_entity *entity = tw_entity_get(world, change.id);
    const tw_crossing *crossing = crossing_at(entity, change.chunk);
    for (tw_channel *channel = &chunk->common; channel; channel = channel->next) {
        /* One that has just been let go may still owe its viewers a delta. */
        if (!channel->viewer_count && !channel->view && !channel->changed)
            tw_marches_clear_channel(channel);
        if (!channel->marches) continue;
        viewer it = viewer_of(world, channel);
        project(&it, crossing);
        show(&it, change.id, entity && entity->changed & LOOK_CHANGES);
    }
}

void tw_marches_publish(tw_world *world) {
    tw_marches *all = world->marches;
    if (!all) return;
    TW_EACH (id, &world->changes.entities) {
        const tw_entity *entity = tw_entity_get(world, *id);
        if (entity && entity->march && entity->changed & LOOK_CHANGES)
            tw_traffic_touch(world, entity->march);
    }
    TW_EACH (change, &all->changes) publish(world, *change);
    all->changes.count = 0;
}
