/* Each short cut in a large change of terrain, against the plain way to the same result. */
#include "support/churn.h"
#include "support/test.h"
#include "world/archive.h"
#include "world/combat/fighter.h"
#include "world/edit.h"
#include "world/edits.h"
#include "world/monsters/state.h"
#include "world/reload.h"
#include "world/remap.h"
#include "world/route_state.h"

#include <uv.h>

enum { SEATS = 4, BODIES = 150, GATES = 20, BUILDINGS = 20, REGIONS = 10 };

static const tw_rect usual_cells = {-19, -23, 53, 47};

static tw_map *map_of(uint64_t seed, tw_rect cells, uint64_t version) {
    tw_grid grid = {seed % 3 == TW_GAIT_SIDE ? TW_ORTHOGONAL : (tw_orientation)(seed / 3 % 4),
                    {16, 16},
                    8,
                    seed & 1,
                    seed & 2};
    return test_random_map_on(grid, cells, 8, &(tw_random){seed << 8 | version});
}

static void spawn_many(tw_world *world, int count, tw_prefab prefab, tw_random *random) {
    prefab.head.text = "npc";
    prefab.size = (tw_point){150, 150};
    while (count--) churn_spawn(world, prefab, (tw_placement){0}, random);
}

/* Its bodies do not meet, so the order in which they are woken does not matter. */
static test_stage *stage_of(uint64_t seed) {
    tw_world_config config = test_world_config();
    config.physics = test_physics((tw_gait)(seed % 3));
    config.fog = seed % 4 == 1;
    test_stage *stage = stage_create(test_world(map_of(seed, usual_cells, 0), config));
    tw_world *world = stage->world;
    tw_random random = {seed};
    for (uint32_t i = 0; i < SEATS; i++) stage_join(stage, i, 7);
    spawn_many(world, GATES, (tw_prefab){.fixed = true, .contact.collider = TW_COLLIDER_BLOCK},
               &random);
    spawn_many(world, BUILDINGS, (tw_prefab){.fixed = true, .building = {true, .steps = 1}},
               &random);
    spawn_many(world, REGIONS,
               (tw_prefab){.fixed = true, .contact = {TW_COLLIDER_TRIGGER, .extent = {4000, 4000}}},
               &random);
    spawn_many(world, BODIES, (tw_prefab){0}, &random);
    spawn_many(world, BODIES, (tw_prefab){.speed = 90}, &random);
    TW_EACH (entity, &world->entities)
        if (entity->alive && !entity->body.speed) tw_entity_steer(world, entity, (tw_point){0});
    stage_step(stage);
    return stage;
}

static void play(test_stage *stage, tw_random *random) {
    tw_world *world = stage->world;
    churn_edit(world, random);
    tw_entity *body = stage_body(&stage->seats[tw_random_below(random, SEATS)]);
    tw_entity_teleport(world, body, churn_place(world, random), &(tw_error){0});
    TW_EACH (entity, &world->entities)
        if (entity->alive && tw_contact_kind(entity) == TW_COLLIDER_BLOCK &&
            !tw_random_below(random, 8))
            tw_contact_set_open(world, entity, tw_random_below(random, 2));
}

static void require_true_walls(tw_world *world) {
    tw_edit_settle(world);
    TW_EACH (chunk, &world->chunks) {
        if (!(*chunk)->sheet.masks) continue;
        tw_sheet sheet = tw_chunk_sheet(world, (*chunk)->sheet.blocks);
        for (uint32_t i = 0; i < tw_rect_area(sheet.blocks); i++)
            require(!memcmp(tw_sheet_mask(&sheet, i), tw_sheet_mask(&(*chunk)->sheet, i),
                            sizeof(tw_mask)),
                    "chunk %d,%d has other walls", (*chunk)->at.x, (*chunk)->at.y);
        tw_sheet_clear(&sheet);
    }
}

static void require_same_entity(const tw_entity *a, const tw_entity *b) {
    assert_point(a->body.position, b->body.position.x, b->body.position.y);
    tw_rect extents[] = {tw_contact_extent(a), tw_contact_extent(b)};
    assert_memory_equal(&extents[0], &extents[1], sizeof(tw_rect));
    if (!a->building) return;
    size_t count, other_count;
    const tw_point *cells = tw_building_cells(a, &count),
                   *other_cells = tw_building_cells(b, &other_count);
    assert_int_equal(count, other_count);
    if (count) assert_memory_equal(cells, other_cells, count * sizeof *cells);
}

