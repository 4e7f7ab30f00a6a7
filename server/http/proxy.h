/* Where a client really is, when a proxy stands between: by the PROXY protocol, versions 1 and 2,
 * or by HTTP's forwarding headers. */
#pragma once
#include "base/host.h"
#include "http/head.h"

#include <sys/socket.h>

/* The proxies that are believed. */
typedef TW_VEC(tw_range) tw_proxies;

/* Where a connection comes from. */
typedef struct {
    tw_host host;
    bool forwarded; /* A proxy passed it on, so it is not from this machine whatever `host` is. */
    bool is_proxy;  /* `host` is a trusted proxy, which has yet to say whom it speaks for. */
} tw_peer;

enum { TW_PROXY_HEADER_MAX_BYTES = 4096 };

tw_host tw_host_of_socket(const struct sockaddr_storage *address);

/* The other end of a socket. `proxies` may be NULL. */
tw_peer tw_peer_at(const tw_proxies *proxies, tw_host host);

static inline bool tw_peer_is_local(tw_peer peer) {
    return !peer.forwarded && tw_host_is_loopback(peer.host);
}

/* A hash of all the addresses that one customer is likely to hold. */
uint64_t tw_peer_household(tw_peer peer, uint64_t salt);

typedef struct {
    bool decided; /* If not, call again with more. */
    size_t size;  /* 0 if there is no header. */
    tw_peer peer;
} tw_proxy_header;

/* Reads the PROXY header that a connection's first bytes may be. Fails if there is one that is
 * malformed, too long, or not from a trusted proxy. */
tw_status tw_proxy_read(tw_peer from, tw_bytes input, tw_proxy_header *out, tw_error *err);

/* Who made a request. X-Forwarded-For or Forwarded is believed of a trusted proxy that has not
 * said otherwise; from anyone else, it shows only that there is a proxy. */
tw_peer tw_proxy_client(const tw_proxies *proxies, tw_peer from, const tw_http_head *request);
