/* How the installed interface follows a cluster, against servers that are played by the test. */
#include "base/random.h"
#include "base/text.h"
#include "c/facade.h"
#include "support/test.h"
#include "wire.h"

#define REASON(name) TILEWARD__REASON__REASON_##name
#define SECOND UINT64_C(1000000)

enum { NODES = 3, GRACE_S = 20, WAITED_MS = 70, FRAME_US = 50 * 1000 };

static Tileward__Node nodes[NODES] = {
    {PROTOBUF_C_MESSAGE_INIT(&tileward__node__descriptor), "a:1", "wss://a"},
    {PROTOBUF_C_MESSAGE_INIT(&tileward__node__descriptor), "b:1", "wss://b"},
    {PROTOBUF_C_MESSAGE_INIT(&tileward__node__descriptor), "c:1", "ws://c"}};

typedef struct {
    tileward_client *client;
    uint64_t now_us, waited_us;
    char shown[64]; /* In the last Hello. */
    size_t cached;
} trip;

static bool take_hello(void *context, tw_bytes bytes) {
    trip *self = context;
    Tileward__ClientMessage *message =
        tileward__client_message__unpack(NULL, bytes.size, bytes.data);
    require(message && message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_HELLO, "no Hello");
    const Tileward__Hello *hello = message->hello;
    tw_text_format(self->shown, sizeof self->shown, "%s/%s/%s", hello->name, hello->ticket,
                   hello->resume_key);
    self->cached = hello->n_cached_terrain;
    tileward__client_message__free_unpacked(message, NULL);
    return true;
}

static void read_hello(trip *self) {
    size_t size;
    const void *output = tileward_output(self->client, &size);
    tw_splitter_feed(&(tw_splitter){0}, (tw_bytes){output, size}, size, take_hello, self);
    tileward_sent(self->client, size);
}

static trip set_out(const char *first, const char *second) {
    tileward_config config = {.name = "Ada",
                              .addresses = (const char *[]){first, second, NULL},
                              .websocket = first && strstr(first, "://")};
    trip self = {.client = tileward_create(&config, 0)};
    read_hello(&self);
    return self;
}

static bool tell(trip *self, Tileward__ServerMessage message) {
    tw_buffer bytes = {0};
    message.base.descriptor = &tileward__server_message__descriptor;
    tw_wire_add_message(&bytes, &message.base);
    bool open = tileward_receive(self->client, bytes.items, bytes.count, self->now_us);
    tw_vec_clear(&bytes);
    return open;
}

static void welcome(trip *self, const char *key, size_t node_count) {
    Tileward__Welcome body = TILEWARD__WELCOME__INIT;
    body.tick_rate = 20;
    body.silence_ms = 2000;
    body.grace_ms = GRACE_S * 1000;
    body.resume_key = (char *)key;
    body.n_nodes = node_count;
    body.nodes = (Tileward__Node *[]){&nodes[0], &nodes[1], &nodes[2]};
    assert_true(tell(self, (Tileward__ServerMessage){.welcome = &body}));
}

static void let_in(trip *self, const char *key, size_t node_count) {
    Tileward__Reset reset = TILEWARD__RESET__INIT;
    welcome(self, key, node_count);
    assert_true(tell(self, (Tileward__ServerMessage){.reset = &reset}));
    assert_true(tileward_get_status(self->client, self->now_us).joined);
}

/* False if the client gives up. */
static bool reconnect(trip *self) {
    if (!tileward_resume(self->client, self->now_us, &self->waited_us)) return false;
    self->now_us += self->waited_us;
    read_hello(self);
    return true;
}

static bool dismiss(trip *self, Tileward__Reason reason, Tileward__Redirect *redirect) {
    Tileward__Goodbye goodbye = TILEWARD__GOODBYE__INIT;
    goodbye.reason = reason;
    goodbye.redirect = redirect;
    assert_false(tell(self, (Tileward__ServerMessage){.goodbye = &goodbye}));
    return reconnect(self);
}

static bool redirect(trip *self, size_t node, const char *pass) {
    Tileward__Redirect body = TILEWARD__REDIRECT__INIT;
    body.node = &nodes[node];
    body.ticket = (char *)pass;
    body.waited_ms = WAITED_MS;
    return dismiss(self, REASON(REDIRECTED), &body);
}

/* Returns how long the client put up with it. */
static uint64_t keep_silent(trip *self) {
    uint64_t from_us = self->now_us;
    while (tileward_update(self->client, self->now_us += FRAME_US))
        require(self->now_us < from_us + 60 * SECOND, "silence went unnoticed");
    assert_non_null(strstr(tileward_error(self->client), "silent"));
    return self->now_us - from_us;
}

