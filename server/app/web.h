/* The port for browsers: the viewer's files, the maps' images, and WebSocket on any path. */
#pragma once
#include "cluster/directory.h"
#include "game/game.h"
#include "http/server.h"
#include "net/net.h"

typedef struct tw_web tw_web;

/* Tells the net of proxy.trusted too, so call it before the loop runs. The net must outlive the
 * result, and the loop must run once more after its end or a failure. */
tw_status tw_web_start(const tw_config *config, tw_net *net, uv_loop_t *loop, tw_web **out,
                       tw_error *err);
void tw_web_destroy(tw_web *web);

/* Once nothing more can stop the start: logs the address, and begins to serve images. */
void tw_web_announce(tw_web *web, const tw_game *game);

/* Call after each step, before any client hears of it. */
void tw_web_update(tw_web *web, const tw_game *game);

/* Call with each new directory, so that a page from any of its nodes may connect here. */
void tw_web_meet(tw_web *web, const tw_directory *directory);

/* NULL if it is off. */
const tw_http_server *tw_web_server(const tw_web *web);

/* Starts an HTTP server at the address that `key` gives, or at `usual` if that is empty. *out is
 * NULL for "none"; and, with a warning, if the usual address cannot be had. */
tw_status tw_web_listen(const tw_config *config, tw_key key, const char *usual,
                        const tw_http_config *terms, tw_http_server **out, tw_error *err);

/* Empty for NULL. */
void tw_web_format_address(const tw_http_server *server, char out[TW_ADDRESS_TEXT_BYTES]);
