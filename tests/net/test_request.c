#include "net/request.h"
#include "support/test.h"

/* Fails unless the message is accepted, if `refusal` is NULL, or refused with those words. */
static void require_verdict(const Tileward__ClientMessage *message, const char *refusal) {
    tw_event event;
    tw_error err = {""};
    tw_status status = tw_request_read(message, &event, &err);
    if (status == TW_OK) tw_events_reset(&(tw_events){&event, 1});
    require(refusal ? status == TW_ERR_FORMAT && strstr(err.message, refusal) : status == TW_OK,
            "expected \"%s\", and got \"%s\"", refusal ? refusal : "", err.message);
}

static void try_say(int scope, const char *text, const char *refusal) {
    Tileward__Say say = {.scope = (Tileward__Scope)scope, .text = (char *)text};
    require_verdict(
        &(Tileward__ClientMessage){.body_case = TILEWARD__CLIENT_MESSAGE__BODY_SAY, .say = &say},
        refusal);
}

static void try_custom(const char *name, const char *json, const char *refusal) {
    Tileward__Custom custom = {.name = (char *)name, .json = (char *)json};
    require_verdict(&(Tileward__ClientMessage){.body_case = TILEWARD__CLIENT_MESSAGE__BODY_CUSTOM,
                                               .custom = &custom},
                    refusal);
}

/* `count` of one character, then `more` of another. It lasts until the next call. */
static const char *run_of(size_t count, char first, size_t more, char second) {
    static char text[2 * TW_CUSTOM_MAX_BYTES];
    memset(text, first, count);
    memset(text + count, second, more);
    text[count + more] = '\0';
    return text;
}

TEST(test_request_takes_only_a_plain_line_of_chat) {
    try_say(TW_CHAT_MAP, "hej då 城", NULL);
    try_say(0, run_of(TW_SAY_MAX_BYTES, 'a', 0, 0), NULL);
    try_say(0, run_of(TW_SAY_MAX_BYTES + 1, 'a', 0, 0), "1 to 512 bytes");
    static const char *const wrong[] = {"", "a\nb", "\x1b[2J", "\xc3", "\xc0\xaf", "\xed\xa0\x80"};
    for (size_t i = 0; i < TW_COUNT(wrong); i++) try_say(0, wrong[i], "UTF-8");
    try_say(3, "hi", "no scope 3");
    try_say(-1, "hi", "no scope -1");
}

TEST(test_request_takes_only_bounded_json) {
    try_custom("buy", "", NULL);
    try_custom("buy", "{\"item\": [1, 2.5, null]}", NULL);
    try_custom("", "1", "name is 1 to 64 bytes");
    try_custom(run_of(TW_CUSTOM_NAME_MAX_BYTES + 1, 'a', 0, 0), "1", "name is 1 to 64 bytes");
    try_custom("buy", run_of(1, '7', TW_CUSTOM_MAX_BYTES - 1, ' '), NULL);
    try_custom("buy", run_of(1, '7', TW_CUSTOM_MAX_BYTES, ' '), "up to 4096 bytes");
    try_custom("buy", run_of(TW_CUSTOM_MAX_DEPTH, '[', TW_CUSTOM_MAX_DEPTH, ']'), NULL);
    try_custom("buy", run_of(TW_CUSTOM_MAX_DEPTH + 1, '[', TW_CUSTOM_MAX_DEPTH + 1, ']'), "deep");
    try_custom("buy", run_of(TW_CUSTOM_MAX_BYTES, '[', 0, 0), "wrong at byte");
    static const char *const wrong[] = {"{",           "1 2",   "\"\xff\"",
                                        "\"\\u0000\"", "1e999", "{\"a\": 1, \"a\": 2}"};
    for (size_t i = 0; i < TW_COUNT(wrong); i++) try_custom("buy", wrong[i], "wrong at byte");
}

TEST(test_request_takes_only_places_in_the_world) {
    Tileward__Point place = {.x = -TW_WORLD_UNITS, .y = TW_WORLD_UNITS - 1};
    Tileward__Input input = {.destination = &place};
    Tileward__Action action = {.ability_case = TILEWARD__ACTION__ABILITY_NUMBER, .aim = &place};
    Tileward__ClientMessage go = {.body_case = TILEWARD__CLIENT_MESSAGE__BODY_INPUT,
                                  .input = &input};
    Tileward__ClientMessage act = {.body_case = TILEWARD__CLIENT_MESSAGE__BODY_ACTION,
                                   .action = &action};
    require_verdict(&go, NULL);
    require_verdict(&act, NULL);
    place.x = INT32_MIN;
    require_verdict(&go, "a destination is within");
    require_verdict(&act, "an aim is within");
    action = (Tileward__Action){.target = 1};
    require_verdict(&act, "needs an ability");
}

TEST(test_request_takes_only_known_commands_and_short_purposes) {
    Tileward__Order order = {.command = TILEWARD__COMMAND__COMMAND_HALT, .purpose = ""};
    Tileward__ClientMessage message = {.body_case = TILEWARD__CLIENT_MESSAGE__BODY_ORDER,
                                       .order = &order};
    require_verdict(&message, NULL);
    order.purpose = (char *)run_of(TW_PURPOSE_MAX_BYTES, 'a', 0, 0);
    require_verdict(&message, NULL);
    order.purpose = (char *)run_of(TW_PURPOSE_MAX_BYTES + 1, 'a', 0, 0);
    require_verdict(&message, "purpose is 1 to 64 bytes");
    order.command++;
    require_verdict(&message, "no command 4");
}

RUN_TESTS(cmocka_unit_test(test_request_takes_only_known_commands_and_short_purposes),
          cmocka_unit_test(test_request_takes_only_a_plain_line_of_chat),
          cmocka_unit_test(test_request_takes_only_bounded_json),
          cmocka_unit_test(test_request_takes_only_places_in_the_world))
