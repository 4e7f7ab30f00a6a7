/* Maps of every format. An input is a bundle of files (see scratch.h), of which the first is the
 * map; `settings.json` holds any settings for it. A map that loads is played, and exported. */
#include "base/json.h"
#include "fuzz.h"
#include "map/export.h"
#include "match.h"
#include "mutations.h"
#include "scratch.h"

enum { STEPS = 6, MAX_EXPORTED_CELLS = 64 * 64, MAX_SETTINGS_BYTES = 1 << 16 };

void fuzz_mutate(tw_buffer *input, tw_random *random) {
    fuzz_change_number(input, random);
}

static void apply_settings(tw_config *config) {
    json_t *settings;
    tw_error err;
    if (tw_json_read("settings.json", MAX_SETTINGS_BYTES, 0, &settings, &err) != TW_OK) return;
    tw_config_override(config, settings, &err);
    json_decref(settings);
}

static void export_map(const tw_map *map) {
    tw_error err;
    if (tw_rect_area(map->cells) <= MAX_EXPORTED_CELLS) tw_export_json(map, "export.tmj", &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_scratch_enter();
    fuzz_path path = fuzz_scratch_unpack((tw_bytes){data, size});
    fuzz_match match;
    tw_game game;
    fuzz_match_init(&match, &game, NULL);
    apply_settings(&match.config);
    tw_error err = {0};
    if (fuzz_match_load(&match, path.text, &err) == TW_OK) {
        fuzz_reached = true;
        fuzz_match_join(&match);
        for (int i = 0; i < STEPS; i++) fuzz_match_step(&match);
        export_map(game.realm.worlds.items[0]->map);
    } else {
        fuzz_require(*err.message, "a map was refused with no reason");
    }
    fuzz_match_clear(&match);
    fuzz_scratch_empty();
    return 0;
}
