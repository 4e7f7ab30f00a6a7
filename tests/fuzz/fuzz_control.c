/* Control lines. Each line of an input goes through a session into the methods of a server that has
 * no port and saves nothing, and is followed by a tick. Every answer must be a line of JSON. */
#include "app/methods/methods.h"
#include "fuzz.h"
#include "match.h"
#include "mutations.h"

enum { MAX_LINES = 32, LAST_STEPS = 4 };

static json_t *some_choice(const char *choices, tw_random *random) {
    const char *at = choices + tw_random_below(random, (uint32_t)strlen(choices));
    while (at > choices && at[-1] != '|') at--;
    return json_stringn(at, strcspn(at, "|"));
}

/* Mostly of the right type, and often the name of something in the arena. */
static json_t *some_value(const tw_param *param, tw_random *random) {
    static const char words[] = "arena|walls|wolf|den|player|bite|bomb|stone|door|well|yard|pit|"
                                "spawn|count|Wolves|trial|generated||\u00e9";
    bool is_bounded = param->high > param->low && tw_random_below(random, 3) == 0;
    double bound = tw_random_below(random, 2) ? param->low : param->high;
    tw_param_type type =
        tw_random_below(random, 16) ? param->type : tw_random_below(random, TW_PARAM_ANY);
    switch (type) {
    case TW_PARAM_INTEGER:
    case TW_PARAM_NUMBER:
        return is_bounded ? json_real(bound)
                          : json_loads(fuzz_some_number(random), JSON_DECODE_ANY, NULL);
    case TW_PARAM_BOOL: return json_boolean(tw_random_below(random, 2));
    case TW_PARAM_OBJECT: return json_pack("{s:i}", "health", tw_random_between(random, -1, 3));
    default: return some_choice(param->choices ? param->choices : words, random);
    }
}

static void change_param(const tw_method *method, json_t *params, tw_random *random) {
    uint32_t count = 0;
    TW_EACH_PARAM (param, method) count++;
    if (!count) return;
    const tw_param *param = &method->params[tw_random_below(random, count)];
    if (tw_random_below(random, 8))
        json_object_set_new(params, param->name, some_value(param, random));
    else
        json_object_del(params, param->name);
}

static void change_request(tw_buffer *line, tw_random *random) {
    json_t *request = json_loadb((const char *)line->items, line->count, 0, NULL);
    const char *name = json_string_value(json_object_get(request, "method"));
    tw_rpc rpc = tw_methods(NULL);
    const tw_method *method;
    tw_error err;
    if (name && tw_rpc_find(&rpc, name, &method, &err) == TW_OK) {
        change_param(method, json_object_get(request, "params"), random);
        char *text = tw_allocated(json_dumps(request, JSON_COMPACT));
        fuzz_splice(line, 0, line->count, (tw_bytes){(uint8_t *)text, strlen(text)});
        free(text);
    }
    json_decref(request);
}

void fuzz_mutate(tw_buffer *input, tw_random *random) {
    fuzz_change_part(input, "\n", 0, change_request, random);
}

/* With no port, there is no tick to keep going. */
FUZZ_WRAP(tw_server_let_tick);
void wrapped_tw_server_let_tick(tw_server *server) {
    (void)server;
}

/* All but those that need a port or a loop, which take no parameters, and those that record. */
static tw_rpc methods_of(tw_server *server) {
    static tw_method portless[16];
    static const tw_method *const groups[] = {portless,         tw_data_methods, tw_map_methods,
                                              tw_rules_methods, tw_auth_methods, NULL};
    size_t count = 0;
    for (const tw_method *row = tw_server_methods; row->name; row++)
        if (strcmp(row->name, "status") != 0 && strcmp(row->name, "shutdown") != 0)
            portless[count++] = *row;
    tw_rpc rpc = tw_methods(server);
    rpc.tables[0].groups = groups;
    return rpc;
}

static void check_answers(tw_session *session) {
    while (tw_session_is_behind(session)) tw_session_follow(session);
    tw_buffer text = {0};
    tw_session_take(session, &text);
    fuzz_require(!tw_session_backlog(session), "an answer was never given");
    for (tw_bytes rest = {text.items, text.count}; rest.size;) {
        tw_bytes line = fuzz_cut(&rest, "\n");
        json_error_t why;
        json_t *answer = json_loadb((const char *)line.data, line.size, JSON_ALLOW_NUL, &why);
        fuzz_require(answer || json_error_code(&why) == json_error_stack_overflow,
                     "an answer is not JSON: %s", why.text);
        fuzz_reached |= json_object_get(answer, "result") != NULL;
        json_decref(answer);
    }
    tw_vec_clear(&text);
}

static void converse(tw_server *server, fuzz_match *match, tw_bytes input) {
    tw_rpc rpc = methods_of(server);
    tw_session session = {.rpc = &rpc, .ledger = &server->data.ledger};
    for (int i = 0; i < MAX_LINES && input.size; i++) {
        tw_bytes line = fuzz_cut(&input, "\n");
        if (!line.size) continue;
        tw_session_hear(&session, line);
        do uv_run(server->chores.loop, UV_RUN_DEFAULT); /* Until any chore is done. */
        while (tw_session_continue(&session));
        tw_chores_tidy(&server->chores);
        fuzz_match_step(match);
        check_answers(&session);
    }
    tw_session_clear(&session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const settings[] = {"maps", "arena.tmx", NULL};
    fuzz_match_write_arena();
    fuzz_match match;
    tw_server *server = tw_alloc(1, sizeof *server);
    fuzz_match_init(&match, &server->game, settings);
    server->config = &match.config;
    fuzz_require_ok(tw_data_open(&server->data, &server->game, server->config, NULL, &err));
    uv_loop_t loop;
    fuzz_require(uv_loop_init(&loop) == 0, "no loop");
    server->chores = (tw_chores){&loop, &server->data.ledger};
    fuzz_match_join(&match);

    converse(server, &match, (tw_bytes){data, size});
    for (int i = 0; i < LAST_STEPS; i++) fuzz_match_step(&match);

    tw_chores_clear(&server->chores);
    uv_loop_close(&loop);
    fuzz_match_clear(&match);
    tw_data_close(&server->data);
    TW_EACH (notice, &server->notices) free(*notice);
    tw_vec_clear(&server->notices);
    free(server);
    return 0;
}
