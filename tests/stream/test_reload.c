#include "map/walls/solidity.h"
#include "support/churn.h"
#include "support/test.h"
#include "wire.h"
#include "world/edit.h"
#include "world/edits.h"
#include "world/reload.h"

enum { SEATS = 4, OBJECTS = 6 };

static const tw_rect everywhere = {-19, -23, 41, 38};

static void add_objects(tw_map *map, const char *layer_name, tw_object like, tw_random *random) {
    tw_layer *layer = tw_map_add_layer(map, TW_LAYER_OBJECTS, layer_name, -1);
    layer->objects = tw_arena_alloc(&map->arena, OBJECTS, sizeof *layer->objects);
    for (; layer->object_count < OBJECTS; layer->object_count++) {
        like.position.x = tw_random_between(random, -200, 400);
        like.position.y = tw_random_between(random, -200, 400);
        layer->objects[layer->object_count] = like;
    }
}

static void redraw(tw_map *map, tw_random *random) {
    uint32_t choice = tw_random_below(random, 5);
    tw_layer *layer = &map->layers.items[choice];
    if (!layer->tiles) {
        layer->objects[tw_random_below(random, OBJECTS)].position.x += 37;
        return;
    }
    tw_point middle =
        tw_rect_cell(everywhere, tw_random_below(random, (uint32_t)tw_rect_area(everywhere)));
    tw_rect cells = tw_rect_grow(tw_rect_at(middle), tw_random_between(random, 0, 6));
    uint32_t gid = tw_random_below(random, 2) * WALL_GID;
    for (uint32_t i = 0; i < tw_rect_area(cells); i++)
        if (tw_rect_contains(everywhere, tw_rect_cell(cells, i)))
            tw_tiles_write(layer->tiles, tw_rect_at(tw_rect_cell(cells, i)), &gid);
}

/* The seed's map, once its designer has made so many changes. */
static tw_map *map_of(uint64_t seed, int changes) {
    tw_random random = {seed};
    tw_grid grid = {seed % 3 == TW_GAIT_SIDE ? TW_ORTHOGONAL : (tw_orientation)(seed / 3 % 4),
                    {16, 16},
                    8,
                    seed & 1,
                    seed & 2};
    tw_map *map = test_random_map_on(grid, everywhere, 8, &random);
    tw_object object = TW_OBJECT_BLANK;
    object.size = (tw_pixels){50, 30};
    add_objects(map, "collision", object, &random);
    object.shape = TW_SHAPE_TILE;
    object.gid = 1;
    add_objects(map, "flowers", object, &random);
    while (changes--) redraw(map, &random);
    assert_ok(tw_solidity_decide(map, &(tw_map_options){0}, &err));
    return map;
}

/* As a server makes it. */
static tw_world *world_of(tw_map *map, tw_world_config config) {
    tw_world *world = test_world(tw_map_copy(map, "test"), config);
    tw_map_destroy(map);
    return world;
}

/* Its bodies do not meet, so the order in which they are woken does not matter. */
static test_stage *stage_of(uint64_t seed) {
    tw_world_config config = test_world_config();
    config.physics = test_physics((tw_gait)(seed % 3));
    config.fog = seed % 5 == 0;
    test_stage *stage = stage_create(world_of(map_of(seed, 0), config));
    tw_random random = {seed};
    for (uint32_t i = 0; i < SEATS; i++) stage_join(stage, i, 7);
    for (int32_t i = 0; i < 100; i++)
        churn_spawn(stage->world,
                    (tw_prefab){.head.text = "npc", .size = {150, 150}, .speed = i % 2 * 90},
                    (tw_placement){0}, &random);
    return stage;
}

static void play(test_stage *stage, tw_random *random) {
    tw_world *world = stage->world;
    if (tw_random_below(random, 2)) churn_edit(world, random);
    tw_entity *body = stage_body(&stage->seats[tw_random_below(random, SEATS)]);
    tw_entity_teleport(world, body, churn_place(world, random), &(tw_error){0});
}

static void revise(test_stage *stage, tw_world *fresh, const tw_revision *revision) {
    tw_reload_revise(stage->world, fresh, revision);
    tw_encoder_note_revision(stage->encoder);
    tw_world_destroy(fresh);
}

/* Both play on between the copying of the edits and the change of map. */
static void reload(test_stage *stage, tw_map *map, bool revises, tw_random *random) {
    tw_world *world = stage->world, *fresh = world_of(map, world->config);
    tw_revision *revision = tw_revision_between(world->map->original, fresh->map->original);
    assert_non_null(revision);
    tw_page_copies copies = revises ? tw_reload_copy_edits(world) : (tw_page_copies){0};
    tw_reload_place_edits(fresh, &copies);
    tw_page_copies_clear(&copies);
    play(stage, random);
    tw_reload_carry_edits(world, fresh, 0);
    if (revises) {
        revise(stage, fresh, revision);
    } else {
        test_adopt(world, fresh);
    }
    tw_revision_destroy(revision);
}

