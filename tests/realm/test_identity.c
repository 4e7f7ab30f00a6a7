/* Accounts, bans and ranges. */
#include "base/random.h"
#include "realm/accounts.h"
#include "realm/bans.h"
#include "support/test.h"

TEST(test_ranges_have_one_spelling) {
    static const char *const cases[][2] = {{"192.0.2.77/26", "192.0.2.64/26"},
                                           {"::ffff:192.0.2.1", "192.0.2.1"},
                                           {"192.0.2.1/32", "192.0.2.1"},
                                           {"1.2.3.4/0", "0.0.0.0/0"},
                                           {"2001:DB8:0::ff/33", "2001:db8::/33"},
                                           {"1.2.3.4/33"},
                                           {"::/129"},
                                           {"1.2.3"},
                                           {"::/"},
                                           {"::/-1"},
                                           {"localhost"},
                                           {""}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_range range;
        if (!cases[i][1]) {
            assert_fails(tw_range_parse(cases[i][0], &range, &err), TW_ERR_ARGUMENT, "is not an");
            continue;
        }
        assert_ok(tw_range_parse(cases[i][0], &range, &err));
        char text[TW_RANGE_TEXT_BYTES];
        tw_range_format(range, text);
        assert_string_equal(text, cases[i][1]);
    }
}

TEST(test_bans_match_as_a_search_of_all_would_even_after_a_restore) {
    tw_random random = {1};
    tw_bans bans = {0}, restored = {0};
    struct {
        uint32_t address, bits;
        int64_t until_ms;
    } made[40];
    for (uint32_t i = 0; i < TW_COUNT(made); i++) {
        made[i].address = i << 8 | tw_random_below(&random, 256);
        made[i].bits = 24 + tw_random_below(&random, 9);
        made[i].until_ms = tw_random_below(&random, 3) * 100;
        tw_host host = tw_host_of_ipv4(&(uint32_t){__builtin_bswap32(made[i].address)});
        tw_ban ban = {.range = tw_host_range(host, 96 + made[i].bits), "", made[i].until_ms};
        assert_ok(tw_bans_add(&bans, &ban, &err));
    }
    assert_ok(tw_bans_add(&bans, &(tw_ban){.reason = ""}, &err)); /* All of IPv6, and no more. */
    tw_buffer bytes = {0};
    tw_archive writer = tw_archive_writer(&bytes);
    tw_bans_archive(&writer, 1, &bans);
    tw_archive reader = tw_archive_reader(tw_buffer_bytes(&bytes));
    tw_bans_archive(&reader, 1, &restored);
    assert_null(reader.problem);
    tw_bans_expire(&restored, 150);

    for (uint32_t address = 0; address < 41 << 8; address++) {
        bool banned = false;
        for (size_t i = 0; i < TW_COUNT(made); i++)
            banned |=
                (address ^ made[i].address) >> (32 - made[i].bits) == 0 && made[i].until_ms != 100;
        tw_host host = tw_host_of_ipv4(&(uint32_t){__builtin_bswap32(address)});
        assert_int_equal(tw_bans_match(&bans, "ada", host, 150) != NULL, banned);
        assert_int_equal(tw_bans_match(&restored, NULL, host, 0) != NULL, banned);
    }
    assert_non_null(tw_bans_match(&restored, NULL, (tw_host){{0x20, 1}}, 0));
    tw_vec_clear(&bytes);
    tw_bans_clear(&bans);
    tw_bans_clear(&restored);
}

TEST(test_accounts_forget_old_stubs_but_never_take_them_again) {
    tw_accounts all = {0};
    tw_account *ada = tw_accounts_add(&all, 1, "ada");
    for (uint64_t i = 0; i < TW_ACCOUNT_MAX_STUBS; i++)
        assert_ok(tw_accounts_spend(&all, ada, (tw_stub){i, 100}, 0, &err));
    assert_fails(tw_accounts_spend(&all, ada, (tw_stub){7, 100}, 0, &err), TW_ERR_BLOCKED, "used");
    assert_fails(tw_accounts_spend(&all, ada, (tw_stub){9999, 200}, 99, &err), TW_ERR_LIMIT,
                 "1024");
    assert_ok(tw_accounts_spend(&all, ada, (tw_stub){9999, 200}, 100, &err));
    assert_int_equal(ada->stubs.count, 1);
    /* The clock has been put back. */
    assert_fails(tw_accounts_spend(&all, ada, (tw_stub){7, 100}, 0, &err), TW_ERR_BLOCKED, "used");
    tw_accounts_clear(&all);
}

RUN_TESTS(cmocka_unit_test(test_ranges_have_one_spelling),
          cmocka_unit_test(test_bans_match_as_a_search_of_all_would_even_after_a_restore),
          cmocka_unit_test(test_accounts_forget_old_stubs_but_never_take_them_again))
