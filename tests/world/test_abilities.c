#include "support/fights.h"
#include "support/test.h"
#include "world/combat/health.h"
#include "world/combat/sight.h"
#include "world/combat/trail.h"
#include "world/room.h"

enum { TILE = TW_TILE_UNITS, FULL = TW_HEADING_FULL };

static const char *const yard = "................\n"
                                "................\n"
                                "..#.............\n"
                                "................\n"
                                "................\n";

#define define_hit(world, params) fight_call(world, "ability.define", "'name': 'hit', " params)

static tw_entity *orc(tw_world *world, int32_t x, int32_t y, tw_guild_id guild) {
    return fight_spawn(world, "orc", test_centre(x, y), guild);
}

static void move(tw_world *world, tw_entity *entity, tw_point position) {
    assert_ok(tw_entity_teleport(world, entity, position, &err));
}

static void order(test_seat *seat, const char *ability, const tw_entity *target) {
    tw_client_act(seat->client, &(tw_client_action){ability, .target = target->id}, 0);
}

TEST(test_a_hit_through_a_wall_out_of_range_on_an_ally_or_on_cooldown_does_nothing) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    define_hit(world, "'damage': 10, 'range': 2, 'stun': 0.05");
    test_seat *seat = fight_join(stage, 0, test_centre(1, 2), RED);
    tw_entity *walled = orc(world, 3, 2, BLUE), *far = orc(world, 4, 0, BLUE),
              *ally = orc(world, 1, 3, RED), *near = orc(world, 1, 1, BLUE);
    order(seat, "hit", walled);
    order(seat, "hit", far);
    order(seat, "hit", ally);
    order(seat, "hit", stage_body(seat));
    order(seat, "kick", near);
    order(seat, "hit", near);
    order(seat, "hit", near);
    stage_step(stage);
    stage_require_heard(seat, "use 0 by 1 at 384,384\n"
                              "result 1 out_of_sight\nresult 2 out_of_range\n"
                              "result 3 wrong_relation\nresult 4 wrong_relation\n"
                              "result 5 no_such_ability\nresult 6 done\nresult 7 cooling_down\n");
    assert_int_equal(walled->health + far->health + ally->health + stage_body(seat)->health, 400);
    for (int tick = 1; tick <= 20; tick++) {
        assert_int_equal(near->health, 90);
        order(seat, "hit", near);
        stage_step(stage);
    }
    assert_int_equal(near->health, 80);
    stage_require_mirrored(stage, seat);
    stage_destroy(stage);
}

TEST(test_every_action_of_a_flood_is_answered_and_the_stunned_and_dead_cannot_act) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    test_seat *seat = fight_join(stage, 0, test_centre(5, 2), RED);
    tw_entity *me = stage_body(seat), *foe = orc(world, 6, 2, BLUE);
    tw_health_hinder(world, me, &(tw_effects){.stun_ticks = 1}, (tw_point){0});
    for (int i = 0; i <= TW_MAX_ORDERS; i++) order(seat, "hit", foe);
    stage_step(stage);
    stage_require_heard(seat, "result 9 too_fast\nresult 1 stunned\nresult 2 stunned\n"
                              "result 3 stunned\nresult 4 stunned\nresult 5 stunned\n"
                              "result 6 stunned\nresult 7 stunned\nresult 8 stunned\n");
    tw_health_kill(world, foe, NULL);
    assert_int_equal(fight_hit(world, me, foe, 0).outcome, TW_NO_TARGET);
    assert_int_equal(fight_hit(world, foe, me, 0).outcome, TW_DEAD);
    stage_destroy(stage);
}

TEST(test_actions_that_are_too_much_for_a_tick_wait_in_order) {
    enum { CROWD = 900 };
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    define_hit(world, "'kind': 'area', 'radius': 20, 'healing': 1, 'cooldown': 99");
    tw_name hit = tw_name_of("hit");
    for (uint32_t i = 0; i < CROWD; i++)
        tw_combat_order(world, test_avatar(world, i, 1), &(tw_action){hit});
    test_steps(world, 1);
    assert_in_range(world->combat->orders.count, 1, CROWD - 1);
    test_steps(world, 5);
    uint64_t ready_tick = 1;
    for (tw_entity_id id = 1; id <= CROWD; id++) {
        assert_true(tw_fighter_ready_tick(tw_entity_get(world, id), hit) >= ready_tick);
        ready_tick = tw_fighter_ready_tick(tw_entity_get(world, id), hit);
    }
    stage_destroy(stage);
}

