/* Works out, from pings, which tick an input sent now will reach the server in time for. */
#pragma once
#include <stdint.h>

enum { TW_CLOCK_SAMPLES = 8 };

/* Zeroed but for its rate, a clock knows nothing. */
typedef struct {
    uint32_t tick_rate;
    uint32_t count; /* Of samples ever taken. */
    struct {
        uint64_t sent_us, tick, round_trip_us;
    } samples[TW_CLOCK_SAMPLES];
} tw_clock;

/* A ping sent at `sent_us` was answered at `now_us` with `tick`. */
void tw_clock_add(tw_clock *clock, uint64_t sent_us, uint64_t now_us, uint64_t tick);

/* Each is 0 until there is a sample. */
uint64_t tw_clock_input_tick(const tw_clock *clock, uint64_t now_us);
uint64_t tw_clock_round_trip_us(const tw_clock *clock);
