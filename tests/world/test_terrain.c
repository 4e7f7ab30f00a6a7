#include "support/grids.h"
#include "support/test.h"
#include "support/worlds.h"
#include "world/edit.h"
#include "world/reload.h"
#include "world/room.h"
#include "world/terrain.h"

enum { GRASS_GID = 1, CRACKED_GID = 3, STONE_GID = 4, TILE = TW_TILE_UNITS };

static const char *const rampart = ".......\n"
                                   ".......\n"
                                   "#######\n"
                                   "#######\n"
                                   ".......\n";

static void define(tw_world *world, const char *name, uint32_t gid, tw_terrain_kind kind) {
    json_t *source = json_pack("{s:s, s:[i]}", "name", name, "gids", (int)gid);
    kind.gids = json_object_get(source, "gids");
    kind.layer = gid == GRASS_GID ? "ground" : "walls";
    assert_ok(tw_catalog_put(&world->catalog, TW_TERRAINS, source, &kind, sizeof kind, &err));
    json_decref(source);
}

static tw_world *world_of(tw_map *map, uint64_t regrow_ticks) {
    tw_world *world = test_world(map, test_world_config());
    define(world, "wall", WALL_GID, (tw_terrain_kind){.health = 10, .regrow_ticks = regrow_ticks});
    return world;
}

static uint32_t gid_at(const tw_world *world, int32_t x, int32_t y) {
    return tw_tiles_get(world->map->layers.items[WALL_LAYER].tiles, (tw_point){x, y});
}

static uint32_t strike(tw_world *world, int32_t x, int32_t y, int64_t amount) {
    return tw_terrain_damage_cells(world, tw_rect_at((tw_point){x, y}), amount, NULL);
}

static void put(tw_world *world, int32_t x, int32_t y, uint32_t gid) {
    assert_ok(tw_edit_fill(world, WALL_LAYER, tw_rect_at((tw_point){x, y}), gid, &err));
}

static bool has_room(tw_world *world, int32_t x, int32_t y) {
    tw_error blocked;
    return tw_entity_check_room(world, test_centre(x, y), world->config.player_size, &blocked) ==
           TW_OK;
}

TEST(test_terrain_breaks_and_grows_back_from_its_last_blow) {
    tw_world *world = world_of(test_drawn_map(rampart), 20);
    assert_int_equal(strike(world, 3, 1, 99), 0);
    assert_int_equal(strike(world, 3, 2, 9), 1);
    test_steps(world, 20);
    strike(world, 3, 2, 9);
    test_steps(world, 19);
    assert_false(has_room(world, 3, 2));
    strike(world, 3, 2, 1);
    test_steps(world, 19);
    assert_true(has_room(world, 3, 2));
    test_steps(world, 1);
    assert_false(has_room(world, 3, 2));
    assert_int_equal(tw_terrain_wound_count(world), 0);
    tw_world_destroy(world);
}

TEST(test_terrain_breaks_in_stages_and_keeps_its_flips) {
    tw_world *world = world_of(test_drawn_map(rampart), 0);
    define(world, "wall", WALL_GID,
           (tw_terrain_kind){.health = 10, .becomes = CRACKED_GID, .regrow_ticks = 5});
    define(world, "cracked", CRACKED_GID, (tw_terrain_kind){.health = 2});
    put(world, 3, 2, WALL_GID | TW_GID_FLIP_X);
    strike(world, 3, 2, INT64_MAX);
    assert_int_equal(gid_at(world, 3, 2), CRACKED_GID | TW_GID_FLIP_X);
    test_steps(world, 4);
    strike(world, 3, 2, 2);
    test_steps(world, 4);
    assert_int_equal(gid_at(world, 3, 2), 0);
    test_steps(world, 1);
    assert_int_equal(gid_at(world, 3, 2), WALL_GID | TW_GID_FLIP_X);
    tw_world_destroy(world);
}

