/* What real clients are shown of marches. */
#include "support/armies.h"
#include "support/grids.h"
#include "support/stage.h"
#include "support/test.h"
#include "world/fog/fog.h"

#include <inttypes.h>

static test_stage *stage_on(tw_map *map, bool fog) {
    tw_world_config config = test_world_config();
    config.fog = fog;
    test_stage *stage = stage_create(test_world(map, config));
    test_found_guilds(&stage->guilds);
    return stage;
}

static test_seat *join(test_stage *stage, uint32_t index, tw_guild_id guild) {
    test_seat *seat = stage_join(stage, index, 0);
    stage_body(seat)->sight_steps = 3;
    tw_entity_set_guild(stage->world, stage_body(seat), guild);
    return seat;
}

static uint64_t hash_step(tw_entity_id id, const tw_march_step *step) {
    uint64_t hash = tw_mix(id + tw_mix(step->start + tw_mix(step->end)));
    hash = tw_mix(hash + tw_table_key(step->from.x, step->from.y));
    return tw_mix(hash + tw_table_key(step->to.x, step->to.y));
}

static uint64_t hash_look(uint32_t speed, uint32_t guild, uint32_t status) {
    return tw_mix(speed + tw_mix(guild + tw_mix(status)));
}

static bool may_see(const tw_world *world, const tw_channel *channel, const tw_entity *entity,
                    const tw_march_step *step) {
    if (!world->config.fog) return channel->audience == entity->audience;
    if (channel->audience == tw_entity_side(entity)) return true;
    tw_sight sight = tw_fog_sight(channel);
    const tw_vision *vision = step->start < sight.horizon ? sight.all : sight.steady;
    return !(entity->status & TW_STATUS_HIDDEN) && tw_vision_has(vision, step->from) &&
           tw_vision_has(vision, step->to);
}

/* Goes through every step of every march. Adds to *glimpsed those of other guilds. */
static uint64_t sum_due(const tw_world *world, const tw_channel *channel, size_t *glimpsed) {
    uint64_t sum = 0;
    TW_EACH (entity, &world->entities) {
        if (!entity->march) continue;
        tw_stretch way = tw_march_way(entity);
        for (tw_march_step step = tw_stretch_begin(&way); tw_stretch_next(&way, &step);) {
            if (step.end <= tw_beat_of(world->tick) ||
                !tw_rect_contains(channel->chunk->box,
                                  tw_grid_centre(&world->map->grid, step.from)) ||
                !may_see(world, channel, entity, &step))
                continue;
            sum += hash_step(entity->id, &step) ^
                   hash_look((uint32_t)entity->body.speed, entity->guild, entity->status);
            *glimpsed += channel->audience != entity->guild;
        }
    }
    return sum;
}

static uint64_t sum_mirrored(const tw_table *marches, uint64_t now) {
    uint64_t sum = 0;
    const tw_mirror_march *march;
    for (size_t cursor = 0; (march = tw_table_next(marches, &cursor));) {
        const Tileward__Look *look = march->shown->look;
        for (size_t i = 0; i < march->shown->n_stretches; i++) {
            tw_stretch part = tw_wire_stretch(march->shown->stretches[i]);
            for (tw_march_step step = tw_stretch_begin(&part); tw_stretch_next(&part, &step);)
                if (step.end > now)
                    sum += hash_step(march->shown->entity, &step) ^
                           hash_look(look->speed, look->guild, look->status);
        }
    }
    return sum;
}

static void require_shown(const test_seat *seat, uint64_t seed, size_t *glimpsed) {
    const tw_world *world = seat->world;
    const tw_mirror *mirror = tw_client_mirror(seat->client);
    require(tw_client_status(seat->client)->mismatches == 0,
            "seed %" PRIu64 ", tick %" PRIu64 ": a mismatch", seed, world->tick);
    for (uint32_t number = 0; number < tw_channel_number_count(world); number++) {
        const tw_channel *channel = seat->avatar->interest.held[number];
        if (!channel) continue;
        require(sum_mirrored(&mirror->channels.items[number]->marches, tw_beat_of(world->tick)) ==
                    sum_due(world, channel, glimpsed),
                "seed %" PRIu64 ", tick %" PRIu64 ": channel %u differs", seed, world->tick,
                number);
    }
}

