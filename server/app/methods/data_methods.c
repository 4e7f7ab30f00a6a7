#include "app/methods/methods.h"
#include "app/print.h"

#include <limits.h>

json_t *tw_data_status(const tw_data *data) {
    if (!data->store) return json_pack("{s:s}", "saving", "off");
    const tw_store_state *state = tw_store_status(data->store);
    const char *failure = data->ledger.failure;
    return json_pack("{s:s, s:s*, s:b, s:I, s:I, s:f, s:I, s:I, s:{s:f, s:f, s:f}}", "saving",
                     failure ? "failing" : "on", "save_error", failure, "paused", data->is_full,
                     "unsaved_bytes", (json_int_t)tw_data_backlog_bytes(data), "save_failures",
                     (json_int_t)state->failures, "unsaved_s",
                     tw_print_rounded((double)(uv_hrtime() - data->saved_ns) / 1e9), "commits",
                     (json_int_t)state->written, "bytes_saved", (json_int_t)state->written_bytes,
                     "commit_ms", "p50", state->p50_ms, "p99", state->p99_ms, "max", state->max_ms);
}

static tw_status run_backup(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_data *data = &((tw_server *)context)->data;
    if (!data->store)
        return tw_fail(err, TW_ERR_UNSUPPORTED, "nothing is saved, since the server has no --data");
    return tw_backup_start(&data->backup, data->store, tw_rpc_text(params, "to", ""), result, err);
}

static tw_status run_subscribe(void *context, const json_t *params, json_t **result,
                               tw_error *err) {
    const tw_journal *journal = &((tw_server *)context)->game.realm.journal;
    uint64_t after = (uint64_t)tw_rpc_number(params, "after", (double)tw_journal_settled(journal));
    TW_TRY(tw_journal_check_after(journal, after, err));
    *result = json_pack("{s:I}", "after", (json_int_t)after);
    return TW_OK;
}

const tw_method tw_data_methods[] = {
    {.name = "backup",
     .summary = "[Copy the saved game](backup.md) to a folder that `--data` can open. The "
                "answer has `last_event`, the last `seq` in it.",
     .example = "to=backups/monday",
     .effect = TW_PROMISES,
     .params = {{"to", TW_PARAM_PATH, true, 1, PATH_MAX, "A folder with no saved game in it."}},
     .run = run_backup},
    {.name = "event.subscribe",
     .summary = "Have each [event](events.md) sent on this connection, as a notification.",
     .example = "after=0",
     .effect = TW_SUBSCRIBES,
     .params = {TW_ID_PARAM("after", false,
                            "The last `seq` that was read; 0 for the start. By default, the "
                            "latest.")},
     .run = run_subscribe},
    {0},
};