TEST(test_terrain_blast_runs_along_a_face_and_not_through_it) {
    tw_world *world = world_of(test_drawn_map(rampart), 0);
    tw_point face = {3 * TILE + TILE / 2, 2 * TILE - 1};
    assert_int_equal(tw_terrain_damage(world, test_centre(3, 1), 0, 1, NULL), 0);
    assert_int_equal(tw_terrain_damage(world, face, 0, 1, NULL), 1);
    assert_int_equal(tw_terrain_wound(world, WALL_LAYER, (tw_point){3, 2})->damage, 1);
    assert_int_equal(tw_terrain_damage(world, face, 2 * TILE, 10, NULL), 5);
    for (int32_t x = 0; x < 7; x++) {
        assert_int_equal(gid_at(world, x, 2), x % 6 ? 0 : WALL_GID);
        assert_int_equal(gid_at(world, x, 3), WALL_GID);
    }
    for (int32_t x = 0; x < 7; x++) put(world, x, 2, STONE_GID);
    assert_int_equal(tw_terrain_damage(world, face, 5 * TILE, 10, NULL), 0);
    tw_world_destroy(world);
}

TEST(test_terrain_a_blow_on_a_wall_spares_the_grass_before_it) {
    tw_world *world = world_of(test_drawn_map(rampart), 0);
    define(world, "grass", GRASS_GID, (tw_terrain_kind){.health = 1});
    assert_ok(tw_edit_fill(world, GROUND_LAYER, world->map->cells, GRASS_GID, &err));
    tw_terrain_damage(world, (tw_point){3 * TILE + TILE / 2, 2 * TILE - 1}, 0, 10, NULL);
    assert_int_equal(gid_at(world, 3, 2), 0);
    assert_int_equal(tw_terrain_wound_count(world), 1);
    tw_terrain_damage(world, test_centre(3, 1), 0, 1, NULL);
    assert_non_null(tw_terrain_wound(world, GROUND_LAYER, (tw_point){3, 1}));
    tw_world_destroy(world);
}

TEST(test_terrain_a_blow_inside_a_cell_hits_that_cell_on_every_grid) {
    for (int i = 0; i < TEST_GRID_COUNT; i++) {
        tw_random random = {(uint64_t)i};
        tw_world *world =
            world_of(test_random_map_on(test_grid(i), (tw_rect){0, 0, 12, 12}, 50, &random), 0);
        const tw_grid *grid = &world->map->grid;
        for (int round = 0; round < 300; round++) {
            tw_point at = tw_point_add(tw_grid_centre(grid, (tw_point){6, 6}),
                                       (tw_point){tw_random_between(&random, -400, 400),
                                                  tw_random_between(&random, -400, 400)});
            tw_point cell = tw_grid_cell_at(grid, at);
            if (!gid_at(world, cell.x, cell.y)) continue;
            require(tw_terrain_damage(world, at, 0, 1, NULL) == 1 &&
                        tw_terrain_repair(world, tw_rect_at(cell), 0) == 1,
                    "grid %d, at %d,%d", i, at.x, at.y);
        }
        tw_world_destroy(world);
    }
}

TEST(test_terrain_grows_back_over_no_edit) {
    tw_world *world = world_of(test_drawn_map(rampart), 5);
    tw_terrain_damage_cells(world, (tw_rect){0, 2, 3, 3}, 10, NULL);
    strike(world, 4, 2, 9);
    put(world, 0, 2, STONE_GID);
    put(world, 1, 2, 0);
    put(world, 4, 2, WALL_GID);
    strike(world, 4, 2, 9);
    assert_int_equal(gid_at(world, 4, 2), WALL_GID);
    test_steps(world, 9);
    assert_int_equal(gid_at(world, 0, 2), STONE_GID);
    assert_int_equal(gid_at(world, 1, 2), 0);
    assert_int_equal(gid_at(world, 2, 2), WALL_GID);
    tw_world_destroy(world);
}

