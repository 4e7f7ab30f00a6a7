#include "base/random.h"
#include "base/text.h"
#include "http/handshake.h"
#include "http/proxy.h"
#include "http/websocket.h"
#include "support/test.h"

#define BYTES(text) ((tw_bytes){(const uint8_t *)(text), sizeof(text) - 1})
#define SIGNATURE "\r\n\r\n\0\r\nQUIT\n"

static tw_range range_of(const char *text) {
    tw_range range;
    assert_ok(tw_range_parse(text, &range, &err));
    return range;
}

static void assert_host(tw_host host, const char *expected) {
    char text[TW_RANGE_TEXT_BYTES];
    tw_range_format((tw_range){host, TW_HOST_BITS}, text);
    assert_string_equal(text, expected);
}

static tw_peer proxy(void) {
    return (tw_peer){range_of("10.0.0.1").first, .forwarded = true, .is_proxy = true};
}

/* Reads it as if it came a byte at a time. */
static tw_http_head request_with(const char *headers) {
    char text[512];
    tw_text_format(text, sizeof text, "GET /a?b HTTP/1.1\r\n%s\r\n\r\n", headers);
    tw_http_head head = {0};
    tw_http_scan scan = {0};
    size_t size = 0;
    for (size_t length = 0; !size; length++)
        assert_ok(
            tw_http_head_read(&scan, (tw_bytes){(uint8_t *)text, length}, &head, &size, &err));
    assert_int_equal(size, strlen(text));
    assert_string_equal(head.path, "/a");
    return head;
}

TEST(test_proxy_headers_are_read_however_they_arrive) {
    const struct {
        tw_bytes header;
        const char *host;
    } cases[] = {
        {BYTES("PROXY TCP4 192.0.2.1 192.0.2.2 65535 443\r\n"), "192.0.2.1"},
        {BYTES("PROXY TCP6 2001:db8::1 ::1 1 2\r\n"), "2001:db8::1"},
        {BYTES("PROXY UNKNOWN\r\n"), "10.0.0.1"},
        {BYTES(SIGNATURE "\x21\x11\0\x0f\xc0\0\2\1\1\2\3\4\0\1\0\2\4\0\0"), "192.0.2.1"},
        {BYTES(SIGNATURE "\x21\x21\0\x24\x20\1\x0d\xb8\0\0\0\0\0\0\0\0\0\0\0\1"
                         "the destination.port"),
         "2001:db8::1"},
        {BYTES(SIGNATURE "\x20\x11\0\x0c\xc0\0\2\1\1\2\3\4\0\1\0\2"), "10.0.0.1"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_bytes whole = cases[i].header;
        tw_proxy_header got;
        for (size_t size = 0; size <= whole.size; size++) {
            assert_ok(tw_proxy_read(proxy(), (tw_bytes){whole.data, size}, &got, &err));
            assert_int_equal(got.decided, size == whole.size);
        }
        assert_int_equal(got.size, whole.size);
        assert_host(got.peer.host, cases[i].host);
        assert_true(got.peer.forwarded && !got.peer.is_proxy);
        assert_fails(tw_proxy_read((tw_peer){0}, whole, &got, &err), TW_ERR_BLOCKED, "trusted");
    }
}

TEST(test_proxy_headers_that_are_malformed_are_refused) {
    uint8_t endless[107] = "PROXY ";
    const tw_bytes cases[] = {
        BYTES("PROXY TCP4 ::1 ::1 1 2\r\n"),       BYTES("PROXY TCP4 1.1.1.1 1.1.1.1 65536 2\r\n"),
        BYTES("PROXY TCP4 1.1.1.1 1.1.1.1 1\r\n"), BYTES("PROXY TCP4 1.1.1.1 1.1.1.1 1 2 3\r\n"),
        BYTES("PROXY UDP6 ::1 ::1 1 2\r\n"),       {endless, sizeof endless},
        BYTES(SIGNATURE "\x31\x11\0\0"),           BYTES(SIGNATURE "\x21\x11\0\4\1\1\1\1"),
        BYTES(SIGNATURE "\x21\x11\xff\xff")};
    tw_proxy_header got;
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_fails(tw_proxy_read(proxy(), cases[i], &got, &err), TW_ERR_FORMAT, "malformed");
}

TEST(test_proxy_hops_are_believed_only_as_far_as_they_are_trusted) {
    static const char *const cases[][2] = {
        {"X-Forwarded-For: 1.1.1.1, 192.0.2.1", "192.0.2.1"},
        {"x-forwarded-for: 1.1.1.1,192.0.2.1 , 10.0.0.7", "192.0.2.1"},
        {"X-Forwarded-For: 1.1.1.1\r\nX-Forwarded-For: 2001:db8::1", "2001:db8::1"},
        {"X-Forwarded-For: 1.1.1.1, unknown", "10.0.0.1"},
        {"X-Forwarded-For:", "10.0.0.1"},
        {"Forwarded: for=1.1.1.1, proto=https;For=\"[2001:db8::1]:80\";by=x", "2001:db8::1"},
        {"Forwarded: for=\"192.0.2.1:80\"", "192.0.2.1"},
        {"X-Real-IP: 1.1.1.1", "10.0.0.1"}};
    tw_range trusted = range_of("10.0.0.0/8");
    tw_proxies proxies = {&trusted, 1};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_http_head request = request_with(cases[i][0]);
        assert_host(tw_proxy_client(&proxies, proxy(), &request).host, cases[i][1]);
        tw_peer stranger = tw_proxy_client(&proxies, (tw_peer){range_of("::1").first}, &request);
        assert_host(stranger.host, "::1");
        assert_false(tw_peer_is_local(stranger));
        tw_http_head_clear(&request);
    }
}

