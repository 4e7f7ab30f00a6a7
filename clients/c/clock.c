#include "c/clock.h"

#include "base/alloc.h"
#include "base/time.h"

void tw_clock_add(tw_clock *clock, uint64_t sent_us, uint64_t now_us, uint64_t tick) {
    if (sent_us > now_us) return;
    uint32_t at = clock->count++ % TW_CLOCK_SAMPLES;
    clock->samples[at].sent_us = sent_us;
    clock->samples[at].tick = tick;
    clock->samples[at].round_trip_us = now_us - sent_us;
}

/* The server reads once a tick, so a ping may have waited up to a tick there, and each sample gives
 * an upper bound. The least of them is the tightest; half a tick more allows for jitter. */
uint64_t tw_clock_input_tick(const tw_clock *clock, uint64_t now_us) {
    uint64_t least = clock->count ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < TW_MIN(clock->count, TW_CLOCK_SAMPLES); i++) {
        uint64_t since_us = now_us - clock->samples[i].sent_us;
        uint64_t ticks =
            (since_us * clock->tick_rate + TW_US_PER_S / 2 + TW_US_PER_S - 1) / TW_US_PER_S;
        least = TW_MIN(least, clock->samples[i].tick + ticks);
    }
    return least;
}

uint64_t tw_clock_round_trip_us(const tw_clock *clock) {
    uint64_t least = clock->count ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < TW_MIN(clock->count, TW_CLOCK_SAMPLES); i++)
        least = TW_MIN(least, clock->samples[i].round_trip_us);
    return least;
}
