#include "cluster/cluster.h"

#include "base/time.h"
#include "store/clerk.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <uv.h>

enum {
    LONGEST_PERIOD_MS = 500,
    LEAST_PATIENCE_MS = 1000,
    /* A slower answer than this says too little of when the database read its clock. */
    PROMPT_NS = 20 * TW_NS_PER_MS,
};

/* One run of the standing job. */
typedef struct {
    uint64_t term; /* That which it began in. */
    bool resigned;
    bool draining; /* As last renewed. */
    uint64_t renewed_ns, asked_ns, answered_ns;
    tw_survey survey;
} heartbeat;

struct tw_cluster {
    tw_store *store;
    tw_clerk *keeper, *runner; /* Of the heartbeat, and of errands, which may wait for locks. */
    uint64_t lease_ns, period_ns;

    /* The heartbeat reads these. Terms are counted up: an odd one is a session's. */
    _Atomic uint64_t term;
    _Atomic int64_t session;
    _Atomic uint32_t players;
    atomic_bool draining;

    heartbeat beat;
    tw_cluster_view view;
    bool resigned, refused, surveyed;
    tw_error failure, lapse;
};

static bool has_session(uint64_t term) {
    return term % 2;
}

static tw_status survey(tw_database *database, heartbeat *beat, tw_error *err) {
    beat->asked_ns = uv_hrtime();
    TW_TRY(tw_lease_survey(database, &beat->survey, err));
    beat->answered_ns = uv_hrtime();
    return TW_OK;
}

static tw_status run_heartbeat(tw_database *database, void *context, tw_error *err) {
    tw_cluster *cluster = context;
    heartbeat *beat = &cluster->beat;
    uint64_t term = cluster->term, now_ns = uv_hrtime();
    int64_t session = cluster->session;
    if (term != beat->term) beat->resigned = false, beat->renewed_ns = 0;
    beat->term = term;
    if (!has_session(term)) {
        /* If the term has moved on meanwhile, the session is the next one's. */
        if (!term || beat->resigned || term != cluster->term) return TW_OK;
        TW_TRY(tw_lease_reap(database, session, err));
        beat->resigned = true;
        return TW_OK;
    }
    bool draining = cluster->draining;
    if (now_ns - beat->renewed_ns >= cluster->period_ns / 2 || draining != beat->draining) {
        TW_TRY(tw_lease_renew(database, session, draining, cluster->players, err));
        beat->renewed_ns = now_ns;
        if (draining != beat->draining) TW_TRY(tw_database_run(database, err, TW_LEASE_NOTIFY));
        beat->draining = draining;
    }
    return survey(database, beat, err);
}

static void adopt_survey(tw_cluster *cluster, const heartbeat *beat, bool sets_clock) {
    tw_cluster_view *view = &cluster->view;
    tw_directory_clear(&view->directory);
    tw_directory_init(&view->directory, json_incref(beat->survey.rows), cluster->session);
    view->surveyed_ns = beat->asked_ns;
    if (sets_clock)
        view->clock_zero_ns =
            (int64_t)(beat->asked_ns + beat->answered_ns) / 2 - beat->survey.clock_us * 1000;
    cluster->surveyed = true;
}

static void end_heartbeat(void *context, tw_status status, const tw_error *err) {
    tw_cluster *cluster = context;
    const heartbeat *beat = &cluster->beat;
    if (status != TW_OK) cluster->failure = *err;
    cluster->view.failure = status == TW_OK ? NULL : cluster->failure.message;
    if (beat->term != cluster->term) return;
    cluster->resigned = beat->resigned;
    if (!has_session(beat->term)) return;
    cluster->refused |= status == TW_ERR_BLOCKED;
    cluster->view.renewed_ns = TW_MAX(cluster->view.renewed_ns, beat->renewed_ns);
    if (status != TW_OK) return;
    adopt_survey(cluster, beat, beat->answered_ns - beat->asked_ns < PROMPT_NS);
    cluster->refused |= !cluster->view.directory.self;
}

static tw_status start_clerks(tw_cluster *cluster, uint32_t lease_ms, tw_error *err) {
    /* Time enough to hang up on a connection that has gone silent, and renew on another. */
    int patience_ms = TW_MAX((int)lease_ms / 3, LEAST_PATIENCE_MS);
    TW_TRY(tw_clerk_create(cluster->store, patience_ms, &cluster->keeper, err));
    TW_TRY(tw_clerk_create(cluster->store, patience_ms, &cluster->runner, err));
    tw_clerk_repeat(cluster->keeper, (tw_job){run_heartbeat, end_heartbeat, .context = cluster},
                    (int)(cluster->period_ns / TW_NS_PER_MS), TW_LEASE_LISTEN);
    return TW_OK;
}

