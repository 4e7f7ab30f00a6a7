#include "world/fog/view.h"

#include "world/fog/lookout.h"
#include "world/fog/presence.h"
#include "world/fog/showing.h"
#include "world/land/showing.h"
#include "world/march/march.h"

static tw_views *phase_of(const tw_world *world, const tw_view *view) {
    return &world->fog->by_phase[tw_lookout_phase(world, view->lookout->chunk)];
}

/* Replaces `out` with the view's steady vision, and what marchers add to that; and moves its
 * horizon on. */
static bool complete(const tw_world *world, tw_view *view, tw_vision *out) {
    view->horizon =
        tw_lookout_last_beat(world, view->lookout->chunk) + 2 * tw_beat_of(world->config.tick_rate);
    view->sees_all = tw_vision_covers(&view->steady, view->steady.cells);
    tw_vision_reset(out, view->steady.cells);
    tw_vision_add(out, &view->steady);
    return tw_lookout_add_glimpses(world, view->lookout, out);
}

void tw_view_hold(tw_world *world, tw_channel *channel) {
    if (channel->view) return;
    tw_presences_settle(world);
    tw_view *view = channel->view = tw_alloc(1, sizeof *view);
    view->channel = channel;
    view->lookout = tw_lookout_get(world->fog, channel->audience, channel->chunk->at);
    view->lookout->view = view;
    tw_views *phase = phase_of(world, view);
    view->place = (uint32_t)phase->count;
    tw_vec_push(phase, view);
    tw_lookout_survey(world, view->lookout, channel->chunk->at, &view->steady);
    complete(world, view, &view->vision);
    tw_showing_fill(world, view);
    tw_land_review(world, channel);
}

void tw_view_let_go(tw_world *world, tw_channel *channel) {
    tw_view *view = channel->view;
    if (!view->let_go) tw_vec_push(&world->fog->let_go, view);
    view->let_go = true;
}

void tw_view_note_stale(tw_fog *fog, tw_view *view) {
    if (!view->stale) tw_vec_push(&fog->stale, view);
    view->stale = true;
}

/* Exchanges the two if they differ, and returns whether they did. */
static bool renew(tw_vision *vision, tw_vision *fresh) {
    if (tw_vision_equal(fresh, vision)) return false;
    tw_vision old = *vision;
    *vision = *fresh;
    *fresh = old;
    return true;
}

static void refresh(tw_world *world, tw_view *view) {
    tw_vision *vision = &world->fog->old_vision, *steady = &world->fog->old_steady;
    tw_sight before = tw_fog_sight(view->channel);
    if (view->stale) tw_lookout_survey(world, view->lookout, view->lookout->chunk, steady);
    bool shifted = view->stale && renew(&view->steady, steady);
    view->stale = false;
    bool glimpses = complete(world, view, vision), changed = renew(&view->vision, vision);
    if (shifted) before.steady = steady;
    if (changed) {
        before.all = vision;
        tw_showing_doubt(world, view);
        tw_land_review(world, view->channel);
    }
    if (shifted || changed || glimpses) tw_marches_review_channel(world, view->channel, &before);
}

static int compare_chunks(const void *a, const void *b) {
    uint64_t left = ((const tw_due_view *)a)->chunk, right = ((const tw_due_view *)b)->chunk;
    return TW_ORDER(left, right);
}

static void list_due(tw_fog *fog, tw_view *view) {
    tw_point chunk = view->lookout->chunk;
    tw_vec_push(&fog->due, (tw_due_view){tw_table_key(chunk.x, chunk.y), view});
}

static void prefetch(const tw_view *view) {
    const tw_lookout *lookout = view->lookout;
    tw_prefetch(view->channel, sizeof *view->channel);
    tw_vision_prefetch(&view->vision);
    tw_vision_prefetch(&view->steady);
    if (lookout->passing.count && !view->sees_all)
        tw_prefetch(lookout->passing.items, lookout->passing.count * sizeof(tw_lookout_passage));
}

/* Most of the cost is in missing the cache. So a chunk's views, which read the same entities and
 * marches, go together, and each is fetched while the one before is worked out. */
void tw_views_refresh(tw_world *world) {
    tw_fog *fog = world->fog;
    TW_EACH (each, &fog->by_phase[world->tick % world->config.tick_rate])
        if (!(*each)->stale && !(*each)->sees_all && (*each)->lookout->passing.count)
            list_due(fog, *each);
    TW_EACH (each, &fog->stale) list_due(fog, *each);
    tw_vec_sort(&fog->due, compare_chunks);
    for (size_t i = 0; i < fog->due.count; i++) {
        if (i + 1 < fog->due.count) prefetch(fog->due.items[i + 1].view);
        refresh(world, fog->due.items[i].view);
    }
    fog->due.count = fog->stale.count = 0;
}

/* The channel is left as a new one would be, since whether it is then swept away depends on what
 * others are doing. */
static void close_view(tw_world *world, tw_view *view) {
    tw_views *phase = phase_of(world, view);
    tw_view *last = tw_vec_pop(phase);
    phase->items[last->place = view->place] = last;
    tw_channel *channel = view->channel;
    tw_land_clear_channel(world, channel);
    tw_marches_clear_channel(channel);
    channel->entity_count -= (uint32_t)view->slot_of.count;
    channel->slots.count = 0;
    channel->view = view->lookout->view = NULL;
    tw_lookout_retire(world->fog, view->lookout);
    tw_vision_clear(&view->vision);
    tw_vision_clear(&view->steady);
    tw_table_clear(&view->slot_of);
    tw_vec_clear(&view->newcomers);
    free(view);
}

void tw_views_close_idle(tw_world *world) {
    tw_fog *fog = world->fog;
    size_t kept = 0;
    TW_EACH (each, &fog->let_go) {
        tw_view *view = *each;
        if (view->channel->viewer_count)
            view->let_go = false;
        else if (view->stale) /* That list still has it. */
            fog->let_go.items[kept++] = view;
        else
            close_view(world, view);
    }
    fog->let_go.count = kept;
}

void tw_views_close_all(tw_world *world) {
    tw_fog *fog = world->fog;
    for (tw_views *phase = fog->by_phase; phase < fog->by_phase + world->config.tick_rate; phase++)
        while (phase->count) close_view(world, phase->items[phase->count - 1]);
    fog->stale.count = fog->let_go.count = 0;
}
