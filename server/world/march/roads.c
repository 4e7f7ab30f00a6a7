#include "world/march/roads.h"

#include "world/contact/contact.h"
#include "world/land/building.h"

enum {
    MAX_APPROACH_STEPS = 8, /* How deep in a wall a target may stand. */
    CHECKED_STEPS_PER_WORK = 2,
};

static void add_gates(const void *world, tw_rect blocks, tw_patches *out) {
    tw_contact_raster_gates(world, blocks, out);
}

static void add_passes(const void *context, tw_rect cells, tw_points *out) {
    const tw_world *world = context;
    tw_rect box = tw_grid_extent(&world->map->grid, cells);
    TW_EACH (pass, &world->marches->charted) {
        if (!tw_rect_overlaps(pass->box, box)) continue;
        size_t count;
        const tw_point *own = tw_building_cells(tw_entity_get(world, pass->id), &count);
        for (size_t i = 0; i < count; i++) tw_vec_push(out, own[i]);
    }
}

/* Both lists are oldest first, so one walk finds those that have come, gone or moved. */
static void chart_passes(const tw_world *world, tw_marches *all) {
    size_t count, matched = 0;
    const tw_entity_id *ids = tw_passes_all(world, &count);
    __auto_type old = all->charted;
    memset(&all->charted, 0, sizeof all->charted);
    for (size_t i = 0; i < count; i++) {
        tw_rect cells = tw_building_bounds(tw_entity_get(world, ids[i]));
        tw_vec_push(&all->charted,
                    (tw_charted_pass){ids[i], tw_grid_extent(&world->map->grid, cells)});
    }
    TW_EACH (was, &old) {
        const tw_charted_pass *is = matched < count ? &all->charted.items[matched] : NULL;
        matched += is && is->id == was->id;
        if (is && memcmp(is, was, sizeof *is) == 0) continue;
        tw_wayfinder_forget(all->finder, was->box);
        if (is && is->id == was->id) tw_wayfinder_forget(all->finder, is->box);
    }
    for (; matched < count; matched++)
        tw_wayfinder_forget(all->finder, all->charted.items[matched].box);
    tw_vec_clear(&old);
    all->charted_revision = tw_passes_revision(world);
}

tw_wayfinder *tw_roads_finder(tw_world *world) {
    tw_marches *all = tw_marches_of(world);
    bool stale = !all->finder || all->charted_revision != tw_passes_revision(world);
    if (!all->finder)
        all->finder =
            tw_wayfinder_create(world->map, (tw_way_source){add_gates, add_passes, world});
    if (stale) chart_passes(world, all);
    return all->finder;
}

void tw_roads_clear(tw_marches *all) {
    tw_wayfinder_destroy(all->finder);
    all->finder = NULL;
    tw_vec_clear(&all->charted);
}

/* A marcher may cross a pass that has closed while it was inside, but not come back to it. */
typedef struct {
    const tw_world *world;
    tw_guild_id guild;
    const tw_entity *sought; /* NULL, or a pass that it is to stop before. */
} papers;

static bool allows(const void *context, tw_point from, tw_point to) {
    const papers *it = context;
    const tw_entity *pass = tw_pass_at(it->world, to);
    return !pass || pass == it->sought || !tw_pass_bars(it->world, pass, it->guild) ||
           pass == tw_pass_at(it->world, from);
}

static bool is_wall(tw_wayfinder *finder, tw_point cell) {
    return tw_wayfinder_find(finder, cell, cell, (tw_way_permit){0}).outcome == TW_PATH_NONE;
}

/* Of the open cells that are fewest steps from the goal, the nearest to `from`. */
static tw_point approach(const tw_grid *grid, tw_wayfinder *finder, tw_point from, tw_point goal) {
    tw_point best = goal, start = tw_grid_centre(grid, from);
    uint64_t least = UINT64_MAX;
    for (int32_t steps = 0; steps <= MAX_APPROACH_STEPS && least == UINT64_MAX; steps++) {
        TW_EACH_ROW_WITHIN (row, grid, goal, steps) {
            for (tw_point cell = {row.left, row.top}; cell.x < row.right; cell.x++) {
                uint64_t distance = tw_distance_squared(tw_grid_centre(grid, cell), start);
                if (distance >= least || tw_grid_steps(grid, cell, goal) < steps ||
                    is_wall(finder, cell))
                    continue;
                least = distance;
                best = cell;
            }
        }
    }
    return best;
}

static uint64_t beats_of(const tw_world *world, uint32_t effort, uint32_t speed) {
    uint64_t scaled = tw_beat_of(world->config.tick_rate) * effort * TW_MARCH_SPEED_SCALE,
             divisor = (uint64_t)TW_EFFORT_TILE * speed;
    return (scaled + divisor / 2) / divisor;
}

tw_path_outcome tw_roads_plan(tw_world *world, tw_point from, uint64_t beat, tw_guild_id guild,
                              const tw_march_errand *errand) {
    const tw_grid *grid = &world->map->grid;
    tw_wayfinder *finder = tw_roads_finder(world);
    tw_point goal = errand->target ? approach(grid, finder, from, errand->goal) : errand->goal;
    const tw_entity *pass = tw_pass_at(world, goal);
    bool is_barred = pass && pass != tw_pass_at(world, from) && tw_pass_bars(world, pass, guild);
    papers it = {world, guild, is_barred ? pass : NULL};
    tw_way way = tw_wayfinder_find(finder, from, goal, (tw_way_permit){allows, &it});
    world->marches->work += way.work + way.count;
    if (way.outcome == TW_PATH_NONE ||
        (way.outcome == TW_PATH_TOO_FAR &&
         tw_grid_steps(grid, way.cells[way.count - 1], goal) >= tw_grid_steps(grid, from, goal)))
        return TW_PATH_NONE;

    tw_march_steps *steps = &world->marches->steps;
    for (size_t i = 1; i < way.count; i++) {
        /* One that stood in a pass that bars it could go on out of the far side. */
        if (is_barred && tw_pass_at(world, way.cells[i]) == pass) return TW_PATH_FOUND;
        if (steps->count == TW_MARCH_MAX_STEPS) return TW_PATH_TOO_FAR;
        tw_march_steps_add(steps, way.cells[i - 1], way.cells[i], beat,
                           beats_of(world, way.efforts[i], errand->speed));
        beat = steps->items[steps->count - 1].end;
    }
    return way.outcome;
}

uint64_t tw_roads_closure(tw_world *world, const tw_march *march, uint64_t beat) {
    tw_wayfinder *finder = tw_roads_finder(world);
    papers it = {world, tw_marcher(world, march)->guild};
    const tw_stretch *way = &march->way;
    uint32_t checked = 0;
    for (tw_march_step step = tw_stretch_begin(way); tw_stretch_next(way, &step);) {
        if (step.start < beat || tw_point_equal(step.from, step.to)) continue;
        world->marches->work += ++checked % CHECKED_STEPS_PER_WORK == 0;
        if (!tw_wayfinder_step(finder, step.from, step.to, (tw_way_permit){allows, &it}))
            return step.start;
    }
    return TW_NEVER;
}
