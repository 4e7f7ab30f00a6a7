#include "app/metrics.h"

#include "base/text.h"
#include "base/time.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stddef.h>

/* 50 ms, a tick at the usual rate, is a bound, so that overruns can be counted exactly. */
static const uint64_t bounds_us[TW_METRICS_BOUNDS] = {
    250, 500, 1000, 2500, 5000, 10000, 25000, 50000, 100000, 250000, 1000000, 5000000};

typedef enum { GAUGE, COUNTER, HISTOGRAM } metric_type;
typedef enum { NO_LABEL, BY_REASON, BY_MAP } metric_label;

static const char *const type_names[] = {"gauge", "counter", "histogram"};
static const char *const label_names[] = {"", "reason", "map"};

#define AT(field) .offset = offsetof(tw_sample, field)
#define PER_MAP(field) .offset = offsetof(tw_map_sample, field), .label = BY_MAP

typedef struct {
    const char *name;
    metric_type type;
    const char *summary;
    size_t offset;
    metric_label label;
    bool in_ns; /* It is shown in seconds. */
} metric;

static const metric metrics[] = {
    {"tileward_healthy", GAUGE, "1 while /healthz passes.", AT(healthy)},
    {"tileward_ready", GAUGE, "1 while /readyz passes.", AT(ready)},
    {"tileward_draining", GAUGE, "1 during a drain.", AT(draining)},
    {"tileward_tick_duration_seconds", HISTOGRAM,
     "Time to apply input, step every map and encode the changes.", AT(ticks)},
    {"tileward_tick_age_seconds", GAUGE, "Time since the last tick ended.", AT(tick_age_ns),
     .in_ns = true},
    {"tileward_tick_rate_hertz", GAUGE, "The setting tick.rate.", AT(tick_rate)},
    {"tileward_ticks_missed_total", COUNTER, "Ticks given up after stalls.", AT(ticks_missed)},
    {"tileward_load_level", GAUGE,
     "0 is normal; 1 delays far changes; 2 also holds joins; at 3 game time slips.", AT(load)},
    {"tileward_players", GAUGE, "Players, with those who may yet resume.", AT(players)},
    {"tileward_connections", GAUGE, "Open game connections.", AT(connections)},
    {"tileward_connections_limit", GAUGE, "The most that there may be.", AT(max_connections)},
    {"tileward_connections_stalled", GAUGE, "Connections whose backlog is over its limit.",
     AT(stalled)},
    {"tileward_backlog_bytes", GAUGE, "Bytes waiting for clients to read them.", AT(backlog_bytes)},
    {"tileward_sent_frames_total", COUNTER, "Frames sent to clients.", AT(frames_sent)},
    {"tileward_sent_bytes_total", COUNTER, "Bytes sent to clients.", AT(bytes_sent)},
    {"tileward_received_bytes_total", COUNTER, "Bytes read from clients.", AT(bytes_received)},
    {"tileward_resyncs_total", COUNTER, "Fresh starts given to clients that had stalled.",
     AT(resyncs)},
    {"tileward_refusals_total", COUNTER, "Clients refused or dropped, by their Goodbye's reason.",
     AT(drops), .label = BY_REASON},
    {"tileward_script_seconds_total", COUNTER, "Time in rules, with the methods that they call.",
     AT(script_ns), .in_ns = true},
    {"tileward_script_errors_total", COUNTER, "Errors in rules.", AT(script_errors)},
    {"tileward_commit_duration_seconds", HISTOGRAM,
     "Time until a commit is on disk, with any retries. Empty ones do not count.", AT(commits)},
    {"tileward_saving_failing", GAUGE, "1 while saving fails.", AT(saving_fails)},
    {"tileward_save_failures_total", COUNTER, "Failed attempts to commit.", AT(save_failures)},
    {"tileward_saved_bytes_total", COUNTER, "Bytes of records committed.", AT(bytes_saved)},
    {"tileward_unsaved_seconds", GAUGE, "The age of what is on disk; 0 if nothing is saved.",
     AT(unsaved_ns), .in_ns = true},
    {"tileward_log_dropped_lines_total", COUNTER,
     "Lines dropped while the log's reader was behind.", AT(dropped_log_lines)},
    {"tileward_cluster_nodes", GAUGE, "Nodes in its cluster; 0 if it is in none.", AT(nodes)},
    {"tileward_cluster_rejoining", GAUGE, "1 while a node has no session, and so no maps.",
     AT(out_of_cluster)},
    {"tileward_cluster_sessions_lost_total", COUNTER,
     "Times that the node has had to stop its maps.", AT(sessions_lost)},
    {"tileward_cluster_renewal_age_seconds", GAUGE, "Time since its session was last renewed.",
     AT(renewal_age_ns), .in_ns = true},
    {"tileward_cluster_leases", GAUGE, "Maps and instances that the node holds.", AT(leases)},
    {"tileward_cluster_maps_waiting", GAUGE, "The cluster's that are between nodes.",
     AT(waiting_maps)},
    {"tileward_cluster_maps_orphaned", GAUGE, "The cluster's that no node can run.",
     AT(orphaned_maps)},
    {"tileward_cluster_maps_differing", GAUGE,
     "Maps whose file, rules or settings on this node are not the cluster's.", AT(differing_maps)},
    {"tileward_map_players", GAUGE, "Players on a map.", PER_MAP(players)},
    {"tileward_map_entities", GAUGE, "Entities on a map.", PER_MAP(entities)},
    {"tileward_map_monsters", GAUGE, "Monsters on a map.", PER_MAP(monsters)},
    {"tileward_map_chunks", GAUGE, "Chunks of a map that are in memory.", PER_MAP(chunks)},
    {"tileward_map_instances", GAUGE, "Open instances of a map.", PER_MAP(instances)},
    {"tileward_map_script_memory_bytes", GAUGE, "Memory that a map's rules hold.",
     PER_MAP(script_bytes)},
    {"tileward_map_waiting_hooks", GAUGE, "Hooks that a map's rules have yet to run.",
     PER_MAP(waiting_hooks)},
    {"process_start_time_seconds", GAUGE, "When the server started, since 1970.", AT(start_s)},
    {"process_cpu_seconds_total", COUNTER, "Processor time of all threads.", AT(cpu_ns),
     .in_ns = true},
    {"process_resident_memory_bytes", GAUGE, "Resident memory.", AT(memory_bytes)},
};

