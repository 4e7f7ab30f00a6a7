/* A field that is taken from everyone, in a crowd too large to tell of in one tick. */
#include "support/churn.h"
#include "support/test.h"

enum { CROWD = 10000, STEPS_TO_TELL = 3 };

static void define(tw_world *world, const char *name, tw_visibility visibility) {
    tw_visibility before = tw_fields_visibility(&world->catalog, tw_name_of(name));
    tw_field_rule rule = {.visibility = visibility};
    churn_define(world, TW_FIELDS, name, &rule, sizeof rule);
    tw_fields_note_change(world, tw_fields_compare(before, visibility), name);
}

static tw_entity *spawn(tw_world *world, tw_point position, const char *fields) {
    tw_entity *entity;
    assert_ok(tw_entity_spawn(world, &(tw_entity_def){.position = position, .size = {64, 64}},
                              &entity, &err));
    json_t *values = json_loads(fields, 0, NULL);
    assert_non_null(values);
    assert_ok(tw_fields_update(world, entity, values, &err));
    json_decref(values);
    return entity;
}

TEST(test_withdrawal_reaches_no_newcomer_and_checks_wait_until_all_are_told) {
    test_stage *stage = stage_open();
    tw_world *world = stage->world;
    world->config.max_entities = CROWD + STAGE_SEATS;
    define(world, "cargo", TW_SHOWN_TO_EVERYONE);
    define(world, "flag", TW_SHOWN_TO_EVERYONE);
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
          cmocka_unit_test(test_withdrawal_leaves_the_text_that_writing_it_again_would))
