/* The countdown to a planned stop, and the warnings on the way. Zeroed, there is none. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TW_DRAIN_MAX_TEXT_BYTES = 900,
    TW_DRAIN_NOTICE_BYTES = TW_DRAIN_MAX_TEXT_BYTES + 64,
};

typedef struct {
    bool active;
    uint64_t start_ns, end_ns;
    uint32_t warning_s; /* The next is due with this long left. 0 if none is to come. */
    char text[TW_DRAIN_MAX_TEXT_BYTES + 1];
} tw_drain;

/* `text`, which may be "", follows each warning. */
tw_drain tw_drain_begin(uint64_t now_ns, uint32_t seconds, const char *text);

/* Rounded up. */
uint32_t tw_drain_left_s(const tw_drain *drain, uint64_t now_ns);

/* True, once, when a warning is due: at the start, and at round times after it. */
bool tw_drain_warn(tw_drain *drain, uint64_t now_ns, char notice[TW_DRAIN_NOTICE_BYTES]);

bool tw_drain_is_over(const tw_drain *drain, uint64_t now_ns, size_t players);
