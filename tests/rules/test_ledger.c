/* The state's records, held as a store would hold them, against a dump of the whole. */
#include "base/random.h"
#include "base/text.h"
#include "support/ruled.h"
#include "support/test.h"

/* Each way that Lua has of reaching a table, at each depth. */
static const char rules[] =
    "local s = tw.state\n"
    "local function fill(n) local t = {} for i = 1, n do t[i] = {gold = i} end return t end\n"
    "function tw.on.load(e) if e.first then s.a, s.b, s.list = fill(200), fill(3), fill(70) end "
    "end\n"
    "local ways = {\n"
    "  function(n) s.a[n] = {gold = n} end,\n"
    "  function(n) s.a[n] = nil end,\n"
    "  function(n) (s.a[n] or {}).gold = -n end,\n"
    "  function(n) (rawget(s.a, n) or {}).raw = n end,\n"
    "  function(n) rawset(s.a, 'k' .. n, {}) end,\n"
    "  function(n) (select(2, next(s.a, n)) or {}).next = n end,\n"
    "  function(n) for k, v in pairs(s.a) do if k == n then v.pairs = n end end end,\n"
    "  function(n) for i, v in ipairs(s.list) do if i == n then v.ipairs = n end end end,\n"
    "  function(n) table.insert(s.list, 1, {gold = n}) end,\n"
    "  function(n) s.b[n] = table.remove(s.list) end,\n"
    "  function(n) s.a[n % 3] = {inner = fill(65)} end,\n"
    "  function(n) (((s.a[n % 3] or {}).inner or {})[n] or {}).gold = 0 end,\n"
    "  function(n) s.a[n % 3], s.a[n % 2] = s.a[n % 2], s.a[n % 3] end,\n"
    "  function() s.a, s.b = s.b, s.a end,\n"
    "  function(n) s['top' .. n] = n / 3 end,\n"
    "  function(n) s.b.alias = s.a[n] end,\n"
    "  function() s.a.alias, s.b.alias = nil, nil end,\n"
    "  function(n) local t = {} s.a[n] = {t, t} end,\n"
    "  function() setmetatable(s.a, getmetatable(s.a)) end,\n"
    "  function(n) s.b = fill(n) end,\n"
    "}\n"
    "tw.method('change', {params = {{name = 'n', type = 'integer', summary = 'Any.'}}},\n"
    "  function(p) ways[p.n % #ways + 1](p.n // #ways % 100) end)\n"
    "tw.method('pay', {}, function() s.a[7].gold = s.a[7].gold + s.a[8].gold + #s.a end)\n"
    "tw.method('spoil', {}, function() s.a[1].f, s.a[2].gold = print, 0 end)\n";

typedef struct {
    json_t *records;
    int puts;
} store;

static void put(void *context, tw_bytes key, tw_bytes value) {
    store *it = context;
    it->puts++;
    if (value.data)
        json_object_setn_new_nocheck(it->records, (const char *)key.data, key.size,
                                     json_stringn_nocheck((const char *)value.data, value.size));
    else
        json_object_deln(it->records, (const char *)key.data, key.size);
}

/* Returns how many records were written or removed. */
static int collect(const test_ruled *ruled, store *it) {
    it->puts = 0;
    tw_rules_collect(ruled->rules, (tw_record_sink){it, put});
    return it->puts;
}

static test_ruled *restart(const store *it) {
    test_ruled *ruled = test_rules(rules);
    const char *key;
    size_t size;
    json_t *value;
    json_object_keylen_foreach(it->records, key, size, value) tw_rules_recall(
        ruled->rules, (tw_bytes){(const uint8_t *)key, size},
        (tw_bytes){(const uint8_t *)json_string_value(value), json_string_length(value)});
    assert_ok(tw_rules_resume(ruled->rules, &err));
    return ruled;
}

static void require_same_state(const test_ruled *a, const test_ruled *b, int round) {
    tw_buffer left = {0}, right = {0};
    assert_ok(tw_rules_dump(a->rules, &left, &err));
    assert_ok(tw_rules_dump(b->rules, &right, &err));
    require(left.count == right.count && !memcmp(left.items, right.items, left.count),
            "they differ in round %d", round);
    tw_vec_clear(&left);
    tw_vec_clear(&right);
}

