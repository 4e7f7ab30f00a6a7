#include "api/masks.h"
#include "base/text.h"
#include "support/files.h"
#include "support/ruled.h"
#include "support/test.h"
#include "support/worlds.h"

static tw_rules_stats stats(const test_ruled *ruled) {
    return tw_rules_statistics(ruled->rules);
}

static void tell(const test_ruled *ruled, tw_happening happening) {
    tw_hooks_tell(&ruled->world->hooks, happening);
}

static tw_verdict ask(const test_ruled *ruled, tw_hook hook, int64_t amount) {
    return tw_hooks_ask(&ruled->world->hooks,
                        (tw_happening){hook, .entity = (tw_entity_id)amount, .amount = amount});
}

TEST(test_binding_passes_arguments_results_and_failures) {
    static const char *const examples[][2] = {
        {"local e = tw.entity.get(tw.entity.spawn('rat', 2, 3.5, {name = 'Ré'})) "
         "return {e.id, e.x, e.y, e.name, tw.entity.remove(e.id)}",
         "[1,2.0,3.5,\"Ré\",true]"},
        {"local id = tw.entity.spawn('rat', 2, 2, nil) "
         "tw.field.set(id, 'bag', {3, 1.0, {b = false, a = 'x'}, {}, 1 << 60}) "
         "return tw.field.get(id, 'bag')",
         "[3,1.0,{\"a\":\"x\",\"b\":false},{},1152921504606846976]"},
        {"local id = tw.entity.spawn('rat', 2, 2, {with = {fields = {a = 1, b = 2}}}) "
         "tw.field.set(id, 'a', nil) return tw.entity.get(id).fields",
         "{\"b\":2}"},
        {"tw.field.set(1, 'a')", "tw.field.set needs value as argument 3"},
        {"return tw.region.create('yard', 3, 3, {mask = {}})", "1"},
        {"return tw.entity.spawn('rat', 2, 2, {with = {layer = 'ghost', mask = 'imp'}})", "1"},
        {"local at = {layer = '#1'} tw.tile.set(2.9, 0.5, 5, at) "
         "return {tw.tile.get(2, 0, at).gid, tw.tile.get(2.5, 0.99, at).gid, "
         "tw.tile.get(2, -0.5, at) == nil, tw.terrain.get(2.5, 0.5) == nil}",
         "[5,5,true,true]"},
        {"local e, why = tw.entity.get(9) return {e == nil, type(why)}", "[true,\"string\"]"},
        {"return {tw.entity.spawn('rat', -5, -5) == nil}", "[true]"},
        {"tw.entity.spawn('rat', 2)", "rules.lua:2: tw.entity.spawn needs y as argument 3"},
        {"return tw.entity.spawn('rat', 2, 'a')", "rules.lua:2: tw.entity.spawn: y must be a num"},
        {"tw.entity.spawn('rat', 2, 0 / 0)", "y is not a finite number"},
        {"tw.entity.spawn('rat', 2, 2, 'Bo')", "takes 3 arguments, and then a table of options"},
        {"tw.entity.spawn('rat', 2, 2, {'Bo'})", "options go by name"},
        {"tw.entity.spawn('rat', 2, 2, {nmae = 'Bo'})", "did you mean name?"},
        {"tw.object.find({type = 'warp'})", "\"type\"; the choices are: name, class, layer, skip"},
        {"tw.entity.spawn('dragon', 2, 2)", "no prefab \"dragon\"; the choices are: rat"},
        {"tw.timer.after(1, print)", "tw.timer.after: name cannot be a function; a handler is"},
        {"tw.entity.spawn('rat', 2, 2, {x = 1})", "x is an argument"},
        {"tw.entity.spawn('rat', 2, 2, {map = 'other'})", "rules act on their own map"},
        {"tw.entity.spawn('r\\0t', 2, 2)", "kind is not text in UTF-8"},
        {"tw.timer.after(1, 't', {data = {a = {1, print}}})", "data.a[2] is a function"},
        {"tw.timer.after(1, 't', {data = {[7] = 1}})", "data must be a list with no holes"},
        {"tw.timer.after(1, 't', {data = {['\\255'] = 1}})", "a key that is not text"},
        {"local t = {} t.t = t tw.timer.after(1, 't', {data = t})", "too deeply, or in itself"},
        {"tw.prefab.define('cat')", "can be called only at the top level"}};
    for (size_t i = 0; i < TW_COUNT(examples); i++) test_lua_gives(examples[i][0], examples[i][1]);
}

