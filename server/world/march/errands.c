/* Sending an entity on the march, and changing where it goes. */
#include "world/contact/contact.h"
#include "world/edit.h"
#include "world/march/roads.h"
#include "world/units.h"

#include <math.h>
#include <stdio.h>

/* Where and when a new way can start. */
typedef struct {
    tw_point cell;
    uint64_t beat;
} outset;

/* Starts the scratch steps, with the one that the entity has begun by `beat`, if any. */
static outset begin_steps(tw_world *world, const tw_entity *entity, uint64_t beat) {
    tw_march_steps *steps = &tw_marches_of(world)->steps;
    steps->count = 0;
    const tw_map *map = world->map;
    if (!entity->march)
        return (outset){
            tw_rect_nearest(map->cells, tw_grid_cell_at(&map->grid, entity->body.position)), beat};
    uint64_t sure = TW_MIN(beat, entity->march->doubt);
    tw_march_step step = tw_march_step_at(entity, sure);
    if (step.start >= sure || tw_point_equal(step.from, step.to)) return (outset){step.from, beat};
    if (step.end <= beat) return (outset){step.to, beat};
    tw_vec_push(steps, step);
    return (outset){step.to, step.end};
}

/* A march that goes nowhere still takes a tick, so that it ends as any other does. */
static void take_way(tw_world *world, tw_entity *entity, outset from, const tw_march_errand *errand,
                     bool falls_short) {
    tw_march_steps *steps = &world->marches->steps;
    if (!steps->count)
        tw_march_steps_add(steps, from.cell, from.cell, from.beat, TW_BEATS_PER_TICK);
    tw_march *march = entity->march ? entity->march : tw_march_create(world, entity);
    march->errand = *errand;
    tw_march_take_steps(world, march, falls_short);
}

static void stop(tw_world *world, tw_entity *entity, uint64_t beat, tw_march_outcome outcome) {
    outset from = begin_steps(world, entity, beat);
    tw_march_errand errand = entity->march->errand;
    errand.goal = from.cell;
    errand.outcome = outcome;
    take_way(world, entity, from, &errand, false);
}

static bool set_out(tw_world *world, tw_entity *entity, uint64_t beat, tw_march_errand errand) {
    outset from = begin_steps(world, entity, beat);
    if (!entity->march) errand.home = from.cell;
    tw_path_outcome found = tw_roads_plan(world, from.cell, from.beat, entity->guild, &errand);
    if (found != TW_PATH_NONE) take_way(world, entity, from, &errand, found == TW_PATH_TOO_FAR);
    return found != TW_PATH_NONE;
}

void tw_march_reroute(tw_world *world, tw_march *march, uint64_t beat) {
    tw_entity *entity = tw_marcher(world, march);
    if (!set_out(world, entity, beat, march->errand)) stop(world, entity, beat, TW_MARCH_BLOCKED);
}

static tw_status send(tw_world *world, tw_entity *entity, tw_march_errand errand, tw_error *err) {
    if (set_out(world, entity, tw_beat_of(world->tick), errand)) return TW_OK;
    return tw_fail(err, TW_ERR_BLOCKED, "there is no way to cell %d,%d", errand.goal.x,
                   errand.goal.y);
}

static uint32_t scale_speed(double speed) {
    return (uint32_t)lround(TW_CLAMP(speed, TW_MARCH_MIN_SPEED, TW_MARCH_MAX_SPEED) *
                            TW_MARCH_SPEED_SCALE);
}

/* NULL if it can. */
static const char *why_it_cannot(const tw_entity *entity, const tw_march_order *order) {
    if (entity->avatar) return "it is a player";
    if (entity->status & TW_STATUS_FIXED) return "it is fixed";
    if (entity->status & TW_STATUS_DEAD) return "it is dead";
    if (entity->monster) return "it is a monster, with a mind of its own";
    if (tw_contact_kind(entity) != TW_COLLIDER_NONE) return "it has a collider";
    return entity->march || entity->body.speed || order->speed > 0 ? NULL : "it has no speed";
}

