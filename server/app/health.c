#include "app/health.h"

#include "app/web.h"
#include "base/log.h"
#include "base/time.h"

#include <time.h>

typedef struct {
    tw_sample sample;
    uint64_t tick_ns; /* When the last ended, or 0 before the first. */
    bool stopping;
} report;

struct tw_health {
    tw_http_server *server;
    uint64_t stall_ns, start_s;
    uv_mutex_t lock; /* Guards `latest`, and is held only to copy. */
    report latest;
};

static uint64_t tick_age_ns(const report *seen) {
    return seen->tick_ns ? uv_hrtime() - seen->tick_ns : 0;
}

/* A restart is no cure for a long load or a long last save, so neither is unhealthy. */
static const char *why_unhealthy(const tw_health *health, const report *seen) {
    return !seen->stopping && tick_age_ns(seen) > health->stall_ns ? "ticks have stopped" : NULL;
}

static const char *why_unready(const tw_health *health, const report *seen) {
    if (seen->stopping) return "stopping";
    if (seen->sample.draining) return "draining";
    if (seen->sample.out_of_cluster) return "out of the cluster";
    if (!seen->tick_ns) return "loading";
    if (seen->sample.saving_fails) return "saving is failing";
    return why_unhealthy(health, seen);
}

static void give_verdict(tw_http_answer *answer, const char *fault) {
    tw_http_answer_text(answer, fault ? 503 : 200, "%s", fault ? fault : "ok");
}

static void give_metrics(const tw_health *health, report *seen, tw_http_answer *answer) {
    tw_sample *sample = &seen->sample;
    sample->healthy = !why_unhealthy(health, seen);
    sample->ready = !why_unready(health, seen);
    sample->tick_age_ns = tick_age_ns(seen);
    sample->start_s = health->start_s;
    sample->dropped_log_lines = tw_log_dropped_lines();
    sample->cpu_ns = tw_time_ns(CLOCK_PROCESS_CPUTIME_ID);
    size_t memory_bytes = 0;
    uv_resident_set_memory(&memory_bytes);
    sample->memory_bytes = memory_bytes;
    answer->type = TW_METRICS_TYPE;
    tw_metrics_write(sample, &answer->body);
}

static void on_request(void *context, const tw_http_head *request, tw_http_answer *answer) {
    tw_health *health = context;
    uv_mutex_lock(&health->lock);
    report seen = health->latest;
    uv_mutex_unlock(&health->lock);
    if (strcmp(request->path, "/metrics") == 0)
        give_metrics(health, &seen, answer);
    else if (strcmp(request->path, "/healthz") == 0)
        give_verdict(answer, why_unhealthy(health, &seen));
    else if (strcmp(request->path, "/readyz") == 0)
        give_verdict(answer, why_unready(health, &seen));
    else
        tw_http_answer_text(answer, 404, "this port has /metrics, /healthz and /readyz");
}

tw_status tw_health_start(const tw_config *config, tw_health **out, tw_error *err) {
    tw_health *health = tw_alloc(1, sizeof *health);
    health->stall_ns = (uint64_t)tw_config_count(config, TW_KEY_HEALTH_STALL_MS) * TW_NS_PER_MS;
    health->start_s = (uint64_t)time(NULL);
    if (uv_mutex_init(&health->lock)) abort();
    tw_http_config terms = {.context = health, .answer = on_request};
    tw_status status = tw_web_listen(config, TW_KEY_METRICS, TW_HEALTH_USUAL_ADDRESS, &terms,
                                     &health->server, err);
    if (status != TW_OK) {
        tw_health_destroy(health);
        return status;
    }
    *out = health;
    return TW_OK;
}

void tw_health_destroy(tw_health *health) {
    if (!health) return;
    tw_http_destroy(health->server);
    uv_mutex_destroy(&health->lock);
    free(health);
}

const tw_http_server *tw_health_server(const tw_health *health) {
    return health->server;
}

void tw_health_publish(tw_health *health, const tw_sample *sample) {
    uv_mutex_lock(&health->lock);
    health->latest.sample = *sample;
    uv_mutex_unlock(&health->lock);
}

void tw_health_note_tick(tw_health *health, uint64_t end_ns) {
    uv_mutex_lock(&health->lock);
    health->latest.tick_ns = end_ns;
    uv_mutex_unlock(&health->lock);
}

void tw_health_note_stop(tw_health *health) {
    uv_mutex_lock(&health->lock);
    health->latest.stopping = true;
    uv_mutex_unlock(&health->lock);
}
