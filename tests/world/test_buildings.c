/* Footprints, the search for a site, and passes. */
#include "map/projection.h"
#include "map/walls/collision.h"
#include "support/contacts.h"
#include "support/grids.h"
#include "support/test.h"
#include "world/archive.h"
#include "world/land/site.h"

static const tw_rect map_cells = {-12, -14, 14, 16};
enum { MAP_CELLS = 26 * 30 };
enum { HOLDER = 1, ALLY, STRANGER };

static tw_guilds three_guilds(void) {
    tw_guilds guilds = {0};
    for (char name[] = "a"; *name <= 'c'; ++*name)
        assert_ok(tw_guilds_found(&guilds, name, &(tw_guild_id){0}, &err));
    assert_ok(tw_guilds_tie(&guilds, HOLDER, ALLY, TW_ALLY, &err));
    return guilds;
}

static tw_world *world_on(int grid, uint32_t wall_percent, tw_gait gait, const tw_guilds *guilds) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(gait);
    tw_random random = {(uint64_t)grid};
    tw_world *world =
        test_world(test_random_map_on(test_grid(grid), map_cells, wall_percent, &random), config);
    world->guilds = guilds;
    return world;
}

static tw_point centre(const tw_world *world, tw_point cell) {
    return tw_grid_centre(&world->map->grid, cell);
}

static tw_status spawn(tw_world *world, tw_building_traits traits, tw_placement placement,
                       tw_entity_id *out, tw_error *err) {
    traits.occupies = true;
    tw_prefab prefab = {
        .head.text = "hut", .size = {TEST_BODY, TEST_BODY}, .fixed = true, .building = traits};
    tw_entity *entity;
    TW_TRY(tw_prefab_spawn(world, &prefab, &placement, &entity, err));
    *out = entity->id;
    return TW_OK;
}

static tw_status build(tw_world *world, tw_point cell, int32_t steps, tw_entity_id *out,
                       tw_error *err) {
    tw_placement off_centre = {.position = tw_point_add(centre(world, cell), (tw_point){9, -7})};
    return spawn(world, (tw_building_traits){.steps = steps}, off_centre, out, err);
}

static tw_entity_id id_at(const tw_world *world, int32_t x, int32_t y) {
    const tw_entity *building = tw_building_at(world, (tw_point){x, y});
    return building ? building->id : 0;
}

TEST(test_building_needs_room_and_takes_its_cells_along) {
    tw_world *world = test_world(test_drawn_map(".........\n"
                                                ".........\n"
                                                ".........\n"
                                                "........#\n"),
                                 test_world_config());
    tw_entity_id hut, other;
    assert_ok(build(world, (tw_point){1, 1}, 1, &hut, &err));
    assert_point(test_position(world, hut), 384, 384);
    assert_fails(build(world, (tw_point){3, 2}, 1, &other, &err), TW_ERR_BLOCKED,
                 "cell 2,1, where hut 1 stands");
    assert_fails(build(world, (tw_point){7, 2}, 1, &other, &err), TW_ERR_BLOCKED,
                 "cell 8,3, which has a wall");
    assert_fails(build(world, (tw_point){5, 0}, 1, &other, &err), TW_ERR_BLOCKED,
                 "cell 4,-1, which is off the map");
    assert_ok(build(world, (tw_point){4, 0}, 0, &other, &err));

    assert_fails(tw_entity_teleport(world, tw_entity_get(world, hut), test_centre(3, 1), &err),
                 TW_ERR_BLOCKED, "cell 4,0, where hut 2 stands");
    assert_int_equal(id_at(world, 0, 0), hut);
    test_teleport(world, hut, (tw_point){520, 520});
    assert_point(test_position(world, hut), 640, 640);
    assert_int_equal(id_at(world, 0, 0), 0);
    assert_int_equal(id_at(world, 3, 3), hut);
    tw_entity_remove(world, tw_entity_get(world, hut));
    assert_int_equal(id_at(world, 3, 3), 0);
    tw_world_destroy(world);
}

static bool fits(const tw_world *world, const bool *solid, const tw_site_needs *needs,
                 tw_point site) {
    const tw_grid *grid = &world->map->grid;
    tw_rect near = tw_rect_grow(tw_rect_at(site), 2 * (needs->steps + needs->spacing));
    for (uint32_t i = 0; i < tw_rect_area(near); i++) {
        tw_point cell = tw_rect_cell(near, i);
        int32_t steps = tw_grid_steps(grid, site, cell);
        if (steps <= needs->steps + needs->spacing && tw_building_at(world, cell)) return false;
        if (steps > needs->steps) continue;
        if (!tw_rect_contains(map_cells, cell) || solid[tw_rect_index(map_cells, cell)])
            return false;
        tw_guild_id owner = tw_territory_owner(world, cell);
        const bool allowed[] = {true, owner == needs->guild, !owner,
                                !owner || owner == needs->guild};
        if (!allowed[needs->land]) return false;
    }
    return true;
}

