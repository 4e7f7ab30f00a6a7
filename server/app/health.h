/* The operator's port: /metrics, /healthz and /readyz. It answers on a thread of its own from what
 * it was last told, so it answers while maps load and when ticks have stopped. Call from the thread
 * that ticks. */
#pragma once
#include "app/metrics.h"
#include "config/config.h"
#include "http/server.h"

#define TW_HEALTH_USUAL_ADDRESS "127.0.0.1:7402"

typedef struct tw_health tw_health;

/* It says that the server is loading, until the first tick. */
tw_status tw_health_start(const tw_config *config, tw_health **out, tw_error *err);
void tw_health_destroy(tw_health *health);

/* NULL if it is off. */
const tw_http_server *tw_health_server(const tw_health *health);

/* Copies the figures that are served from now on. It fills in those of the process and its health
 * by itself. */
void tw_health_publish(tw_health *health, const tw_sample *sample);

/* `end_ns` is by uv_hrtime; or 0, to say that the server is loading until the next. */
void tw_health_note_tick(tw_health *health, uint64_t end_ns);

/* Ticks have ended on purpose, and the last save may take a while. */
void tw_health_note_stop(tw_health *health);