void tw_durations_add(tw_durations *durations, uint64_t duration_ns) {
    size_t bucket = 0;
    while (bucket < TW_METRICS_BOUNDS && duration_ns > bounds_us[bucket] * TW_NS_PER_US) bucket++;
    durations->counts[bucket]++;
    durations->sum_ns += duration_ns;
}

static tw_map_sample *find_map(tw_sample *sample, const char *label) {
    for (size_t i = 0; i < sample->map_count; i++)
        if (strcmp(sample->maps[i].name, label) == 0) return &sample->maps[i];
    return NULL;
}

tw_map_sample *tw_sample_map(tw_sample *sample, const char *name) {
    tw_map_sample fresh = {0};
    if (strlen(name) < sizeof fresh.name) tw_text_format(fresh.name, sizeof fresh.name, "%s", name);
    tw_text_make_plain(fresh.name);
    tw_map_sample *map = find_map(sample, fresh.name);
    if (!map && sample->map_count >= TW_METRICS_MAX_MAPS) {
        *fresh.name = '\0';
        map = find_map(sample, "");
    }
    if (map) return map;
    sample->maps[sample->map_count] = fresh;
    return &sample->maps[sample->map_count++];
}

__attribute__((format(printf, 2, 3))) static void add(tw_buffer *out, const char *format, ...) {
    char text[256]; /* It is given only numbers, and the table's texts. */
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    tw_buffer_append(out, text, strlen(text));
}

static void add_value(tw_buffer *out, uint64_t value, bool in_ns) {
    if (in_ns)
        add(out, " %" PRIu64 ".%09" PRIu64 "\n", value / TW_NS_PER_S, value % TW_NS_PER_S);
    else
        add(out, " %" PRIu64 "\n", value);
}

/* `label` is plain text, so it has no line break to escape. */
static void add_series(tw_buffer *out, const metric *row, const char *label, uint64_t value) {
    add(out, "%s", row->name);
    if (label) {
        add(out, "{%s=\"", label_names[row->label]);
        for (; *label; label++) {
            if (*label == '"' || *label == '\\') tw_vec_push(out, '\\');
            tw_vec_push(out, (uint8_t)*label);
        }
        add(out, "\"}");
    }
    add_value(out, value, row->in_ns);
}

static void add_histogram(tw_buffer *out, const char *name, const tw_durations *durations) {
    uint64_t count = 0;
    for (size_t i = 0; i <= TW_METRICS_BOUNDS; i++) {
        if (i < TW_METRICS_BOUNDS)
            add(out, "%s_bucket{le=\"%g\"}", name, (double)bounds_us[i] / 1e6);
        else
            add(out, "%s_bucket{le=\"+Inf\"}", name);
        count += durations->counts[i];
        add_value(out, count, false);
    }
    add(out, "%s_sum", name);
    add_value(out, durations->sum_ns, true);
    add(out, "%s_count %" PRIu64 "\n", name, count);
}

static const void *field_of(const void *record, const metric *row) {
    return (const char *)record + row->offset;
}

static void add_metric(tw_buffer *out, const metric *row, const tw_sample *sample) {
    const uint64_t *values = field_of(sample, row);
    if (row->type == HISTOGRAM) {
        add_histogram(out, row->name, field_of(sample, row));
    } else if (row->label == BY_REASON) {
        for (Tileward__Reason reason = 1; (int)reason < TW_REASON_COUNT; reason++)
            add_series(out, row, tw_wire_reason_name(reason), values[reason]);
    } else if (row->label == BY_MAP) {
        for (const tw_map_sample *map = sample->maps; map < sample->maps + sample->map_count; map++)
            add_series(out, row, map->name, *(const uint64_t *)field_of(map, row));
    } else {
        add_series(out, row, NULL, *values);
    }
}

void tw_metrics_write(const tw_sample *sample, tw_buffer *out) {
    for (const metric *row = metrics; row < metrics + TW_COUNT(metrics); row++) {
        add(out, "# HELP %s %s\n", row->name, row->summary);
        add(out, "# TYPE %s %s\n", row->name, type_names[row->type]);
        add_metric(out, row, sample);
    }
}

void tw_metrics_print_reference(FILE *out) {
    fputs("| Metric | Type | Label | Meaning |\n| --- | --- | --- | --- |\n", out);
    for (const metric *row = metrics; row < metrics + TW_COUNT(metrics); row++)
        fprintf(out, "| `%s` | %s | %s | %s |\n", row->name, type_names[row->type],
                label_names[row->label], row->summary);
}