static void step_alike(test_stage *stages[2]) {
    for (int i = 0; i < 2; i++) {
        stage_step(stages[i]);
        require_true_walls(stages[i]->world);
        for (int seat = 0; seat < SEATS; seat++)
            stage_require_mirrored(stages[i], &stages[i]->seats[seat]);
    }
    TW_EACH (entity, &stages[0]->world->entities)
        if (entity->alive) require_same_entity(entity, tw_entity_get(stages[1]->world, entity->id));
}

static void play_alike(test_stage *stages[2], int ticks, tw_random *random) {
    while (ticks--) {
        tw_random same = *random;
        play(stages[0], &same);
        play(stages[1], random);
        step_alike(stages);
    }
}

static void reload(test_stage *stage, tw_world *fresh) {
    tw_reload_carry_edits(stage->world, fresh, 0);
    test_adopt(stage->world, fresh);
}

typedef struct {
    tw_world *fresh;
    tw_page_copies edits;
    tw_wall_orders walls;
    tw_encoder *encoder;
} preparation;

static void prepare(void *context) {
    preparation *job = context;
    tw_reload_place_edits(job->fresh, &job->edits);
    tw_remap_build_walls(job->fresh, &job->walls);
    job->encoder = tw_encoder_create(job->fresh);
    tw_encoder_pack_ahead(job->encoder);
    tw_page_copies_clear(&job->edits);
    tw_wall_orders_clear(&job->walls);
}

static void capture_edits(tw_world *world) {
    tw_unplaced_list unplaced = {0};
    tw_edits_survey(world, &unplaced);
    tw_vec_clear(&unplaced);
}

/* The walls of one chunk that a player is in, for each seat. */
static void list_sheets(const test_stage *stage, const tw_world *world, const void *sheets[SEATS]) {
    for (int seat = 0; seat < SEATS; seat++) {
        tw_point at = tw_chunk_at(world, stage_body(&stage->seats[seat])->body.position);
        const tw_chunk *chunk = tw_chunk_find(world, at);
        sheets[seat] = chunk ? chunk->sheet.masks : NULL;
    }
}

TEST(test_remap_chunks_made_on_another_thread_are_those_made_when_wanted) {
    size_t taken = 0, outdated = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        print_message("seed %d\n", (int)seed);
        test_stage *stages[] = {stage_of(seed), stage_of(seed)};
        tw_world *world = stages[0]->world;
        tw_random random = {seed};
        for (uint64_t version = 1; version <= 3; version++) {
            tw_rect cells = tw_rect_grow(usual_cells, version == 2 ? 3 : 0);
            capture_edits(world);
            preparation job = {test_world(map_of(seed, cells, version), world->config),
                               tw_reload_copy_edits(world), tw_remap_order_walls(world)};
            uv_thread_t thread;
            assert_int_equal(uv_thread_create(&thread, prepare, &job), 0);
            play_alike(stages, 1, &random);
            assert_int_equal(uv_thread_join(&thread), 0);

            tw_random same = random;
            play(stages[0], &same);
            play(stages[1], &random);
            const void *built[SEATS], *used[SEATS];
            list_sheets(stages[0], job.fresh, built);
            tw_encoder_take_packed(stages[0]->encoder, job.encoder);
            tw_encoder_destroy(job.encoder);
            reload(stages[0], job.fresh);
            list_sheets(stages[0], world, used);
            for (int seat = 0; seat < SEATS; seat++)
                if (built[seat]) ++*(built[seat] == used[seat] ? &taken : &outdated);
            reload(stages[1], test_world(map_of(seed, cells, version), world->config));
            step_alike(stages);
            for (uint32_t seat = 0; seat < SEATS; seat++)
                assert_true(stage_sent_alike(stages[0], stages[1], seat));
            play_alike(stages, 1, &random);
        }
        stage_destroy(stages[0]);
        stage_destroy(stages[1]);
    }
    require(taken > 20 && outdated > 20, "%zu, %zu", taken, outdated);
}

