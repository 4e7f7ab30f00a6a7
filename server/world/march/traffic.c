#include "world/march/traffic.h"

static tw_point chunk_of(const tw_world *world, const tw_march_step *step) {
    return tw_chunk_at(world, tw_grid_centre(&world->map->grid, step->from));
}

bool tw_traffic_has_step(const tw_world *world, const tw_traffic *traffic,
                         const tw_march_step *step) {
    return tw_point_equal(chunk_of(world, step), traffic->chunk);
}

const tw_traffic *tw_traffic_at(const tw_world *world, tw_point chunk) {
    if (!world->marches) return NULL;
    return tw_table_get(&world->marches->traffic, tw_table_key(chunk.x, chunk.y));
}

static tw_crossing *crossing_of(const tw_march_leg *leg) {
    return &leg->traffic->crossings.items[leg->crossing];
}

/* Made if `step` is the march's first in its chunk. */
static tw_crossing *crossing_for(tw_world *world, tw_march *march, const tw_march_step *step) {
    tw_point chunk = chunk_of(world, step);
    for (size_t i = march->legs.count; i-- > 0;)
        if (tw_point_equal(march->legs.items[i].traffic->chunk, chunk))
            return crossing_of(&march->legs.items[i]);
    tw_traffic *traffic = (tw_traffic *)tw_traffic_at(world, chunk);
    if (!traffic) {
        traffic = tw_alloc(1, sizeof *traffic);
        traffic->chunk = chunk;
        tw_table_put(&world->marches->traffic, tw_table_key(chunk.x, chunk.y), traffic);
    }
    uint32_t leg = (uint32_t)march->legs.count, place = (uint32_t)traffic->crossings.count;
    tw_vec_push(&march->legs, (tw_march_leg){traffic, place, *step});
    tw_vec_push(&traffic->crossings, (tw_crossing){march, march->id, .since = leg ? step->start : 0,
                                                   .cover = march->cover, .leg = leg});
    return &traffic->crossings.items[place];
}

void tw_traffic_touch(tw_world *world, const tw_march *march) {
    uint64_t now = tw_beat_of(world->tick);
    if (march->end <= now) return;
    TW_EACH (leg, &march->legs)
        if (crossing_of(leg)->until > now)
            tw_vec_push(&world->marches->changes,
                        (tw_march_change){march->id, leg->traffic->chunk});
}

void tw_traffic_add(tw_world *world, tw_march *march) {
    const tw_stretch *way = &march->way;
    for (tw_march_step step = tw_stretch_begin(way); tw_stretch_next(way, &step);) {
        tw_crossing *crossing = crossing_for(world, march, &step);
        crossing->until = step.end == march->end ? TW_NEVER : step.end;
        crossing->cells = tw_rect_union(crossing->cells,
                                        tw_rect_union(tw_rect_at(step.from), tw_rect_at(step.to)));
    }
    tw_traffic_touch(world, march);
}

void tw_traffic_remove(tw_world *world, tw_march *march) {
    tw_traffic_touch(world, march);
    TW_EACH (leg, &march->legs) {
        tw_traffic *traffic = leg->traffic;
        tw_crossing last = tw_vec_pop(&traffic->crossings);
        *crossing_of(leg) = last;
        last.march->legs.items[last.leg].crossing = leg->crossing;
        if (traffic->crossings.count) continue;
        tw_table_remove(&world->marches->traffic, tw_table_key(traffic->chunk.x, traffic->chunk.y));
        tw_vec_clear(&traffic->crossings);
        free(traffic);
    }
    march->legs.count = 0;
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

static void visit_marchers(const tw_traffic *traffic, void *context) {
    const census *job = context;
    TW_EACH (crossing, &traffic->crossings) {
        if (job->beat < crossing->since || job->beat >= crossing->until ||
            (job->side != TW_EVERYONE && job->side != crossing->cover.side))
            continue;
        const tw_march *march = crossing->march;
        tw_march_step step = march->legs.items[crossing->leg].first;
        while (step.end <= job->beat && tw_stretch_next(&march->way, &step)) {
        }
        if (tw_traffic_has_step(job->world, traffic, &step))
            job->visit(tw_marcher(job->world, march), &step, job->context);
    }
}

void tw_marches_visit(const tw_world *world, tw_rect chunks, uint64_t beat, tw_audience side,
                      tw_marcher_visitor *visit, void *context) {
    tw_traffic_visit(world, chunks, visit_marchers, &(census){world, beat, side, visit, context});
}
