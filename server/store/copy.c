/* Backups, and copying from one place to another. Rows go a page at a time, from one moment of the
 * source into one transaction of the target, and each is checked on the way. */
#include "store/bulk.h"
#include "store/format.h"
#include "store/home.h"
#include "store/inside.h"
#include "store/rows.h"
#include "store/tables.h"

enum { PAGE_ROWS = 2000 };

typedef struct {
    tw_database *from, *to;
    bool is_backup; /* Its source was checked when it was opened, and nothing is counted. */
    tw_commit *page;
    tw_copied count;
} copying;

static tw_status take_record(void *context, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)err;
    copying *job = context;
    tw_commit_put(job->page, id, value);
    job->count.records++;
    return TW_OK;
}

static tw_status take_event(void *context, uint64_t seq, const char *text, tw_error *err) {
    (void)err;
    copying *job = context;
    tw_commit_add_event(job->page, seq, text);
    job->count.events++;
    return TW_OK;
}

static tw_status write_page(const copying *job, tw_error *err) {
    if (job->to->driver->is_shared) {
        TW_TRY(tw_bulk_apply(job->to, job->page, err));
        return tw_database_run(job->to, err, "SELECT"); /* So that pages do not pile up unsent. */
    }
    TW_EACH (change, &job->page->changes) TW_TRY(tw_rows_apply(job->to, change, err));
    return TW_OK;
}

static tw_status copy_page(copying *job, bool of_events, const tw_change *last, tw_error *err) {
    if (of_events)
        TW_TRY(tw_tables_scan_events(job->from, last ? last->seq : 0, PAGE_ROWS, take_event, job,
                                     err));
    else
        TW_TRY(tw_tables_scan_on(job->from, last ? &last->id : NULL, PAGE_ROWS, take_record, job,
                                 err));
    return write_page(job, err);
}

static tw_status copy_table(copying *job, bool of_events, tw_error *err) {
    tw_commit *previous = NULL;
    tw_status status;
    do {
        job->page = tw_commit_create();
        status = copy_page(job, of_events,
                           previous ? &previous->changes.items[PAGE_ROWS - 1] : NULL, err);
        tw_commit_destroy(previous);
        previous = job->page;
    } while (status == TW_OK && previous->changes.count == PAGE_ROWS);
    tw_commit_destroy(previous);
    return status;
}

/* One side is idle while the other works, however long that takes. */
static tw_status let_idle(tw_database *database, tw_error *err) {
    if (!database->driver->is_shared) return TW_OK;
    return tw_database_send(database, err, "SET LOCAL idle_in_transaction_session_timeout = 0");
}

static tw_status copy_tables(tw_database *from, const void *context, tw_error *err) {
    copying *job = (copying *)context;
    if (from->driver->is_shared)
        TW_TRY(tw_database_send(from, err, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
    TW_TRY(let_idle(from, err));
    TW_TRY(copy_table(job, false, err));
    return copy_table(job, true, err);
}

static tw_status fill_if_empty(tw_database *to, const void *context, tw_error *err) {
    int64_t has_rows = false;
    TW_TRY(let_idle(to, err));
    TW_TRY(tw_database_run(to, err,
                           "SELECT EXISTS (SELECT 1 FROM records) OR EXISTS (SELECT 1 FROM events)",
                           .visit = tw_sql_take_integer, .context = &has_rows));
    if (has_rows)
        return tw_fail_at(err, TW_ERR_ARGUMENT, (tw_place){to->name},
                          "a game has been saved here, and a copy replaces nothing");
    TW_TRY(tw_home_leave(to, err));
    return tw_transact(((const copying *)context)->from, copy_tables, context, err);
}

static tw_status fill(tw_database *to, void *context, tw_error *err) {
    copying *job = context;
    job->to = to;
    if (job->is_backup && job->from->driver->clone) {
        TW_TRY(job->from->driver->clone(job->from, to, err));
        TW_TRY(tw_home_leave(to, err));
    } else {
        TW_TRY(tw_format_migrate(to, &tw_current_format, 0, err));
        TW_TRY(tw_transact(to, fill_if_empty, context, err));
    }
    return tw_tables_last_event(to, &job->count.last_event, err);
}

static tw_status check_source(const tw_claim *claim, tw_database *from, tw_error *err) {
    int64_t version, commits;
    TW_TRY(tw_format_read(from, &tw_current_format, &version, err));
    if (version != tw_current_format.version)
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, (tw_place){from->name},
                          "its format is older; serve it once, to bring it up to date");
    if (claim->driver->is_shared) return TW_OK;
    TW_TRY(tw_format_count_commits(from, &commits, err));
    return claim->driver->check(claim, from, commits, err);
}

static tw_status copy_from(const tw_claim *claim, bool is_backup, const char *place, tw_copied *out,
                           tw_error *err) {
    const tw_driver *driver;
    copying job = {.is_backup = is_backup};
    TW_TRY(tw_driver_for(place, &driver, err));
    TW_TRY(claim->driver->connect(claim, false, &job.from, err));
    tw_status status = is_backup ? TW_OK : check_source(claim, job.from, err);
    if (status == TW_OK) status = driver->create(place, fill, &job, err);
    if (status == TW_OK) *out = job.count;
    tw_database_close(job.from);
    return status;
}

tw_status tw_store_backup(const tw_store *store, const char *folder, uint64_t *last_event,
                          tw_error *err) {
    if (strstr(folder, "://"))
        return tw_fail(err, TW_ERR_ARGUMENT, "a backup goes to a folder, not to a URL");
    tw_copied copied;
    TW_TRY(copy_from(store->claim, true, folder, &copied, err));
    *last_event = copied.last_event;
    return TW_OK;
}

tw_status tw_store_copy(const char *from, const char *to, tw_copied *out, tw_error *err) {
    const tw_driver *driver;
    tw_claim *claim;
    TW_TRY(tw_driver_for(from, &driver, err));
    TW_TRY(driver->claim(from, true, NULL, &claim, err));
    tw_status status = copy_from(claim, false, to, out, err);
    driver->release(claim);
    return status;
}
