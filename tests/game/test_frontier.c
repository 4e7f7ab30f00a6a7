/* Real clients follow the monkey's strategy game, on each kind of grid. TW_TEST_TICKS and
 * TW_TEST_SEEDS lengthen the runs. */
#include "support/frontier.h"
#include "support/stage.h"
#include "support/test.h"
#include "world/march/march.h"

typedef struct {
    test_monkey *monkey;
    tw_history history;
    test_seat seats[TEST_MONKEY_SEATS];
    uint64_t checks, comparisons, marchers;
} gallery;

static void vacate(gallery *it, test_seat *seat) {
    if (seat->client) it->checks += tw_client_status(seat->client)->checks;
    tw_client_destroy(seat->client);
    tw_feed_clear(&seat->feed);
    tw_vec_clear(&seat->frame);
    *seat = (test_seat){0};
}

/* Gives each seat of the game a client, which lasts as long as its player sits there. */
static void usher(gallery *it) {
    const tw_realm *realm = &it->monkey->game.realm;
    for (uint32_t index = 0; index < TEST_MONKEY_SEATS; index++) {
        const tw_player *player = index < realm->seats.count ? realm->seats.items[index] : NULL;
        test_seat *seat = &it->seats[index];
        if (!player || player->avatar->seat.serial != seat->feed.seat.serial) vacate(it, seat);
        if (!player) continue;
        if (!seat->client) seat->client = tw_client_create(&(tw_client_config){0}, 0);
        seat->feed.seat = player->avatar->seat;
        seat->avatar = player->avatar;
        seat->world = player->world;
    }
}

/* Whether it is as it was encoded: players come, go and are moved after that. */
static bool is_settled(const tw_world *world) {
    TW_EACH (entity, &world->entities)
        if (entity->avatar &&
            (entity->avatar->news.reset || (entity->jumped && !entity->withdrawn)))
            return false;
    return !world->changes.channels.count && !world->changes.entities.count;
}

static void deliver(gallery *it, test_seat *seat, const tw_batch *batch) {
    if (tw_feed_poll(&seat->feed, batch, STAGE_HEARTBEAT_TICKS) == TW_FEED_WAIT) return;
    seat->frame.count = 0;
    tw_feed_write(&seat->feed, &it->history, &seat->frame);
    assert_ok(tw_client_receive(seat->client, tw_buffer_bytes(&seat->frame), 0, &err));
    require(!tw_client_status(seat->client)->mismatches, "seed %d, tick %d: a mismatch",
            (int)it->monkey->seed, (int)batch->tick);
}

static void step(gallery *it) {
    tw_game *game = &it->monkey->game;
    test_monkey_meddle(it->monkey);
    usher(it);
    test_seat *chosen = &it->seats[game->realm.tick % TEST_MONKEY_SEATS];
    for (test_seat *seat = it->seats; seat < it->seats + TEST_MONKEY_SEATS; seat++)
        if (seat->client && (seat - chosen) % 4 == 0) tw_avatar_request_check(seat->avatar);
    size_t players = game->realm.players.count;
    tw_batch *batch = test_monkey_run(it->monkey);
    tw_history_add(&it->history, batch);
    usher(it);
    for (test_seat *seat = it->seats; seat < it->seats + TEST_MONKEY_SEATS; seat++)
        if (seat->client) deliver(it, seat, batch);
    tw_history_trim(&it->history);
    TW_EACH (entity, &game->realm.worlds.items[0]->entities) it->marchers += entity->march != NULL;
    if (!chosen->client || players != game->realm.players.count || !is_settled(chosen->world))
        return;
    stage_require_mirrored(&(test_stage){.world = chosen->world}, chosen);
    it->comparisons++;
}

TEST(test_frontier_is_mirrored_on_every_grid) {
    uint64_t ticks = test_setting("TW_TEST_TICKS", 200);
    for (uint64_t seed = 0; seed < test_setting("TW_TEST_SEEDS", TEST_FRONTIER_GRIDS); seed++) {
        print_message("seed %d\n", (int)seed);
        gallery it = {test_monkey_create(TEST_FRONTIER, seed)};
        for (uint64_t tick = 0; tick < ticks; tick++) step(&it);
        for (size_t i = 0; i < TEST_MONKEY_SEATS; i++) vacate(&it, &it.seats[i]);
        require(it.checks > ticks && it.comparisons > ticks / 4 && it.marchers > ticks,
                "only %d checks, %d comparisons and %d marchers", (int)it.checks,
                (int)it.comparisons, (int)it.marchers);
        tw_history_clear(&it.history);
        test_monkey_destroy(it.monkey);
    }
    test_monkey_require_coverage(TEST_FRONTIER);
}

RUN_TESTS(cmocka_unit_test(test_frontier_is_mirrored_on_every_grid))
