#include "base/text.h"
#include "support/files.h"
#include "support/ruled.h"
#include "support/test.h"

#include <lauxlib.h>
#include <lualib.h>

#define SPENT "rules.lua:2: the call has used up its 1000000 instructions"
#define TOO_LONG "rules.lua:2: a string is longer than the limit"

typedef struct {
    const char *code, *answer;
} example;

#define CHECK_EXAMPLES(...)                                                                        \
    do {                                                                                           \
        static const example all[] = {__VA_ARGS__};                                                \
        for (size_t i = 0; i < TW_COUNT(all); i++) test_lua_gives(all[i].code, all[i].answer);     \
    } while (0)

TEST(test_sandbox_offers_only_its_list) {
#define NAMES(table)                                                                               \
    "local t = {} for k in pairs(" table ") do t[#t + 1] = k end return table.concat(t, ' ')"
    CHECK_EXAMPLES(
        {NAMES("_G"), "\"_G _VERSION assert error getmetatable ipairs math next pairs pcall print "
                      "rawequal rawget rawlen rawset require select setmetatable string table "
                      "tonumber tostring tw type utf8 xpcall\""},
        {NAMES("string"),
         "\"byte char find format gmatch gsub len lower match rep reverse sub upper\""},
        {"return {('').dump == nil, ('').find == string.find, math.randomseed == nil}",
         "[true,true,true]"},
        {"return {getmetatable('') == nil, getmetatable(true) == nil, getmetatable(_G) == nil}",
         "[true,true,true]"},
        {"setmetatable({}, {__gc = true})", "rules.lua:2: __gc is not offered"},
        {"setmetatable({}, {__mode = 'k'})", "__mode is not offered"});
}

TEST(test_sandbox_ends_every_endless_call) {
    CHECK_EXAMPLES(
        {"while true do end", SPENT}, {"::again:: goto again", SPENT},
        {"while true do pcall(function() while true do end end) end", SPENT},
        {"return pcall(pcall, function() while true do end end)", SPENT},
        {"local function spin() while true do end end xpcall(spin, spin)", SPENT},
        {"xpcall(error, function() while true do end end)", SPENT},
        {"local x <close> = setmetatable({}, {__close = function() while true do end end}) "
         "while true do end",
         SPENT},
        {"local function f() return f() end f()", SPENT},
        {"return ('a'):rep(3000):find('.-.-.-b')", SPENT},
        {"return ('a'):rep(40):match(('a?'):rep(40) .. ('a'):rep(40))", SPENT},
        {"return ('('):rep(200000):gsub('%b()', '')", SPENT},
        {"for _ in ('a'):rep(9000):gmatch('a*b') do end", SPENT},
        {"return string.rep('', 1 << 40)", SPENT}, {"table.move({}, 1, 1 << 40, 2)", SPENT},
        {"table.unpack({}, 1, 1 << 40)", SPENT},
        {"table.insert(setmetatable({}, {__len = function() return 1 << 30 end}), 1, 0)", SPENT},
        {"table.sort(setmetatable({}, {__len = function() return 1 << 30 end}))", SPENT},
        {"table.concat(setmetatable({}, {__index = type}), '', 1, 1 << 40)", SPENT},
        {"local s = ('a'):rep(1 << 17) while true do local _ = s .. 'b' end", SPENT},
        {"local s = ('a'):rep(1 << 17) while true do utf8.len(s) end", SPENT},
        {"local t = {} for i = 1, 40 do t = {t, t} end return t", "used up"},
        {"while true do tw.tile.query(0, 0, 12, 12, {layer = 'walls'}) end", SPENT});
}

TEST(test_sandbox_runs_no_lua_outside_a_budget) {
    test_ruled *ruled =
        test_rules("local function spin() while true do end end\n"
                   "setmetatable(tw.on, {__index = spin})\n"
                   "local late = {} kept = setmetatable({}, late) late.__gc = spin");
    assert_fails(
        test_ruled_load(
            ruled, "tw = nil setmetatable(_G, {__index = function() while 1 do end end})", &err),
        TW_ERR_FORMAT, "tw must not be replaced");
    test_ruled_destroy(ruled);
}

