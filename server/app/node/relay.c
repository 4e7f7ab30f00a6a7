#include "app/node/relay.h"

#include "app/methods/methods.h"
#include "app/node/share.h"
#include "app/node/subject.h"
#include "base/log.h"
#include "base/time.h"
#include "cluster/keys.h"
#include "cluster/news.h"
#include "realm/instance.h"
#include "store/clerk.h"

enum { TIDY_EVERY_MS = 60 * 1000, TURN_NS = 2 * TW_NS_PER_MS };

/* How long a call waits for a map that no node is running, and for a player to arrive. */
static const uint64_t MAP_PATIENCE_NS = 20 * TW_NS_PER_S, PLAYER_PATIENCE_NS = 2 * TW_NS_PER_S;

typedef struct {
    tw_call *call;
    int64_t asker;     /* The session that has sent it here, or 0. */
    json_int_t number; /* What the asking node calls it. */
    bool is_querying, is_put_off;

    int64_t target;      /* The session that it has been sent to, or 0. */
    uint64_t bereft_ns;  /* When that was seen to have ended. */
    uint64_t missing_ns; /* Since when its player has not been where the database says. */
    char *players_map;   /* What the database said last. */
    enum { SOUGHT, LOGGED_OUT, NOT_FOUND } player;
    uint64_t held_key;       /* Its key, if that has just been reserved. */
    uint64_t awaited_survey; /* If its map is unknown, the first that is sure to be new enough. */

    /* If it has been run, and has planned an instance that has yet to open. */
    struct plan {
        uint64_t instance, key;
        tw_reply reply;
    } plan;
} errand;

struct tw_relay {
    tw_server *server;
    int64_t session;
    tw_clerk *clerk;
    uv_idle_t turns; /* Calls run only from the loop, as the control socket's own do. */
    TW_VEC(errand *) errands;
    json_int_t last_number;
    uint64_t surveys;
};

static const char *name_of(const errand *it) {
    return tw_rpc_text(it->call->request, "method", "");
}

static json_t *params_of(const errand *it) {
    return json_object_get(it->call->request, "params");
}

static json_t *not_run(const json_t *request, const char *why) {
    return tw_outcome_failure(TW_RPC_NOT_RUN, "%s was not run, since %s",
                              tw_rpc_text(request, "method", ""), why);
}

static void refuse(errand *it, const char *why) {
    it->call->reply.outcome = not_run(it->call->request, why);
}

/* A question for the database. */
typedef struct {
    tw_relay *relay;
    errand *errand;
    int64_t session;
    tw_player_id player; /* Whose map it wants; or else it reserves the key. */
    uint64_t key;
    char *map;
    tw_reservation reservation;
} query;

static tw_status take_map(void *context, const tw_sql_value *row, tw_error *err) {
    (void)err;
    ((query *)context)->map = tw_strdup(tw_sql_text_of(row[0]));
    return TW_OK;
}

static tw_status run_query(tw_database *database, void *context, tw_error *err) {
    query *job = context;
    if (!job->player)
        return tw_keys_reserve(database, job->session, job->key, &job->reservation, err);
    return tw_database_run(database, err, "SELECT map FROM players WHERE id = $1 AND login <> 0",
                           {tw_sql_integer(job->player)}, take_map, job);
}

static void on_queried(void *context, tw_status status, const tw_error *err) {
    query *job = context;
    errand *it = job->errand;
    tw_receipts *receipts = &job->relay->server->data.ledger.receipts;
    it->is_querying = false;
    tw_relay_wake(job->relay);
    if (status != TW_OK) {
        tw_error why;
        tw_error_set(&why, (tw_place){0}, "the database failed: %s", err->message);
        refuse(it, why.message);
    } else if (job->player) {
        it->players_map = job->map;
        if (!job->map) it->player = LOGGED_OUT;
        job->map = NULL;
    } else if (!job->reservation.receipt.answer) {
        it->held_key = job->reservation.is_ours ? job->key : 0;
        it->is_put_off = !it->held_key;
    } else if (!tw_receipts_find(receipts, job->key)) {
        tw_receipts_restore(receipts, job->reservation.receipt);
        job->reservation.receipt.answer = NULL;
    }
}

static void destroy_query(void *context) {
    query *job = context;
    free(job->map);
    free(job->reservation.receipt.answer);
    free(job);
}

static void start_query(tw_relay *relay, errand *it, tw_player_id player, uint64_t key) {
    query *job = tw_alloc(1, sizeof *job);
    *job = (query){relay, it, relay->session, player, key};
    it->is_querying = true;
    tw_clerk_run(relay->clerk, (tw_job){run_query, on_queried, destroy_query, job});
}

