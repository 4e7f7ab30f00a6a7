#include "base/alloc.h"
#include "config/config.h"
#include "support/files.h"
#include "support/test.h"

TEST(test_config_defaults_are_valid) {
    tw_config config;
    tw_config_init(&config);
    for (tw_key key = 0; key < TW_KEY_COUNT; key++)
        assert_ok(tw_config_set(&config, key, config.values[key], &err));
    tw_config_clear(&config);
}

TEST(test_config_reads_nested_and_dotted_keys_with_paths_from_the_file) {
    tw_config config;
    tw_config_init(&config);
    const char *path =
        test_file("game/c.json", "\xef\xbb\xbf{\"tick\": {\"rate\": 30.0},\r\n\"player.size\": "
                                 "[0.5, 2], \"maps\": \"a.tmx\"}");
    assert_ok(tw_config_read(&config, path, &err));
    assert_int_equal(tw_config_count(&config, TW_KEY_TICK_RATE), 30);
    assert_true(tw_config_side(&config, TW_KEY_PLAYER_SIZE, 1) == 2);
    assert_non_null(
        strstr(json_string_value(json_array_get(config.values[TW_KEY_MAPS], 0)), "/game/a.tmx"));
    assert_ok(tw_config_set_text(&config, TW_KEY_PLAYER_SIZE, "1,1.5", &err));
    assert_true(tw_config_side(&config, TW_KEY_PLAYER_SIZE, 1) == 1.5);
    tw_config_clear(&config);
}

TEST(test_config_errors_name_the_place_and_cause) {
    static const char *const cases[][2] = {
        {"{\"tick\": {\"rat\": 1}}", "c.json: unknown key \"tick.rat\"; did you mean tick.rate?"},
        {"{\"radius\": 1}", "did you mean view.radius?"},
        {"{\"tick.rate\": 2.5}", "c.json: tick.rate must be a whole number from 1 to 240, not 2.5"},
        {"{\"auth\": {\"guests\": \"yes\"}}", "true or false"},
        {"{\"tick.rate\": 1, \"tick\": {\"rate\": 2}}", "tick.rate is set twice"},
        {"{\n\"seed\": 1,\n}", "c.json:3: not valid JSON"},
        {"[]", "expected an object"}};
    tw_config config;
    tw_config_init(&config);
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_fails(tw_config_read(&config, test_file("c.json", "%s", cases[i][0]), &err),
                     TW_ERR_FORMAT, cases[i][1]);
    tw_config_clear(&config);
}

RUN_TESTS(cmocka_unit_test(test_config_defaults_are_valid),
          cmocka_unit_test(test_config_reads_nested_and_dotted_keys_with_paths_from_the_file),
          cmocka_unit_test(test_config_errors_name_the_place_and_cause))
