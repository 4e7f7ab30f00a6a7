#include "world/combat/strike.h"

#include "world/combat/health.h"
#include "world/combat/sight.h"
#include "world/combat/trail.h"
#include "world/fog/fog.h"
#include "world/terrain.h"

/* After this many refusals a strike gives up, so that rules which forbid all fighting are not asked
 * about everyone in a crowd. */
enum { MAX_REFUSALS = 32 };

enum { RAY_WORK = 8, HIT_WORK = 32 }; /* Where looking at a body is 1. */

bool tw_strike_suits(const tw_strike *strike, const tw_entity *target) {
    if (strike->audience != TW_EVERYONE && target->audience != strike->audience) return false;
    if (target == strike->actor) return strike->ability->hits & TW_HITS_SELF;
    return strike->ability->hits >> tw_relation_between(strike->world, strike->actor, target) & 1;
}

bool tw_strike_knows(const tw_strike *strike, const tw_entity *target) {
    if (target->withdrawn || !tw_entity_sees(strike->actor, target)) return false;
    if (!strike->world->config.fog) return true;
    tw_audience side = tw_entity_side(strike->actor);
    return side == TW_NOBODY || tw_fog_sees_entity(strike->world, side, target);
}

bool tw_strike_can_touch(const tw_strike *strike, const tw_entity *target) {
    return tw_fighter_is_standing(target) && tw_strike_knows(strike, target) &&
           tw_strike_suits(strike, target) &&
           !(tw_ability_is_harmful(strike->ability) &&
             tw_fighter_is_invulnerable(strike->world, target));
}

static tw_verdict ask(const tw_strike *strike, tw_hook hook, const tw_entity *target) {
    return tw_hooks_ask(&strike->world->hooks,
                        (tw_happening){hook, target->id, strike->actor->id, strike->actor->owner,
                                       strike->ability->damage, strike->ability->head.text});
}

tw_verdict tw_strike_ask(const tw_strike *strike, const tw_entity *target) {
    if (!tw_ability_is_harmful(strike->ability)) return (tw_verdict){0};
    return ask(strike, TW_CAN_ATTACK, target);
}

/* What the actor may not know of is free, so that it delays no action. */
static void charge(const tw_strike *strike, const tw_entity *entity, uint32_t work) {
    if (entity->audience == TW_EVERYONE && tw_strike_knows(strike, entity))
        strike->world->combat->work += work;
}

/* The candidates are a heap: of the hundreds in a crowd, only the first few are ever wanted. */

static bool precedes(tw_ranked_entity a, tw_ranked_entity b) {
    return a.rank != b.rank ? a.rank < b.rank : a.entity->id < b.entity->id;
}

static void sink(tw_ranked_entity *heap, size_t count, size_t place) {
    tw_ranked_entity sinking = heap[place];
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], sinking)) break;
        heap[place] = heap[child];
    }
    heap[place] = sinking;
}

typedef struct {
    const tw_strike *strike;
    tw_ranking *ranking;
    const void *context;
} search;

static bool consider(const tw_entity *entity, void *context) {
    const search *by = context;
    uint64_t rank;
    charge(by->strike, entity, 1);
    if (tw_fighter_is_standing(entity) && by->ranking(by->strike, entity, by->context, &rank))
        tw_vec_push(&by->strike->world->combat->candidates,
                    (tw_ranked_entity){rank, (tw_entity *)entity});
    return false;
}

static void list_candidates(const tw_strike *strike, tw_rect box, tw_ranking *ranking,
                            const void *context) {
    tw_combat *combat = strike->world->combat;
    combat->candidates.count = 0;
    tw_found none = {0};
    tw_space_search(strike->world, box, consider, &(search){strike, ranking, context}, &none);
    for (size_t place = combat->candidates.count / 2; place--;)
        sink(combat->candidates.items, combat->candidates.count, place);
}

static tw_entity *take_candidate(tw_combat *combat) {
    if (!combat->candidates.count) return NULL;
    tw_ranked_entity *heap = combat->candidates.items;
    tw_entity *first = heap[0].entity;
    heap[0] = tw_vec_pop(&combat->candidates);
    sink(heap, combat->candidates.count, 0);
    return first;
}

typedef struct {
    uint32_t targets, refusals; /* Left. */
} allowance;

static bool is_spent(allowance left) {
    return !left.targets || !left.refusals;
}

static bool admit(const tw_strike *strike, tw_point from, const tw_entity *entity,
                  allowance *left) {
    tw_point mark;
    if (is_spent(*left) || !tw_strike_can_touch(strike, entity)) return false;
    charge(strike, entity, RAY_WORK);
    if (!tw_sight_mark(strike->world, from, entity,
                       tw_trail_box(strike->world, entity, strike->tick), &mark))
        return false;
    bool refused = tw_strike_ask(strike, entity).refused;
    --*(refused ? &left->refusals : &left->targets);
    return !refused;
}

