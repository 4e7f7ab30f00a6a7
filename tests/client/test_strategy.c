/* Marches, holdings, land and summaries, from messages made by hand, as a game and a bot read them.
 * The map has square cells and fog, so channels need no terrain. */
#include "base/random.h"
#include "bots/council.h"
#include "bots/intel.h"
#include "c/facade.h"
#include "support/test.h"

enum { SIDE = 8, OURS = 3, THEIRS = 4, ARMY = 9, FIRST_TICK = 100, EAST = 13 };

#define MESSAGE(type, name, ...)                                                                   \
    &(Tileward__##type) {                                                                          \
        PROTOBUF_C_MESSAGE_INIT(&tileward__##name##__descriptor), __VA_ARGS__                      \
    }
#define LIST(field, type, ...)                                                                     \
    .n_##field = TW_COUNT(((type[]){__VA_ARGS__})), .field = (type[]) {                            \
        __VA_ARGS__                                                                                \
    }
#define POINT(...) MESSAGE(Point, point, .x = __VA_ARGS__)
#define LOOK(...) MESSAGE(Look, look, .entity = __VA_ARGS__)
#define SEND(client, ...) send_message(client, MESSAGE(ServerMessage, server_message, __VA_ARGS__))
#define SEND_DELTA(client, ...)                                                                    \
    SEND(client, .advance = 1, LIST(deltas, Tileward__Delta *, MESSAGE(Delta, delta, __VA_ARGS__)))

static void send_message(tileward_client *client, const Tileward__ServerMessage *message) {
    tw_buffer bytes = {0};
    tw_wire_add_message(&bytes, &message->base);
    assert_true(tileward_receive(client, bytes.items, bytes.count, 0));
    tw_vec_clear(&bytes);
}

/* Leaves it holding channel 0 for chunk -1,0, and channel 1 for chunk 0,0. */
static void reset(tileward_client *client) {
    SEND(client, .reset = MESSAGE(Reset, reset, .tick = FIRST_TICK),
         .player = MESSAGE(Player, player, .guild = OURS),
         .standing = MESSAGE(Standing, standing, .strangers = TILEWARD__RELATION__RELATION_ENEMY),
         .map = MESSAGE(MapInfo, map_info, .tile_width = 16, .tile_height = 16, .chunk_size = SIDE,
                        .fog = true,
                        .cells = MESSAGE(Area, area, .x = -SIDE, .width = 2 * SIDE, .height = SIDE),
                        .physics = MESSAGE(Physics, physics, .diagonals = true)));
    for (uint32_t i = 0; i < 2; i++)
        SEND(client, LIST(snapshots, Tileward__Snapshot *,
                          MESSAGE(Snapshot, snapshot, .channel = i, .chunk_x = (int32_t)i - 1,
                                  .audience = OURS)));
}

static int open_client(void **state) {
    *state = tileward_create(&(tileward_config){0}, 0);
    reset(*state);
    return 0;
}

static int close_client(void **state) {
    tileward_destroy(*state);
    return 0;
}

static uint64_t mismatches(const tileward_client *client) {
    return tileward_get_status(client, 0).mismatches;
}

/* Two steps east from a cell of row 0, of ten ticks each. */
#define STRETCH(x, tick)                                                                           \
    MESSAGE(Stretch, stretch, .cell = POINT(x), .start = tw_beat_of(tick),                         \
            LIST(steps, uint32_t, TW_MARCH_FIRST_PACE + 10 * TW_BEATS_PER_TICK, EAST, EAST))
#define MARCHES(...)                                                                               \
    LIST(marches, Tileward__March *, MESSAGE(March, march, .entity = ARMY, __VA_ARGS__))
#define STRETCHES(...) LIST(stretches, Tileward__Stretch *, __VA_ARGS__)

