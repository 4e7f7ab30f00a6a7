#include "http/server.h"

#include "http/visit.h"

enum { USUAL_REQUEST_MS = 5000, CHECK_TIMES_MS = 200 };

struct tw_http_server {
    tw_visits lobby;
    uv_thread_t thread;
    uv_tcp_t listener;
    struct sockaddr_storage address;
    uv_timer_t timer;
    uv_async_t stop;
    bool crowded; /* Someone waits to be accepted. libuv leaves the rest with the kernel. */
};

static void on_timer(uv_timer_t *timer) {
    tw_http_server *server = timer->loop->data;
    TW_EACH (visit, &server->lobby.visits) tw_visit_check_time(*visit, server->crowded);
    if (!server->lobby.visits.count) uv_timer_stop(timer);
}

static void let_in(uv_loop_t *loop) {
    tw_http_server *server = loop->data;
    if (!server->crowded || server->lobby.visits.count == TW_HTTP_MAX_VISITS) return;
    server->crowded = false;
    tw_visit_open(&server->lobby, (uv_stream_t *)&server->listener);
    if (!uv_is_active((uv_handle_t *)&server->timer))
        uv_timer_start(&server->timer, on_timer, CHECK_TIMES_MS, CHECK_TIMES_MS);
}

static void on_connection(uv_stream_t *listener, int status) {
    if (status < 0) return;
    ((tw_http_server *)listener->loop->data)->crowded = true;
    let_in(listener->loop);
}

static void on_stop(uv_async_t *stop) {
    tw_http_server *server = stop->loop->data;
    server->crowded = false;
    TW_EACH (visit, &server->lobby.visits) tw_visit_close(*visit);
    uv_close((uv_handle_t *)&server->listener, NULL);
    uv_close((uv_handle_t *)&server->timer, NULL);
    uv_close((uv_handle_t *)stop, NULL);
}

static void run(void *loop) {
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}

static int open_port(tw_http_server *server, const struct sockaddr *address) {
    int failure = uv_tcp_bind(&server->listener, address, 0);
    if (!failure) failure = uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
    if (!failure)
        failure = uv_tcp_getsockname(&server->listener, (struct sockaddr *)&server->address,
                                     &(int){sizeof server->address});
    return failure ? failure : uv_thread_create(&server->thread, run, &server->lobby.loop);
}

tw_status tw_http_start(const struct sockaddr *address, const tw_http_config *config,
                        tw_http_server **out, tw_error *err) {
    tw_http_server *server = tw_alloc(1, sizeof *server);
    server->lobby.config = *config;
    if (!config->request_ms) server->lobby.config.request_ms = USUAL_REQUEST_MS;
    server->lobby.on_vacancy = let_in;
    uv_loop_t *loop = &server->lobby.loop;
    int failure = uv_loop_init(loop);
    if (!failure) {
        loop->data = server;
        uv_tcp_init(loop, &server->listener);
        uv_timer_init(loop, &server->timer);
        uv_async_init(loop, &server->stop, on_stop); /* It shares a descriptor that the loop has. */
        failure = open_port(server, address);
        if (!failure) {
            *out = server;
            return TW_OK;
        }
        on_stop(&server->stop);
        run(loop);
    }
    free(server);
    return tw_fail(err, TW_ERR_SYSTEM, "%s", uv_strerror(failure));
}

void tw_http_destroy(tw_http_server *server) {
    if (!server) return;
    uv_async_send(&server->stop);
    uv_thread_join(&server->thread);
    tw_vec_clear(&server->lobby.visits);
    free(server);
}

struct sockaddr_storage tw_http_address(const tw_http_server *server) {
    return server->address;
}