static tw_status run_release(tw_database *database, void *context, tw_error *err) {
    const query *job = context;
    return tw_keys_release(database, job->session, job->key, err);
}

/* Its map or player may have gone while the key was being reserved. */
static void release_unused_key(tw_relay *relay, errand *it) {
    if (it->held_key && !tw_receipts_find(&relay->server->data.ledger.receipts, it->held_key)) {
        query *job = tw_alloc(1, sizeof *job);
        *job = (query){.session = relay->session, .key = it->held_key};
        tw_clerk_run(relay->clerk, (tw_job){run_release, NULL, destroy_query, job});
    }
    it->held_key = 0;
}

static bool is_live(const tw_relay *relay, int64_t session) {
    TW_EACH (node, &tw_node_directory(relay->server)->nodes)
        if (node->session == session) return true;
    return false;
}

/* A session that has ended can commit no more, so an answer that is not on the feed never will be,
 * and nor will the call's changes. */
static bool has_lost_target(tw_relay *relay, errand *it) {
    if (is_live(relay, it->target)) return false;
    if (!it->bereft_ns) it->bereft_ns = uv_hrtime();
    return tw_share_is_current(relay->server, it->bereft_ns);
}

static void forward(tw_relay *relay, errand *it, const char *map) {
    tw_server *server = relay->server;
    const tw_node *node = tw_directory_runner(tw_node_directory(server), map);
    if (server->data.ledger.failure) {
        refuse(it, "it is for another node, and this one cannot reach the database");
    } else if (node && node->session != relay->session) {
        it->target = node->session;
        it->bereft_ns = 0;
        it->number = ++relay->last_number;
        tw_share_send(server, node->session,
                      json_pack("{s:I, s:s, s:O*}", "ask", it->number, "method", name_of(it),
                                "params", params_of(it)));
    } else if (uv_hrtime() - it->call->heard_ns > MAP_PATIENCE_NS) {
        refuse(it, "no node is running its map just now");
    } else {
        it->is_put_off = true;
    }
}

/* The database is behind the game, and a player who has been sent to a map may never arrive. */
static void seek_player(tw_relay *relay, errand *it, tw_player_id player) {
    char *map = it->players_map;
    if (!map) {
        start_query(relay, it, player, 0);
        return;
    }
    it->players_map = NULL;
    const tw_directory *directory = tw_node_directory(relay->server);
    const tw_lease *lease = tw_directory_lease(directory, map);
    bool is_moving = lease && !lease->orphaned && !tw_directory_runner(directory, map);
    if (is_moving || !it->missing_ns) it->missing_ns = uv_hrtime();
    if (uv_hrtime() - it->missing_ns < PLAYER_PATIENCE_NS)
        forward(relay, it, map);
    else
        it->player = NOT_FOUND;
    free(map);
}

/* With no database, a node still answers what it can from what it knows. */
static bool is_informed(tw_server *server, uint64_t heard_ns) {
    return tw_share_is_current(server, heard_ns) || tw_share_is_deaf(server);
}

/* Another node may just have added the map. The reading that is under way may be from before. */
static bool awaits_survey(tw_relay *relay, errand *it) {
    if (!it->awaited_survey) it->awaited_survey = relay->surveys + 2;
    if (relay->surveys >= it->awaited_survey || tw_share_is_deaf(relay->server)) return false;
    tw_node_survey(relay->server);
    return it->is_put_off = true;
}

/* The hash of the key that must be reserved before the request runs, or 0. */
static uint64_t key_to_reserve(const tw_server *server, const tw_method *method,
                               const json_t *request) {
    const tw_rpc_ledger *ledger = &server->data.ledger;
    const json_t *params = json_object_get(request, "params");
    if (!method || ledger->failure || !tw_ledger_is_keyed(method, params)) return 0;
    uint64_t key = tw_receipt_for(method->name, params).key;
    return tw_receipts_find(&ledger->receipts, key) ? 0 : key;
}

static bool creates_instance(const json_t *request) {
    return strcmp(tw_rpc_text(request, "method", ""), "instance.create") == 0;
}

/* NULL unless the outcome names an instance that is planned here. */
static const tw_instance *planned_by(const tw_relay *relay, const json_t *outcome) {
    const tw_instance *instance =
        tw_instance_named(&relay->server->game.realm, tw_rpc_text(outcome, "result", ""));
    return instance && !instance->world ? instance : NULL;
}

/* A repeat gets the name from the receipt, and so waits as the first does. */
static void hold_for_instance(tw_relay *relay, errand *it, uint64_t key) {
    const tw_instance *instance = planned_by(relay, it->call->reply.outcome);
    if (!instance) return;
    it->plan = (struct plan){instance->number, key, it->call->reply};
    it->call->reply = (tw_reply){0};
}

