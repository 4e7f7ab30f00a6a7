#include "base/histogram.h"

#include "base/alloc.h"

void tw_histogram_add(tw_histogram *histogram, uint64_t duration_us) {
    uint32_t value = (uint32_t)TW_MIN(duration_us, UINT32_MAX);
    uint32_t shift = value < 128 ? 0 : 25 - (uint32_t)__builtin_clz(value);
    histogram->buckets[shift * 64 + (value >> shift)]++;
    histogram->count++;
    histogram->largest_us = TW_MAX(histogram->largest_us, value);
}

void tw_histogram_merge(tw_histogram *into, const tw_histogram *from) {
    for (size_t i = 0; i < TW_COUNT(into->buckets); i++) into->buckets[i] += from->buckets[i];
    into->count += from->count;
    into->largest_us = TW_MAX(into->largest_us, from->largest_us);
}

double tw_histogram_ms(const tw_histogram *histogram, double share) {
    uint64_t seen = 0;
    for (uint64_t i = 0; i < TW_COUNT(histogram->buckets); i++) {
        seen += histogram->buckets[i];
        if (seen == 0 || (double)seen < share * (double)histogram->count) continue;
        uint64_t shift = i < 128 ? 0 : i / 64 - 1;
        uint64_t top_us = ((i - shift * 64 + 1) << shift) - 1;
        return (double)TW_MIN(top_us, histogram->largest_us) / 1000;
    }
    return 0;
}
