#include "app/web.h"

#include "app/assets.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time.h"
#include "http/files.h"
#include "http/handshake.h"
#include "net/allowance.h"

#include <limits.h>
#include <unistd.h>

enum { LOGGED_ORIGINS_PER_S = 1 };

#define VIEWER_POLICY                                                                              \
    "default-src 'self' data: blob:; script-src 'self' 'wasm-unsafe-eval'; "                       \
    "worker-src 'self' blob:; style-src 'self' 'unsafe-inline'; object-src 'none'; "               \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

/* A page may be sent to a node that did not exist when it was loaded. */
#define NODE_POLICY                                                                                \
    VIEWER_POLICY                                                                                  \
    "; connect-src 'self' data: blob: ws: wss:; img-src 'self' data: blob: http: https:"

/* An SVG file that is opened by itself could otherwise run scripts, as this origin. */
static const char image_policy[] = "default-src 'none'; style-src 'unsafe-inline'; sandbox";

struct tw_web {
    tw_http_server *server;
    tw_net *net;
    tw_assets *assets;
    uv_mutex_t lock; /* Of the next, once the server runs. */
    tw_origins origins;
    const char *viewer; /* Its folder, or NULL. */
    tw_arena arena;
    uint64_t log_allowance_us;
};

static bool allows(tw_web *web, const tw_http_head *request) {
    uv_mutex_lock(&web->lock);
    bool allowed = tw_origins_allow(&web->origins, request);
    uv_mutex_unlock(&web->lock);
    return allowed;
}

static const char *viewer_policy(tw_web *web) {
    uv_mutex_lock(&web->lock);
    bool clustered = web->origins.nodes.count > 0;
    uv_mutex_unlock(&web->lock);
    return clustered ? NODE_POLICY : VIEWER_POLICY;
}

static void answer_handshake(tw_web *web, const tw_http_head *request, tw_http_answer *answer) {
    if (allows(web, request)) {
        tw_handshake_answer(request, answer);
        return;
    }
    tw_error why;
    tw_error_set(&why, (tw_place){0},
                 "pages of %.200s may not connect unless http.origins lists it",
                 tw_http_header(request, "Origin"));
    tw_http_answer_text(answer, 403, "%s", why.message);
    /* A browser does not show its page the answer. */
    uint64_t now_ms = uv_hrtime() / TW_NS_PER_MS;
    if (tw_allowance_spend(&web->log_allowance_us, 1, LOGGED_ORIGINS_PER_S, now_ms, now_ms))
        tw_log(TW_LOG_WARNING, "%s", why.message);
}

/* `place` is MAP/PATH. Each is encoded, since a browser would take a bare "../" out of a URL. */
static void answer_image(tw_web *web, const tw_http_head *request, const char *place,
                         tw_arena *scratch, tw_http_answer *answer) {
    size_t length = strcspn(place, "/");
    const char *rest = place + length + (place[length] == '/');
    const char *map = tw_http_decode(scratch, place, length);
    const char *path = tw_http_decode(scratch, rest, strlen(rest));
    if (map && path)
        tw_assets_answer(web->assets, map, path, answer);
    else
        tw_http_answer_text(answer, 400, "the path is not percent-encoded text");
    tw_http_answer_header(answer, "Content-Security-Policy", image_policy);
    tw_http_answer_header(answer, "Vary", "Origin");
    const char *origin = tw_http_header(request, "Origin");
    if (origin && allows(web, request))
        tw_http_answer_header(answer, "Access-Control-Allow-Origin", origin);
}

static void answer_viewer(tw_web *web, const char *place, tw_arena *scratch,
                          tw_http_answer *answer) {
    const char *path = tw_http_decode(scratch, place, strlen(place));
    if (!web->viewer) {
        tw_http_answer_text(answer, 404,
                            "This server has no viewer. Build it where npm, clang and wasm-ld are "
                            "installed, or set http.viewer to a folder that has one. WebSocket "
                            "works here without it.");
    } else if (!path || *path != '/' || strstr(path, "/.")) {
        tw_http_answer_text(answer, 404, "there is no such file");
    } else {
        if (!path[1]) path = "/index.html";
        answer->root = tw_strdup(web->viewer);
        answer->file = tw_alloc(strlen(web->viewer) + strlen(path) + 1, 1);
        stpcpy(stpcpy(answer->file, web->viewer), path);
        answer->type = tw_http_file_type(path);
        tw_http_answer_header(answer, "Content-Security-Policy", viewer_policy(web));
        tw_http_answer_header(answer, "Referrer-Policy", "no-referrer");
    }
}

static void answer_request(void *context, const tw_http_head *request, tw_http_answer *answer) {
    static const char images[] = "/assets/";
    tw_arena scratch = {0};
    if (tw_handshake_is_asked(request))
        answer_handshake(context, request, answer);
    else if (tw_text_starts_with(request->path, images))
        answer_image(context, request, request->path + strlen(images), &scratch, answer);
    else
        answer_viewer(context, request->path, &scratch, answer);
    tw_arena_clear(&scratch);
}

static void adopt(void *web, uv_os_sock_t socket, tw_peer peer, tw_bytes early) {
    tw_net_adopt_websocket(((tw_web *)web)->net, socket, peer, early);
}

static bool holds_viewer(const char *folder) {
    char index[PATH_MAX];
    return snprintf(index, sizeof index, "%s/index.html", folder) > 0 && access(index, R_OK) == 0;
}

