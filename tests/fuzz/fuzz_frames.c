/* What clients send, through real connections on pairs of sockets, and the door, into a game.
 *
 * An input is a list of moves with "\n-- " between them, each followed by a tick. A move is a
 * letter, a digit that picks one of three clients, and some bytes:
 *
 *   b  sends the bytes as they are
 *   m  sends them as one message
 *   t  connects anew, with the bytes signed as a ticket's claims
 *   r  connects anew, to resume the login of its last `t` or `m`
 *   p  connects anew as a trusted proxy, and sends the bytes
 *   h  connects anew with the bytes as HTTP from a trusted proxy, and perhaps gets a WebSocket
 *   x  hangs up
 *   w  lets a second pass for the connections, as does any other letter
 *
 * On a WebSocket, `m` sends a well-formed frame. */
#include "base/time.h"
#include "config/settings.h"
#include "fuzz.h"
#include "http/handshake.h"
#include "jws.h"
#include "match.h"
#include "mutations.h"
#include "net/address.h"
#include "net/intake.h"

#include <sys/socket.h>
#include <unistd.h>

#define SECRET "a secret that signs only for the fuzzer"

enum { CLIENTS = 3, MAX_MOVES = 48, TICK_MS = 50, TICK_RATE = 20, GRACE_MS = 300 };

typedef struct {
    int socket; /* 0 if it has none. */
    bool is_websocket;
    tw_seat login;
} client;

typedef struct {
    fuzz_match match;
    tw_game game;
    tw_net_shared shared;
    tw_hub hub;
    client clients[CLIENTS];
    tw_framer *framer; /* The clients'. */
} port;

static const tw_peer peer = {0}, proxy = {.forwarded = true, .is_proxy = true};

static void change_bytes(tw_buffer *bytes, tw_random *random) {
    (bytes->items[0] == '{' ? fuzz_change_number : fuzz_change_field)(bytes, random);
}

void fuzz_mutate(tw_buffer *input, tw_random *random) {
    fuzz_change_part(input, "\n-- ", 2, change_bytes, random);
}

/* So that a ticket which was good when it was found stays good. */
FUZZ_WRAP(tw_time_now_ms);
int64_t wrapped_tw_time_now_ms(void) {
    return FUZZ_TIME_MS;
}

static tw_door *make_door(void) {
    tw_door_config terms = {.guests = TW_GUESTS_ALWAYS,
                            .audience = "tileward",
                            .longest_ticket_s = 3600,
                            .grace_ms = GRACE_MS,
                            .connections_per_address = MAX_MOVES,
                            .connects_per_address_s = MAX_MOVES};
    tw_door *door;
    fuzz_require_ok(tw_door_create(&terms, &door, &err));
    tw_door_set_keyring(
        door, (tw_keyring){.secrets = {{(const uint8_t *)SECRET, strlen(SECRET)}}, .count = 1});
    return door;
}

static void hang_up(client *who) {
    if (who->socket) close(who->socket);
    who->socket = 0;
    who->is_websocket = false;
}

static tw_seat dial(port *at, client *who, tw_newcomer newcomer) {
    hang_up(who);
    int ends[2];
    fuzz_require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "no sockets");
    fuzz_require(!tw_door_enter(at->shared.config.door, newcomer.peer, at->hub.now_ms),
                 "the door is shut");
    at->shared.stats.connections++;
    who->socket = ends[0];
    who->is_websocket = newcomer.is_websocket;
    newcomer.socket = ends[1];
    return tw_intake_open(&at->hub, &newcomer);
}

static void send_bytes(port *at, client *who, tw_bytes bytes) {
    if (!who->socket) who->login = dial(at, who, (tw_newcomer){.peer = peer});
    send(who->socket, bytes.data, bytes.size, MSG_NOSIGNAL);
}

