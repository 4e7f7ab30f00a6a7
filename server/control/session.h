/* One client's side of JSON-RPC 2.0, without the socket: lines go in, and text comes out in the
 * same order. Requests run at once, but the answer to one that changes the game is held, with all
 * that follows it, until that change is saved. */
#pragma once
#include "control/receipts.h"
#include "control/rpc.h"

/* What all sessions share with whoever saves the game. Zeroed, it is for a game that is not saved
 * and has no events. */
typedef struct {
    uint64_t next_commit; /* The one that will hold a change made now. */
    uint64_t saved_commit;
    const char *failure; /* Why saving is failing, or NULL. */
    bool awaited;        /* Set by a session when an answer waits for the next commit. */
    tw_receipts receipts;
    struct {
        void *context;
        uint64_t (*last)(void *context);
        /* Appends the JSON of the event after number *after, and moves that on. */
        void (*next)(void *context, uint64_t *after, tw_buffer *out);
    } feed;
} tw_rpc_ledger;

/* Zeroed but for `rpc` and `ledger`, it is ready. */
typedef struct {
    const tw_rpc *rpc;
    tw_rpc_ledger *ledger;
    struct {
        json_t *requests;
        size_t done, answered;
    } batch;
    tw_buffer text;
    TW_VEC(struct tw_hold) holds; /* The answers in `text` that must wait. */
    bool subscribed;
    uint64_t last_event;
} tw_session;

/* Gives a TW_PROMISES method's answer at last. Takes over `promise` and `result`. */
void tw_promise_settle(json_t *promise, tw_status status, json_t *result, const tw_error *err);

void tw_session_clear(tw_session *session);

/* Runs a request, or starts a batch. The last batch must be done. */
void tw_session_hear(tw_session *session, tw_bytes line);

/* Runs one request of a batch, so that a long one holds nothing up. False if there is no batch. */
bool tw_session_continue(tw_session *session);

/* Answers a request that could not be read. */
void tw_session_refuse(tw_session *session, const char *cause);

/* Whether it is subscribed, and can be given an event; and the call that gives it one. */
bool tw_session_is_behind(const tw_session *session);
void tw_session_follow(tw_session *session);

/* Whether any text may be sent; and the call that moves all such text to the end of `out`. */
bool tw_session_has_answers(const tw_session *session);
void tw_session_take(tw_session *session, tw_buffer *out);

/* How many bytes have yet to be taken. */
static inline size_t tw_session_backlog(const tw_session *session) {
    return session->text.count;
}
