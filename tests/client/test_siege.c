#include "base/random.h"
#include "bots/objectives.h"
#include "bots/sightings.h"
#include "support/test.h"

static tw_grid grid_of(tw_orientation orientation, int32_t width_px) {
    tw_grid grid = {.orientation = orientation, .tile_px = {width_px, 32}, .hex_side_px = 16};
    assert_true(tw_grid_init(&grid));
    return grid;
}

static void test_objectives_are_in_the_cells_that_they_name_on_any_grid(void **state) {
    (void)state;
    for (tw_orientation orientation = 0; orientation < TW_OBLIQUE; orientation++) {
        tw_grid grid = grid_of(orientation, 64);
        tw_objectives read = tw_objectives_read(
            "[{\"x\": 40.5, \"y\": -6.5, \"radius\": 2, \"aim\": {\"x\": 9.3, \"y\": 31.7}}]",
            &grid);
        tw_point centre = tw_grid_centre(&grid, (tw_point){40, -7});
        assert_point(read.items[0].place, centre.x, centre.y);
        assert_point(tw_grid_cell_at(&grid, read.items[0].aim), 9, 31);
        assert_int_equal(read.items[0].radius, 2 * tw_grid_tile_units(&grid));
    }
}

static void test_objectives_keep_what_is_well_formed(void **state) {
    (void)state;
    tw_grid grid = grid_of(TW_ORTHOGONAL, 32);
    tw_objectives read = tw_objectives_read(
        "[7, {\"x\": 1}, {\"x\": 1, \"y\": 1, \"radius\": -1}, {\"x\": \"1\", \"y\": 1},"
        " {\"x\": 1.5, \"y\": -2, \"radius\": 3, \"target\": 9, \"name\": \"gate\"},"
        " {\"x\": 1e300, \"y\": 0, \"aim\": {\"x\": 4, \"y\": 5}}]",
        &grid);
    assert_int_equal(read.count, 2);
    assert_true(tw_point_equal(read.items[0].place, (tw_point){384, -512}));
    assert_int_equal(read.items[0].radius, 768);
    assert_int_equal(read.items[0].target, 9);
    assert_false(read.items[0].aimed);
    assert_int_equal(read.items[1].place.x, TW_WORLD_UNITS / 2);
    assert_true(read.items[1].aimed && tw_point_equal(read.items[1].aim, (tw_point){1024, 1280}));
    read = tw_objectives_read("{", &grid);
    assert_null(tw_objectives_choose(&read, 0.5, 0));
}

static void test_objectives_are_chosen_by_share(void **state) {
    (void)state;
    tw_objectives all = {{{.share = 3}, {.share = 0}, {.share = 1}}, 3};
    size_t counts[3] = {0};
    for (int i = 0; i < 100; i++) counts[tw_objectives_choose(&all, i / 100.0, 0) - all.items]++;
    assert_memory_equal(counts, ((size_t[]){75, 0, 25}), sizeof counts);
    assert_ptr_equal(tw_objectives_choose(&all, 0.9, 2), &all.items[1]);
}

static void test_sightings_find_a_lone_foe_in_a_throng_of_friends(void **state) {
    (void)state;
    enum { COUNT = 500, TICK = 100 };
    Tileward__Player player = {.guild = 1};
    Tileward__Standing standing = {.strangers = TILEWARD__RELATION__RELATION_ENEMY};
    tw_briefing briefing = {.player = &player, .standing = &standing};
    tw_sightings *sightings = tw_alloc(1, sizeof *sightings);
    tw_mirror_entity *crowd = tw_alloc(COUNT, sizeof *crowd);
    tw_mirror mirror = {.tick = TICK};
    tw_random random = {1};
    for (uint32_t i = 0; i < COUNT; i++) {
        tw_point at = {tw_random_between(&random, -900, 900),
                       tw_random_between(&random, -900, 900)};
        crowd[i] = (tw_mirror_entity){.id = i + 1,
                                      .kind = "",
                                      .max_health = 1,
                                      .guild = i % 2 && i != 7 ? 1 : 2,
                                      .status = i % 2 ? 0 : TILEWARD__STATUS__STATUS_DEAD,
                                      .track = {.tick = TICK, .position = at}};
        tw_table_put(&mirror.entities, crowd[i].id, &crowd[i]);
    }
    tw_sightings_survey(sightings, &mirror);
    const tw_sighting *foe = tw_sightings_find_foe(sightings, &briefing, (tw_point){0}, TICK);
    assert_non_null(foe);
    assert_int_equal(foe->entity, crowd[7].id);
    assert_null(tw_sightings_find_foe(sightings, &briefing, (tw_point){0}, TICK + 20));
    assert_null(tw_sightings_find_foe(sightings, &briefing, (tw_point){5000, 0}, TICK));
    tw_table_clear(&mirror.entities);
    free(crowd);
    free(sightings);
}

RUN_TESTS(cmocka_unit_test(test_objectives_are_in_the_cells_that_they_name_on_any_grid),
          cmocka_unit_test(test_objectives_keep_what_is_well_formed),
          cmocka_unit_test(test_objectives_are_chosen_by_share),
          cmocka_unit_test(test_sightings_find_a_lone_foe_in_a_throng_of_friends))