tw_entity *tw_strike_first(const tw_strike *strike, tw_rect box, tw_point from, tw_ranking *ranking,
                           const void *context) {
    list_candidates(strike, box, ranking, context);
    allowance left = {1, MAX_REFUSALS};
    for (tw_entity *entity; left.refusals && (entity = take_candidate(strike->world->combat));)
        if (admit(strike, from, entity, &left)) return entity;
    return NULL;
}

static bool rank_in_sweep(const tw_strike *strike, const tw_entity *entity, const void *context,
                          uint64_t *rank) {
    const tw_sweep *sweep = context;
    tw_rect box = tw_trail_box(strike->world, entity, strike->tick);
    tw_point way = tw_point_subtract(tw_rect_nearest(box, sweep->centre), sweep->centre);
    if (!tw_point_is_within(way, (tw_point){0}, sweep->reach) ||
        (int64_t)way.x * sweep->facing.x + (int64_t)way.y * sweep->facing.y < 0)
        return false;
    *rank = tw_distance_squared(tw_rect_nearest(box, sweep->focus), sweep->focus);
    return entity != sweep->first && tw_strike_suits(strike, entity);
}

/* Adds to `chosen`, and returns how many it then has. In a strike that everyone sees, the hidden
 * have an allowance of their own: if they took another's place, that would give them away. */
static size_t choose(const tw_strike *strike, const tw_sweep *sweep, tw_entity **chosen) {
    size_t count = sweep->first != NULL;
    uint32_t most = strike->ability->max_targets - (uint32_t)count;
    chosen[0] = sweep->first;
    if (!most) return count;
    int32_t reach = sweep->reach + tw_trail_slack(strike->world, strike->tick);
    list_candidates(strike, tw_rect_grow(tw_rect_at(sweep->centre), reach), rank_in_sweep, sweep);
    tw_combat *combat = strike->world->combat;
    allowance open = {most, MAX_REFUSALS}, hidden = {0, MAX_REFUSALS};
    TW_EACH (candidate, &combat->candidates)
        hidden.targets += candidate->entity->audience != strike->audience && hidden.targets < most;
    for (tw_entity *entity;
         !(is_spent(open) && is_spent(hidden)) && (entity = take_candidate(combat));)
        if (admit(strike, sweep->from, entity,
                  entity->audience == strike->audience ? &open : &hidden))
            chosen[count++] = entity;
    return count;
}

void tw_strike_sweep(tw_strike *strike, const tw_sweep *sweep) {
    /* All are chosen before any is hit, so a gate shields those behind it from the blow that breaks
     * it. */
    tw_entity *chosen[2 * TW_ABILITY_MAX_TARGETS];
    size_t count = choose(strike, sweep, chosen);
    for (size_t i = 0; i < count; i++) {
        tw_point there = tw_trail_position(strike->world, chosen[i], strike->tick);
        bool dead_centre = tw_point_equal(there, sweep->from);
        tw_strike_hit(
            strike, chosen[i],
            tw_point_subtract(there, dead_centre ? strike->actor->body.position : sweep->from));
    }
}

void tw_strike_burst(tw_strike *strike, tw_point at, tw_entity *first) {
    int32_t radius = strike->ability->radius;
    tw_strike_sweep(strike, &(tw_sweep){at, at, radius, .focus = at, .first = first});
    tw_strike_terrain(strike, at, radius);
}

void tw_strike_hit(tw_strike *strike, tw_entity *target, tw_point away) {
    const tw_ability *ability = strike->ability;
    charge(strike, target, HIT_WORK);
    strike->hits++;
    if (ability->damage) {
        tw_verdict verdict = ask(strike, TW_ADJUST_DAMAGE, target);
        int32_t amount = verdict.refused ? 0 : (int32_t)TW_CLAMP(verdict.amount, 0, INT32_MAX);
        strike->damage +=
            tw_health_damage(strike->world, target, amount, strike->actor, ability->head.text);
    }
    if (ability->healing) tw_health_heal(strike->world, target, ability->healing);
    tw_health_hinder(strike->world, target, &ability->effects, away);
}

void tw_strike_terrain(tw_strike *strike, tw_point at, int32_t radius) {
    int32_t amount = strike->ability->terrain_damage;
    if (amount && strike->audience == TW_EVERYONE)
        strike->hits += tw_terrain_damage(strike->world, at, radius, amount, strike->actor);
}

void tw_strike_show(const tw_strike *strike, tw_point place, tw_deed deed) {
    deed.ability = strike->ability->head.number;
    deed.actor = strike->actor->id;
    if (strike->audience != TW_NOBODY) tw_post_deed(strike->world, place, strike->audience, &deed);
}
