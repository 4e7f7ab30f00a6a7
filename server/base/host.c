#include "base/host.h"

#include "base/text.h"

#include <arpa/inet.h>

enum { IPV4_AT = 12, IPV4_PREFIX_BITS = 8 * IPV4_AT };

static const tw_host first_ipv4 = {{[10] = 0xff, 0xff}};

tw_host tw_host_of_ipv4(const void *four_bytes) {
    tw_host host = first_ipv4;
    memcpy(host.bytes + IPV4_AT, four_bytes, 4);
    return host;
}

static bool is_ipv4(tw_host host) {
    return memcmp(host.bytes, first_ipv4.bytes, IPV4_AT) == 0;
}

bool tw_host_is_loopback(tw_host host) {
    if (is_ipv4(host)) return host.bytes[IPV4_AT] == 127;
    return memcmp(&host, &in6addr_loopback, sizeof host) == 0;
}

tw_range tw_host_range(tw_host host, uint32_t bits) {
    for (uint32_t i = bits / 8; i < sizeof host.bytes; i++)
        host.bytes[i] &= (uint8_t)(i == bits / 8 ? 0xff00 >> bits % 8 : 0);
    return (tw_range){host, bits};
}

tw_range tw_host_household(tw_host host) {
    return tw_host_range(host, is_ipv4(host) ? TW_HOST_BITS : 64);
}

bool tw_range_contains(tw_range range, tw_host host) {
    tw_range around = tw_host_range(host, range.bits);
    return is_ipv4(host) == is_ipv4(range.first) &&
           memcmp(&around.first, &range.first, sizeof host) == 0;
}

tw_status tw_range_parse(const char *text, tw_range *out, tw_error *err) {
    char address[TW_RANGE_TEXT_BYTES];
    size_t length = strcspn(text, "/");
    tw_text_format(address, sizeof address, "%.*s", (int)length, text);
    tw_host host = first_ipv4;
    bool dotted = inet_pton(AF_INET, address, host.bytes + IPV4_AT) == 1;
    bool valid = dotted || inet_pton(AF_INET6, address, host.bytes) == 1;
    unsigned long bits = TW_HOST_BITS;
    if (text[length]) {
        const char *number = text + length + 1;
        size_t digits = strspn(number, "0123456789");
        valid = valid && digits && digits <= 3 && !number[digits];
        bits = strtoul(number, NULL, 10) + (dotted ? IPV4_PREFIX_BITS : 0);
    }
    if (!valid || bits > TW_HOST_BITS)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "\"%s\" is not an address or a range, such as 192.0.2.7 or 2001:db8::/48",
                       text);
    *out = tw_host_range(host, (uint32_t)bits);
    return TW_OK;
}

void tw_range_format(tw_range range, char out[TW_RANGE_TEXT_BYTES]) {
    bool dotted = is_ipv4(range.first);
    char address[INET6_ADDRSTRLEN];
    inet_ntop(dotted ? AF_INET : AF_INET6, range.first.bytes + (dotted ? IPV4_AT : 0), address,
              sizeof address);
    tw_text_format(out, TW_RANGE_TEXT_BYTES, range.bits == TW_HOST_BITS ? "%s" : "%s/%u", address,
                   range.bits - (dotted ? IPV4_PREFIX_BITS : 0));
}

void tw_host_archive(tw_archive *archive, uint32_t tag, tw_host *host) {
    tw_bytes bytes = tw_archive_bytes(archive, tag, (tw_bytes){host->bytes, sizeof host->bytes});
    if (tw_archive_reads(archive) &&
        tw_archive_require(archive, bytes.size == sizeof host->bytes, "an address is malformed"))
        memcpy(host->bytes, bytes.data, bytes.size);
}
