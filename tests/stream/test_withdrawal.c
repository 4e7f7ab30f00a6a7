/* A field that is taken from those who have it, in a crowd too large to tell of in one tick. */
#include "support/churn.h"
#include "support/test.h"
#include "world/prefab.h"

enum { CROWD = 10000, STEPS_TO_TELL = 3 };

static void define(tw_world *world, const char *name, tw_visibility visibility) {
    tw_visibility before = tw_fields_visibility(&world->catalog, tw_name_of(name));
    tw_field_rule rule = {.visibility = visibility};
    churn_define(world, TW_FIELDS, name, &rule, sizeof rule);
    tw_fields_note_change(world, tw_fields_compare(before, visibility));
}

static tw_entity *spawn_owned(tw_world *world, tw_point position, const char *fields,
                              tw_player_id owner) {
    tw_entity *entity;
    tw_entity_def def = {.position = position, .size = {64, 64}, .owner = owner};
    assert_ok(tw_entity_spawn(world, &def, &entity, &err));
    json_t *values = json_loads(fields, 0, NULL);
    assert_non_null(values);
    assert_ok(tw_fields_update(world, entity, values, &err));
    json_decref(values);
    return entity;
}

static tw_entity *spawn(tw_world *world, tw_point position, const char *fields) {
    return spawn_owned(world, position, fields, 0);
}

static test_stage *open_for_crowd(void) {
    test_stage *stage = stage_open();
    stage->world->config.max_entities = CROWD + STAGE_SEATS;
    define(stage->world, "cargo", TW_SHOWN_TO_EVERYONE);
    define(stage->world, "flag", TW_SHOWN_TO_EVERYONE);
    return stage;
}

TEST(test_withdrawal_reaches_no_newcomer_and_checks_wait_until_all_are_told) {
    test_stage *stage = open_for_crowd();
    tw_world *world = stage->world;
    test_seat *old = stage_join(stage, 0, 0);
    tw_point near = stage_body(old)->body.position;
    tw_entity_id doomed = spawn(world, near, "{\"cargo\": \"contraband\"}")->id;
    for (int i = 1; i < CROWD; i++) spawn(world, near, "{\"cargo\": \"contraband\", \"flag\": 1}");
    stage_step(stage);
    assert_true(stage_mentions(old, "contraband"));

    define(world, "cargo", TW_SHOWN_TO_NOBODY);
    tw_entity_remove(world, tw_entity_get(world, doomed));
    test_seat *new = stage_join(stage, 1, 0);
    tw_avatar_request_check(old->avatar);
    for (int step = 1; step <= STEPS_TO_TELL; step++) {
        assert_int_equal(tw_client_status(old->client)->checks, 0);
        stage_step(stage);
        assert_false(stage_mentions(new, "contraband"));
        stage_require_mirrored(stage, new);
    }
    assert_int_equal(tw_client_status(old->client)->checks, 1);
    assert_int_equal(tw_client_status(old->client)->mismatches, 0);
    stage_require_mirrored(stage, old);
    stage_destroy(stage);
}

/* The sweep would reach the last of the crowd only after that has been told. */
TEST(test_withdrawal_from_all_but_an_owner_leaves_no_gap_for_that_owner) {
    test_stage *stage = open_for_crowd();
    tw_world *world = stage->world;
    test_seat *owner = stage_join(stage, 0, 0), *stranger = stage_join(stage, 1, 0);
    tw_point near = stage_body(owner)->body.position;
    for (int i = 1; i < CROWD; i++) spawn(world, near, "{\"cargo\": \"contraband\"}");
    spawn_owned(world, near, "{\"cargo\": \"heirloom\"}", stage_body(owner)->owner);
    stage_step(stage);

    define(world, "cargo", TW_SHOWN_TO_OWNER);
    test_seat *new = stage_join(stage, 2, 0);
    stage_step(stage);
    assert_in_range(world->field_sweep.untold.count, CROWD / 2, CROWD - 1);
    assert_true(stage_mentions(owner, "heirloom"));
    for (;; stage_step(stage)) {
        for (test_seat *seat = stranger; seat <= new; seat++)
            assert_false(stage_mentions(seat, "contraband") || stage_mentions(seat, "heirloom"));
        if (!world->field_sweep.untold.count) break;
    }
    for (test_seat *seat = owner; seat <= new; seat++) stage_require_mirrored(stage, seat);
    stage_destroy(stage);
}