TEST(test_range_is_to_the_box_and_to_the_unit) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    fight_call(world, "prefab.define", "'name': 'giant', 'health': 99, 'size': 4, 'speed': 1");
    tw_entity *giant = fight_spawn(world, "giant", test_centre(10, 2), BLUE),
              *me = orc(world, 7, 2, RED);
    assert_int_equal(fight_hit(world, me, giant, 0).damage, 10);
    move(world, me, (tw_point){7 * TILE, 2 * TILE});
    assert_int_equal(fight_hit(world, me, giant, 0).outcome, TW_DONE);
    move(world, me, (tw_point){7 * TILE - 1, 2 * TILE});
    assert_int_equal(fight_hit(world, me, giant, 0).outcome, TW_OUT_OF_RANGE);
    stage_destroy(stage);
}

TEST(test_a_target_is_where_it_was_seen_but_not_long_ago_nor_before_a_teleport) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    tw_entity *me = orc(world, 5, 0, RED), *runner = orc(world, 6, 0, BLUE);
    test_steps(world, 9);
    tw_entity_steer(world, runner, (tw_point){FULL, 0});
    test_steps(world, 3);
    uint64_t last_in_range = world->tick;
    test_steps(world, 4);
    assert_int_equal(fight_hit(world, me, runner, 0).outcome, TW_OUT_OF_RANGE);
    assert_int_equal(fight_hit(world, me, runner, UINT64_MAX).outcome, TW_OUT_OF_RANGE);
    assert_int_equal(fight_hit(world, me, runner, last_in_range + 1).outcome, TW_OUT_OF_RANGE);
    assert_int_equal(fight_hit(world, me, runner, last_in_range).outcome, TW_DONE);
    tw_fighter_set_ready_tick(world, me, tw_name_of("hit"), 0);
    tw_action aimed = {tw_name_of("hit"), .aim = test_centre(9, 0), .seen_tick = last_in_range};
    assert_int_equal(tw_combat_act(world, me, &aimed).hits, 1);
    test_steps(world, 1);
    assert_int_equal(fight_hit(world, me, runner, last_in_range).outcome, TW_OUT_OF_RANGE);

    move(world, runner, test_centre(5, 1));
    test_steps(world, 2);
    move(world, runner, test_centre(12, 1));
    for (int i = 0; i < 3; i++, test_steps(world, 1))
        assert_int_equal(fight_hit(world, me, runner, 1).outcome, TW_OUT_OF_RANGE);
    stage_destroy(stage);
}

TEST(test_an_old_tick_does_not_bring_the_attacker_out_from_behind_a_wall) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    define_hit(world, "'damage': 10, 'range': 9");
    tw_entity *me = orc(world, 1, 1, RED), *foe = orc(world, 6, 2, BLUE);
    test_steps(world, 9);
    assert_int_equal(fight_hit(world, me, foe, 0).outcome, TW_DONE);
    tw_entity_steer(world, me, (tw_point){0, FULL});
    test_steps(world, 4);
    assert_int_equal(fight_hit(world, me, foe, world->tick - 4).outcome, TW_OUT_OF_SIGHT);
    stage_destroy(stage);
}

TEST(test_trails_agree_with_a_full_record) {
    enum { TICKS = 600 };
    tw_random random = {5};
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    tw_entity *walker = orc(world, 8, 2, RED);
    tw_point record[TICKS + 1];
    uint64_t arrived = 1;
    for (uint64_t now = 1; now <= TICKS; now++) {
        uint32_t die = tw_random_below(&random, 40);
        if (die < 8) tw_entity_steer(world, walker, test_random_heading(&random));
        if (die > 34) tw_entity_steer(world, walker, (tw_point){0});
        if (die == 20) move(world, walker, test_centre(8, 2)), arrived = now;
        test_steps(world, 1);
        record[now] = walker->body.position;
        for (uint64_t seen = 1; seen <= now; seen++) {
            uint64_t tick = tw_trail_tick(world, seen);
            tw_point wanted = record[TW_MAX(seen + 4 < now ? now - 4 : seen, arrived)];
            assert_point(tw_trail_position(world, walker, tick), wanted.x, wanted.y);
            assert_true(tw_abs(wanted.x - record[now].x) <= tw_trail_slack(world, tick));
        }
    }
    stage_destroy(stage);
}

