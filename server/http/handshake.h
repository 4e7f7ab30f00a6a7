/* How an HTTP request becomes a WebSocket, and which pages may ask for that. */
#pragma once
#include "http/answer.h"
#include "http/head.h"

typedef struct {
    TW_VEC(char *) listed;
    TW_VEC(char *) nodes; /* Those of a cluster's viewers, oldest first. */
    /* Whether a page from this server is trusted when it came by a DNS name. Anyone can point a
     * name at this machine, so that is only for where being on this machine gains nothing. */
    bool any_name;
} tw_origins;

/* Takes SCHEME://HOST, perhaps with a port; or "*" for all. */
tw_status tw_origins_add(tw_origins *origins, const char *origin, tw_error *err);

/* Trusts the pages of the node whose WebSocket is at `url`. They outlive their node, so that lasts
 * until a thousand others have come. Does nothing unless it is a ws:// or wss:// URL. */
void tw_origins_add_node(tw_origins *origins, const char *url);
void tw_origins_clear(tw_origins *origins);

/* Whether the request has no Origin, or one that is listed, a node's, or the server's own. */
bool tw_origins_allow(const tw_origins *origins, const tw_http_head *request);

bool tw_handshake_is_asked(const tw_http_head *request);

/* Makes the answer a 101, or says what is wrong with the request. */
void tw_handshake_answer(const tw_http_head *request, tw_http_answer *answer);

enum { TW_HANDSHAKE_NONCE_BYTES = 16 };

/* For clients: appends a request, and checks the response to it. */
void tw_handshake_ask(const char *host, const char *path,
                      const uint8_t nonce[TW_HANDSHAKE_NONCE_BYTES], tw_buffer *out);
tw_status tw_handshake_check(const tw_http_head *response,
                             const uint8_t nonce[TW_HANDSHAKE_NONCE_BYTES], tw_error *err);
