#include "control/session.h"

enum {
    NOT_JSON = -32700,
    NOT_A_REQUEST = -32600,
    FAILED = -32000,
    NOT_FOUND = -32001,
    NOT_RUN = -32002,
    NOT_SAVED = -32003,
    MAX_KEY_BYTES = 255,
};

#define JSON_FLAGS (JSON_COMPACT | TW_RPC_JSON_FLAGS)

struct tw_hold {
    size_t start, end;
    uint64_t commit;
    json_t *id;
    json_t *promise; /* If set, this is awaited instead of a commit. */
};

static void release(struct tw_hold *hold) {
    json_decref(hold->id);
    json_decref(hold->promise);
}

void tw_session_clear(tw_session *session) {
    TW_EACH (hold, &session->holds) release(hold);
    tw_vec_clear(&session->holds);
    tw_vec_clear(&session->text);
    json_decref(session->batch.requests);
}

/* An outcome is the part of a response that has `result` or `error`. */
#define failure(code, ...) failure_of(code, json_sprintf(__VA_ARGS__))

static json_t *failure_of(int code, json_t *message) {
    return json_pack("{s:{s:i, s:o}}", "error", "code", code, "message", message);
}

static json_t *outcome_of(tw_status status, json_t *result, const tw_error *err) {
    if (status == TW_OK) return json_pack("{s:o}", "result", result ? result : json_object());
    int code = status == TW_ERR_ARGUMENT    ? TW_RPC_BAD_PARAMS
               : status == TW_ERR_NOT_FOUND ? NOT_FOUND
                                            : FAILED;
    return failure(code, "%s", err->message);
}

/* A promise is an outcome that is still empty. */
void tw_promise_settle(json_t *promise, tw_status status, json_t *result, const tw_error *err) {
    json_object_update_new(promise, outcome_of(status, result, err));
    json_decref(promise);
}

static json_t *run(tw_session *session, const tw_method *method, json_t *params) {
    tw_error err;
    json_t *result = NULL;
    tw_effect effect = method->effect;
    tw_status status = tw_rpc_run(session->rpc, method, params, &result, &err);
    if (status == TW_OK && effect == TW_PROMISES) return result;
    if (status == TW_OK && effect == TW_SUBSCRIBES) {
        session->subscribed = true;
        session->last_event = (uint64_t)tw_rpc_number(result, "after", 0);
    }
    return outcome_of(status, result, &err);
}

/* A call that fails may have changed something first, so its answer is kept like any other. */
static json_t *run_once(tw_session *session, const tw_method *method, json_t *params) {
    tw_receipts *receipts = &session->ledger->receipts;
    tw_receipt receipt = tw_receipt_for(method->name, params);
    const tw_receipt *first = tw_receipts_find(receipts, receipt.key);
    if (first && first->call != receipt.call)
        return failure(TW_RPC_BAD_PARAMS,
                       "that " TW_RPC_KEY " was used with another method or other parameters");
    if (first) return json_loads(first->answer, JSON_ALLOW_NUL, NULL);
    json_object_del(params, TW_RPC_KEY);
    json_t *outcome = run(session, method, params);
    receipt.answer = tw_allocated(json_dumps(outcome, JSON_FLAGS));
    tw_receipts_add(receipts, receipt);
    return outcome;
}

/* Sets *commit if the outcome must wait for one. */
static json_t *call(tw_session *session, const char *name, json_t *params, uint64_t *commit) {
    tw_rpc_ledger *ledger = session->ledger;
    tw_error err;
    const tw_method *method;
    if (tw_rpc_find(session->rpc, name, &method, &err) != TW_OK)
        return failure(TW_RPC_NO_METHOD, "%s", err.message);
    bool changes = method->effect == TW_CHANGES || method->effect == TW_DEFINES;
    bool keyed = tw_rpc_has(params, TW_RPC_KEY);
    size_t key_bytes = json_string_length(json_object_get(params, TW_RPC_KEY));
    if (keyed && (key_bytes == 0 || key_bytes > MAX_KEY_BYTES))
        return failure(TW_RPC_BAD_PARAMS, TW_RPC_KEY " must be text of 1 to %d bytes",
                       MAX_KEY_BYTES);
    if (keyed && !changes && method->effect != TW_READS)
        return failure(TW_RPC_BAD_PARAMS, "%s changes nothing that is saved, so it takes no %s",
                       name, TW_RPC_KEY);
    if (changes && ledger->failure)
        return failure(NOT_RUN, "%s was not run, since saving is failing: %s", name,
                       ledger->failure);
    bool once = keyed && changes;
    if (!once) json_object_del(params, TW_RPC_KEY);
    json_t *outcome = once ? run_once(session, method, params) : run(session, method, params);
    /* Only now, since commits go on during a slow method. A repeat waits too: the first may be. */
    if (changes) *commit = ledger->next_commit;
    return outcome;
}

static int append_text(const char *text, size_t size, void *out) {
    tw_buffer_append(out, text, size);
    return 0;
}

/* Takes over `outcome`. */
static void add_response(json_t *id, json_t *outcome, tw_buffer *out) {
    json_t *response = json_pack("{s:s, s:O?}", "jsonrpc", "2.0", "id", id);
    json_object_update_new(response, outcome);
    json_dump_callback(response, append_text, out, JSON_FLAGS);
    json_decref(response);
}

