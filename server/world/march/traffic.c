#include "world/march/traffic.h"

static tw_point chunk_of(const tw_world *world, const tw_march_step *step) {
    return tw_chunk_at(world, tw_grid_centre(&world->map->grid, step->from));
}

static bool has_step(const tw_world *world, const tw_traffic *traffic, const tw_march_step *step) {
    return tw_point_equal(chunk_of(world, step), traffic->chunk);
}

const tw_traffic *tw_traffic_at(const tw_world *world, tw_point chunk) {
    if (!world->marches) return NULL;
    return tw_table_get(&world->marches->traffic, tw_table_key(chunk.x, chunk.y));
}

/* Where a march's crossing is, or belongs. */
static size_t place_of(const tw_traffic *traffic, tw_entity_id id) {
    return tw_vec_bisect(crossing, &traffic->crossings, crossing->id < id);
}

tw_crossing *tw_traffic_find(const tw_traffic *traffic, tw_entity_id id) {
    size_t place = place_of(traffic, id);
    return place < traffic->crossings.count && traffic->crossings.items[place].id == id
               ? &traffic->crossings.items[place]
               : NULL;
}

static tw_traffic *traffic_for(tw_world *world, tw_point chunk) {
    tw_traffic *traffic = (tw_traffic *)tw_traffic_at(world, chunk);
    if (traffic) return traffic;
    traffic = tw_alloc(1, sizeof *traffic);
    traffic->chunk = chunk;
    tw_table_put(&world->marches->traffic, tw_table_key(chunk.x, chunk.y), traffic);
    return traffic;
}

static void drop_if_empty(tw_world *world, tw_traffic *traffic) {
    if (traffic->crossings.count || traffic->changes.count) return;
    tw_table_remove(&world->marches->traffic, tw_table_key(traffic->chunk.x, traffic->chunk.y));
    tw_vec_clear(&traffic->crossings);
    free(traffic);
}

/* Lists `was` as how a crossing was, and returns true; unless it is listed already, or nobody could
 * tell. Whoever comes to the chunk before the next publishing is sent a snapshot. */
static bool note_change(tw_world *world, tw_traffic *traffic, tw_crossing *crossing,
                        tw_crossing was) {
    if (crossing->changed || crossing->until <= tw_beat_of(world->tick)) return false;
    const tw_chunk *chunk = tw_chunk_find(world, traffic->chunk);
    if (!chunk || !chunk->common.viewer_count) return false;
    if (!traffic->changes.count) tw_vec_push(&world->marches->changed, traffic);
    tw_vec_push(&traffic->changes, was);
    return crossing->changed = true;
}

static void find_legs(tw_world *world, tw_march *march) {
    tw_march_leg *leg = NULL;
    const tw_stretch *way = &march->way;
    for (tw_march_step step = tw_stretch_begin(way); tw_stretch_next(way, &step);) {
        tw_point chunk = chunk_of(world, &step);
        if (!leg || !tw_point_equal(leg->traffic->chunk, chunk)) {
            tw_traffic *traffic = traffic_for(world, chunk);
            size_t i = 0;
            while (i < march->legs.count && march->legs.items[i].traffic != traffic) i++;
            if (i == march->legs.count) tw_vec_push(&march->legs, (tw_march_leg){traffic, step});
            leg = &march->legs.items[i];
        }
        leg->end = step.end;
    }
}

static tw_crossing crossing_for(tw_world *world, tw_march *march, const tw_march_leg *leg) {
    tw_crossing crossing = {.since = leg == march->legs.items ? 0 : leg->first.start,
                            .until = leg->end == march->end ? TW_NEVER : leg->end,
                            .cover = march->cover,
                            .entity_index = march->entity_index,
                            .id = march->id,
                            .march = march};
    tw_march_steps *steps = &world->marches->leg_steps;
    steps->count = 0;
    tw_march_step step = leg->first;
    do {
        if (!has_step(world, leg->traffic, &step)) continue;
        tw_vec_push(steps, step);
        crossing.cells = tw_rect_union(crossing.cells,
                                       tw_rect_union(tw_rect_at(step.from), tw_rect_at(step.to)));
    } while (step.end < leg->end && tw_stretch_next(&march->way, &step));
    crossing.stretches = tw_march_steps_pack(steps);
    return crossing;
}

void tw_traffic_add(tw_world *world, tw_march *march) {
    find_legs(world, march);
    TW_EACH (leg, &march->legs) {
        tw_crossings *crossings = &leg->traffic->crossings;
        size_t place = place_of(leg->traffic, march->id);
        tw_vec_reserve(crossings, crossings->count + 1);
        tw_crossing *crossing = crossings->items + place;
        memmove(crossing + 1, crossing, (crossings->count++ - place) * sizeof *crossing);
        *crossing = crossing_for(world, march, leg);
        leg->traffic->public_count += march->cover.audience == TW_EVERYONE;
        note_change(world, leg->traffic, crossing, (tw_crossing){.id = march->id});
    }
}

