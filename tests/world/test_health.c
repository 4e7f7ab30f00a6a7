#include "support/fights.h"
#include "support/test.h"
#include "world/combat/health.h"

static const char *const field = "............\n"
                                 "............\n"
                                 ".......#....\n"
                                 "............\n"
                                 "############\n";

typedef struct {
    tw_world *world;
    bool busy;
    json_t *deaths;
    int damages, respawns;
} scribe;

static bool record(void *context, const tw_happening *happening) {
    scribe *log = context;
    if (log->busy) return false;
    assert_non_null(tw_entity_get(log->world, happening->entity));
    if (happening->hook == TW_ON_DEATH) json_array_append(log->deaths, happening->more);
    log->damages += happening->hook == TW_ON_DAMAGE;
    log->respawns += happening->hook == TW_ON_RESPAWN;
    return true;
}

static void listen(tw_world *world, scribe *log) {
    *log = (scribe){world, .deaths = json_array()};
    world->hooks.referee = (tw_referee){1 << TW_ON_DAMAGE | 1 << TW_ON_DEATH | 1 << TW_ON_RESPAWN,
                                        log, .tell = record};
}

static void steps(test_stage *stage, int count) {
    while (count--) stage_step(stage);
}

TEST(test_credit_counts_only_health_that_was_lost_and_goes_to_the_death_hook) {
    test_stage *stage = fight_drawn(field);
    tw_world *world = stage->world;
    scribe log;
    listen(world, &log);
    tw_entity *one = stage_body(fight_join(stage, 0, test_centre(1, 1), RED)),
              *two = stage_body(fight_join(stage, 1, test_centre(1, 1), BLUE)),
              *three = stage_body(fight_join(stage, 2, test_centre(1, 1), RED)),
              *boss = fight_spawn(world, "orc", test_centre(2, 1), 0);
    tw_health_damage(world, boss, 5, three, NULL);
    fight_require(world, "5", "combat.heal", "'id': 4, 'amount': 99");
    fight_require(world, "{'players': [], 'guilds': []}", "combat.credit", "'id': 4");
    tw_health_damage(world, boss, 30, one, NULL);
    tw_health_damage(world, boss, 40, two, NULL);
    tw_health_damage(world, boss, 10, NULL, NULL);
    fight_require(world, "20", "combat.damage", "'id': 4, 'amount': 999, 'attacker': 3");
    assert_int_equal(tw_health_damage(world, boss, 10, one, NULL), 0);
    assert_int_equal(tw_health_heal(world, boss, 10), 0);
    steps(stage, 1);
    assert_int_equal(log.damages, 5);
    fight_require_json(log.deaths,
                       "[{'players': [{'player': 2, 'damage': 40}, {'player': 1, 'damage': 30}, "
                       "{'player': 3, 'damage': 20}], 'guilds': [{'guild': 'Red', 'damage': 50}, "
                       "{'guild': 'Blue', 'damage': 40}], 'kind': 'orc', 'guild': 'Red'}]");
    stage_destroy(stage);
}

TEST(test_credit_is_exact_up_to_its_limit_and_then_keeps_the_greatest) {
    static int64_t totals[TW_CREDIT_MAX_SHARES + 1];
    tw_credit credit = {0};
    tw_random random = {1};
    for (uint32_t i = 0; i < 5 * TW_CREDIT_MAX_SHARES; i++) {
        uint32_t player = 1 + i * 1237 % TW_CREDIT_MAX_SHARES;
        int32_t damage = tw_random_between(&random, 1, 100);
        totals[player] += damage;
        tw_credit_add(&credit, player, 0, damage);
    }
    tw_credit_add(&credit, 9000, 0, 1);
    TW_EACH (share, &credit.players) assert_int_equal(share->damage, totals[share->id]);
    tw_credit_add(&credit, 9001, 0, INT32_MAX);
    tw_credit_add(&credit, 9001, 0, INT32_MAX);
    assert_int_equal(credit.players.count, TW_CREDIT_MAX_SHARES);
    assert_int_equal(credit.players.items[TW_CREDIT_MAX_SHARES - 1].damage, 2LL * INT32_MAX);
    tw_credit_clear(&credit);
}

TEST(test_a_corpse_waits_for_its_hook_however_late_that_is) {
    test_stage *stage = fight_drawn(field);
    tw_world *world = stage->world;
    scribe log;
    listen(world, &log);
    fight_call(world, "prefab.define", "'name': 'fly', 'health': 1, 'speed': 1, 'corpse': 0");
    tw_health_kill(world, fight_spawn(world, "fly", test_centre(1, 1), 0), NULL);
    log.busy = true;
    steps(stage, 5);
    log.busy = false;
    steps(stage, 2);
    assert_int_equal(json_array_size(log.deaths), 1);
    assert_int_equal(world->entity_count, 0);
    json_decref(log.deaths);
    stage_destroy(stage);
}

