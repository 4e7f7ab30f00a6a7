/* Records and numbered events that outlast the process. Commits are written on the store's own
 * thread, one at a time. One that fails is kept and tried again until it succeeds, so the data is
 * always as some commit left it. Call only from the thread that opened the store.
 *
 * Every read sees every commit submitted before it, written yet or not.
 *
 * A store on PostgreSQL is shared: other servers write to it too. There, a read that is not of a
 * held scope waits for the network, so a running game uses only fetches, holds and clerk.h. */
#pragma once
#include "base/error.h"
#include "store/commit.h"

typedef struct tw_store tw_store;

/* Opens the data in a folder, or makes it, and locks it. Checks all of it first: what is damaged,
 * foreign or of a newer format is refused and left as it is. What is older is migrated.
 * At a PostgreSQL URL it locks nothing, and rows are checked only as they are read.
 * Data that is a copy gains an event, whose number is beyond any that its original has used. */
tw_status tw_store_open(const char *place, tw_store **out, tw_error *err);

/* Abandons a commit that is failing, and calls no fetch's callback. A shared store abandons any
 * commit and job, and so never waits for the database. */
void tw_store_close(tw_store *store);

bool tw_store_is_shared(const tw_store *store);

/* The `application_name` of all of a shared store's connections, which no other opening has. */
const char *tw_store_identity(const tw_store *store);

/* The connection that this thread's reads use, for setting up before a game runs. */
tw_database *tw_store_database(tw_store *store);

/* Another connection, for a thread of the caller's. To a shared store it connects at its first
 * statement; of any other it can only read. Close it before the store. */
tw_status tw_store_connect(const tw_store *store, tw_database **out, tw_error *err);

/* `wake` is called on the store's threads whenever tw_store_poll has news. Set it before any
 * commit, fetch or job. */
void tw_store_set_waker(tw_store *store, void (*wake)(void *context), void *context);

/* Takes in what the store's threads have done, and calls the callbacks of what has finished. */
void tw_store_poll(tw_store *store);

typedef struct {
    uint64_t submitted, written; /* Commits since opening. It is busy while these differ. */
    uint64_t written_bytes, failures;
    double p50_ms, p99_ms, max_ms; /* From a commit's start until it is on disk. */
    const char *failure;           /* Why the last attempt failed; NULL if it did not. */
    /* A step has refused the commit, or the database has lost an earlier one; `failure` says which.
     * It has not been written, nor will it be: the store stays busy until it is closed. */
    bool fenced;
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

/* Reads a whole scope, at one moment and off this thread. A later tw_store_poll
 * calls `done`. If that succeeded, gets, fetches and scans of the scope are answered from memory,
 * and wait for nothing. They see this store's commits, but not their steps or other servers'. To
 * hold a scope again reads it afresh. */
typedef void tw_when_held(void *context, tw_status status, const tw_error *err);
tw_status tw_store_hold(tw_store *store, const char *scope, tw_when_held *done, void *context,
                        tw_error *err);

/* NULL unless all of a scope is held. Any thread may read it, by held.h, until the scope is
 * released or a commit that changes it is submitted. */
typedef struct tw_holding tw_holding;
const tw_holding *tw_store_held(const tw_store *store, const char *scope);

/* Stops holding a scope, but for its records of `kept_kind`, if that is not NULL. A hold that has
 * not finished is dropped, and its `done` is not called. */
void tw_store_release(tw_store *store, const char *scope, const char *kept_kind);

/* Copies the data, as its latest written commit left it, to a new folder that can be opened as a
 * store, and gives the number of the last event in that. Slow; but any thread may call it, and
 * commits go on meanwhile. */
tw_status tw_store_backup(const tw_store *store, const char *folder, uint64_t *last_event,
                          tw_error *err);

/* Copies the data in one place to another, all or nothing. Either may be a folder or a URL. Fails
 * if a server is using either, or if a game has been saved in `to`. */
typedef struct {
    uint64_t records, events, last_event;
} tw_copied;
tw_status tw_store_copy(const char *from, const char *to, tw_copied *out, tw_error *err);
