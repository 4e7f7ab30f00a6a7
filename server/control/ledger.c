#include "control/ledger.h"

enum { FAILED = -32000, NOT_FOUND = -32001, MAX_KEY_BYTES = 255 };

json_t *tw_outcome_of_error(int code, json_t *message) {
    return json_pack("{s:{s:i, s:o}}", "error", "code", code, "message", message);
}

static json_t *outcome_of(tw_status status, json_t *result, const tw_error *err) {
    if (status == TW_OK) return json_pack("{s:o}", "result", result ? result : json_object());
    int code = status == TW_ERR_ARGUMENT    ? TW_RPC_BAD_PARAMS
               : status == TW_ERR_NOT_FOUND ? NOT_FOUND
                                            : FAILED;
    return tw_outcome_failure(code, "%s", err->message);
}

void tw_promise_settle(json_t *promise, tw_status status, json_t *result, const tw_error *err) {
    json_object_update_new(promise, outcome_of(status, result, err));
    json_decref(promise);
}

/* NULL after TW_NOT_YET. */
static json_t *run(const tw_rpc *rpc, const tw_method *method, json_t *params) {
    tw_error err;
    json_t *result = NULL;
    bool promises = method->effect == TW_PROMISES;
    json_t *key = json_incref(json_object_get(params, TW_RPC_KEY));
    json_object_del(params, TW_RPC_KEY);
    tw_status status = tw_rpc_run(rpc, method, params, &result, &err);
    if (key && status == TW_NOT_YET) json_object_set(params, TW_RPC_KEY, key);
    json_decref(key);
    if (status == TW_NOT_YET) return NULL;
    return status == TW_OK && promises ? result : outcome_of(status, result, &err);
}

static char *text_of(const json_t *outcome) {
    return tw_allocated(json_dumps(outcome, JSON_COMPACT | TW_RPC_JSON_FLAGS));
}

/* A call that fails may have changed something first, so its answer is kept like any other. */
static json_t *run_once(tw_receipts *receipts, const tw_rpc *rpc, const tw_method *method,
                        json_t *params) {
    tw_receipt receipt = tw_receipt_for(method->name, params);
    const tw_receipt *first = tw_receipts_find(receipts, receipt.key);
    if (first && first->call != receipt.call)
        return tw_outcome_failure(TW_RPC_BAD_PARAMS,
                                  "that " TW_RPC_KEY
                                  " was used with another method or other parameters");
    if (first) return json_loads(first->answer, JSON_ALLOW_NUL, NULL);
    json_t *outcome = run(rpc, method, params);
    if (!outcome) return NULL;
    receipt.answer = text_of(outcome);
    tw_receipts_add(receipts, receipt);
    return outcome;
}

static bool changes_game(const tw_method *method) {
    return method->effect == TW_CHANGES || method->effect == TW_DEFINES;
}

static bool has_sound_key(const json_t *params) {
    size_t key_bytes = json_string_length(json_object_get(params, TW_RPC_KEY));
    return key_bytes && key_bytes <= MAX_KEY_BYTES;
}

bool tw_ledger_is_keyed(const tw_method *method, const json_t *params) {
    return changes_game(method) && has_sound_key(params);
}

/* NULL if the call may run. */
static json_t *refusal(const tw_rpc_ledger *ledger, const tw_method *method, const json_t *params) {
    bool has_key = tw_rpc_has(params, TW_RPC_KEY);
    if (has_key && !has_sound_key(params))
        return tw_outcome_failure(TW_RPC_BAD_PARAMS, TW_RPC_KEY " must be text of 1 to %d bytes",
                                  MAX_KEY_BYTES);
    if (has_key && !changes_game(method) && method->effect != TW_READS)
        return tw_outcome_failure(TW_RPC_BAD_PARAMS,
                                  "%s changes nothing that is saved, so it takes no %s",
                                  method->name, TW_RPC_KEY);
    if (changes_game(method) && ledger->failure)
        return tw_outcome_failure(TW_RPC_NOT_RUN, "%s was not run, since saving is failing: %s",
                                  method->name, ledger->failure);
    return NULL;
}

tw_reply tw_ledger_run(tw_rpc_ledger *ledger, const tw_rpc *rpc, json_t *request) {
    json_t *params = json_object_get(request, "params");
    if (!params) json_object_set_new(request, "params", params = json_object());
    tw_error err;
    const tw_method *method;
    if (tw_rpc_find(rpc, tw_rpc_text(request, "method", ""), &method, &err) != TW_OK)
        return (tw_reply){tw_outcome_failure(TW_RPC_NO_METHOD, "%s", err.message)};
    json_t *outcome = refusal(ledger, method, params);
    if (outcome) return (tw_reply){outcome};
    bool changes = changes_game(method), subscribes = method->effect == TW_SUBSCRIBES;
    outcome = tw_ledger_is_keyed(method, params) ? run_once(&ledger->receipts, rpc, method, params)
                                                 : run(rpc, method, params);
    if (!outcome) return (tw_reply){.resumption = ledger->resumptions + 1};
    /* Only now, since commits go on during a slow method. A repeat waits too: the first may be. */
    return (tw_reply){outcome, changes ? ledger->next_commit : 0,
                      subscribes && json_object_get(outcome, "result")};
}

tw_reply tw_ledger_retract(tw_rpc_ledger *ledger, uint64_t key, tw_status status,
                           const tw_error *why) {
    json_t *outcome = outcome_of(status, NULL, why);
    tw_receipts_amend(&ledger->receipts, key, text_of(outcome));
    return (tw_reply){outcome, ledger->next_commit};
}

tw_call *tw_call_create(json_t *request, uint64_t heard_ns) {
    tw_call *call = tw_alloc(1, sizeof *call);
    *call = (tw_call){json_incref(request), heard_ns, .holders = 1};
    return call;
}

void tw_call_release(tw_call *call) {
    if (!call || --call->holders) return;
    json_decref(call->request);
    json_decref(call->reply.outcome);
    free(call);
}