/* Fewer steps come first, and then a shorter line. */
static uint64_t rank_of(const tw_world *world, tw_point from, tw_point site) {
    return (uint64_t)tw_grid_steps(&world->map->grid, from, site) << 40 |
           tw_distance_squared(centre(world, from), centre(world, site));
}

static bool search_and_build(tw_world *world, const bool *solid, tw_random *random) {
    tw_site_needs needs = {tw_random_between(random, 0, 3), tw_random_between(random, 0, 3),
                           (tw_land_need)tw_random_below(random, 4), HOLDER};
    int32_t within = tw_random_between(random, 0, 9);
    tw_point from = {tw_random_between(random, -15, 17), tw_random_between(random, -17, 19)};
    tw_point best = from, found = from;
    uint64_t best_rank = (uint64_t)(within + 1) << 40;
    bool exists = false;
    for (uint32_t i = 0; i < MAP_CELLS; i++) {
        tw_point site = tw_rect_cell(map_cells, i);
        if (rank_of(world, from, site) >= best_rank || !fits(world, solid, &needs, site)) continue;
        best_rank = rank_of(world, from, best = site);
        exists = true;
    }
    assert_int_equal(tw_site_find(world, &needs, within, &found, &(uint64_t){0}), exists);
    assert_point(found, best.x, best.y);
    if (exists) assert_ok(build(world, found, needs.steps, &(tw_entity_id){0}, &err));
    return exists;
}

TEST(test_site_is_the_nearest_that_fits_on_every_grid) {
    tw_guilds guilds = three_guilds();
    int found = 0;
    enum { ROUNDS = 16 };
    for (int grid = 0; grid < TEST_GRID_COUNT; grid++) {
        tw_world *world = world_on(grid, 3, TW_GAIT_FREE, &guilds);
        tw_random random = {(uint64_t)grid};
        bool solid[MAP_CELLS];
        tw_collision_solid_cells(world->map, map_cells, solid);
        for (tw_guild_id guild = HOLDER; guild <= ALLY; guild++) {
            tw_cellset land = {0};
            tw_cellset_add_around(&land, &world->map->grid,
                                  tw_rect_cell(map_cells, tw_random_below(&random, MAP_CELLS)), 7);
            tw_territory_claim(world, guild, &land, false);
            tw_cellset_clear(&land);
        }
        for (int round = 0; round < ROUNDS; round++)
            found += search_and_build(world, solid, &random);
        tw_world_destroy(world);
    }
    assert_in_range(found, TEST_GRID_COUNT * ROUNDS / 5, TEST_GRID_COUNT * ROUNDS * 4 / 5);
    tw_guilds_clear(&guilds);
}

static tw_entity_id place_object(tw_world *world, tw_object object, tw_building_traits traits) {
    const tw_layer *layer = &world->map->layers.items[GROUND_LAYER];
    tw_rect box = tw_map_object_box(world->map, layer, &object);
    tw_placement placement = {.position = {(box.left + box.right) / 2, (box.top + box.bottom) / 2},
                              .layer = layer,
                              .object = &object};
    tw_entity_id id;
    assert_ok(spawn(world, traits, placement, &id, &err));
    return id;
}

static size_t cell_count(const tw_world *world, tw_entity_id id) {
    size_t count;
    tw_building_cells(tw_entity_get(world, id), &count);
    return count;
}

/* Destroys the old one. Entities are read newest first, since any order must do. */
static tw_world *restart(tw_world *old, tw_world *fresh) {
    for (size_t i = old->entities.count; --i;) {
        tw_entity *entity = &old->entities.items[i];
        tw_buffer bytes = {0};
        tw_archive archive = tw_archive_writer(&bytes);
        tw_entity_archive(&archive, &(tw_keeping){old, TW_SAVING}, &entity);
        archive = tw_archive_reader(tw_buffer_bytes(&bytes));
        tw_entity_archive(&archive, &(tw_keeping){fresh, TW_SAVING}, &entity);
        require(!archive.problem, "%s", archive.problem);
        tw_vec_clear(&bytes);
    }
    tw_world_destroy(old);
    return fresh;
}

TEST(test_building_of_the_map_covers_its_object_and_may_overlap) {
    tw_world *world = world_on(0, 30, TW_GAIT_FREE, NULL);
    tw_object wide = {.position = {16, 32}, .size = {64, 32}};
    tw_object small = {.position = {64, 48}, .size = {16, 16}};
    tw_entity_id first = place_object(world, wide, (tw_building_traits){.steps = 5}),
                 second =
                     place_object(world, small, (tw_building_traits){.pass = true, .steps = 1}),
                 third = place_object(world, wide, (tw_building_traits){.ignores_object = true});
    for (int restarted = 0; restarted <= 1; restarted++) {
        assert_int_equal(cell_count(world, first), 8);
        assert_int_equal(cell_count(world, second), 9);
        assert_int_equal(cell_count(world, third), 1);
        assert_int_equal(id_at(world, 1, 2), first);
        assert_int_equal(id_at(world, 4, 3), first);
        assert_int_equal(id_at(world, 5, 3), second);
        assert_ptr_equal(tw_pass_at(world, (tw_point){4, 3}), tw_entity_get(world, second));
        assert_null(tw_pass_at(world, (tw_point){1, 2}));
        world = restart(world, world_on(0, 30, TW_GAIT_FREE, NULL));
    }
    tw_entity_remove(world, tw_entity_get(world, first));
    assert_int_equal(id_at(world, 3, 3), second);
    assert_int_equal(id_at(world, 1, 2), 0);
    tw_world_destroy(world);
}