static void play(uint64_t seed, bool fog, size_t *glimpsed) {
    tw_random random = {seed};
    test_stage *stage = stage_on(test_random_map_on(test_grid((int)(seed % TEST_GRID_COUNT)),
                                                    (tw_rect){-13, -11, 13, 13}, 4, &random),
                                 fog);
    tw_world *world = stage->world;
    for (uint32_t i = 0; i < 24; i++)
        test_army(world, test_any_cell(world, &random), 1 + i % TEST_ARMY_GUILDS);
    test_seat *seats[] = {join(stage, 0, 1), join(stage, 1, 1), join(stage, 2, 2),
                          join(stage, 3, 0)};
    stage_step(stage); /* So that channels are held before there is any march. */
    for (int tick = 0; tick < 120; tick++) {
        for (int i = 0; i < 3; i++) test_meddle(world, &stage->guilds, &random);
        test_seat *seat = seats[tw_random_below(&random, TW_COUNT(seats))];
        tw_point place = tw_grid_centre(&world->map->grid, test_any_cell(world, &random));
        if (tick % 4 == 0) tw_entity_teleport(world, stage_body(seat), place, &(tw_error){0});
        seat->avatar->news.check = true;
        stage_step(stage);
        for (size_t i = 0; i < TW_COUNT(seats); i++) require_shown(seats[i], seed, glimpsed);
    }
    stage_destroy(stage);
}

TEST(test_marches_are_mirrored_as_far_as_they_may_be_seen) {
    for (uint64_t fog = 0; fog <= 1; fog++) {
        size_t glimpsed = 0;
        for (uint64_t seed = fog; seed < TEST_GRID_COUNT; seed += 5) play(seed, fog, &glimpsed);
        assert_true(glimpsed > 10000);
    }
}

/* Of all that a guild is sent while another's army goes by it, from 0,4 towards `goal`. */
static uint64_t hash_passing(tw_point goal, int32_t row, bool turns_back) {
    test_stage *stage =
        stage_on(test_random_map((tw_rect){0, 0, 24, 16}, 0, &(tw_random){1}), true);
    tw_world *world = stage->world;
    test_seat *seat = join(stage, 0, 1);
    assert_ok(tw_entity_teleport(world, stage_body(seat), test_centre(5, 4), &err));
    tw_entity_id army = test_army(world, (tw_point){0, row}, 2);
    assert_ok(tw_march_start(world, tw_entity_get(world, army), &(tw_march_order){goal, .speed = 5},
                             &err));
    uint64_t hash = 0;
    for (int tick = 0; tick < 120; tick++) {
        if (turns_back && tick == 50)
            assert_ok(tw_march_start(world, tw_entity_get(world, army), &(tw_march_order){{10, 12}},
                                     &err));
        stage_step(stage);
        hash = tw_mix(hash + 1);
        TW_EACH (byte, &seat->frame) hash = tw_mix(hash + *byte);
    }
    stage_destroy(stage);
    return hash;
}

TEST(test_marches_tell_nothing_of_where_or_when_they_end_under_fog) {
    uint64_t hash = hash_passing((tw_point){20, 4}, 4, false);
    assert_true(hash == hash_passing((tw_point){11, 4}, 4, false));
    assert_true(hash == hash_passing((tw_point){20, 4}, 4, true));
    assert_false(hash == hash_passing((tw_point){20, 5}, 5, false));
}

TEST(test_marches_send_nothing_while_under_way) {
    test_stage *stage =
        stage_on(test_random_map((tw_rect){0, 0, 16, 8}, 0, &(tw_random){1}), false);
    tw_world *world = stage->world;
    test_seat *seat = join(stage, 0, 1);
    tw_entity *army = tw_entity_get(world, test_army(world, (tw_point){0, 0}, 2));
    assert_ok(tw_march_start(world, army, &(tw_march_order){{15, 0}, .speed = 5}, &err));
    stage_step(stage);
    assert_non_null(tw_table_get(&tw_client_mirror(seat->client)->marches, army->id));
    for (int tick = 1; tick < 59; tick++) {
        tw_world_step(world);
        assert_int_equal(world->changes.channels.count, 0);
        tw_world_forget_changes(world);
    }
    stage_destroy(stage);
}

RUN_TESTS(cmocka_unit_test(test_marches_are_mirrored_as_far_as_they_may_be_seen),
          cmocka_unit_test(test_marches_tell_nothing_of_where_or_when_they_end_under_fog),
          cmocka_unit_test(test_marches_send_nothing_while_under_way))
