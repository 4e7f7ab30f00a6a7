/* One client's side of JSON-RPC 2.0, without the socket: lines go in, and text comes out in the
 * same order. Requests run at once, but the answer to one that changes the game is held, with all
 * that follows it, until that change is saved. A request that the ledger's broker takes over is
 * done with before the next runs. */
#pragma once
#include "control/ledger.h"
#include "control/writer.h"

/* Zeroed but for `rpc` and `ledger`, it is ready. */
typedef struct {
    const tw_rpc *rpc;
    tw_rpc_ledger *ledger;
    struct {
        json_t *requests;
        size_t done, answered;
    } batch;
    uint64_t heard_ns; /* The caller sets this whenever it has read more. */
    tw_call *taken;
    struct {
        json_t *request;
        uint64_t resumption;
    } put_off;        /* By TW_NOT_YET. */
    tw_writer writer; /* For a response that is partly in `text`. */
    tw_buffer text;
    TW_VEC(struct tw_hold) holds; /* The answers in `text` that must wait. */
    bool subscribed;
    uint64_t last_event;
} tw_session;

void tw_session_clear(tw_session *session);

/* Runs a request, or starts a batch. There must be nothing left to continue. */
void tw_session_hear(tw_session *session, tw_bytes line);

/* Runs one request of a batch, so that a long one holds nothing up; or likewise writes part of a
 * long answer; or goes on with a request that has had to wait. False if there is none of those.
 * The session must not be waiting. */
bool tw_session_continue(tw_session *session);

/* Whether it is in the middle of a batch, or of a long answer. */
static inline bool tw_session_is_midway(const tw_session *session) {
    return session->batch.requests || tw_writer_is_busy(&session->writer);
}

/* Whether a request waits, for the broker or after TW_NOT_YET; and whether such a wait is over. */
bool tw_session_is_waiting(const tw_session *session);
bool tw_session_may_go_on(const tw_session *session);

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