TEST(test_binding_has_every_row_under_a_name_that_lua_can_spell) {
    tw_buffer code = {0};
    for (const tw_method *const *group = tw_api_groups; *group; group++)
        for (const tw_method *row = *group; row->name; row++) {
            char line[200];
            tw_text_format(line, sizeof line, "assert(type(tw.%s) == 'function')\n", row->name);
            tw_buffer_append(&code, line, strlen(line));
        }
    tw_vec_push(&code, 0);
    assert_true(code.count > 1000);
    test_ruled_destroy(test_rules((const char *)code.items));
    tw_vec_clear(&code);
}

TEST(test_rules_that_fail_to_load_leave_the_old_ones) {
    static const char *const failures[][2] = {
        {"\nlocal = 1", "/rules.lua:2: <name> expected"},
        {"tw.prefab.define('cat')\nerror('no')", "/rules.lua:2: no"},
        {"tw.prefab.define('cat', {speed = 'fast'})", "rules.lua:1: tw.prefab.define: speed must"},
        {"tw.entity.spawn('rat', 2, 2)",
         "rules.lua:1: tw.entity.spawn cannot be called at the top"},
        {"tw.prefab.define('cat')\nfunction tw.on.load() tw.state.n = -9 error('late') end",
         "rules.lua:2: late"},
        {"tw.time.now()", "cannot be called at the top"},
        {"math.random()", "rules.lua:1: math.random cannot be used at the top"},
        {"tw.state.n = 0", "rules.lua:1: tw.state cannot be used at the top"},
        {"tw.state = {}", "rules.lua: tw.state cannot be used at the top"},
        {"\nfunction tw.on.deth() end",
         "rules.lua:2: there is no hook tw.on.deth; did you mean death"},
        {"function tw.on.tick() end", "no hook tw.on.tick; the choices are: load, join, leave,"},
        {"tw.timers.x = 1", "tw.timers.x must be a function"},
        {"tw.method('entity.get', {}, print)", "there is a method entity.get already"},
        {"tw.method('a', {}, print) tw.method('a', {}, print)", "there is a method a already"},
        {"tw.method('a b', {}, print)", "letters, digits"},
        {"tw.method('a', {params = {x = 'text'}}, print)", "params must be a list"},
        {"tw.method('a', {params = {{name = 'x', type = 'string'}}}, print)",
         "must be one of text|"},
        {"tw.method('a', {params = {{name = 'map', type = 'text'}}}, print)", "\"map\" already"}};
    test_ruled *ruled =
        test_rules("tw.prefab.define('rat') function tw.on.load() tw.state.n = 0 end\n"
                   "tw.method('add', {}, function() tw.state.n = tw.state.n + 1 end)");
    for (size_t i = 0; i < TW_COUNT(failures); i++) {
        assert_fails(test_ruled_load(ruled, failures[i][0], &err), TW_ERR_FORMAT, failures[i][1]);
        assert_string_equal(test_call(ruled, "add", "{}"), "");
    }
    assert_fails(test_ruled_load(ruled, "tw.prefab.define('den', {spawns = 'cat'})", &err),
                 TW_ERR_ARGUMENT, "/rules.lua: ");
    assert_fails(test_ruled_load(ruled, "while true do end", &err), TW_ERR_LIMIT, "rules.lua:1:");
    const tw_catalog *catalog = &ruled->world->catalog;
    assert_null(tw_catalog_get(catalog, TW_PREFABS, tw_name_of("cat")));
    assert_non_null(tw_catalog_get(catalog, TW_PREFABS, tw_name_of("rat")));

    assert_ok(test_ruled_load(
        ruled, "tw.prefab.define('cat') function tw.on.load(e) tw.state.first = e.first end",
        &err));
    assert_string_equal(test_state(ruled, ""), "{\"first\":false,\"n\":18}");
    assert_non_null(tw_catalog_get(catalog, TW_PREFABS, tw_name_of("cat")));
    assert_null(tw_catalog_get(catalog, TW_PREFABS, tw_name_of("rat")));
    assert_null(tw_rules_added_methods(ruled->rules)->name);
    test_ruled_destroy(ruled);
}

