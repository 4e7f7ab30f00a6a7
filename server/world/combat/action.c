/* The checks that an action must pass, and how each kind of ability then sets out. */
#include "map/projection.h"
#include "world/combat/projectile.h"
#include "world/combat/sight.h"
#include "world/combat/trail.h"
#include "world/quirks.h"

/* An action on its way through the checks. */
typedef struct {
    tw_strike strike;
    tw_entity *target; /* Or NULL. */
    tw_point from, aim;
} attempt;

static bool is_around_actor(const tw_ability *ability) {
    return ability->kind == TW_AREA && !ability->range;
}

static int32_t reach_of(const tw_ability *ability) {
    return is_around_actor(ability) ? ability->radius : ability->range;
}

static bool is_in_range(const tw_entity *actor, const tw_ability *ability, tw_rect box) {
    tw_point centre = actor->body.position;
    return tw_point_is_within(centre, tw_rect_nearest(box, centre), reach_of(ability));
}

static tw_outcome check_actor(const tw_entity *actor) {
    if (actor->status & TW_STATUS_DEAD) return TW_DEAD;
    if (actor->withdrawn) return TW_OUT_OF_RANGE;
    return actor->body.hindrance.stun_ticks ? TW_STUNNED : TW_DONE;
}

static tw_outcome check_target(attempt *try, tw_entity_id id) {
    tw_strike *strike = &try->strike;
    tw_entity *target = try->target = tw_entity_get(strike->world, id);
    if (!target || !tw_strike_knows(strike, target) || !tw_fighter_is_standing(target))
        return TW_NO_TARGET;
    /* To show what is done to a hidden ally would show where it is. */
    if (strike->audience == TW_EVERYONE && (target != strike->actor || !strike->ability->reveals))
        strike->audience = target->audience;
    if (!tw_strike_suits(strike, target)) return TW_WRONG_RELATION;
    tw_rect box = tw_trail_box(strike->world, target,
                               target == strike->actor ? strike->world->tick : strike->tick);
    if (!is_in_range(strike->actor, strike->ability, box)) return TW_OUT_OF_RANGE;
    try->from = tw_sight_origin(strike->world, strike->actor, target->body.position);
    return tw_sight_mark(strike->world, try->from, target, box, &try->aim) ? TW_DONE
                                                                           : TW_OUT_OF_SIGHT;
}

/* A swing or a shot needs only a direction, but an area must be put somewhere. */
static tw_outcome check_aim(attempt *try, tw_point aim) {
    const tw_strike *strike = &try->strike;
    try->aim = tw_rect_nearest(tw_rect_grow(tw_rect_at((tw_point){0}), TW_WORLD_UNITS - 1), aim);
    try->from = tw_sight_origin(strike->world, strike->actor, try->aim);
    if (strike->ability->kind != TW_AREA || is_around_actor(strike->ability)) return TW_DONE;
    if (!tw_point_is_within(strike->actor->body.position, aim, strike->ability->range))
        return TW_OUT_OF_RANGE;
    /* Aimed into a wall, it lands on the face of the first. */
    bool in_wall = !tw_sight_line(strike->world, aim, aim, &try->aim);
    return tw_sight_line(strike->world, try->from, aim, &try->aim) || in_wall ? TW_DONE
                                                                              : TW_OUT_OF_SIGHT;
}

static tw_happening happening_of(const attempt *try, tw_hook hook) {
    const tw_entity *actor = try->strike.actor;
    return (tw_happening){hook, actor->id, try->target ? try->target->id : 0, actor->owner,
                          .name = try->strike.ability->head.text};
}

static tw_verdict ask_rules(const attempt *try) {
    const tw_strike *strike = &try->strike;
    tw_verdict verdict = tw_hooks_ask(&strike->world->hooks, happening_of(try, TW_CAN_ACT));
    if (verdict.refused || !try->target) return verdict;
    if (!tw_strike_can_touch(strike, try->target))
        return (tw_verdict){.refused = true, .reason = "invulnerable"};
    return tw_strike_ask(strike, try->target);
}

static void swing(attempt *try) {
    tw_strike *strike = &try->strike;
    tw_point centre = strike->actor->body.position, way = tw_point_subtract(try->aim, centre);
    int32_t range = strike->ability->range;
    if (!try->target && !tw_point_is_within(centre, try->aim, range))
        try->aim = tw_point_add(centre, tw_point_resize(way, range));
    tw_strike_sweep(strike, &(tw_sweep){try->from, centre, range, way, try->aim, try->target});
    if (try->target || !strike->ability->terrain_damage) return;
    tw_point end;
    tw_sight_line(strike->world, try->from, try->aim, &end);
    tw_strike_terrain(strike, end, 0);
}

