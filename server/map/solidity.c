#include "map/solidity.h"

#include <ctype.h>
#include <strings.h>

typedef enum { UNSAID, YES, NO } answer;

static answer properties_say(tw_properties properties) {
    static const char *const names[] = {"solid", "collides"};
    for (size_t i = 0; i < TW_COUNT(names); i++) {
        const tw_property *property = tw_properties_find(properties, names[i]);
        if (!property) continue;
        /* Before properties had types, people wrote these as text or numbers. */
        const char *value = property->value;
        if (!strcasecmp(value, "true") || !strcasecmp(value, "yes") || !strcmp(value, "1"))
            return YES;
        if (!strcasecmp(value, "false") || !strcasecmp(value, "no") || !strcmp(value, "0"))
            return NO;
    }
    return UNSAID;
}

/* Whether the word just before `keyword` is a negation: "no collision", "NonSolid", "un_solid". */
static bool is_negated(const char *name, const char *keyword) {
    static const char *const negations[] = {"no", "non", "not", "un", "without"};
    const char *end = keyword;
    while (end > name && !isalnum((unsigned char)end[-1])) end--;
    for (size_t i = 0; i < TW_COUNT(negations); i++) {
        size_t length = strlen(negations[i]);
        if ((size_t)(end - name) < length) continue;
        const char *start = end - length;
        bool starts_word = start == name || !isalpha((unsigned char)start[-1]) ||
                           (isupper((unsigned char)start[0]) && islower((unsigned char)start[-1]));
        if (starts_word && strncasecmp(start, negations[i], length) == 0) return true;
    }
    return false;
}

static answer name_says(const char *name) {
    static const char *const keywords[] = {"collision", "collide", "solid", "wall", "blocking"};
    answer said = UNSAID;
    for (size_t i = 0; i < TW_COUNT(keywords); i++) {
        const char *keyword = strcasestr(name, keywords[i]);
        if (!keyword) continue;
        if (is_negated(name, keyword)) return NO;
        said = YES;
    }
    return said;
}

tw_status tw_solidity_decide(tw_map *map, const tw_map_options *options, tw_error *err) {
    (void)options, (void)err;
    TW_EACH (layer, &map->layers) {
        answer said = properties_say(layer->properties);
        if (said == UNSAID) said = name_says(layer->name);
        bool inherited = layer->parent >= 0 && map->layers.items[layer->parent].solid;
        layer->solid = said == UNSAID ? inherited : said == YES;
    }
    return TW_OK;
}

void tw_solidity_explain(const tw_map *map,
                         void (*say)(void *context, const char *what, const char *rule),
                         void *context) {
    TW_EACH (layer, &map->layers)
        if (layer->solid) say(context, layer->path, "its name, properties or group say so");
}

bool tw_solidity_any(const tw_map *map) {
    TW_EACH (layer, &map->layers)
        if (layer->solid) return true;
    return false;
}
