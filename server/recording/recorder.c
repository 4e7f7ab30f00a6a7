#include "recording/recorder.h"

#include "base/json.h"
#include "base/log.h"
#include "game/checkpoint.h"
#include "map/fingerprint.h"
#include "recording/entry.h"
#include "recording/tape.h"

enum {
    AUDIT_TICKS = 1200, /* Between audits, if the checker leaves anything out. */
    MAX_ASIDES = 4,     /* At once. Each may come to hold a copy of all memory. */
};

struct tw_recorder {
    tw_game *game;
    const tw_config *config;
    tw_tape *tape;
    tw_buffer entry;
    tw_checker checker;
    tw_checks checks;
    uint64_t first_tick, last_tick;
    uint32_t unaudited_ticks;
    bool owes_checkpoint; /* That will hold the outcome of any calls until then. */
    tw_status status;     /* Once this is a failure, nothing more is recorded. */
    tw_error failure;
};

static bool is_running(const tw_recorder *recorder) {
    return recorder && recorder->status == TW_OK;
}

static void note_status(tw_recorder *recorder, tw_status status) {
    recorder->status = status;
    if (status != TW_OK)
        tw_log(TW_LOG_ERROR, "the recording has stopped: %s", recorder->failure.message);
}

static void end_entry(tw_recorder *recorder) {
    if (!recorder->entry.count) return;
    note_status(recorder,
                tw_tape_add(recorder->tape, tw_buffer_bytes(&recorder->entry), &recorder->failure));
    tw_vec_clear(&recorder->entry);
}

/* For what takes in the whole game. If it cannot be made aside, a late tick is better than a gap.
 */
static void add_aside(tw_recorder *recorder, tw_aside_maker *make) {
    end_entry(recorder);
    if (!is_running(recorder)) return;
    recorder->unaudited_ticks = 0;
    bool has_room = tw_tape_count_asides(recorder->tape) < MAX_ASIDES;
    tw_aside *aside = has_room ? tw_aside_start(make, recorder) : NULL;
    if (aside) {
        note_status(recorder, tw_tape_add_aside(recorder->tape, aside, &recorder->failure));
    } else {
        make(recorder, &recorder->entry);
        end_entry(recorder);
    }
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

static void make_checkpoint(void *context, tw_buffer *entry) {
    const tw_recorder *recorder = context;
    tw_buffer bytes = {0};
    tw_checkpoint_write(recorder->game, recorder->config, &bytes);
    tw_taken taken = {.kind = TW_TAKEN_CHECKPOINT,
                      .checkpoint = {bytes.items, bytes.count},
                      .maps = list_maps(&recorder->game->realm)};
    tw_entry_add(entry, &taken);
    tw_taken_clear(&taken);
    tw_vec_clear(&bytes);
}

static void add_checkpoint(tw_recorder *recorder) {
    tw_checkpoint_begin(recorder->game);
    add_aside(recorder, make_checkpoint);
    tw_checkpoint_end(recorder->game);
    tw_checker_clear(&recorder->checker);
    recorder->owes_checkpoint = false;
}

static void make_audit(void *context, tw_buffer *entry) {
    tw_recorder *recorder = context;
    tw_checker_audit(&recorder->checker, recorder->game, &recorder->checks);
    tw_entry_add(entry, &(tw_taken){TW_TAKEN_AUDIT, .checks = recorder->checks});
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
    *out = recorder;
    return TW_OK;
}

tw_status tw_recorder_stop(tw_recorder *recorder, tw_error *err) {
    if (!recorder) return TW_OK;
    end_entry(recorder);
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
    tw_recorder_catch_up(recorder);
    if (is_running(recorder))
        tw_entry_add(&recorder->entry, &(tw_taken){TW_TAKEN_EVENT, .event = *event});
}

void tw_recorder_note_call(tw_recorder *recorder, const tw_method *method, const json_t *params,
                           tw_status status) {
    if (!is_running(recorder) || recorder->owes_checkpoint) return;
    tw_rpc rpc = tw_entry_methods(recorder->game);
    const tw_method *row;
    tw_error not_the_games;
    if (tw_rpc_find(&rpc, method->name, &row, &not_the_games) == TW_OK)
        tw_entry_add(&recorder->entry,
                     &(tw_taken){TW_TAKEN_CALL, .method = (char *)method->name,
                                 .params = (json_t *)params, .failed = status != TW_OK});
    else if (method->effect == TW_CHANGES)
        tw_recorder_note_checkpoint(recorder);
}

void tw_recorder_note_checkpoint(tw_recorder *recorder) {
    if (is_running(recorder)) recorder->owes_checkpoint = true;
}

void tw_recorder_catch_up(tw_recorder *recorder) {
    if (!is_running(recorder)) return;
    if (recorder->owes_checkpoint)
        add_checkpoint(recorder);
    else if (recorder->unaudited_ticks >= AUDIT_TICKS && recorder->checker.leaves_out)
        add_aside(recorder, make_audit);
}

void tw_recorder_note_step(tw_recorder *recorder) {
    if (!is_running(recorder)) return;
    const tw_realm *realm = &recorder->game->realm;
    tw_checker_take(&recorder->checker, recorder->game, &recorder->checks);
    tw_entry_add(&recorder->entry,
                 &(tw_taken){TW_TAKEN_STEP, .time_ms = realm->time_ms, .checks = recorder->checks});
    end_entry(recorder);
    if (is_running(recorder)) recorder->last_tick = realm->tick;
    recorder->unaudited_ticks++;
}

void tw_recorder_note_end(tw_recorder *recorder) {
    tw_recorder_catch_up(recorder);
    if (is_running(recorder)) add_aside(recorder, make_audit);
}
