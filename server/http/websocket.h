/* A stream of bytes in WebSocket's binary messages, once the handshake is over. No socket is
 * touched: bytes are fed in, and what is to be sent is appended to a buffer. */
#pragma once
#include "base/buffer.h"

#include <stdbool.h>

typedef enum { TW_WEBSOCKET_SERVER, TW_WEBSOCKET_CLIENT } tw_websocket_side;

/* Wraps messages. It keeps nothing between them, so one serves all of a thread's sockets, and stays
 * in the cache. */
typedef struct tw_framer tw_framer;

tw_framer *tw_framer_create(tw_websocket_side side);
void tw_framer_destroy(tw_framer *framer);

/* Appends one binary message. `payload` must not lie in `out`. */
void tw_framer_add(tw_framer *framer, tw_bytes payload, tw_buffer *out);

/* Unwraps what one peer sends, and answers its pings and its close. */
typedef struct tw_websocket tw_websocket;

/* Of a message to the server. None is ever buffered, so this is only a check of sanity. */
enum { TW_WEBSOCKET_MESSAGE_MAX_BYTES = 1 << 20 };

typedef enum {
    TW_WEBSOCKET_OPEN,
    TW_WEBSOCKET_CLOSED, /* By the peer. */
    TW_WEBSOCKET_STOPPED,
    TW_WEBSOCKET_TEXT,
    TW_WEBSOCKET_TOO_LARGE,
    TW_WEBSOCKET_MALFORMED,
} tw_websocket_state;

/* It is on the side of `framer`, which lends it memory, and must last while it is fed or closed. */
tw_websocket *tw_websocket_create(tw_framer *framer);
void tw_websocket_destroy(tw_websocket *socket);

/* Calls `take` with each piece of the stream as it comes, until it returns false. A frame that
 * carries none of the stream, such as a ping, gives an empty piece, so that it can be counted. Once
 * the result is not TW_WEBSOCKET_OPEN, feeding does nothing. */
tw_websocket_state tw_websocket_feed(tw_websocket *socket, tw_bytes input,
                                     bool (*take)(void *context, tw_bytes piece), void *context);

/* Appends the pongs that are owed. Call after each feeding, or they pile up. */
void tw_websocket_add_pongs(tw_websocket *socket, tw_buffer *out);

/* Appends the last frame, with a code that fits the state. `take` may call it. */
void tw_websocket_add_close(tw_websocket *socket, tw_buffer *out);
