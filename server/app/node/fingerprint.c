#include "app/node/fingerprint.h"

#include "base/text.h"

#include <inttypes.h>
#include <xxhash.h>

enum { PART_BYTES = 16 };

static uint64_t hash_settings(const tw_config *config) {
    json_t *all = json_object();
    for (tw_key key = 0; key < TW_KEY_COUNT; key++) {
        bool is_path = key == TW_KEY_RULES_FILE || key == TW_KEY_HTTP_ASSET_ROOT;
        if (key == TW_KEY_TICK_RATE || (tw_config_is_per_map(key) && !is_path))
            json_object_set(all, tw_config_name(key), config->values[key]);
    }
    char *text = tw_allocated(json_dumps(all, JSON_COMPACT | JSON_SORT_KEYS));
    uint64_t hash = XXH3_64bits(text, strlen(text));
    free(text);
    json_decref(all);
    return hash;
}

tw_fingerprint tw_fingerprint_of(uint64_t map, const tw_rules *rules, const tw_config *config) {
    tw_fingerprint print;
    tw_text_format(print.text, sizeof print.text, "%016" PRIx64 "-%016" PRIx64 "-%016" PRIx64, map,
                   rules ? tw_rules_fingerprint(rules) : 0, hash_settings(config));
    return print;
}

const char *tw_fingerprint_difference(const char *one, const char *other) {
    static const char *const names[] = {"nothing",
                                        "file",
                                        "rules",
                                        "file and rules",
                                        "settings",
                                        "file and settings",
                                        "rules and settings",
                                        "file, rules and settings"};
    size_t length = sizeof(tw_fingerprint) - 1, parts = 0;
    bool comparable = strlen(one) == length && strlen(other) == length;
    for (size_t part = 0, at = 0; at < length; part++, at += PART_BYTES + 1)
        parts |= (size_t)(!comparable || memcmp(one + at, other + at, PART_BYTES) != 0) << part;
    return names[parts];
}