TEST(test_masks_earn_a_warning_only_for_layers_that_nothing_is_on) {
    static const char *const masks[][2] = {
        {"ghost, hero, !ward, imp", NULL},
        {"!gost", "rules.lua:1: the `mask` of ward names \"gost\", but nothing is known to be on "
                  "that layer; did you mean ghost?"},
        {"gost", NULL}, /* It has been said. */
        {"wraith", "names \"wraith\""},
        {"player", "names \"player\""}};
    test_ruled *ruled = test_rules("");
    assert_fails(test_ruled_load(ruled, "tw.prefab.define('a', {mask = 'b, gost'}) error()", &err),
                 TW_ERR_FORMAT, "error");
    for (size_t i = 0; i < TW_COUNT(masks); i++) {
        char code[400];
        tw_text_format(code, sizeof code,
                       "tw.prefab.define('ward', {collider = 'block', mask = '%s'})\n"
                       "tw.prefab.define('wraith', {speed = 1, layer = 'ghost'})\n"
                       "tw.prefab.define('player', {layer = 'hero'})\n"
                       "function tw.on.load()\n"
                       "tw.entity.spawn('wraith', 2, 2, {with = {layer = 'imp'}}) end",
                       masks[i][0]);
        assert_ok(test_ruled_load(ruled, code, &err));
        tw_error warning;
        if (masks[i][1]) {
            assert_true(tw_masks_judge(&ruled->realm, &warning));
            assert_has(warning.message, masks[i][1]);
        }
        require(!tw_masks_judge(&ruled->realm, &warning), "%s", warning.message);
    }
    test_ruled_destroy(ruled);
}

static void define_field(test_ruled *ruled, const char *name, const char *to) {
    json_t *params = json_pack("{s:s, s:s}", "name", name, "to", to), *result = NULL;
    assert_ok(tw_rpc_row(tw_field_methods, "field.define")
                  ->run(&(tw_caller){&ruled->realm}, params, &result, &err));
    json_decref(params);
}

TEST(test_rules_that_fail_to_load_leave_fields_shown_as_they_were) {
    static const char *const failures[] = {
        "function tw.on.load() error('late') end",
        "for _, name in ipairs{'a', 'b', 'c'} do tw.field.define(name, 'everyone') end\n"
        "function tw.on.load() error('late') end"};
    test_ruled *ruled = test_rules(
        "tw.field.define('a', 'everyone') tw.field.define('b', 'everyone')\n"
        "tw.prefab.define('chest', {fields = {a = 1, b = 2, c = 3}})\n"
        "function tw.on.load() for _ = 1, 3000 do tw.entity.spawn('chest', 2, 2) end end");
    define_field(ruled, "b", "nobody");
    define_field(ruled, "c", "everyone");
    for (size_t i = 0; i < TW_COUNT(failures); i++) {
        assert_fails(test_ruled_load(ruled, failures[i], &err), TW_ERR_FORMAT, "late");
        size_t right = 0;
        TW_EACH (entity, &ruled->world->entities) {
            const char *shown = entity->fields.shown[TW_SHOWN_TO_EVERYONE];
            right += shown && strcmp(shown, "{\"a\":1,\"c\":3}") == 0;
        }
        assert_int_equal(right, 3000);
    }
    test_ruled_destroy(ruled);
}

TEST(test_rules_load_hook_frees_what_it_drops_from_the_state) {
    /* Two such lists would pass the limit. */
    static const char code[] = "function tw.on.load() tw.state.cache = {}\n"
                               "for i = 1, 25 do tw.state.cache[i] = ('x'):rep(100000) end end";
    test_ruled *ruled = test_rules(code);
    for (int round = 0; round < 3; round++) assert_ok(test_ruled_load(ruled, code, &err));
    test_ruled_destroy(ruled);
}