TEST(test_a_swing_hits_the_nearest_to_its_aim_on_the_side_that_it_faces) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    tw_entity *me = orc(world, 8, 2, RED), *behind = orc(world, 7, 2, BLUE),
              *aside = orc(world, 9, 1, BLUE), *ahead = orc(world, 9, 2, BLUE);
    assert_int_equal(fight_aim(world, me, (tw_point){INT32_MAX, 2 * TILE}).hits, 1);
    assert_int_equal(ahead->health, 90);
    assert_int_equal(fight_aim(world, me, (tw_point){INT32_MIN, INT32_MIN}).hits, 1);
    assert_int_equal(behind->health, 90);
    define_hit(world, "'damage': 10, 'max_targets': 5");
    assert_int_equal(fight_hit(world, me, ahead, 0).damage, 20);
    assert_int_equal(aside->health, 90);
    assert_int_equal(fight_aim(world, me, me->body.position).hits, 3);
    stage_destroy(stage);
}

TEST(test_an_area_is_put_within_range_and_sight_and_heals_allies_by_default) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    define_hit(world, "'kind': 'area', 'range': 4, 'radius': 1.5, 'healing': 30");
    tw_entity *all[] = {orc(world, 1, 2, RED), orc(world, 1, 1, RED), orc(world, 1, 3, BLUE),
                        orc(world, 3, 2, RED)};
    for (size_t i = 0; i < TW_COUNT(all); i++) tw_health_set(world, all[i], 80, 100);
    assert_int_equal(fight_aim(world, all[0], test_centre(6, 0)).outcome, TW_OUT_OF_RANGE);
    assert_int_equal(fight_aim(world, all[0], (tw_point){INT32_MIN, INT32_MIN}).outcome,
                     TW_OUT_OF_RANGE);
    assert_int_equal(fight_aim(world, all[0], test_centre(3, 2)).outcome, TW_OUT_OF_SIGHT);
    assert_int_equal(fight_aim(world, all[0], test_centre(2, 2)).hits, 2); /* On the wall's face. */
    for (size_t i = 0; i < TW_COUNT(all); i++) assert_int_equal(all[i]->health, i < 2 ? 100 : 80);
    stage_destroy(stage);
}

static tw_point random_room(tw_world *world, tw_random *random) {
    tw_point at = {tw_random_between(random, 0, 16 * TILE),
                   tw_random_between(random, 0, 16 * TILE)};
    assert_true(tw_entity_find_room(world, world->config.player_size, &at));
    return at;
}

TEST(test_an_area_hits_whom_a_look_at_everyone_would) {
    enum { CROWD = 150, CAP = 7 };
    tw_random random = {3};
    test_stage *stage =
        fight_create(test_random_map((tw_rect){0, 0, 16, 16}, 15, &random), test_world_config());
    tw_world *world = stage->world;
    define_hit(world, "'kind': 'area', 'radius': 3, 'damage': 1, 'max_targets': 7");
    tw_entity *crowd[CROWD];
    for (uint32_t i = 0; i < CROWD; i++)
        crowd[i] = fight_spawn(world, "orc", random_room(world, &random), RED + i % 2);
    uint32_t capped = 0;
    for (tw_entity **actor = crowd; actor < crowd + CROWD; actor++) {
        tw_point from = (*actor)->body.position, mark;
        uint64_t distances[CROWD];
        for (size_t i = 0; i < CROWD; i++) {
            tw_combat_restore(world, crowd[i]);
            distances[i] = tw_space_distance_squared(crowd[i], from);
            if (crowd[i]->guild == (*actor)->guild || distances[i] > 9 * TILE * TILE ||
                !tw_sight_mark(world, from, crowd[i], tw_body_box(&crowd[i]->body), &mark))
                distances[i] = UINT64_MAX;
        }
        capped += fight_aim(world, *actor, (tw_point){0}).hits == CAP;
        for (size_t i = 0; i < CROWD; i++) {
            size_t nearer = 0;
            for (size_t j = 0; j < CROWD; j++)
                nearer += distances[j] < distances[i] || (distances[j] == distances[i] && j < i);
            assert_int_equal(100 - crowd[i]->health, distances[i] != UINT64_MAX && nearer < CAP);
        }
    }
    assert_in_range(capped, 10, CROWD - 10);
    stage_destroy(stage);
}

