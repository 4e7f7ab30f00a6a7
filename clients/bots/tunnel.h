/* A client's end of a WebSocket, from its request on. It touches no socket. */
#pragma once
#include "http/handshake.h"
#include "http/websocket.h"

/* A zeroed one is closed. */
typedef struct {
    tw_framer *framer;
    tw_websocket *frames; /* NULL until the server has agreed. */
    uint8_t nonce[TW_HANDSHAKE_NONCE_BYTES];
    tw_buffer response;
    tw_http_scan scan;
} tw_tunnel;

/* Appends the request to `out`. */
void tw_tunnel_open(tw_tunnel *tunnel, tw_framer *framer, const char *host, const char *path,
                    tw_buffer *out);
void tw_tunnel_clear(tw_tunnel *tunnel);

/* Appends to `stream` what the bytes carry, and to `out` what must be sent back. */
tw_status tw_tunnel_receive(tw_tunnel *tunnel, tw_bytes bytes, tw_buffer *stream, tw_buffer *out,
                            tw_error *err);
