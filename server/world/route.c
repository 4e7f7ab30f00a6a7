#include "world/route.h"

#include "world/contact/contact.h"
#include "world/edit.h"
#include "world/march/march.h"
#include "world/post.h"
#include "world/prefab.h"
#include "world/route_state.h"

enum {
    PATIENCE_S = 3,
    /* A course is kept while its goal has moved by less than this fraction of the distance. */
    GOAL_DRIFT_DIVISOR = 6,
};

typedef tw_route route;
typedef tw_routes routes;
typedef tw_route_request request;
typedef tw_traveller traveller;

routes *tw_routes_of(tw_world *world) {
    if (!world->routes) world->routes = tw_alloc(1, sizeof *world->routes);
    return world->routes;
}

static void add_gates(const void *world, tw_rect blocks, tw_patches *out) {
    tw_contact_raster_gates(world, blocks, out);
}

static tw_finder *finder_of(tw_world *world) {
    routes *all = tw_routes_of(world);
    if (!all->finder)
        all->finder =
            tw_finder_create(world->map, &world->physics, (tw_wall_source){add_gates, world});
    return all->finder;
}

tw_chart tw_routes_chart(tw_world *world) {
    tw_edit_settle(world);
    return (tw_chart){finder_of(world), &world->physics, tw_chunk_walls(world, NULL)};
}

/* Gives the chart the passes that bar this entity. */
static tw_chart *chart_for(tw_world *world, tw_chart *chart, const tw_entity *entity) {
    tw_slab body = {tw_body_box(&entity->body), tw_fence_radius_of(entity)};
    chart->barriers =
        tw_detours_barriers(&world->routes->detours, world,
                            (tw_papers){entity->guild, body, entity->route->errand.goal});
    return chart;
}

tw_planning tw_routes_survey(tw_world *world, const tw_body *body, tw_guild_id guild,
                             tw_errand errand, const void *asker, tw_course *course) {
    tw_chart chart = tw_routes_chart(world);
    chart.barriers = tw_detours_barriers(&world->routes->detours, world,
                                         (tw_papers){guild, {tw_body_box(body)}, errand.goal});
    tw_table *rounds = &world->routes->call_rounds;
    /* A client may leave in the middle, and another call may then come to have its address. */
    if (world->tick > world->routes->call_tick + world->config.tick_rate) tw_table_clear(rounds);
    uint32_t round = asker ? tw_table_get_number(rounds, (uintptr_t)asker) + 1 : 0;
    tw_planning planning = tw_course_plan(course, &chart, body, errand.goal, errand.within,
                                          (tw_limits){TW_ROUTE_WORK_LIMIT, round});
    if (planning.done) {
        tw_table_remove(rounds, (uintptr_t)asker);
    } else {
        tw_table_put_number(rounds, (uintptr_t)asker, round);
        world->routes->call_tick = world->tick;
    }
    return planning;
}

static void enlist(tw_world *world, const tw_entity *entity) {
    __auto_type list = &tw_routes_of(world)->travellers;
    size_t at = tw_vec_bisect(other, list, other->id < entity->id);
    if (at < list->count && list->items[at].id == entity->id) return;
    tw_vec_insert(list, at, (traveller){entity->id, (uint32_t)(entity - world->entities.items)});
}

route *tw_route_create(tw_world *world, tw_entity *entity) {
    enlist(world, entity);
    return entity->route = tw_alloc(1, sizeof *entity->route);
}

static void note_unsaved(tw_world *world, tw_entity *entity) {
    if (entity->route && !entity->route->errand.fleeting && !entity->avatar)
        tw_unsaved_note_change(world, entity);
}

static bool is_under_way(const tw_entity *entity) {
    return entity->route && !entity->route->failed;
}

/* The rules are not told of a cancellation, which is mostly their own doing. */
static void report(tw_world *world, const tw_entity *entity, tw_outcome outcome,
                   const char *reason) {
    const tw_errand *errand = &entity->route->errand;
    if (errand->sequence && entity->avatar)
        tw_post_result(world, entity->avatar,
                       &(tw_result){errand->sequence, outcome, .reason = reason});
    if (errand->announce && outcome != TW_CANCELLED)
        tw_hooks_tell(
            &world->hooks,
            (tw_happening){TW_ON_ARRIVE, entity->id, .player = entity->avatar ? entity->owner : 0,
                           .name = outcome == TW_DONE ? "arrived" : tw_outcome_name(outcome)});
}

