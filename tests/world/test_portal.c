#include "map/projection.h"
#include "support/contacts.h"
#include "support/grids.h"
#include "support/test.h"
#include "world/contact/portal.h"

static tw_entity_id player_at(tw_world *world, tw_point at) {
    tw_entity_id id = tw_avatar_entity(world, test_avatar(world, 0, 1))->id;
    test_teleport(world, id, at);
    return id;
}

static void portal(tw_world *world, const char *name, tw_point cell, tw_link link) {
    test_add(world, name, test_centre(cell.x, cell.y),
             (tw_prefab){.hidden = true, .contact = {TW_COLLIDER_TRIGGER, .link = link}});
}

static tw_link to_cell(int32_t x, int32_t y) {
    return (tw_link){TW_TO_POSITION, .at = {x + 0.5, y + 0.5}};
}

static void set_property(tw_world *world, const char *name, const char *value) {
    tw_properties_add(&world->map->arena, &world->map->properties,
                      tw_property_of(name, "string", value));
    tw_contact_note_new_map(world);
}

TEST(test_portal_never_sends_an_arrival_back) {
    test_listener heard = {0};
    tw_world *world = test_open_world(32, TW_GAIT_FREE, &heard);
    portal(world, "a", (tw_point){4, 2}, to_cell(20, 20));
    portal(world, "b", (tw_point){20, 20}, to_cell(4, 2));
    tw_entity_id body = player_at(world, test_centre(2, 2));
    test_steer(world, body, 1, 0);
    test_hear(world, 20, "?a +a -a +b ");
    assert_point(test_position(world, body), test_centre(20, 20).x, test_centre(20, 20).y);
    test_steer(world, body, 1, 0);
    test_hear(world, 5, "-b ");
    test_steer(world, body, -1, 0);
    test_hear(world, 20, "?b +b -b +a ");
    tw_world_destroy(world);
}

TEST(test_portal_ends_the_way_of_a_fast_body_unless_the_rules_refuse) {
    test_listener heard = {.refuses = true};
    tw_world *world = test_open_world(64, TW_GAIT_FREE, &heard);
    portal(world, "p", (tw_point){10, 2}, to_cell(20, 20));
    test_region(world, "beyond", (tw_point){20, 2}, (tw_point){1, 1});
    tw_entity_id body = player_at(world, test_centre(2, 2));
    tw_entity_set_speed(world, tw_entity_get(world, body), 40 * TW_TILE_UNITS);
    test_steer(world, body, 1, 0);
    test_hear(world, 1, "?p +p -p +beyond -beyond ");
    heard.refuses = false;
    test_teleport(world, body, test_centre(2, 2));
    test_steer(world, body, 1, 0);
    test_hear(world, 3, "?p +p -p ");
    assert_point(test_position(world, body), test_centre(20, 20).x, test_centre(20, 20).y);
    tw_world_destroy(world);
}

TEST(test_portal_takes_only_players_unless_it_has_a_mask) {
    tw_world *world = test_open_world(32, TW_GAIT_FREE, NULL);
    portal(world, "", (tw_point){4, 2}, to_cell(2, 10));
    tw_contact_traits den = {TW_COLLIDER_TRIGGER, .mask = {1, 0, {tw_name_of("wolf")}},
                             .link = to_cell(2, 20)};
    test_add(world, "", test_centre(6, 2), (tw_prefab){.contact = den});
    tw_entity_id wolf = test_add(world, "", test_centre(2, 2),
                                 (tw_prefab){.head.text = "wolf", .speed = TEST_SPEED});
    test_steer(world, wolf, 1, 0);
    test_steps(world, 20);
    assert_int_equal(test_position(world, wolf).y, test_centre(2, 20).y);
    tw_world_destroy(world);
}

/* Steps until a player leaves for `to`, and returns where it would arrive. */
static tw_point await_journey(tw_world *from, tw_world *to, tw_journey *journey) {
    for (int i = 0; !tw_portal_next_journey(from, journey); i++) {
        require(i < 1000, "nobody left a map of %d by %d pixel tiles, in gait %d",
                from->map->grid.tile_px.x, from->map->grid.tile_px.y, from->physics.gait);
        test_steps(from, 1);
    }
    tw_world *found;
    tw_point position;
    assert_ok(tw_journey_locate(journey, (tw_atlas){&to, 1}, &found, &position, &err));
    assert_ptr_equal(found, to);
    assert_int_equal(journey->player, 1);
    return position;
}

