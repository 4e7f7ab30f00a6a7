/* A load test: many bots on one thread, joined, run for a time, and measured. */
#pragma once
#include "base/error.h"
#include "bots/papers.h"
#include "bots/places.h"
#include "bots/play.h"

#include <stdbool.h>
#include <stdint.h>

/* Rates and latencies cover the time since the last bot joined; counts cover the whole run. */
typedef struct {
    uint32_t joined, dropped;
    uint64_t checks, mismatches, in_walls, resyncs, resumes;
    uint64_t redirects, handoffs, moves, failovers;
    double handoff_p50_ms, handoff_p99_ms, handoff_max_ms, longest_gap_ms; /* Of the whole run. */
    uint64_t actions, hits, deaths;
    uint64_t orders, orders_confirmed;
    double join_seconds, seconds;
    double ticks_per_s, bytes_per_client_s, inputs_per_client_s;
    double latency_p50_ms, latency_p99_ms; /* From an input to its acknowledgement. */
    double join_latency_p99_ms;            /* The same, while bots were still joining. */
    double orders_per_s, order_latency_p50_ms, order_latency_p99_ms; /* Of those confirmed. */
} tw_swarm_report;

typedef struct {
    const char *const *addresses; /* At least one. The bots are dealt out among them. */
    size_t address_count;
    bool websocket;
    tw_bot_locate *locate;
    const tw_bot_portal *portals; /* For travel, at least one. */
    size_t portal_count;
    const char *map; /* May be NULL. */
    const tw_bot_papers *papers;
    const tw_play *play;
    uint32_t count;
    double seconds, turn_ms;
    uint64_t seed;
    bool verify; /* Every bot keeps a mirror and checks it, instead of one in a hundred. */
    void (*on_progress)(const tw_swarm_report *so_far); /* Once a second. May be NULL. */
} tw_swarm_config;

/* SIGINT or SIGTERM ends the run early, after the last checks unless it comes again. Fails if a bot
 * did not join, was dropped, or saw a mismatch or a body in a wall; the report is filled in even
 * so. */
tw_status tw_swarm_run(const tw_swarm_config *config, tw_swarm_report *report, tw_error *err);
