#include "base/random.h"
#include "map/load.h"
#include "map/parts.h"
#include "map/spawn.h"
#include "map/walls/collision.h"
#include "support/test.h"

#include <jansson.h>

/* `settings` is a JSON object with any of size, scale and biomes. */
static tw_status generate(uint64_t seed, const char *settings, tw_map **out, tw_error *err) {
    json_t *json = json_loads(settings, 0, NULL);
    assert_non_null(json);
    tw_map_options options = {.seed = seed,
                              .generate_size = json_object_get(json, "size"),
                              .generate_scale = json_object_get(json, "scale"),
                              .generate_biomes = json_object_get(json, "biomes")};
    tw_status status = tw_map_load("generated", &options, out, err);
    json_decref(json);
    return status;
}

static tw_map *world(uint64_t seed, const char *settings) {
    tw_map *map;
    assert_ok(generate(seed, settings, &map, &err));
    return map;
}

static uint32_t *read_cells(const tw_map *map, tw_rect cells) {
    uint32_t *gids = tw_alloc(tw_rect_area(cells), sizeof *gids);
    tw_tiles_read(map->layers.items[0].tiles, cells, gids);
    return gids;
}

static uint64_t hash_of(uint64_t seed) {
    tw_map *map = world(seed, "{}");
    tw_rect cells = {-100, -100, 100, 100};
    uint32_t *gids = read_cells(map, cells);
    uint64_t hash = 0;
    for (size_t i = 0; i < tw_rect_area(cells); i++) hash = tw_mix(hash + gids[i]);
    free(gids);
    tw_map_destroy(map);
    return hash;
}

TEST(test_generator_gives_a_seed_the_same_world_everywhere) {
    assert_int_equal(hash_of(1), 0x7342e660a8ba2215);
    assert_int_not_equal(hash_of(2), hash_of(1));
}

TEST(test_generator_cells_do_not_depend_on_the_rectangle_read) {
    const char *settings[] = {"{}", "{\"scale\": 4}", "{\"scale\": 65536}", "{\"size\": [70, 9]}"};
    for (size_t i = 0; i < TW_COUNT(settings); i++) {
        tw_map *map = world(3, settings[i]);
        tw_rect all = map->cells;
        tw_point centres[] = {{1, -3}, {all.left, all.top}, {all.right, all.bottom}};
        for (size_t j = 0; j < TW_COUNT(centres); j++) {
            tw_rect cells = tw_rect_around(centres[j], (tw_point){151, 67});
            uint32_t *gids = read_cells(map, cells);
            for (uint32_t k = 0; k < tw_rect_area(cells); k++) {
                tw_point cell = tw_rect_cell(cells, k);
                assert_int_equal(tw_tiles_get(map->layers.items[0].tiles, cell), gids[k]);
                assert_int_equal(gids[k] != 0, tw_rect_contains(all, cell));
            }
            free(gids);
        }
        tw_map_destroy(map);
    }
}

TEST(test_generator_bounds_and_densities_are_shares_of_the_world) {
    tw_map *map = world(5, "{\"size\": 600, \"scale\": 16, \"biomes\": ["
                           "{\"name\": \"sea\", \"height\": [0, 0.4], \"solid\": true},"
                           "{\"name\": \"bog\", \"moisture\": [0.5, 1]},"
                           "{\"name\": \"rock\", \"density\": 0.25, \"solid\": true},"
                           "{\"name\": \"dust\"}]}");
    static const double shares[] = {0, 0.4, 0.3, 0.075, 0.225};
    size_t count = tw_rect_area(map->cells), counts[TW_COUNT(shares)] = {0};
    uint32_t *gids = read_cells(map, map->cells);
    bool *solid = tw_alloc(count, sizeof *solid);
    tw_collision_solid_cells(map, map->cells, solid);
    for (size_t i = 0; i < count; i++) {
        counts[gids[i]]++;
        assert_int_equal(solid[i], gids[i] == 1 || gids[i] == 3);
    }
    for (size_t i = 0; i < TW_COUNT(shares); i++)
        assert_float_equal((float)counts[i] / (float)count, (float)shares[i], 0.03F);
    assert_int_equal(map->warnings.count, 0);
    free(solid);
    free(gids);
    tw_map_destroy(map);
}

