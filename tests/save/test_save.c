/* A saved game with no sockets: ticks, commits and crashes are all taken by hand. */
#include "app/methods/methods.h"
#include "base/text.h"
#include "game/game.h"
#include "support/files.h"
#include "support/test.h"

enum { TICKS_PER_S = 20, TICKS_PER_COMMIT = 10 };

typedef struct {
    tw_config config;
    char folder[4096];
    tw_store *store;
    tw_game game;
    tw_world *world;
    uint32_t seats;
} fixture;

static void start(fixture *f, int64_t time_ms) {
    assert_ok(tw_store_open(f->folder, &f->store, &err));
    tw_game_init(&f->game, &f->config, tw_methods(NULL), time_ms);
    assert_ok(tw_game_restore(&f->game, &f->config, f->store, &err));
    f->world = f->game.realm.worlds.items[0];
}

static void crash(fixture *f) {
    tw_game_clear(&f->game);
    tw_store_close(f->store);
}

static void restart(fixture *f, int64_t down_ms) {
    int64_t time_ms = f->game.realm.time_ms + down_ms;
    crash(f);
    start(f, time_ms);
}

static int set_up(void **state) {
    static int count;
    fixture *f = *state = tw_alloc(1, sizeof *f);
    const char *map = test_file(
        "plain.tmx", "<map width='256' height='256' tilewidth='16' tileheight='16'>"
                     "<objectgroup><object name='spawn' x='24' y='24'/></objectgroup></map>");
    tw_text_format(f->folder, sizeof f->folder, "%s.data%d", map, count++);
    tw_config_init(&f->config);
    json_array_append_new(f->config.values[TW_KEY_MAPS], json_string(map));
    start(f, 1000000);
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    crash(f);
    tw_config_clear(&f->config);
    free(f);
    return 0;
}

static void step(fixture *f) {
    tw_batch *batch = tw_batch_create(f->game.realm.tick + 1, 0, 0);
    tw_game_step(&f->game, f->game.realm.time_ms + 1000 / TICKS_PER_S, batch);
    tw_batch_release(batch);
    tw_save_tick(f->game.saver);
}

/* Returns its size. */
static size_t commit(fixture *f, bool everything) {
    tw_commit *taken = tw_save_take(f->game.saver, everything);
    size_t size = tw_commit_size_bytes(taken);
    tw_store_submit(f->store, taken);
    assert_ok(tw_store_flush(f->store, &err));
    return size;
}

static tw_entity *spawn(fixture *f, int32_t speed) {
    tw_entity *entity;
    tw_entity_def def = {.kind = "cart",
                         .position = {512, 512},
                         .size = {64, 64},
                         .heading = {speed ? TW_HEADING_FULL : 0, 0},
                         .speed = speed};
    assert_ok(tw_entity_spawn(f->world, &def, &entity, &err));
    return entity;
}

static void set_gold(fixture *f, tw_entity *entity, json_int_t gold) {
    json_t *changes = json_pack("{s:I}", "gold", gold);
    assert_ok(tw_fields_update(f->world, entity, changes, &err));
    json_decref(changes);
}

static json_int_t gold_of(const tw_entity *entity) {
    return json_integer_value(json_object_get(entity->fields.values, "gold"));
}

static bool look_up(fixture *f, const char *account, tw_bytes *record) {
    tw_status status;
    tw_error err;
    bool known = tw_save_look_up(f->game.saver, account, record, &status, &err);
    require(status == TW_OK, "%s", err.message);
    return known;
}

static tw_player *log_in(fixture *f, const char *account) {
    tw_event join = {TW_EVENT_JOIN, {f->seats++, 1}, .login.account = (char *)account};
    while (!look_up(f, account, &join.saved)) tw_store_poll(f->store);
    tw_game_apply(&f->game, &join);
    tw_player *player = tw_realm_seated(&f->game.realm, join.seat);
    require(player, "%s was refused", account);
    return player;
}

