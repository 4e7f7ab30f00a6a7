/* One client of an HTTP server: its requests, answered one at a time. Everything here runs on the
 * server's thread, except that files are read by libuv's pool. */
#pragma once
#include "base/outbox.h"
#include "http/files.h"
#include "http/server.h"

typedef struct tw_visit tw_visit;

/* What a server's visits have in common. */
typedef struct {
    tw_http_config config;
    uv_loop_t loop;
    TW_VEC(tw_visit *) visits;
    void (*on_vacancy)(uv_loop_t *loop);
    char read_buffer[TW_HTTP_HEAD_MAX_BYTES];
} tw_visits;

/* Accepts a connection. The visit takes itself out of the lobby some time after it has ended. */
void tw_visit_open(tw_visits *lobby, uv_stream_t *listener);

/* Ends it if it has had its time, which is less when others are waiting to come in. */
void tw_visit_check_time(tw_visit *visit, bool crowded);

void tw_visit_close(tw_visit *visit);
