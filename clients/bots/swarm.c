#include "bots/swarm.h"

#include "base/time.h"
#include "bots/bot.h"

#include <inttypes.h>

enum {
    ROUND_US = 50 * 1000, /* Each bot acts once a round, and they are spread evenly over it. */
    PULSE_MS = 5,
    NAP_MS = 1,
    JOINING_AT_ONCE = 400,
    PATIENCE_US = 15 * TW_US_PER_S,   /* For the next bot to join. */
    LAST_CHECK_US = 15 * TW_US_PER_S, /* For the last checksums to be answered. */
    MIRROR_EVERY = 100,
};

typedef struct {
    const tw_swarm_config *config;
    tw_bot *bots;
    uint32_t started;
    bool done;
    enum { JOINING, RUNNING, CHECKING } phase;
    uint64_t phase_us, shown_us; /* When the phase began, and when progress was last shown. */
    uint64_t round_us, acts_us, acts;
    uint32_t settled; /* Bots that had joined or failed at `settled_us`. */
    uint64_t settled_us;
    uint64_t first_tick, first_tick_us;
    uint64_t *checks_wanted; /* For each bot, once checking. */
    tw_swarm_report report;
    uv_timer_t pulse;
    uv_signal_t interrupt, terminate;
    tw_bot_hub hub;
} swarm;

static void count_up(swarm *s) {
    tw_swarm_report *report = &s->report;
    report->joined = s->hub.joined;
    report->dropped = s->hub.dropped;
    report->in_walls = s->hub.in_walls;
    report->actions = s->hub.actions;
    report->orders = s->hub.orders;
    report->orders_confirmed = s->hub.orders_confirmed;
    report->hits = s->hub.hits;
    report->deaths = s->hub.deaths;
    report->handoff_p50_ms = tw_histogram_ms(&s->hub.handoff_latency, 0.5);
    report->handoff_p99_ms = tw_histogram_ms(&s->hub.handoff_latency, 0.99);
    report->handoff_max_ms = (double)s->hub.handoff_latency.largest_us / 1000;
    report->longest_gap_ms = (double)s->hub.longest_gap_us / 1000;
    report->checks = report->mismatches = report->resyncs = report->resumes = 0;
    report->redirects = report->handoffs = report->moves = report->failovers = 0;
    for (uint32_t i = 0; i < s->started; i++) {
        const tw_client_state *state = tw_client_status(s->bots[i].client);
        report->checks += state->checks;
        report->mismatches += state->mismatches;
        report->resyncs += state->resyncs;
        report->moves += state->moves;
        const tw_tether_tally *tally = &tw_client_tether(s->bots[i].client)->tally;
        report->resumes += tally->resumes;
        report->redirects += tally->redirects;
        report->handoffs += tally->handoffs;
        report->failovers += tally->failovers;
    }
}

static void measure(swarm *s, uint64_t now_us) {
    tw_swarm_report *report = &s->report;
    const tw_bot_hub *hub = &s->hub;
    double seconds = (double)(now_us - s->phase_us) / TW_US_PER_S;
    if (s->phase == JOINING) report->join_seconds = seconds;
    if (s->phase != RUNNING || seconds <= 0 || !hub->joined) return;
    report->seconds = seconds;
    report->bytes_per_client_s = (double)hub->bytes / seconds / hub->joined;
    report->inputs_per_client_s = (double)hub->inputs / seconds / hub->joined;
    report->latency_p50_ms = tw_histogram_ms(&hub->latency, 0.5);
    report->latency_p99_ms = tw_histogram_ms(&hub->latency, 0.99);
    report->orders_per_s = (double)hub->order_latency.count / seconds;
    report->order_latency_p50_ms = tw_histogram_ms(&hub->order_latency, 0.5);
    report->order_latency_p99_ms = tw_histogram_ms(&hub->order_latency, 0.99);
    /* Quiet for longer than a heartbeat means that ticks have stopped, and that time counts. */
    uint64_t until_us = TW_MAX(hub->newest_tick_us, now_us - TW_MIN(now_us, TW_US_PER_S));
    if (until_us > s->first_tick_us)
        report->ticks_per_s = (double)(hub->newest_tick - s->first_tick) * TW_US_PER_S /
                              (double)(until_us - s->first_tick_us);
}