TEST(test_terrain_damage_outlasts_a_reload_where_the_tile_is_the_same) {
    tw_world *world = world_of(test_drawn_map(rampart), 5);
    strike(world, 0, 2, 10);
    test_steps(world, 5);
    put(world, 6, 0, WALL_GID);
    strike(world, 6, 0, 10);
    tw_terrain_damage_cells(world, (tw_rect){1, 2, 3, 3}, 10, NULL);
    strike(world, 3, 2, 4);
    tw_world *fresh = test_world(test_drawn_map(".......\n"
                                                ".......\n"
                                                "..#####\n"),
                                 test_world_config());
    assert_true(tw_reload_carry_edits(world, fresh, 1));
    test_adopt(world, fresh);
    assert_int_equal(gid_at(world, 2, 2) | gid_at(world, 6, 0), 0);
    assert_int_equal(tw_terrain_wound(world, WALL_LAYER, (tw_point){3, 2})->damage, 4);
    test_steps(world, 5);
    assert_int_equal(gid_at(world, 0, 2) | gid_at(world, 1, 2), 0);
    assert_int_equal(gid_at(world, 2, 2), WALL_GID);
    assert_int_equal(gid_at(world, 6, 0), WALL_GID);
    tw_world_destroy(world);
}

TEST(test_terrain_is_bounded_and_a_large_repair_is_paced) {
    tw_rect all = {0, 0, 258, 258}, walled = {1, 1, 258, 258};
    tw_world *world = world_of(test_random_map(all, 0, &(tw_random){1}), 0);
    assert_ok(tw_edit_fill(world, WALL_LAYER, walled, WALL_GID, &err));
    assert_int_equal(tw_terrain_damage_cells(world, all, 1, NULL), TW_TERRAIN_MAX_WOUNDS);
    assert_int_equal(strike(world, 257, 257, 1), 0);
    assert_int_equal(strike(world, 1, 1, 1), 1);
    assert_int_equal(tw_terrain_repair(world, all, tw_name_of("moat")), 0);
    assert_int_equal(tw_terrain_repair(world, (tw_rect){1, 1, 41, 41}, tw_name_of("wall")), 1600);
    test_steps(world, 1);
    assert_int_equal(TW_TERRAIN_MAX_WOUNDS - tw_terrain_wound_count(world),
                     TW_TERRAIN_REPAIR_AT_ONCE + TW_TERRAIN_REGROW_PER_TICK);
    test_steps(world, 9);
    assert_int_equal(TW_TERRAIN_MAX_WOUNDS - tw_terrain_wound_count(world), 1600);
    tw_world_destroy(world);
}

static void spare_column_3(void *context, const tw_happening *happening, tw_verdict *verdict) {
    (void)context;
    verdict->refused = json_integer_value(json_object_get(happening->more, "x")) == 3;
}

static bool count(void *counts, const tw_happening *happening) {
    assert_string_equal(happening->name, "wall");
    ((int *)counts)[happening->hook]++;
    return true;
}

TEST(test_terrain_asks_and_tells_the_rules) {
    tw_world *world = world_of(test_drawn_map(rampart), 5);
    int counts[TW_HOOK_COUNT] = {0};
    world->hooks.referee = (tw_referee){1U << TW_CAN_BREAK | 1U << TW_ON_BREAK | 1U << TW_ON_REGROW,
                                        counts, .tell = count, .ask = spare_column_3};
    assert_int_equal(tw_terrain_damage(world, test_centre(3, 1), TILE, 10, NULL), 2);
    assert_int_equal(strike(world, 3, 2, 1), 1);
    test_steps(world, 1);
    assert_point(((tw_point){counts[TW_ON_BREAK], counts[TW_ON_REGROW]}), 2, 0);
    test_steps(world, 4);
    assert_point(((tw_point){counts[TW_ON_BREAK], counts[TW_ON_REGROW]}), 2, 2);
    tw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(test_terrain_breaks_and_grows_back_from_its_last_blow),
          cmocka_unit_test(test_terrain_breaks_in_stages_and_keeps_its_flips),
          cmocka_unit_test(test_terrain_blast_runs_along_a_face_and_not_through_it),
          cmocka_unit_test(test_terrain_a_blow_on_a_wall_spares_the_grass_before_it),
          cmocka_unit_test(test_terrain_a_blow_inside_a_cell_hits_that_cell_on_every_grid),
          cmocka_unit_test(test_terrain_grows_back_over_no_edit),
          cmocka_unit_test(test_terrain_damage_outlasts_a_reload_where_the_tile_is_the_same),
          cmocka_unit_test(test_terrain_is_bounded_and_a_large_repair_is_paced),
          cmocka_unit_test(test_terrain_asks_and_tells_the_rules))
