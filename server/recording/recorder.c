#include "recording/recorder.h"

#include "base/json.h"
#include "base/log.h"
#include "game/checkpoint.h"
#include "map/fingerprint.h"
#include "recording/entry.h"
#include "recording/tape.h"

struct tw_recorder {
    tw_game *game;
    const tw_config *config;
    tw_tape *tape;
    tw_buffer entry;
    tw_checker checker;
    tw_checks checks;
    uint64_t first_tick, last_tick;
    tw_status status; /* Once this is a failure, nothing more is recorded. */
    tw_error failure;
};

static bool is_running(const tw_recorder *recorder) {
    return recorder && recorder->status == TW_OK;
}

static void end_entry(tw_recorder *recorder) {
    tw_bytes entry = {recorder->entry.items, recorder->entry.count};
    recorder->status = tw_tape_add(recorder->tape, entry, &recorder->failure);
    tw_vec_clear(&recorder->entry);
    if (recorder->status != TW_OK)
        tw_log(TW_LOG_ERROR, "the recording has stopped: %s", recorder->failure.message);
}

/* Instances share a map, which is hashed only once. */
static tw_needed_maps list_maps(const tw_realm *realm) {
    tw_needed_maps maps = {0};
    tw_table place_of = {0};
    TW_EACH (world, &realm->worlds) {
        const tw_map *map = (*world)->map;
        uint32_t twin = tw_table_get_number(&place_of, (uintptr_t)map->original);
        uint64_t fingerprint =
            twin ? maps.items[twin - 1].fingerprint : tw_map_fingerprint(map->original);
        char *path = tw_map_is_generated(map->path) ? NULL : realpath(map->path, NULL);
        tw_vec_push(&maps, (tw_needed_map){tw_strdup(map->name), path ? path : tw_strdup(map->path),
                                           fingerprint});
        tw_table_put_number(&place_of, (uintptr_t)map->original, (uint32_t)maps.count);
    }
    tw_table_clear(&place_of);
    return maps;
}

static void add_checkpoint(tw_recorder *recorder) {
    tw_buffer bytes = {0};
    tw_checkpoint_write(recorder->game, recorder->config, &bytes);
    tw_taken taken = {.kind = TW_TAKEN_CHECKPOINT,
                      .checkpoint = {bytes.items, bytes.count},
                      .maps = list_maps(&recorder->game->realm)};
    tw_entry_add(&recorder->entry, &taken);
    tw_taken_clear(&taken);
    tw_vec_clear(&bytes);
    tw_checker_clear(&recorder->checker);
}

tw_status tw_recorder_start(const char *path, tw_game *game, const tw_config *config,
                            tw_recorder **out, tw_error *err) {
    tw_tape *tape;
    TW_TRY(tw_tape_create(path, &tape, err));
    tw_log(TW_LOG_INFO, "recording to %s", tw_tape_path(tape));
    tw_recorder *recorder = tw_alloc(1, sizeof *recorder);
    *recorder = (tw_recorder){game, config, tape, .first_tick = game->realm.tick,
                              .last_tick = game->realm.tick};
    add_checkpoint(recorder);
    end_entry(recorder);
    *out = recorder;
    return TW_OK;
}

tw_status tw_recorder_stop(tw_recorder *recorder, tw_error *err) {
    if (!recorder) return TW_OK;
    if (recorder->entry.count) end_entry(recorder);
    tw_status status = tw_tape_close(recorder->tape, err);
    if (recorder->status != TW_OK) {
        status = recorder->status;
        *err = recorder->failure;
    }
    tw_checker_clear(&recorder->checker);
    tw_vec_clear(&recorder->checks);
    free(recorder);
    return status;
}

json_t *tw_recorder_describe(const tw_recorder *recorder) {
    return json_pack("{s:o, s:I, s:I, s:o*}", "path", tw_json_plain(tw_tape_path(recorder->tape)),
                     "first_tick", (json_int_t)recorder->first_tick, "last_tick",
                     (json_int_t)recorder->last_tick, "error",
                     is_running(recorder) ? NULL : tw_json_plain(recorder->failure.message));
}

void tw_recorder_note_event(tw_recorder *recorder, const tw_event *event) {
    if (is_running(recorder))
        tw_entry_add(&recorder->entry, &(tw_taken){TW_TAKEN_EVENT, .event = *event});
}

void tw_recorder_note_call(tw_recorder *recorder, const tw_method *method, const json_t *params,
                           tw_status status) {
    if (!is_running(recorder)) return;
    tw_rpc rpc = tw_entry_methods(recorder->game);
    const tw_method *row;
    tw_error not_the_games;
    if (tw_rpc_find(&rpc, method->name, &row, &not_the_games) == TW_OK)
        tw_entry_add(&recorder->entry,
                     &(tw_taken){TW_TAKEN_CALL, .method = (char *)method->name,
                                 .params = (json_t *)params, .failed = status != TW_OK});
    else if (method->effect == TW_CHANGES)
        add_checkpoint(recorder);
}

void tw_recorder_note_checkpoint(tw_recorder *recorder) {
    if (is_running(recorder)) add_checkpoint(recorder);
}

void tw_recorder_note_step(tw_recorder *recorder) {
    if (!is_running(recorder)) return;
    const tw_realm *realm = &recorder->game->realm;
    tw_checker_take(&recorder->checker, recorder->game, &recorder->checks);
    tw_entry_add(&recorder->entry,
                 &(tw_taken){TW_TAKEN_STEP, .time_ms = realm->time_ms, .checks = recorder->checks});
    end_entry(recorder);
    if (is_running(recorder)) recorder->last_tick = realm->tick;
}
