#include "support/ruled.h"

#include "base/text.h"
#include "support/files.h"
#include "support/test.h"
#include "support/worlds.h"

test_ruled *test_ruled_create(void) {
    test_ruled *ruled = tw_alloc(1, sizeof *ruled);
    tw_map *map = test_random_map((tw_rect){0, 0, 12, 12}, 0, &(tw_random){1});
    ruled->world = test_world(map, test_world_config());
    assert_ok(tw_realm_add_world(&ruled->realm, ruled->world, &err));
    return ruled;
}

void test_ruled_destroy(test_ruled *ruled) {
    tw_rules_destroy(ruled->rules);
    tw_realm_clear(&ruled->realm);
    free(ruled);
}

tw_status test_ruled_load(test_ruled *ruled, const char *code, tw_error *err) {
    const char *path = test_file("rules.lua", "%s", code);
    tw_rules_config config = {TEST_INSTRUCTIONS, TEST_MEMORY_MB << 20, {{{tw_api_groups}}}};
    if (ruled->rules) return tw_rules_reload(ruled->rules, path, false, NULL, err);
    TW_TRY(tw_rules_create(path, &config, &ruled->realm, ruled->world, &ruled->rules, err));
    return tw_rules_begin(ruled->rules, true, NULL, err);
}

test_ruled *test_rules(const char *code) {
    test_ruled *ruled = test_ruled_create();
    assert_ok(test_ruled_load(ruled, code, &err));
    return ruled;
}

/* Takes over `result`. */
static const char *answer(test_ruled *ruled, tw_status status, json_t *result,
                          const tw_error *err) {
    char *text = result ? json_dumps(result, JSON_COMPACT | TW_RPC_JSON_FLAGS) : tw_strdup("");
    tw_text_format(ruled->answer, sizeof ruled->answer, "%s", status ? err->message : text);
    free(text);
    json_decref(result);
    return ruled->answer;
}

const char *test_call(test_ruled *ruled, const char *name, const char *params) {
    const tw_method *row = tw_rpc_row(tw_rules_added_methods(ruled->rules), name);
    require(row, "there is no method %s", name);
    json_t *given = json_loads(params, 0, NULL), *result = NULL;
    tw_error err;
    tw_status status = tw_rules_call(ruled->rules, row, given, &result, &err);
    json_decref(given);
    return answer(ruled, status, result, &err);
}

void test_lua_gives(const char *code, const char *part) {
    char text[4000];
    tw_text_format(text, sizeof text,
                   "tw.prefab.define('rat', {speed = 1})\n"
                   "tw.method('run', {}, function() %s\nend)\n"
                   "tw.method('alive', {}, function() return ('a'):rep(2) end)",
                   code);
    test_ruled *ruled = test_rules(text);
    const char *got = test_call(ruled, "run", "{}");
    require(strstr(got, part), "%s\ngave \"%s\"; expected \"%s\"", code, got, part);
    assert_string_equal(test_call(ruled, "alive", "{}"), "\"aa\"");
    test_ruled_destroy(ruled);
}

const char *test_state(test_ruled *ruled, const char *path) {
    json_t *result = NULL;
    tw_error err;
    tw_status status = tw_rules_show(ruled->rules, path, &result, &err);
    return answer(ruled, status, result, &err);
}

void test_rebuild(tw_rules *rules) {
    tw_buffer dump = {0};
    assert_ok(tw_rules_dump(rules, &dump, &err));
    assert_ok(tw_rules_restore(rules, tw_buffer_bytes(&dump), &err));
    tw_vec_clear(&dump);
}
