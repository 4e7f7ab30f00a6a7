/* Network addresses as people write them, and the process-wide set-up that sockets need. */
#pragma once
#include "base/host.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

typedef struct {
    struct sockaddr_storage socket;
} tw_address;

enum { TW_ADDRESS_TEXT_BYTES = 80 };

/* Takes HOST:PORT, with an IPv6 host in brackets. May block to look up a name. */
tw_status tw_address_parse(const char *text, tw_address *out, tw_error *err);

void tw_address_format(const tw_address *address, char out[TW_ADDRESS_TEXT_BYTES]);
tw_host tw_address_host(const tw_address *address);

/* Ignores SIGPIPE, and raises the limit on open files as far as allowed. Returns that limit. */
uint64_t tw_sockets_prepare(void);
