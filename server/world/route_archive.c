/* Routes in checkpoints and saves. A save holds only where a body is going, and it finds its way
 * anew. */
#include "world/keeping_parts.h"
#include "world/modules.h"
#include "world/route_state.h"

static void archive_node(tw_archive *archive, uint32_t tag, tw_point *node) {
    tw_keep_point(archive, tag, node, TW_WORLD_UNITS / TW_BIT_UNITS);
}

static void archive_course(tw_archive *archive, tw_course *course) {
    TW_ARCHIVE_EACH (part, archive, 1, turn, &course->turns) archive_node(part, 1, turn);
    archive_node(archive, 2, &course->mark.node);
    TW_ARCHIVE_WITHIN(archive, 3, course->mark.next_turn, 0, (int64_t)course->turns.count);
    tw_keep_point(archive, 4, &course->target, TW_WORLD_UNITS);
    tw_keep_point(archive, 5, &course->end, TW_WORLD_UNITS);
    TW_ARCHIVE_WITHIN(archive, 6, course->outcome, TW_PATH_FOUND, TW_PATH_TOO_FAR);
    TW_ARCHIVE(archive, 7, course->length);
}

static void archive_pilot(tw_archive *archive, tw_pilot *pilot) {
    tw_keep_point(archive, 1, &pilot->heading, INT16_MAX);
    tw_keep_point(archive, 2, &pilot->step, TW_WORLD_UNITS / 4);
    tw_keep_point(archive, 3, &pilot->expected, TW_WORLD_UNITS);
    tw_keep_point(archive, 4, &pilot->clear_way, TW_WORLD_UNITS);
    TW_ARCHIVE_WITHIN(archive, 5, pilot->speed, 0, TW_BODY_MAX_SPEED);
    TW_ARCHIVE_WITHIN(archive, 6, pilot->hold_ticks, -TW_WORLD_UNITS, INT32_MAX);
    TW_ARCHIVE(archive, 7, pilot->under_way);
}

static bool is_near(tw_rect extent, tw_point position) {
    return tw_rect_contains(tw_rect_grow(extent, TW_BODY_MAX_LEG), position);
}

static bool keeps_to_map(const tw_world *world, const tw_entity *entity) {
    const tw_course *course = &entity->route->course;
    tw_rect extent = tw_grid_extent(&world->map->grid, world->map->cells);
    tw_lattice lattice = tw_lattice_of(&world->physics, entity->body.size);
    tw_rect nodes = tw_rect_grow(tw_lattice_nodes_in(&lattice, extent), 1);
    TW_EACH (turn, &course->turns)
        if (!tw_rect_contains(nodes, *turn)) return false;
    return (!course->turns.count || tw_rect_contains(nodes, course->mark.node)) &&
           is_near(extent, course->target) && is_near(extent, course->end);
}

static void archive_progress(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    tw_route *route = entity->route;
    TW_ARCHIVE(archive, 1, route->errand.sequence);
    TW_ARCHIVE(archive, 2, route->errand.fleeting);
    TW_ARCHIVE_PART (part, archive, 3, true) archive_course(part, &route->course);
    TW_ARCHIVE_PART (part, archive, 4, true) archive_pilot(part, &route->pilot);
    if (tw_archive_reads(archive)) route->planned_goal = (tw_point){INT32_MIN, INT32_MIN};
    TW_ARCHIVE_PART (part, archive, 5, route->planned_goal.x != INT32_MIN)
        tw_keep_point(part, 1, &route->planned_goal, TW_WORLD_UNITS);
    TW_ARCHIVE(archive, 6, route->has_course);
    TW_ARCHIVE(archive, 7, route->failed);
    TW_ARCHIVE(archive, 8, route->was_placed);
    TW_ARCHIVE(archive, 9, route->is_fresh);
    TW_ARCHIVE(archive, 10, route->wants_plan);
    tw_keep_ticks(archive, 11, keeping, &route->asked_tick);
    TW_ARCHIVE_WITHIN(archive, 12, route->setbacks, 0, TW_ROUTE_MAX_SETBACKS + 1);
    TW_ARCHIVE(archive, 13, route->shortest);
    TW_ARCHIVE(archive, 14, route->nearest);
    tw_keep_point(archive, 15, &route->last_place, TW_WORLD_UNITS);
    tw_keep_ticks(archive, 16, keeping, &route->moved_tick);
    TW_ARCHIVE_WITHIN(archive, 17, route->rounds, 0, TW_ROUTE_MAX_ROUNDS);
    if (tw_archive_reads(archive) && route->has_course && !route->failed)
        tw_archive_require(archive, keeps_to_map(keeping->world, entity), "a route leaves the map");
}

static void archive_errand(tw_archive *archive, const tw_keeping *keeping, tw_errand *errand) {
    tw_keep_place(archive, 1, keeping, &errand->goal);
    TW_ARCHIVE_WITHIN(archive, 2, errand->within, 0, INT32_MAX);
    TW_ARCHIVE(archive, 3, errand->announce);
}

void tw_routes_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    bool reads = tw_archive_reads(archive), exact = tw_keeping_is_exact(keeping);
    const tw_route *route = entity->route;
    TW_ARCHIVE_PART (part, archive, 1,
                     route && (exact || !(route->failed || route->errand.fleeting))) {
        tw_errand errand = route ? route->errand : (tw_errand){0};
        archive_errand(part, keeping, &errand);
        if (reads && exact) tw_route_create(keeping->world, entity)->errand = errand;
        if (reads && !exact) tw_route_start(keeping->world, entity, errand);
        if (exact)
            TW_ARCHIVE_PART (progress, part, 4, true) archive_progress(progress, keeping, entity);
    }
}

void tw_routes_archive(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    if (!tw_keeping_is_exact(keeping)) return;
    const tw_routes *all = world->routes;
    TW_ARCHIVE_PART (
        part, archive, 1,
        all && (all->budget.spent.count || all->change_count || all->budget.warming_ticks)) {
        tw_routes *routes = tw_routes_of(world);
        tw_keep_numbers(part, 1, &routes->budget.spent);
        TW_ARCHIVE_WITHIN(part, 2, routes->change_count, 0, TW_ROUTES_MAX_CHANGES);
        for (size_t i = 0; i < routes->change_count; i++)
            TW_ARCHIVE_PART (change, part, 3, true)
                tw_keep_rect(change, 1, &routes->changes[i], INT32_MAX - TW_BODY_MAX_SIZE);
        TW_ARCHIVE(part, 4, routes->budget.warming_ticks);
    }
}