TEST(test_rules_are_told_by_name_and_outlive_their_errors) {
    test_ruled *ruled = test_rules(
        "function tw.on.load() tw.timer.after(0, 'bell', {data = {1}}) tw.timer.after(0, 'x') end\n"
        "function tw.on.damage(e) tw.state.damage = e end\n"
        "function tw.timers.bell(e) tw.state.bell = e.data end\n"
        "function tw.messages.buy(e) tw.state.bought = e.data.item end\n"
        "function tw.on.message(e) tw.state.other = e.name end");
    assert_false(tw_hooks_want(&ruled->world->hooks, TW_ON_DEATH));
    tell(ruled, (tw_happening){TW_ON_MESSAGE, .name = "buy"});
    assert_int_equal(stats(ruled).errors, 0);
    tw_hooks_run(&ruled->world->hooks);
    assert_has(stats(ruled).last_error, "rules.lua:4: attempt to index a nil value");
    tell(ruled, (tw_happening){TW_ON_MESSAGE, .name = "buy",
                               .more = json_pack("{s:{s:s}}", "data", "item", "axe")});
    tell(ruled, (tw_happening){TW_ON_MESSAGE, .name = "__index"});
    tell(ruled, (tw_happening){TW_ON_DAMAGE, .entity = 5, .player = 2, .amount = 0, .name = "cut"});
    test_steps(ruled->world, 3);
    assert_string_equal(test_state(ruled, ""),
                        "{\"bell\":[1],\"bought\":\"axe\",\"damage\":{\"ability\":\"cut\","
                        "\"amount\":0,\"player\":2,\"target\":5},\"other\":\"__index\"}");
    assert_has(stats(ruled).last_error, "there is no function tw.timers.x");
    assert_int_equal(stats(ruled).errors, 2);
    test_ruled_destroy(ruled);
}

TEST(test_rules_leave_hooks_for_the_next_tick_when_this_one_is_spent) {
    test_ruled *ruled = test_rules("function tw.on.damage(e) for _ = 1, 300000 do end\n"
                                   "table.insert(tw.state, e.amount) end");
    for (int i = 1; i <= 6; i++) tell(ruled, (tw_happening){TW_ON_DAMAGE, .amount = i});
    test_steps(ruled->world, 1);
    assert_string_equal(test_state(ruled, ""), "[1,2,3,4]");
    test_steps(ruled->world, 1);
    assert_string_equal(test_state(ruled, ""), "[1,2,3,4,5,6]");
    assert_int_equal(stats(ruled).late_ticks, 1);
    assert_int_equal(stats(ruled).errors, 0);
    test_ruled_destroy(ruled);
}

TEST(test_rules_vetoes_only_read_and_refuse_when_they_fail) {
    test_ruled *ruled = test_rules(
        "local answers = {function() end, function() return tw.time.now() end,\n"
        "  function() return false, ('é\\n'):rep(99) end, function() tw.timer.after(1, 'x') end,\n"
        "  function() while true do end end}\n"
        "function tw.on.can_attack(e) return answers[e.target]() end\n"
        "function tw.on.adjust_damage(e) return ({[2] = 7.9, [3] = -1, [4] = 'x', [5] = 1 / 0})"
        "[e.amount] end");
    assert_false(ask(ruled, TW_CAN_ATTACK, 1).refused);
    assert_false(ask(ruled, TW_CAN_ATTACK, 2).refused);
    tw_verdict verdict = ask(ruled, TW_CAN_ATTACK, 3);
    assert_true(verdict.refused && tw_text_is_plain(verdict.reason));
    assert_has(verdict.reason, "é?é?");
    assert_int_equal(stats(ruled).errors, 0);
    assert_true(ask(ruled, TW_CAN_ATTACK, 4).refused);
    assert_has(stats(ruled).last_error, "rules.lua:2: tw.timer.after cannot be called from a veto");
    static const int64_t adjusted[] = {1, 7, 0, 4, INT32_MAX};
    for (int i = 0; i < 5; i++)
        assert_int_equal(ask(ruled, TW_ADJUST_DAMAGE, i + 1).amount, adjusted[i]);
    assert_has(stats(ruled).last_error, "rules.lua:5: adjust_damage must return a number");

    for (int i = 0; i < 2000; i++) assert_true(ask(ruled, TW_CAN_ATTACK, 5).refused);
    assert_in_range(stats(ruled).instructions, 4 * TEST_INSTRUCTIONS, 5 * TEST_INSTRUCTIONS);
    assert_true(ask(ruled, TW_CAN_ATTACK, 1).refused);
    test_steps(ruled->world, 1);
    assert_false(ask(ruled, TW_CAN_ATTACK, 1).refused);
    test_ruled_destroy(ruled);
}

