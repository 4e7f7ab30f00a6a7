#include "api/api.h"

enum { MAX_EVENTS_PER_CALL = 1000, WORK_PER_BYTE = 4 };

static tw_status run_emit(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    const tw_journal *journal = &caller->realm->journal;
    const char *type = tw_rpc_text(params, "type", "");
    if (strcmp(type, TW_JOURNAL_LOST) == 0 || strcmp(type, TW_JOURNAL_RESTORED) == 0)
        return tw_fail(err, TW_ERR_ARGUMENT, "%s is a type that marks a gap in the log", type);
    tw_world *world = NULL;
    if (caller->world || tw_rpc_has(params, "map"))
        TW_TRY(tw_api_world(caller, params, &world, err));
    const json_t *data = tw_rpc_has(params, "data") ? json_object_get(params, "data") : NULL;
    uint64_t added_bytes = journal->added_bytes;
    TW_TRY(tw_realm_emit(caller->realm, world, type, data, err));
    caller->work += (journal->added_bytes - added_bytes) * WORK_PER_BYTE;
    *result = json_integer(journal->is_shared ? 0 : (json_int_t)journal->last_seq);
    return TW_OK;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    const tw_journal *journal = &caller->realm->journal;
    uint64_t after = (uint64_t)tw_rpc_number(params, "after", 0);
    TW_TRY(tw_journal_check_after(journal, after, err));
    size_t read_bytes = 0;
    /* Rules are part of the state that is saved, so a crash takes back whatever they have read. */
    uint64_t until = caller->world ? journal->last_seq : tw_journal_settled(journal);
    *result =
        tw_journal_read(journal, after, until,
                        (size_t)tw_rpc_number(params, "limit", MAX_EVENTS_PER_CALL), &read_bytes);
    caller->work += read_bytes * WORK_PER_BYTE;
    return TW_OK;
}

const tw_method tw_event_methods[] = {
    {.name = "event.emit",
     .summary = "Add an event to the backend's log, and return its `seq`; or 0 in a cluster, "
                "where it is numbered only as it is saved.",
     .example = "type=castle.captured data='{\"guild\": \"Wolves\"}'",
     .returns = "integer",
     .params = {{"map", TW_PARAM_TEXT, false, 0, 255, "The map that it is about, if any."},
                TW_NAME_PARAM("type", true, "Such as `boss.killed`."),
                {"data", TW_PARAM_ANY, false, 0, 0, "Up to 64 kB as JSON."}},
     .run = run_emit},
    {.name = "event.list",
     .summary = "The next [events](events.md), oldest first. Call again until none come. If some "
                "have been dropped, the first is of type `events.lost`; and one of type "
                "`events.restored` says that the game has gone back to a backup.",
     .example = "after=0",
     .returns = "{seq: integer, type: string, tick: integer?, time_ms: integer, map: string?, "
                "data: any}[]",
     .effect = TW_READS,
     .params = {TW_ID_PARAM("after", false, "The last `seq` that was read; 0 for the start."),
                {"limit", TW_PARAM_INTEGER, false, 1, MAX_EVENTS_PER_CALL, "At most this many."}},
     .run = run_list},
    {0},
};