/* Those that are yet to be told of are meanwhile moved, hidden and removed. */
TEST(test_withdrawal_from_a_guild_or_an_owner_takes_turns_too) {
    static const tw_visibility changes[][2] = {{TW_SHOWN_TO_GUILD, TW_SHOWN_TO_NOBODY},
                                               {TW_SHOWN_TO_OWNER, TW_SHOWN_TO_NOBODY},
                                               {TW_SHOWN_TO_GUILD, TW_SHOWN_TO_OWNER}};
    for (size_t i = 0; i < TW_COUNT(changes); i++) {
        test_stage *stage = open_for_crowd();
        tw_world *world = stage->world;
        define(world, "cargo", changes[i][0]);
        tw_guild_id wolves;
        assert_ok(tw_guilds_found(&stage->guilds, "Wolves", &wolves, &err));
        test_seat *owner = stage_join(stage, 0, 0);
        tw_entity_set_guild(world, stage_body(owner), wolves);
        tw_random random = {i + 1};
        tw_entity_id crowd[CROWD];
        for (size_t k = 0; k < CROWD; k++) {
            tw_entity *entity =
                spawn_owned(world, churn_place(world, &random), "{\"cargo\": \"contraband\"}",
                            stage_body(owner)->owner);
            tw_entity_set_guild(world, entity, wolves);
            crowd[k] = entity->id;
        }
        stage_step(stage);
        assert_true(stage_mentions(owner, "contraband"));

        define(world, "cargo", changes[i][1]);
        assert_in_range(world->changes.entities.count, 0, CROWD / 4);
        test_seat *new = stage_join(stage, 1, 0);
        tw_entity_set_guild(world, stage_body(new), wolves);
        while (world->field_sweep.untold.count) {
            for (int k = 0; k < 300; k++) {
                tw_entity *entity = tw_entity_get(world, crowd[tw_random_below(&random, CROWD)]);
                if (entity && k % 3 == 0) tw_entity_remove(world, entity);
                if (entity && k % 3 == 1)
                    tw_entity_set_status(world, entity, TW_STATUS_HIDDEN, true);
                if (entity && k % 3 == 2)
                    assert_ok(tw_entity_teleport(world, entity, churn_place(world, &random), &err));
            }
            stage_step(stage);
            assert_false(stage_mentions(new, "contraband"));
        }
        for (test_seat *seat = owner; seat <= new; seat++) stage_require_mirrored(stage, seat);
        stage_destroy(stage);
    }
}

TEST(test_withdrawal_by_new_rules_tells_of_each_entity_once_and_in_turn) {
    test_stage *stage = open_for_crowd();
    tw_world *world = stage->world;
    test_seat *old = stage_join(stage, 0, 0);
    tw_point near = stage_body(old)->body.position;
    for (int i = 0; i < CROWD; i++) spawn(world, near, "{\"cargo\": \"contraband\", \"flag\": 1}");
    stage_step(stage);

    tw_prefab_adopt_catalog(world, &(tw_catalog){0});
    assert_int_equal(world->changes.entities.count, 0);
    test_seat *new = stage_join(stage, 1, 0);
    for (int step = 1; step <= STEPS_TO_TELL; step++) {
        stage_step(stage);
        assert_false(stage_mentions(new, "contraband"));
    }
    assert_int_equal(world->field_sweep.untold.count, 0);
    stage_require_mirrored(stage, old);
    stage_destroy(stage);
}

TEST(test_withdrawal_leaves_the_text_that_writing_it_again_would) {
    static const char *const names[] = {"a", "a\"", "aa", "b,\\", "é"};
    static const char fields[] = "{\"a\": {\"aa\": [1, {\"a\": \"}\"}]}, \"a\\\"\": \"\\\\\", "
                                 "\"aa\": \"\\\",\\\"a\\\":[\", \"b,\\\\\": [[], 1.5], \"é\": {}}";
    test_stage *stage = stage_open();
    tw_world *world = stage->world;
    tw_entity *entity = spawn(world, (tw_point){512, 512}, fields);
    tw_random random = {1};
    for (int round = 0; round < 500; round++) {
        define(world, names[tw_random_below(&random, TW_COUNT(names))],
               (tw_visibility)tw_random_below(&random, TW_SHOWN_TO_NOBODY + 1));
        stage_step(stage);
        tw_fields_review(world, entity);
        require(!entity->changed, "the text was wrong in round %d", round);
    }
    stage_destroy(stage);
}

RUN_TESTS(cmocka_unit_test(test_withdrawal_reaches_no_newcomer_and_checks_wait_until_all_are_told),
          cmocka_unit_test(test_withdrawal_from_all_but_an_owner_leaves_no_gap_for_that_owner),
          cmocka_unit_test(test_withdrawal_from_a_guild_or_an_owner_takes_turns_too),
          cmocka_unit_test(test_withdrawal_by_new_rules_tells_of_each_entity_once_and_in_turn),
          cmocka_unit_test(test_withdrawal_leaves_the_text_that_writing_it_again_would))
