#include "stream/summaries.h"
#include "support/grids.h"
#include "support/mazes.h"
#include "support/stage.h"
#include "support/test.h"
#include "world/edit.h"
#include "world/fog/fog.h"
#include "world/land/territory.h"
#include "world/march/march.h"

enum { GUILDS = 3, RATE = 20, CHUNK_SIZE = 8, CHUNK_UNITS = CHUNK_SIZE * TW_BLOCK_UNITS };

static test_stage *open_stage(tw_map *map, bool fog) {
    tw_world_config config = test_world_config();
    config.commanders = true;
    config.camera_chunks_per_s = 4;
    config.fog = fog;
    config.land_sight_steps = 1;
    test_stage *stage = stage_create(test_world(map, config));
    static const char *const names[GUILDS] = {"Ash", "Birch", "Cedar"};
    for (size_t i = 0; i < GUILDS; i++)
        assert_ok(tw_guilds_found(&stage->guilds, names[i], &(tw_guild_id){0}, &err));
    return stage;
}

static test_stage *open_squares(tw_rect cells, bool fog) {
    return open_stage(test_random_map(cells, 0, &(tw_random){1}), fog);
}

static void look(test_seat *seat, tw_point at, bool zoomed_out) {
    tw_camera_aim(seat->world, seat->avatar, 1, &at);
    tw_camera_zoom(seat->world, seat->avatar, 0, zoomed_out);
}

static test_seat *join(test_stage *stage, uint32_t index, tw_guild_id guild) {
    test_seat *seat = stage_join(stage, index, 0);
    tw_entity_set_guild(stage->world, stage_body(seat), guild);
    look(seat, (tw_point){0}, true);
    return seat;
}

/* Returns how many bytes the seat was sent. */
static size_t run(test_stage *stage, const test_seat *seat, int ticks) {
    size_t bytes = 0;
    for (; ticks; ticks--) {
        stage_step(stage);
        bytes += seat->frame.count;
    }
    return bytes;
}

static const tw_mirror_summaries *summaries_of(const test_seat *seat) {
    return &tw_client_mirror(seat->client)->summaries;
}

static const tw_mirror_summary *summary_at(const test_seat *seat, tw_point chunk) {
    const tw_mirror_summary *found = tw_mirror_summaries_find(summaries_of(seat), chunk);
    require(found, "there is no summary of %d,%d", chunk.x, chunk.y);
    return found;
}

static tw_entity *spawn(tw_world *world, tw_point cell, tw_entity_def def) {
    def.position = tw_grid_centre(&world->map->grid, cell);
    def.size = (tw_point){16, 16};
    def.speed = TEST_SPEED;
    tw_entity *entity;
    assert_ok(tw_entity_spawn(world, &def, &entity, &err));
    return entity;
}

static void change_at_random(tw_world *world, tw_random *random) {
    tw_rect cells = world->map->cells;
    tw_point cell = test_random_cell(cells, random);
    tw_guild_id guild = tw_random_below(random, GUILDS + 1);
    uint32_t kind = tw_random_below(random, 8);
    if (kind == 0) {
        tw_rect patch = tw_rect_intersect(tw_rect_grow(tw_rect_at(cell), 2), cells);
        for (uint32_t i = 0; i < tw_rect_area(patch); i++)
            test_set_owner(world, tw_rect_cell(patch, i), guild);
        assert_ok(tw_edit_fill(world, GROUND_LAYER, patch, guild, &err));
    } else if (kind == 1) {
        tw_entity *entity =
            &world->entities.items[tw_random_below(random, (uint32_t)world->entities.count)];
        if (entity->alive && !entity->avatar) tw_entity_remove(world, entity);
    } else {
        tw_entity *entity = spawn(world, cell,
                                  (tw_entity_def){.name = "Keep",
                                                  .guild = guild,
                                                  .hidden = tw_random_below(random, 5) == 0,
                                                  .is_public = tw_random_below(random, 5) == 0,
                                                  .sight_steps = 2,
                                                  .landmark = kind == 2,
                                                  .fixed = kind < 4});
        /* So slowly that it is still on its first step when it is looked for. */
        tw_march_order order = {test_random_cell(cells, random), .speed = TW_MARCH_MIN_SPEED};
        if (kind == 4) assert_ok(tw_march_start(world, entity, &order, &err));
    }
}

