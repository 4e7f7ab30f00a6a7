#include "net/net.h"

#include "base/time.h"
#include "net/connection.h"
#include "net/worker.h"

#include <fcntl.h>
#include <unistd.h>

static const char full[] = "the server has its limit of connections";

struct tw_net {
    uv_tcp_t listener;
    tw_net_shared shared;
    TW_VEC(tw_worker *) workers;
    atomic_size_t next_worker;
    tw_proxies proxies;
    tw_events taken;
};

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

/* Says Goodbye as far as that can be done at once. */
static void turn_away(tw_net *net, const tw_newcomer *newcomer, const char *why) {
    tw_buffer goodbye = {0}, framed = {0}, *out = &goodbye;
    tw_connection_add_goodbye(&goodbye, TILEWARD__REASON__REASON_FULL, why);
    if (newcomer->is_websocket) {
        tw_framer *framer = tw_framer_create(TW_WEBSOCKET_SERVER);
        tw_framer_add(framer, tw_buffer_bytes(&goodbye), out = &framed);
        tw_framer_destroy(framer);
    }
    send(newcomer->socket, out->items, out->count, MSG_DONTWAIT | MSG_NOSIGNAL);
    tw_vec_clear(&goodbye);
    tw_vec_clear(&framed);
    net->shared.stats.drops[TILEWARD__REASON__REASON_FULL]++;
}

/* Counts a newcomer in and gives NULL, or gives the reason why it cannot even be told Goodbye by an
 * I/O thread. */
static const char *count_in(tw_net *net, tw_newcomer *newcomer) {
    tw_door *door = net->shared.config.door;
    const char *refusal = tw_door_enter(door, newcomer->peer, uv_hrtime() / TW_NS_PER_MS);
    if (refusal) return refusal;
    uint64_t open = net->shared.stats.connections++, limit = net->shared.config.max_connections;
    if (open >= limit) newcomer->refusal = full;
    if (open < limit + TW_NET_SPARE_SOCKETS) return NULL;
    net->shared.stats.connections--;
    tw_door_exit(door, newcomer->peer);
    return full;
}

static void place(tw_net *net, tw_newcomer newcomer, tw_bytes early) {
    const char *refusal = count_in(net, &newcomer);
    if (refusal) {
        turn_away(net, &newcomer, refusal);
        close(newcomer.socket);
        return;
    }
    tw_buffer_append(&newcomer.early, early.data, early.size);
    tw_worker_adopt(net->workers.items[net->next_worker++ % net->workers.count], newcomer);
}

void tw_net_adopt_websocket(tw_net *net, uv_os_sock_t socket, tw_peer peer, tw_bytes early) {
    place(net, (tw_newcomer){socket, peer, .is_websocket = true}, early);
}

static void adopt(tw_net *net, uv_tcp_t *accepted) {
    tw_address address;
    int size = sizeof address.socket;
    uv_os_fd_t socket;
    if (uv_tcp_getpeername(accepted, (struct sockaddr *)&address.socket, &size) != 0 ||
        uv_fileno((uv_handle_t *)accepted, &socket) != 0)
        return;
    /* A libuv handle cannot move to another loop, but a copy of its descriptor can. */
    uv_os_fd_t copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        turn_away(net, &(tw_newcomer){socket}, full);
    else
        place(net, (tw_newcomer){copy, tw_peer_at(&net->proxies, tw_address_host(&address))},
              (tw_bytes){0});
}

static void on_connection(uv_stream_t *listener, int status) {
    if (status < 0) return;
    uv_tcp_t *accepted = tw_alloc(1, sizeof *accepted);
    uv_tcp_init(listener->loop, accepted);
    if (uv_accept(listener, (uv_stream_t *)accepted) == 0) adopt(listener->data, accepted);
    uv_close((uv_handle_t *)accepted, free_handle);
}

static tw_status open_port(tw_net *net, const tw_address *address, tw_error *err) {
    int failure = uv_tcp_bind(&net->listener, (const struct sockaddr *)&address->socket, 0);
    if (!failure) failure = uv_listen((uv_stream_t *)&net->listener, SOMAXCONN, on_connection);
    if (failure) {
        char text[TW_ADDRESS_TEXT_BYTES];
        tw_address_format(address, text);
        return tw_fail(err, TW_ERR_SYSTEM, "cannot listen on %s: %s", text, uv_strerror(failure));
    }
    while (net->workers.count < net->shared.config.threads) {
        tw_worker *worker;
        TW_TRY(tw_worker_start(&net->shared, (uint32_t)net->workers.count, &worker, err));
        tw_vec_push(&net->workers, worker);
    }
    return TW_OK;
}