static void begin_running(swarm *s, uint64_t now_us) {
    tw_bot_hub *hub = &s->hub;
    measure(s, now_us);
    s->report.join_latency_p99_ms = tw_histogram_ms(&hub->latency, 0.99);
    hub->latency = hub->order_latency = (tw_histogram){0};
    hub->bytes = hub->inputs = 0;
    s->first_tick = hub->newest_tick;
    s->first_tick_us = hub->newest_tick_us;
    s->phase = RUNNING;
    s->phase_us = now_us;
}

static bool keeps_mirror(const tw_swarm_config *config, uint32_t index) {
    /* Which one of each hundred varies, or a play that deals out roles would give them all one. */
    return config->verify || index < config->play->scouts ||
           index % MIRROR_EVERY == index / MIRROR_EVERY % MIRROR_EVERY;
}

static void keep_joining(swarm *s, uint64_t now_us) {
    uint32_t settled = s->hub.joined + s->hub.failed, count = s->config->count;
    if (settled != s->settled) s->settled_us = now_us;
    s->settled = settled;
    uint32_t at_once = settled || !s->config->play->scouts ? JOINING_AT_ONCE : 1;
    for (; s->started < count && s->started - settled < at_once; s->started++)
        tw_bot_start(&s->bots[s->started], &s->hub, s->started + 1,
                     keeps_mirror(s->config, s->started));
    if (settled == count || now_us - s->settled_us > PATIENCE_US) begin_running(s, now_us);
}

static uint64_t answers(const tw_bot *bot) {
    return tw_client_status(bot->client)->checks + tw_bot_resets(bot);
}

/* The last thing that each mirror does is to be checked, so nothing goes wrong unseen. */
static void begin_checking(swarm *s, uint64_t now_us) {
    measure(s, now_us);
    s->phase = CHECKING;
    s->hub.ending = true;
    s->phase_us = now_us;
    for (uint32_t i = 0; i < s->started; i++) {
        tw_bot *bot = &s->bots[i];
        s->checks_wanted[i] = bot->mirrors && bot->joined ? answers(bot) + 1 : 0;
        tw_bot_check(bot, now_us);
    }
}

static bool all_checked(const swarm *s) {
    for (uint32_t i = 0; i < s->started; i++)
        if (!s->bots[i].ended && answers(&s->bots[i]) < s->checks_wanted[i]) return false;
    return true;
}

/* So that none is stopped between nodes, or is counted as dropped while it may yet get back. */
static bool all_at_rest(const swarm *s) {
    const tw_play *play = s->config->play;
    for (const tw_bot *bot = s->bots; bot < s->bots + s->started; bot++) {
        if (bot->ended || !bot->joined) continue;
        if (!tw_client_status(bot->client)->joined || (play->is_busy && play->is_busy(bot)))
            return false;
    }
    return true;
}

static void give_turns(swarm *s, uint64_t now_us) {
    uint32_t count = s->config->count;
    uint64_t due = (now_us - s->acts_us) * count / s->round_us;
    /* After a stall no bot acts twice, but each is the likelier to turn, so the load holds. */
    double rounds = TW_MAX((double)(due - s->acts) / count, 1);
    s->hub.turn_chance = rounds * (double)s->round_us / (s->config->turn_ms * 1000);
    for (s->acts = TW_MAX(s->acts, due - TW_MIN(due, count)); s->acts < due; s->acts++)
        if (s->acts % count < s->started) tw_bot_act(&s->bots[s->acts % count], now_us);
}

static void on_pulse(uv_timer_t *pulse) {
    swarm *s = pulse->data;
    uint64_t now_us = uv_hrtime() / TW_NS_PER_US;
    give_turns(s, now_us);
    if (s->phase == JOINING) keep_joining(s, now_us);
    bool nobody_left = s->hub.joined == s->hub.dropped;
    if (s->phase == RUNNING &&
        (nobody_left || (double)(now_us - s->phase_us) >= s->config->seconds * TW_US_PER_S))
        begin_checking(s, now_us);
    if (s->phase == CHECKING &&
        ((all_checked(s) && all_at_rest(s)) || now_us - s->phase_us > LAST_CHECK_US))
        s->done = true;
    if (!s->config->on_progress || now_us - s->shown_us < TW_US_PER_S) return;
    s->shown_us = now_us;
    count_up(s);
    measure(s, now_us);
    s->config->on_progress(&s->report);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    swarm *s = handle->data;
    if (s->phase == RUNNING)
        begin_checking(s, uv_hrtime() / TW_NS_PER_US);
    else
        s->done = true;
}