TEST(test_origins_are_the_listed_ones_and_the_servers_own) {
    static const struct {
        const char *headers;
        bool with_guests, without;
    } cases[] = {{"Host: game.example", true, true},
                 {"Host: localhost:1\r\nOrigin: http://localhost:1", true, true},
                 {"Host: [::1]:1\r\nOrigin: http://[::1]:1", true, true},
                 {"Host: 192.0.2.1\r\nOrigin: https://192.0.2.1", true, true},
                 {"Host: localhost:1\r\nOrigin: https://listed.example", true, true},
                 {"Host: localhost:1\r\nOrigin: https://node.example", true, true},
                 {"Host: localhost:1\r\nOrigin: http://127.0.0.1:3", true, true},
                 {"Host: localhost:1\r\nOrigin: http://localhost:3", true, true},
                 {"Host: localhost:1\r\nOrigin: http://node.example", false, false},
                 {"Host: game.example\r\nOrigin: http://game.example", false, true},
                 {"Host: 127.0.0.1.example\r\nOrigin: http://127.0.0.1.example", false, true},
                 {"Host: localhost:1\r\nOrigin: http://localhost:2", false, false},
                 {"Host: localhost:1\r\nOrigin: http://listed.example", false, false},
                 {"Host: localhost:1\r\nOrigin: null", false, false},
                 {"Host: localhost:1\r\nOrigin:", false, false},
                 {"Origin: http://localhost", false, false}};
    tw_origins origins = {0};
    assert_ok(tw_origins_add(&origins, "https://Listed.example:443/", &err));
    tw_origins_add_node(&origins, "wss://node.example:443/game/");
    tw_origins_add_node(&origins, "ws://127.0.0.1:3");
    tw_origins_add_node(&origins, "");
    assert_fails(tw_origins_add(&origins, "a.example", &err), TW_ERR_ARGUMENT, "not an origin");
    assert_fails(tw_origins_add(&origins, "http://a/b", &err), TW_ERR_ARGUMENT, "not an origin");
    for (size_t i = 0; i < 2 * TW_COUNT(cases); i++) {
        tw_http_head request = request_with(cases[i / 2].headers);
        origins.any_name = i % 2;
        require(tw_origins_allow(&origins, &request) ==
                    (origins.any_name ? cases[i / 2].without : cases[i / 2].with_guests),
                "wrong for %s", cases[i / 2].headers);
        tw_http_head_clear(&request);
    }
    tw_origins_clear(&origins);
}

static bool collect(void *stream, tw_bytes piece) {
    tw_buffer_append(stream, piece.data, piece.size);
    return true;
}

TEST(test_websockets_that_share_a_framer_carry_their_streams_however_they_are_cut) {
    for (uint64_t seed = 1; seed <= 40; seed++) {
        tw_random random = {seed};
        tw_framer *framer = tw_framer_create(seed % 2 ? TW_WEBSOCKET_CLIENT : TW_WEBSOCKET_SERVER);
        tw_framer *far = tw_framer_create(seed % 2 ? TW_WEBSOCKET_SERVER : TW_WEBSOCKET_CLIENT);
        tw_buffer sent = {0}, wire = {0};
        for (int i = 0; i < 60; i++) {
            size_t size =
                1 + tw_random_below(&random, i ? 1U << tw_random_below(&random, 12) : 99999);
            uint8_t *payload = tw_buffer_add(&sent, size);
            for (size_t at = 0; at < size; at++)
                payload[at] = (uint8_t)tw_random_below(&random, 256);
            tw_framer_add(framer, (tw_bytes){payload, size}, &wire);
        }
        struct {
            tw_websocket *socket;
            size_t at;
            tw_buffer got;
        } ends[] = {{tw_websocket_create(far)}, {tw_websocket_create(far)}};
        for (size_t turn = 0; ends[0].at + ends[1].at < 2 * wire.count; turn = !turn) {
            size_t size = 1 + tw_random_below(&random, 1U << tw_random_below(&random, seed % 16));
            tw_bytes piece = {wire.items + ends[turn].at, TW_MIN(size, wire.count - ends[turn].at)};
            ends[turn].at += piece.size;
            assert_int_equal(tw_websocket_feed(ends[turn].socket, piece, collect, &ends[turn].got),
                             TW_WEBSOCKET_OPEN);
        }
        for (size_t i = 0; i < TW_COUNT(ends); i++) {
            tw_buffer *got = &ends[i].got;
            require(got->count == sent.count && memcmp(got->items, sent.items, got->count) == 0,
                    "seed %d", (int)seed);
            tw_vec_clear(got);
            tw_websocket_destroy(ends[i].socket);
        }
        tw_vec_clear(&sent);
        tw_vec_clear(&wire);
        tw_framer_destroy(far);
        tw_framer_destroy(framer);
    }
}

RUN_TESTS(
    cmocka_unit_test(test_proxy_headers_are_read_however_they_arrive),
    cmocka_unit_test(test_proxy_headers_that_are_malformed_are_refused),
    cmocka_unit_test(test_proxy_hops_are_believed_only_as_far_as_they_are_trusted),
    cmocka_unit_test(test_origins_are_the_listed_ones_and_the_servers_own),
    cmocka_unit_test(test_websockets_that_share_a_framer_carry_their_streams_however_they_are_cut))