/* Of a marcher or a holding, or -1 if it is not known. */
static int32_t x_at(const tileward_client *client, uint64_t tick) {
    tileward_point at;
    return tileward_predict(client, ARMY, tick, &at) ? at.x : -1;
}

static size_t count_steps(const tileward_client *client) {
    size_t count = 0;
    tileward_step step;
    for (uint64_t beat = 0; tileward_next_step(client, ARMY, &beat, &step);) count++;
    return count;
}

TEST(the_parts_of_a_march_are_one_marcher_that_is_forgotten_when_past) {
    tileward_client *client = *state;
    SEND_DELTA(
        client, .channel = 1,
        MARCHES(.look = LOOK(ARMY, .kind = "army"), STRETCHES(STRETCH(0, 120), STRETCH(4, 160))));
    SEND_DELTA(client, .channel = 0,
               MARCHES(.look = LOOK(ARMY, .kind = "army"), STRETCHES(STRETCH(-2, 100))));
    assert_int_equal(count_steps(client), 6);
    assert_int_equal(x_at(client, 105), -256);
    assert_int_equal(x_at(client, 120), 128);
    assert_int_equal(x_at(client, 140), -1);
    assert_int_equal(x_at(client, 175), 6 * 256);

    SEND_DELTA(client, .channel = 1, MARCHES(STRETCHES(STRETCH(0, 120))));
    SEND(client, LIST(unloads, uint32_t, 0));
    tileward_entity marcher;
    size_t cursor = 0;
    assert_true(tileward_next_marcher(client, &cursor, &marcher));
    assert_true(marcher.marching && marcher.position.x == 128);
    assert_string_equal(marcher.kind, "army");
    assert_false(tileward_next_marcher(client, &cursor, &marcher));

    SEND(client, .advance = 70);
    assert_false(tileward_next_marcher(client, &(size_t){0}, &marcher));
    assert_int_equal(x_at(client, 125), 256);
    SEND(client, .advance = 70);
    assert_int_equal(tw_facade_mirror(client)->marches.count, 0);
    assert_int_equal(mismatches(client), 0);
}

TEST(a_holding_keeps_its_course_or_its_way_until_it_is_lost) {
    tileward_client *client = *state;
#define HOLDINGS(...)                                                                              \
    LIST(holdings, Tileward__Holding *, MESSAGE(Holding, holding, .entity = ARMY, __VA_ARGS__))
    SEND(client, HOLDINGS(.look = LOOK(ARMY), .at = POINT(50), .velocity = POINT(3)));
    assert_int_equal(x_at(client, FIRST_TICK + 10), 80);
    SEND(client, .advance = 5, HOLDINGS(.look = LOOK(ARMY), .march = STRETCH(40, FIRST_TICK)));
    tileward_entity held;
    assert_true(tileward_next_holding(client, &(size_t){0}, &held));
    assert_true(held.marching && held.position.x == 41 * 256);
    assert_int_equal(count_steps(client), 2);
    SEND(client, HOLDINGS(.look = NULL));
    assert_int_equal(x_at(client, FIRST_TICK), -1);
    SEND(client, HOLDINGS(.look = LOOK(ARMY)));
    reset(client);
    assert_false(tileward_next_holding(client, &(size_t){0}, &held));
}

TEST(land_is_what_its_runs_have_painted) {
    tileward_client *client = *state;
    tw_random random = {1};
    uint32_t owners[SIDE * SIDE] = {0};
    for (int round = 0; round < 200; round++) {
        uint32_t runs[3 * SIDE * SIDE], count = 0, end = 0;
        for (;;) {
            uint32_t skipped = tw_random_below(&random, 30),
                     length = 1 + tw_random_below(&random, 9), owner = tw_random_below(&random, 3);
            if (end + skipped + length > SIDE * SIDE) break;
            end += skipped + length;
            for (uint32_t i = end - length; i < end; i++) owners[i] = owner;
            runs[count++] = skipped;
            runs[count++] = length;
            runs[count++] = owner;
        }
        SEND_DELTA(client, .land = MESSAGE(Land, land, .n_owners = count, .owners = runs,
                                           .n_seen = count, .seen = runs));
        for (int32_t i = 0; i < SIDE * SIDE; i++) {
            tileward_point cell = {i % SIDE - SIDE, i / SIDE};
            assert_int_equal(tileward_owner(client, cell), owners[i]);
            assert_int_equal(tileward_sees(client, cell), owners[i] != 0);
            assert_int_equal(tileward_owner(client, (tileward_point){cell.x + SIDE, cell.y}), 0);
        }
    }
    assert_int_equal(mismatches(client), 0);
}

