#include "world/march/doubts.h"

#include "world/land/building.h"
#include "world/march/roads.h"
#include "world/march/traffic.h"

/* A turn comes within half of the time that it would take to reach the change, but within these. */
enum { LEAST_SPREAD_S = 2, MOST_SPREAD_S = 16 };

static void cast(tw_world *world, tw_march *march, uint64_t now, uint64_t from) {
    if (from >= march->end || from >= march->doubt) return;
    uint64_t second = tw_beat_of(world->config.tick_rate),
             spread = TW_CLAMP((from - now) / 2, LEAST_SPREAD_S * second, MOST_SPREAD_S * second);
    march->doubt = from;
    /* Each march has a fixed share of the spread. So of the chunks that one change touches, the
     * nearest decides, in whatever order they are visited. */
    uint64_t wait = (tw_mix(march->id) >> 48) * spread >> 16;
    march->turn = TW_MIN(march->turn, now + 1 + wait);
    tw_march_schedule(world, march);
}

void tw_doubts_cast(tw_world *world, tw_march *march, uint64_t beat) {
    cast(world, march, beat, beat);
}

typedef struct {
    tw_world *world;
    tw_rect cells;
    uint64_t now;
    const tw_entity *pass; /* If not NULL, only those whom it bars are in doubt. */
} change;

static tw_guild_id guild_of(tw_audience side) {
    return side < tw_audience_of_player(0) ? side : 0;
}

static void doubt_traffic(const tw_traffic *traffic, void *context) {
    const change *it = context;
    TW_EACH (crossing, &traffic->crossings)
        if (crossing->until > it->now && tw_rect_overlaps(crossing->cells, it->cells) &&
            (!it->pass || tw_pass_bars(it->world, it->pass, guild_of(crossing->cover.side))))
            cast(it->world, crossing->march, it->now, TW_MAX(it->now, crossing->since));
}

/* A diagonal step is closed by what is in the cells at its corners, which are a step from its own.
 */
static void doubt_near(change it) {
    const tw_grid *grid = &it.world->map->grid;
    it.cells = tw_rect_intersect(it.cells, it.world->map->cells);
    if (tw_rect_is_empty(it.cells)) return;
    it.cells = tw_grid_grow(grid, it.cells, 1);
    tw_rect chunks =
        tw_rect_cover(tw_grid_extent(grid, it.cells), it.world->config.chunk_size * TW_BLOCK_UNITS);
    tw_traffic_visit(it.world, chunks, doubt_traffic, &it);
}

void tw_marches_note_costs(tw_world *world, tw_rect box) {
    if (world->marches && world->marches->finder)
        tw_wayfinder_forget_costs(world->marches->finder, box);
}

void tw_marches_note_change(tw_world *world, tw_rect box) {
    tw_marches *all = world->marches;
    if (!all || tw_rect_is_empty(box)) return;
    if (all->finder) tw_wayfinder_forget(all->finder, box);
    doubt_near((change){world, tw_grid_cells_touching(&world->map->grid, box),
                        tw_beat_of(world->tick), NULL});
}

static uint64_t hash_holder(const tw_world *world, const tw_entity *pass) {
    tw_point at = pass->body.position;
    uint64_t hash = tw_mix(tw_mix(pass->id) + tw_table_key(at.x, at.y));
    hash = tw_mix(hash + ((uint64_t)pass->guild << 2 | world->strangers));
    const tw_guild *guild = tw_guilds_get(world->guilds, pass->guild);
    if (!guild) return hash;
    TW_EACH (tie, &guild->ties) hash = tw_mix(hash + ((uint64_t)tie->other << 2 | tie->relation));
    return hash;
}

void tw_doubts_watch_passes(tw_world *world) {
    tw_marches *all = world->marches;
    size_t count = 0;
    const tw_entity_id *ids = all->agenda.heap.count ? tw_passes_all(world, &count) : NULL;
    tw_vec_extend(&all->pass_holders, count);
    all->pass_holders.count = count;
    for (size_t i = 0; i < count; i++) {
        const tw_entity *pass = tw_entity_get(world, ids[i]);
        uint64_t hash = hash_holder(world, pass);
        if (hash == all->pass_holders.items[i]) continue;
        all->pass_holders.items[i] = hash;
        doubt_near((change){world, tw_building_bounds(pass), tw_beat_of(world->tick - 1), pass});
    }
}

