#include "world/march/shown.h"

#include "world/fog/fog.h"
#include "world/march/traffic.h"

enum { LOOK_CHANGES = (TW_CHANGED_FIELDS << (TW_SHOWN_TO_EVERYONE + 1)) - 1 };
_Static_assert(TW_SHOWN_TO_EVERYONE == 0, "a look has no other fields");

struct tw_channel_marches {
    uint64_t tick; /* On which it was last reviewed. */
    tw_shown_marches news;
};

typedef struct {
    tw_audience audience;
    tw_sight sight;
    bool sees_all; /* Without its marchers, as within its land. */
    uint64_t now;
} viewer;

static viewer viewer_of(const tw_world *world, const tw_channel *channel, tw_sight sight) {
    return (viewer){channel->audience, sight, tw_vision_covers(sight.steady, sight.steady->cells),
                    tw_beat_of(world->tick)};
}

static bool is_shown_whole(const viewer *it, const tw_crossing *crossing) {
    return crossing->cover.audience == it->audience;
}

/* That by which steps from this beat on are seen. */
static const tw_vision *vision_at(const viewer *it, uint64_t beat) {
    return beat < it->sight.horizon ? it->sight.all : it->sight.steady;
}

static inline bool may_show(const viewer *it, const tw_crossing *crossing) {
    return crossing->until > it->now &&
           (is_shown_whole(it, crossing) ||
            (crossing->cover.glimpsed &&
             tw_rect_overlaps(crossing->cells, vision_at(it, crossing->since)->seen)));
}

/* A vision takes in both cells of each of its chunk's steps. */
static inline bool sees(const viewer *it, const tw_march_step *step) {
    const tw_vision *vision = vision_at(it, step->start);
    return !tw_vision_is_blind(vision) &&
           tw_vision_bit(vision, step->from) & tw_vision_bit(vision, step->to);
}

/* What is to be shown of a crossing, which may be NULL. It is in `arena`, or is the crossing's. */
static tw_stretches project(viewer it, const tw_crossing *crossing, tw_march_cuts *cuts,
                            tw_arena *arena) {
    if (!crossing || !may_show(&it, crossing)) return (tw_stretches){0};
    bool whole = it.sees_all || is_shown_whole(&it, crossing);
    if (whole && crossing->since >= it.now) return crossing->stretches;
    uint64_t limit = whole || !tw_vision_is_blind(it.sight.steady) ? TW_NEVER : it.sight.horizon;
    cuts->count = 0;
    TW_EACH (each, &crossing->stretches) {
        const tw_stretch stretch = *each;
        tw_march_step step = tw_stretch_begin(&stretch);
        for (bool cutting = false; tw_stretch_next(&stretch, &step) && step.start < limit;) {
            bool shown = step.end > it.now && (whole || sees(&it, &step));
            if (shown && !cutting) tw_vec_push(cuts, (tw_march_cut){each, step});
            if (shown) cuts->items[cuts->count - 1].end = step.codes_read;
            cutting = shown;
        }
    }
    return tw_stretches_cut(crossing->stretches, cuts, arena);
}

static bool is_empty_for(const tw_traffic *traffic, const tw_channel *channel) {
    return !traffic || (channel->audience == TW_EVERYONE && !traffic->public_count);
}

tw_shown_marches tw_shown_all(const tw_world *world, const tw_channel *channel, tw_arena *scratch) {
    const tw_traffic *traffic = tw_traffic_at(world, channel->chunk->at);
    if (is_empty_for(traffic, channel)) return (tw_shown_marches){0};
    tw_marches *all = world->marches;
    viewer it = viewer_of(world, channel, tw_fog_sight(channel));
    all->listed.count = 0;
    TW_EACH (crossing, &traffic->crossings)
        if (may_show(&it, crossing)) tw_stretches_prefetch(crossing->stretches);
    TW_EACH (crossing, &traffic->crossings) {
        tw_stretches shown = project(it, crossing, &all->cuts, scratch);
        if (shown.count)
            tw_vec_push(&all->listed, (tw_shown_march){crossing->id, shown, crossing->entity_index,
                                                       .with_look = true});
    }
    return (tw_shown_marches){all->listed.items, all->listed.count};
}

tw_shown_marches tw_shown_news(const tw_world *world, const tw_channel *channel) {
    const struct tw_channel_marches *told = channel->marches;
    return told && told->tick == world->tick ? told->news : (tw_shown_marches){0};
}

typedef struct {
    tw_world *world;
    viewer before, after;
} review;