static void end_plan(errand *it, tw_reply reply) {
    it->call->reply = reply;
    it->plan = (struct plan){0};
}

void tw_relay_note_failure(tw_relay *relay, uint64_t instance, tw_status status,
                           const tw_error *why) {
    TW_EACH (each, &relay->errands) {
        errand *it = *each;
        if (it->plan.instance != instance) continue;
        json_decref(it->plan.reply.outcome);
        end_plan(it, tw_ledger_retract(&relay->server->data.ledger, it->plan.key, status, why));
    }
    tw_relay_wake(relay);
}

static void run(tw_relay *relay, errand *it) {
    tw_server *server = relay->server;
    tw_rpc rpc = tw_methods(server);
    /* So that all nodes' receipts are in about their order, should one server come to have them. */
    tw_receipts *receipts = &server->data.ledger.receipts;
    receipts->last_serial =
        TW_MAX(receipts->last_serial, (uint64_t)server->game.realm.time_ms * 1000);
    it->call->reply = tw_ledger_run(&server->data.ledger, &rpc, it->call->request);
    if (creates_instance(it->call->request)) hold_for_instance(relay, it, it->held_key);
    json_t *result = json_object_get(it->call->reply.outcome, "result");
    if (it->player == LOGGED_OUT && json_object_del(result, "absent") == 0)
        json_object_set_new(result, "offline", json_true());
}

/* Takes the call one step on. Returns false if it must wait. */
static bool advance(tw_relay *relay, errand *it) {
    tw_server *server = relay->server;
    if (it->plan.instance &&
        (server->data.ledger.failure || !planned_by(relay, it->plan.reply.outcome)))
        end_plan(it, it->plan.reply);
    if (it->call->reply.outcome || it->plan.instance || it->is_querying || it->is_put_off)
        return false;
    if (it->call->reply.resumption > server->data.ledger.resumptions) return false;
    if (it->target && !has_lost_target(relay, it)) return false;
    it->target = 0;
    if (!it->asker && !is_informed(server, it->call->heard_ns)) return false;

    tw_subject subject = tw_subject_of(server, it->call->request);
    if (subject.map_is_unknown && awaits_survey(relay, it)) return false;
    if (it->player != SOUGHT) subject.player = 0;
    uint64_t key = it->held_key ? 0 : key_to_reserve(server, subject.method, it->call->request);
    if (it->asker && (subject.map || subject.player))
        it->call->reply.outcome = json_null();
    else if (subject.lacks_map)
        it->call->reply.outcome = tw_outcome_failure(
            TW_RPC_BAD_PARAMS, "say which map's rules are to run %s", name_of(it));
    else if (subject.player)
        seek_player(relay, it, subject.player);
    else if (subject.map)
        forward(relay, it, subject.map);
    else if (key)
        start_query(relay, it, 0, key);
    else
        run(relay, it);
    return true;
}

/* An outcome of null tells the asker to look elsewhere. No commit is taken between a call and this,
 * so both are in the same one. */
static bool finish(tw_relay *relay, const errand *it) {
    json_t *outcome = it->call->reply.outcome;
    if (!outcome || !it->asker) return outcome;
    if (json_is_object(outcome) && !json_object_size(outcome)) return false;
    tw_share_send(relay->server, it->asker,
                  json_pack("{s:I, s:O}", "answer", it->number, "outcome", outcome));
    return true;
}

static void destroy_errand(errand *it) {
    tw_call_release(it->call);
    free(it->players_map);
    free(it);
}

/* A slow method goes on ticking, so the list may grow meanwhile. */
static void on_turn(uv_idle_t *turns) {
    tw_relay *relay = turns->data;
    uv_idle_stop(turns);
    uint64_t end_ns = uv_hrtime() + TURN_NS;
    for (size_t at = 0; at < relay->errands.count;) {
        errand *it = relay->errands.items[at];
        while (advance(relay, it)) continue;
        release_unused_key(relay, it);
        if (!finish(relay, it)) {
            at++;
            continue;
        }
        destroy_errand(it);
        errand **place = relay->errands.items + at;
        memmove(place, place + 1, (--relay->errands.count - at) * sizeof(errand *));
        if (uv_hrtime() < end_ns) continue;
        tw_relay_wake(relay);
        return;
    }
}

void tw_relay_wake(tw_relay *relay) {
    if (relay->errands.count) uv_idle_start(&relay->turns, on_turn);
}

void tw_relay_retry(tw_relay *relay) {
    TW_EACH (it, &relay->errands) (*it)->is_put_off = false;
    tw_relay_wake(relay);
}

