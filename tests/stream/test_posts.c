#include "support/churn.h"
#include "support/test.h"
#include "world/combat/ability.h"

enum { WOLVES = 1 };

static void put(const test_seat *seat, tw_point position, tw_guild_id guild) {
    assert_ok(tw_entity_teleport(seat->world, stage_body(seat), position, &err));
    tw_entity_set_guild(seat->world, stage_body(seat), guild);
}

/* Seats 0 and 1 are Wolves, far apart. Seat 2 is in no guild, and beside seat 0. */
static test_stage *three_players(bool glance) {
    test_stage *stage = stage_open();
    stage->glance = glance;
    tw_guild_id wolves;
    assert_ok(tw_guilds_found(&stage->guilds, "Wolves", &wolves, &err));
    put(stage_join(stage, 0, 0), test_centre(4, 4), wolves);
    put(stage_join(stage, 1, 0), test_centre(60, 60), wolves);
    put(stage_join(stage, 2, 0), test_centre(5, 4), 0);
    stage_step(stage);
    return stage;
}

static size_t copies_encoded(const test_stage *stage, const char *text) {
    const tw_buffer *bytes = &stage->history.batches.items[stage->history.batches.count - 1]->bytes;
    size_t copies = 0, length = strlen(text);
    for (size_t at = 0; at + length <= bytes->count; at++)
        copies += memcmp(bytes->items + at, text, length) == 0;
    return copies;
}

static const tw_briefing *briefing_of(const test_seat *seat) {
    return &tw_client_status(seat->client)->briefing;
}

TEST(test_post_reaches_only_its_address_in_order_and_is_encoded_once) {
    for (int glance = 0; glance <= 1; glance++) {
        test_stage *stage = three_players(glance);
        test_seat *seats = stage->seats;
        tw_world *world = stage->world;
        stage->delay_ticks = 1;
        json_t *data = json_pack("{s:[i,f]}", "a", 1, 0.1);
        tw_post_custom(world, (tw_recipients){.near = stage_body(&seats[0])}, "nearby", NULL);
        tw_post_custom(world, (tw_recipients){.avatar = seats[1].avatar}, "first", data);
        tw_post_custom(world, (tw_recipients){.avatar = seats[1].avatar}, "second", NULL);
        tw_post_chat(world, (tw_recipients){.guild = WOLVES},
                     &(tw_chat){TW_CHAT_GUILD, 7, "Åsa", "at dawn"});
        tw_post_custom(world, (tw_recipients){0}, "everybody", NULL);
        tw_post_result(world, seats[2].avatar, &(tw_result){9, TW_VETOED, .reason = "truce"});
        json_decref(data);
        stage_step(stage);
        stage_require_heard(&seats[0],
                            "chat 1 7 Åsa: at dawn\ncustom nearby \ncustom everybody \n");
        stage_require_heard(&seats[1], "chat 1 7 Åsa: at dawn\ncustom first {\"a\":[1,0.1]}\n"
                                       "custom second \ncustom everybody \n");
        stage_require_heard(&seats[2],
                            "result 9 vetoed: truce\ncustom nearby \ncustom everybody \n");
        static const char *const texts[] = {"nearby", "at dawn", "everybody"};
        for (size_t i = 0; i < TW_COUNT(texts); i++)
            assert_int_equal(copies_encoded(stage, texts[i]), 1);
        stage_step(stage);
        assert_int_equal(seats[0].frame.count + seats[1].frame.count + seats[2].frame.count, 0);
        stage_destroy(stage);
    }
}

TEST(test_post_of_a_deed_is_for_its_audience_and_may_wait_if_far) {
    test_stage *stage = three_players(false);
    stage->delay_ticks = 2;
    tw_post_deed(stage->world, test_centre(9, 9), TW_EVERYONE,
                 &(tw_deed){TW_DEED_IMPACT, 3, 1, {-5, 9000}});
    tw_post_deed(stage->world, test_centre(4, 4), WOLVES, &(tw_deed){TW_DEED_USE, 0, 1, {1, 2}});
    stage_step(stage);
    stage_require_heard(&stage->seats[0], "impact 3 by 1 at -5,9000\nuse 0 by 1 at 1,2\n");
    stage_require_heard(&stage->seats[2], "");
    stage_step(stage);
    stage_step(stage);
    stage_require_heard(&stage->seats[2], "impact 3 by 1 at -5,9000\n");
    stage_require_heard(&stage->seats[1], "");
    stage_destroy(stage);
}

TEST(test_stream_spends_a_few_bytes_on_each_blow_in_a_crowd) {
    enum { CROWD = 2000, WOUNDS = 300, USES = 100 };
    test_stage *stage = three_players(false);
    tw_world *world = stage->world;
    tw_random random = {1};
    tw_entity_def def = {.position = test_centre(3, 3), .size = {TEST_BODY, TEST_BODY}};
    tw_entity *entity;
    for (int i = 0; i < CROWD; i++) assert_ok(tw_entity_spawn(world, &def, &entity, &err));
    stage_step(stage);
    for (int i = 0; i < WOUNDS; i++) {
        entity = tw_entity_get(world, 4 + tw_random_below(&random, CROWD));
        entity->health = tw_random_between(&random, 1, 1000);
        tw_entity_touch(world, entity, TW_CHANGED_HEALTH);
    }
    stage_step(stage);
    assert_in_range(stage->seats[2].frame.count, 2 * WOUNDS, 3 * WOUNDS);
    stage_require_mirrored(stage, &stage->seats[2]);
    for (int i = 0; i < USES; i++)
        tw_post_deed(world, def.position, TW_EVERYONE,
                     &(tw_deed){.actor = 4 + tw_random_below(&random, CROWD), .at = def.position});
    stage_step(stage);
    assert_in_range(stage->seats[2].frame.count, 6 * USES, 7 * USES + 10);
    stage_destroy(stage);
}

