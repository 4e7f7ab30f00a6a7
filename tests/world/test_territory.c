/* Territory, against a plain array of owners. */
#include "support/test.h"
#include "support/worlds.h"
#include "world/land/territory.h"

enum { GUILDS = 4, CELLS = 70 * 50 };
static const tw_rect map_cells = {-35, -10, 35, 40};

typedef struct {
    tw_guilds guilds;
    tw_world *world;
    tw_random random;
    tw_guild_id owners[CELLS], reported[CELLS];
} model;

static tw_world *empty_world(const tw_guilds *guilds) {
    tw_world *world =
        test_world(test_random_map(map_cells, 0, &(tw_random){1}), test_world_config());
    world->guilds = guilds;
    return world;
}

static model *model_create(uint64_t seed) {
    model *it = tw_alloc(1, sizeof *it);
    for (char name[] = "a"; *name < 'a' + GUILDS; ++*name)
        assert_ok(tw_guilds_found(&it->guilds, name, &(tw_guild_id){0}, &err));
    it->world = empty_world(&it->guilds);
    it->random.state = seed;
    return it;
}

static void model_destroy(model *it) {
    tw_world_destroy(it->world);
    tw_guilds_clear(&it->guilds);
    free(it);
}

/* It may be partly off the map. */
static tw_rect random_area(tw_random *random) {
    tw_point corner = {tw_random_between(random, -45, 35), tw_random_between(random, -20, 40)};
    return (tw_rect){corner.x, corner.y, corner.x + tw_random_between(random, 1, 40),
                     corner.y + tw_random_between(random, 1, 30)};
}

static void change(model *it) {
    enum { CLAIM, FORCE, RELEASE, RELEASE_ANY, RELEASE_ALL };
    static const int kinds[] = {CLAIM, CLAIM, FORCE, FORCE, RELEASE, RELEASE_ANY, RELEASE_ALL};
    int kind = kinds[tw_random_below(&it->random, TW_COUNT(kinds))];
    tw_guild_id guild = kind == RELEASE_ANY ? 0 : 1 + tw_random_below(&it->random, GUILDS);
    tw_rect area = kind == RELEASE_ALL ? map_cells : random_area(&it->random);
    uint64_t expected = 0;
    for (uint32_t i = 0; i < CELLS; i++) {
        tw_guild_id was = it->owners[i], *owner = &it->owners[i];
        if (!tw_rect_contains(area, tw_rect_cell(map_cells, i))) continue;
        if (kind == FORCE || (kind == CLAIM && !was)) *owner = guild;
        if (kind >= RELEASE && (!guild || was == guild)) *owner = 0;
        expected += *owner != was;
    }
    tw_cellset cells = {0};
    tw_cellset_add(&cells, area);
    assert_int_equal(kind < RELEASE ? tw_territory_claim(it->world, guild, &cells, kind == FORCE)
                                    : tw_territory_release(it->world, guild,
                                                           kind == RELEASE_ALL ? NULL : &cells),
                     expected);
    tw_cellset_clear(&cells);
}

static void count_run(void *count, tw_rect run) {
    *(uint64_t *)count += tw_rect_area(run);
}

static void require_owners(model *it) {
    tw_rect area = random_area(&it->random);
    tw_guild_id read[40 * 30] = {0};
    uint64_t all[GUILDS + 1] = {0}, within[GUILDS + 1] = {0};
    tw_territory_read(it->world, area, read);
    for (uint32_t i = 0; i < CELLS; i++) {
        tw_point cell = tw_rect_cell(map_cells, i);
        assert_int_equal(tw_territory_owner(it->world, cell), it->owners[i]);
        all[it->owners[i]]++;
        if (!tw_rect_contains(area, cell)) continue;
        assert_int_equal(read[tw_rect_index(area, cell)], it->owners[i]);
        within[it->owners[i]]++;
    }
    size_t present = 0;
    for (tw_guild_id guild = 1; guild <= GUILDS; guild++) {
        uint64_t visited = 0;
        tw_territory_visit(it->world, guild, area, count_run, &visited);
        assert_int_equal(visited, within[guild]);
        assert_int_equal(tw_territory_count(it->world, guild), all[guild]);
        present += visited > 0;
    }
    tw_cellset cells = {0};
    tw_cellset_add(&cells, area);
    tw_tallies tallies = tw_territory_tally(it->world, &cells);
    assert_int_equal(tallies.count, present);
    TW_EACH (tally, &tallies) {
        assert_int_equal(tally->count, within[tally->guild]);
        assert_true(tally == tallies.items || tally->count <= tally[-1].count);
    }
    tw_vec_clear(&tallies);
    tw_cellset_clear(&cells);
}