TEST(test_sandbox_with_too_much_state_rests_until_that_is_trimmed) {
    test_ruled *ruled = test_rules("tw.method('grow', {}, function() local s = tw.state\n"
                                   "for _ = 1, 99 do s[#s + 1] = ('x'):rep(1000) end end)");
    int calls = 1;
    while (!*test_call(ruled, "grow", "{}")) calls++;
    assert_in_range(calls, 35, 50);
    assert_has(ruled->answer, "rules.lua:2: the rules need more than their 4 MB");
    /* That call's own strings may have been all that was too much. The next to fail is far over. */
    while (!strstr(test_call(ruled, "grow", "{}"), "outgrown")) assert_true(++calls < 60);
    uint64_t instructions = tw_rules_statistics(ruled->rules).instructions;
    assert_has(test_call(ruled, "grow", "{}"), "tw.state has outgrown rules.memory_mb");
    assert_int_equal(tw_rules_statistics(ruled->rules).instructions, instructions);
    assert_has(test_state(ruled, "7"), "xxx");
    assert_ok(test_ruled_load(
        ruled, "function tw.on.load() for i = 1, #tw.state do tw.state[i] = nil end end", &err));
    assert_string_equal(test_state(ruled, ""), "{}");
    test_ruled_destroy(ruled);
}

TEST(test_sandbox_watchdog_ends_what_instructions_do_not_measure) {
    test_lua_gives("local a = ('\\0'):rep(1 << 17) local b = a .. 'b' while a < b do end",
                   "rules.lua:2: the call has held up the server for too long");
}

TEST(test_sandbox_bounds_memory_and_depth) {
    CHECK_EXAMPLES(
        {"local s = 'a' while true do s = s .. s end", TOO_LONG},
        {"return pcall(function() local s = 'a' while true do s = s .. s end end)", TOO_LONG},
        {"return ('ab'):rep(1 << 40)", TOO_LONG}, {"return #('a'):rep(1 << 18)", "262144"},
        {"return (''):rep(1 << 20, 'ab')", TOO_LONG},
        {"local s = ('a'):rep(1 << 17) return table.concat({s, s, s})", TOO_LONG},
        {"local s = ('a'):rep(1000) return s:gsub('.', s)", TOO_LONG},
        {"local t = {} pcall(function() while true do t = {t} end end) return 'caught'",
         "rules.lua:2: the rules need more than their 4 MB"},
        {"for _ = 1, 100000 do local _ = {1, 2, 3} end return 'garbage is free'", "is free"},
        {"local function f() return 1 + f() end f()", "more than their 4 MB"},
        {"local t = setmetatable({}, {__index = function(t, k) return t[k] + 1 end}) return t.x",
         "stack overflow"},
        {"local function f() ('a'):gsub('a', f) end f()", "stack overflow"},
        {"return ('a'):rep(300):find(('a?'):rep(300))", "rules.lua:2: pattern too complex"});
}

TEST(test_sandbox_shows_nothing_that_differs_between_runs) {
    CHECK_EXAMPLES(
        {"return {tostring({}), tostring(print), ('%s %5s %%p'):format({}, print)}",
         "[\"table\",\"function\",\"table function %p\"]"},
        {"return tostring(setmetatable({}, {__tostring = function() return 'me' end}))", "\"me\""},
        {"return ('%-9p'):format('text')", "rules.lua:2: '%p' is not offered"},
        {"error({})", "rules.lua:2: error of type table"},
        {"error('bare', 0)", "rules.lua:2: bare"},
        {"local t = {} for k in pairs({b = 1, ab = 1, a = 1, [2] = 1, [-1.5] = 1, [true] = 1, "
         "[1 << 62] = 1, [(1 << 62) - 1] = 1}) do t[#t + 1] = k end return t",
         "[true,-1.5,2,4611686018427387903,4611686018427387904,\"a\",\"ab\",\"b\"]"},
        {"local t = {} for k in next, {c = 1, a = 1, b = 1, 5} do t[#t + 1] = k end return t",
         "[1,\"a\",\"b\",\"c\"]"},
        {"local t, n = {a = 1, b = 2, c = 4}, 0 for _, v in pairs(t) do t.b = nil n = n + v end "
         "return {n, next({}) == nil}",
         "[5,true]"},
        {"for _ in pairs({[{}] = 1}) do end", "rules.lua:2: a table with tables or functions as"},
        {"next({[print] = 1})", "has no order"},
        {"local a, b = {1, 2, nil, nil, 5, 6, 7, 8, 9}, {} "
         "for i = 9, 1, -1 do b[i] = a[i] end return {#a, #b, rawlen(a), select('#', "
         "table.unpack(a))}",
         "[2,2,2,2]"},
        {"local t = {} for i = 1, 500 do t[i] = i end "
         "table.sort(t, function(a, b) return a % 2 < b % 2 end) return {t[1], t[250], t[251]}",
         "[2,500,1]"},
        {"local t = {3, 1, 2} table.sort(t, function() return true end) return #t", "3"});
}