static uint64_t change(test_ruled *ruled, uint32_t n) {
    char params[32];
    tw_text_format(params, sizeof params, "{\"n\": %u}", n);
    uint64_t before = tw_rules_statistics(ruled->rules).instructions;
    assert_string_equal(test_call(ruled, "change", params), "");
    return tw_rules_statistics(ruled->rules).instructions - before;
}

TEST(test_ledger_misses_no_change_and_lua_cannot_tell) {
    test_ruled *saved = test_rules(rules), *plain = test_rules(rules);
    store it = {json_object()};
    tw_random random = {1};
    for (int round = 0; round < 300; round++) {
        for (uint32_t left = 1 + tw_random_below(&random, 3); left; left--) {
            uint32_t n = tw_random_below(&random, 1 << 20);
            assert_int_equal(change(saved, n), change(plain, n));
        }
        collect(saved, &it);
        test_ruled *restarted = restart(&it);
        require_same_state(restarted, plain, round);
        test_ruled_destroy(round % 40 ? restarted : saved);
        if (round % 40 == 0) saved = restarted;
        if (round % 70 == 0) test_rebuild(saved->rules);
    }
    test_ruled_destroy(saved);
    test_ruled_destroy(plain);
    json_decref(it.records);
}

/* Loads the rules with more text at their end. */
static tw_status reload(test_ruled *ruled, const char *more, tw_error *err) {
    char text[sizeof rules + 200];
    tw_text_format(text, sizeof text, "%s%s", rules, more);
    return test_ruled_load(ruled, text, err);
}

static void reload_at_random(test_ruled *ruled, uint32_t n) {
    char more[200];
    tw_text_format(more, sizeof more,
                   "function tw.on.load() for i = 1, 9 do ways[(i * %u) %% #ways + 1](i) end\n"
                   "s.a[1], s.spoilt = print, 1 error('late') end",
                   n);
    if (n % 4 == 0) assert_ok(reload(ruled, "", &err));
    if (n % 4 == 1) assert_fails(reload(ruled, "error('early')", &err), TW_ERR_FORMAT, "early");
    if (n % 4 == 2) assert_fails(reload(ruled, more, &err), TW_ERR_FORMAT, "late");
    if (n % 4 == 3)
        assert_fails(
            reload(ruled, "tw.prefab.define('imp', {health = 1, abilities = 'hex'})", &err),
            TW_ERR_ARGUMENT, "hex");
}

TEST(test_reloads_that_work_or_fail_leave_the_state_and_its_records_exact) {
    test_ruled *saved = test_rules(rules), *unsaved = test_rules(rules), *plain = test_rules(rules);
    store it = {json_object()};
    tw_random random = {2};
    for (int round = 0; round < 200; round++) {
        uint32_t n = tw_random_below(&random, 1 << 20);
        uint64_t instructions = change(plain, n);
        assert_int_equal(change(saved, n), instructions);
        assert_int_equal(change(unsaved, n), instructions);
        n = tw_random_below(&random, 1 << 20);
        reload_at_random(saved, n);
        reload_at_random(unsaved, n);
        require_same_state(unsaved, plain, round);
        require_same_state(saved, plain, round);
        if (tw_random_below(&random, 2)) continue;
        collect(saved, &it);
        test_ruled *restarted = restart(&it);
        require_same_state(restarted, plain, round);
        test_ruled_destroy(restarted);
    }
    test_ruled_destroy(saved);
    test_ruled_destroy(unsaved);
    test_ruled_destroy(plain);
    json_decref(it.records);
}