static void require_same_walls(tw_world *world, const tw_world *other) {
    TW_EACH (chunk, &world->chunks) {
        if (!(*chunk)->sheet.masks) continue;
        tw_sheet sheet = tw_chunk_sheet(other, (*chunk)->sheet.blocks);
        for (uint32_t i = 0; i < tw_rect_area(sheet.blocks); i++)
            require(!memcmp(tw_sheet_mask(&sheet, i), tw_sheet_mask(&(*chunk)->sheet, i),
                            sizeof(tw_mask)),
                    "chunk %d,%d has other walls", (*chunk)->at.x, (*chunk)->at.y);
        tw_sheet_clear(&sheet);
    }
}

static void require_same_bytes(tw_buffer bytes[2]) {
    assert_true(tw_bytes_equal(tw_buffer_bytes(&bytes[0]), tw_buffer_bytes(&bytes[1])));
    tw_vec_clear(&bytes[0]);
    tw_vec_clear(&bytes[1]);
}

static void require_same_worlds(tw_world *a, tw_world *b) {
    require_same_walls(a, b);
    require_same_walls(b, a);
    TW_EACH (entity, &a->entities) {
        if (!entity->alive) continue;
        tw_point other = tw_entity_get(b, entity->id)->body.position;
        assert_point(entity->body.position, other.x, other.y);
    }
    tw_buffer edits[2] = {0};
    for (int i = 0; i < 2; i++) {
        tw_world *world = i ? b : a;
        tw_edits_of(world)->history = 0;
        tw_archive archive = tw_archive_writer(&edits[i]);
        tw_edits_archive(&archive, world);
    }
    require_same_bytes(edits);
}

/* Returns how many chunks had any. */
static size_t require_same_decorations(const test_seat *a, const test_seat *b) {
    const tw_mirror *one = tw_client_mirror(a->client), *other = tw_client_mirror(b->client);
    size_t decorated = 0;
    for (size_t i = 0; i < TW_MIN(one->channels.count, other->channels.count); i++) {
        if (!one->channels.items[i] || !other->channels.items[i]) continue;
        tw_buffer bytes[2] = {0};
        for (int side = 0; side < 2; side++) {
            const Tileward__TerrainData *decor =
                (side ? other : one)->channels.items[i]->ground.decor;
            if (decor) tw_wire_add_fields(&bytes[side], &decor->base);
        }
        decorated += bytes[0].count > 0;
        require_same_bytes(bytes);
    }
    return decorated;
}

TEST(test_reload_a_revision_gives_the_same_world_and_mirrors_as_starting_afresh) {
    size_t decorated = 0, spared = 0, resynced = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        print_message("seed %d\n", (int)seed);
        test_stage *stages[] = {stage_of(seed), stage_of(seed)};
        tw_random randoms[] = {{seed}, {seed}};
        for (int tick = 0; tick < 40; tick++) {
            for (int i = 0; i < 2; i++) {
                play(stages[i], &randoms[i]);
                if (tick % 3 == 0) reload(stages[i], map_of(seed, tick), i == 0, &randoms[i]);
                if (tick % 9 == 0) reload(stages[i], map_of(seed, tick + 1), i == 0, &randoms[i]);
            }
            for (int seat = 0; seat < SEATS && tick && tick % 3 == 0; seat++)
                ++*(stages[0]->seats[seat].avatar->resync_tick ? &resynced : &spared);
            stage_step(stages[0]);
            stage_step(stages[1]);
            require_same_worlds(stages[0]->world, stages[1]->world);
            for (int seat = 0; seat < SEATS; seat++) {
                stage_require_mirrored(stages[0], &stages[0]->seats[seat]);
                stage_require_mirrored(stages[1], &stages[1]->seats[seat]);
                decorated +=
                    require_same_decorations(&stages[0]->seats[seat], &stages[1]->seats[seat]);
            }
        }
        stage_destroy(stages[0]);
        stage_destroy(stages[1]);
    }
    require(decorated > 100 && resynced > 10 && spared > 4 * resynced, "%zu, %zu, %zu", decorated,
            resynced, spared);
}

static bool is_revision(tw_map *before, tw_map *after) {
    tw_revision *revision = tw_revision_between(before, after);
    bool is_one = revision != NULL;
    tw_revision_destroy(revision);
    tw_map_destroy(before);
    tw_map_destroy(after);
    return is_one;
}

TEST(test_reload_another_layout_or_much_of_another_map_is_no_revision) {
    for (int change = 0; change < 5; change++) {
        tw_map *after = map_of(1, 0);
        if (change == 1) after->cells.right--;
        if (change == 2) after->layers.items[WALL_LAYER].id = 7;
        if (change == 3) after->layers.items[WALL_LAYER].offset.x = 3;
        if (change == 4) after->tilesets.items[0].id_limit--;
        assert_int_equal(is_revision(map_of(1, 0), after), change == 0);
    }
    tw_random random = {1};
    tw_rect cells = {0, 0, 300, 300};
    assert_false(
        is_revision(test_random_map(cells, 8, &random), test_random_map(cells, 8, &random)));
}