static void send_message(port *at, client *who, tw_bytes message) {
    tw_buffer framed = {0};
    size_t start = tw_varint_begin(&framed);
    tw_buffer_append(&framed, message.data, message.size);
    tw_varint_end(&framed, start);
    if (who->is_websocket) {
        tw_buffer wrapped = {0};
        tw_framer_add(at->framer, tw_buffer_bytes(&framed), &wrapped);
        tw_vec_clear(&framed);
        framed = wrapped;
    }
    send_bytes(at, who, tw_buffer_bytes(&framed));
    tw_vec_clear(&framed);
}

static void send_hello(port *at, client *who, Tileward__Hello *hello) {
    hello->version = TILEWARD__VERSION__VERSION_CURRENT;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_HELLO;
    message.hello = hello;
    tw_buffer framed = {0};
    tw_wire_add_message(&framed, &message.base);
    send_bytes(at, who, tw_buffer_bytes(&framed));
    tw_vec_clear(&framed);
}

static void send_ticket(port *at, client *who, tw_bytes claims) {
    if (!claims.size) return;
    Tileward__Hello hello = TILEWARD__HELLO__INIT;
    hello.ticket = tw_jws_sign((tw_bytes){(const uint8_t *)SECRET, strlen(SECRET)}, claims);
    hang_up(who);
    send_hello(at, who, &hello);
    free(hello.ticket);
}

/* A key depends only on the seat and the role, so the door can be asked for it again. */
static void resume(port *at, client *who) {
    Tileward__Hello hello = TILEWARD__HELLO__INIT;
    Tileward__Welcome welcome = TILEWARD__WELCOME__INIT;
    tw_login login;
    fuzz_require_ok(
        tw_door_identify(at->shared.config.door, &hello, peer, who->login, &login, &welcome, &err));
    tw_login_clear(&login);
    hello.resume_key = welcome.resume_key;
    dial(at, who, (tw_newcomer){.peer = peer});
    send_hello(at, who, &hello);
    free(welcome.resume_key);
}

/* Has every parser that the HTTP server's thread uses read the bytes, in the same order. */
static void send_request(port *at, client *who, tw_bytes bytes) {
    tw_proxy_header header;
    tw_error err;
    if (tw_proxy_read(proxy, bytes, &header, &err) != TW_OK || !header.decided) return;
    fuzz_require(header.size <= bytes.size && header.peer.forwarded, "a wrong PROXY header");
    bytes = (tw_bytes){bytes.data + header.size, bytes.size - header.size};
    tw_http_head request = {0};
    tw_http_answer answer = {0};
    size_t size = 0;
    if (tw_http_head_read(&(tw_http_scan){0}, bytes, &request, &size, &err) == TW_OK && size) {
        tw_http_decode(&request.arena, request.path, strlen(request.path));
        if (tw_handshake_is_asked(&request) && tw_origins_allow(&(tw_origins){0}, &request))
            tw_handshake_answer(&request, &answer);
    }
    if (answer.status == 101) {
        tw_proxies proxies = {&(tw_range){proxy.host, TW_HOST_BITS}, 1};
        tw_newcomer newcomer = {.peer = tw_proxy_client(&proxies, header.peer, &request),
                                .is_websocket = true};
        tw_buffer_append(&newcomer.early, bytes.data + size, bytes.size - size);
        who->login = dial(at, who, newcomer);
        tw_vec_clear(&newcomer.early);
    }
    tw_http_answer_clear(&answer);
    tw_http_head_clear(&request);
}

static void make_move(port *at, tw_bytes move) {
    if (move.size < 2) return;
    client *who = &at->clients[move.data[1] % CLIENTS];
    tw_bytes bytes = {move.data + 2, move.size - 2};
    switch (move.data[0]) {
    case 'b': send_bytes(at, who, bytes); break;
    case 'm': send_message(at, who, bytes); break;
    case 't': send_ticket(at, who, bytes); break;
    case 'r': resume(at, who); break;
    case 'h': send_request(at, who, bytes); break;
    case 'p':
        who->login = dial(at, who, (tw_newcomer){.peer = proxy});
        send_bytes(at, who, bytes);
        break;
    case 'x': hang_up(who); break;
    default: at->hub.now_ms += 1000;
    }
}

