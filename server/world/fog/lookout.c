#include "world/fog/lookout.h"

#include "world/fog/view.h"
#include "world/land/territory.h"

/* One audience's lookouts. */
typedef struct {
    tw_table by_chunk;
    tw_rect bounds; /* Holds all that it has had. Most of a large map is outside. */
} watch;

tw_lookout *tw_lookout_find(const tw_fog *fog, tw_audience side, tw_point chunk) {
    const watch *all = tw_table_get(&fog->sides, side);
    if (!all || !tw_rect_contains(all->bounds, chunk)) return NULL;
    return tw_table_get(&all->by_chunk, tw_table_key(chunk.x, chunk.y));
}

tw_lookout *tw_lookout_get(tw_fog *fog, tw_audience side, tw_point chunk) {
    tw_lookout *lookout = tw_lookout_find(fog, side, chunk);
    if (lookout) return lookout;
    watch *all = tw_table_get(&fog->sides, side);
    if (!all) tw_table_put(&fog->sides, side, all = tw_alloc(1, sizeof *all));
    lookout = tw_alloc(1, sizeof *lookout);
    *lookout = (tw_lookout){side, chunk};
    tw_table_put(&all->by_chunk, tw_table_key(chunk.x, chunk.y), lookout);
    all->bounds = tw_rect_union(all->bounds, tw_rect_at(chunk));
    return lookout;
}

static void destroy(tw_lookout *lookout) {
    tw_vec_clear(&lookout->standing);
    tw_vec_clear(&lookout->passing);
    tw_vision_clear(&lookout->land);
    free(lookout);
}

void tw_lookout_retire(tw_fog *fog, tw_lookout *lookout) {
    if (lookout->view || lookout->standing.count || lookout->passing.count ||
        lookout->land_is_stale || !tw_vision_is_blind(&lookout->land))
        return;
    watch *all = tw_table_get(&fog->sides, lookout->side);
    tw_table_remove(&all->by_chunk, tw_table_key(lookout->chunk.x, lookout->chunk.y));
    if (!all->by_chunk.count) {
        tw_table_remove(&fog->sides, lookout->side);
        tw_table_clear(&all->by_chunk);
        free(all);
    }
    destroy(lookout);
}

void tw_lookouts_clear(tw_fog *fog) {
    watch *all;
    for (size_t side = 0; (all = tw_table_next(&fog->sides, &side)); free(all)) {
        tw_lookout *lookout;
        for (size_t cursor = 0; (lookout = tw_table_next(&all->by_chunk, &cursor));)
            destroy(lookout);
        tw_table_clear(&all->by_chunk);
    }
    tw_table_clear(&fog->sides);
}

void tw_lookout_alert(tw_fog *fog, const tw_lookout *lookout) {
    if (lookout->view) tw_view_note_stale(fog, lookout->view);
}

/* A step goes no further along either axis than from one cell to the next. One more takes in the
 * cells that straddle a chunk's border, and those that its marches step onto. */
static tw_rect reach_of(const tw_world *world, tw_rect box, int32_t steps) {
    tw_point by = tw_point_scale(world->map->grid.cell_units, steps + 1);
    box = (tw_rect){box.left - by.x, box.top - by.y, box.right + by.x, box.bottom + by.y};
    return tw_rect_intersect(tw_rect_cover(box, world->config.chunk_size * TW_BLOCK_UNITS),
                             world->chunk_bounds);
}

tw_rect tw_lookout_reach(const tw_world *world, tw_point cell, int32_t steps) {
    return reach_of(world, tw_rect_at(tw_grid_centre(&world->map->grid, cell)), steps);
}

void tw_fog_note_land(tw_world *world, tw_guild_id guild, tw_rect cells) {
    if (!world->config.fog || !guild) return;
    tw_fog *fog = tw_fog_of(world);
    tw_rect reach =
        reach_of(world, tw_grid_extent(&world->map->grid, cells), world->config.land_sight_steps);
    for (uint32_t i = 0; i < tw_rect_area(reach); i++) {
        tw_lookout *lookout = tw_lookout_get(fog, guild, tw_rect_cell(reach, i));
        lookout->land_is_stale = true;
        tw_lookout_alert(fog, lookout);
    }
}

