#include "support/test.h"
#include "support/worlds.h"
#include "world/edit.h"

static tw_world *open_world(tw_rect cells) {
    return test_world(test_random_map(cells, 0, &(tw_random){1}), test_world_config());
}

static tw_entity *spawn(tw_world *world, tw_entity_def def) {
    if (tw_point_is_zero(def.position)) def.position = test_centre(2, 2);
    if (tw_point_is_zero(def.size)) def.size = (tw_point){TEST_BODY, TEST_BODY};
    tw_entity *entity;
    assert_ok(tw_entity_spawn(world, &def, &entity, &err));
    return entity;
}

TEST(test_entity_ids_do_not_count_what_others_spawned_unseen) {
    tw_entity_id seen[2][2];
    for (int run = 0; run < 2; run++) {
        tw_world *world = open_world((tw_rect){0, 0, 8, 8});
        for (int i = 0; i < 5 * run; i++) spawn(world, (tw_entity_def){.hidden = true, .guild = 1});
        seen[run][0] = spawn(world, (tw_entity_def){0})->id;
        seen[run][1] = spawn(world, (tw_entity_def){.hidden = true, .guild = 2})->id;
        tw_world_destroy(world);
    }
    assert_memory_equal(seen[0], seen[1], sizeof seen[0]);
    assert_true(seen[0][1] < (uint64_t)1 << 53);
}

TEST(test_entity_hidden_is_seen_by_its_guild_else_its_owner_else_nobody) {
    tw_world *world = open_world((tw_rect){0, 0, 8, 8});
    tw_avatar *owner = test_avatar(world, 0, 1), *other = test_avatar(world, 1, 1);
    tw_entity_id wild = spawn(world, (tw_entity_def){.hidden = true})->id;
    assert_int_equal(owner->interest.audience, TW_EVERYONE);
    tw_entity *trap = spawn(world, (tw_entity_def){.hidden = true, .owner = 1});
    tw_entity *own_body = tw_avatar_entity(world, owner),
              *other_body = tw_avatar_entity(world, other);
    assert_int_equal(owner->interest.audience, trap->audience);
    assert_true(tw_entity_sees(own_body, trap));
    assert_false(tw_entity_sees(other_body, trap));
    assert_false(tw_entity_sees(own_body, tw_entity_get(world, wild)));

    tw_entity_set_guild(world, other_body, 7);
    tw_entity_set_guild(world, trap, 7);
    assert_int_equal(other->interest.audience, trap->audience);
    assert_true(tw_entity_sees(other_body, trap));
    tw_world_destroy(world);
}

TEST(test_entity_possessions_keep_their_order) {
    tw_world *world = open_world((tw_rect){0, 0, 8, 8});
    for (int i = 0; i < 4; i++) spawn(world, (tw_entity_def){.owner = 9});
    tw_entity_remove(world, tw_entity_get(world, 2));
    size_t count;
    const tw_entity_id *owned = tw_entity_owned_by(world, 9, &count);
    assert_int_equal(count, 3);
    assert_memory_equal(owned, ((tw_entity_id[]){1, 3, 4}), 3 * sizeof *owned);
    tw_world_destroy(world);
}

TEST(test_entity_wakes_to_an_edit_in_order_of_id_whatever_its_slot) {
    tw_world *world = open_world((tw_rect){0, 0, 8, 8});
    tw_entity_id gone = spawn(world, (tw_entity_def){0})->id,
                 older = spawn(world, (tw_entity_def){0})->id;
    test_steps(world, 2);
    tw_entity_remove(world, tw_entity_get(world, gone));
    tw_entity *younger = spawn(world, (tw_entity_def){0});
    test_steps(world, 2);
    assert_true(younger->slot < tw_entity_get(world, older)->slot);
    assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){2, 2, 3, 3}, WALL_GID, &err));
    assert_int_equal(world->awake.count, 2);
    assert_int_equal(world->entities.items[world->awake.items[0]].id, older);
    tw_world_destroy(world);
}

static void define_field(tw_catalog *catalog, const char *name, tw_visibility visibility) {
    json_t *source = json_pack("{s:s, s:i}", "name", name, "to", visibility);
    tw_field_rule rule = {.visibility = visibility};
    assert_ok(tw_catalog_put(catalog, TW_FIELDS, source, &rule, sizeof rule, &err));
    json_decref(source);
}

static tw_status update(tw_world *world, tw_entity *entity, const char *text, tw_error *err) {
    json_t *changes = json_loads(text, 0, NULL);
    tw_status status = tw_fields_update(world, entity, changes, err);
    json_decref(changes);
    return status;
}

