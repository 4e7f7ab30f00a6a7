/* Realms that change guilds, accounts and bans at once, and hear of one another's changes late. */
#include "base/random.h"
#include "cluster/echoes.h"
#include "realm/chat.h"
#include "realm/membership.h"
#include "support/test.h"

#include <inttypes.h>

enum { NODES = 3, ACCOUNTS = 4, STEPS = 150, SEEDS = 300 };

static const char *const NAMES[] = {"Wolves", "WOLVES", "Ravens", "Bears"};
static const char *const KEYS[ACCOUNTS] = {"ada", "bob", "cy", "di"};

typedef struct {
    tw_realm realm;
    tw_echoes echoes;
    size_t heard;
} node;

typedef struct {
    tw_fact fact; /* It owns its value. */
    const node *sender;
} item;

typedef struct {
    node nodes[NODES];
    TW_VEC(item) feed;
    tw_random random;
    size_t ignored;
} cluster;

static void init_realm(tw_realm *realm) {
    *realm = (tw_realm){.roster.shared = true, .changes.is_kept = true, .time_ms = 1000};
}

static void add_to_feed(cluster *all, const node *sender, const tw_news_row *row) {
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&row->facts));
    TW_ARCHIVE_WHILE (part, &archive, 1, true) {
        tw_fact fact = {0};
        tw_fact_archive(part, &fact);
        if (fact.value.data)
            fact.value.data =
                memcpy(tw_alloc(fact.value.size + 1, 1), fact.value.data, fact.value.size);
        tw_vec_push(&all->feed, (item){fact, sender});
    }
    assert_null(archive.problem);
}

static void commit(cluster *all, node *it) {
    tw_news_entry entry = tw_echoes_send(&it->echoes, &it->realm);
    TW_EACH (row, &entry.news.rows) add_to_feed(all, it, row);
    tw_news_clear(&entry.news);
    tw_commit_destroy(entry.records);
}

static void hear(cluster *all, node *it, size_t most) {
    for (; most && it->heard < all->feed.count; most--) {
        const item *next = &all->feed.items[it->heard++];
        if (tw_echoes_hear(&it->echoes, &it->realm, &next->fact, next->sender == it))
            assert_ok(tw_facts_learn(&it->realm, &next->fact, &err));
        else
            all->ignored += next->sender != it;
    }
}

static tw_guild_id any_guild(const tw_realm *realm, tw_random *random) {
    uint32_t count = (uint32_t)realm->guilds.in_order.count;
    return count ? realm->guilds.in_order.items[tw_random_below(random, count)]->id : 0;
}

static void change(tw_realm *realm, tw_random *random) {
    tw_guild_id guild = any_guild(realm, random), other = any_guild(realm, random);
    tw_player_id id = 1 + tw_random_below(random, ACCOUNTS);
    tw_account *account = tw_accounts_get(&realm->accounts, id);
    if (!account) account = tw_accounts_add(&realm->accounts, id, KEYS[id - 1]);
    const char *name = NAMES[tw_random_below(random, TW_COUNT(NAMES))];
    tw_relation relation = tw_random_below(random, 3);
    tw_ban ban = {.account = account->key, .reason = (char *)name};
    tw_ban *old_ban = tw_bans_find(&realm->bans, &ban);
    tw_error refused;
    switch (tw_random_below(random, 10)) {
    case 0:
    case 1: tw_membership_found(realm, name, &guild, &refused); break;
    case 2:
        if (guild) tw_membership_disband(realm, guild);
        break;
    case 3:
        if (guild) tw_membership_relate(realm, guild, other, relation ? &relation : NULL, &refused);
        break;
    case 4:
    case 5: tw_membership_set(realm, id, relation ? guild : 0); break;
    case 6: tw_chat_mute(realm, id, relation); break;
    case 7: assert_ok(tw_bans_add(&realm->bans, &ban, &err)); break;
    case 8:
        if (old_ban) tw_bans_lift(&realm->bans, old_ban);
        break;
    default:
        free(account->name);
        account->name = tw_strdup(name);
        tw_accounts_touch(&realm->accounts, account);
    }
}

/* The caller frees it. */
static char *describe(const tw_realm *realm) {
    json_t *all = json_array();
    TW_EACH (guild, &realm->guilds.in_order) {
        json_array_append_new(all, json_pack("[s, i]", (*guild)->name, (*guild)->id));
        TW_EACH (tie, &(*guild)->ties)
            json_array_append_new(all, json_pack("[i, i]", tie->other, tie->relation));
    }
    for (tw_player_id id = 1; id <= ACCOUNTS; id++) {
        const tw_account *account = tw_accounts_get(&realm->accounts, id);
        if (!account) continue;
        const tw_ban *ban = tw_bans_find(&realm->bans, &(tw_ban){.account = account->key});
        json_array_append_new(
            all, json_pack("[s, s, i, I, s?]", account->key, account->name, account->guild,
                           (json_int_t)TW_MAX(account->muted_until_ms, realm->time_ms),
                           ban ? ban->reason : NULL));
    }
    char *text = json_dumps(all, JSON_COMPACT);
    json_decref(all);
    return text;
}