/* Gravity means nothing to a body that walks freely, but another has every entity placed again. */
TEST(test_remap_another_size_gives_what_placing_every_entity_again_does) {
    size_t left_outside = 0;
    for (uint64_t seed = 3 + TW_GAIT_FREE; seed <= 36; seed += 3) {
        print_message("seed %d\n", (int)seed);
        test_stage *stages[] = {stage_of(seed), stage_of(seed)};
        tw_random random = {seed};
        for (uint64_t version = 1; version <= 4; version++) {
            tw_rect cells = tw_rect_move(
                tw_rect_grow(usual_cells, tw_random_between(&random, -15, 5)),
                (tw_point){tw_random_between(&random, -9, 9), tw_random_between(&random, -9, 9)});
            tw_random same = random;
            for (int i = 0; i < 2; i++) {
                const tw_world *world = stages[i]->world;
                play(stages[i], i ? &random : &same);
                TW_EACH (entity, &world->entities)
                    left_outside += !tw_rect_contains(tw_grid_extent(&world->map->grid, cells),
                                                      entity->body.position);
                tw_world_config config = world->config;
                config.physics.gravity.pull += i * (int32_t)version;
                reload(stages[i], test_world(map_of(seed, cells, version), config));
            }
            play_alike(stages, 3, &random);
        }
        stage_destroy(stages[0]);
        stage_destroy(stages[1]);
    }
    assert_true(left_outside > 1000);
}

/* With a `gid` of 1, it reverts them. */
static void edit(tw_world *world, size_t layer, tw_rect cells, uint32_t gid) {
    assert_ok(gid == 1 ? tw_edit_revert(world, (ptrdiff_t)layer, cells, &err)
                       : tw_edit_fill(world, layer, cells, gid, &err));
}

static tw_buffer checkpoint_of(tw_world *world) {
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_world_archive(&archive, world);
    return bytes;
}

/* `map` must be the world's, without its edits. */
static tw_world *restored_from(tw_world *world, tw_map *map) {
    tw_world *copy = test_world(map, world->config);
    copy->guilds = world->guilds;
    copy->tick = world->tick;
    tw_buffer bytes = checkpoint_of(world);
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
    tw_world_archive(&archive, copy);
    require(!archive.problem, "%s", archive.problem);
    tw_vec_clear(&bytes);
    return copy;
}

static void require_same_checkpoints(tw_world *a, tw_world *b) {
    tw_buffer one = checkpoint_of(a), other = checkpoint_of(b);
    assert_true(tw_bytes_equal(tw_buffer_bytes(&one), tw_buffer_bytes(&other)));
    tw_vec_clear(&one);
    tw_vec_clear(&other);
}

/* A checkpoint does not have the chunk that a body was teleported from. */
static void unsettle_bodies(tw_world *world, tw_random *random) {
    TW_EACH (entity, &world->entities) {
        if (!entity->fighter || entity->avatar) continue;
        if (!entity->withdrawn && !tw_random_below(random, 4)) {
            tw_entity_teleport(world, entity, churn_place(world, random), &(tw_error){0});
            tw_body_push(&entity->body, &world->physics, (tw_point){300, 0}, 3);
        }
        if (!tw_random_below(random, 16)) tw_entity_withdraw(world, entity);
    }
}

/* Smaller, larger, with other walls alone, and on another grid. */
static tw_map *version_of(uint64_t seed, uint64_t version) {
    static const int32_t growths[] = {0, -9, 1, 1, 1};
    return map_of(version == 4 ? seed + 3 : seed, tw_rect_grow(usual_cells, growths[version]),
                  version);
}

TEST(test_remap_a_checkpoint_from_either_side_of_a_reload_goes_on_as_the_world_does) {
    for (uint64_t seed = 1; seed <= 8; seed++) {
        print_message("seed %d\n", (int)seed);
        test_stage *stage = stage_of(seed);
        tw_world *world = stage->world;
        tw_random random = {seed};
        spawn_many(world, BODIES, (tw_prefab){.combat.health = 1}, &random);
        for (uint64_t version = 1; version <= 4; version++) {
            test_steps(world, 1);
            unsettle_bodies(world, &random);
            tw_world *worlds[3] = {world, restored_from(world, version_of(seed, version - 1))};
            for (int i = 0; i < 2; i++)
                test_adopt(worlds[i], test_world(version_of(seed, version), world->config));
            worlds[2] = restored_from(world, version_of(seed, version));
            for (uint32_t tick = 0; tick < 4; tick++) {
                for (int i = 1; i < 3; i++) require_same_checkpoints(world, worlds[i]);
                for (int i = 0; i < 3; i++) {
                    if (tick == 1 || tick == 2)
                        edit(worlds[i], WALL_LAYER, world->map->cells, tick - 1);
                    test_steps(worlds[i], 1);
                }
            }
            for (int i = 1; i < 3; i++) tw_world_destroy(worlds[i]);
        }
        stage_destroy(stage);
    }
}

