/* Makes the seeds of the targets whose formats are binary, so that they never go out of date. Each
 * file of control lines is played in a saved game, whose second half is recorded.
 *
 *   fuzz_make_seeds FOLDER LINES...     with absolute paths, from the top of the checkout */
#include "base/file.h"
#include "fuzz.h"
#include "match.h"
#include "recording/entry.h"
#include "recording/recorder.h"
#include "recording/tape.h"
#include "records.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_BYTES = 1 << 20, LAST_STEPS = 6 };

typedef struct {
    const char *folder, *name;
    fuzz_match match;
    tw_game game;
    tw_store *store;
    tw_recorder *recorder;
} session;

static void keep(const session *it, const char *target, const char *ending, tw_buffer *seed) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", it->folder, target);
    mkdir(path, S_IRWXU);
    snprintf(path, sizeof path, "%s/%s/%s%s", it->folder, target, it->name, ending);
    FILE *file = fopen(path, "wbe");
    fuzz_require(file && fwrite(seed->items, 1, seed->count, file) == seed->count && !fclose(file),
                 "cannot write %s", path);
    tw_vec_clear(seed);
}

static void apply(session *it, tw_event event) {
    if (!event.seat.serial) event.seat = (tw_seat){.serial = 1};
    tw_recorder_note_event(it->recorder, &event);
    tw_game_apply(&it->game, &event);
}

static void step(session *it) {
    fuzz_match_step(&it->match);
    tw_recorder_note_step(it->recorder);
}

/* Lines for methods that need a server are passed over. */
static void call(session *it, tw_bytes line) {
    json_t *request = json_loadb((const char *)line.data, line.size, 0, NULL), *result = NULL;
    json_t *params = json_object_get(request, "params");
    tw_rpc rpc = tw_entry_methods(&it->game);
    const tw_method *method;
    tw_error err;
    if (tw_rpc_find(&rpc, tw_rpc_text(request, "method", ""), &method, &err) == TW_OK)
        tw_recorder_note_call(it->recorder, method, params,
                              tw_rpc_run(&rpc, method, params, &result, &err));
    json_decref(result);
    json_decref(request);
    step(it);
}

static void act(session *it) {
    json_t *data = json_pack("{s:[i, f, s]}", "a", 1, 2.5, "b");
    tw_point far = {9 * TW_TILE_UNITS, 9 * TW_TILE_UNITS};
    apply(it, (tw_event){TW_EVENT_INPUT, .input = {.has_destination = true, .destination = far}});
    apply(it, (tw_event){TW_EVENT_ACTION, .action = {.order.aim = far, .number = 2}});
    apply(it, (tw_event){TW_EVENT_SAY, .say = {.text = "hello"}});
    apply(it, (tw_event){TW_EVENT_CUSTOM, .custom = {"hi", data}});
    apply(it, (tw_event){TW_EVENT_CAMERA, .camera = {.span = 1, .free = true, .goal = far}});
    apply(it, (tw_event){TW_EVENT_ORDER, .order = {1, TW_COMMAND_MARCH, 2, 0, true, {9, 9}, "go"}});
    json_decref(data);
    step(it);
}

static tw_status append_entry(void *entries, tw_bytes entry, bool *more, tw_error *err) {
    (void)err;
    tw_buffer_append(entries, entry.data, entry.size);
    *more = true;
    return TW_OK;
}

static void keep_recording(session *it) {
    tw_recorder_note_end(it->recorder);
    fuzz_require_ok(tw_recorder_stop(it->recorder, &err));
    tw_buffer file = {0}, entries = {0};
    fuzz_require_ok(tw_file_read("tape", MAX_BYTES, &file, &err));
    FILE *tape = tw_allocated(fmemopen(file.items, file.count, "rb"));
    bool cut;
    fuzz_require_ok(tw_tape_read(tape, append_entry, &entries, &cut, &err));
    fclose(tape);
    unlink("tape");
    keep(it, "recordings", "", &entries);
    if (strcmp(it->name, "rules") == 0) keep(it, "recordings", ".tape", &file);
    tw_vec_clear(&file);
}

static void play(session *it, tw_bytes lines) {
    apply(it, fuzz_match_prepare_login(&it->match, it->store, 1));
    for (size_t half = lines.size / 2; lines.size > half;) call(it, fuzz_cut(&lines, "\n"));
    act(it);
    fuzz_match_save(&it->match, it->store);
    tw_buffer records = {0};
    fuzz_records_write(it->store, &records);
    keep(it, "saves", "", &records);

    fuzz_require_ok(tw_recorder_start("tape", &it->game, &it->match.config, &it->recorder, &err));
    for (int i = 0; i < LAST_STEPS; i++) call(it, fuzz_cut(&lines, "\n"));
    act(it);
    apply(it, (tw_event){.kind = TW_EVENT_LEAVE});
    step(it);
    apply(it, fuzz_match_prepare_login(&it->match, it->store, 2));
    step(it);
    keep_recording(it);
}

int main(int argc, char **argv) {
    static const char *const settings[] = {"maps", "arena.tmx", NULL};
    tw_buffer *scripts = tw_alloc((size_t)argc, sizeof *scripts);
    for (int i = 2; i < argc; i++)
        fuzz_require_ok(tw_file_read(argv[i], MAX_BYTES, &scripts[i], &err));
    for (int i = 2; i < argc; i++) {
        session it = {.folder = argv[1], .name = basename(argv[i])};
        fuzz_match_write_arena();
        fuzz_require_ok(tw_store_open(it.name, &it.store, &err));
        fuzz_match_init(&it.match, &it.game, settings);
        fuzz_require_ok(tw_game_restore(&it.game, &it.match.config, it.store, &err));
        play(&it, (tw_bytes){scripts[i].items, scripts[i].count});
        fuzz_match_clear(&it.match);
        tw_store_close(it.store);
        tw_vec_clear(&scripts[i]);
    }
    free(scripts);
    return 0;
}