static size_t count_showing(const tw_world *world, const char *text) {
    size_t count = 0;
    TW_EACH (entity, &world->entities) {
        const char *shown = entity->fields.shown[TW_SHOWN_TO_EVERYONE];
        count += shown && strstr(shown, text);
    }
    return count;
}

/* Shows each field whose one-letter name is in `names` to everyone, and no other. */
static void show_only(tw_world *world, const char *names) {
    tw_catalog next = {0};
    for (; *names; names++) define_field(&next, (char[]){*names, 0}, TW_SHOWN_TO_EVERYONE);
    tw_prefab_adopt_catalog(world, &next);
}

TEST(test_fields_of_a_crowd_are_revealed_over_steps_and_withdrawn_at_once) {
    enum { CROWD = 3000 };
    tw_world_config config = test_world_config();
    config.max_entities = CROWD;
    tw_world *world =
        test_world(test_random_map((tw_rect){0, 0, 8, 8}, 0, &(tw_random){1}), config);
    for (int i = 0; i < CROWD; i++)
        assert_ok(update(world, spawn(world, (tw_entity_def){0}), "{\"a\":1,\"b\":2}", &err));
    show_only(world, "a");
    assert_in_range(count_showing(world, "a"), 1, CROWD / 2);
    show_only(world, "ab"); /* Those that the sweep has passed must be met again. */
    test_steps(world, 5);
    assert_int_equal(count_showing(world, "{\"a\":1,\"b\":2}"), CROWD);
    assert_int_equal(world->field_sweep.next, 0);
    show_only(world, "bc");
    assert_int_equal(count_showing(world, "{\"b\":2}"), CROWD);
    tw_world_destroy(world);
}

TEST(test_fields_are_shown_only_as_defined) {
    tw_world *world = open_world((tw_rect){0, 0, 8, 8});
    define_field(&world->catalog, "level", TW_SHOWN_TO_EVERYONE);
    define_field(&world->catalog, "plan", TW_SHOWN_TO_GUILD);
    define_field(&world->catalog, "gold", TW_SHOWN_TO_OWNER);
    tw_entity *entity = spawn(world, (tw_entity_def){.owner = 1});
    char **shown = entity->fields.shown;
    assert_ok(update(world, entity, "{\"level\":1,\"plan\":2,\"gold\":3,\"secret\":4}", &err));
    assert_string_equal(shown[TW_SHOWN_TO_EVERYONE], "{\"level\":1}");
    assert_null(shown[TW_SHOWN_TO_GUILD]);
    assert_string_equal(shown[TW_SHOWN_TO_OWNER], "{\"gold\":3,\"plan\":2}");
    tw_entity_set_guild(world, entity, 5);
    assert_string_equal(shown[TW_SHOWN_TO_GUILD], "{\"plan\":2}");

    test_steps(world, 1);
    assert_ok(update(world, entity, "{\"level\":1,\"secret\":5,\"gold\":null}", &err));
    assert_int_equal(entity->changed, TW_CHANGED_FIELDS << TW_SHOWN_TO_OWNER);
    assert_null(shown[TW_SHOWN_TO_OWNER]);

    char large[TW_FIELDS_MAX_SHOWN_BYTES + 32];
    snprintf(large, sizeof large, "{\"level\":\"%0*d\"}", TW_FIELDS_MAX_SHOWN_BYTES, 0);
    assert_fails(update(world, entity, large, &err), TW_ERR_LIMIT, "4096");
    assert_string_equal(shown[TW_SHOWN_TO_EVERYONE], "{\"level\":1}");

    tw_catalog next = {0};
    define_field(&next, "secret", TW_SHOWN_TO_EVERYONE);
    tw_prefab_adopt_catalog(world, &next);
    assert_string_equal(shown[TW_SHOWN_TO_EVERYONE], "{\"secret\":5}");

    define_field(&next, "secret", TW_SHOWN_TO_OWNER); /* Only a change, */
    tw_prefab_adopt_catalog(world, &next);
    assert_null(shown[TW_SHOWN_TO_EVERYONE]);
    define_field(&next, "secret", TW_SHOWN_TO_OWNER); /* only an addition, */
    define_field(&next, "level", TW_SHOWN_TO_EVERYONE);
    tw_prefab_adopt_catalog(world, &next);
    assert_string_equal(shown[TW_SHOWN_TO_EVERYONE], "{\"level\":1}");
    define_field(&next, "secret", TW_SHOWN_TO_OWNER); /* and only a removal. */
    tw_prefab_adopt_catalog(world, &next);
    assert_null(shown[TW_SHOWN_TO_EVERYONE]);
    tw_world_destroy(world);
}

