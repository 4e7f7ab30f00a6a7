#include "match.h"

#include "app/methods/methods.h"
#include "base/file.h"
#include "fuzz.h"
#include "scratch.h"

#include <sched.h>

enum { TICK_MS = 50, HEARTBEAT_TICKS = 20, NEAR_UNITS = 4 * TW_TILE_UNITS, DELAY_TICKS = 2 };

bool fuzz_reached;

static const tw_seat honest_seat = {.index = 63, .serial = 1};

static void apply_settings(tw_config *config, const char *const *settings) {
    for (; settings && *settings; settings += 2) {
        tw_key key;
        fuzz_require_ok(tw_config_find(settings[0], &key, &err));
        fuzz_require_ok(tw_config_set_text(config, key, settings[1], &err));
    }
}

void fuzz_match_init(fuzz_match *match, tw_game *game, const char *const *settings) {
    static const char *const small[] = {"chunk.size",
                                        "8",
                                        "limits.entities",
                                        "256",
                                        "rules.instructions",
                                        "50000",
                                        "limits.instances",
                                        "4",
                                        "events.kept",
                                        "100",
                                        NULL};
    *match = (fuzz_match){.game = game, .feed.seat = honest_seat};
    tw_config_init(&match->config);
    apply_settings(&match->config, small);
    apply_settings(&match->config, settings);
    tw_game_init(game, &match->config, tw_methods(NULL), FUZZ_TIME_MS);
}

void fuzz_match_clear(fuzz_match *match) {
    tw_client_destroy(match->client);
    tw_feed_clear(&match->feed);
    tw_history_clear(&match->history);
    tw_game_clear(match->game);
    tw_config_clear(&match->config);
}

tw_status fuzz_match_load(fuzz_match *match, const char *path, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_stage_read(&match->config, path, NULL, &world, err));
    TW_TRY(tw_game_add_world(match->game, &match->config, world, err));
    const tw_realm *realm = &match->game->realm;
    tw_stage_announce((tw_atlas){realm->worlds.items, realm->worlds.count}, world);
    return TW_OK;
}

void fuzz_match_write_arena(void) {
    static tw_buffer arena;
    if (!arena.count)
        fuzz_require_ok(tw_file_read("tests/fuzz/seeds/maps/arena", SIZE_MAX, &arena, &err));
    fuzz_scratch_enter();
    fuzz_scratch_empty();
    fuzz_scratch_unpack(tw_buffer_bytes(&arena));
}

void fuzz_match_join(fuzz_match *match) {
    match->client = tw_client_create(&(tw_client_config){0}, 0);
    tw_game_apply(match->game, &(tw_event){.kind = TW_EVENT_JOIN, .seat = honest_seat});
}

tw_event fuzz_match_prepare_login(fuzz_match *match, tw_store *store, uint32_t serial) {
    tw_event join = {
        TW_EVENT_JOIN, {.serial = serial}, .login = {.account = "ann", .guild = "Red"}};
    tw_status status;
    tw_error err;
    while (!tw_save_look_up(match->game->saver, join.login.account, &join.saved, &status, &err)) {
        sched_yield();
        tw_store_poll(store);
    }
    return join;
}

void fuzz_match_save(fuzz_match *match, tw_store *store) {
    tw_store_submit(store, tw_save_take(match->game->saver, true));
    fuzz_require_ok(tw_store_flush(store, &err));
}

static void play(fuzz_match *match) {
    tw_point heading = {tw_random_between(&match->random, -1, 2) * TW_HEADING_FULL,
                        tw_random_between(&match->random, -1, 2) * TW_HEADING_FULL};
    tw_input input = {.sequence = (uint32_t)match->game->realm.tick + 1, .heading = heading};
    tw_game_apply(match->game,
                  &(tw_event){.kind = TW_EVENT_INPUT, .seat = honest_seat, .input = input});
    tw_game_apply(match->game, &(tw_event){.kind = TW_EVENT_CHECK, .seat = honest_seat});
}

static void deliver(fuzz_match *match, const tw_batch *batch) {
    if (tw_feed_poll(&match->feed, batch, HEARTBEAT_TICKS) == TW_FEED_WAIT) return;
    tw_buffer frame = {0};
    tw_feed_write(&match->feed, &match->history, &frame);
    fuzz_require_ok(tw_client_receive(match->client, tw_buffer_bytes(&frame), 0, &err));
    fuzz_require(!tw_client_status(match->client)->mismatches, "the honest mirror is wrong");
    tw_vec_clear(&frame);
}

tw_batch *fuzz_match_step(fuzz_match *match) {
    tw_realm *realm = &match->game->realm;
    tw_vec_clear(&realm->dismissals);
    if (match->history.batches.count) tw_history_trim(&match->history);
    if (match->client) play(match);
    tw_batch *batch = tw_batch_create(realm->tick + 1, NEAR_UNITS, DELAY_TICKS);
    tw_game_step(match->game, realm->time_ms + TICK_MS, batch);
    if (match->game->saver) tw_save_tick(match->game->saver);
    tw_history_add(&match->history, batch);
    if (match->client) deliver(match, batch);
    return batch;
}
