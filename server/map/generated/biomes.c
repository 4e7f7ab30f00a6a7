#include "map/generated/biomes.h"

#include "base/text.h"
#include "base/vec.h"
#include "motion/geometry.h"

#include <math.h>

/* Water and rock are too rare to cut the land apart, and trees too sparse. */
static const tw_biome defaults[] = {
    {"deep_water", {0, 0.09}, {0, 1}, 1, true, true, 0xff2b5d9b},
    {"water", {0, 0.19}, {0, 1}, 1, true, true, 0xff4486c6},
    {"sand", {0, 0.25}, {0, 1}, 1, .color = 0xffe3d39c},
    {"snow", {0.985, 1}, {0, 1}, 1, true, .color = 0xffeef2f5},
    {"stone", {0.93, 1}, {0, 1}, 1, true, .color = 0xff7b7b82},
    {"hills", {0.85, 1}, {0, 1}, 1, .color = 0xff9fa37a},
    {"tree", {0, 1}, {0.68, 1}, 0.14, true, .color = 0xff1f5130},
    {"forest", {0, 1}, {0.64, 1}, 1, .color = 0xff4b8c48},
    {"plains", {0, 1}, {0, 0.2}, 1, .color = 0xffaec26b},
    {"grass", {0, 1}, {0, 1}, 1, .color = 0xff7bb55a, .spawn_side = 8},
};

static bool is_between(const json_t *value, double low, double high) {
    return json_is_number(value) && json_number_value(value) >= low &&
           json_number_value(value) <= high;
}

static bool take_band(const json_t *value, tw_band *band) {
    const json_t *low = json_array_get(value, 0), *high = json_array_get(value, 1);
    *band = (tw_band){json_number_value(low), json_number_value(high)};
    return json_array_size(value) == 2 && is_between(low, 0, 1) && is_between(high, 0, 1) &&
           band->low < band->high;
}

static bool take_color(const char *text, uint32_t *color) {
    if (!text || text[0] != '#' || strlen(text) != 7 ||
        strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return false;
    *color = 0xff000000U | (uint32_t)strtoul(text + 1, NULL, 16);
    return true;
}

typedef enum { NAME, HEIGHT, MOISTURE, DENSITY, SOLID, TRANSPARENT, COLOR, SPAWN } field;

static const struct {
    const char *key, *expected;
} fields[] = {
    [NAME] = {"name", "one line of text"},
    [HEIGHT] = {"height", "[low, high], rising, from 0 to 1"},
    [MOISTURE] = {"moisture", "[low, high], rising, from 0 to 1"},
    [DENSITY] = {"density", "a number from 0 to 1"},
    [SOLID] = {"solid", "true or false"},
    [TRANSPARENT] = {"transparent", "true or false"},
    [COLOR] = {"color", "a colour such as \"#7bb55a\""},
    [SPAWN] = {"spawn", "a whole number of tiles, from 1 to 8388608"},
};

static bool take_field(field which, const json_t *value, tw_biome *biome) {
    double number = json_number_value(value);
    switch (which) {
    case NAME:
        biome->name = json_string_value(value);
        return biome->name && *biome->name && tw_text_is_plain(biome->name);
    case HEIGHT: return take_band(value, &biome->height);
    case MOISTURE: return take_band(value, &biome->moisture);
    case DENSITY: biome->density = number; return is_between(value, 0, 1);
    case SOLID: biome->solid = json_is_true(value); return json_is_boolean(value);
    case TRANSPARENT: biome->transparent = json_is_true(value); return json_is_boolean(value);
    case COLOR: return take_color(json_string_value(value), &biome->color);
    case SPAWN:
        if (!is_between(value, 1, 2.0 * TW_WORLD_UNITS / TW_TILE_UNITS)) return false;
        biome->spawn_side = (int32_t)number;
        return number == floor(number);
    }
    return false;
}

static tw_status read_field(const char *key, const json_t *value, tw_biome *biome, tw_error *err) {
    tw_suggestion suggestion = {.typed = key};
    for (field i = 0; i < TW_COUNT(fields); i++) {
        tw_suggestion_offer(&suggestion, fields[i].key);
        if (strcmp(key, fields[i].key) != 0) continue;
        if (take_field(i, value, biome)) return TW_OK;
        return tw_fail(err, TW_ERR_FORMAT, "\"%s\" must be %s", key, fields[i].expected);
    }
    return tw_fail(err, TW_ERR_FORMAT, "unknown key \"%s\"%s", key,
                   tw_suggestion_hint(&suggestion).text);
}

static tw_status read_rule(json_t *rule, tw_arena *arena, tw_biome *biome, tw_error *err) {
    *biome = (tw_biome){.height = {0, 1}, .moisture = {0, 1}, .density = 1};
    const char *key;
    json_t *value;
    json_object_foreach (rule, key, value) TW_TRY(read_field(key, value, biome, err));
    if (!biome->name) return tw_fail(err, TW_ERR_FORMAT, "it needs a \"name\"");
    if (biome->solid && biome->spawn_side)
        return tw_fail(err, TW_ERR_FORMAT, "players cannot spawn in a solid biome");
    biome->name = tw_arena_strdup(arena, biome->name);
    return TW_OK;
}

tw_status tw_biomes_read(const json_t *rules, tw_arena *arena, tw_biomes *out, tw_error *err) {
    if (!rules) {
        *out = (tw_biomes){defaults, TW_COUNT(defaults)};
        return TW_OK;
    }
    size_t count = json_array_size(rules), spawns = 0;
    if (count == 0 || count > TW_MAX_BIOMES)
        return tw_fail(err, TW_ERR_LIMIT, "generate.biomes has %zu rules; it takes 1 to %d", count,
                       TW_MAX_BIOMES);
    tw_biome *biomes = tw_arena_alloc(arena, count, sizeof *biomes);
    for (size_t i = 0; i < count; i++) {
        tw_status status = read_rule(json_array_get(rules, i), arena, &biomes[i], err);
        if (status == TW_OK && biomes[i].spawn_side && spawns++)
            status = tw_fail(err, TW_ERR_FORMAT, "only one rule may have \"spawn\"");
        if (status != TW_OK)
            return tw_fail(err, status, "generate.biomes, rule %zu: %s", i + 1, err->message);
    }
    *out = (tw_biomes){biomes, count};
    return TW_OK;
}
