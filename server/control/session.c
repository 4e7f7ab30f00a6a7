#include "control/session.h"

enum { NOT_JSON = -32700, NOT_A_REQUEST = -32600 };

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
    tw_writer_clear(&session->writer);
    json_decref(session->put_off.request);
    tw_call_release(session->taken);
}

/* Takes over `outcome`. */
static json_t *response_of(json_t *id, json_t *outcome) {
    json_t *response = json_pack("{s:s, s:O?}", "jsonrpc", "2.0", "id", id);
    json_object_update_new(response, outcome);
    return response;
}

/* Likewise. */
static void add_response(json_t *id, json_t *outcome, tw_buffer *out) {
    json_t *response = response_of(id, outcome);
    tw_write_json(response, out);
    json_decref(response);
}

/* Takes over the reply. */
static void answer(tw_session *session, json_t *id, tw_reply reply) {
    if (session->batch.requests) tw_vec_push(&session->text, session->batch.answered++ ? ',' : '[');
    if (!reply.commit && tw_writer_is_needed(reply.outcome)) {
        tw_writer_start(&session->writer, response_of(id, reply.outcome), &session->text);
        return;
    }
    size_t start = session->text.count;
    json_t *promise = json_object_size(reply.outcome) ? NULL : json_incref(reply.outcome);
    add_response(id, reply.outcome, &session->text);
    if (reply.commit || promise)
        tw_vec_push(&session->holds, (struct tw_hold){start, session->text.count, reply.commit,
                                                      json_incref(id), promise});
    if (reply.commit) session->ledger->awaited = true;
    if (!session->batch.requests) tw_vec_push(&session->text, '\n');
}

/* A notification, which is a request with no id, gets no answer. */
static void conclude(tw_session *session, const json_t *request, tw_reply reply) {
    if (reply.subscribes) {
        session->subscribed = true;
        session->last_event =
            (uint64_t)tw_rpc_number(json_object_get(reply.outcome, "result"), "after", 0);
    }
    json_t *id = json_object_get(request, "id");
    if (id)
        answer(session, id, reply);
    else
        json_decref(reply.outcome);
}

static void run(tw_session *session, json_t *request) {
    tw_rpc_ledger *ledger = session->ledger;
    if (ledger->broker.take)
        session->taken = ledger->broker.take(ledger->broker.context, request, session->heard_ns);
    if (session->taken) return;
    tw_reply reply = tw_ledger_run(ledger, session->rpc, request);
    if (reply.outcome) {
        conclude(session, request, reply);
    } else {
        session->put_off.request = json_incref(request);
        session->put_off.resumption = reply.resumption;
    }
}

static void respond(tw_session *session, json_t *request) {
    json_t *id = json_object_get(request, "id");
    if (id && !json_is_string(id) && !json_is_number(id) && !json_is_null(id)) {
        answer(
            session, NULL,
            (tw_reply){tw_outcome_failure(NOT_A_REQUEST, "an id must be text, a number or null")});
    } else if (!tw_rpc_text(request, "method", NULL) ||
               strcmp(tw_rpc_text(request, "jsonrpc", ""), "2.0") != 0) {
        answer(
            session, id,
            (tw_reply){tw_outcome_failure(
                NOT_A_REQUEST, "a request is an object with \"jsonrpc\": \"2.0\" and a method")});
    } else {
        run(session, request);
    }
}

static bool has_unanswered(const tw_session *session) {
    return session->taken || session->put_off.request;
}

bool tw_session_is_waiting(const tw_session *session) {
    return has_unanswered(session) && !tw_session_may_go_on(session);
}

bool tw_session_may_go_on(const tw_session *session) {
    if (session->taken) return session->taken->reply.outcome;
    return session->put_off.request && session->put_off.resumption <= session->ledger->resumptions;
}

bool tw_session_continue(tw_session *session) {
    __typeof__(session->batch) *batch = &session->batch;
    tw_call *taken = session->taken;
    json_t *put_off = session->put_off.request;
    if (tw_writer_is_busy(&session->writer)) {
        tw_writer_continue(&session->writer, &session->text);
        if (!tw_session_is_midway(session)) tw_vec_push(&session->text, '\n');
    } else if (taken) {
        json_incref(taken->reply.outcome);
        conclude(session, taken->request, taken->reply);
        tw_call_release(taken);
        session->taken = NULL;
    } else if (put_off) {
        session->put_off.request = NULL;
        run(session, put_off);
        json_decref(put_off);
    } else if (batch->requests) {
        respond(session, json_array_get(batch->requests, batch->done++));
    } else {
        return false;
    }
    if (has_unanswered(session) || tw_writer_is_busy(&session->writer) ||
        batch->done < json_array_size(batch->requests))
        return true;
    if (batch->answered) tw_buffer_append(&session->text, "]\n", 2);
    json_decref(batch->requests);
    memset(batch, 0, sizeof *batch);
    return true;
}

void tw_session_refuse(tw_session *session, const char *cause) {
    add_response(NULL, tw_outcome_failure(NOT_JSON, "%s", cause), &session->text);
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
    } else {
        respond(session, request);
    }
    json_decref(request);
}

/* Nothing may come in the middle of a line. */
bool tw_session_is_behind(const tw_session *session) {
    const tw_rpc_ledger *ledger = session->ledger;
    return session->subscribed && !tw_session_is_midway(session) && ledger->feed.last &&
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
    return hold->commit <= TW_MAX(ledger->saved_commit, ledger->lost_commit) || ledger->failure;
}

/* What goes in place of a settled answer; NULL if that stands. */
static json_t *replacement(const tw_rpc_ledger *ledger, const struct tw_hold *hold) {
    if (hold->commit && hold->commit <= ledger->lost_commit)
        return tw_outcome_failure(TW_RPC_NOT_SAVED,
                                  "the call was run, but may not have been saved, "
                                  "since this node then lost its place in the cluster");
    if (hold->commit <= ledger->saved_commit) return json_incref(hold->promise);
    return tw_outcome_failure(TW_RPC_NOT_SAVED,
                              "the call was run, but will last only if saving resumes: %s",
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
