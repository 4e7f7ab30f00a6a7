/* Records and events as rows, each with a checksum that is checked whenever it is read. These do
 * for one connection what store.h says of the calls of the same names. */
#pragma once
#include "store/driver.h"
#include "store/store.h"

tw_status tw_tables_write(tw_database *database, const tw_commit *commit, tw_error *err);
tw_status tw_tables_get(tw_database *database, tw_record_id id, tw_buffer *out, tw_error *err);

/* With a `visit` of NULL, these only check. */
tw_status tw_tables_scan(tw_database *database, const char *scope, const char *kind,
                         tw_record_visitor *visit, void *context, tw_error *err);
tw_status tw_tables_scan_events(tw_database *database, tw_event_visitor *visit, void *context,
                                tw_error *err);

/* Fails as tw_tables_get does when there is no such record. */
tw_status tw_tables_missing(tw_record_id id, tw_error *err);
