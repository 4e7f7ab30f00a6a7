/* Saved records. An input (see records.h) is committed to a real store, so every checksum is right.
 * A game that is restored from it is joined by a saved player, played, and saved again. */
#include "fuzz.h"
#include "match.h"
#include "mutations.h"
#include "records.h"

enum { STEPS = 8 };

void fuzz_mutate(tw_buffer *input, tw_random *random) {
    fuzz_change_field(input, random);
}

/* Opening a store would take most of the time, so one is used for every input. */
static tw_store *store;

static void close_store(void) {
    tw_store_close(store);
}

static tw_status drop_record(void *commit, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)value, (void)err;
    tw_commit_delete(commit, id);
    return TW_OK;
}

static void empty_store(void) {
    tw_commit *commit = tw_commit_create();
    fuzz_require_ok(tw_store_scan(store, NULL, NULL, drop_record, commit, &err));
    tw_store_submit(store, commit);
    fuzz_require_ok(tw_store_flush(store, &err));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const settings[] = {"maps", "arena.tmx", NULL};
    fuzz_match_write_arena();
    if (!store) {
        fuzz_require_ok(tw_store_open("data", &store, &err));
        atexit(close_store);
    }
    fuzz_records_read(store, (tw_bytes){data, size});
    fuzz_match match;
    tw_game game;
    fuzz_match_init(&match, &game, settings);
    tw_error failure = {0};
    fuzz_reached = tw_game_restore(&game, &match.config, store, &failure) == TW_OK;
    if (fuzz_reached) {
        fuzz_match_join(&match);
        tw_event join = fuzz_match_prepare_login(&match, store, 1);
        tw_game_apply(&game, &join);
        for (int i = 0; i < STEPS; i++) fuzz_match_step(&match);
        fuzz_match_save(&match, store);
    } else {
        fuzz_require(*failure.message, "saved data was refused with no reason");
    }
    fuzz_match_clear(&match);
    empty_store();
    return 0;
}