TEST(test_rules_methods_are_checked_like_any_other) {
    test_ruled *ruled = test_rules(
        "tw.method('give', {params = {{name = 'n', type = 'integer', required = true, max = 9},\n"
        "  {name = 'team', type = 'text', choices = 'red|blue'}, {name = 'to', type = 'list'}}},\n"
        "  function(p) if p.n == 0 then return nil, 'nothing to give' end return p end)");
    assert_string_equal(test_call(ruled, "give", "{\"n\": 2, \"to\": \"a, b\"}"),
                        "{\"n\":2,\"to\":[\"a\",\"b\"]}");
    assert_has(test_call(ruled, "give", "{}"), "give needs n, as in: give n=...");
    assert_has(test_call(ruled, "give", "{\"n\": 10}"), "n must be a whole number");
    assert_has(test_call(ruled, "give", "{\"n\": 1, \"team\": \"x\"}"), "one of red|blue");
    assert_string_equal(test_call(ruled, "give", "{\"n\": 0}"), "nothing to give");
    assert_int_equal(stats(ruled).errors, 0);
    test_ruled_destroy(ruled);
}

TEST(test_rules_cannot_keep_state_outside_tw_state) {
    static const char *const writes[][2] = {
        {"fresh = 1", "rules.lua:3: the global fresh cannot change"},
        {"known = 2", "the global known cannot change"},
        {"scores[7] = 1", "rules.lua:3: scores[7] cannot change"},
        {"waves[1].count = 0", "waves[1].count cannot change"},
        {"table.insert(waves, 1)", "rules.lua:3: waves[3] cannot change"},
        {"table.remove(waves)", "waves[2] cannot change"},
        {"rawset(scores, 'a', 1)", "scores.a cannot change"},
        {"setmetatable(scores, nil)", "this table is constant"},
        {"getmetatable(dog).legs = 3", "legs cannot change"},
        {"dog.name = 'Bo'", "dog.name cannot change"},
        {"string.x = 1", "string.x cannot change"},
        {"tw.state = {}", "tw.state cannot change"},
        {"tw.on.join = print", "tw.on.join cannot change"},
        {"local n = 0 for _, w in pairs(waves) do n = n + w.count end "
         "return {n, #waves, rawget(waves, 1), next(scores) == nil, dog.legs, dog.name, #dog, "
         "setmetatable({}, Dog).legs, getmetatable(dog) == Dog, echo.x}",
         "[7,2,{\"count\":3},true,4,\"Rex\",9,4,true,\"x\"]"}};
    for (size_t i = 0; i < TW_COUNT(writes); i++) {
        char code[1000];
        tw_text_format(code, sizeof code,
                       "known = 1 local scores, waves = {}, {{count = 3}, {count = 4}} "
                       "local echo = setmetatable({}, {__index = function(_, k) return k end})\n"
                       "local Dog = {legs = 4, __len = function() return 9 end} Dog.__index = Dog "
                       "local dog = setmetatable({name = 'Rex'}, Dog)\n"
                       "tw.method('run', {}, function() %s end)",
                       writes[i][0]);
        test_ruled *ruled = test_rules(code);
        assert_has(test_call(ruled, "run", "{}"), writes[i][1]);
        test_ruled_destroy(ruled);
    }
}

TEST(test_rules_variables_of_the_top_level_are_put_back) {
    test_ruled *ruled = test_rules("local count, nan, words = 0, 0 / 0, ('a b'):gmatch('%a')\n"
                                   "tw.method('add', {}, function() count = count + 1\n"
                                   "return {count, words()} end)\n"
                                   "tw.method('read', {}, function() return nan ~= nan end)");
    assert_string_equal(test_call(ruled, "read", "{}"), "true");
    test_steps(ruled->world, 1);
    assert_int_equal(stats(ruled).errors, 0);
    for (int i = 0; i < 2; i++) {
        assert_string_equal(test_call(ruled, "add", "{}"), "[1,\"a\"]");
        test_steps(ruled->world, 1);
    }
    assert_has(stats(ruled).last_error, "rules.lua:2: count, of the top level, was changed");
    test_ruled_destroy(ruled);
}

