#include "app/methods.h"

static tw_status run_start(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_server *server = context;
    if (server->recorder)
        return tw_fail(err, TW_ERR_BLOCKED,
                       "there is a recording already; end it with record.stop");
    TW_TRY(tw_recorder_start(tw_rpc_text(params, "path", ""), &server->game, server->config,
                             &server->recorder, err));
    *result = tw_recorder_describe(server->recorder);
    return TW_OK;
}

static tw_status stop(void *recorder, tw_error *err) {
    return tw_recorder_stop(recorder, err);
}

static tw_status run_stop(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params;
    tw_server *server = context;
    tw_recorder *recorder = server->recorder;
    if (!recorder) return tw_fail(err, TW_ERR_NOT_FOUND, "nothing is being recorded");
    server->recorder = NULL;
    json_t *description = tw_recorder_describe(recorder);
    tw_status status = tw_server_keep_ticking(server, stop, recorder, err);
    if (status == TW_OK)
        *result = description;
    else
        json_decref(description);
    return status;
}

const tw_method tw_record_methods[] = {
    {.name = "record.start",
     .summary = "Start a [recording](replay.md): a checkpoint, and then every input.",
     .example = "path=siege.rec",
     .effect = TW_OPERATES,
     .params = {{"path", TW_PARAM_PATH, true, 1, PATH_MAX - 1,
                 "The file to make. If it exists, a number is added to the name."}},
     .run = run_start},
    {.name = "record.stop",
     .summary = "End the recording, and answer once it is on disk. Fails if it is not whole.",
     .example = "",
     .effect = TW_OPERATES,
     .run = run_stop},
    {0},
};
