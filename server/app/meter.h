/* Figures over the last ten whole seconds. A zeroed meter has seen nothing. */
#pragma once
#include "base/histogram.h"

enum { TW_METER_SECONDS = 10 };

typedef struct {
    /* A ring: the second in progress, and those before it. */
    struct tw_meter_second {
        uint64_t start_ns, bytes_before;
        tw_histogram ticks;
    } seconds[TW_METER_SECONDS + 1];
    uint64_t started; /* How many seconds have been. */
} tw_meter;

typedef struct {
    double ticks_per_s, bytes_per_s;
    double p50_ms, p99_ms, max_ms;
} tw_reading;

/* `bytes_sent` is the total so far. */
void tw_meter_add_tick(tw_meter *meter, uint64_t start_ns, uint64_t end_ns, uint64_t bytes_sent);

/* All zero during the first second. */
tw_reading tw_meter_read(const tw_meter *meter);