tw_status tw_cluster_open(const char *place, uint32_t lease_ms, void (*wake)(void *context),
                          void *context, tw_cluster **out, tw_error *err) {
    tw_store *store;
    TW_TRY(tw_store_open(place, &store, err));
    tw_store_set_waker(store, wake, context);
    tw_cluster *cluster = tw_alloc(1, sizeof *cluster);
    cluster->store = store;
    cluster->lease_ns = lease_ms * TW_NS_PER_MS;
    cluster->period_ns = TW_MIN(lease_ms / 6, LONGEST_PERIOD_MS) * TW_NS_PER_MS;
    tw_status status = start_clerks(cluster, lease_ms, err);
    if (status == TW_OK)
        *out = cluster;
    else
        tw_cluster_close(cluster);
    return status;
}

void tw_cluster_close(tw_cluster *cluster) {
    if (!cluster) return;
    if (has_session(cluster->term) && !cluster->view.failure) {
        tw_database *database = tw_store_database(cluster->store);
        database->patience_ms = LEAST_PATIENCE_MS;
        tw_lease_reap(database, cluster->session, &(tw_error){0}); /* Or else it expires. */
    }
    tw_store_close(cluster->store);
    tw_directory_clear(&cluster->view.directory);
    json_decref(cluster->beat.survey.rows);
    free(cluster);
}

tw_status tw_cluster_join(tw_cluster *cluster, const tw_candidate *candidate, tw_entrance *out,
                          tw_error *err) {
    tw_database *database = tw_store_database(cluster->store);
    TW_TRY(tw_lease_join(database, candidate, out, err));
    if (!out->session)
        return tw_fail(err, TW_ERR_BLOCKED,
                       "another node is named %s; give each its own cluster.node", candidate->name);
    cluster->session = out->session;
    cluster->term++;
    cluster->refused = cluster->resigned = false;
    cluster->view.failure = NULL;
    heartbeat first = {.renewed_ns = uv_hrtime()};
    TW_TRY(tw_lease_renew(database, out->session, cluster->draining, 0, err));
    TW_TRY(survey(database, &first, err));
    cluster->view.renewed_ns = first.renewed_ns;
    adopt_survey(cluster, &first, true);
    json_decref(first.survey.rows);
    cluster->refused = !cluster->view.directory.self;
    return TW_OK;
}

void tw_cluster_resign(tw_cluster *cluster) {
    cluster->term += has_session(cluster->term) ? 1 : 2;
    cluster->resigned = cluster->surveyed = false;
    tw_directory_clear(&cluster->view.directory);
}

bool tw_cluster_has_resigned(const tw_cluster *cluster) {
    return cluster->resigned;
}

bool tw_cluster_poll(tw_cluster *cluster) {
    tw_store_poll(cluster->store);
    bool surveyed = cluster->surveyed;
    cluster->surveyed = false;
    return surveyed;
}

const char *tw_cluster_lapse(tw_cluster *cluster, uint64_t now_ns) {
    if (cluster->refused) return "its session has ended, by the database's clock";
    uint64_t age_ns = now_ns - cluster->view.renewed_ns;
    if (age_ns < cluster->lease_ns - cluster->lease_ns / 6) return NULL;
    const char *failure = cluster->view.failure;
    tw_error_set(&cluster->lapse, (tw_place){0},
                 "its session was last renewed %" PRIu64 " ms ago: %s", age_ns / TW_NS_PER_MS,
                 failure ? failure
                         : "the database, or a tick, took longer than cluster.lease_ms allows");
    return cluster->lapse.message;
}

const tw_cluster_view *tw_cluster_state(const tw_cluster *cluster) {
    return &cluster->view;
}

void tw_cluster_report(tw_cluster *cluster, bool draining, uint32_t players) {
    cluster->players = players;
    if (atomic_exchange(&cluster->draining, draining) != draining) tw_cluster_survey(cluster);
}

void tw_cluster_survey(tw_cluster *cluster) {
    tw_clerk_prompt(cluster->keeper);
}

typedef struct {
    tw_cluster *cluster;
    tw_lease_errand errand;
    int64_t session, yield;
    char *arguments;
    tw_lease_errand_done *done;
    void *context;
} errand_job;

static tw_status run_errand(tw_database *database, void *context, tw_error *err) {
    errand_job *job = context;
    return tw_lease_run(database, job->errand, job->session, job->arguments, &job->yield, err);
}

static void end_errand(void *context, tw_status status, const tw_error *err) {
    const errand_job *job = context;
    job->cluster->view.errands--;
    if (job->done) job->done(job->context, status, job->yield, err);
}

static void release_errand(void *context) {
    free(((errand_job *)context)->arguments);
    free(context);
}

void tw_cluster_run(tw_cluster *cluster, tw_lease_errand errand, json_t *arguments,
                    tw_lease_errand_done *done, void *context) {
    errand_job *job = tw_alloc(1, sizeof *job);
    *job = (errand_job){
        cluster,          errand,
        cluster->session, .arguments = json_dumps(arguments, JSON_COMPACT | JSON_ENCODE_ANY),
        .done = done,     .context = context};
    json_decref(arguments);
    cluster->view.errands++;
    tw_clerk_run(cluster->runner, (tw_job){run_errand, end_errand, release_errand, job});
}