TEST(test_rules_share_nothing_but_the_state_with_those_they_replace) {
    /* Each takes more than half of the memory, so the two together pass the limit. */
    static const char code[] = "own = {} for i = 1, 25 do own[i] = ('x'):rep(100000) end\n"
                               "assert(not string.mine) function string.mine() return 1 end\n"
                               "tw.method('run', {}, function()\n"
                               "return {('').mine(), #own, load == nil, theirs == nil} end)";
    static const char *const failures[] = {
        "theirs = 1 string.mine = print error()",
        "theirs = 1 string.mine = print function tw.on.load() error() end",
        "theirs = {} while true do theirs[#theirs + 1] = ('y'):rep(100000) end",
        "function tw.on.load() while true do table.insert(tw.state, ('y'):rep(100000)) end end"};
    test_ruled *ruled = test_rules(code);
    for (size_t round = 0; round < 3 * TW_COUNT(failures); round++) {
        assert_ok(test_ruled_load(ruled, code, &err));
        assert_int_not_equal(
            test_ruled_load(ruled, failures[round % TW_COUNT(failures)], &(tw_error){0}), TW_OK);
        assert_string_equal(test_call(ruled, "run", "{}"), "[1,25,true,true]");
        assert_string_equal(test_state(ruled, ""), "{}");
    }
    test_ruled_destroy(ruled);
}

static tw_buffer dump_of(const test_ruled *ruled) {
    tw_buffer dump = {0};
    assert_ok(tw_rules_dump(ruled->rules, &dump, &err));
    return dump;
}

static const char random_state[] =
    "local scalars = {true, false, 0, 0.0, -0.0, 1, 1.0, 0.1, -1, math.mininteger, 1 / 0, 2^63,\n"
    "  math.maxinteger, 5e-324, '', '1', 'a\\0b', '\\255\\254', 'é', ('x'):rep(300)}\n"
    "local function make(pick, depth)\n"
    "  if depth == 0 or pick(3) == 1 then return scalars[pick(#scalars)] end\n"
    "  local t = {}\n"
    "  for i = 2, pick(9) do t[pick(2) == 1 and i or make(pick, 0)] = make(pick, depth - 1) end\n"
    "  return t end\n"
    "local function made(seed) return make(function(n)\n"
    "  seed = seed * 6364136223846793005 + 1 return (seed >> 33) % n + 1 end, 4) end\n"
    "local function same(a, b)\n"
    "  if type(a) ~= 'table' then return ('%q'):format(a) == ('%q'):format(b) end\n"
    "  for k in pairs(b) do if a[k] == nil then return false end end\n"
    "  for k, v in pairs(a) do if not same(v, b[k]) then return false end end\n"
    "  return #a == #b end\n"
    "local s = tw.state\n"
    "tw.method('fill', {}, function() s.seed = math.random(0) s.made = made(s.seed)\n"
    "  s.a = {0 / 0} s.b = {s.a} end)\n"
    "tw.method('check', {}, function()\n"
    "  return same(made(s.seed), s.made) and s.b[1] == s.a and s.a[1] ~= s.a[1] end)";

TEST(test_state_comes_back_exactly) {
    test_ruled *ruled = test_rules(random_state);
    for (int round = 0; round < 100; round++) {
        assert_string_equal(test_call(ruled, "fill", "{}"), "");
        tw_buffer before = dump_of(ruled);
        test_rebuild(ruled->rules);
        assert_string_equal(test_call(ruled, "check", "{}"), "true");
        tw_buffer after = dump_of(ruled);
        assert_int_equal(before.count, after.count);
        assert_memory_equal(before.items, after.items, before.count);
        tw_vec_clear(&before);
        tw_vec_clear(&after);
    }
    test_ruled_destroy(ruled);
}