static void assert_nobody_leaves(tw_world *world) {
    for (int i = 0; i < 10; i++) {
        test_steps(world, 1);
        assert_false(tw_portal_next_journey(world, &(tw_journey){0}));
    }
}

static tw_world *room(tw_grid grid, tw_gait gait, const char *name) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(gait);
    config.player_size = (tw_point){96, 96};
    tw_world *world =
        test_world(test_random_map_on(grid, (tw_rect){0, 0, 12, 12}, 0, &(tw_random){1}), config);
    world->map->name = name;
    return world;
}

static void check_edge(tw_grid grid, tw_gait gait, tw_side side) {
    static const char *const exits[] = {"exit_north", "exit_east", "exit_south", "exit_west"};
    static const tw_point outwards[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    tw_world *from = room(grid, gait, "from"), *to = room(grid, gait, "to");
    set_property(from, exits[side], "to");
    set_property(to, exits[(side + 2) % 4], "from");
    tw_point start = {5, 6}, middle = tw_grid_centre(&from->map->grid, start);
    /* Cell by cell, flat hexagons can be crossed only at a slant. */
    int32_t ahead = grid.orientation == TW_HEXAGONAL && gait == TW_GAIT_CELLS ? 1 : 2;
    tw_point out = tw_point_subtract(
        tw_grid_centre(&from->map->grid,
                       tw_point_add(start, tw_point_scale(outwards[side], ahead))),
        middle);
    tw_entity_id body = player_at(from, middle);
    test_steer(from, body, TW_ORDER(out.x, 0), TW_ORDER(out.y, 0));
    tw_journey journey;
    tw_point arrival = await_journey(from, to, &journey);
    tw_point left = tw_grid_cell_at(&from->map->grid, test_position(from, body)),
             came = tw_grid_cell_at(&to->map->grid, arrival);
    bool across = outwards[side].x, far_side = outwards[side].x + outwards[side].y > 0;
    /* A jagged edge is two cells deep, and the body's front is ahead of its centre. */
    int32_t slack = grid.orientation >= TW_STAGGERED;
    assert_true(tw_abs(across ? came.y - left.y : came.x - left.x) <= slack);
    assert_true(tw_abs((across ? came.x : came.y) - (far_side ? 0 : 11)) <= slack);
    assert_true(tw_abs((across ? left.x : left.y) - (far_side ? 11 : 0)) <= 2 * slack);
    assert_nobody_leaves(from); /* It is still there, and has been tried. */
    player_at(to, arrival);
    assert_nobody_leaves(to);
    tw_world_destroy(from);
    tw_world_destroy(to);
}

TEST(test_exit_at_an_edge_leads_to_the_matching_place_on_every_grid) {
    for (int i = 0; i < TEST_GRID_COUNT; i++)
        for (tw_side side = 0; side < TW_SIDE_COUNT; side++) {
            check_edge(test_grid(i), TW_GAIT_FREE, side);
            check_edge(test_grid(i), TW_GAIT_CELLS, side);
        }
}

TEST(test_exit_is_not_taken_by_walking_along_it) {
    tw_world *world = test_open_world(12, TW_GAIT_FREE, NULL);
    set_property(world, "exit_west", "elsewhere");
    test_steer(world, player_at(world, (tw_point){TEST_BODY / 2, 500}), 0, 1);
    assert_nobody_leaves(world);
    tw_world_destroy(world);
}

TEST(test_exit_in_side_view_is_fallen_or_jumped_through) {
    tw_grid grid = {.tile_px = {16, 16}};
    tw_world *upper = room(grid, TW_GAIT_SIDE, "upper"), *lower = room(grid, TW_GAIT_SIDE, "lower");
    set_property(upper, "exit_south", "lower");
    set_property(upper, "exit_south_offset", "-2");
    set_property(lower, "exit_north", "upper");
    tw_entity_id body = player_at(upper, test_centre(5, 5));
    tw_journey journey;
    tw_point arrival = await_journey(upper, lower, &journey);
    assert_point(arrival, test_centre(3, 0).x, test_centre(3, 0).y);
    tw_avatar_destroy(upper, tw_entity_get(upper, body)->avatar);

    body = player_at(lower, arrival);
    assert_nobody_leaves(lower);
    test_teleport(lower, body, test_centre(3, 1));
    tw_entity_get(lower, body)->body.fall = -lower->physics.jump_speed;
    body = player_at(upper, await_journey(lower, upper, &journey));
    tw_journey_arrive(&journey, upper, tw_entity_get(upper, body));
    assert_nobody_leaves(upper);
    tw_world_destroy(upper);
    tw_world_destroy(lower);
}

TEST(test_exit_object_keeps_the_place_along_it) {
    tw_grid grid = {.tile_px = {16, 16}};
    tw_world *from = room(grid, TW_GAIT_FREE, "from"), *to = room(grid, TW_GAIT_FREE, "to");
    tw_layer *layer = tw_map_add_layer(to->map, TW_LAYER_OBJECTS, "doors", -1);
    layer->objects = &(tw_object){.name = "door", .position = {64, 64}, .size = {16, 128}};
    layer->object_count = 1;
    tw_contact_traits exit = {TW_COLLIDER_TRIGGER, .matches_place = true,
                              .link = {TW_TO_SPAWN, "to"}};
    test_add_object(from, (tw_object){.position = {160, 96}, .size = {16, 32}}, exit);
    exit.link = (tw_link){TW_TO_OBJECT, "to", "door"};
    test_add_object(from, (tw_object){.position = {160, 0}, .size = {16, 64}}, exit);

    tw_journey journey;
    tw_entity_id body = player_at(from, test_centre(8, 7));
    test_steer(from, body, 1, 0);
    assert_point(await_journey(from, to, &journey), test_centre(0, 7).x, test_centre(0, 7).y);
    test_teleport(from, body, (tw_point){8 * TW_TILE_UNITS, TW_TILE_UNITS});
    test_steer(from, body, 1, 0);
    assert_point(await_journey(from, to, &journey), 4 * TW_TILE_UNITS, 6 * TW_TILE_UNITS);
    tw_world_destroy(from);
    tw_world_destroy(to);
}

TEST(test_portal_to_nowhere_is_named) {
    static const struct {
        tw_link link;
        const char *error;
    } cases[] = {{{TW_TO_SPAWN, "cav"},
                  "\"p\" at 4.5,2.5: there is no map \"cav\"; the nearest name is \"cave\""},
                 {{TW_TO_OBJECT, "cave", "door"}, "map cave has no object \"door\""},
                 {{TW_TO_OBJECT, "", "a-b", true}, "no map has the entity a-b"},
                 {{TW_TO_POSITION, "cave", .at = {12, 3}}, "12,3 is off map cave"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_world *world = room((tw_grid){.tile_px = {16, 16}}, TW_GAIT_FREE, "hill"),
                 *cave = room(world->map->grid, TW_GAIT_FREE, "cave");
        portal(world, "p", (tw_point){4, 2}, cases[i].link);
        assert_fails(tw_portal_check_all(world, (tw_atlas){&cave, 1}, &err), TW_ERR_ARGUMENT,
                     cases[i].error);
        set_property(world, "exit_west", "sea");
        assert_fails(tw_portal_check_all(world, (tw_atlas){&cave, 1}, &err), TW_ERR_ARGUMENT,
                     "exit_west: there is no map \"sea\"");
        tw_world_destroy(world);
        tw_world_destroy(cave);
    }
}

RUN_TESTS(cmocka_unit_test(test_portal_never_sends_an_arrival_back),
          cmocka_unit_test(test_portal_ends_the_way_of_a_fast_body_unless_the_rules_refuse),
          cmocka_unit_test(test_portal_takes_only_players_unless_it_has_a_mask),
          cmocka_unit_test(test_exit_at_an_edge_leads_to_the_matching_place_on_every_grid),
          cmocka_unit_test(test_exit_is_not_taken_by_walking_along_it),
          cmocka_unit_test(test_exit_in_side_view_is_fallen_or_jumped_through),
          cmocka_unit_test(test_exit_object_keeps_the_place_along_it),
          cmocka_unit_test(test_portal_to_nowhere_is_named))
