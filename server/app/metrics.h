/* What the server tells Prometheus. A sample is plain data, so it can pass between threads. */
#pragma once
#include "base/buffer.h"
#include "wire.h"

#include <stdio.h>

enum {
    TW_METRICS_BOUNDS = 12,
    /* Maps past this many, and those with longer names, share the empty label. */
    TW_METRICS_MAX_MAPS = 64,
    TW_METRICS_MAX_NAME_BYTES = 255,
};

/* Durations since the start, in Prometheus's buckets. Zeroed, it is empty. */
typedef struct {
    uint64_t counts[TW_METRICS_BOUNDS + 1], sum_ns;
} tw_durations;

void tw_durations_add(tw_durations *durations, uint64_t duration_ns);

/* A map, together with its instances. */
typedef struct {
    char name[TW_METRICS_MAX_NAME_BYTES + 1];
    uint64_t players, entities, monsters, chunks, instances, script_bytes, waiting_hooks;
} tw_map_sample;

typedef struct {
    uint64_t healthy, ready, draining, tick_age_ns;
    uint64_t start_s, cpu_ns, memory_bytes, dropped_log_lines;

    tw_durations ticks;
    uint64_t tick_rate, ticks_missed, load;
    uint64_t players, connections, max_connections, stalled, backlog_bytes;
    uint64_t frames_sent, bytes_sent, bytes_received, resyncs, drops[TW_REASON_COUNT];
    uint64_t script_ns, script_errors;
    tw_durations commits;
    uint64_t saving_fails, save_failures, bytes_saved, unsaved_ns;
    uint64_t out_of_cluster, sessions_lost, renewal_age_ns, nodes;
    uint64_t leases, waiting_maps, orphaned_maps, differing_maps;

    size_t map_count;
    tw_map_sample maps[TW_METRICS_MAX_MAPS + 1];
} tw_sample;

/* Where to add a map's figures. Names that would make the same label share a place. */
tw_map_sample *tw_sample_map(tw_sample *sample, const char *name);

#define TW_METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Appends the sample in that format. */
void tw_metrics_write(const tw_sample *sample, tw_buffer *out);

/* A Markdown table of the metrics. */
void tw_metrics_print_reference(FILE *out);