static size_t part_of(tw_point position) {
    enum { PART_UNITS = CHUNK_UNITS / TW_SUMMARY_SIDE };
    return (size_t)tw_floor_mod(position.y, CHUNK_UNITS) / PART_UNITS * TW_SUMMARY_SIDE +
           (size_t)tw_floor_mod(position.x, CHUNK_UNITS) / PART_UNITS;
}

static void require_ground(tw_world *world, tw_guild_id viewer, tw_point chunk,
                           const tw_mirror_summary *got) {
    const tw_map *map = world->map;
    tw_rect box = tw_rect_scale(tw_rect_at(chunk), CHUNK_UNITS);
    tw_rect cells = tw_rect_intersect(tw_grid_cells_touching(&map->grid, box), map->cells);
    uint32_t land[TW_SUMMARY_PARTS][GUILDS + 1] = {0};
    uint32_t unseen = world->config.fog ? TW_SUMMARY_ALL_PARTS : 0;
    for (uint32_t i = 0; i < tw_rect_area(cells); i++) {
        tw_point cell = tw_rect_cell(cells, i), centre = tw_grid_centre(&map->grid, cell);
        if (!tw_rect_contains(box, centre) || !tw_fog_sees(world, viewer, cell)) continue;
        unseen &= ~(1U << part_of(centre));
        tw_guild_id owner = tw_territory_owner(world, cell);
        land[part_of(centre)][owner] += owner != 0;
    }
    assert_int_equal(got->summary->unseen, unseen);
    for (int32_t part = 0; part < TW_SUMMARY_PARTS; part++) {
        tw_guild_id owner = 0;
        for (tw_guild_id guild = 1; guild <= GUILDS; guild++)
            if (land[part][guild] > land[part][owner]) owner = guild;
        assert_int_equal(got->owners[part], owner);
        tw_point middle = {box.left + (2 * (part % 4) + 1) * CHUNK_UNITS / 8,
                           box.top + (2 * (part / 4) + 1) * CHUNK_UNITS / 8};
        assert_int_equal(got->terrain[part], tw_tiles_get(map->layers.items[GROUND_LAYER].tiles,
                                                          tw_grid_cell_at(&map->grid, middle)));
    }
}

static bool lists(const Tileward__Summary *summary, const tw_entity *entity) {
    tw_point corner = tw_point_scale((tw_point){summary->chunk_x, summary->chunk_y}, CHUNK_UNITS);
    for (size_t i = 0; i < summary->n_landmarks; i++) {
        const Tileward__Landmark *mark = summary->landmarks[i];
        if (mark->entity == (uint64_t)entity->id)
            return mark->guild == entity->guild && strcmp(mark->name, entity->name) == 0 &&
                   tw_point_equal(tw_point_add(corner, tw_wire_read_point(mark->at)),
                                  entity->body.position);
    }
    return false;
}

/* Returns how many entities it has checked. */
static uint32_t require_entities(tw_world *world, tw_guild_id viewer, tw_point chunk,
                                 const Tileward__Summary *got) {
    uint32_t crowds[GUILDS + 1] = {0}, landmarks = 0, known = 0;
    TW_EACH (entity, &world->entities) {
        if (!entity->alive || entity->avatar ||
            !tw_point_equal(tw_chunk_at(world, entity->body.position), chunk) ||
            !tw_fog_sees_entity(world, world->config.fog ? viewer : TW_EVERYONE, entity))
            continue;
        known++;
        landmarks += entity->landmark;
        if (entity->landmark) assert_true(lists(got, entity));
        crowds[entity->guild] += !(entity->status & TW_STATUS_FIXED);
    }
    assert_int_equal(got->n_landmarks, landmarks);
    for (size_t i = 0; i < got->n_crowds; i += 2) {
        assert_in_range(crowds[got->crowds[i]], got->crowds[i + 1], 2 * got->crowds[i + 1] - 1);
        crowds[got->crowds[i]] = 0;
    }
    for (size_t guild = 0; guild <= GUILDS; guild++) assert_int_equal(crowds[guild], 0);
    return known;
}

