/* Units of time, and the system's clocks. The units have 64 bits, so a product with one has too. */
#pragma once
#include <stdint.h>
#include <time.h>

#define TW_NS_PER_US UINT64_C(1000)
#define TW_NS_PER_MS UINT64_C(1000000)
#define TW_NS_PER_S UINT64_C(1000000000)
#define TW_US_PER_MS UINT64_C(1000)
#define TW_US_PER_S UINT64_C(1000000)

static inline uint64_t tw_time_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * TW_NS_PER_S + (uint64_t)now.tv_nsec;
}

/* Since 1970 in UTC. */
int64_t tw_time_now_ms(void);
