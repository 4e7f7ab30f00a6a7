#include "app/print.h"
#include "base/text.h"
#include "cli/command.h"
#include "control/path.h"
#include "control/rpc.h"
#include "map/map.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

enum { OPTION_JSON = 1 };

typedef struct {
    const char *path;
    bool json;
} options;

static tw_status take_option(void *context, int option, const char *value, tw_error *err) {
    (void)value, (void)err;
    options *chosen = context;
    if (option == OPTION_JSON) chosen->json = true;
    return TW_OK;
}

/* The method's row gives the type, so that `name=123` needs no quotes. NULL if it is not UTF-8. */
static json_t *parse_value(tw_param_type type, const char *text) {
    char here[PATH_MAX];
    /* The server has a working directory of its own. */
    if (type == TW_PARAM_PATH && *text != '/' && !tw_map_is_generated(text) &&
        getcwd(here, sizeof here))
        return json_sprintf("%s/%s", here, text);
    if (type == TW_PARAM_TEXT || type == TW_PARAM_PATH) return json_string(text);
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    double number;
    if (value) return value;
    /* Such as .5 or 0x80000001, which JSON does not allow. */
    return tw_text_to_number(text, &number) ? json_real(number) : json_string(text);
}

static tw_param_type type_of(const json_t *method, const char *name) {
    if (strcmp(name, TW_RPC_KEY) == 0) return TW_PARAM_TEXT;
    size_t i;
    json_t *param;
    json_array_foreach (json_object_get(method, "params"), i, param) {
        int type = tw_rpc_choice(TW_PARAM_TYPE_NAMES, tw_rpc_text(param, "type", ""));
        if (type >= 0 && strcmp(tw_rpc_text(param, "name", ""), name) == 0)
            return (tw_param_type)type;
    }
    return TW_PARAM_ANY;
}

/* `method` is as the server describes it, or NULL if it has none such. */
static tw_status add_param(const json_t *method, const char *word, json_t *params, tw_error *err) {
    const char *equals = strchr(word, '='), *example = tw_rpc_text(method, "example", "");
    char name[128] = "method"; /* `help tile.set` needs no key. */
    if (equals)
        tw_text_format(name, sizeof name, "%.*s", (int)(equals - word), word);
    else if (strcmp(tw_rpc_text(method, "name", ""), "help") != 0)
        return tw_fail(err, TW_ERR_ARGUMENT, "a parameter is KEY=VALUE, not \"%s\"%s%s", word,
                       *example ? "; as in: " : "", example);
    json_t *value = parse_value(type_of(method, name), equals ? equals + 1 : word);
    if (json_object_set_new(params, name, value) == 0) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "\"%s\" is not UTF-8", word);
}

static json_t *read_message(FILE *answers) {
    return json_loadf(answers, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
}

/* Replaces *answers, which the caller closes, with the new connection. */
static tw_status exchange(const char *path, const char *method, json_t *params, FILE **answers,
                          json_t **response, tw_error *err) {
    struct sockaddr_un address;
    TW_TRY(tw_control_address(path, &address, err));
    int socket = tw_control_connect(&address);
    if (socket < 0)
        return tw_fail(err, TW_ERR_SYSTEM, "no server answers at %s: %s", address.sun_path,
                       strerror(errno));
    signal(SIGPIPE, SIG_IGN);
    json_t *request = json_pack("{s:s, s:i, s:s, s:O}", "jsonrpc", "2.0", "id", 1, "method", method,
                                "params", params);
    char *line = tw_allocated(json_dumps(request, JSON_COMPACT));
    json_decref(request);
    dprintf(socket, "%s\n", line);
    free(line);
    if (*answers) fclose(*answers);
    *answers = tw_allocated(fdopen(socket, "r"));
    *response = read_message(*answers);
    if (*response) return TW_OK;
    return tw_fail(err, TW_ERR_SYSTEM, "the server at %s gave no answer", address.sun_path);
}

static tw_status show(const char *method, const json_t *response, bool as_json, tw_error *err) {
    json_t *result = json_object_get(response, "result");
    if (!result) {
        const json_t *problem = json_object_get(response, "error");
        int code = (int)tw_rpc_number(problem, "code", 0);
        bool wrong_call = code == TW_RPC_NO_METHOD || code == TW_RPC_BAD_PARAMS;
        return tw_fail(err, wrong_call ? TW_ERR_ARGUMENT : TW_ERR_SYSTEM, "%s",
                       tw_rpc_text(problem, "message", "failed"));
    }
    if (as_json)
        tw_print_json(stdout, result);
    else if (strcmp(method, "help") == 0)
        tw_print_methods(stdout, result);
    else
        tw_print_result(stdout, result);
    return TW_OK;
}

/* Prints each event as a line of JSON, for as long as there is a server and a reader. */
static tw_status follow(FILE *answers, const json_t *response, tw_error *err) {
    double last = tw_rpc_number(json_object_get(response, "result"), "after", 0);
    for (json_t *message; (message = read_message(answers));) {
        const json_t *event = json_object_get(message, "params");
        last = tw_rpc_number(event, "seq", last);
        tw_print_json(stdout, event);
        json_decref(message);
        if (fflush(stdout) != 0)
            return tw_fail(err, TW_ERR_SYSTEM, "cannot write the events: %s", strerror(errno));
    }
    return tw_fail(err, TW_ERR_SYSTEM, "the server has gone; go on with after=%.0f", last);
}

/* `words` are the method and its parameters, and end with NULL. */
static tw_status call(const options *chosen, char **words, tw_error *err) {
    /* Only the server knows the methods that its rules have added, so it is asked for the types. */
    const char *name = words[0];
    json_t *question = json_pack("{s:s}", "method", name), *params = json_object();
    json_t *help = NULL, *response = NULL;
    FILE *answers = NULL;
    tw_status status = TW_OK;
    if (words[1]) status = exchange(chosen->path, "help", question, &answers, &help, err);
    const json_t *method = json_array_get(json_object_get(help, "result"), 0);
    for (char **word = words + 1; *word && status == TW_OK; word++)
        status = add_param(method, *word, params, err);
    if (status == TW_OK) status = exchange(chosen->path, name, params, &answers, &response, err);
    bool follows = strcmp(name, "event.subscribe") == 0 && json_object_get(response, "result");
    if (status == TW_OK)
        status = follows ? follow(answers, response, err) : show(name, response, chosen->json, err);
    if (answers) fclose(answers);
    json_decref(question);
    json_decref(params);
    json_decref(help);
    json_decref(response);
    return status;
}

tw_status tw_command_ctl(int argc, char **argv, tw_error *err) {
    static const struct option known[] = {
        {"control", required_argument, NULL, TW_OPTION_KEY + TW_KEY_CONTROL},
        {"json", no_argument, NULL, OPTION_JSON},
        TW_CONFIG_OPTIONS,
        {0}};
    options chosen = {0};
    TW_TRY(tw_command_options(argc, argv, known, take_option, &chosen, err));
    if (optind == argc || !tw_text_is_plain(argv[optind]))
        return tw_fail(err, TW_ERR_ARGUMENT, "name a method; `tileward help control` lists them");
    tw_config config;
    tw_config_init(&config);
    tw_status status = tw_command_config(argc, argv, known, &config, err);
    chosen.path = tw_config_text(&config, TW_KEY_CONTROL);
    if (status == TW_OK) status = call(&chosen, argv + optind, err);
    tw_config_clear(&config);
    return status;
}
