#include "world/land/site.h"

#include "map/walls/collision.h"
#include "world/edit.h"
#include "world/land/building.h"
#include "world/world.h"

#include <inttypes.h>

static bool has_wall(const tw_world *world, tw_walls *walls, tw_point cell) {
    const tw_map *map = world->map;
    if (!tw_rect_contains(map->cells, cell)) return true;
    /* Most cells have no wall near, which their box shows sooner than their outline does. */
    return tw_walls_overlap(walls, tw_grid_extent(&map->grid, tw_rect_at(cell))) &&
           tw_collision_cell_has_wall(map, walls, cell);
}

tw_status tw_site_check_cell(tw_world *world, tw_point cell, const tw_entity *except,
                             tw_error *err) {
    const tw_entity *other = tw_building_besides(world, cell, except);
    if (other)
        return tw_fail(err, TW_ERR_BLOCKED,
                       "the building needs cell %" PRId32 ",%" PRId32 ", where %.64s %" PRIu64
                       " stands",
                       cell.x, cell.y, other->kind, other->id);
    tw_edit_settle(world);
    tw_walls walls = tw_chunk_walls(world, NULL);
    if (!has_wall(world, &walls, cell)) return TW_OK;
    return tw_fail(err, TW_ERR_BLOCKED, "the building needs cell %" PRId32 ",%" PRId32 ", which %s",
                   cell.x, cell.y,
                   tw_rect_contains(world->map->cells, cell) ? "has a wall" : "is off the map");
}

typedef struct {
    tw_world *world;
    const tw_site_needs *needs;
    tw_walls walls;
    /* Whatever spoils one site spoils all that are as near to it, so those are never tried. */
    tw_cellset spoiled;
    uint64_t looked;

    tw_point origin, best;
    uint64_t best_distance; /* Squared; UINT64_MAX until a site is found. */
} search;

typedef bool obstacle_test(search *job, tw_point cell);

static bool is_wrong_land(search *job, tw_point cell) {
    tw_guild_id owner = tw_territory_owner(job->world, cell);
    if (!owner) return job->needs->land == TW_LAND_OWN;
    return owner != job->needs->guild || job->needs->land == TW_LAND_FREE;
}

static bool is_built_on(search *job, tw_point cell) {
    return tw_building_at(job->world, cell);
}

static bool is_walled(search *job, tw_point cell) {
    return has_wall(job->world, &job->walls, cell);
}

static bool is_clear(search *job, tw_point site, int32_t steps, obstacle_test *is_obstacle) {
    const tw_grid *grid = &job->world->map->grid;
    TW_EACH_ROW_WITHIN (row, grid, site, steps) {
        for (tw_point cell = {row.left, row.top}; cell.x < row.right; cell.x++) {
            job->looked++;
            if (!is_obstacle(job, cell)) continue;
            tw_cellset_add_around(&job->spoiled, grid, cell, steps);
            return false;
        }
    }
    return true;
}

static void try_run(search *job, int32_t y, int32_t left, int32_t right) {
    const tw_map *map = job->world->map;
    const tw_site_needs *needs = job->needs;
    for (tw_point site = {left, y}; site.x < right; site.x++) {
        job->looked++;
        if (!tw_rect_contains(map->cells, site) || tw_cellset_has(&job->spoiled, site)) continue;
        uint64_t distance = tw_distance_squared(tw_grid_centre(&map->grid, site), job->origin);
        if (distance >= job->best_distance ||
            (needs->land != TW_LAND_ANY && !is_clear(job, site, needs->steps, is_wrong_land)) ||
            !is_clear(job, site, needs->steps + needs->spacing, is_built_on) ||
            !is_clear(job, site, needs->steps, is_walled))
            continue;
        job->best = site;
        job->best_distance = distance;
    }
}

static void try_ring(search *job, tw_point centre, int32_t steps) {
    const tw_grid *grid = &job->world->map->grid;
    TW_EACH_ROW_WITHIN (row, grid, centre, steps) {
        tw_rect inner = steps ? tw_grid_row_within(grid, centre, steps - 1, row.top) : (tw_rect){0};
        if (tw_rect_is_empty(inner)) inner.left = inner.right = row.right;
        try_run(job, row.top, row.left, inner.left);
        try_run(job, row.top, inner.right, row.right);
    }
}

bool tw_site_find(tw_world *world, const tw_site_needs *needs, int32_t within, tw_point *cell,
                  uint64_t *looked) {
    const tw_map *map = world->map;
    if (!tw_rect_contains(tw_rect_grow(map->cells, 2 * within), *cell)) return false;
    tw_edit_settle(world);
    search job = {.world = world,
                  .needs = needs,
                  .walls = tw_chunk_walls(world, NULL),
                  .origin = tw_grid_centre(&map->grid, *cell),
                  .best = *cell,
                  .best_distance = UINT64_MAX};
    for (int32_t steps = 0; steps <= within && job.best_distance == UINT64_MAX; steps++)
        try_ring(&job, *cell, steps);
    tw_cellset_clear(&job.spoiled);
    *looked += job.looked;
    *cell = job.best;
    return job.best_distance != UINT64_MAX;
}
