#include "support/contacts.h"
#include "support/test.h"
#include "world/contact/region.h"
#include "world/contact/state.h"
#include "world/edit.h"

static const tw_prefab walker = {.speed = TEST_SPEED};

static tw_entity_id runner(tw_world *world, tw_point cell, int32_t tiles_a_tick) {
    return test_add(world, "", test_centre(cell.x, cell.y),
                    (tw_prefab){.speed = tiles_a_tick * TW_TILE_UNITS});
}

static void set_status(tw_world *world, tw_entity_id id, uint32_t bits, bool on) {
    tw_entity_set_status(world, tw_entity_get(world, id), bits, on);
}

TEST(test_trigger_tells_a_fast_body_of_all_on_its_way_in_order) {
    test_listener heard = {0};
    tw_world *world = test_open_world(64, TW_GAIT_FREE, &heard);
    test_region(world, "c", (tw_point){30, 2}, (tw_point){1, 1});
    test_region(world, "b", (tw_point){12, 2}, (tw_point){5, 1});
    test_region(world, "a", (tw_point){10, 2}, (tw_point){3, 1});
    tw_pixels cup[] = {{0, 0}, {1, 0}, {1, 60}, {60, 60}, {60, 0}, {61, 0}, {61, 61}, {0, 61}};
    test_add_object(world,
                    (tw_object){.name = "cup",
                                .shape = TW_SHAPE_POLYGON,
                                .position = {320, 0},
                                .points = cup,
                                .point_count = TW_COUNT(cup)},
                    (tw_contact_traits){TW_COLLIDER_TRIGGER});
    tw_entity_id body = runner(world, (tw_point){1, 2}, 50);
    test_steer(world, body, 1, 0);
    test_hear(world, 1, "+a +b -a -b +cup -cup +cup -cup +c -c ");
    test_steer(world, body, -1, 0);
    test_hear(world, 1, "+c -c +cup -cup +cup -cup +b +a -b -a ");
    tw_world_destroy(world);
}

TEST(test_occupants_of_a_crowded_polygon_are_those_that_it_contains_in_order) {
    test_listener heard = {0};
    tw_world *world = test_open_world(64, TW_GAIT_FREE, &heard);
    tw_random random = {1};
    tw_entity *last = NULL;
    for (int i = 0; i < 2000; i++) {
        if (i % 3 == 2) tw_entity_remove(world, last);
        int32_t size = tw_random_between(&random, 16, 4 * TW_TILE_UNITS);
        tw_point at = {tw_random_between(&random, 600, 15000), 0};
        at.y = tw_random_between(&random, 600, 15000);
        /* The ids of the hidden are scrambled. */
        tw_prefab prefab = {.size = {size, size}, .speed = TEST_SPEED, .hidden = i % 2};
        last = tw_entity_get(world, test_add(world, "", at, prefab));
    }
    tw_found found = {0};
    for (int round = 0; round < 10; round++) {
        tw_pixels corners[7];
        for (size_t i = 0; i < TW_COUNT(corners); i++)
            corners[i] =
                (tw_pixels){tw_random_below(&random, 1000), tw_random_below(&random, 1000)};
        tw_object shape = {.name = "",
                           .shape = round % 4 ? TW_SHAPE_POLYGON : TW_SHAPE_POLYLINE,
                           .points = corners,
                           .point_count = TW_COUNT(corners)};
        const tw_entity *region = tw_entity_get(
            world, test_add_object(world, shape, (tw_contact_traits){TW_COLLIDER_TRIGGER}));
        assert_true(tw_region_occupants(world, region, false, &found) > 400);
        size_t contained = 0;
        TW_EACH (body, &world->entities)
            contained += body->alive && tw_region_contains(region, body);
        assert_int_equal(found.count, contained);
        TW_EACH (body, &found)
            assert_true(tw_region_contains(region, *body) &&
                        (body == found.items || body[-1]->id < (*body)->id));
    }
    tw_vec_clear(&found);
    tw_world_destroy(world);
}