static void require_cessions(model *it) {
    tw_cession sums[GUILDS + 1][GUILDS + 1] = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < CELLS; i++) {
        if (it->reported[i] == it->owners[i]) continue;
        tw_cession *sum = &sums[it->reported[i]][it->owners[i]];
        count += !sum->count++;
        sum->bounds = tw_rect_union(sum->bounds, tw_rect_at(tw_rect_cell(map_cells, i)));
        it->reported[i] = it->owners[i];
    }
    tw_cessions taken = tw_territory_take_cessions(it->world);
    assert_int_equal(taken.count, count);
    TW_EACH (each, &taken) {
        assert_int_equal(each->count, sums[each->from][each->to].count);
        assert_memory_equal(&each->bounds, &sums[each->from][each->to].bounds, sizeof(tw_rect));
    }
    tw_vec_clear(&taken);
}

static tw_buffer checkpoint_of(tw_world *world) {
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_territory_archive(&archive, &(tw_keeping){world, TW_CHECKPOINT});
    return bytes;
}

/* Returns the problem, or NULL. */
static const char *restore(tw_world *world, tw_buffer bytes) {
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
    tw_territory_archive(&archive, &(tw_keeping){world, TW_CHECKPOINT});
    return archive.problem;
}

static void pass_through_a_checkpoint(model *it) {
    tw_buffer bytes = checkpoint_of(it->world);
    tw_world_destroy(it->world);
    assert_null(restore(it->world = empty_world(&it->guilds), bytes));
    tw_buffer again = checkpoint_of(it->world);
    assert_int_equal(again.count, bytes.count);
    if (bytes.count) assert_memory_equal(again.items, bytes.items, bytes.count);
    tw_vec_clear(&again);
    tw_vec_clear(&bytes);
}

TEST(test_territory_agrees_with_an_array_of_owners) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        model *it = model_create(seed);
        for (int round = 0; round < 120; round++) {
            change(it);
            if (round % 3 == 0) test_steps(it->world, 1);
            if (round % 17 == 0) pass_through_a_checkpoint(it);
            if (tw_random_below(&it->random, 3) == 0) require_cessions(it);
            require_owners(it);
        }
        model_destroy(it);
    }
}

TEST(test_territory_has_a_new_revision_only_near_a_change) {
    model *it = model_create(1);
    const tw_rect here = {0, 0, 5, 5}, there = {-35, 33, -33, 40};
    assert_int_equal(tw_territory_revision(it->world, here), 0);
    test_set_owner(it->world, (tw_point){1, 1}, 1);
    test_set_owner(it->world, (tw_point){-34, 34}, 1);
    uint64_t near = tw_territory_revision(it->world, here),
             far = tw_territory_revision(it->world, there);
    test_set_owner(it->world, (tw_point){1, 1}, 2);
    assert_int_not_equal(tw_territory_revision(it->world, here), near);
    assert_int_equal(tw_territory_revision(it->world, there), far);
    test_set_owner(it->world, (tw_point){1, 1}, 0);
    assert_int_equal(tw_territory_revision(it->world, here), 0);
    model_destroy(it);
}

TEST(test_territory_lists_each_changed_page_once_for_saving) {
    model *it = model_create(1);
    test_set_owner(it->world, (tw_point){-33, 33}, 1);
    it->world->unsaved.tracked = true;
    for (int32_t x = -3; x < 0; x++) test_set_owner(it->world, (tw_point){x, 0}, 1);
    test_set_owner(it->world, (tw_point){-33, 33}, 1);
    tw_point page;
    assert_true(tw_territory_take_unsaved(it->world, &page));
    assert_point(page, -1, 0);
    assert_false(tw_territory_take_unsaved(it->world, &page));
    model_destroy(it);
}

TEST(test_territory_that_is_damaged_is_refused_or_sound) {
    model *it = model_create(7);
    for (int round = 0; round < 12; round++) {
        tw_cessions taken = round == 9 ? tw_territory_take_cessions(it->world) : (tw_cessions){0};
        tw_vec_clear(&taken);
        change(it);
    }
    tw_buffer bytes = checkpoint_of(it->world);
    int refused = 0;
    for (int round = 0; round < 400; round++) {
        uint8_t *byte = &bytes.items[tw_random_below(&it->random, (uint32_t)bytes.count)];
        uint8_t bit = (uint8_t)(1 << tw_random_below(&it->random, 8));
        tw_territory_clear(it->world);
        *byte ^= bit;
        bool sound = !restore(it->world, bytes);
        *byte ^= bit;
        refused += !sound;
        for (tw_guild_id guild = 1; sound && guild <= GUILDS; guild++) {
            uint64_t count = tw_territory_count(it->world, guild);
            assert_int_equal(tw_territory_release(it->world, guild, NULL), count);
        }
    }
    assert_in_range(refused, 10, 390);
    tw_vec_clear(&bytes);
    model_destroy(it);
}

RUN_TESTS(cmocka_unit_test(test_territory_agrees_with_an_array_of_owners),
          cmocka_unit_test(test_territory_has_a_new_revision_only_near_a_change),
          cmocka_unit_test(test_territory_lists_each_changed_page_once_for_saving),
          cmocka_unit_test(test_territory_that_is_damaged_is_refused_or_sound))