/* As a node that joins does, from the last record of each kind and key. */
static void learn_records(const cluster *all, tw_realm *realm) {
    for (tw_fact_kind kind = 0; kind < TW_FACT_POST; kind++) {
        tw_table records = {0};
        TW_EACH (each, &all->feed)
            if (each->fact.kind == kind) tw_table_put(&records, each->fact.key, &each->fact);
        const tw_fact *fact;
        for (size_t at = 0; (fact = tw_table_next(&records, &at));)
            if (fact->value.data) assert_ok(tw_facts_learn(realm, fact, &err));
        tw_table_clear(&records);
    }
}

static void clear(cluster *all) {
    for (node *it = all->nodes; it < all->nodes + NODES; it++) {
        tw_echoes_clear(&it->echoes);
        tw_realm_clear(&it->realm);
    }
    TW_EACH (each, &all->feed) free((void *)each->fact.value.data);
    tw_vec_clear(&all->feed);
}

static size_t play(uint64_t seed) {
    cluster all = {.random = {seed}};
    for (node *it = all.nodes; it < all.nodes + NODES; it++) init_realm(&it->realm);
    for (int step = 0; step < STEPS; step++) {
        node *it = &all.nodes[tw_random_below(&all.random, NODES)];
        uint32_t choice = tw_random_below(&all.random, 8);
        if (choice == 0) commit(&all, it);
        if (choice == 1) hear(&all, it, tw_random_below(&all.random, 30));
        if (choice > 1) change(&it->realm, &all.random);
    }
    for (node *it = all.nodes; it < all.nodes + NODES; it++) commit(&all, it);
    tw_realm newcomer;
    init_realm(&newcomer);
    learn_records(&all, &newcomer);
    char *expected = describe(&newcomer);
    size_t length = all.feed.count;
    for (node *it = all.nodes; it < all.nodes + NODES; it++) {
        hear(&all, it, SIZE_MAX);
        commit(&all, it);
        require(all.feed.count == length, "seed %" PRIu64 ": hearing made news", seed);
        char *got = describe(&it->realm);
        require(strcmp(got, expected) == 0, "seed %" PRIu64 ":\n%s\n%s", seed, got, expected);
        free(got);
    }
    free(expected);
    tw_realm_clear(&newcomer);
    clear(&all);
    return all.ignored;
}

TEST(test_nodes_and_their_records_end_alike_however_changes_race) {
    size_t races = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) races += play(seed);
    assert_true(races > SEEDS);
}

TEST(test_a_ban_that_runs_out_does_not_lift_its_renewal_on_another_node) {
    cluster all = {0};
    node *a = &all.nodes[0], *b = &all.nodes[1];
    init_realm(&a->realm);
    init_realm(&b->realm);
    tw_ban ban = {.account = "eve", .reason = "", .until_ms = 2000};
    assert_ok(tw_bans_add(&a->realm.bans, &ban, &err));
    commit(&all, a);
    ban.until_ms = 0;
    assert_ok(tw_bans_add(&b->realm.bans, &ban, &err));
    commit(&all, b);
    tw_bans_expire(&a->realm.bans, 3000);
    assert_null(tw_bans_find(&a->realm.bans, &ban));
    commit(&all, a);
    for (node *it = a; it <= b; it++) {
        hear(&all, it, SIZE_MAX);
        assert_non_null(tw_bans_match(&it->realm.bans, "eve", (tw_host){0}, 4000));
    }
    clear(&all);
}

TEST(test_one_of_two_guilds_with_one_name_is_retired_everywhere) {
    cluster all = {0};
    tw_guild_id first = TW_GUILD_FIRST_DERIVED_ID;
    for (tw_guild_id i = 0; i < NODES; i++) {
        tw_realm *realm = &all.nodes[i].realm;
        init_realm(realm);
        assert_ok(tw_guilds_put(&realm->guilds, first + (i + 1) % NODES, "Wolves", 0, &err));
        tw_changes_note(&realm->changes, TW_FACT_GUILD, first + (i + 1) % NODES, 0);
        commit(&all, &all.nodes[i]);
    }
    for (node *it = all.nodes; it < all.nodes + NODES; it++) {
        hear(&all, it, SIZE_MAX);
        commit(&all, it);
        assert_int_equal(it->realm.guilds.in_order.count, 1);
        assert_non_null(tw_guilds_get(&it->realm.guilds, first));
    }
    clear(&all);
}

TEST(test_a_name_never_has_the_same_derived_id_twice) {
    tw_realm realm;
    init_realm(&realm);
    for (size_t count = 0; count < 3000; count++) {
        tw_guild_id guild;
        assert_ok(tw_membership_found(&realm, "Red", &guild, &err));
        assert_in_range(guild, TW_GUILD_FIRST_DERIVED_ID, INT32_MAX);
        tw_membership_disband(&realm, guild);
        assert_int_equal(realm.guilds.retired.count, count + 1);
    }
    assert_int_equal(realm.guilds.last_id, 0);
    tw_realm_clear(&realm);
}

RUN_TESTS(cmocka_unit_test(test_nodes_and_their_records_end_alike_however_changes_race),
          cmocka_unit_test(test_a_ban_that_runs_out_does_not_lift_its_renewal_on_another_node),
          cmocka_unit_test(test_one_of_two_guilds_with_one_name_is_retired_everywhere),
          cmocka_unit_test(test_a_name_never_has_the_same_derived_id_twice))