static void assert_at(const trip *self, const char *address, const char *shown) {
    assert_string_equal(tileward_address(self->client), address);
    assert_string_equal(self->shown, shown);
}

TEST(a_redirect_is_followed_at_once_with_its_ticket_and_the_terrain) {
    trip self = set_out("a:1", NULL);
    let_in(&self, "key", NODES);
    Tileward__Terrain terrain = TILEWARD__TERRAIN__INIT;
    tell(&self,
         (Tileward__ServerMessage){.n_terrains = 1, .terrains = (Tileward__Terrain *[]){&terrain}});
    assert_true(redirect(&self, 1, "pass"));
    assert_at(&self, "b:1", "/pass/");
    assert_true(self.waited_us == 0 && self.cached == 1);
    assert_false(tileward_get_status(self.client, self.now_us).joined);

    /* Once the ticket is refused, the key is all that is left. */
    assert_true(dismiss(&self, REASON(UNAUTHORIZED), NULL));
    assert_at(&self, "b:1", "//key");
    assert_false(dismiss(&self, REASON(UNAUTHORIZED), NULL));
    tileward_destroy(self.client);
}

TEST(a_handoff_is_timed_from_the_portal_and_a_failover_from_the_last_frame) {
    trip self = set_out("a:1", NULL);
    const tw_tether_tally *tally = &tw_client_tether(self.client->inner)->tally;
    redirect(&self, 1, "pass");
    let_in(&self, "key", NODES);
    self.now_us += SECOND;
    redirect(&self, 2, "pass");
    self.now_us += FRAME_US;
    let_in(&self, "key", NODES);
    tw_tether_tally expected = {
        .redirects = 2, .handoffs = 1, .gap_us = WAITED_MS * 1000 + FRAME_US};
    assert_memory_equal(tally, &expected, sizeof expected);

    expected.gap_us = keep_silent(&self);
    reconnect(&self);
    redirect(&self, 1, "pass");
    let_in(&self, "key", NODES);
    expected.redirects++;
    expected.resumes = expected.failovers = 1;
    assert_memory_equal(tally, &expected, sizeof expected);
    tileward_destroy(self.client);
}

TEST(a_key_counts_only_if_its_login_may_have_been_made) {
    trip self = set_out(NULL, NULL);
    welcome(&self, "void", 0);
    assert_true(dismiss(&self, REASON(UNAVAILABLE), NULL));
    assert_at(&self, "", "Ada//");
    welcome(&self, "perhaps", 0);
    assert_true(reconnect(&self));
    assert_at(&self, "", "//perhaps");
    assert_true(dismiss(&self, REASON(UNAUTHORIZED), NULL));
    assert_at(&self, "", "Ada//");
    tileward_destroy(self.client);
}

TEST(each_given_address_is_tried_once) {
    trip self = set_out("a:1", "b:1");
    assert_true(reconnect(&self));
    assert_at(&self, "b:1", "Ada//");
    assert_false(reconnect(&self));
    tileward_destroy(self.client);
}

TEST(a_loop_of_redirects_slows_down_and_ends) {
    trip self = set_out("a:1", NULL);
    let_in(&self, "key", NODES);
    size_t hops = 0;
    while (redirect(&self, hops % 2, "pass")) require(++hops < 120, "it does not slow down");
    assert_in_range(self.now_us, (GRACE_S + 29) * SECOND, (GRACE_S + 30) * SECOND);
    tileward_destroy(self.client);
}

TEST(only_what_will_pass_is_waited_out) {
    for (size_t i = 0; i < (size_t)2 * REASON(REDIRECTED); i++) {
        Tileward__Reason reason = (Tileward__Reason)(i / 2);
        bool clustered = i % 2;
        trip self = set_out("a:1", NULL);
        let_in(&self, "key", clustered ? NODES : 0);
        bool passes = reason == REASON(TIMEOUT) || reason == REASON(TOO_SLOW) ||
                      (reason == REASON(SHUTDOWN) && clustered);
        require(dismiss(&self, reason, NULL) == passes, "wrong for reason %d", reason);
        tileward_destroy(self.client);
    }
}

