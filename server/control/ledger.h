/* Running a call so that its answer is true of what is saved, whoever has asked. */
#pragma once
#include "control/receipts.h"
#include "control/rpc.h"

enum { TW_RPC_NOT_RUN = -32002, TW_RPC_NOT_SAVED = -32003 };

/* A method that returns TW_NOT_YET is run again, with the very same `params`, once the ledger's
 * `resumptions` has grown. */
typedef struct {
    /* The part of a response that has `result` or `error`; or a promise, which is still empty. */
    json_t *outcome;
    uint64_t commit; /* If not 0, it must not be told until that is saved. */
    bool subscribes;
    uint64_t resumption; /* After TW_NOT_YET there is no outcome, and this is what it waits for. */
} tw_reply;

/* A call that a broker has taken over. */
typedef struct {
    json_t *request;
    uint64_t heard_ns; /* No sooner than it was sent. */
    tw_reply reply;    /* The broker sets this when it is done. */
    int holders;
} tw_call;

/* What all sessions share with whoever saves the game. Zeroed, it is for a game that is not saved
 * and has no events. */
typedef struct {
    uint64_t next_commit; /* The one that will hold a change made now. */
    uint64_t saved_commit;
    uint64_t lost_commit; /* Whatever still waits for this one, or an earlier, may be lost. */
    const char *failure;  /* Why saving is failing, or NULL. */
    bool awaited;         /* Set by a session when an answer waits for the next commit. */
    uint64_t resumptions;
    tw_receipts receipts;
    struct {
        void *context;
        uint64_t (*last)(void *context);
        /* Appends the JSON of the event after number *after, and moves that on. */
        void (*next)(void *context, uint64_t *after, tw_buffer *out);
    } feed;
    /* For calls that must wait for something before they run, or must run elsewhere. */
    struct {
        void *context;
        /* Gives NULL to have the request run at once. Otherwise the caller holds the call. */
        tw_call *(*take)(void *context, json_t *request, uint64_t heard_ns);
    } broker;
} tw_rpc_ledger;

/* Runs a request that has a `method`, unless its key has a receipt. The caller owns the outcome. */
tw_reply tw_ledger_run(tw_rpc_ledger *ledger, const tw_rpc *rpc, json_t *request);

/* The reply for a request that was run, but has since come to nothing. The receipt of `key`,
 * if there is one, gets the same answer. */
tw_reply tw_ledger_retract(tw_rpc_ledger *ledger, uint64_t key, tw_status status,
                           const tw_error *why);

/* Whether running a request would look for a receipt, and leave one. */
bool tw_ledger_is_keyed(const tw_method *method, const json_t *params);

/* An outcome with an error. */
#define tw_outcome_failure(code, ...) tw_outcome_of_error(code, json_sprintf(__VA_ARGS__))
json_t *tw_outcome_of_error(int code, json_t *message);

/* Gives a TW_PROMISES method's answer at last. Takes over `promise` and `result`. */
void tw_promise_settle(json_t *promise, tw_status status, json_t *result, const tw_error *err);

/* A call starts with one holder, and lasts until it has none. Releasing accepts NULL. */
tw_call *tw_call_create(json_t *request, uint64_t heard_ns);
void tw_call_release(tw_call *call);