TEST(test_briefing_follows_the_abilities_and_the_weather) {
    test_stage *stage = three_players(true);
    tw_world *world = stage->world;
    const test_seat *seat = &stage->seats[0];
    assert_int_equal(briefing_of(seat)->abilities->n_list + briefing_of(seat)->weather->n_fronts,
                     0);
    tw_ability bolt = {.kind = TW_PROJECTILE, .range = 9, .radius = 8, .speed = 7, 6};
    churn_define(world, TW_ABILITIES, "bolt", &bolt, sizeof bolt);
    tw_front rain = {.name = tw_strdup("rain"), .percent = 40};
    tw_vec_push(&rain.outline, (tw_point){-1, 2});
    tw_vec_push(&world->weather, rain);
    world->changes.weather = true;
    stage_step(stage);

    const test_seat *late = stage_join(stage, 3, 0);
    churn_define(world, TW_FIELDS, "other", &(tw_field_rule){0}, sizeof(tw_field_rule));
    stage_step(stage);
    assert_false(stage_mentions(seat, "bolt"));
    const test_seat *const both[] = {seat, late};
    for (size_t i = 0; i < TW_COUNT(both); i++) {
        const Tileward__Ability *told = tw_briefing_ability(briefing_of(both[i]), 0);
        assert_string_equal(told->name, "bolt");
        assert_true(told->kind == TILEWARD__ABILITY_KIND__ABILITY_KIND_PROJECTILE &&
                    told->range == 9 && told->radius == 8 && told->speed == 7 &&
                    told->cooldown == 6);
        assert_null(tw_briefing_ability(briefing_of(both[i]), 1));
        const Tileward__Front *front = briefing_of(both[i])->weather->fronts[0];
        assert_string_equal(front->name, "rain");
        assert_true(front->percent == 40 && front->n_outline == 2 && front->outline[0] == -1);
    }
    stage_destroy(stage);
}

TEST(test_briefing_names_only_the_guilds_that_concern_a_player) {
    test_stage *stage = three_players(false);
    const test_seat *wolf = &stage->seats[0], *loner = &stage->seats[2];
    tw_guild_id ravens, foxes;
    assert_ok(tw_guilds_found(&stage->guilds, "Ravens", &ravens, &err));
    assert_ok(tw_guilds_found(&stage->guilds, "Foxes", &foxes, &err));
    assert_ok(tw_guilds_tie(&stage->guilds, ravens, foxes, TW_ALLY, &err));
    stage_step(stage);
    assert_int_equal(wolf->frame.count + loner->frame.count, 0);

    stage->delay_ticks = 1;
    assert_ok(tw_guilds_tie(&stage->guilds, WOLVES, ravens, TW_ENEMY, &err));
    stage_step(stage);
    assert_int_equal(loner->frame.count, 0);
    assert_true(stage_mentions(wolf, "Ravens") && !stage_mentions(wolf, "Foxes"));
    assert_int_equal(copies_encoded(stage, "Ravens"), 1);
    assert_string_equal(briefing_of(wolf)->player->guild_name, "Wolves");

    tw_guilds_disband(&stage->guilds, ravens);
    stage_step(stage);
    assert_int_equal(briefing_of(wolf)->standing->n_bonds, 0);
    stage_destroy(stage);
}

TEST(test_feed_follows_a_player_to_another_world_and_voids_what_was_under_way) {
    test_stage *stage = three_players(false);
    stage_add_annex(stage, test_world(test_drawn_map("....\n"), test_world_config()));
    test_seat *seat = &stage->seats[0];
    tw_client_steer(seat->client, (tw_point){TW_HEADING_FULL, 0}, false, 0, 0);
    tw_client_act(seat->client, &(tw_client_action){.ability = "slash", .target = 3}, 0);
    stage_cross(stage, seat);
    tw_point start = stage_body(seat)->body.position;
    tw_post_custom(stage->world, (tw_recipients){0}, "old", NULL);
    tw_post_custom(stage->annex, (tw_recipients){0}, "new", NULL);
    stage_step(stage);
    stage_require_heard(seat, "result 2 stale\ncustom new \n");
    stage_require_mirrored(stage, seat);
    assert_point(stage_body(seat)->body.position, start.x, start.y);
    assert_point(tw_client_predict(seat->client, stage->world->tick + 5).position, start.x,
                 start.y);
    assert_int_equal(tw_client_status(seat->client)->resyncs, 0);
    stage_destroy(stage);
}

RUN_TESTS(
    cmocka_unit_test(test_post_reaches_only_its_address_in_order_and_is_encoded_once),
    cmocka_unit_test(test_post_of_a_deed_is_for_its_audience_and_may_wait_if_far),
    cmocka_unit_test(test_stream_spends_a_few_bytes_on_each_blow_in_a_crowd),
    cmocka_unit_test(test_briefing_follows_the_abilities_and_the_weather),
    cmocka_unit_test(test_briefing_names_only_the_guilds_that_concern_a_player),
    cmocka_unit_test(test_feed_follows_a_player_to_another_world_and_voids_what_was_under_way))
