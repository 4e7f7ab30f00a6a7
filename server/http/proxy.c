#include "http/proxy.h"

#include "base/random.h"

#include <arpa/inet.h>
#include <strings.h>

enum {
    LINE_MAX_BYTES = 107,
    /* A header of version 2 is a signature, a command, a family, a length, and the addresses. */
    COMMAND_AT = 12,
    FAMILY_AT = 13,
    LENGTH_AT = 14,
    ADDRESSES_AT = 16,
    LOCAL_COMMAND = 0x20,
    PROXY_COMMAND = 0x21,
    TCP_OVER_IPV4 = 0x11,
    TCP_OVER_IPV6 = 0x21,
};

tw_host tw_host_of_socket(const struct sockaddr_storage *address) {
    if (address->ss_family != AF_INET6)
        return tw_host_of_ipv4(&((const struct sockaddr_in *)address)->sin_addr);
    tw_host host;
    memcpy(&host, &((const struct sockaddr_in6 *)address)->sin6_addr, sizeof host);
    return host;
}

tw_peer tw_peer_at(const tw_proxies *proxies, tw_host host) {
    if (!proxies) return (tw_peer){host};
    TW_EACH (range, proxies)
        if (tw_range_contains(*range, host))
            return (tw_peer){host, .forwarded = true, .is_proxy = true};
    return (tw_peer){host};
}

uint64_t tw_peer_household(tw_peer peer, uint64_t salt) {
    tw_range household = tw_host_household(peer.host);
    uint64_t halves[2];
    memcpy(halves, household.first.bytes, sizeof halves);
    return tw_mix(tw_mix(halves[0] ^ salt) + halves[1]);
}

static bool read_host(int family, const char *text, tw_host *out) {
    tw_host host;
    if (inet_pton(family, text, &host) != 1) return false;
    *out = family == AF_INET ? tw_host_of_ipv4(&host) : host;
    return true;
}

static bool is_port(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && !text[digits] && strtol(text, NULL, 10) <= UINT16_MAX;
}

/* As in "PROXY TCP4 192.0.2.1 192.0.2.2 50000 443". */
static bool read_line(tw_bytes input, tw_proxy_header *out) {
    const uint8_t *end = memmem(input.data, TW_MIN(input.size, LINE_MAX_BYTES), "\r\n", 2);
    if (!end) return input.size < LINE_MAX_BYTES;
    char line[LINE_MAX_BYTES] = "", *rest = line;
    memcpy(line, input.data, (size_t)(end - input.data));
    out->size = (size_t)(end - input.data) + 2;
    out->decided = true;
    const char *words[6];
    for (size_t i = 0; i < TW_COUNT(words); i++) words[i] = rest ? strsep(&rest, " ") : "";
    if (strcmp(words[1], "UNKNOWN") == 0) return true;
    int family = strcmp(words[1], "TCP4") == 0 ? AF_INET : AF_INET6;
    return (family == AF_INET || strcmp(words[1], "TCP6") == 0) && !rest &&
           read_host(family, words[2], &out->peer.host) &&
           read_host(family, words[3], &(tw_host){0}) && is_port(words[4]) && is_port(words[5]);
}

static bool read_block(tw_bytes input, tw_proxy_header *out) {
    if (input.size < ADDRESSES_AT) return true;
    uint8_t command = input.data[COMMAND_AT], family = input.data[FAMILY_AT];
    size_t length = (size_t)input.data[LENGTH_AT] << 8 | input.data[LENGTH_AT + 1];
    if (command != LOCAL_COMMAND && command != PROXY_COMMAND) return false;
    if (ADDRESSES_AT + length > TW_PROXY_HEADER_MAX_BYTES) return false;
    if (input.size < ADDRESSES_AT + length) return true;
    out->size = ADDRESSES_AT + length;
    out->decided = true;
    /* For its own health checks, and for other kinds of socket, the proxy stands for itself. */
    if (command == LOCAL_COMMAND || (family != TCP_OVER_IPV4 && family != TCP_OVER_IPV6))
        return true;
    size_t host_bytes = family == TCP_OVER_IPV4 ? sizeof(struct in_addr) : sizeof(struct in6_addr);
    if (length < 2 * (host_bytes + sizeof(in_port_t))) return false;
    if (family == TCP_OVER_IPV4)
        out->peer.host = tw_host_of_ipv4(input.data + ADDRESSES_AT);
    else
        memcpy(&out->peer.host, input.data + ADDRESSES_AT, host_bytes);
    return true;
}

tw_status tw_proxy_read(tw_peer from, tw_bytes input, tw_proxy_header *out, tw_error *err) {
    /* Neither an HTTP request nor a Hello can start with either. */
    static const struct {
        const char *signature;
        size_t size;
        bool (*read)(tw_bytes input, tw_proxy_header *out);
    } versions[] = {{"PROXY ", 6, read_line}, {"\r\n\r\n\0\r\nQUIT\n", COMMAND_AT, read_block}};
    *out = (tw_proxy_header){.peer = from};
    if (!input.size) return TW_OK;
    for (size_t i = 0; i < TW_COUNT(versions); i++) {
        if (memcmp(input.data, versions[i].signature, TW_MIN(input.size, versions[i].size)) != 0)
            continue;
        if (input.size < versions[i].size) return TW_OK;
        if (!from.is_proxy)
            return tw_fail(err, TW_ERR_BLOCKED,
                           "a PROXY header came from an address that is not in proxy.trusted");
        out->peer.is_proxy = false;
        if (versions[i].read(input, out)) return TW_OK;
        return tw_fail(err, TW_ERR_FORMAT, "a PROXY header of version %zu is malformed or too long",
                       i + 1);
    }
    out->decided = true;
    return TW_OK;
}

/* Takes 192.0.2.1 or 2001:db8::1, and for=192.0.2.1:80 or for="[2001:db8::1]:80" among others. */
static bool read_hop(const char *hop, size_t length, tw_host *out) {
    char text[256] = "";
    if (length >= sizeof text) return false;
    memcpy(text, hop, length);
    char *host = strcasestr(text, "for=");
    host = host ? host + strlen("for=") : text;
    host += strspn(host, " \t\"[");
    host[strcspn(host, " \t\"];")] = '\0';
    if (read_host(AF_INET6, host, out)) return true;
    host[strcspn(host, ":")] = '\0';
    return read_host(AF_INET, host, out);
}

/* Each proxy appends the address that it saw, so all before the last stranger is hearsay. */
static tw_host follow_hops(const tw_proxies *proxies, tw_host host, const char *hops) {
    for (size_t end = strlen(hops); tw_peer_at(proxies, host).is_proxy;) {
        const char *comma = memrchr(hops, ',', end), *hop = comma ? comma + 1 : hops;
        if (!read_hop(hop, end - (size_t)(hop - hops), &host) || !comma) break;
        end = (size_t)(comma - hops);
    }
    return host;
}

tw_peer tw_proxy_client(const tw_proxies *proxies, tw_peer from, const tw_http_head *request) {
    const char *hops = tw_http_header(request, "X-Forwarded-For");
    if (!hops) hops = tw_http_header(request, "Forwarded");
    return (tw_peer){hops && from.is_proxy ? follow_hops(proxies, from.host, hops) : from.host,
                     .forwarded = from.forwarded || hops || tw_http_header(request, "X-Real-IP")};
}