TEST(test_reload_that_fails_puts_back_large_tables_and_leaves_nothing_to_save) {
    static const char *const spoilers[] = {
        "s.version, s.a[7].gold, s.a[8], s.a.new = 2, 0, nil, {}",
        "s.a[0].inner[3].gold, s.a[0].inner[70] = 0, s.list",
        "s.a[s.b], s.a[print] = 1, 2",
        "s.a[7].gold = 0 s.a, s.list = s.list, s.a",
        "s.a[7].gold = 0 s.a = 'gone'",
        "s.a[0] = s.a",
        "setmetatable(s.a, {}).new = 1",
        "for key in pairs(s) do s[key] = nil end"};
    static const char nest[] = "function tw.on.load() s.a[0] = {inner = fill(65)} end";
    test_ruled *ruled = test_rules(rules), *plain = test_rules(rules);
    store it = {json_object()};
    assert_ok(reload(ruled, nest, &err));
    assert_ok(reload(plain, nest, &err));
    collect(ruled, &it);
    for (size_t i = 0; i < TW_COUNT(spoilers); i++) {
        char more[200];
        tw_text_format(more, sizeof more, "function tw.on.load() %s error('late') end",
                       spoilers[i]);
        assert_fails(reload(ruled, more, &err), TW_ERR_FORMAT, "late");
        require_same_state(ruled, plain, (int)i);
        assert_int_equal(collect(ruled, &it), 0);
    }
    assert_string_equal(test_call(ruled, "pay", "{}"), "");
    assert_int_equal(collect(ruled, &it), 1);
    test_ruled_destroy(ruled);
    test_ruled_destroy(plain);
    json_decref(it.records);
}

TEST(test_reload_finds_what_is_not_plain_in_an_entry_that_was_saved_earlier) {
    static const char constant[] = "local rich = {gold = 1}\n"
                                   "tw.method('enrich', {}, function() s.a[7] = rich end)";
    test_ruled *ruled = test_rules(rules);
    store it = {json_object()};
    assert_ok(reload(ruled, constant, &err));
    collect(ruled, &it);
    assert_string_equal(test_call(ruled, "enrich", "{}"), "");
    collect(ruled, &it);
    assert_has(test_call(ruled, "pay", "{}"), "rich.gold cannot change");
    assert_ok(reload(ruled, "", &err));
    assert_string_equal(test_call(ruled, "pay", "{}"), "");

    assert_string_equal(test_call(ruled, "spoil", "{}"), "");
    collect(ruled, &it);
    assert_fails(reload(ruled, "", &err), TW_ERR_FORMAT, "tw.state.a[1].f is a function");
    assert_string_equal(test_state(ruled, "a.7.gold"), "209");
    test_ruled_destroy(ruled);
    json_decref(it.records);
}

TEST(test_ledger_writes_only_what_changed_and_all_that_can_last) {
    test_ruled *ruled = test_rules(rules);
    store it = {json_object()};
    assert_int_equal(collect(ruled, &it), 1 + 200 + 70);
    assert_string_equal(test_call(ruled, "pay", "{}"), "");
    assert_int_equal(collect(ruled, &it), 1);
    assert_ok(reload(ruled, "", &err));
    assert_int_equal(collect(ruled, &it), 0);
    test_ruled_destroy(ruled);
    ruled = restart(&it);
    assert_int_equal(collect(ruled, &it), 0);

    assert_string_equal(test_call(ruled, "spoil", "{}"), "");
    collect(ruled, &it);
    assert_has(tw_rules_statistics(ruled->rules).last_error, "tw.state.a[1].f is a function");
    test_ruled_destroy(ruled);
    ruled = restart(&it);
    assert_string_equal(test_state(ruled, "a.7.gold"), "215");
    assert_string_equal(test_state(ruled, "a.2.gold"), "0");
    test_ruled_destroy(ruled);
    json_decref(it.records);
}

RUN_TESTS(
    cmocka_unit_test(test_ledger_misses_no_change_and_lua_cannot_tell),
    cmocka_unit_test(test_reloads_that_work_or_fail_leave_the_state_and_its_records_exact),
    cmocka_unit_test(test_reload_that_fails_puts_back_large_tables_and_leaves_nothing_to_save),
    cmocka_unit_test(test_reload_finds_what_is_not_plain_in_an_entry_that_was_saved_earlier),
    cmocka_unit_test(test_ledger_writes_only_what_changed_and_all_that_can_last))
