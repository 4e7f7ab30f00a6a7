#include "base/random.h"
#include "base/text.h"
#include "cluster/balance.h"
#include "support/test.h"

enum { MAX_NODES = 6, MAX_MAPS = 20, SEEDS = 80 };

/* A cluster's rows, as numbers. Nodes count from 1, and a version of the files from 1. */
typedef struct {
    int node_count, map_count;
    struct {
        int version, restarts;
        bool draining;
    } nodes[MAX_NODES + 1];
    struct {
        int holder, heir, version, left_by;
        bool open;
    } maps[MAX_MAPS];
    int handovers;
} model;

static json_t *named(int number) {
    return json_sprintf("%d", number);
}

static int session_of(const model *it, int node) {
    return node ? node + MAX_NODES * it->nodes[node].restarts : 0;
}

static void read_model(const model *it, tw_directory *out) {
    json_t *nodes = json_array(), *offers = json_array(), *leases = json_array();
    for (int node = 1; node <= it->node_count; node++) {
        json_array_append_new(nodes, json_pack("{s:i, s:b}", "session", session_of(it, node),
                                               "draining", it->nodes[node].draining));
        json_t *offer = json_object();
        for (int map = 0; map < it->map_count; map++) {
            char name[16];
            tw_text_format(name, sizeof name, "%d", map);
            json_object_set_new(offer, name, named(it->nodes[node].version));
        }
        json_array_append_new(offers, offer);
    }
    for (int map = 0; map < it->map_count; map++)
        json_array_append_new(leases, json_pack("{s:o, s:i, s:i, s:b, s:o, s:i}", "map", named(map),
                                                "holder", session_of(it, it->maps[map].holder),
                                                "heir", session_of(it, it->maps[map].heir), "open",
                                                it->maps[map].open, "fingerprint",
                                                named(it->maps[map].version), "left_by",
                                                it->maps[map].left_by));
    tw_directory_init(
        out, json_pack("{s:o, s:o, s:o}", "nodes", nodes, "offers", offers, "leases", leases), 1);
}

/* Does one thing that some node would, and returns whether there was any. */
static bool act(model *it, tw_random *random) {
    tw_directory directory;
    read_model(it, &directory);
    tw_transfers moves = tw_balance_plan(&directory);
    int opening = -1;
    for (int map = 0; map < it->map_count; map++)
        if (it->maps[map].holder && !it->maps[map].open) opening = map;
    bool any = moves.count || opening >= 0;
    if (opening >= 0 && (!moves.count || tw_random_below(random, 2))) {
        it->maps[opening].open = true;
        it->maps[opening].version = it->nodes[it->maps[opening].holder].version;
    } else if (moves.count) {
        tw_transfer move = moves.items[tw_random_below(random, (uint32_t)moves.count)];
        size_t map = (size_t)(move.lease - directory.leases.items);
        it->handovers += move.lease->holder != NULL;
        it->maps[map].holder = move.lease->holder ? 0 : (int)(move.to - directory.nodes.items) + 1;
        it->maps[map].left_by = move.lease->holder ? (int)move.lease->leaver : 0;
        it->maps[map].open = false;
    }
    tw_vec_clear(&moves);
    tw_directory_clear(&directory);
    return any;
}

static void settle(model *it, tw_random *random) {
    it->handovers = 0;
    for (int steps = 0; act(it, random); steps++) assert_true(steps < 10 * MAX_MAPS);
}

static int share_of(const model *it, int node) {
    int share = 0;
    for (int map = 0; map < it->map_count; map++) share += it->maps[map].holder == node;
    return share;
}

static void assert_even(const model *it, int first, int last) {
    int total = 0, count = last - first + 1;
    for (int node = first; node <= last; node++) {
        assert_in_range(share_of(it, node), it->map_count / count,
                        (it->map_count + count - 1) / count);
        total += share_of(it, node);
    }
    assert_int_equal(total, it->map_count);
}

static model settled(tw_random *random) {
    model it = {2 + (int)tw_random_below(random, MAX_NODES - 2),
                1 + (int)tw_random_below(random, MAX_MAPS)};
    for (int node = 1; node <= MAX_NODES; node++) it.nodes[node].version = 1;
    for (int map = 0; map < MAX_MAPS; map++) it.maps[map].version = 1;
    settle(&it, random);
    return it;
}

TEST(test_balance_shares_evenly_with_the_fewest_handovers) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        tw_random random = {seed};
        model it = settled(&random);
        assert_even(&it, 1, it.node_count);
        assert_int_equal(it.handovers, 0);

        it.node_count++;
        settle(&it, &random);
        assert_even(&it, 1, it.node_count);
        assert_int_equal(it.handovers, it.map_count / it.node_count);

        int leaving = share_of(&it, 1);
        it.nodes[1].draining = true;
        settle(&it, &random);
        assert_even(&it, 2, it.node_count);
        assert_int_equal(it.handovers, leaving);
    }
}

TEST(test_balance_passes_over_a_node_that_differs_until_no_other_is_left) {
    for (uint64_t seed = 1; seed <= SEEDS / 8; seed++) {
        tw_random random = {seed};
        model it = settled(&random);
        int agreeing = it.node_count++;
        it.nodes[it.node_count].version = 2;
        for (int map = 0; map < it.map_count; map += 2) it.maps[map].holder = 0;
        settle(&it, &random);
        assert_even(&it, 1, agreeing);

        for (int node = 1; node <= agreeing; node++) it.nodes[node].draining = true;
        settle(&it, &random);
        assert_int_equal(share_of(&it, it.node_count), it.map_count);
    }
}

TEST(test_balance_keeps_all_other_nodes_in_use_through_a_rolling_upgrade) {
    for (uint64_t seed = 1; seed <= SEEDS / 2; seed++) {
        tw_random random = {seed};
        model it = settled(&random);
        int others = it.node_count - 1, most = (it.map_count + others - 1) / others;
        for (int node = 1; node <= it.node_count; node++) {
            it.nodes[node].draining = true;
            settle(&it, &random);
            for (int other = 1; other <= it.node_count; other++)
                assert_in_range(share_of(&it, other), 0, other == node ? 0 : most);
            it.nodes[node].draining = false;
            it.nodes[node].version = 2;
            it.nodes[node].restarts++;
            settle(&it, &random);
        }
        assert_even(&it, 1, it.node_count);
        for (int map = 0; map < it.map_count; map++) assert_int_equal(it.maps[map].version, 2);
    }
}

TEST(test_balance_leaves_a_pinned_map_where_it_was_put) {
    tw_random random = {1};
    model it = settled(&random);
    for (int map = 0; map < it.map_count; map++) it.maps[map].heir = 2;
    settle(&it, &random);
    assert_int_equal(share_of(&it, 2), it.map_count);
    it.nodes[2].draining = true;
    settle(&it, &random);
    assert_int_equal(share_of(&it, 2), 0);
}

RUN_TESTS(cmocka_unit_test(test_balance_shares_evenly_with_the_fewest_handovers),
          cmocka_unit_test(test_balance_passes_over_a_node_that_differs_until_no_other_is_left),
          cmocka_unit_test(test_balance_keeps_all_other_nodes_in_use_through_a_rolling_upgrade),
          cmocka_unit_test(test_balance_leaves_a_pinned_map_where_it_was_put))