static void perform(attempt *try) {
    tw_strike *strike = &try->strike;
    tw_world *world = strike->world;
    const tw_ability *ability = strike->ability;
    tw_fighter_set_ready_tick(world, strike->actor, ability->head.name,
                              world->tick + ability->cooldown_ticks);
    if (ability->reveals) {
        tw_entity_set_status(world, strike->actor, TW_STATUS_HIDDEN, false);
        if (strike->actor->avatar) strike->actor->avatar->quirks &= ~(uint32_t)TW_QUIRK_HIDDEN;
    }
    if (is_around_actor(ability)) try->aim = try->from;

    tw_happening told = happening_of(try, TW_ON_ACTION);
    if (tw_hooks_want(&world->hooks, TW_ON_ACTION)) {
        tw_pixels at = tw_map_to_tiles(world->map, try->aim);
        told.more = json_pack("{s:f, s:f}", "x", at.x, "y", at.y);
    }
    tw_hooks_tell(&world->hooks, told);

    if (ability->kind == TW_MELEE) swing(try);
    if (ability->kind == TW_AREA) tw_strike_burst(strike, try->aim, try->target);
    if (ability->kind == TW_PROJECTILE)
        try->aim = tw_projectile_launch(strike, try->from, try->aim, try->target);
    tw_strike_show(strike, strike->actor->body.position, (tw_deed){TW_DEED_USE, .at = try->aim});
}

static tw_outcome check(attempt *try, const tw_action *action) {
    tw_strike *strike = &try->strike;
    const tw_entity *actor = strike->actor;
    if (!strike->ability || !tw_fighter_knows(actor, action->ability)) return TW_NO_SUCH_ABILITY;
    tw_outcome outcome = check_actor(actor);
    if (outcome != TW_DONE) return outcome;
    if (strike->world->tick < tw_fighter_ready_tick(actor, action->ability)) return TW_COOLING_DOWN;
    strike->audience = strike->ability->reveals ? TW_EVERYONE : actor->audience;
    outcome = action->target ? check_target(try, action->target) : check_aim(try, action->aim);
    if (outcome != TW_DONE) return outcome;
    strike->world->combat->verdict = ask_rules(try);
    return strike->world->combat->verdict.refused ? TW_VETOED : TW_DONE;
}

tw_result tw_combat_act(tw_world *world, tw_entity *actor, const tw_action *action) {
    attempt try = {{world, actor, tw_catalog_get(&world->catalog, TW_ABILITIES, action->ability),
                    .tick = tw_trail_tick(world, action->seen_tick)}};
    tw_outcome outcome = check(&try, action);
    if (outcome == TW_DONE) perform(&try);
    bool explained = outcome == TW_VETOED && *world->combat->verdict.reason;
    return (tw_result){action->sequence,
                       outcome,
                       try.strike.hits,
                       try.strike.damage,
                       TW_MAX(tw_fighter_ready_tick(actor, action->ability), world->tick),
                       explained ? world->combat->verdict.reason : NULL};
}

/* Of the ways in which a monster's abilities fail, the one that it can best do something about. */
static int promise_of(tw_outcome outcome) {
    return outcome == TW_OUT_OF_RANGE || outcome == TW_OUT_OF_SIGHT ? 3
           : outcome == TW_COOLING_DOWN                             ? 2
                                                                    : outcome != TW_NO_SUCH_ABILITY;
}

tw_outcome tw_combat_attack(tw_world *world, tw_entity *actor, tw_entity *target, int32_t *reach) {
    tw_outcome best = TW_NO_SUCH_ABILITY;
    const tw_ability *hope = NULL;
    for (uint32_t i = 0; actor->fighter && i < actor->fighter->traits.ability_count; i++) {
        tw_name name = actor->fighter->traits.abilities[i];
        const tw_ability *ability = tw_catalog_get(&world->catalog, TW_ABILITIES, name);
        if (!ability) continue;
        tw_outcome outcome = TW_WRONG_RELATION;
        if (tw_strike_suits(&(tw_strike){world, actor, ability}, target))
            outcome = tw_combat_act(world, actor, &(tw_action){name, target->id}).outcome;
        bool better = promise_of(outcome) > promise_of(best);
        if (hope && outcome == TW_COOLING_DOWN && best == TW_COOLING_DOWN)
            better =
                tw_fighter_ready_tick(actor, name) < tw_fighter_ready_tick(actor, hope->head.name);
        else if (hope && promise_of(outcome) == promise_of(best))
            better = reach_of(ability) > reach_of(hope);
        if (better || outcome == TW_DONE) best = outcome, hope = ability;
        if (outcome == TW_DONE) break;
    }
    *reach = 0;
    if (!hope) return best;
    *reach = reach_of(hope) + (tw_min(target->body.size.x, target->body.size.y) - 1) / 2;
    bool must_move = best == TW_COOLING_DOWN &&
                     !is_in_range(actor, hope, tw_trail_box(world, target, world->tick));
    return must_move ? TW_OUT_OF_RANGE : best;
}