TEST(test_trigger_follows_a_fast_body_along_a_wall) {
    test_listener heard = {0};
    tw_world *world = test_open_world(32, TW_GAIT_FREE, &heard);
    assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){0, 7, 32, 8}, WALL_GID, &err));
    test_region(world, "bend", (tw_point){7, 6}, (tw_point){1, 1});
    test_region(world, "chord", (tw_point){11, 3}, (tw_point){1, 1});
    test_steer(world, runner(world, (tw_point){1, 1}, 30), 1, 1);
    test_hear(world, 1, "+bend -bend ");
    tw_world_destroy(world);
}

TEST(test_trigger_tells_of_whatever_comes_or_goes) {
    test_listener heard = {0};
    tw_world *world = test_open_world(32, TW_GAIT_FREE, &heard);
    tw_entity_id a = test_region(world, "a", (tw_point){2, 2}, (tw_point){3, 3});
    test_region(world, "between", (tw_point){10, 2}, (tw_point){3, 3});
    tw_entity_id body = test_add(world, "", test_centre(2, 2), walker);
    test_hear(world, 3, "+a ");
    tw_entity_id b = test_region(world, "b", (tw_point){2, 2}, (tw_point){1, 1});
    test_hear(world, 3, "+b ");
    test_teleport(world, b, test_centre(20, 2));
    test_hear(world, 1, "-b ");
    test_teleport(world, body, test_centre(20, 2));
    test_hear(world, 1, "-a +b ");
    set_status(world, b, TW_STATUS_DEAD, true);
    test_hear(world, 1, "-b ");
    set_status(world, b, TW_STATUS_DEAD, false);
    test_hear(world, 1, "+b ");
    test_teleport(world, body, test_centre(2, 2));
    tw_entity_remove(world, tw_entity_get(world, b));
    test_hear(world, 1, "-b +a ");
    tw_entity_remove(world, tw_entity_get(world, body));
    tw_entity_remove(world, tw_entity_get(world, a));
    test_hear(world, 1, "-a ");
    tw_world_destroy(world);
}

TEST(test_trigger_that_moves_goes_by_relative_motion) {
    test_listener heard = {0};
    tw_world *world = test_open_world(64, TW_GAIT_FREE, &heard);
    tw_prefab comet = {.speed = 10 * TW_TILE_UNITS, .contact = {TW_COLLIDER_TRIGGER}};
    /* One keeps just inside it, and one just behind, where it was a moment ago. */
    tw_entity_id convoy[] = {runner(world, (tw_point){3, 2}, 10),
                             test_add(world, "comet", test_centre(3, 2), comet),
                             runner(world, (tw_point){2, 2}, 10)};
    test_add(world, "", test_centre(28, 2), walker);
    test_hear(world, 1, "+comet ");
    for (size_t i = 0; i < TW_COUNT(convoy); i++) test_steer(world, convoy[i], 1, 0);
    test_hear(world, 2, "");
    test_hear(world, 1, "+comet -comet ");
    tw_world_destroy(world);
}

