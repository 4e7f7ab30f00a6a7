#include "net/net.h"

#include "net/connection.h"
#include "net/worker.h"

#include <fcntl.h>

struct tw_net {
    uv_tcp_t listener;
    tw_net_shared shared;
    TW_VEC(tw_worker *) workers;
    size_t next_worker;
    tw_events taken;
};

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

static void turn_away(tw_net *net, uv_tcp_t *accepted, const char *why) {
    tw_buffer goodbye = {0};
    tw_connection_add_goodbye(&goodbye, TILEWARD__REASON__REASON_FULL, why);
    uv_try_write((uv_stream_t *)accepted, &(uv_buf_t){(char *)goodbye.items, goodbye.count}, 1);
    tw_vec_clear(&goodbye);
    net->shared.stats.drops[TILEWARD__REASON__REASON_FULL]++;
}

static void place(tw_net *net, uv_tcp_t *accepted) {
    static const char full[] = "the server has its limit of connections";
    tw_address address;
    int size = sizeof address.socket;
    if (uv_tcp_getpeername(accepted, (struct sockaddr *)&address.socket, &size) != 0) return;
    tw_peer peer = {tw_address_host(&address)};
    tw_door *door = net->shared.config.door;
    const char *refusal = tw_door_enter(door, peer, uv_now(accepted->loop));
    if (refusal) {
        turn_away(net, accepted, refusal);
        return;
    }
    tw_net_stats *stats = &net->shared.stats;
    uint64_t open = stats->connections, limit = net->shared.config.max_connections;
    /* A libuv handle cannot move to another loop, but a copy of its descriptor can. */
    uv_os_fd_t socket = -1;
    if (open < limit + TW_NET_SPARE_SOCKETS && uv_fileno((uv_handle_t *)accepted, &socket) == 0)
        socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (socket < 0) {
        tw_door_exit(door, peer);
        turn_away(net, accepted, full);
        return;
    }
    stats->connections++;
    tw_worker *worker = net->workers.items[net->next_worker++ % net->workers.count];
    tw_worker_adopt(worker, socket, peer, open < limit ? NULL : full);
}

static void on_connection(uv_stream_t *listener, int status) {
    if (status < 0) return;
    uv_tcp_t *accepted = tw_alloc(1, sizeof *accepted);
    uv_tcp_init(listener->loop, accepted);
    if (uv_accept(listener, (uv_stream_t *)accepted) == 0) place(listener->data, accepted);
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
    tw_events_reset(&net->shared.events);
    tw_events_reset(&net->taken);
    tw_vec_clear(&net->shared.events);
    tw_vec_clear(&net->taken);
    uv_mutex_destroy(&net->shared.lock);
}

tw_address tw_net_address(const tw_net *net) {
    tw_address address = {0};
    int size = sizeof address.socket;
    uv_tcp_getsockname(&net->listener, (struct sockaddr *)&address.socket, &size);
    return address;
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

void tw_net_dismiss(tw_net *net, tw_seat seat, Tileward__Reason reason, const char *text) {
    tw_worker_dismiss(net->workers.items[seat.index % net->workers.count], seat, reason, text);
}
