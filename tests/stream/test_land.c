/* What real clients are sent of the land, with fog and without. */
#include "support/grids.h"
#include "support/stage.h"
#include "support/test.h"
#include "world/fog/fog.h"
#include "world/land/territory.h"

enum { GUILDS = 3, SEATS = 3 };
static const tw_rect map_cells = {-10, -12, 72, 18};

static test_stage *stage_on(int grid, int32_t chunk_size, bool fog) {
    tw_world_config config = test_world_config();
    config.chunk_size = chunk_size;
    config.fog = fog;
    config.land_sight_steps = 1;
    test_stage *stage = stage_create(
        test_world(test_random_map_on(test_grid(grid), map_cells, 0, &(tw_random){1}), config));
    for (char name[] = "Guild a"; name[6] < 'a' + GUILDS; name[6]++)
        assert_ok(tw_guilds_found(&stage->guilds, name, &(tw_guild_id){0}, &err));
    return stage;
}

static tw_point random_cell(tw_rect cells, tw_random *random) {
    return tw_rect_cell(cells, tw_random_below(random, (uint32_t)tw_rect_area(cells)));
}

static void change_land(tw_world *world, tw_random *random) {
    tw_cellset cells = {0};
    tw_cellset_add_around(&cells, &world->map->grid, random_cell(map_cells, random),
                          tw_random_between(random, 0, 8));
    tw_guild_id guild = tw_random_below(random, GUILDS + 1);
    if (guild)
        tw_territory_claim(world, guild, &cells, tw_random_below(random, 2));
    else
        tw_territory_release(world, 0, &cells);
    tw_cellset_clear(&cells);
}

static void disturb(test_stage *stage, uint32_t index, tw_random *random) {
    tw_world *world = stage->world;
    test_seat *seat = &stage->seats[index];
    uint32_t choice = seat->avatar ? tw_random_below(random, 24) : 0;
    if (!seat->avatar) stage_join(stage, index, 0);
    tw_entity *body = stage_body(seat);
    tw_point place =
        tw_grid_centre(&world->map->grid, random_cell(tw_rect_grow(map_cells, -2), random));
    if (choice == 0) tw_entity_set_guild(world, body, tw_random_below(random, GUILDS + 1));
    if (choice == 1) stage_leave(stage, seat);
    if (choice == 2) assert_ok(tw_entity_teleport(world, body, place, &err));
    if (choice > 18) tw_entity_steer(world, body, test_random_heading(random));
}

/* Returns how many cells it is shown to be owned. */
static size_t require_land(tw_world *world, const test_seat *seat) {
    const tw_mirror *mirror = tw_client_mirror(seat->client);
    assert_int_equal(tw_client_status(seat->client)->mismatches, 0);
    size_t owned = 0;
    TW_EACH (each, &mirror->channels) {
        if (!*each || !(*each)->audience == world->config.fog) continue;
        tw_chunk *chunk = tw_chunk_find(world, (*each)->chunk);
        const tw_vision *vision = tw_fog_vision(tw_chunk_channel(world, chunk, (*each)->audience));
        for (uint32_t i = 0; i < tw_rect_area(chunk->cells); i++) {
            tw_point cell = tw_rect_cell(chunk->cells, i);
            if (!tw_rect_contains(chunk->box, tw_grid_centre(&world->map->grid, cell))) continue;
            bool seen = !world->config.fog || tw_vision_has(vision, cell);
            tw_guild_id owner = seen ? tw_territory_owner(world, cell) : 0;
            require(tw_mirror_sees(mirror, cell) == seen && tw_mirror_owner(mirror, cell) == owner,
                    "tick %d: cell %d,%d is wrong", (int)world->tick, cell.x, cell.y);
            if (owner)
                assert_string_equal(tw_notes_get(&mirror->banners, owner),
                                    tw_guilds_name(world->guilds, owner));
            owned += owner != 0;
        }
    }
    return owned;
}

TEST(test_land_is_mirrored_exactly_on_every_grid) {
    for (int round = 0; round < 16; round++) {
        static const int grids[] = {0, 5, 8, 12, 15, 20, 23, 25};
        tw_random random = {(uint64_t)round};
        /* The larger chunks have rows that cross several pages, and words of a vision. */
        test_stage *stage = stage_on(grids[round / 2], round % 3 ? 13 : 70, round % 2);
        size_t owned = 0;
        for (int tick = 0; tick < 25; tick++) {
            for (uint32_t left = tw_random_below(&random, 4); left--;)
                change_land(stage->world, &random);
            for (uint32_t index = 0; index < SEATS; index++) disturb(stage, index, &random);
            for (test_seat *seat = stage->seats; seat < stage->seats + SEATS; seat++)
                if (seat->avatar && tick % 8 == 0) seat->avatar->news.check = true;
            stage_step(stage);
            for (test_seat *seat = stage->seats; seat < stage->seats + SEATS; seat++)
                if (seat->avatar) owned += require_land(stage->world, seat);
        }
        require(owned > 1000, "round %d: only %zu cells were shown", round, owned);
        stage_destroy(stage);
    }
}

TEST(test_land_that_is_unseen_sends_nothing) {
    test_stage *stage = stage_on(0, 32, true);
    tw_world *world = stage->world;
    test_seat *seat = stage_join(stage, 0, 0);
    tw_entity_set_guild(world, stage_body(seat), 1);
    assert_ok(tw_entity_teleport(world, stage_body(seat), test_centre(1, 1), &err));
    for (int tick = 0; tick < 3; tick++) stage_step(stage);
    const tw_point unseen = {2 + TW_FOG_BODY_SIGHT_STEPS, 1}, seen = {unseen.x - 1, 1};
    test_set_owner(world, unseen, 2);
    stage_step(stage);
    assert_int_equal(seat->frame.count, 0);
    test_set_owner(world, seen, 3);
    stage_step(stage);
    assert_true(stage_mentions(seat, "Guild c"));
    assert_false(stage_mentions(seat, "Guild b"));
    stage_destroy(stage);
}

RUN_TESTS(cmocka_unit_test(test_land_is_mirrored_exactly_on_every_grid),
          cmocka_unit_test(test_land_that_is_unseen_sends_nothing))