TEST(test_mask_picks_layers) {
    tw_world *world = test_open_world(16, TW_GAIT_FREE, NULL);
    tw_entity_id bodies[] = {
        tw_avatar_entity(world, test_avatar(world, 0, 1))->id,
        test_add(world, "", test_centre(2, 2), (tw_prefab){.head.text = "wolf", .speed = 1}),
        test_add(
            world, "", test_centre(2, 2),
            (tw_prefab){.head.text = "wolf", .speed = 1, .contact.layer = tw_name_of("ghost")}),
        test_add(world, "", test_centre(2, 2), (tw_prefab){.head.text = "wolf"})};
    const struct {
        tw_layer_mask mask;
        const char *inside;
    } cases[] = {{{0}, "yyyn"},
                 {{1, 0, {tw_name_of("player")}}, "ynnn"},
                 {{2, 0, {tw_name_of("ghost"), tw_name_of("wolf")}}, "nyyn"},
                 {{1, 1, {tw_name_of("ghost")}}, "yynn"},
                 {{2, 1, {tw_name_of("ghost"), tw_name_of("wolf")}}, "nynn"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_prefab all = {
            .contact = {TW_COLLIDER_TRIGGER, .mask = cases[i].mask, .extent = {9999, 9999}}};
        tw_entity *region = tw_entity_get(world, test_add(world, "", test_centre(8, 8), all));
        for (size_t j = 0; j < TW_COUNT(bodies); j++)
            assert_int_equal(tw_region_contains(region, tw_entity_get(world, bodies[j])),
                             cases[i].inside[j] == 'y');
    }
    tw_world_destroy(world);
}

static bool is_wall(tw_world *world, tw_plane plane, tw_point at) {
    tw_edit_settle(world);
    tw_walls walls = tw_chunk_walls(world, NULL);
    walls.plane = plane;
    return tw_walls_overlap(&walls, tw_rect_at(at));
}

TEST(test_gate_is_a_wall_while_closed_alive_and_seen) {
    tw_world *world = test_open_world(32, TW_GAIT_FREE, NULL);
    tw_point far_end = test_centre(10, 29);
    assert_false(is_wall(world, TW_PLANE_SOLID, far_end));
    tw_entity_id id = test_add_object(world, (tw_object){.position = {160, 0}, .size = {16, 480}},
                                      (tw_contact_traits){TW_COLLIDER_BLOCK});
    tw_entity *gate = tw_entity_get(world, id);
    const char *changes = "-ocdcrhsodrx", *walls = "ynynnynynnyn";
    for (size_t i = 0; changes[i]; i++) {
        char change = changes[i];
        if (strchr("oc", change)) tw_contact_set_open(world, gate, change == 'o');
        if (strchr("dr", change)) set_status(world, id, TW_STATUS_DEAD, change == 'd');
        if (strchr("hs", change)) set_status(world, id, TW_STATUS_HIDDEN, change == 'h');
        if (change == 'x') tw_entity_remove(world, gate);
        bool wall = walls[i] == 'y';
        require(is_wall(world, TW_PLANE_SOLID, far_end) == wall, "after change %zu", i);
        assert_int_equal(!!(gate->status & TW_STATUS_SOLID), wall);
        test_steps(world, 40); /* The chunk is dropped, and built again. */
        assert_null(tw_chunk_find(world, tw_chunk_at(world, far_end)));
        assert_int_equal(is_wall(world, TW_PLANE_SIGHT, far_end), wall);
    }
    tw_world_destroy(world);
}

TEST(test_gate_has_its_shape_and_moves_out_those_it_closes_on) {
    tw_world *world = test_open_world(32, TW_GAIT_FREE, NULL);
    tw_object disc = {.shape = TW_SHAPE_ELLIPSE, .position = {64, 64}, .size = {160, 160}};
    tw_entity_id body = test_add(world, "", test_centre(5, 8), walker);
    tw_entity_id id = test_add_object(
        world, disc, (tw_contact_traits){TW_COLLIDER_BLOCK, .open = true, .transparent = true});
    test_steps(world, 3);
    tw_contact_set_open(world, tw_entity_get(world, id), false);
    test_steps(world, 1);
    assert_in_range(test_position(world, body).x, 3 * TW_TILE_UNITS, 4 * TW_TILE_UNITS);
    assert_true(is_wall(world, TW_PLANE_SOLID, test_centre(4, 8)));
    assert_false(is_wall(world, TW_PLANE_SOLID, test_centre(4, 4)));
    assert_false(is_wall(world, TW_PLANE_SIGHT, test_centre(8, 8)));

    test_teleport(world, id, test_centre(24, 24));
    test_steps(world, 1);
    assert_false(is_wall(world, TW_PLANE_SOLID, test_centre(8, 8)));
    assert_true(is_wall(world, TW_PLANE_SOLID, test_centre(20, 24)));
    tw_world_destroy(world);
}

static tw_entity_id boulder(tw_world *world, tw_point at, bool round) {
    tw_prefab prefab = {
        .size = {512, 512}, .speed = 1, .contact = {TW_COLLIDER_BLOCK, .round = round}};
    return test_add(world, "", at, prefab);
}

TEST(test_blocker_stops_a_fast_body_and_tells_its_client) {
    tw_world *world = test_open_world(64, TW_GAIT_FREE, NULL);
    tw_avatar *avatar = test_avatar(world, 0, 1);
    tw_entity_id body = tw_avatar_entity(world, avatar)->id;
    tw_entity_id rock = boulder(world, test_centre(20, 5), false);
    test_teleport(world, body, test_centre(1, 5));
    tw_entity_set_speed(world, tw_entity_get(world, body), 40 * TW_TILE_UNITS);
    test_steps(world, 1);
    test_steer(world, body, 1, 0);
    tw_world_step(world);
    assert_point(test_position(world, body), test_centre(19, 5).x - TEST_BODY / 2,
                 test_centre(19, 5).y);
    assert_true(avatar->news.ack);
    tw_world_forget_changes(world);
    set_status(world, rock, TW_STATUS_HIDDEN, true);
    tw_world_step(world);
    assert_true(test_position(world, body).x > test_centre(50, 5).x);
    assert_false(avatar->news.ack);
    tw_world_destroy(world);
}

TEST(test_blocker_lets_bodies_slide_and_traps_none) {
    tw_world *world = test_open_world(32, TW_GAIT_FREE, NULL);
    boulder(world, test_centre(5, 5), false);
    boulder(world, test_centre(5, 20), true);
    tw_entity_id along = test_add(world, "", test_centre(3, 3), walker),
                 around = test_add(world, "", tw_point_add(test_centre(2, 20), (tw_point){0, 180}),
                                   walker),
                 inside = test_add(world, "", test_centre(5, 20), walker);
    test_teleport(world, along, (tw_point){test_centre(3, 3).x, test_centre(4, 4).y});
    test_steer(world, along, 1, 1);
    test_steer(world, around, 1, 0);
    test_steer(world, inside, 0, -1);
    test_steps(world, 12);
    assert_point(test_position(world, along), test_centre(4, 4).x - TEST_BODY / 2,
                 test_centre(4, 4).y + 12 * 45);
    assert_int_equal(test_position(world, inside).y, test_centre(5, 20).y - 12 * TEST_SPEED);
    test_steps(world, 20);
    assert_true(test_position(world, around).x > test_centre(7, 20).x);
    tw_world_destroy(world);
}

static tw_entity_id ledge(tw_world *world, tw_point cell) {
    tw_contact_traits traits = {TW_COLLIDER_BLOCK, .mask = {1, 1, {tw_name_of("ghost")}},
                                .extent = {256, 256}};
    return test_add(world, "", test_centre(cell.x, cell.y), (tw_prefab){.contact = traits});
}

TEST(test_blocker_keeps_a_body_on_the_grid) {
    tw_world *world = test_open_world(16, TW_GAIT_CELLS, NULL);
    ledge(world, (tw_point){5, 2});
    tw_entity_id body = test_add(world, "", test_centre(2, 2), walker);
    test_steer(world, body, 1, 0);
    test_steps(world, 8);
    for (int i = 0; i < 4; i++) {
        test_steps(world, 1);
        assert_point(test_position(world, body), test_centre(4, 2).x, test_centre(4, 2).y);
    }
    test_steer(world, body, 0, 1);
    test_steps(world, 4);
    assert_point(test_position(world, body), test_centre(4, 3).x, test_centre(4, 3).y);
    tw_world_destroy(world);
}

TEST(test_blocker_can_be_stood_on_and_jumped_from) {
    tw_world *world = test_open_world(16, TW_GAIT_SIDE, NULL);
    tw_entity_id floor = ledge(world, (tw_point){5, 10});
    tw_entity_id body = test_add(world, "", test_centre(5, 2), walker);
    int32_t standing = 10 * TW_TILE_UNITS - TEST_BODY / 2;
    test_steps(world, 30);
    assert_int_equal(test_position(world, body).y, standing);
    tw_body_jump(&tw_entity_get(world, body)->body, &world->physics);
    test_steps(world, 5);
    assert_true(test_position(world, body).y < standing - TW_TILE_UNITS);
    test_steps(world, 30);
    tw_entity_remove(world, tw_entity_get(world, floor));
    test_steps(world, 30);
    assert_int_equal(test_position(world, body).y, 16 * TW_TILE_UNITS - TEST_BODY / 2);
    tw_world_destroy(world);
}

enum { CROWD = 60 };

typedef struct {
    tw_world *world;
    tw_random random;
    tw_entity_id ids[CROWD];
    tw_table inside; /* Pairs of a body and a trigger, as the rules have been told. */
    int told;
} crowd;

static uint64_t pair_of(tw_entity_id body, tw_entity_id trigger) {
    return tw_mix(body) ^ trigger;
}

static bool keep_track(void *context, const tw_happening *happening) {
    crowd *c = context;
    uint64_t pair = pair_of(happening->entity, happening->other);
    bool enters = happening->hook == TW_ON_ENTER;
    assert_int_equal(tw_table_get_number(&c->inside, pair), !enters);
    if (enters)
        tw_table_put_number(&c->inside, pair, 1);
    else
        tw_table_remove(&c->inside, pair);
    c->told++;
    return true;
}

static tw_point random_room(crowd *c) {
    tw_point at = {tw_random_between(&c->random, 0, 24 * 256),
                   tw_random_between(&c->random, 0, 24 * 256)};
    assert_true(tw_entity_find_room(c->world, (tw_point){TEST_BODY, TEST_BODY}, &at));
    return at;
}

static tw_entity_id random_entity(crowd *c) {
    static const int32_t speeds[] = {0, 0, 40, 64, 200, 1500};
    tw_prefab prefab = {
        .speed = speeds[tw_random_below(&c->random, TW_COUNT(speeds))],
        .contact = {tw_random_below(&c->random, 3), .round = tw_random_below(&c->random, 2)}};
    /* Only fixed triggers, on half of the runs, so that the short cuts for those are taken. */
    if (prefab.contact.collider == TW_COLLIDER_TRIGGER) {
        prefab.contact.extent =
            tw_point_scale((tw_point){1, 1}, tw_random_between(&c->random, 1, 2500));
        if (c->world->config.seed % 2) prefab.speed = 0;
    }
    return test_add(c->world, "", random_room(c), prefab);
}

static void stir(crowd *c) {
    tw_entity_id *id = &c->ids[tw_random_below(&c->random, CROWD)];
    tw_entity *entity = tw_entity_get(c->world, *id);
    switch (tw_random_below(&c->random, 12)) {
    case 0:
        tw_entity_remove(c->world, entity);
        *id = random_entity(c);
        break;
    case 1: test_teleport(c->world, *id, random_room(c)); break;
    case 2: set_status(c->world, *id, TW_STATUS_DEAD, !(entity->status & TW_STATUS_DEAD)); break;
    default: tw_entity_steer(c->world, entity, test_random_heading(&c->random));
    }
}

static void check_members(crowd *c) {
    size_t count = 0;
    for (int i = 0; i < CROWD * CROWD; i++) {
        const tw_entity *body = tw_entity_get(c->world, c->ids[i / CROWD]),
                        *region = tw_entity_get(c->world, c->ids[i % CROWD]);
        if (tw_contact_kind(region) != TW_COLLIDER_TRIGGER) continue;
        bool inside = tw_region_contains(region, body);
        require(inside == tw_table_get_number(&c->inside, pair_of(body->id, region->id)),
                "seed %d, tick %d", (int)c->world->config.seed, (int)c->world->tick);
        count += inside;
    }
    assert_int_equal(count, c->inside.count);
}

static bool is_in_blocker(const tw_entity *body, const tw_entity *owner) {
    const tw_collider *blocker = tw_collider_of(owner);
    return blocker && blocker->role == TW_BLOCKER && owner->status & TW_STATUS_SOLID &&
           tw_collider_acts_on(blocker, body) &&
           tw_figure_meet(&blocker->figure,
                          tw_slab_move(tw_contact_slab(body), body->body.position));
}

/* With nothing stirred, no body comes to be in a wall, and no two blockers in each other. */
static void check_step(crowd *c) {
    static bool before[CROWD * CROWD];
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < CROWD * CROWD; i++) {
            const tw_entity *body = tw_entity_get(c->world, c->ids[i / CROWD]);
            bool inside = body->status & TW_STATUS_SOLID &&
                          is_in_blocker(body, tw_entity_get(c->world, c->ids[i % CROWD]));
            require(!pass || before[i] || !inside, "seed %d, tick %d", (int)c->world->config.seed,
                    (int)c->world->tick);
            before[i] = inside;
        }
        if (!pass) test_steps(c->world, 1);
    }
    tw_walls walls = tw_chunk_walls(c->world, NULL);
    for (int i = 0; i < CROWD; i++) {
        const tw_entity *body = tw_entity_get(c->world, c->ids[i]);
        assert_true(body->status & TW_STATUS_FIXED ||
                    !tw_walls_overlap(&walls, tw_body_box(&body->body)));
    }
}

