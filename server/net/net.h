/* The game port: a listener on the caller's loop, and the I/O threads that serve its clients.
 * Call from that loop's thread. */
#pragma once
#include "net/address.h"
#include "net/shared.h"
#include "stream/batch.h"

typedef struct tw_net tw_net;

/* Clients are served only as long as batches are published. */
tw_status tw_net_start(uv_loop_t *loop, const tw_address *address, const tw_net_config *config,
                       tw_net **out, tw_error *err);

/* Says Goodbye to every client, which takes a second at most. The loop must then run once more to
 * free what is left, as it must after a failed start. */
void tw_net_destroy(tw_net *net);

/* With the port filled in, if it was 0. */
tw_address tw_net_address(const tw_net *net);

/* Believes the PROXY headers of these hosts. Call before any other thread reads the list. */
void tw_net_trust(tw_net *net, tw_range proxies);
const tw_proxies *tw_net_proxies(const tw_net *net);

const tw_door *tw_net_door(const tw_net *net);

/* Takes over a socket whose handshake is done, as one more client. Any thread may call. */
void tw_net_adopt_websocket(tw_net *net, uv_os_sock_t socket, tw_peer peer, tw_bytes early);

const tw_net_stats *tw_net_statistics(const tw_net *net);

/* What clients have done since the last call. Valid until the next. */
const tw_events *tw_net_take_events(tw_net *net);

/* Batches must be consecutive. `next_tick_ns` is when the following one is due, by uv_hrtime. */
void tw_net_publish(tw_net *net, tw_batch *batch, uint64_t next_tick_ns);

/* Call once a tick, for the figures that clients may ask for. */
void tw_net_note_tick(tw_net *net, uint64_t took_us, uint32_t players);

/* The most batches that any I/O thread has yet to finish. */
uint32_t tw_net_lag(const tw_net *net);

/* While joins are held, a client that has waited the handshake time to be let in is refused. */
void tw_net_hold_joins(tw_net *net, bool held);

void tw_net_dismiss(tw_net *net, tw_seat seat, Tileward__Reason reason, const char *text);

/* Sends the client to another node, without waiting for a tick. */
void tw_net_redirect(tw_net *net, tw_seat seat, const char *address, const char *websocket,
                     const char *ticket, uint32_t waited_ms);

/* Takes over the list of nodes that each Welcome is to give. */
void tw_net_set_gates(tw_net *net, tw_gates gates);

/* An answer follows the frames of all batches that have been published. It goes with the next,
 * unless answers are sent before that. */
void tw_net_answer(tw_net *net, tw_answer answer);
void tw_net_send_answers(tw_net *net);

/* How many sockets may be open beyond config.max_connections, while they are being refused. */
enum { TW_NET_SPARE_SOCKETS = 128 };
