#include "world/monsters/mind.h"

#include "world/combat/combat.h"
#include "world/monsters/senses.h"
#include "world/route.h"

/* In milliseconds. */
enum {
    BUSY_THOUGHT_MS = 200,
    IDLE_THOUGHT_MS = 500,
    PATIENCE_MS = 3000, /* Without a step forward or a blow struck. */
    SHUN_MS = 5000,
    LONGEST_STROLL_MS = 4000,
};

enum { NEAR_ENOUGH = TW_TILE_UNITS / 2, STROLL_TRIES = 3, MAX_SETBACKS = 3 };

static uint32_t ticks_in(const tw_world *world, uint32_t ms) {
    return TW_MAX((ms * world->config.tick_rate + 500) / 1000, 1);
}

static bool can_walk(const tw_entity *entity) {
    return !(entity->status & TW_STATUS_FIXED) && entity->body.speed > 0;
}

static void stand(tw_world *world, tw_entity *entity) {
    tw_route_cancel(world, entity);
    entity->monster->strolling = false;
    if (!tw_point_is_zero(entity->body.heading)) tw_entity_steer(world, entity, (tw_point){0});
}

static void note_progress(const tw_world *world, const tw_entity *entity) {
    entity->monster->mark = entity->body.position;
    entity->monster->mark_tick = world->tick;
}

/* Side view has no paths. It slows so as not to have passed `x` by its next thought. */
static void walk_the_ledge(tw_world *world, tw_entity *entity, int32_t x) {
    uint32_t ticks = ticks_in(world, BUSY_THOUGHT_MS);
    int64_t pace = ((int64_t)x - entity->body.position.x) * TW_HEADING_FULL /
                   ((int64_t)entity->body.speed * ticks);
    tw_point heading = {(int32_t)TW_CLAMP(pace, -TW_HEADING_FULL, TW_HEADING_FULL), 0};
    bool clear = tw_senses_room_to_walk(world, entity, heading, ticks, INT32_MAX) == ticks;
    tw_entity_steer(world, entity, clear ? heading : (tw_point){0});
}

/* Keeps the monster on its way. False if there is none, or something is holding it up. */
static bool make_for(tw_world *world, tw_entity *entity, tw_point goal, int32_t within) {
    tw_monster *monster = entity->monster;
    uint32_t patience = ticks_in(world, PATIENCE_MS);
    int32_t headway = (int32_t)TW_MIN((int64_t)entity->body.speed * patience / 4, TW_TILE_UNITS);
    if (!tw_point_is_within(entity->body.position, monster->mark, headway))
        note_progress(world, entity);
    if (!can_walk(entity) || world->tick > monster->mark_tick + patience ||
        tw_route_state_of(entity) == TW_ROUTE_NO_WAY)
        return false;
    if (world->physics.gait == TW_GAIT_SIDE)
        walk_the_ledge(world, entity, goal.x);
    else
        tw_route_start(world, entity,
                       (tw_errand){.goal = goal, .within = within, .fleeting = true});
    return true;
}

static void set_mood(tw_world *world, tw_entity *entity, tw_mood mood) {
    tw_monster *monster = entity->monster;
    world->monsters->counts.fighting -= monster->mood == TW_MOOD_FIGHTING;
    world->monsters->counts.fighting += mood == TW_MOOD_FIGHTING;
    monster->mood = mood;
    monster->foes.count = monster->setbacks = 0;
    stand(world, entity);
    note_progress(world, entity);
}

void tw_mind_hate(tw_world *world, tw_entity *entity, tw_entity_id foe, int64_t threat) {
    tw_monster *monster = entity->monster;
    if (monster->mood == TW_MOOD_MARCHING) monster->post = entity->body.position;
    if (monster->mood != TW_MOOD_FIGHTING) set_mood(world, entity, TW_MOOD_FIGHTING);
    tw_foes_add(&monster->foes, foe, threat);
}

void tw_mind_give_up(tw_world *world, tw_entity *entity) {
    if (entity->monster->mood == TW_MOOD_MARCHING) entity->monster->post = entity->body.position;
    set_mood(world, entity, TW_MOOD_RETURNING);
}

