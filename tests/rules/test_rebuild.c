/* Two games get the same inputs, and one has its interpreter rebuilt before every tick. */
#include "app/methods/methods.h"
#include "game/game.h"
#include "support/files.h"
#include "support/ruled.h"
#include "support/test.h"

enum { PLAYERS = 8, TICKS = 300 };

typedef struct {
    tw_game game;
    tw_world *world;
    tw_rules *rules;
    tw_random random; /* For the inputs. */
} side;

/* Takes over `params`. It may fail, as long as it does so on both sides. */
static json_t *call(side *s, const char *name, json_t *params) {
    const tw_method *method;
    assert_ok(tw_rpc_find(&(tw_rpc){{{tw_api_groups}}}, name, &method, &err));
    assert_ok(tw_rpc_check(method, params, &err));
    json_t *result = NULL;
    tw_error err;
    method->run(&s->game.caller, params, &result, &err);
    json_decref(params);
    return result;
}

static void enlist(side *s, tw_seat seat) {
    tw_game_apply(&s->game, &(tw_event){TW_EVENT_JOIN, seat});
    json_t *data = json_pack("{s:s}", "guild", seat.index % 2 ? "Wolves" : "Bears");
    tw_game_apply(&s->game, &(tw_event){TW_EVENT_CUSTOM, seat, .custom = {(char *)"enlist", data}});
    json_decref(data);
}

/* A player goes to some entity of a kind and attacks it, and now and then that is its end. */
static void raid(side *s, const char *kind, const char *ability) {
    tw_seat seat = {tw_random_below(&s->random, PLAYERS), 1};
    json_int_t body = (json_int_t)tw_player_body(tw_realm_seated(&s->game.realm, seat))->id;
    json_t *found = call(s, "entity.list", json_pack("{s:s, s:b}", "kind", kind, "living", true));
    json_t *prey =
        json_array_get(found, tw_random_below(&s->random, (uint32_t)json_array_size(found)));
    if (prey) {
        json_t *id = json_object_get(prey, "id");
        json_decref(
            call(s, "entity.teleport",
                 json_pack("{s:I, s:f, s:f, s:b}", "id", body, "x", tw_rpc_number(prey, "x", 0),
                           "y", tw_rpc_number(prey, "y", 0) + 1, "near", true)));
        json_decref(
            call(s, "combat.use",
                 json_pack("{s:I, s:s, s:O}", "id", body, "ability", ability, "target", id)));
        if (tw_random_below(&s->random, 4) == 0)
            json_decref(
                call(s, "combat.kill", json_pack("{s:O, s:I}", "id", id, "attacker", body)));
    }
    json_decref(found);
}

static void play_tick(side *s, const char *const *kinds, uint32_t kind_count) {
    uint64_t tick = s->game.realm.tick;
    if (tick < PLAYERS)
        enlist(s, (tw_seat){(uint32_t)tick, 1});
    else
        raid(s, kinds[tw_random_below(&s->random, kind_count)], "slash");
    tw_batch *batch = tw_batch_create(tick + 1, 0, 0);
    tw_game_step(&s->game, (int64_t)tick * 50, batch);
    tw_batch_release(batch);
}

static void assert_same_answer(side *a, side *b, const char *method) {
    json_t *ours = call(a, method, json_object()), *theirs = call(b, method, json_object());
    require(json_equal(ours, theirs), "%s differs on tick %lu", method, a->world->tick);
    json_decref(ours);
    json_decref(theirs);
}

static void assert_same(side *a, side *b) {
    assert_same_answer(a, b, "entity.list");
    assert_same_answer(a, b, "timer.list");
    assert_int_equal(a->world->random.state, b->world->random.state);
    /* So a budget would have run out at the same point. */
    assert_int_equal(tw_rules_statistics(a->rules).instructions,
                     tw_rules_statistics(b->rules).instructions);
    tw_buffer ours = {0}, theirs = {0};
    assert_ok(tw_rules_dump(a->rules, &ours, &err));
    assert_ok(tw_rules_dump(b->rules, &theirs, &err));
    assert_int_equal(ours.count, theirs.count);
    assert_memory_equal(ours.items, theirs.items, ours.count);
    tw_vec_clear(&ours);
    tw_vec_clear(&theirs);
}