TEST(test_reload_an_edit_stays_undone_though_its_page_was_copied_and_then_let_go) {
    tw_world *world = world_of(test_drawn_map("....\n"), test_world_config()),
             *fresh = world_of(test_drawn_map("....\n"), test_world_config());
    tw_rect cell = {1, 0, 2, 1};
    assert_ok(tw_edit_fill(world, WALL_LAYER, cell, WALL_GID, &err));
    tw_page *page = tw_edits_find(world, (tw_point){0});
    tw_page_capture(world, page);
    tw_page_copies copies = tw_reload_copy_edits(world);
    assert_int_equal(copies.count, 1);
    tw_reload_place_edits(fresh, &copies);
    tw_page_copies_clear(&copies);

    assert_ok(tw_edit_revert(world, WALL_LAYER, cell, &err));
    tw_edits_drop(world, page);
    tw_reload_revise(world, fresh, &(tw_revision){0});
    assert_int_equal(tw_tiles_get(world->map->layers.items[WALL_LAYER].tiles, (tw_point){1, 0}), 0);
    tw_world_destroy(fresh);
    tw_world_destroy(world);
}

/* Only the first few of its players have clients. */
static test_stage *crowded_stage(uint32_t players) {
    tw_world_config config = test_world_config();
    config.view_radius = 0;
    test_stage *stage = stage_create(world_of(map_of(3, 0), config));
    for (uint32_t i = 0; i < STAGE_SEATS; i++) stage_join(stage, i, 7);
    for (uint32_t i = STAGE_SEATS; i < players; i++)
        test_avatar(stage->world, i, 1)->seat = (tw_seat){0};
    stage_step(stage);
    return stage;
}

static tw_world *faded_world(const test_stage *stage) {
    tw_map *faded = map_of(3, 0);
    faded->layers.items[0].opacity = 0.5;
    return world_of(faded, stage->world->config);
}

TEST(test_reload_many_clients_take_turns_to_get_their_chunks) {
    enum { PLAYERS = 800, TURNS = 4 };
    test_stage *stage = crowded_stage(PLAYERS);
    tw_world *world = stage->world;
    test_adopt(world, faded_world(stage));
    size_t served = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        size_t before = served;
        tw_world_step(world);
        TW_EACH (avatar, &world->avatars) {
            assert_int_equal((*avatar)->news.reset, turn == 0);
            served += (*avatar)->news.swap_count > 0;
        }
        tw_world_forget_changes(world);
        assert_in_range(served - before, 1, PLAYERS / 2);
    }
    assert_int_equal(served, PLAYERS);
    stage_destroy(stage);
}

TEST(test_reload_of_what_is_only_drawn_leaves_no_client_without_its_chunk) {
    enum { PLAYERS = 200, TURNS = 4 };
    test_stage *stage = crowded_stage(PLAYERS);
    revise(stage, faded_world(stage), &(tw_revision){0});
    tw_random random = {1};
    for (int turn = 1; turn <= TURNS; turn++) {
        churn_edit(stage->world, &random);
        stage_step(stage);
        size_t faded = 0;
        for (const test_seat *seat = stage->seats; seat < stage->seats + STAGE_SEATS; seat++) {
            stage_require_mirrored(stage, seat);
            assert_false(tw_rect_is_empty(seat->avatar->interest.view));
            faded += tw_client_mirror(seat->client)->map->layers[0]->opacity == 0.5;
        }
        assert_int_equal(faded == STAGE_SEATS, turn == TURNS);
    }
    stage_destroy(stage);
}

TEST(test_reload_a_chunk_with_only_what_is_fixed_has_no_walls_until_they_are_wanted) {
    tw_random random = {1};
    tw_world *world =
        world_of(test_random_map((tw_rect){0, 0, 64, 64}, 0, &random), test_world_config());
    tw_entity *sign;
    tw_entity_def def = {.position = test_centre(60, 60), .size = {16, 16}, .fixed = true};
    tw_chunk_drop_all(world);
    assert_ok(tw_entity_spawn(world, &def, &sign, &err));
    test_steps(world, 1);
    assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){61, 61, 62, 62}, WALL_GID, &err));
    test_steps(world, 1);
    assert_null(sign->chunk->sheet.masks);
    assert_fails(tw_entity_check_room(world, test_centre(61, 61), def.size, &err), TW_ERR_BLOCKED,
                 "wall");
    tw_world_destroy(world);
}

RUN_TESTS(
    cmocka_unit_test(test_reload_many_clients_take_turns_to_get_their_chunks),
    cmocka_unit_test(test_reload_of_what_is_only_drawn_leaves_no_client_without_its_chunk),
    cmocka_unit_test(
        test_reload_a_chunk_with_only_what_is_fixed_has_no_walls_until_they_are_wanted),
    cmocka_unit_test(test_reload_a_revision_gives_the_same_world_and_mirrors_as_starting_afresh),
    cmocka_unit_test(test_reload_another_layout_or_much_of_another_map_is_no_revision),
    cmocka_unit_test(test_reload_an_edit_stays_undone_though_its_page_was_copied_and_then_let_go))