uint32_t tw_lookout_phase(const tw_world *world, tw_point chunk) {
    return (uint32_t)(tw_mix(tw_table_key(chunk.x, chunk.y)) % world->config.tick_rate);
}

uint64_t tw_lookout_last_beat(const tw_world *world, tw_point chunk) {
    uint32_t rate = world->config.tick_rate;
    uint64_t since = (world->tick + rate - tw_lookout_phase(world, chunk)) % rate;
    return tw_beat_of(world->tick - TW_MIN(since, world->tick));
}

static bool is_under_way(const tw_lookout_passage *passage, uint64_t beat) {
    return passage->first_beat <= beat && beat < passage->end_beat;
}

/* The last whose centre it had reached; or before it set out, its first. */
static tw_point cell_at(tw_lookout_passage *passage, uint64_t beat) {
    const tw_stretch way = {.codes = passage->codes, .code_count = passage->code_count};
    while (passage->step.end <= beat)
        if (!tw_stretch_next(&way, &passage->step)) return passage->step.to;
    return passage->step.from;
}

/* A marcher's own passage is the last on a list while it is being posted. */
static tw_lookout_passage *last_passage(const tw_lookout *lookout) {
    return lookout->passing.count ? &lookout->passing.items[lookout->passing.count - 1] : NULL;
}

/* The marcher is within sight of `chunks` from `step` on, for the beats given. */
static void post_passage(tw_fog *fog, tw_lookout_passage passage, tw_rect chunks) {
    tw_presence *marcher = passage.marcher;
    for (uint32_t i = 0; i < tw_rect_area(chunks); i++) {
        tw_lookout *lookout = tw_lookout_get(fog, marcher->side, tw_rect_cell(chunks, i));
        tw_lookout_passage *last = last_passage(lookout);
        if (last && last->marcher == marcher) {
            last->end_beat = passage.end_beat;
        } else {
            tw_vec_push(&lookout->passing, passage);
            tw_vec_push(&marcher->lookouts, lookout);
        }
    }
}

static void post_march(tw_world *world, tw_presence *marcher) {
    tw_march_step step = tw_stretch_begin(&marcher->way);
    tw_lookout_passage passage = {
        marcher, 0, 0, marcher->way.codes, marcher->way.code_count, marcher->sight_steps, step};
    tw_rect chunks = tw_lookout_reach(world, step.to, marcher->sight_steps);
    while (tw_stretch_next(&marcher->way, &step)) {
        tw_rect next = tw_lookout_reach(world, step.to, marcher->sight_steps);
        if (memcmp(&next, &chunks, sizeof next) == 0) continue;
        passage.end_beat = step.end;
        post_passage(world->fog, passage, chunks);
        passage.first_beat = step.end;
        passage.step = step;
        chunks = next;
    }
    passage.end_beat = UINT64_MAX;
    post_passage(world->fog, passage, chunks);
    TW_EACH (each, &marcher->lookouts)
        if (is_under_way(last_passage(*each), tw_lookout_last_beat(world, (*each)->chunk)))
            tw_lookout_alert(world->fog, *each);
}

void tw_lookouts_post(tw_world *world, tw_presence *presence) {
    if (presence->side == TW_NOBODY || !presence->sight_steps) return;
    if (presence->way.code_count) post_march(world, presence);
    for (uint32_t i = 0; i < tw_rect_area(presence->reach); i++) {
        tw_lookout *lookout =
            tw_lookout_get(world->fog, presence->side, tw_rect_cell(presence->reach, i));
        tw_vec_push(&lookout->standing, presence);
        tw_vec_push(&presence->lookouts, lookout);
        tw_lookout_alert(world->fog, lookout);
    }
}

static void recall_marcher(tw_world *world, tw_lookout *lookout, const tw_presence *marcher) {
    tw_lookout_passage *passage = lookout->passing.items;
    while (passage->marcher != marcher) passage++;
    /* Its view may still be as it was on the beat before, if this tick has one. */
    uint64_t beat = tw_lookout_last_beat(world, lookout->chunk),
             second = tw_beat_of(world->config.tick_rate);
    if (passage->first_beat <= beat && passage->end_beat > beat - TW_MIN(beat, second))
        tw_lookout_alert(world->fog, lookout);
    *passage = tw_vec_pop(&lookout->passing);
}

