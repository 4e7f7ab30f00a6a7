#include "path/ways/sketch.h"

enum {
    /* The flood waits for so many regions of the search, which is all that most ways take, and
     * then goes at a fraction of its pace. */
    FLOOD_DELAY = 32,
    FLOOD_SLOWNESS = 2,
    /* Links go by way of anchors and around small walls, so all are a little longer than a straight
     * line. Unless what is left is overrated by as much, a search fills all between its ends. */
    GREED_DIVISOR = 8,
};

typedef struct {
    tw_sketch *sketch;
    tw_way_atlas *atlas;
    const tw_region *start, *goal;
    tw_way_permit permit;
    uint64_t serial;
    uint64_t span; /* Roughly, the steps from start to goal. Never 0. */
    size_t flooded;
    bool joined; /* The flood has met the search. */
} search;

void tw_sketch_clear(tw_sketch *sketch) {
    tw_vec_clear(&sketch->stages);
    tw_vec_clear(&sketch->notes);
    tw_vec_clear(&sketch->flood);
}

static uint64_t distance_left(const search *s, const tw_region *region) {
    return tw_way_atlas_distance(s->atlas, region->anchor, s->goal->anchor);
}

static void reach(search *s, tw_region *region, uint64_t effort, uint32_t from) {
    tw_sketch *sketch = s->sketch;
    if (region->sketched != s->serial) {
        region->sketched = s->serial;
        region->note = (uint32_t)sketch->notes.count;
        tw_vec_push(&sketch->notes, (tw_sketch_note){region, UINT64_MAX});
    }
    tw_sketch_note *note = &sketch->notes.items[region->note];
    if (effort >= note->effort || note->expanded) return;
    /* On a grid many ways are equally short. A trifle for each cell aside picks the straightest. */
    effort += tw_line_aside(s->start->anchor, s->goal->anchor, region->anchor) / s->span;
    if (effort >= note->effort) return;
    note->effort = effort;
    note->from = from;
    uint64_t left = distance_left(s, region) * s->atlas->costs.least;
    tw_heap_push(&s->atlas->heap, effort + left + left / GREED_DIVISOR, region->note);
}

/* Takes the flood a region further. False if it has filled an enclosure that the start is not in.
 */
static bool flood(search *s) {
    __auto_type regions = &s->sketch->flood;
    if (s->flooded == regions->count) return false;
    tw_region *region = regions->items[s->flooded++];
    s->sketch->expanded++;
    tw_way_atlas_link(s->atlas, region->tract);
    TW_EACH (link, &region->links) {
        if (!tw_way_atlas_admits(s->atlas, link->to->anchor, region, s->permit)) continue;
        s->joined |= link->to->sketched == s->serial;
        if (link->to->flooded == s->serial) continue;
        link->to->flooded = s->serial;
        tw_vec_push(regions, link->to);
    }
    return true;
}

static void trace(tw_sketch *sketch, uint32_t last) {
    size_t count = 1;
    for (uint32_t at = last; at; at = sketch->notes.items[at].from) count++;
    tw_vec_extend(&sketch->stages, count);
    for (uint32_t at = last; count--; at = sketch->notes.items[at].from)
        sketch->stages.items[count] = sketch->notes.items[at];
}

tw_path_outcome tw_sketch_find(tw_sketch *sketch, tw_way_atlas *atlas, tw_region *start,
                               tw_region *goal, tw_way_permit permit, uint32_t limit) {
    tw_point apart = tw_point_subtract(goal->anchor, start->anchor);
    search s = {sketch,
                atlas,
                start,
                goal,
                permit,
                ++atlas->serial,
                (uint64_t)tw_max(tw_abs(apart.x), tw_abs(apart.y)) + 1};
    sketch->stages.count = sketch->notes.count = sketch->flood.count = atlas->heap.count = 0;
    sketch->expanded = 0;
    goal->flooded = s.serial;
    tw_vec_push(&sketch->flood, goal);
    const tw_region *nearest = start;
    reach(&s, start, 0, 0);
    for (uint32_t turn = 0; nearest != goal && sketch->expanded < limit;) {
        if (!atlas->heap.count) return TW_PATH_NONE;
        uint32_t index = tw_heap_pop(&atlas->heap);
        tw_sketch_note note = sketch->notes.items[index];
        if (note.expanded) continue;
        sketch->notes.items[index].expanded = true;
        sketch->expanded++;
        if (distance_left(&s, note.region) < distance_left(&s, nearest)) nearest = note.region;
        tw_way_atlas_link(atlas, note.region->tract);
        TW_EACH (link, &note.region->links)
            if (tw_way_atlas_admits(atlas, note.region->anchor, link->to, permit))
                reach(&s, link->to, note.effort + link->effort, index);
        bool floods = ++turn > FLOOD_DELAY && turn % FLOOD_SLOWNESS == 0;
        if (floods && !s.joined && goal->sketched != s.serial && !flood(&s)) return TW_PATH_NONE;
    }
    trace(sketch, nearest->note);
    return nearest == goal ? TW_PATH_FOUND : TW_PATH_TOO_FAR;
}
