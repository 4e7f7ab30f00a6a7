/* Control lines. Each line of an input goes through a session into the methods of a server that has
 * no port and saves nothing, and is followed by a tick. Every answer must be a line of JSON. */
#include "app/methods.h"
#include "app/rules_methods.h"
#include "fuzz.h"
#include "match.h"

enum { MAX_LINES = 32, LAST_STEPS = 4 };

/* With no port, there is no tick to keep going. */
FUZZ_WRAP(tw_server_keep_ticking);
tw_status wrapped_tw_server_keep_ticking(tw_server *server,
                                         tw_status (*work)(void *context, tw_error *err),
                                         void *context, tw_error *err) {
    (void)server;
    return work(context, err);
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
        while (tw_session_continue(&session)) {}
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
    fuzz_match_join(&match);

    converse(server, &match, (tw_bytes){data, size});
    for (int i = 0; i < LAST_STEPS; i++) fuzz_match_step(&match);

    fuzz_match_clear(&match);
    tw_data_close(&server->data);
    TW_EACH (notice, &server->notices) free(*notice);
    tw_vec_clear(&server->notices);
    free(server);
    return 0;
}
