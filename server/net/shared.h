/* What the tick's thread and the I/O threads have in common. */
#pragma once
#include "wire.h"
#include "world/avatar.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct {
    uint32_t threads;
    bool use_uring;
    uint32_t tick_rate, input_lead_ticks;
    uint32_t max_connections, joins_per_tick;
    uint32_t message_bytes, messages_per_s, backlog_bytes;
    uint32_t handshake_ms, silence_ms, idle_ms, stall_ms;
} tw_net_config;

typedef enum {
    TW_EVENT_JOIN, /* A seat's first event, unless the client goes before it is let in. */
    TW_EVENT_INPUT,
    TW_EVENT_SILENCE,
    TW_EVENT_CHECK,
    TW_EVENT_RESYNC,
    TW_EVENT_LEAVE, /* Follows every join, and comes before the seat's next one. */
} tw_event_kind;

/* Something that a client did, already checked. */
typedef struct {
    tw_event_kind kind;
    tw_seat seat;
    tw_input input;
    char *name, *map; /* Of a join, and owned by the event. */
} tw_event;

typedef TW_VEC(tw_event) tw_events;

/* Frees what the events own, and empties the list but keeps its room. */
static inline void tw_events_reset(tw_events *events) {
    TW_EACH (event, events) {
        free(event->name);
        free(event->map);
    }
    events->count = 0;
}

/* Any thread may read these. */
typedef struct {
    atomic_uint_fast64_t connections; /* Open now; the rest are totals. */
    atomic_uint_fast64_t frames_sent, bytes_sent, resyncs;
    atomic_uint_fast64_t drops[TW_REASON_COUNT];
    atomic_bool uses_uring;
} tw_net_stats;

typedef struct {
    tw_net_config config; /* Constant. */
    tw_net_stats stats;
    atomic_bool joins_held;
    uv_mutex_t lock; /* Guards `events`. */
    tw_events events;
} tw_net_shared;
