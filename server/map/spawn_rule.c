#include "map/spawn_rule.h"

#include <strings.h>

static bool is_usual(const char *word) {
    static const char *const words[] = {
        "player", "playerstart", "player_start", "playerspawn", "player_spawn", "spawn", "start"};
    for (size_t i = 0; i < TW_COUNT(words); i++)
        if (strcasecmp(word, words[i]) == 0) return true;
    return false;
}

static tw_spawn_rule rule_of(const tw_object *object) {
    if (strcasecmp(object->name, "spawn") == 0) return TW_SPAWN_NAMED;
    if (strcasecmp(object->class_name, "player_spawn") == 0) return TW_SPAWN_CLASS;
    /* With a name of its own, an object of class `spawn` is usually where that monster appears. */
    if (*object->name && !is_usual(object->name) && strcasecmp(object->class_name, "spawn") == 0)
        return TW_SPAWN_OPEN_AREA;
    return is_usual(object->name) || is_usual(object->class_name) ? TW_SPAWN_USUAL
                                                                  : TW_SPAWN_OPEN_AREA;
}

tw_spawn_rule tw_spawn_rule_of_map(const tw_map *map) {
    tw_spawn_rule best = TW_SPAWN_OPEN_AREA;
    TW_EACH (layer, &map->layers) {
        for (size_t i = 0; i < layer->object_count; i++) {
            tw_spawn_rule rule = rule_of(&layer->objects[i]);
            if (rule < best) best = rule;
        }
    }
    return best;
}

bool tw_spawn_rule_picks(tw_spawn_rule rule, const tw_object *object) {
    return rule != TW_SPAWN_OPEN_AREA && rule_of(object) == rule;
}
