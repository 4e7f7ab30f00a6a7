/* A game that is checkpointed and restored again and again, beside one that runs straight on.
 * TW_TEST_TICKS and TW_TEST_SEEDS lengthen the runs; see tests/long/checkpoints.py. */
#include "app/methods/methods.h"
#include "game/checkpoint.h"
#include "recording/checks.h"
#include "support/frontier.h"
#include "support/test.h"
#include "world/march/march.h"

static tw_bytes checkpoint(test_monkey *monkey, tw_buffer *room) {
    room->count = 0;
    tw_checkpoint_write(&monkey->game, &monkey->config, room);
    return tw_buffer_bytes(room);
}

/* NULL if the bytes are refused. */
static test_monkey *restore(const test_monkey *like, tw_bytes bytes, tw_error *err) {
    test_monkey *monkey = tw_alloc(1, sizeof *monkey);
    *monkey = (test_monkey){.scene = like->scene, .seed = like->seed};
    if (tw_checkpoint_read(bytes, (tw_map_source){0}, tw_methods(NULL), &monkey->game,
                           &monkey->config, err) == TW_OK)
        return monkey;
    free(monkey);
    return NULL;
}

static void require_alike(test_monkey *a, test_monkey *b, const char *when) {
    tw_buffer rooms[2] = {0};
    tw_bytes left = checkpoint(a, &rooms[0]), right = checkpoint(b, &rooms[1]);
    require(left.size == right.size && memcmp(left.data, right.data, left.size) == 0,
            "seed %d differs %s tick %d, at %s", (int)a->seed, when, (int)a->game.realm.tick,
            test_archive_difference(left, right));
    tw_vec_clear(&rooms[0]);
    tw_vec_clear(&rooms[1]);
}

typedef struct {
    int restores, waiting_hooks, trips, instances;
} tally;

static void replace(test_monkey **monkey, tally *seen) {
    const tw_realm *realm = &(*monkey)->game.realm;
    seen->restores++;
    seen->trips += realm->travellers.count > 0;
    seen->instances += realm->instances.count > 0;
    TW_EACH (world, &realm->worlds) seen->waiting_hooks += (*world)->hooks.waiting.count > 0;
    tw_buffer room = {0};
    tw_error err;
    test_monkey *restored = restore(*monkey, checkpoint(*monkey, &room), &err);
    require(restored, "seed %d, tick %d: %s", (int)(*monkey)->seed, (int)realm->tick, err.message);
    require_alike(*monkey, restored, "as restored on");
    tw_vec_clear(&room);
    test_monkey_destroy(*monkey);
    *monkey = restored;
}

/* The two are compared on every tick by a recording's hashes, and at the end byte for byte. */
static tally compare(test_scene scene, uint64_t seed, uint64_t ticks, uint32_t mean_gap) {
    test_monkey *straight = test_monkey_create(scene, seed),
                *broken = test_monkey_create(scene, seed);
    bool every_tick = getenv("TW_TEST_CLOSELY");
    tw_random random = {seed};
    tally seen = {0};
    tw_checker checkers[2] = {0};
    tw_checks checks = {0};
    for (uint64_t tick = 1; tick <= ticks; tick++) {
        test_monkey_meddle(straight);
        test_monkey_meddle(broken);
        /* Trips wait so seldom that chance might miss them all. */
        bool first_trip = broken->game.realm.travellers.count && !seen.trips;
        if (tw_random_below(&random, 2 * mean_gap) == 0 || first_trip) replace(&broken, &seen);
        test_monkey_step(straight);
        test_monkey_step(broken);
        if (every_tick) require_alike(straight, broken, "after");
        tw_error what;
        tw_checker_audit(&checkers[0], &straight->game, &checks);
        require(tw_checker_verify(&checkers[1], &broken->game, &checks, &what),
                "seed %d, tick %d: %s; TW_TEST_CLOSELY=1 says where", (int)seed, (int)tick,
                what.message);
        if (tw_random_below(&random, 2 * mean_gap) == 0) replace(&broken, &seen);
    }
    require_alike(straight, broken, "after");
    const tw_world *first = straight->game.realm.worlds.items[0];
    require(scene == TEST_FRONTIER ? tw_marches_work(first) : tw_monsters_count(first).attacks,
            "nobody marched or fought");
    print_message("%d ticks, %d restores\n", (int)ticks, seen.restores);
    tw_checker_clear(&checkers[0]);
    tw_checker_clear(&checkers[1]);
    tw_vec_clear(&checks);
    test_monkey_destroy(straight);
    test_monkey_destroy(broken);
    return seen;
}