TEST(test_a_projectile_of_any_speed_stops_at_the_first_enemy_or_wall) {
    for (int speed = 1; speed < 1000; speed += 1 + speed / 2) {
        test_stage *stage = fight_drawn(yard);
        tw_world *world = stage->world;
        fight_call(world, "ability.define",
                   "'name': 'hit', 'kind': 'projectile', 'damage': 10, 'range': 14, 'speed': %d",
                   speed);
        fight_call(world, "prefab.define",
                   "'name': 'gnat', 'health': 50, 'size': 0.0625, 'speed': 1");
        tw_entity *me = orc(world, 0, 0, RED), *ally = orc(world, 2, 0, RED),
                  *second = orc(world, 8, 0, BLUE),
                  *first = fight_spawn(world, "gnat", test_centre(7, 0), BLUE),
                  *other = orc(world, 0, 2, RED), *walled = orc(world, 3, 2, BLUE),
                  *third = orc(world, 0, 4, RED), *far = orc(world, 15, 4, BLUE);
        fight_aim(world, me, test_centre(1, 0));
        fight_aim(world, other, test_centre(3, 2));
        fight_aim(world, third, test_centre(15, 4));
        test_steps(world, 300 / speed + 1);
        assert_int_equal(world->combat->projectiles.count, 0);
        assert_int_equal(first->health, 40);
        assert_int_equal(ally->health + second->health + walled->health + far->health, 400);
        stage_destroy(stage);
    }
}

TEST(test_a_fast_body_cannot_run_through_a_projectile) {
    for (int32_t start = 0; start < 3 * TILE; start += 37) {
        test_stage *stage = fight_drawn(yard);
        tw_world *world = stage->world;
        define_hit(world, "'kind': 'projectile', 'damage': 10, 'speed': 2");
        tw_entity *me = orc(world, 4, 0, RED),
                  *runner =
                      fight_spawn(world, "orc", (tw_point){12 * TILE + start, TILE / 2}, BLUE);
        tw_entity_set_speed(world, runner, 3 * TILE);
        tw_entity_steer(world, runner, (tw_point){-FULL, 0});
        fight_aim(world, me, test_centre(9, 0));
        test_steps(world, 6);
        assert_int_equal(runner->health, 90);
        stage_destroy(stage);
    }
}

TEST(test_a_projectile_follows_its_target_unless_told_not_to_and_ends_with_its_actor) {
    for (int variant = 0; variant < 3; variant++) {
        test_stage *stage = fight_drawn(yard);
        tw_world *world = stage->world;
        fight_call(world, "ability.define",
                   "'name': 'hit', 'kind': 'projectile', 'damage': 10, 'homing': %s",
                   variant == 1 ? "false" : "true");
        tw_entity *me = orc(world, 4, 0, RED), *runner = orc(world, 13, 0, BLUE);
        test_steps(world, 1);
        tw_entity_steer(world, runner, (tw_point){0, FULL});
        assert_int_equal(fight_hit(world, me, runner, 0).outcome, TW_DONE);
        if (variant == 2) tw_entity_remove(world, me);
        test_steps(world, 30);
        assert_int_equal(runner->health, variant ? 100 : 90);
        assert_int_equal(world->combat->projectiles.count, 0);
        stage_destroy(stage);
    }
}

TEST(test_a_bomb_bursts_where_it_is_aimed_and_clients_see_it_fly) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    define_hit(world, "'kind': 'projectile', 'damage': 10, 'radius': 2, 'knockback': 1");
    test_seat *seat = fight_join(stage, 0, test_centre(4, 2), RED);
    tw_entity *above = orc(world, 8, 1, BLUE), *beyond = orc(world, 10, 2, BLUE);
    tw_client_act(seat->client, &(tw_client_action){"hit", .aim = test_centre(8, 2)}, 0);
    for (int i = 0; i < 12; i++) stage_step(stage);
    stage_require_heard(seat, "use 0 by 1 at 2176,640\nresult 1 done\nimpact 0 by 1 at 2176,640\n");
    assert_int_equal(above->health + beyond->health, 180);
    assert_point(above->body.position, test_centre(8, 0).x, test_centre(8, 0).y);
    assert_point(beyond->body.position, test_centre(11, 2).x, test_centre(11, 2).y);
    stage_destroy(stage);
}

