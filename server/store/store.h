/* Records and numbered events that outlast the process. Commits are written on the store's own
 * thread, one at a time. One that fails is kept and tried again until it succeeds, so the data is
 * always as some commit left it. Call only from the thread that opened the store.
 *
 * Every read sees every commit submitted before it, written yet or not. */
#pragma once
#include "base/error.h"
#include "store/commit.h"

typedef struct tw_store tw_store;

/* Opens the data in a folder, or makes it, and locks it. Checks all of it first: what is damaged,
 * foreign or of a newer format is refused and left as it is. What is older is migrated. */
tw_status tw_store_open(const char *place, tw_store **out, tw_error *err);

/* Abandons a commit that is failing, and calls no fetch's callback. */
void tw_store_close(tw_store *store);

/* `wake` is called on the store's thread whenever tw_store_poll has news. Set it before any commit
 * or fetch. */
void tw_store_set_waker(tw_store *store, void (*wake)(void *context), void *context);

/* Takes in what the store's thread has done, and calls the callbacks of finished fetches. */
void tw_store_poll(tw_store *store);

typedef struct {
    uint64_t submitted, written; /* Commits since opening. It is busy while these differ. */
    uint64_t written_bytes, failures;
    double p50_ms, p99_ms, max_ms; /* From a commit's start until it is on disk. */
    const char *failure;           /* Why the last attempt failed; NULL if it did not. */
} tw_store_state;

/* As of the last poll, and valid until the next. */
const tw_store_state *tw_store_status(const tw_store *store);
bool tw_store_is_busy(const tw_store *store);

/* Takes over `commit`, and returns at once. The store must not be busy. */
void tw_store_submit(tw_store *store, tw_commit *commit);

/* Waits for the submitted commit, if any, to be written or to fail once more. Then polls. */
tw_status tw_store_flush(tw_store *store, tw_error *err);

/* Appends a record's value to `out`; or fails, with TW_ERR_NOT_FOUND if there is none. It waits for
 * no commit, but may wait for the disk to read. */
tw_status tw_store_get(tw_store *store, tw_record_id id, tw_buffer *out, tw_error *err);

/* The same on the store's thread. A later tw_store_poll calls `done` with what tw_store_get would
 * give, in the order of asking. The value is borrowed. */
typedef void tw_fetched(void *context, tw_status status, tw_bytes value, const tw_error *err);
void tw_store_fetch(tw_store *store, tw_record_id id, tw_fetched *done, void *context);

/* Waits for the submitted commit, and fails if that does. Then visits records in order of scope,
 * kind and key, until a visit fails. NULL for `scope` or `kind` means any. What is passed is
 * borrowed. A visitor may get and scan. */
typedef tw_status tw_record_visitor(void *context, tw_record_id id, tw_bytes value, tw_error *err);
tw_status tw_store_scan(tw_store *store, const char *scope, const char *kind,
                        tw_record_visitor *visit, void *context, tw_error *err);

/* The same for events, by rising number. */
typedef tw_status tw_event_visitor(void *context, uint64_t seq, const char *text, tw_error *err);
tw_status tw_store_scan_events(tw_store *store, tw_event_visitor *visit, void *context,
                               tw_error *err);

/* Copies the data, as its latest written commit left it, to a new folder that can be opened as a
 * store. Slow; but any thread may call it, and commits go on meanwhile. */
tw_status tw_store_backup(const tw_store *store, const char *folder, tw_error *err);