static void recall_stander(tw_world *world, tw_lookout *lookout, const tw_presence *stander) {
    tw_presence **place = lookout->standing.items;
    while (*place != stander) place++;
    *place = tw_vec_pop(&lookout->standing);
    tw_lookout_alert(world->fog, lookout);
}

void tw_lookouts_recall(tw_world *world, tw_presence *presence) {
    TW_EACH (each, &presence->lookouts) {
        (tw_rect_is_empty(presence->reach) ? recall_marcher : recall_stander)(world, *each,
                                                                              presence);
        tw_lookout_retire(world->fog, *each);
    }
    presence->lookouts.count = 0;
    presence->reach = (tw_rect){0};
}

static tw_rect cells_of(const tw_world *world, tw_point chunk) {
    tw_rect box = tw_rect_scale(tw_rect_at(chunk), world->config.chunk_size * TW_BLOCK_UNITS);
    return tw_rect_grow(tw_grid_cells_centred_in(&world->map->grid, box), TW_FOG_MARGIN_CELLS);
}

static void add_run(void *vision, tw_rect run) {
    tw_vision_add_run(vision, run);
}

static const tw_vision *land_of(const tw_world *world, tw_lookout *lookout) {
    tw_vision *land = &lookout->land;
    if (!lookout->land_is_stale) return land;
    lookout->land_is_stale = false;
    const tw_grid *grid = &world->map->grid;
    int32_t steps = world->config.land_sight_steps;
    tw_vision_reset(land, tw_grid_grow(grid, cells_of(world, lookout->chunk), steps));
    tw_territory_visit(world, lookout->side, land->cells, add_run, land);
    for (; steps && !tw_vision_is_blind(land); steps--) tw_vision_spread(land, grid);
    return land;
}

bool tw_lookout_sees(const tw_world *world, tw_lookout *lookout, tw_point cell) {
    if (!lookout) return false;
    if (tw_vision_has(land_of(world, lookout), cell)) return true;
    const tw_grid *grid = &world->map->grid;
    TW_EACH (each, &lookout->standing)
        if (tw_grid_steps(grid, (*each)->cell, cell) <= (*each)->sight_steps) return true;
    uint64_t beat = tw_lookout_last_beat(world, lookout->chunk);
    TW_EACH (passage, &lookout->passing)
        if (is_under_way(passage, beat) &&
            tw_grid_steps(grid, cell_at(passage, beat), cell) <= passage->sight_steps)
            return true;
    return false;
}

void tw_lookout_survey(const tw_world *world, tw_lookout *lookout, tw_point chunk, tw_vision *out) {
    tw_vision_reset(out, cells_of(world, chunk));
    if (!lookout) return;
    tw_vision_add(out, land_of(world, lookout));
    if (tw_vision_covers(out, out->cells)) return;
    const tw_grid *grid = &world->map->grid;
    TW_EACH (each, &lookout->standing) tw_prefetch(*each, offsetof(tw_presence, reach));
    TW_EACH (each, &lookout->standing)
        tw_vision_add_around(out, grid, (*each)->cell, (*each)->sight_steps);
}

bool tw_lookout_add_glimpses(const tw_world *world, tw_lookout *lookout, tw_vision *out) {
    if (!lookout || tw_vision_covers(out, out->cells)) return false;
    uint64_t beat = tw_lookout_last_beat(world, lookout->chunk);
    bool any = false;
    TW_EACH (passage, &lookout->passing) {
        if (!is_under_way(passage, beat)) continue;
        tw_prefetch(passage->codes + passage->step.codes_read, 1);
        any = true;
    }
    if (!any) return false;
    TW_EACH (passage, &lookout->passing)
        if (is_under_way(passage, beat))
            tw_vision_add_around(out, &world->map->grid, cell_at(passage, beat),
                                 passage->sight_steps);
    return true;
}
