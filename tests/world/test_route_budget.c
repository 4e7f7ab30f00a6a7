/* The searches of many sides under fog. */
#include "support/mazes.h"
#include "support/test.h"
#include "support/worlds.h"
#include "world/archive.h"
#include "world/route_state.h"

enum { GUILDS = 100, SIDE = 200, BUDGET = 50000, MOST_TICKS = 600 };

typedef struct {
    tw_guilds guilds;
    tw_world *world;
} field;

/* Costs make every search go cell by cell, so that most take thousands of nodes. */
static void open_field(field *it, int32_t side, bool has_costs) {
    tw_map *map = test_random_map((tw_rect){0, 0, side, side}, 10, &(tw_random){1});
    if (has_costs) test_add_costs(map);
    tw_world_config config = test_world_config();
    config.physics = test_physics(TW_GAIT_CELLS);
    config.path_nodes_per_tick = BUDGET;
    config.fog = true;
    *it = (field){.world = test_world(map, config)};
    it->world->guilds = &it->guilds;
    for (int i = 0; i < GUILDS; i++) {
        char name[16];
        snprintf(name, sizeof name, "g%d", i);
        assert_ok(tw_guilds_found(&it->guilds, name, &(tw_guild_id){0}, &err));
    }
}

static void close_field(field *it) {
    tw_world_destroy(it->world);
    tw_guilds_clear(&it->guilds);
}

/* It is so slow that it stays in its cell, and it is sent the same way for the same seed. */
static tw_entity_id send(tw_world *world, tw_guild_id guild, uint64_t seed) {
    tw_random random = {seed};
    tw_entity_def def = {.size = {TEST_BODY, TEST_BODY}, .speed = 1};
    tw_entity *entity;
    tw_error err;
    do
        def.position =
            tw_grid_centre(&world->map->grid, test_random_cell(world->map->cells, &random));
    while (tw_entity_spawn(world, &def, &entity, &err) != TW_OK);
    tw_entity_set_guild(world, entity, guild);
    tw_point goal = tw_grid_centre(&world->map->grid, test_random_cell(world->map->cells, &random));
    tw_route_start(world, entity, (tw_errand){goal, TW_TILE_UNITS});
    return entity->id;
}

static bool waits(const tw_world *world, tw_entity_id id) {
    return tw_route_state_of(tw_entity_get(world, id)) == TW_ROUTE_WAITING;
}

static tw_planning survey(tw_world *world, tw_entity_id id, tw_course *course) {
    const tw_entity *entity = tw_entity_get(world, id);
    return tw_routes_survey(world, &entity->body, 0, entity->route->errand, NULL, course);
}

TEST(test_route_budget_spreads_far_searches_over_ten_ticks) {
    for (int has_costs = 0; has_costs <= 1; has_costs++) {
        field it;
        open_field(&it, SIDE, has_costs);
        tw_entity_id ids[GUILDS];
        tw_course courses[GUILDS] = {0};
        uint32_t works[GUILDS], total = 0;
        for (uint32_t i = 0; i < GUILDS; i++) {
            ids[i] = send(it.world, 1 + i, i);
            total += works[i] = survey(it.world, ids[i], &courses[i]).work;
        }
        assert_true(!has_costs || total > 10 * BUDGET);
        for (int left = GUILDS; left;) {
            require(it.world->tick < 10, "%d still wait", left);
            test_steps(it.world, 1);
            uint32_t served = 0;
            for (int i = 0; i < GUILDS; i++) {
                if (!ids[i] || waits(it.world, ids[i])) continue;
                const tw_route *route = tw_entity_get(it.world, ids[i])->route;
                if (route) assert_int_equal(route->course.length, courses[i].length);
                tw_course_clear(&courses[i]);
                served += works[i];
                ids[i] = 0;
                left--;
            }
            assert_in_range(served, 0, total / 4);
        }
        close_field(&it);
    }
}

TEST(test_route_budget_starts_a_near_search_at_once) {
    field it;
    open_field(&it, 60, true);
    tw_entity_id ids[GUILDS];
    for (uint32_t i = 0; i < GUILDS; i++) ids[i] = send(it.world, 1 + i, i);
    test_steps(it.world, 1);
    for (int i = 0; i < GUILDS; i++) assert_false(waits(it.world, ids[i]));
    close_field(&it);
}

enum { OWN = 6 };

/* Notes when each of guild 1's bodies sets off, on a map that is still being built. */
static void time_guild(int other_count, uint64_t started[OWN]) {
    field it;
    open_field(&it, 300, false);
    tw_entity_id ids[OWN];
    for (int i = 0; i < other_count; i++)
        send(it.world, i % 4 ? 2 + (uint32_t)i % (GUILDS - 1) : 0, OWN + (uint64_t)i);
    test_steps(it.world, 1);
    for (uint32_t i = 0; i < OWN; i++) ids[i] = send(it.world, 1, i);
    for (int left = OWN; left;) {
        require(it.world->tick < MOST_TICKS, "%d still wait", left);
        test_steps(it.world, 1);
        for (int i = 0; i < OWN; i++) {
            if (started[i] || waits(it.world, ids[i])) continue;
            started[i] = it.world->tick;
            left--;
        }
    }
    close_field(&it);
}

TEST(test_route_budget_serves_a_guild_alike_whatever_others_ask) {
    uint64_t alone[OWN] = {0}, among_others[OWN] = {0};
    time_guild(0, alone);
    time_guild(300, among_others);
    assert_memory_equal(alone, among_others, sizeof alone);
}

static tw_buffer checkpoint_of(tw_world *world) {
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_world_archive(&archive, world);
    return bytes;
}

TEST(test_route_budget_goes_on_alike_from_a_checkpoint_whether_or_not_the_map_was_prepared) {
    field first, second;
    open_field(&first, 300, false);
    open_field(&second, 300, false);
    tw_routes_prepare(first.world);
    for (uint32_t i = 0; i < 2 * GUILDS; i++) send(first.world, 1 + i % GUILDS, i);
    test_steps(first.world, 6);
    tw_buffer bytes = checkpoint_of(first.world);
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
    second.world->tick = first.world->tick;
    tw_world_archive(&archive, second.world);
    require(!archive.problem, "%s", archive.problem);
    tw_vec_clear(&bytes);

    test_steps(first.world, 8);
    test_steps(second.world, 8);
    tw_buffer left = checkpoint_of(first.world), right = checkpoint_of(second.world);
    assert_int_equal(left.count, right.count);
    assert_memory_equal(left.items, right.items, left.count);
    tw_vec_clear(&left);
    tw_vec_clear(&right);
    close_field(&first);
    close_field(&second);
}

RUN_TESTS(
    cmocka_unit_test(test_route_budget_spreads_far_searches_over_ten_ticks),
    cmocka_unit_test(test_route_budget_starts_a_near_search_at_once),
    cmocka_unit_test(test_route_budget_serves_a_guild_alike_whatever_others_ask),
    cmocka_unit_test(
        test_route_budget_goes_on_alike_from_a_checkpoint_whether_or_not_the_map_was_prepared))
