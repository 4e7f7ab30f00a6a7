#include "base/random.h"
#include "control/session.h"
#include "support/test.h"

typedef struct {
    json_int_t total;
    int delays;
    tw_rpc rpc;
    tw_rpc_ledger ledger;
    tw_session session;
    tw_buffer sent;
} fixture;

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params, (void)err;
    *result = json_integer(((fixture *)context)->total);
    return TW_OK;
}

static tw_status run_add(void *context, const json_t *params, json_t **result, tw_error *err) {
    ((fixture *)context)->total += (json_int_t)tw_rpc_number(params, "amount", 1);
    return run_get(context, params, result, err);
}

static tw_status run_slow(void *context, const json_t *params, json_t **result, tw_error *err) {
    fixture *f = context;
    if (!f->delays) return run_add(context, params, result, err);
    f->delays--;
    return TW_NOT_YET;
}

static json_t *numbers_below(size_t count) {
    json_t *numbers = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(numbers, json_integer((json_int_t)i));
    return numbers;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)context, (void)err;
    *result = numbers_below((size_t)tw_rpc_number(params, "count", 1000));
    return TW_OK;
}

static const tw_method methods[] = {
    {.name = "add", .params = {{"amount", TW_PARAM_INTEGER, false, 1, 9}}, .run = run_add},
    {.name = "get", .effect = TW_READS, .run = run_get},
    {.name = "list",
     .effect = TW_READS,
     .params = {{"count", TW_PARAM_INTEGER, false, 0, 1000}},
     .run = run_list},
    {.name = "poke", .effect = TW_OPERATES, .run = run_get},
    {.name = "slow", .run = run_slow},
    {0}};

static int set_up(void **state) {
    static const tw_method *const groups[] = {methods, NULL};
    fixture *f = *state = tw_alloc(1, sizeof *f);
    f->rpc = (tw_rpc){{{groups, f}}};
    f->ledger.next_commit = 1;
    f->session = (tw_session){&f->rpc, &f->ledger};
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    tw_session_clear(&f->session);
    tw_receipts_clear(&f->ledger.receipts);
    tw_vec_clear(&f->sent);
    free(f);
    return 0;
}

static void go_on(fixture *f) {
    while (!tw_session_is_waiting(&f->session) && tw_session_continue(&f->session)) continue;
}

/* Takes over `message`. */
static void send_message(fixture *f, json_t *message) {
    char *line = json_dumps(message, 0);
    tw_session_hear(&f->session, (tw_bytes){(const uint8_t *)line, strlen(line)});
    go_on(f);
    free(line);
    json_decref(message);
}

static json_t *request(json_int_t id, const char *method, const char *params) {
    return json_pack("{s:s, s:I, s:s, s:o}", "jsonrpc", "2.0", "id", id, "method", method, "params",
                     json_loads(params, 0, NULL));
}

/* All that may be sent now. */
static const char *take(fixture *f) {
    f->sent.count = 0;
    tw_session_take(&f->session, &f->sent);
    tw_vec_push(&f->sent, 0);
    return (const char *)f->sent.items;
}

static void commit(fixture *f) {
    f->ledger.saved_commit = f->ledger.next_commit++;
}

static void assert_answer(fixture *f, const char *method, const char *params, const char *part) {
    send_message(f, request(1, method, params));
    commit(f);
    const char *text = take(f);
    require(strstr(text, part), "%s lacks %s", text, part);
}

