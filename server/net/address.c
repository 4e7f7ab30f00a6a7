#include "net/address.h"

#include "base/text.h"
#include "http/proxy.h"

#include <netdb.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

tw_status tw_address_parse(const char *text, tw_address *out, tw_error *err) {
    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : "";
    size_t digits = strspn(port, "0123456789");
    if (colon == text || !digits || digits > 5 || port[digits] ||
        strtol(port, NULL, 10) > UINT16_MAX)
        return tw_fail(err, TW_ERR_ARGUMENT, "\"%s\" is not HOST:PORT, such as 127.0.0.1:7400",
                       text);
    char host[256];
    bool bracketed = text[0] == '[' && colon[-1] == ']';
    tw_text_format(host, sizeof host, "%.*s", (int)(colon - text) - 2 * bracketed,
                   text + bracketed);

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int failure = getaddrinfo(host, port, &hints, &found);
    if (failure) return tw_fail(err, TW_ERR_SYSTEM, "%s: %s", text, gai_strerror(failure));
    /* IPv4 if there is a choice, so that "localhost" means the address that is the default. */
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *each = found->ai_next; each; each = each->ai_next)
        if (chosen->ai_family != AF_INET && each->ai_family == AF_INET) chosen = each;
    *out = (tw_address){0};
    memcpy(&out->socket, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return TW_OK;
}

void tw_address_format(const tw_address *address, char out[TW_ADDRESS_TEXT_BYTES]) {
    char host[64] = "?", port[8] = "?";
    getnameinfo((const struct sockaddr *)&address->socket, sizeof address->socket, host,
                sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    tw_text_format(out, TW_ADDRESS_TEXT_BYTES,
                   address->socket.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

tw_host tw_address_host(const tw_address *address) {
    return tw_host_of_socket(&address->socket);
}

uint64_t tw_sockets_prepare(void) {
    signal(SIGPIPE, SIG_IGN);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}