/* Lists a march as news if what is shown of it differs. `is` may be NULL. */
static void compare(const review *job, const tw_crossing *was, const tw_crossing *is) {
    tw_marches *all = job->world->marches;
    tw_stretches old = project(job->before, was, &all->cuts, &all->news),
                 shown = project(job->after, is, &all->cuts, &all->news);
    bool with_look = is && shown.count && (is->new_look || !old.count);
    if (!shown.count && !old.count) return;
    if (!with_look && tw_stretches_equal(old, shown)) return;
    tw_point cell = (shown.count ? shown : old).items[0].cell;
    tw_vec_push(&all->listed, (tw_shown_march){was->id, shown, is ? is->entity_index : 0, with_look,
                                               tw_grid_centre(&job->world->map->grid, cell)});
}

/* Whether a step that starts before `limit` has come into sight, or gone out of it. */
static bool has_turned(const review *job, const tw_crossing *crossing, uint64_t limit) {
    TW_EACH (each, &crossing->stretches) {
        const tw_stretch stretch = *each;
        for (tw_march_step step = tw_stretch_begin(&stretch);
             tw_stretch_next(&stretch, &step) && step.start < limit;)
            if (step.end > job->after.now && sees(&job->before, &step) != sees(&job->after, &step))
                return true;
    }
    return false;
}

static bool turns_on_sight(const review *job, const tw_crossing *crossing, uint64_t limit) {
    return crossing->since < limit && crossing->until > job->after.now && !crossing->changed &&
           crossing->cover.glimpsed && !is_shown_whole(&job->after, crossing);
}

static void compare_sights(const review *job, const tw_traffic *traffic) {
    const tw_sight *after = &job->after.sight;
    uint64_t limit = job->before.sight.steady == after->steady ? after->horizon : TW_NEVER;
    TW_EACH (crossing, &traffic->crossings)
        if (turns_on_sight(job, crossing, limit)) tw_stretches_prefetch(crossing->stretches);
    TW_EACH (crossing, &traffic->crossings)
        if (turns_on_sight(job, crossing, limit) && has_turned(job, crossing, limit))
            compare(job, crossing, crossing);
}

static int compare_ids(const void *a, const void *b) {
    tw_entity_id left = ((const tw_shown_march *)a)->id, right = ((const tw_shown_march *)b)->id;
    return TW_ORDER(left, right);
}

/* `before` is NULL if the channel's sight is as it was. */
static void find_news(tw_world *world, tw_channel *channel, const tw_traffic *traffic,
                      const tw_sight *before) {
    tw_marches *all = world->marches;
    viewer after = viewer_of(world, channel, tw_fog_sight(channel));
    review job = {world, before ? viewer_of(world, channel, *before) : after, after};
    all->listed.count = 0;
    if (before) compare_sights(&job, traffic);
    TW_EACH (was, &traffic->changes) compare(&job, was, tw_traffic_find(traffic, was->id));

    size_t count = all->listed.count;
    if (!count && !before) return;
    if (!channel->marches) channel->marches = tw_alloc(1, sizeof *channel->marches);
    *channel->marches = (struct tw_channel_marches){world->tick};
    if (!count) return;
    if (before && traffic->changes.count) tw_vec_sort(&all->listed, compare_ids);
    tw_shown_march *news = tw_arena_alloc(&all->news, count, sizeof *news);
    memcpy(news, all->listed.items, count * sizeof *news);
    channel->marches->news = (tw_shown_marches){news, count};
    tw_channel_touch(world, channel);
}

void tw_marches_gather(tw_world *world) {
    if (!world->marches) return;
    tw_arena_reset(&world->marches->news);
    TW_EACH (id, &world->changes.entities) {
        const tw_entity *entity = tw_entity_get(world, *id);
        if (entity && entity->march && entity->changed & LOOK_CHANGES)
            tw_traffic_note_look(world, entity->march);
    }
    tw_traffic_sort_changes(world);
}

void tw_marches_review_channel(tw_world *world, tw_channel *channel, const tw_sight *before) {
    const tw_traffic *traffic = tw_traffic_at(world, channel->chunk->at);
    if (traffic && channel->viewer_count) find_news(world, channel, traffic, before);
}

void tw_marches_publish(tw_world *world) {
    if (!world->marches) return;
    TW_EACH (traffic, &world->marches->changed) {
        tw_chunk *chunk = tw_chunk_find(world, (*traffic)->chunk);
        for (tw_channel *channel = chunk ? &chunk->common : NULL; channel; channel = channel->next)
            if (channel->viewer_count &&
                (!channel->marches || channel->marches->tick != world->tick))
                find_news(world, channel, *traffic, NULL);
    }
    tw_traffic_forget_changes(world);
}

void tw_marches_clear_channel(tw_channel *channel) {
    free(channel->marches);
    channel->marches = NULL;
}