void tw_route_start(tw_world *world, tw_entity *entity, tw_errand errand) {
    if (is_under_way(entity)) {
        report(world, entity, TW_CANCELLED, NULL);
    } else {
        tw_route_cancel(world, entity);
        tw_route_create(world, entity)->moved_tick = world->tick;
        if (entity->avatar) tw_entity_disturb(world, entity);
    }
    route *r = entity->route;
    tw_rect limit = {-TW_WORLD_UNITS, -TW_WORLD_UNITS, TW_WORLD_UNITS, TW_WORLD_UNITS};
    errand.goal = tw_rect_nearest(limit, errand.goal);
    errand.within = tw_max(errand.within, 0);
    /* Whoever waits to hear how it ends, or wants to be nearer, is owed a course of its own. */
    if (errand.sequence || errand.announce || errand.within != r->errand.within)
        r->planned_goal = (tw_point){INT32_MIN, INT32_MIN};
    r->errand = errand;
    r->is_fresh = true;
    note_unsaved(world, entity);
}

static void discard(tw_entity *entity) {
    if (entity->route) tw_course_clear(&entity->route->course);
    free(entity->route);
    entity->route = NULL;
}

void tw_route_cancel(tw_world *world, tw_entity *entity) {
    if (is_under_way(entity))
        report(world, entity, entity->status & TW_STATUS_DEAD ? TW_DEAD : TW_CANCELLED, NULL);
    if (entity->route && entity->avatar) tw_entity_disturb(world, entity);
    note_unsaved(world, entity);
    discard(entity);
}

tw_route_state tw_route_state_of(const tw_entity *entity) {
    const route *r = entity->route;
    if (!r) return TW_ROUTE_NONE;
    return r->failed ? TW_ROUTE_NO_WAY : r->has_course ? TW_ROUTE_WALKING : TW_ROUTE_WAITING;
}

static void steer(tw_world *world, tw_entity *entity, tw_point heading) {
    if (tw_point_equal(entity->body.heading, heading) && !entity->route->was_placed) return;
    entity->route->was_placed = false;
    tw_entity_steer(world, entity, heading);
    tw_entity_disturb(world, entity);
}

static void finish(tw_world *world, tw_entity *entity, tw_outcome outcome, const char *reason) {
    route *r = entity->route;
    tw_entity_steer(world, entity, (tw_point){0});
    tw_entity_disturb(world, entity);
    report(world, entity, outcome, reason);
    r->failed = true;
    if (outcome == TW_DONE) tw_route_cancel(world, entity);
}

static void take_course(route *r) {
    r->pilot = (tw_pilot){0};
    r->planned_goal = r->errand.goal;
    r->has_course = true;
    r->wants_plan = false;
    r->rounds = 0;
}

/* Goes straight if it can, which costs too little to need a turn at the budget. */
static void reconsider(const tw_world *world, tw_chart *chart, tw_entity *entity) {
    route *r = entity->route;
    if (tw_course_go_straight(&r->course, chart, &entity->body, r->errand.goal, r->errand.within)) {
        take_course(r);
    } else if (!r->wants_plan) {
        r->wants_plan = true;
        r->asked_tick = world->tick;
    }
}

static bool course_will_do(const route *r, const tw_body *body) {
    return r->has_course && r->planned_goal.x != INT32_MIN &&
           tw_distance_squared(r->planned_goal, r->errand.goal) <=
               tw_distance_squared(body->position, r->errand.goal) /
                   ((uint64_t)GOAL_DRIFT_DIVISOR * GOAL_DRIFT_DIVISOR);
}

static bool is_touched(const tw_world *world, const tw_entity *entity) {
    const routes *all = world->routes;
    for (size_t i = 0; i < all->change_count && entity->route->has_course; i++)
        if (tw_course_passes(&entity->route->course, &world->physics, &entity->body,
                             all->changes[i]))
            return true;
    return false;
}

static bool has_arrived(const tw_errand *errand, const tw_body *body) {
    return tw_point_is_zero(body->leg) &&
           tw_point_is_within(body->position, errand->goal, errand->within);
}

/* Ends the route if it is over, and otherwise decides whether it needs a new course. */
static void review(tw_world *world, tw_chart *chart, tw_entity *entity) {
    route *r = entity->route;
    tw_error refusal;
    if (entity->status & TW_STATUS_DEAD) {
        finish(world, entity, TW_DEAD, NULL);
    } else if (tw_finder_check(&world->physics, &refusal) != TW_OK) {
        finish(world, entity, TW_NO_WAY, refusal.message);
    } else if (entity->withdrawn) {
        finish(world, entity, TW_NO_WAY, entity->march ? "it is on the march" : "it has no body");
    } else if (has_arrived(&r->errand, &entity->body)) {
        finish(world, entity, TW_DONE, NULL);
    } else if (entity->status & TW_STATUS_FIXED || !entity->body.speed) {
        finish(world, entity, TW_NO_WAY, "the body cannot move");
    } else {
        bool is_stale = r->is_fresh && !course_will_do(r, &entity->body);
        if (is_stale) r->nearest = UINT64_MAX;
        r->is_fresh = false;
        if (is_stale || is_touched(world, entity)) {
            r->pilot.hold_ticks = 0;
            r->setbacks = 0;
            r->shortest = TW_LENGTH_NONE;
            reconsider(world, chart, entity);
        }
    }
}