void tw_mind_be_at_ease(tw_world *world, tw_entity *entity) {
    tw_monster *monster = entity->monster;
    set_mood(world, entity, monster->on_march ? TW_MOOD_MARCHING : TW_MOOD_IDLE);
    monster->post = monster->home;
}

static bool look_for_a_fight(tw_world *world, tw_entity *entity) {
    const tw_entity *prey = tw_senses_look(world, entity);
    if (prey) tw_mind_hate(world, entity, prey->id, 0);
    return prey != NULL;
}

/* Strikes, waits to, or closes in. False if this foe is not to be had. */
static bool press(tw_world *world, tw_entity *entity, tw_entity *foe) {
    int32_t reach = 0;
    tw_point goal = foe->body.position;
    tw_outcome outcome = tw_combat_attack(world, entity, foe, &reach);
    world->monsters->counts.attacks += outcome == TW_DONE;
    if (outcome == TW_DONE || outcome == TW_COOLING_DOWN) {
        stand(world, entity);
        note_progress(world, entity);
        entity->monster->setbacks = 0;
        return true;
    }
    if (outcome == TW_OUT_OF_SIGHT) return make_for(world, entity, goal, NEAR_ENOUGH);
    /* It goes a little nearer than it must, as its foe may be backing away. */
    return outcome == TW_OUT_OF_RANGE && make_for(world, entity, goal, reach - reach / 8);
}

static void fight(tw_world *world, tw_entity *entity) {
    tw_monster *monster = entity->monster;
    /* A foe must be within the leash, but the way to one may lead a little outside it. */
    int32_t leash = monster->temper.leash;
    bool tethered = tw_point_is_within(entity->body.position, monster->post, leash + leash / 4);
    for (bool looked = false; tethered;) {
        if (!monster->foes.count) {
            if (looked || !look_for_a_fight(world, entity)) break;
            looked = true;
        }
        tw_entity *foe = tw_entity_get(world, monster->foes.items[0].id);
        if (tw_senses_is_fair_game(world, entity, foe)) {
            if (press(world, entity, foe)) return;
            if (!monster->foes.count) return; /* It has been killed by its own blow. */
            monster->shunned = foe->id;
            monster->shun_tick = world->tick + ticks_in(world, SHUN_MS);
            /* Foes out of its reach could otherwise take turns to hold it, and wear it down. */
            if (++monster->setbacks == MAX_SETBACKS) break;
            stand(world, entity);
            note_progress(world, entity);
        }
        tw_foes_drop_first(&monster->foes);
    }
    tw_mind_give_up(world, entity);
}

static bool is_at(const tw_world *world, const tw_entity *entity, tw_point place) {
    const tw_grid *grid = &world->map->grid;
    if (world->physics.gait == TW_GAIT_SIDE) place.y = entity->body.position.y;
    return tw_point_is_within(entity->body.position, place, NEAR_ENOUGH) ||
           (world->physics.gait == TW_GAIT_CELLS &&
            tw_point_equal(tw_grid_cell_at(grid, entity->body.position),
                           tw_grid_cell_at(grid, place)));
}

/* All the way back it is whole and deaf to blows, so nothing is gained by tempting it out. */
static void go_back(tw_world *world, tw_entity *entity) {
    tw_monster *monster = entity->monster;
    if (entity->health < entity->max_health) tw_combat_restore(world, entity);
    if (!is_at(world, entity, monster->post)) {
        if (make_for(world, entity, monster->post, NEAR_ENOUGH)) return;
        tw_point home = monster->home;
        bool on_march = monster->on_march;
        tw_error walled_up;
        if (tw_entity_teleport(world, entity, monster->post, &walled_up) != TW_OK)
            monster->home = entity->body.position;
        monster->on_march = on_march;
        if (on_march) monster->home = home;
        tw_unsaved_note_motion(world, entity);
    }
    tw_mind_be_at_ease(world, entity);
}

static void march(tw_world *world, tw_entity *entity) {
    tw_monster *monster = entity->monster;
    monster->post = entity->body.position;
    if (look_for_a_fight(world, entity)) return;
    if (is_at(world, entity, monster->home)) {
        monster->on_march = false;
        tw_unsaved_note_change(world, entity);
        tw_mind_be_at_ease(world, entity);
    } else if (!make_for(world, entity, monster->home, NEAR_ENOUGH)) {
        /* It stands its ground, and tries again later, when a gate may have fallen. */
        if (world->tick > monster->mark_tick + ticks_in(world, PATIENCE_MS))
            tw_mind_be_at_ease(world, entity);
    }
}