static uint32_t require_summarised(const test_seat *seat) {
    tw_world *world = seat->world;
    uint32_t known = 0;
    assert_int_equal(summaries_of(seat)->pages.count, tw_rect_area(world->chunk_bounds));
    for (uint32_t i = 0; i < tw_rect_area(world->chunk_bounds); i++) {
        tw_point chunk = tw_rect_cell(world->chunk_bounds, i);
        const tw_mirror_summary *got = summary_at(seat, chunk);
        require_ground(world, stage_body(seat)->guild, chunk, got);
        known += require_entities(world, stage_body(seat)->guild, chunk, got->summary);
    }
    return known;
}

TEST(test_summaries_come_to_be_what_each_guild_may_know) {
    for (int seed = 0; seed < TEST_GRID_COUNT; seed += 3) {
        tw_random random = {(uint64_t)seed};
        test_stage *stage = open_stage(
            test_random_map_on(test_grid(seed), (tw_rect){-25, -9, 20, 15}, 0, &random), seed % 4);
        test_seat *seats[] = {join(stage, 0, 1), join(stage, 1, 2), join(stage, 2, 2)};
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 50; i++) {
                change_at_random(stage->world, &random);
                if (i % 2) stage_step(stage);
            }
            tw_entity_set_guild(stage->world, stage_body(seats[2]), (tw_guild_id)round + 1);
            run(stage, seats[0], 4 * RATE);
            for (size_t i = 0; i < TW_COUNT(seats); i++) assert_true(require_summarised(seats[i]));
        }
        stage_destroy(stage);
    }
}

TEST(test_summaries_follow_the_camera_and_build_no_chunk) {
    enum { VIEW = TW_VIEW_DISTRICTS * TW_DISTRICT_SIDE, FAR = 300 };
    test_stage *stage = open_squares((tw_rect){0, 0, (FAR + 1) * CHUNK_SIZE, 8}, false);
    test_seat *seat = join(stage, 0, 1);
    run(stage, seat, 2 * RATE);
    assert_int_equal(summaries_of(seat)->pages.count, VIEW);
    summary_at(seat, (tw_point){0, 0});
    assert_int_equal(stage->world->chunks.count, 0);

    look(seat, (tw_point){150 * CHUNK_UNITS, 0}, true);
    run(stage, seat, 2 * RATE);
    assert_int_equal(summaries_of(seat)->pages.count, VIEW);
    summary_at(seat, (tw_point){150 - VIEW / 2 + TW_DISTRICT_SIDE, 0});
    summary_at(seat, (tw_point){150 + VIEW / 2 - TW_DISTRICT_SIDE, 0});
    assert_in_range(run(stage, seat, 2 * RATE), 0, 16); /* Heartbeats alone. */

    tw_avatar_resync(stage->world, seat->avatar);
    run(stage, seat, 2 * RATE);
    assert_int_equal(summaries_of(seat)->pages.count, VIEW);
    look(seat, (tw_point){0}, false);
    stage_step(stage);
    assert_int_equal(summaries_of(seat)->pages.count, 0);
    stage_destroy(stage);
}