TEST(test_sandbox_length_operator_keeps_its_meaning) {
    CHECK_EXAMPLES(
        {"local t = {{1, 2}} return {-#t, #t + 1, 2 ^ #t, #t .. '', #t[1], #'abc', not #t, #{}}",
         "[-1,2,2.0,\"1\",2,3,false,0]"},
        {"return {'#', \"\\\"#\", [=[#]]#]=], --[[ ' ]] #'\\\\', -- \" #\n#[[#]]}",
         "[\"#\",\"\\\"#\",\"#]]#\",1,1]"},
        {"return#setmetatable({}, {__len = function() return 7 end})", "7"},
        {"return #nil", "rules.lua:2: attempt to get length of a nil value"},
        {"return 2 ^ true", "arithmetic on a boolean"});
}

TEST(test_sandbox_random_follows_the_world) {
    const char *code = "tw.method('roll', {}, function() local seen = {0, 0, 0} "
                       "for _ = 1, 3000 do local n = math.random(3) seen[n] = seen[n] + 1 "
                       "local x = math.random() assert(x >= 0 and x < 1) end "
                       "for i = 1, 3 do assert(math.abs(seen[i] - 1000) < 150) end "
                       "return {math.random(-5, -5), math.random(0), "
                       "math.random(math.mininteger, math.maxinteger)} end)";
    test_ruled *a = test_rules(code), *b = test_rules(code);
    assert_string_equal(test_call(a, "roll", "{}"), test_call(b, "roll", "{}"));
    assert_has(a->answer, "[-5,");
    assert_string_not_equal(test_call(a, "roll", "{}"), b->answer);
    b->world->random = a->world->random;
    assert_string_equal(test_call(a, "roll", "{}"), test_call(b, "roll", "{}"));
    test_ruled_destroy(a);
    test_ruled_destroy(b);
    test_lua_gives("math.random(2, 1)", "interval is empty");
}

/* Returns a text of what many random calls of the string and table libraries gave. */
static const char random_calls[] =
    "local function calls(seed)\n"
    "  local function pick(n) seed = seed * 6364136223846793005 + 1442695040888963407\n"
    "    return (seed >> 33) % n + 1 end\n"
    "  local function join(parts, most) local s = ''\n"
    "    for _ = 2, pick(most) do s = s .. parts[pick(#parts)] end return s end\n"
    "  local out = {}\n"
    "  local function note(ok, ...) local row = {tostring(ok)}\n"
    "    for i = 1, ok and select('#', ...) or 0 do row[i + 1] = tostring((select(i, ...))) end\n"
    "    out[#out + 1] = table.concat(row, ',') end\n"
    "  local bytes = {'a', 'a', 'b', ' ', '1', '(', ')', '-', ']', '^', 'Z', '\\0', '%'}\n"
    "  local items = {'a', 'b', '.', '.', '%a', '%S', '%d', '%W', '[ab]', '[^a ]', '[a-c%d]',\n"
    "    '[]a]', '[a-]', '[^]]', '*', '*', '+', '-', '?', '(', ')', '(.)', '(a*)', '()', '%1',\n"
    "    '%b()', '%f[%w]', '%f[^%w]', '^', '$', '%', '[', ']', '%-', '\\0', '%baa'}\n"
    "  local swaps = {'', 'x', '<%0>', '%1%%', '%2', '%', {a = 'A', b = false}, string.upper, 5}\n"
    "  for _ = 1, 100 do\n"
    "    local s, p, at = join(bytes, 9), join(items, 6), pick(14) - 5\n"
    "    out[#out + 1] = ('%q %q %d'):format(s, p, at)\n"
    "    note(pcall(string.find, s, p)) note(pcall(string.find, s, p, at, pick(3) == 1))\n"
    "    note(pcall(string.match, s, p, at))\n"
    "    note(pcall(string.gsub, s, p, swaps[pick(#swaps)], pick(8) - 1))\n"
    "    note(pcall(function() for a, b in s:gmatch(p, at) do note(true, a, b) end end))\n"
    "    local t = {} for i = 1, pick(7) - 1 do t[i] = pick(9) end\n"
    "    note(pcall(table.insert, t, pick(8) - 1, 0)) note(pcall(table.remove, t, pick(8) - 1))\n"
    "    note(pcall(table.remove, t)) note(pcall(table.concat, t, '-', pick(3), pick(6)))\n"
    "    table.sort(t) note(true, table.unpack(t))\n"
    "    table.move(t, pick(4), pick(5), pick(5)) note(true, table.unpack(t, 0, 9))\n"
    "  end\n"
    "  return (table.concat(out, '\\n'):gsub('\\0', '~'))\n"
    "end\n";