TEST(test_state_has_one_spelling_and_refuses_damage) {
    static const uint8_t pinned[] = {5,   3, 2, 7, 3, 0xbf, 0xe0, 3,   4, 1,
                                     'a', 5, 1, 1, 0, 4,    1,    'b', 6, 2};
    test_ruled *ruled = test_rules("function tw.on.load() local s = tw.state\n"
                                   "s.b = {[true] = false} s.a = s.b s[7] = 1.0 end");
    tw_buffer dump = dump_of(ruled);
    assert_int_equal(dump.count, sizeof pinned);
    assert_memory_equal(dump.items, pinned, sizeof pinned);
    assert_string_equal(test_state(ruled, "7"), "1.0");
    assert_string_equal(test_state(ruled, "7.x"), "there is no tw.state.7.x");
    for (size_t size = 0; size < dump.count; size++)
        assert_fails(tw_rules_restore(ruled->rules, (tw_bytes){dump.items, size}, &err),
                     TW_ERR_FORMAT, "damaged");
    assert_string_equal(test_state(ruled, "a"), "{\"true\":false}");
    tw_random random = {1};
    for (int round = 0; round < 200; round++) {
        tw_error err;
        memcpy(dump.items, pinned, sizeof pinned);
        dump.items[tw_random_below(&random, sizeof pinned)] =
            (uint8_t)tw_random_below(&random, round % 2 ? 8 : 256);
        if (tw_rules_restore(ruled->rules, tw_buffer_bytes(&dump), &err) == TW_OK)
            test_rebuild(ruled->rules);
        else
            assert_has(err.message, "damaged");
    }
    tw_vec_clear(&dump);
    test_ruled_destroy(ruled);
}

TEST(test_state_that_is_not_plain_is_named) {
    static const char *const faults[][2] = {
        {"s.a = {{}, {on_hit = print}}", "tw.state.a[2].on_hit is a function"},
        {"s.a = {b = {}} s.a.b.up = s.a", "tw.state.a.b.up is a table that it is inside of"},
        {"s.a = {[{}] = 1}", "tw.state.a has a table or function as a key"},
        {"s.a = setmetatable({}, {})", "tw.state.a has a metatable"},
        {"for _ = 1, 99 do s.a = {s.a} end", "is nested too deeply"}};
    for (size_t i = 0; i < TW_COUNT(faults); i++) {
        char code[200];
        tw_text_format(code, sizeof code, "function tw.on.load() local s = tw.state %s end",
                       faults[i][0]);
        test_ruled *ruled = test_rules(code);
        tw_buffer dump = {0};
        assert_fails(tw_rules_dump(ruled->rules, &dump, &err), TW_ERR_FORMAT, faults[i][1]);
        assert_int_equal(dump.count, 0);
        assert_fails(test_ruled_load(ruled, "", &err), TW_ERR_FORMAT, "reset=true");
        assert_ok(tw_rules_reload(ruled->rules, test_file("rules.lua", " "), true, NULL, &err));
        assert_string_equal(test_state(ruled, ""), "{}");
        tw_vec_clear(&dump);
        test_ruled_destroy(ruled);
    }
}

RUN_TESTS(cmocka_unit_test(test_binding_passes_arguments_results_and_failures),
          cmocka_unit_test(test_binding_has_every_row_under_a_name_that_lua_can_spell),
          cmocka_unit_test(test_rules_that_fail_to_load_leave_the_old_ones),
          cmocka_unit_test(test_masks_earn_a_warning_only_for_layers_that_nothing_is_on),
          cmocka_unit_test(test_rules_that_fail_to_load_leave_fields_shown_as_they_were),
          cmocka_unit_test(test_rules_load_hook_frees_what_it_drops_from_the_state),
          cmocka_unit_test(test_rules_are_told_by_name_and_outlive_their_errors),
          cmocka_unit_test(test_rules_leave_hooks_for_the_next_tick_when_this_one_is_spent),
          cmocka_unit_test(test_rules_vetoes_only_read_and_refuse_when_they_fail),
          cmocka_unit_test(test_rules_methods_are_checked_like_any_other),
          cmocka_unit_test(test_rules_cannot_keep_state_outside_tw_state),
          cmocka_unit_test(test_rules_variables_of_the_top_level_are_put_back),
          cmocka_unit_test(test_rules_share_nothing_but_the_state_with_those_they_replace),
          cmocka_unit_test(test_state_comes_back_exactly),
          cmocka_unit_test(test_state_has_one_spelling_and_refuses_damage),
          cmocka_unit_test(test_state_that_is_not_plain_is_named))