TEST(test_remap_an_entity_that_a_new_map_has_moved_is_saved_again) {
    const tw_grid grids[] = {
        {TW_ORTHOGONAL, {16, 16}}, {TW_ORTHOGONAL, {32, 16}}, {TW_HEXAGONAL, {16, 16}, 8}};
    for (size_t i = 0; i < TW_COUNT(grids); i++) {
        tw_random random = {1};
        tw_world *world =
            test_world(test_random_map((tw_rect){0, 0, 40, 40}, 0, &random), test_world_config());
        tw_entity *sign;
        tw_entity_def def = {.position = test_centre(30, 30), .size = {16, 16}, .fixed = true};
        assert_ok(tw_entity_spawn(world, &def, &sign, &err));
        test_steps(world, 2);
        sign->lasting = world->unsaved.tracked = true;
        tw_map *smaller = test_random_map_on(grids[i], (tw_rect){0, 0, 20, 20}, 0, &random);
        test_adopt(world, test_world(smaller, world->config));
        test_steps(world, 1);
        assert_false(tw_point_equal(sign->body.position, def.position));
        assert_true(sign->unsaved & TW_UNSAVED_MOTION);
        tw_world_destroy(world);
    }
}

TEST(test_remap_goals_and_homes_keep_their_cells_on_another_grid) {
    const tw_grid grids[] = {{TW_ORTHOGONAL, {32, 16}}, {TW_HEXAGONAL, {16, 16}, 8}};
    const tw_rect cells = {0, 0, 40, 40};
    for (size_t i = 0; i < TW_COUNT(grids); i++) {
        tw_random random = {1};
        tw_world *world = test_world(test_random_map(cells, 0, &random), test_world_config());
        tw_entity *wolf;
        tw_entity_def def = {.position = test_centre(30, 20), .size = {16, 16}, .speed = 1};
        assert_ok(tw_entity_spawn(world, &def, &wolf, &err));
        tw_combat_attach(world, wolf, &(tw_combat_traits){.health = 5});
        tw_monsters_attach(world, wolf, &(tw_monster_traits){.temper.leash = 512}, NULL);
        tw_route_start(world, wolf, (tw_errand){test_centre(25, 35)});
        test_adopt(world,
                   test_world(test_random_map_on(grids[i], cells, 0, &random), world->config));

        const tw_point places[][2] = {{wolf->body.position, {30, 20}},
                                      {wolf->monster->home, {30, 20}},
                                      {wolf->monster->post, {30, 20}},
                                      {wolf->fighter->respawn_point, {30, 20}},
                                      {wolf->route->errand.goal, {25, 35}}};
        for (size_t k = 0; k < TW_COUNT(places); k++)
            assert_true(
                tw_point_equal(tw_grid_cell_at(&world->map->grid, places[k][0]), places[k][1]));
        assert_false(tw_point_equal(wolf->body.position, def.position));
        tw_world_destroy(world);
    }
}

TEST(test_remap_a_large_edit_gives_what_the_same_in_rows_does) {
    size_t awake[2] = {0};
    for (uint64_t seed = 1; seed <= 12; seed++) {
        print_message("seed %d\n", (int)seed);
        test_stage *stages[] = {stage_of(seed), stage_of(seed)};
        tw_random random = {seed};
        for (uint32_t round = 0; round < 4; round++) {
            tw_rect cells = tw_rect_grow(usual_cells, -tw_random_between(&random, 0, 3));
            size_t layer = round == 2 ? GROUND_LAYER : WALL_LAYER;
            edit(stages[0]->world, layer, cells, round % 2);
            for (int32_t y = cells.top; y < cells.bottom; y++)
                edit(stages[1]->world, layer, (tw_rect){cells.left, y, cells.right, y + 1},
                     round % 2);
            for (int i = 0; i < 2; i++) awake[i] += stages[i]->world->awake.count;
            play_alike(stages, 4, &random);
        }
        stage_destroy(stages[0]);
        stage_destroy(stages[1]);
    }
    require(awake[0] < awake[1] * 9 / 10, "%zu, %zu", awake[0], awake[1]);
}

RUN_TESTS(cmocka_unit_test(test_remap_chunks_made_on_another_thread_are_those_made_when_wanted),
          cmocka_unit_test(test_remap_another_size_gives_what_placing_every_entity_again_does),
          cmocka_unit_test(
              test_remap_a_checkpoint_from_either_side_of_a_reload_goes_on_as_the_world_does),
          cmocka_unit_test(test_remap_an_entity_that_a_new_map_has_moved_is_saved_again),
          cmocka_unit_test(test_remap_goals_and_homes_keep_their_cells_on_another_grid),
          cmocka_unit_test(test_remap_a_large_edit_gives_what_the_same_in_rows_does))
