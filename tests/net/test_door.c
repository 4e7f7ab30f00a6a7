/* What cannot be tried over loopback: other addresses. */
#include "base/random.h"
#include "net/connection.h"
#include "support/test.h"

#define SECRET "0123456789abcdef0123456789abcdef"

static tw_peer from(const char *address) {
    tw_range range;
    assert_ok(tw_range_parse(address, &range, &err));
    return (tw_peer){range.first};
}

static tw_door *make_door(enum tw_guest_policy guests) {
    tw_door *door;
    assert_ok(
        tw_door_create(&(tw_door_config){guests, "tileward", 3600, 1000, 2, 10}, &door, &err));
    return door;
}

/* Gives the resume key, if `key` is not NULL. */
static bool lets_in(tw_door *door, Tileward__Hello hello, tw_peer peer, char **key) {
    tw_login login;
    Tileward__Welcome welcome = TILEWARD__WELCOME__INIT;
    tw_error err;
    if (tw_door_identify(door, &hello, peer, (tw_seat){3, 4}, &login, &welcome, &err)) return false;
    assert_memory_equal(&login.host, &peer.host, sizeof peer.host);
    tw_login_clear(&login);
    if (key)
        *key = welcome.resume_key;
    else
        free(welcome.resume_key);
    return true;
}

TEST(test_door_guests_come_only_straight_from_loopback_but_resume_from_anywhere) {
    tw_door *door = make_door(TW_GUESTS_LOCAL), *open = make_door(TW_GUESTS_ALWAYS);
    Tileward__Hello hello = TILEWARD__HELLO__INIT;
    assert_true(lets_in(door, hello, from("::1"), NULL));
    assert_true(lets_in(door, hello, from("::ffff:127.0.0.9"), NULL));
    assert_false(lets_in(door, hello, from("192.0.2.1"), NULL));
    assert_false(lets_in(door, hello, (tw_peer){from("127.0.0.1").host, true}, NULL));
    assert_true(lets_in(open, hello, from("192.0.2.1"), NULL));
    char *key = NULL;
    assert_true(lets_in(door, hello, from("127.0.0.1"), &key));
    hello.resume_key = key;
    assert_true(lets_in(door, hello, from("192.0.2.1"), NULL));
    assert_false(lets_in(open, hello, from("127.0.0.1"), NULL));
    free(key);
    tw_door_destroy(door);
    tw_door_destroy(open);
}

TEST(test_door_limits_each_household_and_spares_loopback) {
    tw_door *door = make_door(TW_GUESTS_ALWAYS);
    for (int i = 0; i < 1000; i++) assert_null(tw_door_enter(door, from("127.0.0.1"), 0));
    assert_null(tw_door_enter(door, from("2001:db8::1"), 0));
    assert_null(tw_door_enter(door, from("2001:db8::f:0:0:2"), 0));
    assert_non_null(tw_door_enter(door, from("2001:db8::3"), 0));
    assert_null(tw_door_enter(door, from("2001:db8:0:1::1"), 0));
    tw_door_exit(door, from("2001:db8::1"));
    assert_null(tw_door_enter(door, from("2001:db8::3"), 0));

    int let_in = 0;
    for (uint64_t ms = 100000; ms <= 110000; ms++) {
        if (tw_door_enter(door, from("192.0.2.1"), ms)) continue;
        let_in++;
        tw_door_exit(door, from("192.0.2.1"));
    }
    assert_int_equal(let_in, 3 * 10 + 10 * 10); /* A burst, and then the rate. */
    tw_door_destroy(door);
}

TEST(test_door_no_change_to_a_ticket_makes_another) {
    static const char letters[] = "AQgw-_.=+/ eyJ9\xff";
    tw_keyring keyring = {.secrets = {{(const uint8_t *)SECRET, sizeof SECRET - 1}}, .count = 1};
    tw_ticket_terms terms = {"tileward", 0, 100000};
    char *text;
    tw_ticket original, ticket;
    assert_ok(tw_ticket_sign(&(tw_ticket){"ada", .expires_ms = 50000}, "tileward", &keyring, &text,
                             &err));
    assert_ok(tw_ticket_read(text, &keyring, &terms, &original, &err));
    uint32_t length = (uint32_t)strlen(text);
    tw_random random = {1};
    for (int round = 0; round < 5000; round++) {
        char *changed = tw_strdup(text);
        for (int i = 0; i <= round % 3; i++)
            changed[tw_random_below(&random, length)] =
                letters[tw_random_below(&random, sizeof letters)];
        tw_error err;
        if (tw_ticket_read(changed, &keyring, &terms, &ticket, &err) == TW_OK) {
            require(strncmp(changed, text, length - 1) == 0, "%s was taken", changed);
            assert_int_equal(ticket.digest, original.digest);
            json_decref(ticket.claims);
        }
        free(changed);
    }
    json_decref(original.claims);
    free(text);
}