static void read_clients(tw_hub *hub) {
    hub->now_ms += TICK_MS;
    uv_run(&hub->loop, UV_RUN_NOWAIT);
    hub->read_ms = hub->now_ms;
    TW_EACH (each, &hub->slots) {
        if (*each && (*each)->state == TW_QUEUED) tw_connection_admit(*each);
        if (*each) tw_connection_check_time(*each);
    }
    hub->queue.count = 0;
}

static void apply_events(port *at) {
    tw_realm *realm = &at->game.realm;
    TW_EACH (event, &at->hub.events) {
        size_t dismissed = realm->dismissals.count;
        if (event->kind == TW_EVENT_JOIN && event->login.account)
            tw_game_apply(&at->game,
                          &(tw_event){TW_EVENT_TICKET, event->seat, .login = event->login});
        if (realm->dismissals.count == dismissed) tw_game_apply(&at->game, event);
        fuzz_reached |= tw_realm_seated(realm, event->seat) != NULL;
    }
    tw_events_reset(&at->hub.events);
    TW_EACH (each, &realm->dismissals) {
        tw_connection *connection = tw_connection_find(&at->hub, each->seat);
        if (connection)
            tw_connection_drop(connection, TILEWARD__REASON__REASON_KICKED, "%s", each->text);
    }
}

/* The frames are made, but the honest player is the only one to read its own. */
static void write_frames(port *at, const tw_batch *batch) {
    tw_buffer frame = {0};
    at->hub.tick = batch->tick;
    TW_EACH (each, &at->hub.slots)
        if (*each && (*each)->state == TW_PLAYING &&
            tw_feed_poll(&(*each)->feed, batch, TICK_RATE) != TW_FEED_WAIT)
            tw_feed_write(&(*each)->feed, &at->match.history, &frame);
    tw_vec_clear(&frame);
}

static void tick(port *at) {
    read_clients(&at->hub);
    apply_events(at);
    write_frames(at, fuzz_match_step(&at->match));
}

static port *open_port(void) {
    static const char *const settings[] = {"auth.grace_ms", "300", NULL};
    tw_sockets_prepare();
    port *at = tw_alloc(1, sizeof *at);
    fuzz_match_init(&at->match, &at->game, settings);
    fuzz_require_ok(fuzz_match_load(&at->match, "arena.tmx", &err));
    fuzz_match_join(&at->match);
    at->shared.config = tw_settings_net(&at->match.config, 1024);
    at->shared.config.threads = 1;
    at->shared.config.door = make_door();
    at->hub.shared = &at->shared;
    at->hub.framer = tw_framer_create(TW_WEBSOCKET_SERVER);
    at->framer = tw_framer_create(TW_WEBSOCKET_CLIENT);
    fuzz_require(uv_loop_init(&at->hub.loop) == 0, "no loop");
    return at;
}

static void close_port(port *at) {
    tw_hub *hub = &at->hub;
    for (size_t i = 0; i < CLIENTS; i++) hang_up(&at->clients[i]);
    TW_EACH (each, &hub->slots)
        if (*each) tw_connection_close(*each);
    tick(at);
    fuzz_require(uv_loop_close(&hub->loop) == 0 && at->shared.stats.connections == 0,
                 "a connection outlived its socket");
    tw_vec_clear(&hub->slots);
    tw_vec_clear(&hub->free_slots);
    tw_vec_clear(&hub->queue);
    tw_vec_clear(&hub->events);
    tw_vec_clear(&hub->reply);
    tw_vec_clear(&hub->payload);
    tw_framer_destroy(hub->framer);
    tw_framer_destroy(at->framer);
    tw_arena_clear(&hub->scratch);
    tw_door_destroy(at->shared.config.door);
    fuzz_match_clear(&at->match);
    free(at);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_match_write_arena();
    port *at = open_port();
    tw_bytes input = {data, size};
    for (int i = 0; i < MAX_MOVES && input.size; i++) {
        make_move(at, fuzz_cut(&input, "\n-- "));
        tick(at);
    }
    close_port(at);
    return 0;
}