#define SUMMARY(...)                                                                               \
    .summaries = MESSAGE(                                                                          \
        Summaries, summaries,                                                                      \
        LIST(list, Tileward__Summary *, MESSAGE(Summary, summary, .chunk_x = -1, __VA_ARGS__)))

TEST(a_summary_keeps_its_terrain_until_it_is_dropped) {
    tileward_client *client = *state;
    tileward_point chunk = {-1, 0};
    SEND(client, SUMMARY(LIST(terrain, uint32_t, 7), LIST(owners, uint32_t, THEIRS)));
    SEND(client, SUMMARY(LIST(crowds, uint32_t, THEIRS, 20),
                         LIST(landmarks, Tileward__Landmark *,
                              MESSAGE(Landmark, landmark, .at = POINT(48)))));
    tileward_summary summary;
    tileward_landmark landmark;
    require(tileward_get_summary(client, chunk, &summary) &&
                tileward_get_landmark(client, chunk, 0, &landmark),
            "it was not kept");
    assert_true(summary.terrain[15] == 7 && summary.owners[15] == 0 && summary.crowd_count == 1);
    assert_int_equal(landmark.position.x, 48 - SIDE * 256);
    assert_false(tileward_get_landmark(client, chunk, 1, &landmark));
    SEND(client, .summaries = MESSAGE(
                     Summaries, summaries, .chunks = MESSAGE(Area, area, .width = 9, .height = 9),
                     LIST(banners, Tileward__Banner *,
                          MESSAGE(Banner, banner, .guild = THEIRS, .name = "Tide"))));
    assert_false(tileward_get_summary(client, chunk, &summary));
    assert_string_equal(tileward_guild_name(client, THEIRS), "Tide");
}

static void require_noticed(tileward_client *client, uint64_t count) {
    assert_int_equal(mismatches(client), count);
    reset(client);
}

#define CHECK                                                                                      \
    .check =                                                                                       \
        MESSAGE(Check, check,                                                                      \
                LIST(channels, Tileward__Checksum *, MESSAGE(Checksum, checksum, .channel = 0),    \
                     MESSAGE(Checksum, checksum, .channel = 1)))

TEST(what_makes_no_sense_or_fails_its_checksum_is_a_mismatch) {
    tileward_client *client = *state;
    SEND(client, CHECK);
    require_noticed(client, 0);
    SEND_DELTA(client, MARCHES(STRETCHES(STRETCH(0, 100))));
    require_noticed(client, 1);
    SEND_DELTA(client, MARCHES(.look = LOOK(ARMY), STRETCHES(STRETCH(0, 100), STRETCH(2, 119))));
    require_noticed(client, 2);
    SEND_DELTA(client, MARCHES(.look = LOOK(ARMY), STRETCHES(STRETCH(INT32_MAX, 100))));
    require_noticed(client, 3);
    SEND_DELTA(client, .land = MESSAGE(Land, land, LIST(owners, uint32_t, UINT32_MAX, 2, OURS)));
    require_noticed(client, 4);
    SEND(client, SUMMARY(LIST(owners, uint32_t, 1, 2)));
    require_noticed(client, 5);
    SEND_DELTA(client, MARCHES(.look = LOOK(ARMY), STRETCHES(STRETCH(0, 100))));
    SEND(client, CHECK);
    require_noticed(client, 6);
    SEND_DELTA(client, .land = MESSAGE(Land, land, LIST(seen, uint32_t, 5, 1, 1)));
    SEND(client, CHECK);
    require_noticed(client, 7);
    SEND(client, HOLDINGS(.look = LOOK(ARMY), .march = STRETCH(INT32_MAX, 100)), CHECK);
    require_noticed(client, 8);
}