/* Straight and at full speed, which is what clients can be told in two bytes. */
static uint32_t start_stroll(tw_world *world, tw_entity *entity, tw_random *chance) {
    static const tw_point courses[] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                       {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    uint32_t choices = world->physics.gait == TW_GAIT_SIDE ? 2 : TW_COUNT(courses);
    uint32_t longest = ticks_in(world, LONGEST_STROLL_MS);
    for (int i = 0; i < STROLL_TRIES; i++) {
        tw_point heading =
            tw_point_scale(courses[tw_random_below(chance, choices)], TW_HEADING_FULL);
        uint32_t wanted = longest - tw_random_below(chance, longest - longest / 4);
        uint32_t ticks =
            tw_senses_room_to_walk(world, entity, heading, wanted, entity->monster->temper.wander);
        if (ticks == 0) continue;
        tw_entity_steer(world, entity, heading);
        return ticks;
    }
    return 0;
}

static void turn(tw_world *world, tw_entity *entity) {
    tw_monster *monster = entity->monster;
    tw_random chance = tw_monster_chance(world, entity->id);
    uint32_t pause = tw_random_below(&chance, 2 * monster->temper.pause_ticks + 1);
    uint32_t stroll = monster->strolling && pause ? 0 : start_stroll(world, entity, &chance);
    if (!stroll) stand(world, entity);
    monster->strolling = stroll > 0;
    monster->turn_tick =
        world->tick + (stroll ? stroll : TW_MAX(pause, ticks_in(world, IDLE_THOUGHT_MS)));
}

static uint64_t idle(tw_world *world, tw_entity *entity) {
    tw_monster *monster = entity->monster;
    tw_point position = entity->body.position;
    uint64_t wait = ticks_in(world, IDLE_THOUGHT_MS);
    tw_route_state route = tw_route_state_of(entity);
    if (route == TW_ROUTE_WAITING || route == TW_ROUTE_WALKING) {
        /* The rules are walking it somewhere, and it will stay where that ends. */
        monster->home = monster->post = position;
        monster->strolling = false;
        tw_unsaved_note_motion(world, entity);
        return 1;
    }
    /* It may have been spawned in the air, and could not climb back. */
    if (world->physics.gait == TW_GAIT_SIDE) {
        if (monster->home.y != position.y) tw_unsaved_note_motion(world, entity);
        monster->home.y = monster->post.y = position.y;
    }
    if (!tw_watch_covers(&world->monsters->watch, world, position)) {
        stand(world, entity);
        return entity->awake ? wait : 0; /* A body that still moves may yet come into view. */
    }
    if (look_for_a_fight(world, entity)) return 1;
    if (!can_walk(entity)) return wait;
    if (!tw_point_is_within(position, monster->home, monster->temper.wander + 2 * TW_TILE_UNITS)) {
        tw_mind_give_up(world, entity); /* Something has pushed it away. */
        return 1;
    }
    if (!monster->temper.wander) return wait;
    if (world->tick >= monster->turn_tick) turn(world, entity);
    return TW_MIN(wait, monster->turn_tick - world->tick);
}

uint64_t tw_mind_think(tw_world *world, tw_entity *entity) {
    tw_monster *monster = entity->monster;
    if (world->tick < monster->first_tick) return monster->first_tick - world->tick;
    if (entity->status & TW_STATUS_DEAD)
        return tw_watch_covers(&world->monsters->watch, world, entity->body.position)
                   ? ticks_in(world, IDLE_THOUGHT_MS)
                   : 0;
    if (entity->status & TW_STATUS_STUNNED) {
        note_progress(world, entity);
    } else if (monster->mood == TW_MOOD_IDLE) {
        return idle(world, entity);
    } else if (monster->mood == TW_MOOD_MARCHING) {
        march(world, entity);
    } else {
        if (monster->mood == TW_MOOD_FIGHTING) fight(world, entity);
        if (monster->mood == TW_MOOD_RETURNING) go_back(world, entity);
    }
    return ticks_in(world, BUSY_THOUGHT_MS);
}
