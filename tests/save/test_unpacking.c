/* A large map that is filled on another thread while the game goes on, beside one that is read at
 * the moment when it opens. */
#include "app/methods/methods.h"
#include "base/text.h"
#include "game/checkpoint.h"
#include "realm/membership.h"
#include "support/files.h"
#include "support/monkey.h"
#include "support/test.h"
#include "world/archive.h"
#include "world/land/territory.h"

#include <uv.h>

enum { TICK_MS = 50, TICKS_MEANWHILE = 25, ENTITY_COUNT = 1200 };

/* Each load adds a region, which those who stand there must enter. */
static const char RULES[] =
    "tw.field.define('load', 'everyone') tw.field.define('plan', 'guild')\n"
    "tw.prefab.define('cart', {speed = 2, health = 9, sight = 3, fields = {load = 1, plan = 2}})\n"
    "tw.prefab.define('wolf', {speed = 1, health = 9, wander = 3, aggro = 0})\n"
    "local function count(key) tw.state.log[key] = (tw.state.log[key] or 0) + 1 end\n"
    "function tw.on.enter(e) count(e.name .. e.entity) end\n"
    "function tw.on.exit(e) count('out' .. e.entity) end\n"
    "function tw.timers.bell() count('bell') end\n"
    "function tw.on.load(e)\n"
    "  tw.region.create(e.first and 'a' or 'b', e.first and 20 or 40, 20, {radius = 9})\n"
    "  if not e.first then return end\n"
    "  tw.state.log = {}\n"
    "  tw.guild.create('red') tw.guild.create('blue') tw.timer.after(1, 'bell')\n"
    "  tw.territory.claim('red', {x = 9, y = 9, radius = 4})\n"
    "  tw.territory.claim('blue', {x = 50, y = 9, radius = 4})\n"
    "  for i = 0, 1199 do\n"
    "    local x, y = 2.5 + i % 60, 2.5 + i // 60 * 2\n"
    "    local id = tw.entity.spawn(i % 10 == 0 and 'wolf' or 'cart', x, y,\n"
    "                               {guild = i % 10 > 0 and (i % 2 == 0 and 'red' or 'blue') or "
    "nil})\n"
    "    if i % 50 == 1 then tw.entity.go(id, x, y + 15) end\n"
    "    if i % 50 == 2 then tw.march.start(id, {x = 30, y = 60, speed = 5}) end\n"
    "  end\n"
    "end\n";

typedef struct {
    tw_config config;
    tw_store *store;
    tw_game game;
    char path[4096];
} fixture;

static void steps(tw_game *game, int count) {
    while (count--) {
        tw_batch *batch = tw_batch_create(game->realm.tick + 1, 0, 0);
        tw_game_step(game, game->realm.time_ms + TICK_MS, batch);
        tw_batch_release(batch);
    }
}

static void commit(fixture *f) {
    tw_store_submit(f->store, tw_save_take(f->game.saver, true));
    assert_ok(tw_store_flush(f->store, &err));
}

static tw_world *read_colony(const fixture *f) {
    tw_world *world;
    assert_ok(tw_stage_read(&f->config, f->path, NULL, &world, &err));
    return world;
}

/* A game with no map in play, and a colony that is saved. */
static fixture *create(bool fog) {
    static int count;
    fixture *f = tw_alloc(1, sizeof *f);
    test_file("colony.lua", "%s", RULES);
    tw_text_format(f->path, sizeof f->path, "%s",
                   test_file("colony.tmx", "<map width='64' height='64' tilewidth='16' "
                                           "tileheight='16'><objectgroup><object name='spawn' "
                                           "x='24' y='24'/></objectgroup></map>"));
    char folder[sizeof f->path + 16];
    tw_text_format(folder, sizeof folder, "%s.data%d", f->path, count++);
    tw_config_init(&f->config);
    json_t *settings = json_pack("{s:b}", "fog.enabled", fog);
    assert_ok(tw_config_override(&f->config, settings, &err));
    json_decref(settings);
    assert_ok(tw_store_open(folder, &f->store, &err));
    tw_game_init(&f->game, &f->config, tw_methods(NULL), 1000000);
    assert_ok(tw_game_restore(&f->game, &f->config, f->store, &err));
    tw_world *world = read_colony(f);
    assert_ok(tw_game_add_world(&f->game, &f->config, world, &err));
    steps(&f->game, 5);
    tw_game_remove_world(&f->game, world, false);
    commit(f);
    return f;
}

