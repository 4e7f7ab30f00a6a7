/* Where a client is on the internet, as plain data. */
#pragma once
#include "base/archive.h"
#include "base/error.h"

/* An IPv6 address. One of IPv4 is held as ::ffff:a.b.c.d, so that each has one spelling. */
typedef struct {
    uint8_t bytes[16];
} tw_host;

/* The hosts whose first `bits` are those of `first`, the rest of whose bits are 0. */
typedef struct {
    tw_host first;
    uint32_t bits;
} tw_range;

enum { TW_HOST_BITS = 128, TW_RANGE_TEXT_BYTES = 52 };

tw_host tw_host_of_ipv4(const void *four_bytes);
bool tw_host_is_loopback(tw_host host);

tw_range tw_host_range(tw_host host, uint32_t bits);

/* All that one customer is likely to hold: an IPv4 address, or a /64 of IPv6. */
tw_range tw_host_household(tw_host host);

/* No IPv6 range has an IPv4 host in it. */
bool tw_range_contains(tw_range range, tw_host host);

/* Takes an address, or a range such as 192.0.2.0/24. Looks up no name. */
tw_status tw_range_parse(const char *text, tw_range *out, tw_error *err);
void tw_range_format(tw_range range, char out[TW_RANGE_TEXT_BYTES]);

void tw_host_archive(tw_archive *archive, uint32_t tag, tw_host *host);
