/* A small HTTP/1.1 server for GET and HEAD, on a thread of its own, so that it neither holds up a
 * tick nor is held up by one. It bounds the size and time of requests and the number of clients. */
#pragma once
#include "base/buffer.h"
#include "http/answer.h"
#include "http/head.h"
#include "http/proxy.h"

#include <uv.h>

enum { TW_HTTP_MAX_VISITS = 256 }; /* Open connections to one server. */

typedef struct {
    void *context;
    /* Runs on the server's thread, and must not block. The answer starts as an empty 200. */
    void (*answer)(void *context, const tw_http_head *request, tw_http_answer *answer);
    /* After an answer of 101, on that thread: takes over the socket of a new WebSocket, and borrows
     * what has been read from it past the request. NULL if no answer is 101. */
    void (*adopt)(void *context, uv_os_sock_t socket, tw_peer peer, tw_bytes early);
    const tw_proxies *proxies; /* NULL for none. Must outlive the server. */
    uint32_t request_ms;       /* How long a request may take to come. 0 for five seconds. */
    uint32_t
        per_address; /* Connections from one. At least 64 are allowed, as browsers open several. */
} tw_http_config;

typedef struct tw_http_server tw_http_server;

/* A failure's message is only the cause, such as "address already in use". */
tw_status tw_http_start(const struct sockaddr *address, const tw_http_config *config,
                        tw_http_server **out, tw_error *err);

/* Closes every connection, and waits for the thread. */
void tw_http_destroy(tw_http_server *server);

/* With the port filled in, if it was 0. */
struct sockaddr_storage tw_http_address(const tw_http_server *server);