tw_status tw_net_start(uv_loop_t *loop, const tw_address *address, const tw_net_config *config,
                       tw_net **out, tw_error *err) {
    tw_net *net = tw_alloc(1, sizeof *net);
    net->shared.config = *config;
    uv_mutex_init(&net->shared.lock);
    uv_mutex_init(&net->shared.gates_lock);
    uv_tcp_init(loop, &net->listener);
    net->listener.data = net;
    tw_status status = open_port(net, address, err);
    if (status == TW_OK)
        *out = net;
    else
        tw_net_destroy(net);
    return status;
}

static void on_closed(uv_handle_t *listener) {
    free(listener->data);
}

void tw_net_destroy(tw_net *net) {
    if (!net) return;
    uv_close((uv_handle_t *)&net->listener, on_closed);
    TW_EACH (worker, &net->workers) tw_worker_stop(*worker);
    TW_EACH (worker, &net->workers) tw_worker_destroy(*worker);
    tw_vec_clear(&net->workers);
    tw_vec_clear(&net->proxies);
    tw_events_reset(&net->shared.events);
    tw_events_reset(&net->taken);
    tw_vec_clear(&net->shared.events);
    tw_vec_clear(&net->taken);
    tw_net_set_gates(net, (tw_gates){0});
    uv_mutex_destroy(&net->shared.gates_lock);
    uv_mutex_destroy(&net->shared.lock);
}

tw_address tw_net_address(const tw_net *net) {
    tw_address address = {0};
    int size = sizeof address.socket;
    uv_tcp_getsockname(&net->listener, (struct sockaddr *)&address.socket, &size);
    return address;
}

void tw_net_trust(tw_net *net, tw_range proxies) {
    tw_vec_push(&net->proxies, proxies);
}

const tw_proxies *tw_net_proxies(const tw_net *net) {
    return &net->proxies;
}

const tw_door *tw_net_door(const tw_net *net) {
    return net->shared.config.door;
}

const tw_net_stats *tw_net_statistics(const tw_net *net) {
    return &net->shared.stats;
}

const tw_events *tw_net_take_events(tw_net *net) {
    tw_events_reset(&net->taken);
    tw_events emptied = net->taken;
    uv_mutex_lock(&net->shared.lock);
    net->taken = net->shared.events;
    net->shared.events = emptied;
    uv_mutex_unlock(&net->shared.lock);
    return &net->taken;
}

void tw_net_publish(tw_net *net, tw_batch *batch, uint64_t next_tick_ns) {
    TW_EACH (worker, &net->workers) tw_worker_publish(*worker, batch, next_tick_ns);
}

void tw_net_note_tick(tw_net *net, uint64_t took_us, uint32_t players) {
    tw_figures_note(&net->shared.figures, took_us, players, net->shared.config.tick_rate);
}

uint32_t tw_net_lag(const tw_net *net) {
    uint32_t most = 0;
    TW_EACH (worker, &net->workers) {
        uint32_t lag = tw_worker_lag(*worker);
        most = TW_MAX(most, lag);
    }
    return most;
}

void tw_net_hold_joins(tw_net *net, bool held) {
    net->shared.joins_held = held;
}

static tw_worker *worker_of(const tw_net *net, tw_seat seat) {
    return net->workers.items[seat.index % net->workers.count];
}

void tw_net_dismiss(tw_net *net, tw_seat seat, Tileward__Reason reason, const char *text) {
    tw_worker_dismiss(worker_of(net, seat), (tw_farewell){seat, reason, tw_strdup(text)});
}

void tw_net_redirect(tw_net *net, tw_seat seat, const char *address, const char *websocket,
                     const char *ticket, uint32_t waited_ms) {
    tw_worker_dismiss(worker_of(net, seat),
                      (tw_farewell){seat,
                                    TILEWARD__REASON__REASON_REDIRECTED,
                                    tw_strdup("another node runs the map"),
                                    {tw_strdup(address), tw_strdup(websocket)},
                                    tw_strdup(ticket),
                                    waited_ms});
    tw_worker_wake(worker_of(net, seat));
}

void tw_net_set_gates(tw_net *net, tw_gates gates) {
    uv_mutex_lock(&net->shared.gates_lock);
    tw_gates old = net->shared.gates;
    net->shared.gates = gates;
    uv_mutex_unlock(&net->shared.gates_lock);
    TW_EACH (gate, &old) {
        free(gate->address);
        free(gate->websocket);
    }
    tw_vec_clear(&old);
}

void tw_net_answer(tw_net *net, tw_answer answer) {
    tw_worker_answer(worker_of(net, answer.seat), answer);
}

void tw_net_send_answers(tw_net *net) {
    TW_EACH (worker, &net->workers) tw_worker_wake(*worker);
}
