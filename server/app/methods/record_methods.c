#include "app/methods/methods.h"
#include "game/checkpoint.h"

static tw_status run_start(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_server *server = context;
    if (server->recorder)
        return tw_fail(err, TW_ERR_BLOCKED,
                       "there is a recording already; end it with record.stop");
    while (!tw_checkpoint_read_ahead(&server->game)) tw_server_let_tick(server);
    tw_status status = tw_recorder_start(tw_rpc_text(params, "path", ""), &server->game,
                                         server->config, &server->recorder, err);
    tw_checkpoint_end(&server->game);
    if (status == TW_OK) *result = tw_recorder_describe(server->recorder);
    return status;
}

typedef struct {
    tw_recorder *recorder;
    json_t *description;
} ending;

static tw_status stop(void *job, tw_error *err) {
    return tw_recorder_stop(((ending *)job)->recorder, err);
}

static void destroy_ending(void *job) {
    json_decref(((ending *)job)->description);
    free(job);
}

static tw_status run_stop(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_server *server = context;
    void *ended;
    TW_TRY(tw_chores_collect(&server->chores, params, &ended, err));
    if (ended) {
        *result = json_incref(((ending *)ended)->description);
        return TW_OK;
    }
    if (!server->recorder) return tw_fail(err, TW_ERR_NOT_FOUND, "nothing is being recorded");
    tw_recorder_note_end(server->recorder);
    ending *job = tw_alloc(1, sizeof *job);
    *job = (ending){server->recorder, tw_recorder_describe(server->recorder)};
    server->recorder = NULL;
    tw_chores_start(&server->chores, params, (tw_chore_kind){stop, destroy_ending}, job);
    return TW_NOT_YET;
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