static void destroy(fixture *f) {
    tw_game_clear(&f->game);
    tw_store_close(f->store);
    tw_config_clear(&f->config);
    free(f);
}

static void note_held(void *context, tw_status status, const tw_error *err) {
    (void)context;
    require(status == TW_OK, "%s", err->message);
}

static tw_world *start_unpacking(fixture *f) {
    assert_ok(tw_store_hold(f->store, "colony", note_held, NULL, &err));
    for (; !tw_store_held(f->store, "colony"); uv_sleep(1)) tw_store_poll(f->store);
    assert_true(tw_save_is_bulky(f->game.saver, "colony"));
    tw_world *world = read_colony(f);
    assert_ok(tw_game_unpack_world(&f->game, &f->config, world, NULL, &err));
    return world;
}

static tw_status finish_unpacking(fixture *f, tw_world *world, tw_error *err) {
    while (tw_game_is_unpacking(&f->game, "colony")) uv_sleep(1);
    assert_int_equal(f->game.realm.worlds.count, 0);
    return tw_game_add_world(&f->game, &f->config, world, err);
}

static void go_on_meanwhile(fixture *f) {
    tw_guild_id red;
    assert_ok(tw_realm_find_guild(&f->game.realm, "red", &red, &err));
    tw_membership_disband(&f->game.realm, red);
    steps(&f->game, TICKS_MEANWHILE);
    commit(f);
}

static bool equal(const tw_buffer *a, const tw_buffer *b) {
    return a->count == b->count && memcmp(a->items, b->items, a->count) == 0;
}

/* In all that lasts, and in all that the realm has told of. */
static void require_alike(tw_game *a, tw_game *b) {
    tw_game *games[] = {a, b};
    tw_buffer written[2] = {0};
    for (size_t i = 0; i < TW_COUNT(games); i++) {
        tw_keeping keeping = {games[i]->realm.worlds.items[0], TW_SAVING};
        tw_archive archive = tw_archive_writer(&written[i]);
        assert_int_equal(keeping.world->entity_count, ENTITY_COUNT + 2);
        TW_EACH (entity, &keeping.world->entities)
            TW_ARCHIVE_PART (part, &archive, 1, entity->alive)
                tw_entity_archive(part, &keeping, &(tw_entity *){entity});
        tw_keep_module(&archive, 2, &keeping, tw_territory_archive);
        tw_keep_module(&archive, 3, &keeping, tw_world_archive_rest);
        TW_ARCHIVE_PART (part, &archive, 4, true)
            assert_ok(
                tw_rules_dump(tw_game_stage(games[i], keeping.world)->rules, part->out, &err));
    }
    require(equal(&written[0], &written[1]), "they differ on tick %d, at %s", (int)a->realm.tick,
            test_archive_difference(tw_buffer_bytes(&written[0]), tw_buffer_bytes(&written[1])));
    assert_int_equal(a->realm.journal.last_seq, b->realm.journal.last_seq);
    for (size_t i = 0; i < TW_COUNT(games); i++) tw_vec_clear(&written[i]);
}

static void compare(bool fog) {
    fixture *at_once = create(fog), *ahead = create(fog);
    tw_world *world = start_unpacking(ahead);
    go_on_meanwhile(ahead);
    assert_ok(finish_unpacking(ahead, world, &err));
    assert_in_range(world->awake.count, 1, ENTITY_COUNT * 2 / 3);
    go_on_meanwhile(at_once);
    assert_ok(tw_game_add_world(&at_once->game, &at_once->config, read_colony(at_once), &err));

    /* A recording goes on from such a checkpoint. */
    tw_buffer checkpoint = {0};
    tw_checkpoint_write(&ahead->game, &ahead->config, &checkpoint);
    tw_game replayed;
    tw_config config;
    assert_ok(tw_checkpoint_read(tw_buffer_bytes(&checkpoint), (tw_map_source){0}, tw_methods(NULL),
                                 &replayed, &config, &err));
    for (int round = 0; round < 10; round++) {
        tw_game *games[] = {&at_once->game, &ahead->game, &replayed};
        for (size_t i = 0; i < TW_COUNT(games); i++) steps(games[i], 1 + 2 * round);
        require_alike(&at_once->game, &ahead->game);
        require_alike(&replayed, &ahead->game);
    }
    tw_game_clear(&replayed);
    tw_config_clear(&config);
    tw_vec_clear(&checkpoint);
    destroy(at_once);
    destroy(ahead);
}