/* The rules must get as far as an event of type `proof`. */
static void play_both(const char *map, const char *const *kinds, uint32_t kind_count,
                      const char *proof) {
    tw_config config;
    tw_config_init(&config);
    json_array_append_new(config.values[TW_KEY_MAPS], json_string(map));
    side *sides = tw_alloc(2, sizeof *sides), *kept = &sides[0], *rebuilt = &sides[1];
    for (side *s = sides; s < sides + 2; s++) {
        tw_game_init(&s->game, &config, tw_methods(NULL), 0);
        assert_ok(tw_game_load(&s->game, &config, &err));
        s->world = s->game.realm.worlds.items[0];
        s->rules = tw_game_stage(&s->game, s->world)->rules;
        require(s->rules, "%s has no rules", map);
    }
    for (int tick = 1; tick <= TICKS; tick++) {
        test_rebuild(rebuilt->rules);
        play_tick(kept, kinds, kind_count);
        play_tick(rebuilt, kinds, kind_count);
        if (tick % 10 == 0) assert_same(kept, rebuilt);
    }
    assert_same_answer(kept, rebuilt, "event.list");
    assert_string_equal(tw_rules_statistics(rebuilt->rules).last_error, "");
    json_t *events = call(rebuilt, "event.list", json_object());
    char *text = json_dumps(events, 0);
    assert_has(text, proof);
    free(text);
    json_decref(events);
    tw_game_clear(&kept->game);
    tw_game_clear(&rebuilt->game);
    free(sides);
    tw_config_clear(&config);
}

/* These lean on all that differs between two runs of a stock interpreter. */
TEST(test_rebuild_changes_nothing_in_rules_that_tempt_it) {
    test_file("pit.lua", "%s",
              "local s = tw.state\n"
              "tw.ability.define('slash', {damage = 3, range = 3, cooldown = 0})\n"
              "tw.prefab.define('player', {health = 50, abilities = 'slash'})\n"
              "tw.prefab.define('rat', {health = 9, speed = 3, wander = 3})\n"
              "function tw.on.load()\n"
              "  s.holes, s.names, s.trail = {}, {}, ''\n"
              "  s.alias = s.names\n"
              "  tw.guild.set_strangers('enemy')\n"
              "  tw.timer.every(0, 'stir') end\n"
              "function tw.timers.stir()\n"
              "  for _ = 1, 3 do s.holes[math.random(40)] = math.random(3) > 1 or nil end\n"
              "  table.insert(s.holes, true) s.holes[math.random(#s.holes + 1)] = nil\n"
              "  s.alias['n' .. math.random(200)] = math.random(3)\n"
              "  local names = {}\n"
              "  for name in pairs(s.names) do names[#names + 1] = name end\n"
              "  table.sort(names, function(a, b) return s.names[a] < s.names[b] end)\n"
              "  s.trail = (s.trail .. names[1] .. next(s.names) .. tostring(names)):sub(-200)\n"
              "  tw.entity.spawn('rat', 1 + #s.holes % 14, 1 + #names % 14, {name = names[1]})\n"
              "end\n"
              "function tw.on.adjust_damage(e) return e.amount * math.random(3) end\n"
              "function tw.on.death(e) tw.event.emit('rat.slain', {data = #s.holes}) end");
    const char *map =
        test_file("pit.tmx", "<map width='16' height='16' tilewidth='16' tileheight='16'/>");
    play_both(map, (const char *[]){"rat", "player"}, 2, "rat.slain");
}

TEST(test_rebuild_changes_nothing_in_the_castle) {
    static const char *const kinds[] = {"gate", "crystal", "guardian", "dragon", "wolf", "player"};
    play_both("maps/castle/castle.tmx", kinds, TW_COUNT(kinds), "castle.captured");
}

RUN_TESTS(cmocka_unit_test(test_rebuild_changes_nothing_in_rules_that_tempt_it),
          cmocka_unit_test(test_rebuild_changes_nothing_in_the_castle))