static tw_status find_goal(const tw_world *world, const tw_march_order *order, tw_point *goal,
                           tw_error *err) {
    const tw_map *map = world->map;
    *goal = order->cell;
    if (order->target) {
        tw_entity *target;
        TW_TRY(tw_entity_find(world, order->target, &target, err));
        if (target->withdrawn && !target->march)
            return tw_fail(err, TW_ERR_ARGUMENT, "the target is a commander, who is nowhere");
        *goal = tw_rect_nearest(map->cells,
                                tw_grid_cell_at(&map->grid, tw_march_position(world, target)));
    }
    return tw_edit_check_cells(
        world, tw_rect_at(tw_rect_nearest(tw_rect_grow(map->cells, 1), *goal)), err);
}

tw_status tw_march_start(tw_world *world, tw_entity *entity, const tw_march_order *order,
                         tw_error *err) {
    const char *reason = why_it_cannot(entity, order),
               *purpose = order->purpose ? order->purpose : "";
    if (reason) return tw_fail(err, TW_ERR_ARGUMENT, "that entity cannot march: %s", reason);
    if (strlen(purpose) > TW_MARCH_MAX_PURPOSE_BYTES)
        return tw_fail(err, TW_ERR_ARGUMENT, "a purpose may have at most %d bytes",
                       TW_MARCH_MAX_PURPOSE_BYTES);
    tw_march_errand errand = {.target = order->target, .outcome = TW_MARCH_ARRIVED};
    TW_TRY(find_goal(world, order, &errand.goal, err));
    snprintf(errand.purpose, sizeof errand.purpose, "%s", purpose);
    if (entity->march) errand.home = entity->march->errand.home;
    if (order->speed > 0)
        errand.speed = scale_speed(order->speed);
    else if (entity->march)
        errand.speed = entity->march->errand.speed;
    else if (entity->march_speed)
        errand.speed = entity->march_speed;
    else
        errand.speed = scale_speed(tw_units_to_tiles(
            &world->map->grid, (double)entity->body.speed * world->config.tick_rate));
    return send(world, entity, errand, err);
}

static tw_status check_marching(const tw_entity *entity, tw_error *err) {
    return entity->march ? TW_OK : tw_fail(err, TW_ERR_ARGUMENT, "that entity is not on the march");
}

tw_status tw_march_recall(tw_world *world, tw_entity *entity, tw_error *err) {
    TW_TRY(check_marching(entity, err));
    tw_march_errand errand = entity->march->errand;
    errand.goal = errand.home;
    errand.target = 0;
    errand.outcome = TW_MARCH_RETURNED;
    return send(world, entity, errand, err);
}

tw_status tw_march_halt(tw_world *world, tw_entity *entity, tw_error *err) {
    TW_TRY(check_marching(entity, err));
    stop(world, entity, tw_beat_of(world->tick), TW_MARCH_HALTED);
    return TW_OK;
}

tw_status tw_march_set_speed(tw_world *world, tw_entity *entity, double speed, tw_error *err) {
    TW_TRY(check_marching(entity, err));
    tw_march_errand errand = entity->march->errand;
    errand.speed = scale_speed(speed);
    return send(world, entity, errand, err);
}

bool tw_march_survey(tw_world *world, tw_point from, tw_point to, tw_guild_id guild, double speed,
                     tw_march_extent *out) {
    tw_march_steps *steps = &tw_marches_of(world)->steps;
    steps->count = 0;
    tw_path_outcome found = tw_roads_plan(
        world, from, 0, guild, &(tw_march_errand){.goal = to, .speed = scale_speed(speed)});
    if (found == TW_PATH_NONE) return false;
    *out = (tw_march_extent){(uint32_t)steps->count,
                             steps->count ? steps->items[steps->count - 1].end : 0,
                             found == TW_PATH_FOUND};
    return true;
}
