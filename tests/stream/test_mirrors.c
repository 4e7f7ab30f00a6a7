#include "support/churn.h"
#include "support/test.h"

#include <inttypes.h>

enum { SEATS = 6 };

static void disturb_a_seat(test_stage *stage, tw_random *random) {
    uint32_t index = tw_random_below(random, SEATS), choice = tw_random_below(random, 60);
    test_seat *seat = &stage->seats[index];
    if (!seat->avatar)
        stage_join(stage, index, tw_random_below(random, 3) * 7);
    else if (choice == 0)
        stage_leave(stage, seat);
    else if (choice == 1 || seat->world == stage->annex)
        stage_cross(stage, seat);
    else if (choice < 20)
        churn_entity(seat->world, stage_body(seat), random);
    else
        churn_client(seat, random);
}

static void disturb_the_guilds(test_stage *stage, tw_random *random) {
    tw_guild_id a = 1 + tw_random_below(random, CHURN_GUILDS), b = a % CHURN_GUILDS + 1;
    tw_relation relation = (tw_relation)tw_random_below(random, 3);
    uint32_t choice = tw_random_below(random, 3);
    if (choice == 0) assert_ok(tw_guilds_tie(&stage->guilds, a, b, relation, &err));
    if (choice == 1) tw_guilds_untie(&stage->guilds, a, b);
    if (choice == 2) stage->world->strangers = relation;
}

static void disturb_the_world(test_stage *stage, tw_random *random) {
    tw_world *world = stage->world;
    uint32_t choice = tw_random_below(random, 32);
    tw_guild_id guild = tw_random_below(random, CHURN_GUILDS + 1);
    bool hidden = tw_random_below(random, 3) == 0;
    tw_entity *entity =
        &world->entities.items[tw_random_below(random, (uint32_t)world->entities.count)];
    if (choice < 3) {
        tw_player_id owner = tw_random_below(random, SEATS + 1);
        tw_prefab prefab = churn_prefab(random);
        prefab.hidden = hidden;
        churn_spawn(world, prefab, (tw_placement){.name = "é", .guild = guild, .owner = owner},
                    random);
    } else if (choice < 5) {
        churn_edit(world, random);
    } else if (choice == 5) {
        disturb_the_guilds(stage, random);
    } else if (entity->alive) {
        if (choice == 6 && !entity->avatar) tw_entity_remove(world, entity);
        if (choice == 7 || choice == 8) tw_entity_set_guild(world, entity, guild);
        if (choice == 9 || choice == 10)
            tw_entity_set_status(world, entity, TW_STATUS_HIDDEN, hidden);
        if (choice == 11) churn_post(world, entity, random);
        if (choice == 12)
            churn_attack(world, entity, churn_neighbour(world, entity, 0), hidden, random);
        if (choice > 12) churn_entity(world, entity, random);
    }
}

static void require_no_body_in_a_wall(tw_world *world) {
    tw_walls walls = tw_chunk_walls(world, NULL);
    TW_EACH (entity, &world->entities)
        require(!entity->alive || entity->status & TW_STATUS_FIXED || entity->check_walls ||
                    !tw_walls_overlap(&walls, tw_body_box(&entity->body)),
                "tick %d: entity %" PRIu64 " is in a wall", (int)world->tick, entity->id);
}

TEST(test_stream_mirrors_stay_exact_under_churn) {
    size_t notes = 0, owned = 0;
    for (uint64_t seed = 1; seed <= 18; seed++) {
        tw_random random = {seed};
        test_stage *stage = churn_stage(seed);
        stage->world->config.fog = seed > 12;
        stage_add_annex(stage, test_world(test_drawn_map("....\n"), test_world_config()));
        for (int tick = 0; tick < 300; tick++) {
            if (tick % 40 == 0) stage->delay_ticks = tw_random_below(&random, 3) * 3;
            for (uint32_t i = tw_random_below(&random, 3); i; i--) disturb_a_seat(stage, &random);
            for (uint32_t i = tw_random_below(&random, 10); i; i--)
                disturb_the_world(stage, &random);
            stage_step(stage);
            require_no_body_in_a_wall(stage->world);
            for (const test_seat *seat = stage->seats; seat < stage->seats + SEATS; seat++) {
                if (!seat->avatar) continue;
                /* With nothing waiting for it, a client is right without being sent a frame. */
                if (!seat->feed.waiting_since)
                    stage_require_mirrored(stage, seat);
                else
                    assert_true(stage->world->tick - seat->feed.waiting_since < stage->delay_ticks);
                const tw_mirror *mirror = tw_client_mirror(seat->client);
                owned += mirror->owned.texts.count;
                TW_EACH (channel, &mirror->channels)
                    notes += *channel ? (*channel)->notes.texts.count : 0;
            }
        }
        stage_destroy(stage);
    }
    assert_true(notes > 1000 && owned > 1000);
}

RUN_TESTS(cmocka_unit_test(test_stream_mirrors_stay_exact_under_churn))