TEST(test_checkpoint_of_the_castle_at_war_runs_on_alike) {
    for (uint64_t seed = 0; seed < test_setting("TW_TEST_SEEDS", 1); seed++)
        assert_true(compare(TEST_CASTLE, seed, test_setting("TW_TEST_TICKS", 300), 60).restores >
                    1);
}

TEST(test_checkpoint_of_every_module_and_gait_runs_on_alike) {
    tally all = {0};
    for (uint64_t seed = 0; seed < test_setting("TW_TEST_SEEDS", 4); seed++) {
        tally seen = compare(TEST_MEDLEY, seed, test_setting("TW_TEST_TICKS", 300), 15);
        all.trips += seen.trips;
        all.instances += seen.instances;
        all.waiting_hooks += seen.waiting_hooks;
    }
    assert_true(all.trips);
    assert_true(all.instances);
    assert_true(all.waiting_hooks);
    test_monkey_require_coverage(TEST_MEDLEY);
}

TEST(test_checkpoint_of_marches_land_and_fog_runs_on_alike) {
    for (uint64_t seed = 0; seed < test_setting("TW_TEST_SEEDS", TEST_FRONTIER_GRIDS); seed++)
        assert_true(compare(TEST_FRONTIER, seed, test_setting("TW_TEST_TICKS", 150), 20).restores);
}

static test_monkey *played(uint64_t seed, int ticks) {
    test_monkey *monkey = test_monkey_create(TEST_MEDLEY, seed);
    while (ticks--) {
        test_monkey_meddle(monkey);
        test_monkey_step(monkey);
    }
    return monkey;
}

TEST(test_checkpoint_that_is_damaged_is_refused_or_runs) {
    test_monkey *monkey = played(0, 80);
    tw_buffer room = {0};
    tw_bytes bytes = checkpoint(monkey, &room);
    tw_error err;
    assert_null(restore(monkey, (tw_bytes){bytes.data, bytes.size - 1}, &err));
    assert_non_null(strstr(err.message, "damaged"));
    int refused = 0, ran = 0;
    tw_random random = {1};
    for (uint64_t left = test_setting("TW_TEST_DAMAGES", 60); left; left--) {
        uint8_t *byte = &room.items[tw_random_below(&random, (uint32_t)room.count)], was = *byte;
        *byte ^= (uint8_t)(1 << tw_random_below(&random, 8));
        test_monkey *damaged = restore(monkey, bytes, &err);
        *byte = was;
        refused += !damaged;
        if (!damaged) continue;
        for (int i = 0; i < 3; i++) test_monkey_step(damaged);
        test_monkey_destroy(damaged);
        ran++;
    }
    assert_true(refused && ran);
    tw_vec_clear(&room);
    test_monkey_destroy(monkey);
}

RUN_TESTS(cmocka_unit_test(test_checkpoint_of_the_castle_at_war_runs_on_alike),
          cmocka_unit_test(test_checkpoint_of_every_module_and_gait_runs_on_alike),
          cmocka_unit_test(test_checkpoint_of_marches_land_and_fog_runs_on_alike),
          cmocka_unit_test(test_checkpoint_that_is_damaged_is_refused_or_runs))
