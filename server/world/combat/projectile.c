#include "world/combat/projectile.h"

#include "world/combat/sight.h"
#include "world/combat/trail.h"

enum {
    WHOLE_WAY = 1 << 20,
    LAUNCH_WORK = 256, /* A flight cannot be put off, so it is paid for beforehand. */
};

tw_point tw_projectile_launch(const tw_strike *strike, tw_point from, tw_point aim,
                              const tw_entity *target) {
    const tw_ability *ability = strike->ability;
    tw_point way = tw_point_subtract(aim, from);
    /* The range was measured to the target's edge, and the aim is at its middle. */
    int32_t reach = target ? tw_max(ability->range, tw_point_length(way)) : ability->range;
    bool fixed = target && target->status & TW_STATUS_FIXED;
    bool homing = target && ability->homing && !fixed;
    /* A longer line would round differently, and could graze the wall beside a gate. */
    bool stops_at_aim =
        homing || fixed || (ability->radius && tw_point_is_within(aim, from, reach));
    tw_projectile projectile = {
        .ability = ability->head.name,
        .actor = strike->actor->id,
        .at = from,
        .end = stops_at_aim ? aim : tw_point_add(from, tw_point_resize(way, reach)),
        .reach = 2 * reach, /* Enough to run down a target that flees at half its speed. */
        .audience = strike->audience};
    if (homing) {
        projectile.target = target->id;
        projectile.offset =
            tw_point_subtract(aim, tw_trail_position(strike->world, target, strike->tick));
    }
    if (target && tw_ability_is_harmful(ability)) {
        tw_fighter_note_fight(strike->world, strike->actor);
        tw_fighter_note_fight(strike->world, target);
    }
    strike->world->combat->work += LAUNCH_WORK;
    tw_vec_push(&strike->world->combat->projectiles, projectile);
    return projectile.end;
}

/* Narrows [*first, *last] to the part of a line that lies from `low` to `high` on one axis. */
static bool clip(int64_t from, int64_t to, int64_t low, int64_t high, int64_t *first,
                 int64_t *last) {
    if (TW_MAX(from, to) < low || TW_MIN(from, to) > high) return false;
    if (from == to) return true;
    int64_t one = (low - from) * WHOLE_WAY / (to - from),
            other = (high - from) * WHOLE_WAY / (to - from);
    *first = TW_MAX(*first, TW_MIN(one, other));
    *last = TW_MIN(*last, TW_MAX(one, other));
    return *first <= *last;
}

/* Whether the line meets the box, and after how much of WHOLE_WAY. */
static bool meets(tw_point from, tw_point to, tw_rect box, uint64_t *entry) {
    int64_t first = 0, last = WHOLE_WAY;
    if (!clip(from.x, to.x, box.left, box.right - 1, &first, &last) ||
        !clip(from.y, to.y, box.top, box.bottom - 1, &first, &last))
        return false;
    *entry = (uint64_t)first;
    return true;
}

/* One tick of a flight. */
typedef struct {
    const tw_projectile *projectile;
    tw_point to;
} hop;

/* Projectiles and bodies take turns to move, and both moves are swept. */
static bool rank_in_hop(const tw_strike *strike, const tw_entity *entity, const void *context,
                        uint64_t *rank) {
    const hop *way = context;
    const tw_world *world = strike->world;
    if (entity == strike->actor || entity->audience != strike->audience) return false;
    tw_point at = way->projectile->at;
    tw_rect box = tw_sight_outline(entity, tw_trail_box(world, entity, world->tick));
    if (way->projectile->flown) {
        tw_point walked = tw_point_subtract(entity->body.position,
                                            tw_trail_position(world, entity, world->tick - 2));
        if (meets(tw_point_add(at, walked), at, box, rank)) {
            *rank = 0;
            return tw_strike_suits(strike, entity);
        }
    }
    return meets(at, way->to, box, rank) && tw_strike_suits(strike, entity);
}

/* It flies on to where it last knew of a target that dies, goes out of sight or is teleported. */
static void follow(const tw_strike *strike, tw_projectile *projectile) {
    const tw_world *world = strike->world;
    const tw_entity *target = tw_entity_get(world, projectile->target);
    if (target && tw_fighter_is_standing(target) && target->audience == projectile->audience &&
        tw_strike_knows(strike, target) &&
        !(projectile->flown &&
          (target->jumped || target->fighter->arrived_tick + 1 >= world->tick)))
        projectile->end = tw_point_add(target->body.position, projectile->offset);
    else
        projectile->target = 0;
}

static void land(tw_strike *strike, const hop *last, tw_entity *target) {
    tw_point from = last->projectile->at, way = tw_point_subtract(last->to, from), at = last->to;
    uint64_t entry = 0;
    if (target && rank_in_hop(strike, target, last, &entry))
        at = (tw_point){from.x + (int32_t)(way.x * (int64_t)entry / WHOLE_WAY),
                        from.y + (int32_t)(way.y * (int64_t)entry / WHOLE_WAY)};
    tw_strike_show(strike, at, (tw_deed){TW_DEED_IMPACT, .at = at});
    if (strike->ability->radius)
        tw_strike_burst(strike, at, target);
    else if (target)
        tw_strike_hit(strike, target, way);
    else
        tw_strike_terrain(strike, at, 0);
}

/* Returns whether it is still in the air. */
static bool fly(tw_world *world, tw_projectile *projectile) {
    tw_strike strike = {world, tw_entity_get(world, projectile->actor),
                        tw_catalog_get(&world->catalog, TW_ABILITIES, projectile->ability),
                        projectile->audience, world->tick};
    if (!strike.ability || strike.ability->kind != TW_PROJECTILE) return false;
    if (!strike.actor) { /* Whom it would hit can no longer be told. */
        if (projectile->audience != TW_NOBODY)
            tw_post_deed(world, projectile->at, projectile->audience,
                         &(tw_deed){TW_DEED_IMPACT, strike.ability->head.number, projectile->actor,
                                    projectile->at});
        return false;
    }
    if (projectile->target) follow(&strike, projectile);

    tw_point at = projectile->at, rest = tw_point_subtract(projectile->end, at);
    int32_t length = tw_min(strike.ability->speed, projectile->reach);
    bool arrives = tw_point_length(rest) <= length;
    hop next = {projectile, tw_point_add(at, arrives ? rest : tw_point_resize(rest, length))};
    bool clear = tw_sight_line(world, at, next.to, &next.to);
    int32_t slack = TW_BIT_UNITS + (projectile->flown ? tw_trail_slack(world, world->tick - 2) : 0);
    tw_rect box = tw_rect_grow(tw_rect_union(tw_rect_at(at), tw_rect_at(next.to)), slack);
    tw_entity *target = tw_strike_first(&strike, box, at, rank_in_hop, &next);
    if (target || !clear || arrives || length == projectile->reach) {
        land(&strike, &next, target);
        return false;
    }
    projectile->at = next.to;
    projectile->reach -= length;
    projectile->flown = true;
    return true;
}

void tw_projectile_step(tw_world *world) {
    tw_combat *combat = world->combat;
    size_t kept = 0;
    TW_EACH (projectile, &combat->projectiles)
        if (fly(world, projectile)) combat->projectiles.items[kept++] = *projectile;
    combat->projectiles.count = kept;
}