TEST(test_corpses_go_respawn_or_stay) {
    test_stage *stage = fight_drawn(field);
    tw_world *world = stage->world;
    scribe log;
    listen(world, &log);
    fight_call(world, "prefab.define", "'name': 'hut', 'health': 9");
    fight_call(world, "prefab.define",
               "'name': 'troll', 'health': 9, 'speed': 5, 'death': 'respawn'");
    test_seat *seat = fight_join(stage, 0, test_centre(1, 1), RED);
    tw_entity *all[] = {stage_body(seat), fight_spawn(world, "troll", test_centre(2, 1), 0),
                        fight_spawn(world, "hut", test_centre(3, 1), 0),
                        fight_spawn(world, "orc", test_centre(4, 1), 0)};
    fight_call(world, "combat.set_respawn", "'id': 1, 'x': 10.5, 'y': 0.5");
    tw_entity_steer(world, all[1], (tw_point){0, TW_HEADING_FULL});
    steps(stage, 4);
    for (size_t i = 0; i < TW_COUNT(all); i++) tw_health_kill(world, all[i], all[3]);
    size_t count;
    const tw_fallen *fallen = tw_combat_take_fallen(world, &count);
    assert_true(count == 1 && fallen->player == 1 && fallen->attacker == 4);
    tw_client_steer(seat->client, (tw_point){TW_HEADING_FULL, 0}, false, 0, 0);
    steps(stage, 59);
    assert_point(all[0]->body.position, 384, 384);
    assert_point(all[1]->body.position, 640, 640);
    assert_true(world->entity_count == 4 && log.respawns == 0);
    stage_require_mirrored(stage, seat);
    steps(stage, 1);
    assert_point(all[0]->body.position, 2688, 128);
    assert_point(all[1]->body.position, 640, 384);
    assert_true(all[0]->health == 100 && all[0]->status == 0 && all[1]->health == 9);
    assert_true(all[2]->status & TW_STATUS_DEAD && !tw_entity_get(world, 4) && log.respawns == 2);
    stage_require_mirrored(stage, seat);
    assert_int_equal(world->combat->agenda.heap.count, 0);

    /* With no point of its own it goes to the map's spawn, and the revived stay where they are. */
    fight_call(world, "combat.set_respawn", "'id': 1");
    fight_call(world, "combat.kill", "'id': 1");
    fight_call(world, "combat.revive", "'id': 1");
    steps(stage, 70);
    assert_point(all[0]->body.position, 2688, 128);
    fight_call(world, "combat.kill", "'id': 1");
    steps(stage, 60);
    assert_true(all[0]->health == 100 && all[0]->body.position.x != 2688);
    json_decref(log.deaths);
    stage_destroy(stage);
}

TEST(test_regeneration_waits_for_peace_unless_it_has_no_delay) {
    test_stage *stage = fight_drawn(field);
    tw_world *world = stage->world;
    fight_call(world, "prefab.define",
               "'name': 'elf', 'health': 99, 'regeneration': 40, 'regeneration_delay': 2");
    fight_call(world, "prefab.define",
               "'name': 'troll', 'health': 99, 'regeneration': 7, 'regeneration_delay': 0");
    tw_entity *elf = fight_spawn(world, "elf", test_centre(1, 1), 0),
              *troll = fight_spawn(world, "troll", test_centre(1, 1), 0);
    for (int tick = 0; tick < 60; tick++, steps(stage, 1)) {
        tw_health_damage(world, elf, 1, NULL, NULL);
        tw_health_damage(world, troll, 1, NULL, NULL);
    }
    assert_int_equal(troll->health, 99 - 60 + 3 * 7);
    steps(stage, 38);
    assert_int_equal(elf->health, 39);
    steps(stage, 1);
    assert_int_equal(elf->health, 79);
    steps(stage, 100);
    assert_int_equal(elf->health + troll->health, 2 * 99);
    assert_int_equal(world->combat->agenda.heap.count, 0); /* The idle cost nothing. */
    stage_destroy(stage);
}

TEST(test_the_invulnerable_and_the_unstoppable_shrug_things_off) {
    test_stage *stage = fight_drawn(field);
    tw_world *world = stage->world;
    fight_call(world, "ability.define", "'name': 'hit', 'damage': 10, 'stun': 1");
    fight_call(
        world, "prefab.define",
        "'name': 'boss', 'health': 99, 'speed': 1, 'unstoppable': true, 'invulnerable': true");
    tw_entity *boss = fight_spawn(world, "boss", test_centre(1, 1), 0),
              *me = fight_spawn(world, "orc", test_centre(2, 1), RED);
    assert_string_equal(fight_hit(world, me, boss, 0).reason, "invulnerable");
    assert_int_equal(fight_aim(world, me, boss->body.position).hits, 0);
    fight_call(world, "combat.set_invulnerable", "'id': 1, 'on': true, 'seconds': 0.1");
    steps(stage, 1);
    fight_require(world, "0", "combat.damage", "'id': 1, 'amount': 5");
    steps(stage, 1);
    assert_int_equal(fight_hit(world, me, boss, 0).damage, 10);
    assert_false(tw_body_is_hindered(&boss->body));
    fight_call(world, "combat.set_invulnerable", "'id': 1, 'on': true");
    fight_call(world, "combat.kill", "'id': 1");
    assert_int_equal(boss->health, 0);
    stage_destroy(stage);
}