static uint64_t lead_of(const tileward_client *client, tw_intel *intel, tw_lead_kind kind) {
    const tw_mirror *mirror = tw_facade_mirror(client);
    tw_intel_survey(intel, mirror, &tw_client_status(client->inner)->briefing);
    const tw_lead *lead = tw_intel_draw(intel, kind, &mirror->physics.grid, (tw_point){0},
                                        mirror->tick, &(tw_random){1});
    return lead ? lead->entity : 0;
}

TEST(bots_mark_only_the_flags_of_rivals_that_their_land_touches) {
    tileward_client *client = *state;
    tw_intel intel = {0};
    SEND(client,
         LIST(looks, Tileward__Look *, LOOK(1, .kind = "flag", .guild = OURS),
              LOOK(2, .kind = "flag", .guild = THEIRS)),
         LIST(deltas, Tileward__Delta *,
              MESSAGE(Delta, delta, .channel = 1,
                      LIST(arrivals, int64_t, 0, 1, 128, 128, 0, 0, 2, 2, 1920, 128, 0, 0),
                      .land = MESSAGE(Land, land, LIST(owners, uint32_t, 0, 2, OURS),
                                      LIST(seen, uint32_t, 0, SIDE, 1)))));
    assert_int_equal(lead_of(client, &intel, TW_LEAD_FLAG), 0);
    SEND_DELTA(client, .channel = 1,
               .land = MESSAGE(Land, land, LIST(owners, uint32_t, 2, 1, OURS)));
    assert_int_equal(lead_of(client, &intel, TW_LEAD_FLAG), 2);
    SEND_DELTA(client, .channel = 1, LIST(departures, uint32_t, 1));
    assert_int_equal(lead_of(client, &intel, TW_LEAD_FLAG), 0);
}

TEST(a_council_is_read_whole_or_not_at_all) {
    const tw_grid *grid = &tw_facade_mirror(*state)->physics.grid;
    tw_council council = {0};
    assert_true(tw_council_read(
        "{\"supplies\": 12, \"home\": {\"x\": 3, \"y\": -4}, \"rallies\": [1, {\"target\": 8}],"
        " \"shrine\": {\"x\": 2147483647, \"y\": 0}}",
        grid, &council));
    assert_false(tw_council_read("{\"supplies\": 1}", grid, &council));
    assert_false(tw_council_read("{", grid, &council));
    assert_true(council.supplies == 12 && !council.founded && council.rally_count == 1 &&
                council.rallies[0] == 8);
    assert_point(council.home, 3, -4);
    assert_true(tw_rect_contains(tw_grid_limit(grid), council.shrine));
}

#define WITH_CLIENT(test) cmocka_unit_test_setup_teardown(test, open_client, close_client)

RUN_TESTS(WITH_CLIENT(the_parts_of_a_march_are_one_marcher_that_is_forgotten_when_past),
          WITH_CLIENT(a_holding_keeps_its_course_or_its_way_until_it_is_lost),
          WITH_CLIENT(land_is_what_its_runs_have_painted),
          WITH_CLIENT(a_summary_keeps_its_terrain_until_it_is_dropped),
          WITH_CLIENT(what_makes_no_sense_or_fails_its_checksum_is_a_mismatch),
          WITH_CLIENT(bots_mark_only_the_flags_of_rivals_that_their_land_touches),
          WITH_CLIENT(a_council_is_read_whole_or_not_at_all))