TEST(test_contact_keeps_its_promises_in_a_random_crowd) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        crowd c = {.random = {seed}};
        tw_world_config config = test_world_config();
        config.seed = seed;
        config.physics = test_physics((tw_gait)(seed % 3));
        c.world = test_world(test_random_map((tw_rect){0, 0, 24, 24}, 8, &c.random), config);
        c.world->hooks.referee = (tw_referee){
            .wanted = 1 << TW_ON_ENTER | 1 << TW_ON_EXIT, .context = &c, .tell = keep_track};
        for (int i = 0; i < CROWD; i++) c.ids[i] = random_entity(&c);
        for (int round = 0; round < 100; round++) {
            for (int i = 0; i < 12; i++) stir(&c);
            test_steps(c.world, 1);
            tw_hooks_run(&c.world->hooks);
            check_members(&c);
            test_steps(c.world, 1); /* A gate that has moved now moves others out. */
            check_step(&c);
        }
        assert_true(c.told > 500);
        tw_world_destroy(c.world);
        tw_table_clear(&c.inside);
    }
}

static const char *weather_at(tw_world *world, int32_t x, int32_t y) {
    const tw_front *front = tw_weather_at(world, test_centre(x, y));
    return front ? front->name : "";
}

TEST(test_weather_of_the_smaller_region_prevails) {
    tw_world *world = test_open_world(32, TW_GAIT_FREE, NULL);
    tw_entity_id wide = test_region(world, "", (tw_point){5, 5}, (tw_point){9, 9}),
                 narrow = test_region(world, "", (tw_point){5, 5}, (tw_point){1, 1});
    test_region(world, "", (tw_point){5, 5}, (tw_point){99, 99});
    tw_weather_set(world, tw_entity_get(world, narrow), "hail", 100);
    tw_weather_set(world, tw_entity_get(world, wide), "snow", 50);
    assert_string_equal(weather_at(world, 20, 20), "");
    tw_weather_set(world, NULL, "rain", 10);
    assert_string_equal(weather_at(world, 20, 20), "rain");
    assert_string_equal(weather_at(world, 2, 2), "snow");
    assert_string_equal(weather_at(world, 5, 5), "hail");
    test_steps(world, 1);
    tw_weather_set(world, NULL, "rain", 10);
    assert_false(world->changes.weather);

    test_teleport(world, narrow, test_centre(20, 20));
    tw_world_step(world);
    assert_true(world->changes.weather);
    assert_point(world->weather.items[2].outline.items[0], 20 * 256, 20 * 256);
    tw_world_forget_changes(world);
    tw_entity_remove(world, tw_entity_get(world, wide));
    assert_true(world->changes.weather);
    assert_string_equal(weather_at(world, 5, 5), "rain");
    assert_string_equal(weather_at(world, 20, 20), "hail");
    tw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(test_trigger_tells_a_fast_body_of_all_on_its_way_in_order),
          cmocka_unit_test(test_occupants_of_a_crowded_polygon_are_those_that_it_contains_in_order),
          cmocka_unit_test(test_trigger_follows_a_fast_body_along_a_wall),
          cmocka_unit_test(test_trigger_tells_of_whatever_comes_or_goes),
          cmocka_unit_test(test_trigger_that_moves_goes_by_relative_motion),
          cmocka_unit_test(test_mask_picks_layers),
          cmocka_unit_test(test_gate_is_a_wall_while_closed_alive_and_seen),
          cmocka_unit_test(test_gate_has_its_shape_and_moves_out_those_it_closes_on),
          cmocka_unit_test(test_blocker_stops_a_fast_body_and_tells_its_client),
          cmocka_unit_test(test_blocker_lets_bodies_slide_and_traps_none),
          cmocka_unit_test(test_blocker_keeps_a_body_on_the_grid),
          cmocka_unit_test(test_blocker_can_be_stood_on_and_jumped_from),
          cmocka_unit_test(test_contact_keeps_its_promises_in_a_random_crowd),
          cmocka_unit_test(test_weather_of_the_smaller_region_prevails))