static const char *const gateway = "............\n"
                                   "............\n"
                                   "#####.######\n"
                                   "............\n"
                                   "............\n";

TEST(test_a_closed_gate_can_be_hit_in_every_way_and_shields_until_it_falls) {
    static const char *const kinds[] = {"'kind': 'melee'", "'kind': 'projectile'",
                                        "'kind': 'area', 'radius': 2"};
    for (size_t kind = 0; kind < TW_COUNT(kinds); kind++) {
        test_stage *stage = fight_drawn(gateway);
        tw_world *world = stage->world;
        fight_call(world, "ability.define", "'name': 'hit', 'damage': 1, 'range': 7, %s",
                   kinds[kind]);
        fight_call(world, "prefab.define",
                   "'name': 'gate', 'health': 99, 'size': 1, 'collider': 'block'");
        tw_entity *gate = fight_spawn(world, "gate", test_centre(5, 2), BLUE),
                  *guard = orc(world, 5, 1, BLUE), *me = orc(world, 5, 3, RED);
        for (int32_t x = 0; x < 12; x++) {
            move(world, me, test_centre(x, 3));
            assert_int_equal(fight_hit(world, me, gate, 0).outcome, TW_DONE);
            test_steps(world, 12);
            assert_int_equal(gate->health, 98 - x);
        }
        move(world, me, test_centre(5, 4));
        assert_int_equal(fight_hit(world, me, guard, 0).outcome, TW_OUT_OF_SIGHT);
        tw_health_set(world, gate, 1, 99);
        fight_aim(world, me, gate->body.position);
        test_steps(world, 100);
        assert_true(gate->status & TW_STATUS_DEAD);
        assert_int_equal(guard->health, 100);
        assert_int_equal(fight_hit(world, me, guard, 0).outcome, TW_DONE);
        fight_call(world, "combat.revive", "'id': %llu", fight_id(gate));
        assert_int_equal(fight_hit(world, me, guard, 0).outcome, TW_OUT_OF_SIGHT);
        stage_destroy(stage);
    }
}

TEST(test_a_tower_shoots_out_of_its_wall_but_what_is_walled_in_is_safe) {
    test_stage *stage = fight_drawn("..#....\n.#.#.#.\n..#....\n.......\n");
    tw_world *world = stage->world;
    define_hit(world, "'damage': 10, 'range': 4");
    fight_call(world, "prefab.define",
               "'name': 'tower', 'health': 99, 'size': 1, 'abilities': 'hit'");
    tw_entity *me = orc(world, 4, 3, RED),
              *tower = fight_spawn(world, "tower", test_centre(5, 1), BLUE),
              *crystal = fight_spawn(world, "tower", test_centre(2, 1), BLUE);
    assert_int_equal(fight_hit(world, tower, me, 0).outcome, TW_DONE);
    assert_int_equal(fight_hit(world, me, tower, 0).outcome, TW_DONE);
    for (int32_t y = 0; y <= 2; y += 2) {
        for (int32_t x = 1; x <= 3; x += 2) {
            move(world, me, test_centre(x, y));
            assert_int_equal(fight_hit(world, me, crystal, 0).outcome, TW_OUT_OF_SIGHT);
        }
    }
    stage_destroy(stage);
}

TEST(test_each_kind_of_ability_breaks_the_wall_that_it_is_aimed_at) {
    static const char *const kinds[] = {"'kind': 'melee'", "'kind': 'projectile'",
                                        "'kind': 'area', 'radius': 0.25"};
    for (size_t kind = 0; kind < TW_COUNT(kinds); kind++) {
        test_stage *stage = fight_drawn("..##.\n");
        tw_world *world = stage->world;
        fight_call(world, "terrain.define", "'name': 'wall', 'layer': 'walls', 'health': 5");
        fight_call(world, "ability.define", "'name': 'hit', 'terrain_damage': 5, 'range': 4, %s",
                   kinds[kind]);
        fight_aim(world, orc(world, 0, 0, RED), test_centre(3, 0));
        test_steps(world, 9);
        const tw_tiles *walls = world->map->layers.items[WALL_LAYER].tiles;
        assert_int_equal(tw_tiles_get(walls, (tw_point){2, 0}), 0);
        assert_int_equal(tw_tiles_get(walls, (tw_point){3, 0}), WALL_GID);
        stage_destroy(stage);
    }
}