TEST(test_session_answers_in_order_and_never_before_the_commit) {
    enum { CALLS = 3000 };
    fixture *f = *state;
    tw_random random = {8};
    uint64_t needs[CALLS];
    size_t asked = 0, answered = 0;
    while (answered < CALLS) {
        json_t *batch = json_array();
        for (uint32_t left = tw_random_below(&random, 4); left-- && asked < CALLS; asked++) {
            bool changes = tw_random_below(&random, 2);
            needs[asked] = changes ? f->ledger.next_commit : 0;
            json_array_append_new(batch, request((json_int_t)asked, changes ? "add" : "get", "{}"));
        }
        size_t size = json_array_size(batch);
        if (size) send_message(f, json_incref(size > 1 ? batch : json_array_get(batch, 0)));
        json_decref(batch);
        if (tw_random_below(&random, 3) == 0) f->ledger.next_commit++;
        if (tw_random_below(&random, 4) == 0) f->ledger.saved_commit = f->ledger.next_commit - 1;

        for (const char *at = take(f); (at = strstr(at, "\"id\":")); answered++) {
            assert_int_equal(strtol(at += 5, NULL, 10), answered);
            assert_true(answered < asked && needs[answered] <= f->ledger.saved_commit);
        }
        assert_true(answered == asked || needs[answered] > f->ledger.saved_commit);
    }
}

TEST(test_session_fails_just_the_calls_that_a_failing_disk_affects) {
    fixture *f = *state;
    const char *keyed = "{\"idempotency_key\": \"k\"}";
    send_message(f, request(1, "add", "{}"));
    commit(f);
    send_message(f, json_pack("[o, o]", request(2, "add", keyed), request(3, "get", "{}")));
    f->ledger.failure = "full";
    send_message(f, request(4, "add", "{}"));
    assert_string_equal(
        take(f), "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":1}\n"
                 "[{\"jsonrpc\":\"2.0\",\"id\":2,\"error\":{\"code\":-32003,\"message\":\"the call "
                 "was run, but will last only if saving resumes: full\"}},"
                 "{\"jsonrpc\":\"2.0\",\"id\":3,\"result\":2}]\n"
                 "{\"jsonrpc\":\"2.0\",\"id\":4,\"error\":{\"code\":-32002,\"message\":\"add was "
                 "not run, since saving is failing: full\"}}\n");
    f->ledger.failure = NULL;
    send_message(f, request(5, "add", keyed));
    assert_string_equal(take(f), "");
    commit(f);
    assert_string_equal(take(f), "{\"jsonrpc\":\"2.0\",\"id\":5,\"result\":2}\n");
}

TEST(test_session_runs_a_keyed_call_once) {
    fixture *f = *state;
    assert_answer(f, "add", "{\"idempotency_key\": \"a\", \"amount\": 2}", "\"result\":2");
    assert_answer(f, "add", "{\"idempotency_key\": \"b\", \"amount\": 2}", "\"result\":4");
    assert_answer(f, "add", "{\"amount\": 2, \"idempotency_key\": \"a\"}", "\"result\":2");
    assert_answer(f, "add", "{\"idempotency_key\": \"a\", \"amount\": 3}", "other parameters");
    assert_answer(f, "add", "{\"idempotency_key\": 7}", "must be text");
    assert_answer(f, "add", "{\"idempotency_key\": \"\"}", "must be text");
    assert_answer(f, "poke", "{\"idempotency_key\": \"c\"}", "takes no idempotency_key");
    assert_answer(f, "add", "{\"idempotency_key\": null}", "\"result\":5");
    assert_answer(f, "get", "{\"idempotency_key\": \"a\"}", "\"result\":5");
}

TEST(test_receipts_are_bounded_in_count_and_bytes) {
    tw_receipts *receipts = &((fixture *)*state)->ledger.receipts;
    for (uint64_t key = 1; key <= TW_MAX_RECEIPTS + 1; key++)
        tw_receipts_add(receipts, (tw_receipt){key, .answer = tw_strdup("{}")});
    assert_null(tw_receipts_find(receipts, 1));
    assert_non_null(tw_receipts_find(receipts, 2));
    char *large = memset(tw_alloc(TW_MAX_RECEIPT_BYTES, 1), ' ', TW_MAX_RECEIPT_BYTES - 4);
    tw_receipts_add(receipts, (tw_receipt){1, .answer = large});
    assert_int_equal(receipts->by_key.count, 3);
}

static tw_call *take_additions(void *context, json_t *call, uint64_t heard_ns) {
    (void)context;
    return strcmp(tw_rpc_text(call, "method", ""), "add") ? NULL : tw_call_create(call, heard_ns);
}

