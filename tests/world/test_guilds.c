#include "base/text.h"
#include "support/test.h"
#include "support/worlds.h"

static tw_guild_id found(tw_guilds *guilds, const char *name) {
    tw_guild_id guild;
    assert_ok(tw_guilds_found(guilds, name, &guild, &err));
    return guild;
}

static tw_guild_id found_numbered(tw_guilds *guilds, uint32_t number) {
    char name[32];
    tw_text_format(name, sizeof name, "guild %u", number);
    return found(guilds, name);
}

TEST(test_guilds_names_are_one_in_any_case_or_form) {
    static const char *const pairs[][2] = {
        {"Wolves", "wOLVES"},
        {"Caf\u00e9", "CAFE\u0301"},
        {"Stra\u00dfe", "STRASSE"},
        {"Red", "\uff32\uff45\uff44"},
        {"Iron Fist", "Iron\u00a0Fist"},
        {"Owls", "Ow\u200dls"},
        {"\u03bb\u03cd\u03ba\u03bf\u03c2", "\u039b\u038e\u039a\u039f\u03a3"}};
    tw_guilds guilds = {0};
    for (size_t i = 0; i < TW_COUNT(pairs); i++) {
        tw_guild_id guild = found(&guilds, pairs[i][0]), same;
        assert_fails(tw_guilds_found(&guilds, pairs[i][1], &same, &err), TW_ERR_BLOCKED,
                     pairs[i][0]);
        assert_ok(tw_guilds_find(&guilds, pairs[i][1], &same, &err));
        assert_int_equal(same, guild);
        assert_string_equal(tw_guilds_name(&guilds, guild), pairs[i][0]);
    }
    tw_guilds_disband(&guilds, 1);
    assert_null(tw_guilds_name(&guilds, 1));
    assert_int_equal(found(&guilds, "WOLVES"), TW_COUNT(pairs) + 1);
    tw_guilds_clear(&guilds);
}

TEST(test_guilds_names_that_would_mislead_are_refused) {
    static const char right_to_left[] = {'a', '\xe2', '\x80', '\xae', 'b', 0};
    static const char *const names[] = {"",        " ",       " a",         "a ",     "a  b",
                                        "a\nb",    "\xff",    "a\u2028b",   "\u3164", "\u200d",
                                        "a\u200b", "a\u3000", right_to_left};
    tw_guilds guilds = {0};
    tw_guild_id guild;
    for (size_t i = 0; i < TW_COUNT(names); i++) {
        assert_fails(tw_guilds_found(&guilds, names[i], &guild, &err), TW_ERR_ARGUMENT, "name");
        assert_fails(tw_guilds_find(&guilds, names[i], &guild, &err), TW_ERR_NOT_FOUND, "no guild");
    }
    char longest[TW_GUILD_MAX_NAME_BYTES + 2] = "";
    memset(longest, 'a', TW_GUILD_MAX_NAME_BYTES + 1);
    assert_fails(tw_guilds_found(&guilds, longest, &guild, &err), TW_ERR_ARGUMENT, "64 bytes");
    assert_int_equal(tw_guilds_revision(&guilds), 0);
    found(&guilds, longest + 1);
    tw_guilds_clear(&guilds);
}