static void test_save_of_a_still_world_is_empty_and_one_change_is_small(void **state) {
    fixture *f = *state;
    for (int i = 0; i < 2000; i++) spawn(f, 0);
    step(f);
    assert_true(commit(f, true) > 2000 * 8);
    for (int i = 0; i < 10 * TICKS_PER_S; i++) step(f);
    assert_int_equal(commit(f, false), 0);
    set_gold(f, tw_entity_get(f->world, 77), 5);
    assert_in_range(commit(f, false), 1, 500);
}

/* Each cart walks at one unit a tick, so its place tells the tick of its record. */
static void test_save_spreads_motion_evenly_and_loses_under_five_seconds(void **state) {
    enum { WAVE = 400, WAVES = 3, WAVE_TICKS = 50 };
    fixture *f = *state;
    int32_t ticks = 0;
    size_t least = SIZE_MAX, most = 0;
    for (; ticks < 400; ticks++) {
        for (int i = 0; i < WAVE && ticks % WAVE_TICKS == 0 && ticks < WAVES * WAVE_TICKS; i++)
            spawn(f, 1);
        step(f);
        if ((ticks + 1) % TICKS_PER_COMMIT) continue;
        size_t size = commit(f, false);
        if (ticks < 200) continue;
        least = TW_MIN(least, size);
        most = TW_MAX(most, size);
    }
    assert_true(most < least * 5 / 4);
    assert_true(commit(f, false) < most / 4);
    restart(f, 0);
    for (int i = 0; i < WAVES * WAVE; i++) {
        int32_t walked = tw_entity_get(f->world, (tw_entity_id)i + 1)->body.position.x - 512;
        assert_in_range(ticks - i / WAVE * WAVE_TICKS - walked, 0, 4 * TICKS_PER_S + 1);
    }
}

static size_t play(fixture *f, int ticks) {
    size_t size = 0;
    for (int tick = 1; tick <= ticks; tick++) {
        step(f);
        if (tick % TICKS_PER_COMMIT == 0) size += commit(f, false);
    }
    return size;
}

static void test_save_writes_a_walker_once_in_four_seconds_however_it_has_changed(void **state) {
    enum { CARTS = 400, CHANGES = 5, WINDOW_TICKS = 4 * TICKS_PER_S };
    fixture *f = *state;
    for (int i = 0; i < CARTS; i++) spawn(f, 1);
    for (int gold = 1; gold <= CHANGES; gold++) {
        for (tw_entity_id id = 1; id <= CARTS; id++) set_gold(f, tw_entity_get(f->world, id), gold);
        play(f, TICKS_PER_COMMIT);
    }
    size_t in_window = play(f, WINDOW_TICKS);
    step(f);
    size_t each_once = commit(f, true);
    assert_in_range(in_window, each_once * 3 / 4, each_once * 5 / 4);
}

static void test_save_gives_back_the_last_commit_whatever_came_before_and_after(void **state) {
    enum { MOST = 4000 };
    fixture *f = *state;
    static json_int_t now[MOST], saved[MOST]; /* Gold by id; 0 where there is no entity. */
    tw_random random = {1};
    tw_entity_id last = 0, last_saved = 0;
    for (int turn = 0; turn < 3000; turn++) {
        tw_entity_id id = 1 + tw_random_below(&random, (uint32_t)last + 1);
        tw_entity *entity = tw_entity_get(f->world, id);
        uint32_t choice = (uint32_t)tw_random_below(&random, 100);
        if (choice < 15) {
            entity = spawn(f, (int32_t)choice % 2);
            assert_int_equal(entity->id, ++last);
            set_gold(f, entity, now[last] = 1);
        } else if (choice < 50 && entity) {
            set_gold(f, entity, ++now[id]);
        } else if (choice < 65 && entity) {
            tw_entity_remove(f->world, entity);
            now[id] = 0;
        } else if (choice < 96) {
            step(f);
        } else if (choice < 99) {
            commit(f, false);
            memcpy(saved, now, sizeof now);
            last_saved = last;
        } else {
            restart(f, 0);
            memcpy(now, saved, sizeof now);
            last = last_saved;
            for (id = 1; id < MOST; id++) {
                entity = tw_entity_get(f->world, id);
                assert_int_equal(entity ? gold_of(entity) : 0, saved[id]);
            }
        }
    }
    assert_true(last > 100);
}