TEST(papers_that_went_over_tls_do_not_go_without_it) {
    trip self = set_out("wss://a", NULL);
    let_in(&self, "key", NODES);
    for (int i = 0; i < 2 * NODES; i++) {
        assert_true(reconnect(&self));
        assert_string_not_equal(tileward_address(self.client), "ws://c");
    }
    assert_true(redirect(&self, 1, "pass"));
    assert_at(&self, "wss://b", "/pass/");
    assert_false(redirect(&self, 2, "pass"));
    assert_string_equal(tileward_error(self.client),
                        "redirected to a node that has no wss:// address");
    tileward_destroy(self.client);
}

TEST(silence_is_borne_longer_with_nowhere_else_to_go_and_a_stall_is_not_silence) {
    for (size_t node_count = 0; node_count <= NODES; node_count += NODES) {
        trip self = set_out("a:1", NULL);
        let_in(&self, "key", node_count);
        assert_true(tileward_update(self.client, self.now_us += 100 * SECOND));
        assert_int_equal(keep_silent(&self), (node_count ? 3 : 15) * SECOND + FRAME_US);
        tileward_destroy(self.client);
    }
}

TEST(a_hello_that_was_given_up_on_does_not_put_the_client_out) {
    trip self = set_out("a:1", NULL);
    let_in(&self, "key", NODES);
    assert_true(reconnect(&self));
    keep_silent(&self);
    assert_true(reconnect(&self));
    let_in(&self, "key", NODES);
    assert_true(dismiss(&self, REASON(REPLACED), NULL));
    let_in(&self, "key", NODES);
    self.now_us += 60 * SECOND;
    assert_false(dismiss(&self, REASON(REPLACED), NULL));
    tileward_destroy(self.client);
}

/* Node a is lost. Others send clients to it until its lease is over, and then b opens its map. */
static uint64_t fail_over(uint64_t seed, bool frozen, uint64_t lease_us, uint64_t opens_us) {
    char key[32];
    tw_text_format(key, sizeof key, "key-%u", (unsigned)seed);
    trip self = set_out("a:1", NULL);
    let_in(&self, key, NODES);
    for (bool hopes = true;; self.now_us += FRAME_US) {
        require(hopes, "it gave up, with seed %u", (unsigned)seed);
        char node = *tileward_address(self.client);
        if (node == 'b' && self.now_us >= opens_us) break;
        if (node == 'a') {
            if (frozen) keep_silent(&self);
            hopes = reconnect(&self);
            continue;
        }
        welcome(&self, key, NODES);
        hopes = self.now_us < lease_us   ? redirect(&self, 0, "pass")
                : self.now_us < opens_us ? dismiss(&self, REASON(UNAVAILABLE), NULL)
                                         : redirect(&self, 1, "pass");
    }
    tileward_destroy(self.client);
    return self.now_us;
}

TEST(a_client_is_back_soon_after_its_map_and_not_in_step_with_others) {
    uint64_t first_us = UINT64_MAX, last_us = 0;
    for (uint64_t seed = 1; seed <= 200; seed++) {
        tw_random random = {seed};
        uint64_t lease_us = SECOND + tw_random_below(&random, 9 * SECOND);
        uint64_t opens_us = lease_us + tw_random_below(&random, 2 * SECOND);
        require(fail_over(seed, false, lease_us, opens_us) < opens_us + 5 * SECOND / 2 &&
                    fail_over(seed, true, lease_us, opens_us) < opens_us + 11 * SECOND / 2,
                "it was slow, with seed %u", (unsigned)seed);
        uint64_t back_us = fail_over(seed, false, 6 * SECOND, 6 * SECOND);
        first_us = TW_MIN(first_us, back_us);
        last_us = TW_MAX(last_us, back_us);
    }
    assert_in_range(last_us, first_us + SECOND / 2, 15 * SECOND / 2);
}

RUN_TESTS(
    cmocka_unit_test(a_redirect_is_followed_at_once_with_its_ticket_and_the_terrain),
    cmocka_unit_test(a_handoff_is_timed_from_the_portal_and_a_failover_from_the_last_frame),
    cmocka_unit_test(a_key_counts_only_if_its_login_may_have_been_made),
    cmocka_unit_test(each_given_address_is_tried_once),
    cmocka_unit_test(a_loop_of_redirects_slows_down_and_ends),
    cmocka_unit_test(only_what_will_pass_is_waited_out),
    cmocka_unit_test(papers_that_went_over_tls_do_not_go_without_it),
    cmocka_unit_test(silence_is_borne_longer_with_nowhere_else_to_go_and_a_stall_is_not_silence),
    cmocka_unit_test(a_hello_that_was_given_up_on_does_not_put_the_client_out),
    cmocka_unit_test(a_client_is_back_soon_after_its_map_and_not_in_step_with_others))