TEST(test_door_a_cluster_shares_keys_and_passes_but_neither_stands_for_the_other) {
    tw_door *here = make_door(TW_GUESTS_LOCAL), *there = make_door(TW_GUESTS_LOCAL),
            *stranger = make_door(TW_GUESTS_LOCAL);
    tw_door_join_cluster(here, &(tw_pass_secret){{1}});
    tw_door_join_cluster(there, &(tw_pass_secret){{1}});
    tw_door_join_cluster(stranger, &(tw_pass_secret){{2}});
    Tileward__Hello hello = TILEWARD__HELLO__INIT, resuming = hello;
    char *key = NULL, *other_key = NULL;
    assert_true(lets_in(here, hello, from("::1"), &key));
    resuming.resume_key = key;
    assert_true(lets_in(there, hello, from("::1"), &other_key));
    assert_string_not_equal(resuming.resume_key, other_key); /* Though their seats are alike. */
    assert_true(lets_in(there, resuming, from("192.0.2.1"), NULL));
    assert_false(lets_in(stranger, resuming, from("::1"), NULL));
    free(key);

    char *pass = hello.ticket = tw_door_make_pass(here, &(tw_login){.resumes = 7}, false);
    assert_true(lets_in(there, hello, from("192.0.2.1"), NULL));
    assert_false(lets_in(stranger, hello, from("::1"), NULL));
    resuming.resume_key = strchr(pass, ':') + 1;
    assert_false(lets_in(there, resuming, from("::1"), NULL));
    char disguised[512];
    snprintf(hello.ticket = disguised, sizeof disguised, "pass:%s", other_key);
    assert_false(lets_in(there, hello, from("::1"), NULL));
    free(pass);
    free(other_key);

    hello.ticket = tw_door_make_pass(here, &(tw_login){0}, false);
    assert_true(lets_in(there, hello, from("::1"), NULL));
    assert_false(lets_in(there, hello, from("192.0.2.1"), NULL));
    free(hello.ticket);
    tw_door_destroy(here);
    tw_door_destroy(there);
    tw_door_destroy(stranger);
}

static tw_door *make_node(const char *secrets) {
    tw_door *door = make_door(TW_GUESTS_ALWAYS);
    tw_door_join_cluster(door, &(tw_pass_secret){{1}});
    tw_keyring keyring = {0};
    for (; *secrets; secrets++)
        keyring.secrets[keyring.count++] = (tw_bytes){(const uint8_t *)secrets, 1};
    tw_door_set_keyring(door, keyring);
    return door;
}

/* Each letter is one of a door's secrets for tickets. */
static bool passes(const char *from_secrets, const char *to_secrets, tw_login login) {
    tw_door *here = make_node(from_secrets), *there = make_node(to_secrets);
    Tileward__Hello hello = TILEWARD__HELLO__INIT;
    hello.ticket = tw_door_make_pass(here, &login, false);
    bool admitted = lets_in(there, hello, from("::1"), NULL);
    free(hello.ticket);
    tw_door_destroy(here);
    tw_door_destroy(there);
    return admitted;
}

TEST(test_door_passes_need_the_tickets_secret_and_follow_its_rotation) {
    const tw_login ada = {.account = "ada"};
    const char *const steps[] = {"o", "on", "no", "n"}; /* Nodes may be one step apart. */
    for (size_t i = 1; i < TW_COUNT(steps); i++) {
        assert_true(passes(steps[i - 1], steps[i], ada));
        assert_true(passes(steps[i], steps[i - 1], ada));
    }
    assert_false(passes("on", "n", ada));
    assert_false(passes("o", "n", ada));
    assert_false(passes("", "o", ada)); /* As from one who has only read the database. */
    assert_false(passes("", "", ada));
    assert_false(passes("", "", (tw_login){.role = TW_ROLE_ADMIN}));
    assert_true(passes("", "", (tw_login){0}));
}

TEST(test_door_a_pass_gives_back_its_login_until_it_expires) {
    const tw_pass_secret secret = {{7}};
    char *pass =
        tw_pass_make(&secret, &(tw_login){"Ada", "cave", "ada", "", TW_ROLE_ADMIN, {5, 6}}, 1000);
    tw_login login;
    assert_fails(tw_pass_read(&secret, 1, pass, 1000 + TW_PASS_LIFE_MS, &login, &err),
                 TW_ERR_BLOCKED, "expired");
    assert_ok(tw_pass_read(&secret, 1, pass, 999 + TW_PASS_LIFE_MS, &login, &err));
    assert_string_equal(login.map, "cave");
    assert_string_equal(login.guild, "");
    assert_int_equal(login.role, TW_ROLE_ADMIN);
    assert_int_equal(login.stub.digest, 5);
    tw_login_clear(&login);
    free(pass);
}

RUN_TESTS(
    cmocka_unit_test(test_door_a_cluster_shares_keys_and_passes_but_neither_stands_for_the_other),
    cmocka_unit_test(test_door_passes_need_the_tickets_secret_and_follow_its_rotation),
    cmocka_unit_test(test_door_a_pass_gives_back_its_login_until_it_expires),
    cmocka_unit_test(test_door_guests_come_only_straight_from_loopback_but_resume_from_anywhere),
    cmocka_unit_test(test_door_limits_each_household_and_spares_loopback),

    cmocka_unit_test(test_door_no_change_to_a_ticket_makes_another))
