#include "store/home.h"

#include "base/log.h"
#include "base/text.h"
#include "base/time.h"
#include "store/rows.h"
#include "store/tables.h"

#include <inttypes.h>

typedef struct {
    tw_home home;
    bool is_away;
    uint64_t last_seq, seq;
} arrival;

/* How far the original has gone on is unknown, but no log gains an event every microsecond. Numbers
 * from that clock are exact as doubles until the year 2255. */
static tw_status add_event(tw_database *database, arrival *job, tw_error *err) {
    TW_TRY(tw_tables_last_event(database, &job->last_seq, err));
    uint64_t now_us = tw_time_ns(CLOCK_REALTIME) / TW_NS_PER_US;
    job->seq = TW_MAX(job->last_seq + 1, now_us);
    char text[128];
    tw_text_format(text, sizeof text,
                   "{\"type\":\"events.restored\",\"time_ms\":%" PRIu64
                   ",\"data\":{\"last\":%" PRIu64 "}}",
                   now_us / TW_US_PER_MS, job->last_seq);
    return tw_rows_apply(
        database, &(tw_change){TW_ADD_EVENT, .value = tw_key_of_text(text), .seq = job->seq}, err);
}

/* New data has no home yet. The old one counts too, since a crash may have prevented the move. */
static tw_status compare(void *context, const tw_sql_value *row, tw_error *err) {
    (void)err;
    arrival *job = context;
    const char *home = tw_sql_text_of(row[0]), *old_home = tw_sql_text_of(row[1]);
    job->is_away =
        *home && strcmp(home, job->home.present) != 0 && strcmp(old_home, job->home.present) != 0;
    return TW_OK;
}

/* The first statement locks the row, so of several servers only one adds the event. */
static tw_status arrive(tw_database *database, const void *context, tw_error *err) {
    arrival *job = *(arrival *const *)context;
    TW_TRY(tw_database_run(database, err,
                           "UPDATE tileward_format SET home = home RETURNING home, old_home",
                           .visit = compare, .context = job));
    if (job->is_away) TW_TRY(add_event(database, job, err));
    return tw_database_send(database, err, "UPDATE tileward_format SET home = $1, old_home = $2",
                            {tw_sql_text(job->home.next), tw_sql_text(job->home.present)});
}

tw_status tw_home_settle(tw_database *database, void *claim, tw_error *err) {
    arrival *job = &(arrival){0};
    TW_TRY(database->driver->locate(claim, database, &job->home, err));
    TW_TRY(tw_transact(database, arrive, &job, err));
    if (job->is_away)
        tw_log(TW_LOG_INFO,
               "the data has been restored, copied or failed over; its last event was %" PRIu64
               ", and the next, events.restored, is %" PRIu64,
               job->last_seq, job->seq);
    return database->driver->move_in ? database->driver->move_in(claim, err) : TW_OK;
}

tw_status tw_home_leave(tw_database *database, tw_error *err) {
    return tw_database_run(database, err,
                           "UPDATE tileward_format SET home = 'none', old_home = 'none'");
}