void tw_traffic_remove(tw_world *world, tw_march *march) {
    TW_EACH (leg, &march->legs) {
        tw_crossings *crossings = &leg->traffic->crossings;
        size_t place = place_of(leg->traffic, march->id);
        tw_crossing *crossing = crossings->items + place;
        crossing->march = NULL;
        if (!note_change(world, leg->traffic, crossing, *crossing)) free(crossing->stretches.items);
        tw_vec_remove(crossings, place);
        leg->traffic->public_count -= march->cover.audience == TW_EVERYONE;
        drop_if_empty(world, leg->traffic);
    }
    march->legs.count = 0;
}

void tw_traffic_note_look(tw_world *world, const tw_march *march) {
    TW_EACH (leg, &march->legs) {
        tw_crossing *crossing = tw_traffic_find(leg->traffic, march->id);
        note_change(world, leg->traffic, crossing, *crossing);
        crossing->new_look = crossing->changed;
    }
}

/* Of one march's, only the first can have had steps. */
static int compare_changes(const void *a, const void *b) {
    const tw_crossing *left = a, *right = b;
    if (left->id != right->id) return TW_ORDER(left->id, right->id);
    return !left->stretches.count - !right->stretches.count;
}

void tw_traffic_sort_changes(tw_world *world) {
    TW_EACH (traffic, &world->marches->changed) {
        tw_crossings *changes = &(*traffic)->changes;
        tw_vec_sort(changes, compare_changes);
        size_t kept = 0;
        TW_EACH (was, changes)
            if (!kept || changes->items[kept - 1].id != was->id) changes->items[kept++] = *was;
        changes->count = kept;
    }
}

void tw_traffic_forget_changes(tw_world *world) {
    TW_EACH (each, &world->marches->changed) {
        tw_traffic *traffic = *each;
        TW_EACH (was, &traffic->changes) {
            tw_crossing *is = tw_traffic_find(traffic, was->id);
            if (is) is->changed = is->new_look = false;
            if (!was->march) free(was->stretches.items);
        }
        tw_vec_clear(&traffic->changes);
        drop_if_empty(world, traffic);
    }
    world->marches->changed.count = 0;
}

void tw_traffic_visit(const tw_world *world, tw_rect chunks,
                      void (*visit)(const tw_traffic *traffic, void *context), void *context) {
    if (!world->marches) return;
    const tw_table *all = &world->marches->traffic;
    const tw_traffic *traffic;
    if (tw_rect_area(chunks) > all->count) {
        for (size_t cursor = 0; (traffic = tw_table_next(all, &cursor));)
            if (tw_rect_contains(chunks, traffic->chunk)) visit(traffic, context);
        return;
    }
    for (uint32_t i = 0; i < tw_rect_area(chunks); i++) {
        traffic = tw_traffic_at(world, tw_rect_cell(chunks, i));
        if (traffic) visit(traffic, context);
    }
}

typedef struct {
    const tw_world *world;
    uint64_t beat;
    tw_audience side;
    tw_marcher_visitor *visit;
    void *context;
} census;

static bool may_be_there(const census *job, const tw_crossing *crossing) {
    return job->beat >= crossing->since && job->beat < crossing->until &&
           (job->side == TW_EVERYONE || job->side == crossing->cover.side);
}

static void visit_marchers(const tw_traffic *traffic, void *context) {
    const census *job = context;
    const tw_entity *entities = job->world->entities.items;
    TW_EACH (crossing, &traffic->crossings) {
        if (!may_be_there(job, crossing)) continue;
        tw_stretches_prefetch(crossing->stretches);
        tw_prefetch(&entities[crossing->entity_index], offsetof(tw_entity, avatar));
    }
    TW_EACH (crossing, &traffic->crossings) {
        if (!may_be_there(job, crossing)) continue;
        const tw_stretch *first = crossing->stretches.items, *stretch = first;
        while (stretch + 1 < first + crossing->stretches.count && stretch[1].start <= job->beat)
            stretch++;
        tw_march_step step = tw_stretch_step_at(stretch, job->beat);
        /* Between two stretches it is in another chunk. */
        if (step.end > job->beat || stretch + 1 == first + crossing->stretches.count)
            job->visit(&entities[crossing->entity_index], &step, job->context);
    }
}

void tw_marches_visit(const tw_world *world, tw_rect chunks, uint64_t beat, tw_audience side,
                      tw_marcher_visitor *visit, void *context) {
    tw_traffic_visit(world, chunks, visit_marchers, &(census){world, beat, side, visit, context});
}