TEST(test_summaries_keep_to_their_allowance_and_put_land_before_crowds) {
    enum { SIDE = 48, SECONDS = 4 };
    test_stage *stage = open_squares((tw_rect){0, 0, SIDE * CHUNK_SIZE, SIDE * CHUNK_SIZE}, false);
    tw_world *world = stage->world;
    test_seat *seat = join(stage, 0, 1);
    run(stage, seat, 3 * RATE);
    assert_int_equal(summaries_of(seat)->pages.count, SIDE * SIDE);
    for (int32_t i = 0; i < SIDE * SIDE; i++)
        spawn(world, (tw_point){i % SIDE * CHUNK_SIZE, i / SIDE * CHUNK_SIZE}, (tw_entity_def){0});
    test_set_owner(world, (tw_point){SIDE * CHUNK_SIZE - 1, 0}, 3);

    size_t bytes = run(stage, seat, 2 * RATE);
    assert_int_equal(summary_at(seat, (tw_point){SIDE - 1, 0})->owners[3], 3);
    assert_string_equal(tw_notes_get(&tw_client_mirror(seat->client)->banners, 3), "Cedar");
    bytes += run(stage, seat, (SECONDS - 2) * RATE);
    assert_in_range(bytes, (SECONDS - 1) * TW_SUMMARIES_BYTES_PER_S,
                    (SECONDS + 1) * TW_SUMMARIES_BYTES_PER_S);
    run(stage, seat, SECONDS * RATE);
    for (int32_t i = 0; i < SIDE * SIDE; i++)
        assert_int_equal(summary_at(seat, (tw_point){i % SIDE, i / SIDE})->summary->n_crowds, 2);
    stage_destroy(stage);
}

TEST(test_summaries_do_not_show_that_another_has_been_looking) {
    for (int fog = 0; fog < 2; fog++) {
        test_stage *stages[2];
        tw_random randoms[2] = {{1}, {1}};
        for (int i = 0; i < 2; i++) {
            stages[i] = open_squares((tw_rect){0, 0, 200, 70}, fog);
            look(join(stages[i], 1, 2), (tw_point){0}, i == 0);
            look(join(stages[i], 0, 1), (tw_point){0}, false);
        }
        size_t bytes = 0;
        for (int tick = 0; tick < 6 * RATE; tick++) {
            for (int i = 0; i < 2; i++) {
                if (tick == 2 * RATE + 7) look(&stages[i]->seats[0], (tw_point){0}, true);
                change_at_random(stages[i]->world, &randoms[i]);
                stage_step(stages[i]);
            }
            const tw_buffer *with = &stages[0]->seats[0].frame,
                            *without = &stages[1]->seats[0].frame;
            assert_int_equal(with->count, without->count);
            if (with->count) assert_memory_equal(with->items, without->items, with->count);
            bytes += tick > 2 * RATE + 7 ? with->count : 0;
        }
        assert_true(bytes > TW_SUMMARIES_BYTES_PER_S);
        for (int i = 0; i < 2; i++) stage_destroy(stages[i]);
    }
}

TEST(test_summaries_name_only_the_oldest_landmarks_of_a_chunk) {
    test_stage *stage = open_squares((tw_rect){0, 0, 8, 8}, false);
    test_seat *seat = join(stage, 0, 1);
    tw_entity_id ids[2 * TW_SUMMARY_MAX_LANDMARKS];
    for (size_t i = 0; i < TW_COUNT(ids); i++) {
        ids[i] = spawn(stage->world, (tw_point){1, 1}, (tw_entity_def){.landmark = true})->id;
        if (i == 4) tw_entity_remove(stage->world, tw_entity_get(stage->world, ids[0]));
        stage_step(stage);
    }
    run(stage, seat, 2 * RATE);
    const Tileward__Summary *summary = summary_at(seat, (tw_point){0})->summary;
    assert_int_equal(summary->n_landmarks, TW_SUMMARY_MAX_LANDMARKS);
    for (size_t i = 0; i < summary->n_landmarks; i++)
        assert_int_equal(summary->landmarks[i]->entity, ids[i + 1]);
    stage_destroy(stage);
}

RUN_TESTS(cmocka_unit_test(test_summaries_come_to_be_what_each_guild_may_know),
          cmocka_unit_test(test_summaries_follow_the_camera_and_build_no_chunk),
          cmocka_unit_test(test_summaries_keep_to_their_allowance_and_put_land_before_crowds),
          cmocka_unit_test(test_summaries_do_not_show_that_another_has_been_looking),
          cmocka_unit_test(test_summaries_name_only_the_oldest_landmarks_of_a_chunk))
