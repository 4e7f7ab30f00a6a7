/* A rate limit in one number: the time at which all that was spent will have been earned. */
#pragma once
#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

enum { TW_ALLOWANCE_BURST_US = 3 * 1000 * 1000 }; /* A rate may be saved up for this long. */

/* Pays for `count` things, which came at some time from `since_ms` to `now_ms`, if it can. */
static inline bool tw_allowance_spend(uint64_t *allowance_us, uint64_t count, uint32_t per_s,
                                      uint64_t since_ms, uint64_t now_ms) {
    uint64_t paid_us = TW_MAX(*allowance_us, since_ms * 1000) + count * 1000000 / per_s;
    if (paid_us > now_ms * 1000 + TW_ALLOWANCE_BURST_US) return false;
    *allowance_us = paid_us;
    return true;
}