static tw_status judge(const swarm *s, tw_error *err) {
    const tw_swarm_report *report = &s->report;
    const char *first =
        s->hub.failed || report->dropped ? s->hub.first_problem.message : "no answer in time";
    if (report->joined < s->config->count)
        return tw_fail(err, TW_ERR_SYSTEM, "%" PRIu32 " of %" PRIu32 " bots did not join: %s",
                       s->config->count - report->joined, s->config->count, first);
    if (report->dropped)
        return tw_fail(err, TW_ERR_SYSTEM, "%" PRIu32 " bots were dropped: %s", report->dropped,
                       first);
    if (report->mismatches || report->in_walls)
        return tw_fail(err, TW_ERR_FORMAT,
                       "bots saw %" PRIu64 " mismatches, and a body in a wall %" PRIu64 " times",
                       report->mismatches, report->in_walls);
    if (s->phase == CHECKING && !all_checked(s))
        return tw_fail(err, TW_ERR_SYSTEM, "the server did not answer the last checksum requests");
    return TW_OK;
}

static tw_status run(swarm *s, tw_error *err) {
    uv_loop_t *loop = &s->hub.loop;
    int failure = uv_loop_init(loop);
    if (failure) return tw_fail(err, TW_ERR_SYSTEM, "cannot start: %s", uv_strerror(failure));
    uv_signal_init(loop, &s->interrupt);
    uv_signal_init(loop, &s->terminate);
    uv_signal_start(&s->interrupt, on_signal, SIGINT);
    uv_signal_start(&s->terminate, on_signal, SIGTERM);
    uv_timer_init(loop, &s->pulse);
    s->pulse.data = s->interrupt.data = s->terminate.data = s;
    s->phase_us = s->shown_us = s->acts_us = s->settled_us = uv_hrtime() / TW_NS_PER_US;
    uv_timer_start(&s->pulse, on_pulse, 0, PULSE_MS);
    /* Waiting on the sockets would have a server on this machine pay for waking us at every frame,
     * which no real client costs it. So we look, and nap unless that took as long as a nap. */
    while (!s->done) {
        uint64_t began_ns = uv_hrtime();
        uv_run(loop, UV_RUN_NOWAIT);
        if (uv_hrtime() - began_ns < NAP_MS * TW_NS_PER_MS) uv_sleep(NAP_MS);
    }

    measure(s, uv_hrtime() / TW_NS_PER_US);
    for (uint32_t i = 0; i < s->started; i++) tw_bot_conclude(&s->bots[i]);
    count_up(s);
    tw_status status = judge(s, err);
    for (uint32_t i = 0; i < s->started; i++) tw_bot_stop(&s->bots[i]);
    uv_close((uv_handle_t *)&s->pulse, NULL);
    uv_close((uv_handle_t *)&s->interrupt, NULL);
    uv_close((uv_handle_t *)&s->terminate, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    return status;
}

tw_status tw_swarm_run(const tw_swarm_config *config, tw_swarm_report *report, tw_error *err) {
    swarm *s = tw_alloc(1, sizeof *s);
    s->config = config;
    s->bots = tw_alloc(config->count, sizeof *s->bots);
    s->checks_wanted = tw_alloc(config->count, sizeof *s->checks_wanted);
    s->round_us = (uint64_t)TW_MIN(config->turn_ms * 1000, ROUND_US);
    s->hub.addresses = config->addresses;
    s->hub.address_count = config->address_count;
    s->hub.websocket = config->websocket;
    s->hub.places.locate = config->locate;
    s->hub.portals = config->portals;
    s->hub.portal_count = config->portal_count;
    s->hub.framer = tw_framer_create(TW_WEBSOCKET_CLIENT);
    s->hub.play = config->play;
    s->hub.shared = tw_alloc(1, config->play->shared_bytes);
    s->hub.papers = config->papers;
    s->hub.map = config->map;
    s->hub.random.state = config->seed;
    tw_status status = run(s, err);
    *report = s->report;
    for (uint32_t i = 0; i < s->started; i++) tw_bot_clear(&s->bots[i]);
    tw_bot_places_clear(&s->hub.places);
    tw_framer_destroy(s->hub.framer);
    tw_vec_clear(&s->hub.stream);
    tw_vec_clear(&s->hub.outgoing);
    free(s->hub.shared);
    free(s->checks_wanted);
    free(s->bots);
    free(s);
    return status;
}
