/* A node's session, and its view of the cluster. This has connections and threads of its own, so
 * that no commit, however slow, delays a renewal. But each renewal waits for the last to have been
 * polled, so a node whose ticks have stopped loses its maps. Call from one thread. */
#pragma once
#include "cluster/directory.h"
#include "cluster/lease.h"

typedef struct tw_cluster tw_cluster;

/* `wake` is called on other threads whenever tw_cluster_poll has news. */
tw_status tw_cluster_open(const char *place, uint32_t lease_ms, void (*wake)(void *context),
                          void *context, tw_cluster **out, tw_error *err);

/* Ends any session first, if the database can be reached. No errand's `done` is called. */
void tw_cluster_close(tw_cluster *cluster);

/* Begins a session and reads the directory, and waits for the database. Fails with TW_ERR_BLOCKED
 * if another node has the name, though *out is set then too. */
tw_status tw_cluster_join(tw_cluster *cluster, const tw_candidate *candidate, tw_entrance *out,
                          tw_error *err);

/* Stops renewing, and ends the session as soon as the database can be reached. */
void tw_cluster_resign(tw_cluster *cluster);

/* Whether that has been done, since the last call of tw_cluster_resign. */
bool tw_cluster_has_resigned(const tw_cluster *cluster);

/* Takes in renewals and errands. True if the directory has been read again. */
bool tw_cluster_poll(tw_cluster *cluster);

/* Why the node must stop its maps, or NULL. That is so a sixth of a lease before any other could
 * take them. */
const char *tw_cluster_lapse(tw_cluster *cluster, uint64_t now_ns);

/* As of the last poll. Times are by uv_hrtime. */
typedef struct {
    tw_directory directory;
    uint64_t surveyed_ns;  /* It has all that was committed before this. */
    uint64_t renewed_ns;   /* When the last renewal that succeeded was sent. */
    int64_t clock_zero_ns; /* When the game's clock stood at 0. */
    const char *failure;   /* Why the last attempt failed; NULL if it did not. */
    size_t errands;        /* Those under way. */
} tw_cluster_view;

const tw_cluster_view *tw_cluster_state(const tw_cluster *cluster);

/* What the next renewal says of the node. */
void tw_cluster_report(tw_cluster *cluster, bool draining, uint32_t players);

/* Has the directory read again now. */
void tw_cluster_survey(tw_cluster *cluster);

/* Takes over `arguments`. A later poll calls `done`, unless that is NULL. */
typedef void tw_lease_errand_done(void *context, tw_status status, int64_t yield,
                                  const tw_error *err);
void tw_cluster_run(tw_cluster *cluster, tw_lease_errand errand, json_t *arguments,
                    tw_lease_errand_done *done, void *context);
