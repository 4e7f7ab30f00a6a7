#include "http/handshake.h"

#include "base/host.h"
#include "base/path.h"
#include "base/text.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <strings.h>

enum { KEY_LENGTH = 24, PROOF_LENGTH = 28, MAX_NODES = 1000, ORIGIN_BYTES = 320 };

/* What follows "://", or NULL. */
static const char *authority_of(const char *origin) {
    const char *mark = strstr(origin, "://");
    return mark && mark != origin && mark[3] ? mark + 3 : NULL;
}

/* Spelt as a browser would. */
static char *copy_origin(const char *origin, size_t length) {
    char *copy = tw_strdup(origin);
    copy[length] = '\0';
    if ((strncasecmp(copy, "https:", 6) == 0 && tw_path_ends_with(copy, ":443")) ||
        (strncasecmp(copy, "http:", 5) == 0 && tw_path_ends_with(copy, ":80")))
        *strrchr(copy, ':') = '\0';
    return copy;
}

tw_status tw_origins_add(tw_origins *origins, const char *origin, tw_error *err) {
    const char *authority = authority_of(origin);
    size_t length = authority ? strcspn(authority, "/?#@* ") : 0;
    bool whole = length && (!authority[length] || strcmp(authority + length, "/") == 0);
    if (!whole && strcmp(origin, "*") != 0)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "\"%s\" is not an origin, such as https://game.example", origin);
    tw_vec_push(&origins->listed, copy_origin(origin, whole ? (size_t)(authority - origin) + length
                                                            : strlen(origin)));
    return TW_OK;
}

static bool is_node(const tw_origins *origins, const char *origin) {
    TW_EACH (node, &origins->nodes)
        if (strcasecmp(*node, origin) == 0) return true;
    return false;
}

static void add_node(tw_origins *origins, const char *scheme, const char *host, const char *rest) {
    char text[ORIGIN_BYTES];
    tw_text_format(text, sizeof text, "%s://%s%.*s", scheme, host, (int)strcspn(rest, "/?#"), rest);
    char *origin = copy_origin(text, strlen(text));
    if (is_node(origins, origin)) {
        free(origin);
        return;
    }
    if (origins->nodes.count == MAX_NODES) {
        free(origins->nodes.items[0]);
        tw_vec_shift(&origins->nodes, 1);
    }
    tw_vec_push(&origins->nodes, origin);
}

void tw_origins_add_node(tw_origins *origins, const char *url) {
    static const char loopback[] = "127.0.0.1:";
    bool secure = strncmp(url, "wss://", 6) == 0;
    const char *authority = authority_of(url), *scheme = secure ? "https" : "http";
    if (!authority || (!secure && strncmp(url, "ws://", 5) != 0)) return;
    add_node(origins, scheme, "", authority);
    if (tw_text_starts_with(authority, loopback))
        add_node(origins, scheme, "localhost:", authority + strlen(loopback));
}

void tw_origins_clear(tw_origins *origins) {
    TW_EACH (origin, &origins->listed) free(*origin);
    tw_vec_clear(&origins->listed);
    TW_EACH (origin, &origins->nodes) free(*origin);
    tw_vec_clear(&origins->nodes);
}

/* Whether no DNS server has a say in where it leads. */
static bool is_fixed(const char *authority) {
    char host[TW_RANGE_TEXT_BYTES];
    bool bracketed = *authority == '[';
    authority += bracketed;
    tw_text_format(host, sizeof host, "%.*s", (int)strcspn(authority, bracketed ? "]" : ":"),
                   authority);
    return strcasecmp(host, "localhost") == 0 ||
           tw_range_parse(host, &(tw_range){0}, &(tw_error){0}) == TW_OK;
}

bool tw_origins_allow(const tw_origins *origins, const tw_http_head *request) {
    const char *origin = tw_http_header(request, "Origin"), *host = tw_http_header(request, "Host");
    if (!origin || is_node(origins, origin)) return true;
    TW_EACH (listed, &origins->listed)
        if (strcasecmp(*listed, origin) == 0 || strcmp(*listed, "*") == 0) return true;
    const char *authority = authority_of(origin);
    return authority && host && strcasecmp(authority, host) == 0 &&
           (origins->any_name || is_fixed(host));
}

static void prove(const char *key, char proof[PROOF_LENGTH + 1]) {
    char salted[64];
    tw_text_format(salted, sizeof salted, "%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    uint8_t digest[SHA_DIGEST_LENGTH];
    SHA1((const uint8_t *)salted, strlen(salted), digest);
    EVP_EncodeBlock((uint8_t *)proof, digest, sizeof digest);
}

bool tw_handshake_is_asked(const tw_http_head *request) {
    return tw_http_header_lists(request, "Upgrade", "websocket");
}

void tw_handshake_answer(const tw_http_head *request, tw_http_answer *answer) {
    const char *key = tw_http_header(request, "Sec-WebSocket-Key");
    if (!request->upgrades || strcmp(request->method, "GET") != 0) {
        tw_http_answer_text(answer, 400, "a WebSocket needs GET, and Connection: Upgrade");
    } else if (!tw_http_header_lists(request, "Sec-WebSocket-Version", "13")) {
        tw_http_answer_text(answer, 426, "Sec-WebSocket-Version must be 13");
        tw_http_answer_header(answer, "Sec-WebSocket-Version", "13");
    } else if (!key || strlen(key) != KEY_LENGTH || !tw_path_ends_with(key, "==")) {
        tw_http_answer_text(answer, 400, "Sec-WebSocket-Key must be 16 bytes in base64");
    } else {
        char proof[PROOF_LENGTH + 1];
        prove(key, proof);
        answer->status = 101;
        tw_http_answer_header(answer, "Upgrade", "websocket");
        tw_http_answer_header(answer, "Connection", "Upgrade");
        tw_http_answer_header(answer, "Sec-WebSocket-Accept", proof);
    }
}

void tw_handshake_ask(const char *host, const char *path,
                      const uint8_t nonce[TW_HANDSHAKE_NONCE_BYTES], tw_buffer *out) {
    char key[KEY_LENGTH + 1], request[2048];
    EVP_EncodeBlock((uint8_t *)key, nonce, TW_HANDSHAKE_NONCE_BYTES);
    tw_text_format(request, sizeof request,
                   "GET %s HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                   "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
                   path, host, key);
    tw_buffer_append(out, request, strlen(request));
}

tw_status tw_handshake_check(const tw_http_head *response,
                             const uint8_t nonce[TW_HANDSHAKE_NONCE_BYTES], tw_error *err) {
    if (response->status != 101)
        return tw_fail(err, TW_ERR_BLOCKED, "the server answered %d %s", response->status,
                       tw_http_status_name(response->status));
    char key[KEY_LENGTH + 1], proof[PROOF_LENGTH + 1];
    EVP_EncodeBlock((uint8_t *)key, nonce, TW_HANDSHAKE_NONCE_BYTES);
    prove(key, proof);
    const char *given = tw_http_header(response, "Sec-WebSocket-Accept");
    if (response->upgrades && given && strcmp(given, proof) == 0) return TW_OK;
    return tw_fail(err, TW_ERR_FORMAT, "the server's WebSocket handshake is wrong");
}
