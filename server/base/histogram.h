/* Percentiles of durations in fixed memory, to within 2%. A zeroed histogram is empty. */
#pragma once
#include <stdint.h>

typedef struct {
    uint64_t count, largest_us;
    uint64_t buckets[27 * 64]; /* 64 for each doubling, up to 2^32 microseconds. */
} tw_histogram;

void tw_histogram_add(tw_histogram *histogram, uint64_t duration_us);
void tw_histogram_merge(tw_histogram *into, const tw_histogram *from);

/* The duration that `share` (0 to 1) of the samples do not exceed; 0 if there are none. */
double tw_histogram_ms(const tw_histogram *histogram, double share);
