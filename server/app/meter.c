#include "app/meter.h"

#include "base/alloc.h"
#include "base/time.h"

enum { RING = TW_METER_SECONDS + 1 };

void tw_meter_add_tick(tw_meter *meter, uint64_t start_ns, uint64_t end_ns, uint64_t bytes_sent) {
    struct tw_meter_second *second = &meter->seconds[(meter->started + RING - 1) % RING];
    if (!meter->started || start_ns / TW_NS_PER_S != second->start_ns / TW_NS_PER_S) {
        second = &meter->seconds[meter->started++ % RING];
        *second = (struct tw_meter_second){.start_ns = start_ns, .bytes_before = bytes_sent};
    }
    tw_histogram_add(&second->ticks, (end_ns - start_ns) / 1000);
}

tw_reading tw_meter_read(const tw_meter *meter) {
    if (meter->started < 2) return (tw_reading){0};
    uint64_t newest = meter->started - 1, oldest = newest - TW_MIN(newest, TW_METER_SECONDS);
    tw_histogram ticks = {0};
    for (uint64_t i = oldest; i < newest; i++)
        tw_histogram_merge(&ticks, &meter->seconds[i % RING].ticks);
    const struct tw_meter_second *from = &meter->seconds[oldest % RING],
                                 *to = &meter->seconds[newest % RING];
    double seconds = (double)(to->start_ns - from->start_ns) / TW_NS_PER_S;
    return (tw_reading){.ticks_per_s = (double)ticks.count / seconds,
                        .bytes_per_s = (double)(to->bytes_before - from->bytes_before) / seconds,
                        .p50_ms = tw_histogram_ms(&ticks, 0.5),
                        .p99_ms = tw_histogram_ms(&ticks, 0.99),
                        .max_ms = tw_histogram_ms(&ticks, 1)};
}