void tw_relay_note_survey(tw_relay *relay) {
    relay->surveys++;
    tw_relay_retry(relay);
}

static errand *add_errand(tw_relay *relay, json_t *request, uint64_t heard_ns) {
    errand *it = tw_alloc(1, sizeof *it);
    it->call = tw_call_create(request, heard_ns);
    tw_vec_push(&relay->errands, it);
    tw_relay_wake(relay);
    return it;
}

void tw_relay_hear(tw_relay *relay, int64_t sender, json_t *letter) {
    json_int_t ask = json_integer_value(json_object_get(letter, "ask"));
    if (ask) {
        errand *it = add_errand(relay, letter, uv_hrtime());
        it->asker = sender;
        it->number = ask;
        return;
    }
    json_t *outcome = json_object_get(letter, "outcome");
    TW_EACH (each, &relay->errands) {
        errand *it = *each;
        if (it->target != sender ||
            it->number != json_integer_value(json_object_get(letter, "answer")))
            continue;
        it->target = 0;
        it->is_put_off = true;
        if (json_object_size(outcome)) it->call->reply.outcome = json_incref(outcome);
    }
    tw_relay_wake(relay);
}

static tw_call *take(void *context, json_t *request, uint64_t heard_ns) {
    tw_relay *relay = context;
    tw_server *server = relay->server;
    tw_subject subject = tw_subject_of(server, request);
    if (!subject.is_of_game) return NULL;
    bool is_here = !subject.map && !subject.player && !subject.lacks_map && !subject.map_is_unknown;
    if (is_here && !creates_instance(request) && is_informed(server, heard_ns) &&
        !key_to_reserve(server, subject.method, request))
        return NULL;
    tw_call *call = add_errand(relay, request, heard_ns)->call;
    call->holders++;
    return call;
}

static tw_call *take_while_out(void *server, json_t *request, uint64_t heard_ns) {
    if (!tw_subject_of(server, request).is_of_game) return NULL;
    tw_call *call = tw_call_create(request, heard_ns);
    call->reply.outcome = not_run(request, "this node has lost its place in the cluster");
    return call;
}

static tw_status tidy(tw_database *database, void *context, tw_error *err) {
    TW_TRY(tw_database_run(database, err, "SELECT FROM require_session($1)",
                           {tw_sql_integer(*(const int64_t *)context)}));
    TW_TRY(tw_news_tidy(database, err));
    return tw_keys_tidy(database, err);
}

static void on_tidied(void *context, tw_status status, const tw_error *err) {
    (void)context;
    if (status != TW_OK)
        tw_log(TW_LOG_WARNING, "old news and idempotency keys are kept for now: %s", err->message);
}

tw_status tw_relay_create(tw_server *server, int64_t session, tw_relay **out, tw_error *err) {
    tw_clerk *clerk;
    TW_TRY(tw_clerk_create(server->data.store, 0, &clerk, err));
    int64_t *own_session = tw_alloc(1, sizeof *own_session);
    *own_session = session;
    tw_clerk_repeat(clerk, (tw_job){tidy, on_tidied, free, own_session}, TIDY_EVERY_MS, NULL);
    tw_relay *relay = tw_alloc(1, sizeof *relay);
    *relay = (tw_relay){server, session, clerk};
    uv_idle_init(server->timer.loop, &relay->turns);
    relay->turns.data = relay;
    tw_rpc_ledger *ledger = &server->data.ledger;
    ledger->receipts.notes_added = true;
    ledger->broker.context = relay;
    ledger->broker.take = take;
    *out = relay;
    return TW_OK;
}

static void on_closed(uv_handle_t *turns) {
    free(turns->data);
}

void tw_relay_destroy(tw_relay *relay) {
    if (!relay) return;
    TW_EACH (each, &relay->errands) {
        errand *it = *each;
        if (it->plan.instance)
            end_plan(it, it->plan.reply);
        else if (it->target)
            it->call->reply.outcome = tw_outcome_failure(
                TW_RPC_NOT_SAVED, "the call was passed to another node, and may have been run; but "
                                  "this one then lost its place in the cluster");
        else if (!it->call->reply.outcome)
            refuse(it, "this node has lost its place in the cluster");
        destroy_errand(it);
    }
    tw_vec_clear(&relay->errands);
    tw_rpc_ledger *ledger = &relay->server->data.ledger;
    ledger->lost_commit = ledger->next_commit;
    tw_receipts_clear(&ledger->receipts);
    ledger->broker.context = relay->server;
    ledger->broker.take = take_while_out;
    uv_close((uv_handle_t *)&relay->turns, on_closed);
}