static void test_save_clock_skips_downtime_at_any_rate_and_never_goes_back(void **state) {
    fixture *f = *state;
    for (int i = 0; i < 2 * TICKS_PER_S; i++) step(f);
    commit(f, false);
    restart(f, -60000);
    assert_int_equal(f->game.realm.tick, 2 * TICKS_PER_S);
    assert_ok(tw_config_set_text(&f->config, TW_KEY_TICK_RATE, "50", &err));
    restart(f, 60000 + 8000);
    assert_int_equal(f->game.realm.tick, 10 * 50);
}

static void test_save_login_never_reads_an_older_body_than_the_last(void **state) {
    fixture *f = *state;
    tw_random random = {2};
    tw_player *player = NULL;
    json_int_t gold = 0;
    for (int turn = 0; turn < 1500; turn++) {
        tw_bytes record;
        switch (tw_random_below(&random, 8)) {
        case 0: look_up(f, "ada", &record); break; /* A login that may come to nothing. */
        case 1: tw_store_poll(f->store); break;
        case 2:
            for (int i = 0; i < TICKS_PER_S; i++) step(f);
            break;
        case 3:
            if (!tw_store_is_busy(f->store))
                tw_store_submit(f->store, tw_save_take(f->game.saver, false));
            break;
        case 4:
        case 5:
            if (player) tw_realm_leave(&f->game.realm, player);
            player = NULL;
            break;
        default:
            player = log_in(f, "ada");
            assert_int_equal(gold_of(tw_player_body(player)), gold);
            set_gold(f, tw_player_body(player), ++gold);
        }
    }
}

static void test_save_refuses_a_damaged_body_and_keeps_it(void **state) {
    fixture *f = *state;
    tw_player *player = log_in(f, "ada");
    uint8_t room[8];
    tw_record_id id = {"", "body", tw_key_of_number(player->id, room)};
    tw_realm_leave(&f->game.realm, player);
    tw_commit *damage = tw_save_take(f->game.saver, false);
    tw_commit_put(damage, id, tw_key_of_text("\x0a\x7f"));
    tw_store_submit(f->store, damage);
    assert_ok(tw_store_flush(f->store, &err));
    restart(f, 0);

    tw_event join = {TW_EVENT_JOIN, {0, 1}, .login.account = (char *)"ada"};
    while (!look_up(f, "ada", &join.saved)) tw_store_poll(f->store);
    tw_game_apply(&f->game, &join);
    assert_int_equal(f->game.realm.players.count, 0);
    assert_non_null(strstr(f->game.realm.dismissals.items[0].text, "damaged"));
    commit(f, true);
    tw_buffer kept = {0};
    assert_ok(tw_store_get(f->store, id, &kept, &err));
    assert_int_equal(kept.count, 2);
    tw_vec_clear(&kept);
}

#define WITH_GAME(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(WITH_GAME(test_save_of_a_still_world_is_empty_and_one_change_is_small),
          WITH_GAME(test_save_spreads_motion_evenly_and_loses_under_five_seconds),
          WITH_GAME(test_save_writes_a_walker_once_in_four_seconds_however_it_has_changed),
          WITH_GAME(test_save_gives_back_the_last_commit_whatever_came_before_and_after),
          WITH_GAME(test_save_clock_skips_downtime_at_any_rate_and_never_goes_back),
          WITH_GAME(test_save_login_never_reads_an_older_body_than_the_last),
          WITH_GAME(test_save_refuses_a_damaged_body_and_keeps_it))