typedef struct {
    tw_entity_id barred, spared; /* Spared 0 is everyone. */
    int asked;
} truce;

static void judge(void *context, const tw_happening *happening, tw_verdict *verdict) {
    truce *rules = context;
    if (happening->hook == TW_CAN_ACT) verdict->refused = happening->entity == rules->barred;
    if (happening->hook == TW_ADJUST_DAMAGE) verdict->amount *= 3;
    if (happening->hook != TW_CAN_ATTACK) return;
    rules->asked++;
    *verdict =
        (tw_verdict){!rules->spared || happening->entity == rules->spared, .reason = "truce"};
}

TEST(test_the_rules_veto_and_adjust_and_are_not_asked_about_a_whole_crowd) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    tw_entity *me = orc(world, 8, 2, RED), *spared = orc(world, 9, 2, BLUE),
              *other = orc(world, 9, 3, BLUE);
    truce rules = {other->id, spared->id};
    world->hooks.referee = (tw_referee){
        1 << TW_CAN_ACT | 1 << TW_CAN_ATTACK | 1 << TW_ADJUST_DAMAGE, &rules, .ask = judge};
    assert_int_equal(fight_hit(world, other, me, 0).outcome, TW_VETOED);
    fight_require(
        world, "{'outcome': 'vetoed', 'hits': 0, 'damage': 0, 'cooldown': 0.0, 'reason': 'truce'}",
        "combat.use", "'id': %llu, 'ability': 'hit', 'target': %llu", fight_id(me),
        fight_id(spared));
    fight_require(world, "{'outcome': 'done', 'hits': 1, 'damage': 30, 'cooldown': 1.0}",
                  "combat.use", "'id': %llu, 'ability': 'hit', 'x': 9.5, 'y': 2.5", fight_id(me));
    assert_int_equal(other->health, 70);
    assert_int_equal(spared->health + me->health, 200);

    for (int i = 0; i < 500; i++) orc(world, 9, 2, BLUE);
    rules = (truce){0};
    assert_int_equal(fight_aim(world, me, spared->body.position).hits, 0);
    assert_int_equal(rules.asked, 32);
    stage_destroy(stage);
}

TEST(test_a_monster_uses_what_it_can_and_learns_how_near_to_come) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    fight_call(world, "ability.define", "'name': 'mend', 'healing': 5, 'range': 30");
    fight_call(world, "ability.define", "'name': 'spit', 'damage': 1, 'range': 4, 'cooldown': 9");
    tw_entity *me = orc(world, 4, 0, RED), *foe = orc(world, 12, 0, BLUE);
    fight_call(world, "combat.set_abilities", "'id': %llu, 'abilities': 'mend,hit,spit'",
               fight_id(me));
    int32_t reach;
    for (int i = 0; i < 2; i++) {
        assert_int_equal(tw_combat_attack(world, me, foe, &reach), TW_OUT_OF_RANGE);
        move(world, me, (tw_point){foe->body.position.x - reach, TILE / 2});
        assert_int_equal(tw_combat_attack(world, me, foe, &reach), TW_DONE);
        assert_int_equal(foe->health, i ? 89 : 99);
    }
    assert_int_equal(tw_combat_attack(world, me, foe, &reach), TW_COOLING_DOWN);
    move(world, foe, test_centre(14, 0));
    assert_int_equal(tw_combat_attack(world, me, foe, &reach), TW_OUT_OF_RANGE);
    stage_destroy(stage);
}