TEST(test_session_runs_nothing_past_a_call_that_the_broker_has) {
    fixture *f = *state;
    f->ledger.broker.take = take_additions;
    send_message(f, json_pack("[o, o, o]", request(1, "add", "{}"), request(2, "get", "{}"),
                              request(3, "add", "{}")));
    for (int i = 0; i < 2; i++) {
        assert_true(tw_session_is_waiting(&f->session));
        tw_call *call = f->session.taken;
        call->reply = tw_ledger_run(&f->ledger, &f->rpc, call->request);
        assert_true(tw_session_may_go_on(&f->session));
        go_on(f);
    }
    assert_string_equal(take(f), "[");
    commit(f);
    assert_string_equal(take(f), "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":1},"
                                 "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":1},"
                                 "{\"jsonrpc\":\"2.0\",\"id\":3,\"result\":2}]\n");
}

TEST(test_session_never_takes_a_later_commit_for_one_that_was_lost) {
    fixture *f = *state;
    send_message(f, request(1, "add", "{}"));
    f->ledger.lost_commit = f->ledger.next_commit++;
    commit(f);
    assert_non_null(strstr(take(f), "-32003"));
    assert_answer(f, "add", "{}", "\"result\":2");
}

TEST(test_session_writes_a_long_list_in_parts) {
    fixture *f = *state;
    const char *line = "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"list\"}";
    tw_session_hear(&f->session, (tw_bytes){(const uint8_t *)line, strlen(line)});
    do assert_in_range(strlen(take(f)), 1, 200);
    while (tw_session_continue(&f->session));
    assert_non_null(strstr((const char *)f->sent.items, ",999]}\n"));
}

TEST(test_session_keeps_lists_whole_among_other_answers) {
    fixture *f = *state;
    for (size_t count = 0; count < 100; count++) {
        json_t *list = request(1, "list", "{}");
        json_object_set_new(list, "params", json_pack("{s:I}", "count", (json_int_t)count));
        send_message(f, json_pack("[O, o, o]", list, request(2, "add", "{}"), list));
        commit(f);
        const char *text = take(f);
        assert_string_equal(strchr(text, '\n'), "\n");
        json_t *answers = json_loads(text, 0, NULL), *expected = numbers_below(count);
        for (size_t i = 0; i <= 2; i += 2)
            assert_true(
                json_equal(json_object_get(json_array_get(answers, i), "result"), expected));
        json_decref(answers);
        json_decref(expected);
    }
}

TEST(test_session_runs_a_call_that_was_put_off_once_and_in_its_place) {
    fixture *f = *state;
    const char *keyed = "{\"idempotency_key\": \"k\"}";
    f->delays = 2;
    send_message(f, json_pack("[o, o]", request(1, "slow", keyed), request(2, "add", "{}")));
    for (int round = 0; round < 2; round++) {
        commit(f);
        assert_true(tw_session_is_waiting(&f->session));
        assert_int_equal(f->total, 0);
        f->ledger.resumptions++;
        assert_true(tw_session_may_go_on(&f->session));
        go_on(f);
    }
    assert_null(strstr(take(f), "result"));
    commit(f);
    assert_non_null(
        strstr(take(f), "\"id\":1,\"result\":1},{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":2}]\n"));
    assert_answer(f, "slow", keyed, "\"result\":1");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN_TESTS(CASE(test_session_runs_nothing_past_a_call_that_the_broker_has),
          CASE(test_session_never_takes_a_later_commit_for_one_that_was_lost),
          CASE(test_session_answers_in_order_and_never_before_the_commit),
          CASE(test_session_fails_just_the_calls_that_a_failing_disk_affects),
          CASE(test_session_runs_a_keyed_call_once), CASE(test_session_writes_a_long_list_in_parts),
          CASE(test_session_keeps_lists_whole_among_other_answers),
          CASE(test_session_runs_a_call_that_was_put_off_once_and_in_its_place),
          CASE(test_receipts_are_bounded_in_count_and_bytes))