static tw_planning plan(tw_world *world, tw_chart *chart, tw_entity *entity) {
    route *r = entity->route;
    tw_planning planning =
        tw_course_plan(&r->course, chart, &entity->body, r->errand.goal, r->errand.within,
                       (tw_limits){TW_ROUTE_WORK_LIMIT, ++r->rounds});
    if (!planning.done) return planning;
    take_course(r);
    if (r->course.length < r->shortest) {
        r->shortest = r->course.length;
        r->setbacks = 0;
    }
    if (r->course.outcome == TW_PATH_NONE)
        finish(world, entity, TW_NO_WAY, NULL);
    else if (r->course.outcome == TW_PATH_TOO_FAR &&
             tw_distance_squared(r->course.end, r->errand.goal) >= r->nearest)
        finish(world, entity, TW_NO_WAY, "the way is too long to find");
    return planning;
}

static void ask(tw_world *world, tw_entity *entity) {
    /* Someone is waiting on a player's, so it counts as a second older. */
    uint64_t rank = entity->route->asked_tick + (entity->avatar ? 0 : world->config.tick_rate);
    if (tw_route_budget_admits(world, entity))
        tw_vec_push(&world->routes->requests, (request){rank, entity});
}

static int compare_requests(const void *left, const void *right) {
    const request *a = left, *b = right;
    if (a->rank != b->rank) return TW_ORDER(a->rank, b->rank);
    return TW_ORDER(a->entity->id, b->entity->id);
}

static void serve(tw_world *world, tw_chart *chart) {
    routes *all = world->routes;
    tw_vec_sort(&all->requests, compare_requests);
    TW_EACH (each, &all->requests) {
        if (!tw_route_budget_admits(world, each->entity)) continue;
        tw_planning planning = plan(world, chart_for(world, chart, each->entity), each->entity);
        tw_route_budget_charge(world, each->entity, planning);
    }
    all->requests.count = 0;
    tw_route_budget_end_tick(world);
}

/* Other bodies can hold one up for good, and no search knows of them. */
static bool is_stuck(const tw_world *world, route *r, const tw_body *body) {
    uint64_t reach = (uint64_t)tw_min(body->speed, TW_TILE_UNITS) * 2;
    if (!r->has_course || tw_body_is_hindered(body) || !tw_point_is_zero(body->leg) ||
        tw_distance_squared(body->position, r->last_place) >= reach * reach) {
        r->last_place = body->position;
        r->moved_tick = world->tick;
    }
    return world->tick - r->moved_tick > (uint64_t)PATIENCE_S * world->config.tick_rate;
}

static void leave_course(tw_world *world, tw_chart *chart, tw_entity *entity,
                         tw_pilot_order order) {
    route *r = entity->route;
    bool fell_short = r->course.outcome == TW_PATH_TOO_FAR;
    if (order == TW_PILOT_DONE && !fell_short && tw_point_equal(r->planned_goal, r->errand.goal)) {
        finish(world, entity, TW_DONE, NULL);
    } else if (order == TW_PILOT_LOST && ++r->setbacks > TW_ROUTE_MAX_SETBACKS) {
        finish(world, entity, TW_NO_WAY, "the body is stuck");
    } else {
        if (order == TW_PILOT_DONE && fell_short)
            r->nearest = tw_distance_squared(r->course.end, r->errand.goal);
        r->has_course = false;
        steer(world, entity, (tw_point){0});
        reconsider(world, chart, entity);
    }
}

static void follow(tw_world *world, tw_chart *chart, tw_entity *entity) {
    route *r = entity->route;
    tw_body *body = &entity->body;
    const tw_hindrance *hindrance = &body->hindrance;
    if (is_stuck(world, r, body)) {
        finish(world, entity, TW_NO_WAY, "the body is stuck");
    } else if (!r->has_course) {
        steer(world, entity, (tw_point){0});
    } else if (hindrance->stun_ticks || hindrance->push_ticks || hindrance->slow_percent == 100) {
        r->setbacks = 0;
    } else {
        tw_pilot_order order = tw_pilot_steer(&r->pilot, &r->course, chart, body);
        if (order == TW_PILOT_DONE || order == TW_PILOT_LOST) {
            leave_course(world, chart, entity, order);
            return;
        }
        steer(world, entity, r->pilot.heading);
        if (order == TW_PILOT_STEERS) return;
        r->was_placed = true;
        tw_pilot_place(&r->pilot, &world->physics, body);
        tw_entity_disturb(world, entity);
    }
}