TEST(test_use_reveals_and_the_hidden_are_no_target) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    tw_entity *spy = orc(world, 8, 2, RED), *foe = orc(world, 9, 2, BLUE),
              *far = orc(world, 15, 2, BLUE);
    tw_entity_set_status(world, spy, TW_STATUS_HIDDEN, true);
    assert_int_equal(fight_hit(world, foe, spy, 0).outcome, TW_NO_TARGET);
    assert_int_equal(fight_aim(world, foe, spy->body.position).hits, 0);
    assert_int_equal(fight_hit(world, spy, far, 0).outcome, TW_OUT_OF_RANGE);
    assert_true(spy->status & TW_STATUS_HIDDEN);
    assert_int_equal(fight_hit(world, spy, foe, 0).damage, 10);
    assert_false(spy->status & TW_STATUS_HIDDEN);
    stage_destroy(stage);
}

/* A brawl that Blue watches. With `spies`, Red also has hidden members at work in it. Returns the
 * health that those gained. */
static int32_t brawl(bool spies, tw_buffer *seen) {
    enum { CROWD = 12, SPIES = 6 };
    static const char *const names[] = {"swing", "arrow", "bomb", "mend", "dart"};
    static const char *const abilities[] = {
        "'damage': 2, 'knockback': 1, 'terrain_damage': 1",
        "'kind': 'projectile', 'damage': 3, 'slow': 0.5",
        "'kind': 'projectile', 'radius': 2, 'damage': 1, 'max_targets': 2, 'hits': 'ally,enemy'",
        "'kind': 'area', 'radius': 5, 'healing': 1, 'max_targets': 2",
        "'kind': 'projectile', 'healing': 2"};
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    fight_call(world, "terrain.define", "'name': 'wall', 'layer': 'walls', 'health': 3");
    for (size_t i = 0; i < TW_COUNT(names); i++)
        fight_call(world, "ability.define", "'name': '%s', 'reveals': false, 'cooldown': 0.2, %s",
                   names[i], abilities[i]);
    for (int hidden = 0; hidden < 2; hidden++)
        fight_call(world, "prefab.define",
                   "'name': '%s', 'health': 60, 'speed': 5, 'death': 'respawn', 'corpse': 0.2, "
                   "'abilities': 'swing,arrow,bomb,mend,dart', 'hidden': %s",
                   hidden ? "spy" : "orc", hidden ? "true" : "false");
    test_seat *watcher = fight_join(stage, 0, test_centre(8, 2), BLUE);
    tw_entity *all[CROWD + SPIES];
    int32_t count = CROWD + SPIES * spies, healed = 0;
    for (int32_t i = 0; i < count; i++)
        all[i] = fight_spawn(world, i < CROWD ? "orc" : "spy", test_centre(3 + i % 9, i % 5),
                             i < CROWD && i % 2 ? BLUE : RED);
    for (uint64_t tick = 0; tick < 300; tick++) {
        for (int32_t i = 0; i < count; i++) {
            tw_random random = {tw_mix(tick << 8 | (uint64_t)i)};
            tw_entity *mark = all[tw_random_below(&random, i < CROWD ? CROWD : CROWD + SPIES)];
            tw_action action = {tw_name_of(names[tw_random_below(&random, TW_COUNT(names))]),
                                tw_random_below(&random, 2) * mark->id, mark->body.position, tick};
            int32_t before = mark->health;
            tw_combat_act(world, all[i], &action);
            healed += i >= CROWD && mark->health > before;
            if (tick % 7 == 0) tw_entity_steer(world, all[i], test_random_heading(&random));
        }
        stage_step(stage);
        TW_EACH (byte, &watcher->frame) tw_vec_push(seen, *byte);
    }
    stage_require_mirrored(stage, watcher);
    stage_destroy(stage);
    return healed;
}

TEST(test_hidden_fighters_change_no_byte_that_an_outsider_is_sent) {
    tw_buffer without = {0}, with = {0};
    brawl(false, &without);
    assert_true(brawl(true, &with) > 10);
    assert_int_equal(with.count, without.count);
    assert_memory_equal(with.items, without.items, with.count);
    tw_vec_clear(&without);
    tw_vec_clear(&with);
}