TEST(test_guilds_relations_agree_with_a_table) {
    enum { COUNT = 12, UNSET = 3 };
    tw_guilds guilds = {0};
    tw_guild_id ids[COUNT];
    uint32_t table[COUNT][COUNT];
    for (uint32_t i = 0; i < COUNT; i++) ids[i] = found_numbered(&guilds, i);
    for (uint32_t i = 0; i < COUNT * COUNT; i++) table[i / COUNT][i % COUNT] = UNSET;
    tw_random random = {1};
    for (int round = 0; round < 2000; round++) {
        uint32_t a = tw_random_below(&random, COUNT), b = tw_random_below(&random, COUNT);
        uint32_t relation = tw_random_below(&random, 4);
        uint64_t before = tw_guilds_revision(&guilds);
        bool changes = a == b || table[a][b] != relation;
        if (a == b) {
            tw_guilds_disband(&guilds, ids[a]);
            ids[a] = found_numbered(&guilds, a);
            for (int i = 0; i < COUNT; i++) table[a][i] = table[i][a] = UNSET;
        } else {
            if (relation == UNSET)
                tw_guilds_untie(&guilds, ids[a], ids[b]);
            else
                assert_ok(tw_guilds_tie(&guilds, ids[a], ids[b], (tw_relation)relation, &err));
            table[a][b] = table[b][a] = relation;
        }
        assert_int_equal(tw_guilds_revision(&guilds) > before, changes);
        assert_int_equal(tw_guilds_get(&guilds, ids[b])->revision > before, changes);
        tw_relation strangers = (tw_relation)(round % 3);
        for (uint32_t i = 0; i < COUNT * COUNT; i++) {
            uint32_t x = i / COUNT, y = i % COUNT;
            uint32_t expected = table[x][y] == UNSET ? strangers : table[x][y];
            require(tw_guilds_relation(&guilds, ids[x], ids[y], strangers) ==
                        (x == y ? TW_ALLY : expected),
                    "round %d", round);
        }
    }
    tw_guilds_clear(&guilds);
}

TEST(test_guilds_and_their_ties_are_limited) {
    tw_guilds guilds = {0};
    tw_guild_id last = 0;
    for (uint32_t i = 0; i < TW_GUILDS_MAX_COUNT; i++) last = found_numbered(&guilds, i);
    assert_fails(tw_guilds_found(&guilds, "more", &last, &err), TW_ERR_LIMIT, "16384 guilds");
    for (tw_guild_id other = 1; other <= TW_GUILD_MAX_TIES; other++)
        assert_ok(tw_guilds_tie(&guilds, last, other, TW_ALLY, &err));
    assert_fails(tw_guilds_tie(&guilds, last - 1, last, TW_ALLY, &err), TW_ERR_LIMIT, "1024");
    assert_int_equal(tw_guilds_get(&guilds, last - 1)->ties.count, 0);
    assert_ok(tw_guilds_tie(&guilds, 1, last, TW_ENEMY, &err));
    assert_fails(tw_guilds_tie(&guilds, 1, 1, TW_ENEMY, &err), TW_ERR_ARGUMENT, "own ally");
    tw_guilds_clear(&guilds);
}

TEST(test_guilds_entities_stand_by_owner_guild_and_map) {
    tw_guilds guilds = {0};
    tw_guild_id red = found(&guilds, "red"), blue = found(&guilds, "blue");
    tw_guild_id green = found(&guilds, "green");
    assert_ok(tw_guilds_tie(&guilds, red, blue, TW_ALLY, &err));
    const tw_entity entities[] = {{.owner = 0},    {.owner = 1},
                                  {.owner = 2},    {.owner = 3, .guild = red},
                                  {.guild = red},  {.owner = 4, .guild = blue},
                                  {.guild = green}};
    static const char *const expected[] = {"AEEEEEE", "EAsssss", "EsAssss", "EssAAAs",
                                           "EssAAAs", "EssAAAs", "EsssssA"};
    for (tw_relation strangers = TW_NEUTRAL; strangers <= TW_ENEMY; strangers++) {
        tw_world world = {.guilds = &guilds, .strangers = strangers};
        for (size_t a = 0; a < TW_COUNT(entities); a++) {
            for (size_t b = 0; b < TW_COUNT(entities); b++) {
                char got = "NAE"[tw_relation_between(&world, &entities[a], &entities[b])];
                require(got == (expected[a][b] == 's' ? "NAE"[strangers] : expected[a][b]),
                        "%zu to %zu is %c", a, b, got);
            }
        }
    }
    tw_guilds_clear(&guilds);
}

RUN_TESTS(cmocka_unit_test(test_guilds_names_are_one_in_any_case_or_form),
          cmocka_unit_test(test_guilds_names_that_would_mislead_are_refused),
          cmocka_unit_test(test_guilds_relations_agree_with_a_table),
          cmocka_unit_test(test_guilds_and_their_ties_are_limited),
          cmocka_unit_test(test_guilds_entities_stand_by_owner_guild_and_map))