TEST(test_building_keeps_its_cell_on_a_map_of_another_grid) {
    tw_world *world = world_on(0, 0, TW_GAIT_FREE, NULL);
    tw_entity_id hut;
    assert_ok(build(world, (tw_point){3, -5}, 1, &hut, &err));
    assert_int_equal(cell_count(world, hut), 9);
    test_adopt(world, world_on(20, 0, TW_GAIT_FREE, NULL));
    assert_int_equal(cell_count(world, hut), 7);
    assert_int_equal(id_at(world, 3, -5), hut);
    tw_world_destroy(world);
}

static tw_entity_id walker_at(tw_world *world, tw_point cell, tw_guild_id guild) {
    tw_entity_id id =
        test_add(world, "", centre(world, cell), (tw_prefab){.speed = 3 * TEST_SPEED});
    tw_entity_set_guild(world, tw_entity_get(world, id), guild);
    return id;
}

/* Steers it for a cell, and returns whether it has set foot on a pass. */
static bool walk(tw_world *world, tw_entity_id id, tw_point goal) {
    bool trod = false;
    for (int tick = 0; tick < 60; tick++) {
        tw_point way = tw_point_subtract(centre(world, goal), test_position(world, id));
        tw_entity_steer(world, tw_entity_get(world, id), tw_point_resize(way, TW_HEADING_FULL));
        test_steps(world, 1);
        trod |=
            tw_pass_at(world, tw_grid_cell_at(&world->map->grid, test_position(world, id))) != NULL;
    }
    return trod;
}

static bool gets_in(tw_world *world, tw_guild_id guild, tw_random *random) {
    tw_point start;
    do start = tw_rect_cell(tw_rect_grow(map_cells, -2), tw_random_below(random, 22 * 26));
    while (tw_grid_steps(&world->map->grid, start, (tw_point){0}) != 4);
    tw_entity_id id = walker_at(world, start, guild);
    bool trod = walk(world, id, (tw_point){0});
    tw_entity_remove(world, tw_entity_get(world, id));
    return trod;
}

TEST(test_pass_admits_the_bodies_of_its_side_alone) {
    tw_guilds guilds = three_guilds();
    for (int grid = 0; grid < 32; grid++) {
        tw_world *world = world_on(grid, 0, grid % 3 ? TW_GAIT_FREE : TW_GAIT_CELLS, &guilds);
        tw_random random = {(uint64_t)grid};
        tw_entity_id pass;
        assert_ok(spawn(world, (tw_building_traits){.pass = true, .steps = 1},
                        (tw_placement){.position = centre(world, (tw_point){0})}, &pass, &err));
        require(!gets_in(world, 0, &random) && !gets_in(world, HOLDER, &random),
                "grid %d: a pass of nobody's was open", grid);
        tw_entity_set_guild(world, tw_entity_get(world, pass), HOLDER);
        for (tw_guild_id guild = 0; guild <= STRANGER; guild++)
            require(gets_in(world, guild, &random) == (guild == HOLDER || guild == ALLY),
                    "grid %d: guild %u", grid, guild);

        /* One who is inside when it falls can leave, and cannot then come back. */
        tw_entity_id guard = walker_at(world, (tw_point){0}, HOLDER);
        test_steps(world, 1);
        tw_entity_set_guild(world, tw_entity_get(world, pass), STRANGER);
        walk(world, guard, (tw_point){6, 6});
        require(!walk(world, guard, (tw_point){0}), "grid %d: the guard is in the pass", grid);
        tw_entity_remove(world, tw_entity_get(world, pass));
        assert_null(tw_passes_all(world, &(size_t){0}));
        tw_world_destroy(world);
    }
    tw_guilds_clear(&guilds);
}

RUN_TESTS(cmocka_unit_test(test_building_needs_room_and_takes_its_cells_along),
          cmocka_unit_test(test_site_is_the_nearest_that_fits_on_every_grid),
          cmocka_unit_test(test_building_of_the_map_covers_its_object_and_may_overlap),
          cmocka_unit_test(test_building_keeps_its_cell_on_a_map_of_another_grid),
          cmocka_unit_test(test_pass_admits_the_bodies_of_its_side_alone))