TEST(test_sandbox_libraries_agree_with_lua_s_own) {
    char code[sizeof random_calls + 200];
    tw_text_format(code, sizeof code,
                   "%s tw.method('run', {params = {{name = 'seed', type = 'integer'}}}, "
                   "function(p) return calls(p.seed) end)",
                   random_calls);
    test_ruled *ruled = test_rules(code);
    lua_State *stock = luaL_newstate();
    luaL_openlibs(stock);
    for (int seed = 1; seed <= 100; seed++) {
        tw_text_format(code, sizeof code, "%s return calls(%d)", random_calls, seed);
        require(!luaL_dostring(stock, code), "%s", lua_tostring(stock, -1));
        json_t *params = json_pack("{s:i}", "seed", seed), *result = NULL;
        assert_ok(tw_rules_call(ruled->rules, tw_rules_added_methods(ruled->rules), params, &result,
                                &err));
        const char *ours = json_string_value(result), *theirs = lua_tostring(stock, -1);
        size_t same = 0;
        while (ours[same] && ours[same] == theirs[same]) same++;
        size_t from = same - TW_MIN(same, 100);
        require(ours[same] == theirs[same], "seed %d:\n%.140s\nshould be\n%.140s", seed,
                ours + from, theirs + from);
        json_decref(params);
        json_decref(result);
        lua_settop(stock, 0);
    }
    lua_close(stock);
    test_ruled_destroy(ruled);
}

TEST(test_sandbox_reads_files_as_people_save_them) {
    test_file("lib/waves.lua", "\xef\xbb\xbf-- #1\r\nreturn {count = #[[a\r\nb]], name = ...}\r\n");
    test_file("loop.lua", "require 'loop'");
    test_file("broken.lua", "\r\n\r\nlocal a = b # c");
    test_ruled *ruled = test_rules("\xef\xbb\xbf#!/usr/bin/lua\r\nlocal w = require 'lib.waves'\r\n"
                                   "tw.method('run', {}, function()\r\n"
                                   "return {w, w == require 'lib/waves'} end)\r\n"
                                   "tw.method('late', {}, function() require 'loop' end)");
    test_file("lib/waves.lua", "changed on disk");
    test_rebuild(ruled->rules);
    assert_string_equal(test_call(ruled, "run", "{}"),
                        "[{\"count\":3,\"name\":\"lib.waves\"},true]");
    assert_has(test_call(ruled, "late", "{}"), "rules.lua:5: loop.lua must first be required");
    static const example failures[] = {
        {"require '../rules'", "rules.lua:1: require takes a name"},
        {"require '/rules'", "require takes a name"},
        {"require 'absent'", "absent.lua: No such file"},
        {"require 'loop'", "/loop.lua:1: loop.lua requires itself"},
        {"require 'broken'", "broken.lua:3: unexpected symbol near '#'"},
        {"\x1bLuaT", "attempt to load a binary chunk"},
        {"x = 'Zoë'\ny = 'Zo\xeb'", "/rules.lua:2: is not UTF-8"},
        {"x = 'open", "/rules.lua:1: unfinished string"}};
    for (size_t i = 0; i < TW_COUNT(failures); i++)
        assert_fails(test_ruled_load(ruled, failures[i].code, &err), TW_ERR_FORMAT,
                     failures[i].answer);
    const char *wide = test_file_of_bytes("wide.lua",
                                          "\xff\xfe"
                                          "x\0=\0001\0",
                                          8);
    assert_fails(tw_rules_reload(ruled->rules, wide, false, NULL, &err), TW_ERR_FORMAT, "UTF-16");
    test_ruled_destroy(ruled);
}

RUN_TESTS(cmocka_unit_test(test_sandbox_offers_only_its_list),
          cmocka_unit_test(test_sandbox_ends_every_endless_call),
          cmocka_unit_test(test_sandbox_watchdog_ends_what_instructions_do_not_measure),
          cmocka_unit_test(test_sandbox_runs_no_lua_outside_a_budget),
          cmocka_unit_test(test_sandbox_with_too_much_state_rests_until_that_is_trimmed),
          cmocka_unit_test(test_sandbox_bounds_memory_and_depth),
          cmocka_unit_test(test_sandbox_shows_nothing_that_differs_between_runs),
          cmocka_unit_test(test_sandbox_length_operator_keeps_its_meaning),
          cmocka_unit_test(test_sandbox_random_follows_the_world),
          cmocka_unit_test(test_sandbox_libraries_agree_with_lua_s_own),
          cmocka_unit_test(test_sandbox_reads_files_as_people_save_them))
