#include "app/command.h"
#include "app/methods.h"
#include "app/print.h"
#include "base/text.h"
#include "control/path.h"

#include <errno.h>
#include <unistd.h>

enum { OPTION_CONTROL = 1, OPTION_JSON };

typedef struct {
    const char *path;
    bool json;
} options;

static tw_status take_option(void *context, int option, const char *value, tw_error *err) {
    (void)err;
    options *chosen = context;
    if (option == OPTION_CONTROL) chosen->path = value;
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

static tw_status add_param(const tw_method *method, const char *word, json_t *params,
                           tw_error *err) {
    const char *equals = strchr(word, '=');
    if (!equals) return tw_fail(err, TW_ERR_ARGUMENT, "a parameter is KEY=VALUE, not \"%s\"", word);
    char name[128];
    tw_text_format(name, sizeof name, "%.*s", (int)(equals - word), word);
    const tw_param *param = method ? tw_rpc_param(method, name) : NULL;
    json_t *value = parse_value(param ? param->type : TW_PARAM_ANY, equals + 1);
    if (json_object_set_new(params, name, value) == 0) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "\"%s\" is not UTF-8", word);
}

static tw_status exchange(const char *path, const json_t *request, json_t **response,
                          tw_error *err) {
    struct sockaddr_un address;
    TW_TRY(tw_control_address(path, &address, err));
    int socket = tw_control_connect(&address);
    if (socket < 0)
        return tw_fail(err, TW_ERR_SYSTEM, "no server answers at %s: %s", address.sun_path,
                       strerror(errno));
    signal(SIGPIPE, SIG_IGN);
    char *line = tw_allocated(json_dumps(request, JSON_COMPACT));
    dprintf(socket, "%s\n", line);
    free(line);
    FILE *answers = tw_allocated(fdopen(socket, "r"));
    *response = json_loadf(answers, JSON_DISABLE_EOF_CHECK, NULL);
    fclose(answers);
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

tw_status tw_command_ctl(int argc, char **argv, tw_error *err) {
    static const struct option known[] = {{"control", required_argument, NULL, OPTION_CONTROL},
                                          {"json", no_argument, NULL, OPTION_JSON},
                                          {0}};
    options chosen = {.path = ""};
    TW_TRY(tw_command_options(argc, argv, known, take_option, &chosen, err));
    if (optind == argc || !tw_text_is_plain(argv[optind]))
        return tw_fail(err, TW_ERR_ARGUMENT, "name a method; `tileward help control` lists them");
    /* A method that is not in this program's table may yet be in the server's. */
    const char *name = argv[optind];
    tw_rpc rpc = tw_methods(NULL);
    const tw_method *method = NULL;
    tw_rpc_find(&rpc, name, &method, err);

    json_t *params = json_object(), *response = NULL;
    json_t *request = json_pack("{s:s, s:i, s:s, s:o}", "jsonrpc", "2.0", "id", 1, "method", name,
                                "params", params);
    tw_status status = TW_OK;
    for (int i = optind + 1; i < argc && status == TW_OK; i++)
        status = add_param(method, argv[i], params, err);
    if (status == TW_OK) status = exchange(chosen.path, request, &response, err);
    if (status == TW_OK) status = show(name, response, chosen.json, err);
    json_decref(request);
    json_decref(response);
    return status;
}