TEST(test_unpacking_gives_the_world_that_reading_at_once_would) {
    compare(false);
    compare(true);
}

static json_int_t times_entered(fixture *f, tw_world *world, const char *region, tw_pixels tile) {
    const tw_entity *cart = world->entities.items;
    while (!tw_point_equal(cart->body.position, tw_map_from_tiles(world->map, tile))) cart++;
    char path[64];
    tw_text_format(path, sizeof path, "log.%s%llu", region, (unsigned long long)cart->id);
    json_t *count = NULL;
    tw_rules_show(tw_game_stage(&f->game, world)->rules, path, &count, &(tw_error){0});
    json_int_t times = json_integer_value(count);
    json_decref(count);
    return times;
}

TEST(test_unpacking_saves_who_has_entered_a_region_so_that_none_enters_twice) {
    fixture *f = create(false);
    tw_world *world = read_colony(f);
    assert_ok(tw_game_add_world(&f->game, &f->config, world, &err));
    test_file("colony.lua", "%s function tw.on.load() end", RULES);
    for (int round = 0; round < 2; round++) { /* The first closes it before its new region acts. */
        tw_game_remove_world(&f->game, world, false);
        commit(f);
        world = start_unpacking(f);
        assert_ok(finish_unpacking(f, world, &err));
        assert_in_range(world->unsaved.changed.count, 0, ENTITY_COUNT / 4);
        steps(&f->game, 2);
        assert_int_equal(times_entered(f, world, "b", (tw_pixels){40.5, 20.5}), 1);
        /* One that set out from here is still on the march. */
        assert_int_equal(times_entered(f, world, "b", (tw_pixels){34.5, 16.5}), 0);
    }
    destroy(f);
}

TEST(test_unpacking_that_is_dropped_leaves_the_records_as_they_were) {
    fixture *f = create(false);
    start_unpacking(f);
    tw_game_drop_coming(&f->game, "colony");
    assert_null(tw_game_coming_world(&f->game, "colony"));
    commit(f);
    tw_world *world = start_unpacking(f);
    assert_ok(finish_unpacking(f, world, &err));
    assert_int_equal(world->entity_count, ENTITY_COUNT + 2);
    tw_game_remove_world(&f->game, world, false);
    commit(f);
    start_unpacking(f);
    destroy(f); /* As when a node loses its lease. */
}

TEST(test_unpacking_names_a_damaged_record_and_opens_nothing) {
    fixture *f = create(false);
    tw_commit *damage = tw_commit_create();
    tw_commit_put(damage, (tw_record_id){"colony", "entity", tw_key_of_number(7, (uint8_t[8]){0})},
                  (tw_bytes){(const uint8_t *)"\xff\xff", 2});
    tw_store_submit(f->store, damage);
    tw_error why;
    assert_ok(tw_store_flush(f->store, &err));
    assert_int_equal(finish_unpacking(f, start_unpacking(f), &why), TW_ERR_FORMAT);
    assert_non_null(strstr(why.message, "damaged: entity 7 of map colony"));
    assert_int_equal(f->game.realm.worlds.count, 0);
    destroy(f);
}

RUN_TESTS(cmocka_unit_test(test_unpacking_gives_the_world_that_reading_at_once_would),
          cmocka_unit_test(test_unpacking_saves_who_has_entered_a_region_so_that_none_enters_twice),
          cmocka_unit_test(test_unpacking_that_is_dropped_leaves_the_records_as_they_were),
          cmocka_unit_test(test_unpacking_names_a_damaged_record_and_opens_nothing))