static tw_point anywhere(tw_random *random, tw_rect box) {
    return (tw_point){tw_random_between(random, box.left, box.right),
                      tw_random_between(random, box.top, box.bottom)};
}

static void stir(tw_world *world, tw_random *random, tw_rect box) {
    tw_error blocked;
    tw_entity *entity =
        tw_entity_get(world, tw_random_below(random, (uint32_t)world->born_public + 1));
    int32_t side =
        tw_random_between(random, 1, tw_random_below(random, 4) ? 400 : TW_BODY_MAX_SIZE);
    if (!entity)
        tw_entity_spawn(world,
                        &(tw_entity_def){.position = anywhere(random, box),
                                         .size = {side, TEST_BODY},
                                         .heading = test_random_heading(random),
                                         .speed = 300},
                        &entity, &blocked);
    else if (tw_random_below(random, 2))
        tw_entity_teleport(world, entity, anywhere(random, box), &blocked);
    else if (tw_random_below(random, 2))
        tw_entity_remove(world, entity);
}

TEST(test_space_agrees_with_looking_at_everyone) {
    size_t total = 0;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        tw_random random = {seed};
        /* The wider map wraps around the index. */
        tw_rect cells = {-20, -9, seed % 2 ? 20 : 1100, 9},
                box = tw_rect_scale(cells, TW_TILE_UNITS);
        tw_world *world = open_world(cells);
        tw_found found = {0};
        for (int round = 0; round < 1500; round++) {
            stir(world, &random, box);
            if (round % 5 == 0) test_steps(world, 1);
            tw_point point = anywhere(&random, box);
            int32_t reach = tw_random_between(&random, 0, 1 << tw_random_below(&random, 20));
            tw_rect around = tw_rect_grow(tw_rect_at(point), reach);
            tw_space_search(world, around, NULL, NULL, &found);
            size_t count = 0;
            const tw_entity *nearest = NULL;
            uint64_t least = (uint64_t)reach * (uint64_t)reach + 1;
            for (tw_entity_id id = 1; id <= world->born_public; id++) {
                const tw_entity *entity = tw_entity_get(world, id);
                if (!entity || !tw_rect_overlaps(tw_body_box(&entity->body), around)) continue;
                require(count < found.count && found.items[count++] == entity, "seed %d",
                        (int)seed);
                if (tw_space_distance_squared(entity, point) >= least) continue;
                least = tw_space_distance_squared(entity, point);
                nearest = entity;
            }
            require(count == found.count, "seed %d", (int)seed);
            require(tw_space_nearest(world, point, reach, NULL, NULL) == nearest, "seed %d",
                    (int)seed);
            total += count;
        }
        tw_vec_clear(&found);
        tw_world_destroy(world);
    }
    assert_true(total > 10000);
}

static bool hear_two(void *context, const tw_happening *happening) {
    char *heard = context;
    if (strlen(heard) % 3 == 2) return false;
    heard[strlen(heard)] = *happening->name;
    return true;
}

TEST(test_hooks_keep_their_order_when_the_rules_run_out_of_time) {
    char heard[8] = "";
    tw_hooks hooks = {.referee = {.wanted = 1 << TW_ON_TIMER, .context = heard, .tell = hear_two}};
    tw_hooks_tell(&hooks, (tw_happening){TW_ON_CHAT, .name = "x", .more = json_object()});
    for (char name[] = "a"; *name < 'd'; (*name)++)
        tw_hooks_tell(&hooks, (tw_happening){TW_ON_TIMER, .name = name});
    tw_hooks_run(&hooks);
    heard[2] = '|';
    tw_hooks_run(&hooks);
    assert_string_equal(heard, "ab|c");
    tw_hooks_clear(&hooks);
}

RUN_TESTS(cmocka_unit_test(test_entity_ids_do_not_count_what_others_spawned_unseen),
          cmocka_unit_test(test_entity_hidden_is_seen_by_its_guild_else_its_owner_else_nobody),
          cmocka_unit_test(test_entity_possessions_keep_their_order),
          cmocka_unit_test(test_entity_wakes_to_an_edit_in_order_of_id_whatever_its_slot),
          cmocka_unit_test(test_fields_of_a_crowd_are_revealed_over_steps_and_withdrawn_at_once),
          cmocka_unit_test(test_fields_are_shown_only_as_defined),
          cmocka_unit_test(test_space_agrees_with_looking_at_everyone),
          cmocka_unit_test(test_hooks_keep_their_order_when_the_rules_run_out_of_time))
