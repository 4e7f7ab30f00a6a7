/* Recordings. An input is read as a file; and if it is none, as the entries that one holds, with no
 * compression or checksum in the way. They are replayed to the end, whatever differs. */
#include "app/methods/methods.h"
#include "fuzz.h"
#include "match.h"
#include "mutations.h"
#include "recording/replay.h"
#include "recording/tape.h"

void fuzz_mutate(tw_buffer *input, tw_random *random) {
    fuzz_change_field(input, random);
}

static tw_status play(tw_replay *replay, tw_bytes input, tw_error *err) {
    static const char heading[] = "Tileward";
    bool flag;
    if (input.size < sizeof heading || memcmp(input.data, heading, sizeof heading - 1) != 0)
        return tw_replay_play(replay, input, &flag, err);
    FILE *file = tw_allocated(fmemopen((void *)input.data, input.size, "rb"));
    tw_status status = tw_tape_read(file, tw_replay_play, replay, &flag, err);
    fclose(file);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_match_write_arena();
    tw_replay replay = {.options = {.built_in = tw_methods(NULL),
                                    .only_map = "arena.tmx",
                                    .until_tick = UINT64_MAX,
                                    .keeps_going = true}};
    tw_error err = {0};
    if (play(&replay, (tw_bytes){data, size}, &err) != TW_OK)
        fuzz_require(*err.message, "a recording was refused with no reason");
    fuzz_reached = replay.ticks > 0;
    tw_replay_clear(&replay);
    return 0;
}
