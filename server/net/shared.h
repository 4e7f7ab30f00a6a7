/* What the tick's thread and the I/O threads have in common. */
#pragma once
#include "net/door.h"
#include "net/event.h"
#include "net/figures.h"
#include "wire.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct {
    tw_door *door; /* Must outlive the net. */
    uint32_t threads;
    bool use_uring;
    bool public_figures; /* Players may ask for them too. */
    uint32_t tick_rate, input_lead_ticks;
    uint32_t max_connections, joins_per_tick;
    uint32_t message_bytes, messages_per_s, backlog_bytes;
    uint32_t handshake_ms, silence_ms, idle_ms, stall_ms;
} tw_net_config;

/* A socket on its way to an I/O thread. */
typedef struct {
    uv_os_sock_t socket;
    tw_peer peer;
    bool is_websocket;
    tw_buffer early;     /* What came after a WebSocket's handshake, and was read with it. */
    const char *refusal; /* Constant text, if it is only to be told Goodbye. */
} tw_newcomer;

/* Where clients reach a cluster's node. It owns its texts. */
typedef struct {
    char *address, *websocket;
} tw_gate;

typedef TW_VEC(tw_gate) tw_gates;

/* Why a client is to be told Goodbye. */
typedef struct {
    tw_seat seat;
    Tileward__Reason reason;
    char *text;
    /* The rest is for a redirect. */
    tw_gate gate;
    char *ticket;
    uint32_t waited_ms;
} tw_farewell;

/* Any thread may read these. */
typedef struct {
    atomic_uint_fast64_t connections, stalled, backlog_bytes; /* Now; the rest are totals. */
    atomic_uint_fast64_t frames_sent, bytes_sent, bytes_received, resyncs;
    atomic_uint_fast64_t drops[TW_REASON_COUNT];
    atomic_bool uses_uring;
} tw_net_stats;

typedef struct {
    tw_net_config config; /* Constant. */
    tw_net_stats stats;
    tw_figures figures;
    atomic_bool joins_held;
    uv_mutex_t lock; /* Guards `events`. */
    tw_events events;
    uv_mutex_t gates_lock;
    tw_gates gates;
} tw_net_shared;