TEST(test_effects_end_on_time_and_cooldowns_outlast_a_change_of_abilities) {
    test_stage *stage = fight_drawn(field);
    tw_world *world = stage->world;
    tw_entity *me = fight_spawn(world, "orc", test_centre(2, 1), RED);
    fight_call(world, "combat.hinder", "'id': 1, 'stun': 0.25, 'slow': 0.3");
    fight_call(world, "combat.set_cooldown", "'id': 1, 'ability': 'hit', 'seconds': 3");
    fight_call(world, "combat.set_abilities", "'id': 1, 'abilities': []");
    fight_call(world, "combat.set_abilities", "'id': 1, 'abilities': 'hit'");
    fight_call(world, "combat.set_health", "'id': 1, 'health': 70, 'max': 50");
    steps(stage, 5);
    assert_int_equal(me->status, TW_STATUS_STUNNED | TW_STATUS_SLOWED);
    steps(stage, 1);
    assert_int_equal(me->status, TW_STATUS_SLOWED);
    fight_require(world,
                  "{'health': 50, 'max_health': 50, 'dead': false, 'invulnerable': false, 'stun': "
                  "0.0, 'slow': 0.3, 'slow_seconds': 1.7, 'abilities': [{'name': 'hit', "
                  "'cooldown': 2.7}]}",
                  "combat.get", "'id': 1");
    fight_call(world, "combat.cleanse", "'id': 1");
    assert_int_equal(me->status, 0);
    stage_destroy(stage);
}

TEST(test_a_player_takes_its_wounds_cooldowns_and_death_to_another_map) {
    test_stage *here = fight_drawn(field), *there = fight_drawn(field);
    fight_call(there->world, "prefab.define", "'name': 'player', 'health': 10, 'abilities': 'hit'");
    tw_entity *old = tw_avatar_entity(here->world, test_avatar(here->world, 0, 1));
    fight_aim(here->world, old, (tw_point){0});
    fight_call(here->world, "combat.hinder", "'id': 1, 'stun': 1");
    static const int32_t healths[][2] = {{50, 5}, {1, 1}, {0, 0}};
    tw_entity *body = NULL;
    for (uint32_t i = 0; i < TW_COUNT(healths); i++) {
        tw_health_damage(here->world, old, old->health - healths[i][0], NULL, NULL);
        body = tw_avatar_entity(there->world, test_avatar(there->world, i, 1));
        tw_combat_carry(here->world, old, there->world, body);
        assert_int_equal(body->health, healths[i][1]);
        assert_int_equal(body->status, body->health ? TW_STATUS_STUNNED : TW_STATUS_DEAD);
        assert_int_equal(tw_fighter_ready_tick(body, tw_name_of("hit")), 20);
    }
    test_steps(there->world, 60);
    assert_int_equal(body->health, 10);
    stage_destroy(here);
    stage_destroy(there);
}

TEST(test_a_client_predicts_the_rest_of_any_effect_in_every_gait) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_SIDE; gait++) {
        tw_world_config config = test_world_config();
        config.physics = test_physics(gait);
        test_stage *stage = fight_create(test_drawn_map(field), config);
        test_seat *seat = fight_join(stage, 0, test_centre(5, 3), RED),
                  *watcher = fight_join(stage, 1, test_centre(5, 3), BLUE);
        tw_random random = {gait};
        for (int round = 0; round < 80; round++) {
            tw_effects effects = {(uint16_t)tw_random_below(&random, 6),
                                  (uint16_t)tw_random_below(&random, 14),
                                  (uint8_t)tw_random_below(&random, 101), round % 3 * 300};
            tw_client_steer(seat->client, test_random_heading(&random), round % 4 == 0, 0, 0);
            steps(stage, 2);
            tw_health_hinder(stage->world, stage_body(seat), &effects,
                             test_random_heading(&random));
            steps(stage, 1);
            tw_body foreseen = tw_client_predict(seat->client, stage->world->tick + 10);
            for (int tick = 0; tick < 10; tick++) {
                steps(stage, 1);
                stage_require_mirrored(stage, watcher);
            }
            assert_point(stage_body(seat)->body.position, foreseen.position.x, foreseen.position.y);
        }
        stage_destroy(stage);
    }
}

RUN_TESTS(cmocka_unit_test(test_credit_counts_only_health_that_was_lost_and_goes_to_the_death_hook),
          cmocka_unit_test(test_credit_is_exact_up_to_its_limit_and_then_keeps_the_greatest),
          cmocka_unit_test(test_a_corpse_waits_for_its_hook_however_late_that_is),
          cmocka_unit_test(test_corpses_go_respawn_or_stay),
          cmocka_unit_test(test_regeneration_waits_for_peace_unless_it_has_no_delay),
          cmocka_unit_test(test_the_invulnerable_and_the_unstoppable_shrug_things_off),
          cmocka_unit_test(test_effects_end_on_time_and_cooldowns_outlast_a_change_of_abilities),
          cmocka_unit_test(test_a_player_takes_its_wounds_cooldowns_and_death_to_another_map),
          cmocka_unit_test(test_a_client_predicts_the_rest_of_any_effect_in_every_gait))
