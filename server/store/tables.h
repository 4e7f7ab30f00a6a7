/* Records and events as rows, each with a checksum that is checked whenever it is read. These are
 * for jobs and steps too, and do on one connection what store.h says of the calls of the same
 * names. They see only what has been written. */
#pragma once
#include "store/store.h"

tw_status tw_tables_get(tw_database *database, tw_record_id id, tw_buffer *out, tw_error *err);

/* With a `visit` of NULL, these only check. The second visits up to `limit` events from the one
 * after number `after`. */
tw_status tw_tables_scan(tw_database *database, const char *scope, const char *kind,
                         tw_record_visitor *visit, void *context, tw_error *err);
tw_status tw_tables_scan_events(tw_database *database, uint64_t after, int64_t limit,
                                tw_event_visitor *visit, void *context, tw_error *err);

/* The number of the last event, or 0. */
tw_status tw_tables_last_event(tw_database *database, uint64_t *out, tw_error *err);

/* Visits up to `limit` records from the one after `after`, or from the first if that is NULL. */
tw_status tw_tables_scan_on(tw_database *database, const tw_record_id *after, int64_t limit,
                            tw_record_visitor *visit, void *context, tw_error *err);

/* This only sends, so it needs a transaction. */
tw_status tw_tables_put(tw_database *database, tw_record_id id, tw_bytes value, tw_error *err);

/* For a TW_STEP_LAST on a shared database: sends events, to be numbered on from the last that any
 * server has written. That locks one row until the transaction ends, even if `count` is 0. So the
 * numbers have no gaps and become visible in order, as do any that later statements give out. */
tw_status tw_tables_append_events(tw_database *database, const char *const *texts, size_t count,
                                  tw_error *err);

/* Fails as tw_tables_get does when there is no such record. */
tw_status tw_tables_missing(tw_record_id id, tw_error *err);