TEST(test_generator_default_land_is_connected_and_holds_the_spawn) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        tw_map *map = world(seed, "{}");
        tw_open_area area = tw_open_area_find(map, (tw_point){192, 192});
        require(area.cell_count > tw_rect_area(tw_parts_window(map)) / 2 &&
                    area.cell_count > area.free_cell_count / 10 * 9,
                "seed %d", (int)seed);
        tw_spawns spawns = tw_spawns_of_objects(map);
        assert_int_equal(spawns.places.count, 1);
        tw_point start = tw_grid_cell_at(&map->grid, spawns.places.items[0].middle);
        bool inside = false;
        for (size_t i = 0; i + 1 < area.runs.count; i++) {
            const struct tw_open_run *run = &area.runs.items[i];
            inside |= run->first.y == start.y &&
                      (uint32_t)(start.x - run->first.x) < run[1].before - run->before;
        }
        require(inside, "seed %d", (int)seed);
        tw_spawns_clear(&spawns);
        tw_open_area_clear(&area);
        tw_map_destroy(map);
    }
}

TEST(test_generator_spawn_may_cover_a_huge_square) {
    tw_map *map = world(1, "{\"biomes\": [{\"name\": \"grass\", \"spawn\": 1000000}]}");
    tw_spawns spawns = tw_spawns_of_objects(map);
    assert_int_equal(tw_rect_area(spawns.places.items[0].cells), UINT64_C(1000000000000));
    tw_spawns_clear(&spawns);
    tw_map_destroy(map);
}

TEST(test_generator_warns_of_rules_that_leave_gaps) {
    tw_map *map = world(1, "{\"biomes\": [{\"name\": \"low\", \"height\": [0, 0.9]}]}");
    assert_int_equal(map->warnings.count, 1);
    tw_map_destroy(map);
}

TEST(test_generator_wrong_rules_are_named) {
    static const char *const cases[][2] = {
        {"\"name\": \"b\", \"hieght\": [0, 1]",
         "rule 2: unknown key \"hieght\"; did you mean height?"},
        {"\"name\": \"b\", \"height\": [0.5, 0.2]", "\"height\" must be [low, high]"},
        {"\"name\": \"b\", \"moisture\": 0.5", "\"moisture\" must be [low, high]"},
        {"\"name\": \"b\", \"density\": 20", "from 0 to 1"},
        {"\"name\": \"b\", \"solid\": \"yes\"", "true or false"},
        {"\"name\": \"b\", \"color\": \"green\"", "a colour"},
        {"\"name\": \"b\", \"spawn\": 1e30", "a whole number"},
        {"\"name\": \"b\", \"spawn\": 4, \"solid\": true", "solid biome"},
        {"\"solid\": true", "needs a \"name\""}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        char settings[200];
        snprintf(settings, sizeof settings, "{\"biomes\": [{\"name\": \"a\"}, {%s}]}", cases[i][0]);
        tw_map *map;
        assert_fails(generate(1, settings, &map, &err), TW_ERR_FORMAT, cases[i][1]);
    }
}

TEST(test_generator_takes_its_name_from_the_path) {
    tw_map *map;
    assert_ok(tw_map_load("generated:isles.2", &(tw_map_options){0}, &map, &err));
    assert_string_equal(map->name, "isles.2");
    tw_map_destroy(map);
}

RUN_TESTS(cmocka_unit_test(test_generator_takes_its_name_from_the_path),
          cmocka_unit_test(test_generator_gives_a_seed_the_same_world_everywhere),
          cmocka_unit_test(test_generator_cells_do_not_depend_on_the_rectangle_read),
          cmocka_unit_test(test_generator_bounds_and_densities_are_shares_of_the_world),
          cmocka_unit_test(test_generator_default_land_is_connected_and_holds_the_spawn),
          cmocka_unit_test(test_generator_spawn_may_cover_a_huge_square),
          cmocka_unit_test(test_generator_warns_of_rules_that_leave_gaps),
          cmocka_unit_test(test_generator_wrong_rules_are_named))