/* Keeps the steps from the one that it is on at `beat` up to the closure, and then waits. */
static void wait_at(tw_world *world, tw_march *march, uint64_t beat, uint64_t closure) {
    tw_march_steps *steps = &world->marches->steps;
    steps->count = 0;
    tw_march_step step = tw_stretch_step_at(&march->way, beat);
    for (; step.start < closure; tw_stretch_next(&march->way, &step)) tw_vec_push(steps, step);
    tw_march_steps_add(steps, step.from, step.from, closure, march->turn - closure);
    tw_march_take_steps(world, march, true);
}

void tw_doubts_settle(tw_world *world, tw_march *march) {
    uint64_t beat = TW_MIN(march->doubt, march->turn);
    tw_march_step step = tw_march_step_at(tw_marcher(world, march), beat);
    if (beat < march->turn && step.start < beat && beat < step.end) {
        /* Nothing can be wrong before its next step, so many checks need not fall on one tick. */
        march->doubt = step.end;
        if (step.end == march->end) march->doubt = march->turn = TW_NEVER;
        tw_march_schedule(world, march);
        return;
    }
    uint64_t closure = tw_roads_closure(world, march, beat);
    if (closure == TW_NEVER) {
        march->doubt = march->turn = TW_NEVER;
        tw_march_schedule(world, march);
    } else if (beat == march->turn) {
        tw_march_reroute(world, march, beat);
    } else if (closure < march->turn) {
        wait_at(world, march, TW_MIN(beat, tw_beat_of(world->tick - 1)), closure);
    } else {
        march->doubt = closure;
        tw_march_schedule(world, march);
    }
}

bool tw_doubts_way_fits(const tw_map *map, const tw_stretch *way) {
    if (!tw_stretch_is_valid(&map->grid, way) || !tw_rect_contains(map->cells, way->cell))
        return false;
    for (tw_march_step step = tw_stretch_begin(way); tw_stretch_next(way, &step);)
        if (!tw_rect_contains(map->cells, step.to)) return false;
    return true;
}

void tw_doubts_refit(tw_world *world, tw_march *march, uint64_t beat, bool filed) {
    tw_rect cells = world->map->cells;
    march->errand.goal = tw_rect_nearest(cells, march->errand.goal);
    march->errand.home = tw_rect_nearest(cells, march->errand.home);
    if (filed || tw_doubts_way_fits(world->map, &march->way)) {
        if (!filed) tw_march_file(world, march);
        /* It finishes the step that it is on, so the slower it is, the later its turn may come. */
        tw_march_step step = tw_march_step_at(tw_marcher(world, march), beat);
        cast(world, march, beat, step.start < beat ? TW_MAX(beat, step.end) : beat);
        return;
    }
    tw_point cell = tw_rect_nearest(cells, tw_stretch_step_at(&march->way, beat).from);
    tw_march_steps *steps = &world->marches->steps;
    steps->count = 0;
    tw_march_steps_add(steps, cell, cell, beat, TW_BEATS_PER_TICK);
    tw_march_take_steps(world, march, true);
}

void tw_marches_note_new_map(tw_world *world, tw_world *old) {
    tw_marches *all = world->marches;
    if (!all) return;
    tw_marches *retired = tw_marches_of(old);
    tw_roads_clear(retired);
    retired->finder = all->finder; /* Freeing it takes milliseconds. */
    all->finder = NULL;
    tw_roads_clear(all);
    const tw_map *map = world->map;
    tw_grid was = all->grid, is = map->grid;
    bool filed = memcmp(&all->cells, &map->cells, sizeof map->cells) == 0 &&
                 was.orientation == is.orientation && was.stagger_x == is.stagger_x &&
                 was.stagger_even == is.stagger_even && was.tip_units == is.tip_units &&
                 tw_point_equal(was.cell_units, is.cell_units);
    all->grid = map->grid;
    all->cells = map->cells;
    TW_EACH (entity, &world->entities) {
        tw_march *march = entity->march;
        if (!march) continue;
        if (!filed) tw_traffic_remove(world, march);
        tw_doubts_refit(world, march, tw_beat_of(world->tick), filed);
    }
}
