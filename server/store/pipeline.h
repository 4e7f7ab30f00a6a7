/* One connection to PostgreSQL, in libpq's pipeline mode: statements are prepared once, take and
 * give binary values, and share round trips. No wait outlasts `patience_ms` or an interruption. */
#pragma once
#include "store/driver.h"

#include <libpq-fe.h>

typedef struct {
    tw_database base;
    PGconn *handle;                /* NULL while there is no connection. */
    int interruption;              /* An eventfd. */
    TW_VEC(const char *) prepared; /* Named by their places. NULL marks a free one. */
    TW_VEC(size_t) unanswered;     /* A place in `prepared` plus 1, or 0 for an execution. */
    bool notified;
} tw_pipeline;

/* Takes over a new connection. */
void tw_pipeline_begin(tw_pipeline *line, PGconn *handle);
void tw_pipeline_hang_up(tw_pipeline *line);

/* Takes in what has come unasked, and hangs up if that is the end of the connection. */
void tw_pipeline_listen(tw_pipeline *line);

tw_status tw_pipeline_send(tw_pipeline *line, const tw_query *query, tw_error *err);

/* Waits for all that has been sent, and fails as the first that failed. Gives the last result, for
 * PQclear. */
tw_status tw_pipeline_finish(tw_pipeline *line, PGresult **out, tw_error *err);

tw_status tw_pipeline_visit(const PGresult *result, const tw_query *query, tw_error *err);

/* Fails with one of libpq's messages, made into one line. */
tw_status tw_pipeline_fail(const tw_pipeline *line, const char *message, tw_error *err);

/* Fails so, with libpq's latest if `cause` is NULL, and hangs up. */
tw_status tw_pipeline_break_off(tw_pipeline *line, const char *cause, tw_error *err);