TEST(test_only_the_guild_sees_what_is_done_to_a_hidden_ally) {
    test_stage *stage = fight_drawn(yard);
    tw_world *world = stage->world;
    define_hit(world, "'healing': 10");
    test_seat *red = fight_join(stage, 0, test_centre(8, 2), RED),
              *blue = fight_join(stage, 1, test_centre(7, 2), BLUE);
    tw_entity *spy = orc(world, 9, 2, RED);
    tw_entity_set_status(world, spy, TW_STATUS_HIDDEN, true);
    tw_health_set(world, spy, 50, 100);
    stage_step(stage);
    order(red, "hit", spy);
    order(blue, "hit", spy);
    stage_step(stage);
    assert_int_equal(spy->health, 60);
    stage_require_heard(red, "use 0 by 1 at 2432,640\nresult 1 done\n");
    stage_require_heard(blue, "result 1 no_target\n");
    stage_destroy(stage);
}

TEST(test_a_definition_that_would_be_ignored_is_refused) {
    static const char *const cases[][2] = {
        {"'damage': 1, 'healing': 1", "ability bad: it may have damage or healing"},
        {"'radius': 1", "no radius"},
        {"'kind': 'area'", "needs a radius"},
        {"'speed': 3", "only for projectiles"},
        {"'kind': 'projectile', 'range': 0", "needs a range"},
        {"'kind': 'projectile', 'max_targets': 2", "more than one"},
        {"'kind': 'projectile', 'speed': 0.1", "within 30 seconds"},
        {"'slow_seconds': 1", "needs slow"},
        {"'hits': 'enemy,foe'", "hits"},
        {"'hits': []", "hits"}};
    test_stage *stage = fight_drawn(yard);
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_fails(
            fight_try(stage->world, NULL, &err, "ability.define", "'name': 'bad', %s", cases[i][0]),
            TW_ERR_ARGUMENT, cases[i][1]);
    orc(stage->world, 0, 0, RED);
    assert_fails(
        fight_try(stage->world, NULL, &err, "combat.set_abilities", "'id': 1, 'abilities': 'hat'"),
        TW_ERR_ARGUMENT, "hit");
    stage_destroy(stage);
}

RUN_TESTS(
    cmocka_unit_test(test_a_hit_through_a_wall_out_of_range_on_an_ally_or_on_cooldown_does_nothing),
    cmocka_unit_test(test_every_action_of_a_flood_is_answered_and_the_stunned_and_dead_cannot_act),
    cmocka_unit_test(test_actions_that_are_too_much_for_a_tick_wait_in_order),
    cmocka_unit_test(test_range_is_to_the_box_and_to_the_unit),
    cmocka_unit_test(test_a_target_is_where_it_was_seen_but_not_long_ago_nor_before_a_teleport),
    cmocka_unit_test(test_an_old_tick_does_not_bring_the_attacker_out_from_behind_a_wall),
    cmocka_unit_test(test_trails_agree_with_a_full_record),
    cmocka_unit_test(test_a_swing_hits_the_nearest_to_its_aim_on_the_side_that_it_faces),
    cmocka_unit_test(test_an_area_is_put_within_range_and_sight_and_heals_allies_by_default),
    cmocka_unit_test(test_an_area_hits_whom_a_look_at_everyone_would),
    cmocka_unit_test(test_a_projectile_of_any_speed_stops_at_the_first_enemy_or_wall),
    cmocka_unit_test(test_a_fast_body_cannot_run_through_a_projectile),
    cmocka_unit_test(
        test_a_projectile_follows_its_target_unless_told_not_to_and_ends_with_its_actor),
    cmocka_unit_test(test_a_bomb_bursts_where_it_is_aimed_and_clients_see_it_fly),
    cmocka_unit_test(test_a_closed_gate_can_be_hit_in_every_way_and_shields_until_it_falls),
    cmocka_unit_test(test_a_tower_shoots_out_of_its_wall_but_what_is_walled_in_is_safe),
    cmocka_unit_test(test_each_kind_of_ability_breaks_the_wall_that_it_is_aimed_at),
    cmocka_unit_test(test_the_rules_veto_and_adjust_and_are_not_asked_about_a_whole_crowd),
    cmocka_unit_test(test_a_monster_uses_what_it_can_and_learns_how_near_to_come),
    cmocka_unit_test(test_use_reveals_and_the_hidden_are_no_target),
    cmocka_unit_test(test_hidden_fighters_change_no_byte_that_an_outsider_is_sent),
    cmocka_unit_test(test_only_the_guild_sees_what_is_done_to_a_hidden_ally),
    cmocka_unit_test(test_a_definition_that_would_be_ignored_is_refused))
