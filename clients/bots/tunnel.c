#include "bots/tunnel.h"

#include <uv.h>

void tw_tunnel_open(tw_tunnel *tunnel, tw_framer *framer, const char *host, const char *path,
                    tw_buffer *out) {
    tunnel->framer = framer;
    uv_random(NULL, NULL, tunnel->nonce, sizeof tunnel->nonce, 0, NULL);
    tw_handshake_ask(host, path, tunnel->nonce, out);
}

void tw_tunnel_clear(tw_tunnel *tunnel) {
    tw_websocket_destroy(tunnel->frames);
    tw_vec_clear(&tunnel->response);
    *tunnel = (tw_tunnel){0};
}

static bool take_piece(void *stream, tw_bytes piece) {
    tw_buffer_append(stream, piece.data, piece.size);
    return true;
}

static tw_status take_frames(tw_tunnel *tunnel, tw_bytes bytes, tw_buffer *stream, tw_buffer *out,
                             tw_error *err) {
    tw_websocket_state state = tw_websocket_feed(tunnel->frames, bytes, take_piece, stream);
    tw_websocket_add_pongs(tunnel->frames, out);
    if (state == TW_WEBSOCKET_CLOSED) tw_websocket_add_close(tunnel->frames, out);
    if (state == TW_WEBSOCKET_OPEN || state == TW_WEBSOCKET_CLOSED) return TW_OK;
    return tw_fail(err, TW_ERR_FORMAT, "the server sent a WebSocket frame that makes no sense");
}

tw_status tw_tunnel_receive(tw_tunnel *tunnel, tw_bytes bytes, tw_buffer *stream, tw_buffer *out,
                            tw_error *err) {
    if (tunnel->frames) return take_frames(tunnel, bytes, stream, out, err);
    tw_buffer *held = &tunnel->response;
    tw_buffer_append(held, bytes.data, bytes.size);
    tw_http_head head = {0};
    size_t size = 0;
    tw_status status = tw_http_head_read(&tunnel->scan, tw_buffer_bytes(held), &head, &size, err);
    if (status == TW_OK && size) status = tw_handshake_check(&head, tunnel->nonce, err);
    tw_http_head_clear(&head);
    if (status != TW_OK || !size) return status;
    tunnel->frames = tw_websocket_create(tunnel->framer);
    status =
        take_frames(tunnel, (tw_bytes){held->items + size, held->count - size}, stream, out, err);
    tw_vec_clear(held);
    return status;
}