static void build_ahead(tw_world *world, uint32_t sectors) {
    tw_point size = tw_prefab_of_players(world).size;
    while (sectors && tw_finder_prepare(finder_of(world), size)) sectors--;
}

void tw_routes_prepare(tw_world *world) {
    if (world->physics.gait == TW_GAIT_SIDE) return;
    /* A server may restore many instances, most of which never search far. */
    bool is_worth_it = !world->config.is_instance && tw_finder_is_worth_preparing(world->map);
    if (is_worth_it || world->config.commanders) tw_marches_prepare(world);
    if (is_worth_it) build_ahead(world, UINT32_MAX);
}

void tw_routes_unprepare(tw_world *world) {
    tw_rect whole = tw_grid_extent(&world->map->grid, world->map->cells);
    if (world->routes && world->routes->finder) tw_finder_forget(world->routes->finder, whole);
    tw_marches_unprepare(world, whole);
}

void tw_routes_step(tw_world *world) {
    if (world->physics.gait != TW_GAIT_SIDE && tw_route_budget_warm(world))
        build_ahead(world, TW_PREPARED_SECTORS_PER_TICK);
    routes *all = world->routes;
    if (!all) return;
    tw_chart chart = tw_routes_chart(world);
    size_t kept = 0;
    TW_EACH (each, &all->travellers) {
        tw_entity *entity = &world->entities.items[each->index];
        if (entity->id != each->id || !is_under_way(entity)) continue;
        all->travellers.items[kept++] = *each;
        review(world, chart_for(world, &chart, entity), entity);
        if (is_under_way(entity) && entity->route->wants_plan) ask(world, entity);
    }
    all->travellers.count = kept;
    all->change_count = 0;
    serve(world, &chart);
    TW_EACH (each, &all->travellers) {
        tw_entity *entity = &world->entities.items[each->index];
        if (is_under_way(entity)) follow(world, chart_for(world, &chart, entity), entity);
    }
}

static bool is_anyone_under_way(const tw_world *world) {
    TW_EACH (each, &world->routes->travellers)
        if (is_under_way(&world->entities.items[each->index])) return true;
    return false;
}

/* It must be no part of the state whether a call that only reads has had the routes made. */
static void note_change(tw_world *world, tw_rect box) {
    routes *all = world->routes;
    if (all->finder) tw_finder_forget(all->finder, box);
    tw_detours_forget(&all->detours, box);
    if (tw_rect_area(tw_grid_cells_touching(&world->map->grid, box)) > TW_FINDER_SMALL_CELLS)
        all->budget.warming_ticks = 0;
    if (!is_anyone_under_way(world)) return;
    if (all->change_count == TW_ROUTES_MAX_CHANGES)
        box = tw_rect_union(box, all->changes[--all->change_count]);
    all->changes[all->change_count++] = box;
}

void tw_routes_note_change(tw_world *world, tw_rect box) {
    tw_marches_note_change(world, box);
    if (world->routes && !tw_rect_is_empty(box)) note_change(world, box);
}

void tw_routes_note_costs(tw_world *world, tw_rect box) {
    tw_marches_note_costs(world, box);
    if (world->routes && tw_finder_has_costs(finder_of(world))) note_change(world, box);
}

void tw_routes_note_new_map(tw_world *world) {
    routes *all = world->routes;
    if (!all) return;
    tw_finder_destroy(all->finder);
    all->finder = NULL;
    all->budget.warming_ticks = 0;
    tw_detours_clear(&all->detours);
    TW_EACH (each, &all->travellers) {
        const tw_entity *entity = &world->entities.items[each->index];
        /* Whether one that has failed is still listed is no part of the state. */
        if (!is_under_way(entity)) continue;
        entity->route->has_course = false;
        entity->route->is_fresh = true;
    }
}

void tw_routes_clear(tw_world *world) {
    routes *all = world->routes;
    if (!all) return;
    TW_EACH (entity, &world->entities) discard(entity);
    tw_finder_destroy(all->finder);
    tw_detours_clear(&all->detours);
    tw_table_clear(&all->call_rounds);
    tw_vec_clear(&all->travellers);
    tw_vec_clear(&all->requests);
    tw_table_clear(&all->budget.spent);
    free(all);
    world->routes = NULL;
}