static tw_status find_viewer(tw_web *web, const char *chosen, tw_error *err) {
    static const char *const places[] = {"viewer", "../share/tileward/viewer"};
    if (*chosen) {
        web->viewer = tw_arena_strdup(&web->arena, chosen);
        if (holds_viewer(chosen)) return TW_OK;
        return tw_fail(err, TW_ERR_NOT_FOUND, "http.viewer: %s has no index.html", chosen);
    }
    char program[PATH_MAX];
    if (uv_exepath(program, &(size_t){sizeof program}) != 0) return TW_OK;
    for (size_t i = 0; i < TW_COUNT(places) && !web->viewer; i++) {
        const char *folder = tw_file_resolve(&web->arena, program, places[i]);
        if (holds_viewer(folder)) web->viewer = folder;
    }
    return TW_OK;
}

static tw_status read_lists(tw_web *web, const tw_config *config, tw_error *err) {
    const json_t *origins = config->values[TW_KEY_HTTP_ORIGINS];
    const json_t *proxies = config->values[TW_KEY_PROXY_TRUSTED];
    for (size_t i = 0; i < json_array_size(origins); i++)
        if (tw_origins_add(&web->origins, json_string_value(json_array_get(origins, i)), err))
            return tw_fail(err, TW_ERR_FORMAT, "http.origins: %s", err->message);
    for (size_t i = 0; i < json_array_size(proxies); i++) {
        tw_range range;
        if (tw_range_parse(json_string_value(json_array_get(proxies, i)), &range, err) != TW_OK)
            return tw_fail(err, TW_ERR_FORMAT, "proxy.trusted: %s", err->message);
        tw_net_trust(web->net, range);
    }
    return TW_OK;
}

static tw_status open_up(tw_web *web, const tw_config *config, tw_error *err) {
    TW_TRY(read_lists(web, config, err));
    TW_TRY(find_viewer(web, tw_config_text(config, TW_KEY_HTTP_VIEWER), err));
    web->origins.any_name = !tw_door_takes_guests(tw_net_door(web->net));
    tw_http_config terms = {.context = web,
                            .answer = answer_request,
                            .adopt = adopt,
                            .proxies = tw_net_proxies(web->net),
                            .request_ms = tw_config_count(config, TW_KEY_HANDSHAKE_MS),
                            .per_address = tw_config_count(config, TW_KEY_PER_ADDRESS)};
    return tw_web_listen(config, TW_KEY_HTTP, "127.0.0.1:7401", &terms, &web->server, err);
}

tw_status tw_web_start(const tw_config *config, tw_net *net, uv_loop_t *loop, tw_web **out,
                       tw_error *err) {
    tw_web *web = tw_alloc(1, sizeof *web);
    web->net = net;
    uv_mutex_init(&web->lock);
    web->assets = tw_assets_create(loop);
    tw_status status = open_up(web, config, err);
    if (status != TW_OK) {
        tw_web_destroy(web);
        return status;
    }
    *out = web;
    return TW_OK;
}

void tw_web_announce(tw_web *web, const tw_game *game) {
    if (!web->server) return;
    tw_web_update(web, game);
    char address[TW_ADDRESS_TEXT_BYTES];
    tw_web_format_address(web->server, address);
    if (web->viewer)
        tw_log(TW_LOG_INFO, "viewer at http://%s/", address);
    else
        tw_log(TW_LOG_INFO, "WebSocket at ws://%s/, with no viewer", address);
}

void tw_web_destroy(tw_web *web) {
    if (!web) return;
    tw_http_destroy(web->server);
    tw_assets_destroy(web->assets);
    tw_origins_clear(&web->origins);
    uv_mutex_destroy(&web->lock);
    tw_arena_clear(&web->arena);
    free(web);
}

void tw_web_update(tw_web *web, const tw_game *game) {
    if (web->server) tw_assets_update(web->assets, game);
}

void tw_web_meet(tw_web *web, const tw_directory *directory) {
    uv_mutex_lock(&web->lock);
    TW_EACH (node, &directory->nodes) tw_origins_add_node(&web->origins, node->websocket);
    uv_mutex_unlock(&web->lock);
}

const tw_http_server *tw_web_server(const tw_web *web) {
    return web->server;
}

tw_status tw_web_listen(const tw_config *config, tw_key key, const char *usual,
                        const tw_http_config *terms, tw_http_server **out, tw_error *err) {
    const char *chosen = tw_config_text(config, key), *name = tw_config_name(key);
    *out = NULL;
    if (strcmp(chosen, "none") == 0) return TW_OK;
    tw_address address;
    TW_TRY(tw_address_parse(*chosen ? chosen : usual, &address, err));
    tw_status status = tw_http_start((const struct sockaddr *)&address.socket, terms, out, err);
    if (status == TW_OK) return TW_OK;
    if (*chosen)
        return tw_fail(err, status, "cannot listen on %s for --%s: %s", chosen, name, err->message);
    tw_log(TW_LOG_WARNING,
           "cannot listen on %s: %s; going on without it, unless --%s gives another", usual,
           err->message, name);
    return TW_OK;
}

void tw_web_format_address(const tw_http_server *server, char out[TW_ADDRESS_TEXT_BYTES]) {
    *out = '\0';
    if (server) tw_address_format(&(tw_address){tw_http_address(server)}, out);
}