/* Appends `before`, unless that is 0, and the response. Or returns false: a notification, which is
 * a request with no id, gets none. */
static bool respond(tw_session *session, const json_t *request, uint8_t before) {
    json_t *id = json_object_get(request, "id"), *outcome;
    const char *name = tw_rpc_text(request, "method", NULL);
    uint64_t commit = 0;
    if (id && !json_is_string(id) && !json_is_number(id) && !json_is_null(id)) {
        id = NULL;
        outcome = failure(NOT_A_REQUEST, "an id must be text, a number or null");
    } else if (!name || strcmp(tw_rpc_text(request, "jsonrpc", ""), "2.0") != 0) {
        outcome =
            failure(NOT_A_REQUEST, "a request is an object with \"jsonrpc\": \"2.0\" and a method");
    } else {
        outcome = call(session, name, json_object_get(request, "params"), &commit);
        if (!id) {
            json_decref(outcome);
            return false;
        }
    }
    if (before) tw_vec_push(&session->text, before);
    size_t start = session->text.count;
    json_t *promise = json_object_size(outcome) ? NULL : json_incref(outcome);
    add_response(id, outcome, &session->text);
    if (commit || promise)
        tw_vec_push(&session->holds,
                    (struct tw_hold){start, session->text.count, commit, json_incref(id), promise});
    if (commit) session->ledger->awaited = true;
    return true;
}

bool tw_session_continue(tw_session *session) {
    __typeof__(session->batch) *batch = &session->batch;
    if (!batch->requests) return false;
    batch->answered += respond(session, json_array_get(batch->requests, batch->done++),
                               batch->answered ? ',' : '[');
    if (batch->done < json_array_size(batch->requests)) return true;
    if (batch->answered) tw_buffer_append(&session->text, "]\n", 2);
    json_decref(batch->requests);
    memset(batch, 0, sizeof *batch);
    return true;
}

void tw_session_refuse(tw_session *session, const char *cause) {
    add_response(NULL, failure(NOT_JSON, "%s", cause), &session->text);
    tw_vec_push(&session->text, '\n');
}

void tw_session_hear(tw_session *session, tw_bytes line) {
    json_error_t problem;
    json_t *request = json_loadb((const char *)line.data, line.size, JSON_DECODE_ANY, &problem);
    if (!request) {
        tw_error err;
        tw_error_set(&err, (tw_place){0}, "not JSON at column %d: %s", problem.column,
                     problem.text);
        tw_session_refuse(session, err.message);
    } else if (json_array_size(request)) {
        session->batch.requests = json_incref(request);
    } else if (respond(session, request, 0)) {
        tw_vec_push(&session->text, '\n');
    }
    json_decref(request);
}

/* Nothing may come in the middle of a batch's line. */
bool tw_session_is_behind(const tw_session *session) {
    const tw_rpc_ledger *ledger = session->ledger;
    return session->subscribed && !session->batch.requests && ledger->feed.last &&
           session->last_event < ledger->feed.last(ledger->feed.context);
}

void tw_session_follow(tw_session *session) {
    static const char start[] = "{\"jsonrpc\":\"2.0\",\"method\":\"event\",\"params\":";
    const tw_rpc_ledger *ledger = session->ledger;
    tw_buffer_append(&session->text, start, sizeof start - 1);
    ledger->feed.next(ledger->feed.context, &session->last_event, &session->text);
    tw_buffer_append(&session->text, "}\n", 2);
}

static bool is_settled(const tw_rpc_ledger *ledger, const struct tw_hold *hold) {
    if (hold->promise) return json_object_size(hold->promise) > 0;
    return hold->commit <= ledger->saved_commit || ledger->failure;
}

/* What goes in place of a settled answer; NULL if that stands. */
static json_t *replacement(const tw_rpc_ledger *ledger, const struct tw_hold *hold) {
    if (hold->commit <= ledger->saved_commit) return json_incref(hold->promise);
    return failure(NOT_SAVED, "the call was run, but will last only if saving resumes: %s",
                   ledger->failure);
}

bool tw_session_has_answers(const tw_session *session) {
    const struct tw_hold *first = session->holds.count ? session->holds.items : NULL;
    return first ? first->start || is_settled(session->ledger, first) : session->text.count > 0;
}

void tw_session_take(tw_session *session, tw_buffer *out) {
    if (!tw_session_has_answers(session)) return;
    const tw_rpc_ledger *ledger = session->ledger;
    size_t taken = 0, settled = 0, end = session->text.count;
    TW_EACH (hold, &session->holds) {
        if (!is_settled(ledger, hold)) {
            end = hold->start;
            break;
        }
        json_t *outcome = replacement(ledger, hold);
        if (outcome) {
            tw_buffer_append(out, session->text.items + taken, hold->start - taken);
            add_response(hold->id, outcome, out);
            taken = hold->end;
        }
        release(hold);
        settled++;
    }
    tw_buffer_append(out, session->text.items + taken, end - taken);
    tw_vec_shift(&session->text, end);
    tw_vec_shift(&session->holds, settled);
    TW_EACH (hold, &session->holds) {
        hold->start -= end;
        hold->end -= end;
    }
}
