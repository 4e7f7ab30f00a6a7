#include "config/config.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config/keys.h"
#include "map/load.h"

#include <math.h>

void tw_config_init(tw_config *config) {
    for (tw_key key = 0; key < TW_KEY_COUNT; key++)
        config->values[key] =
            tw_allocated(json_loads(tw_key_rows[key].initial, JSON_DECODE_ANY, NULL));
}

void tw_config_copy(tw_config *copy, const tw_config *config) {
    for (tw_key key = 0; key < TW_KEY_COUNT; key++)
        copy->values[key] = json_incref(config->values[key]);
}

void tw_config_clear(tw_config *config) {
    for (tw_key key = 0; key < TW_KEY_COUNT; key++) json_decref(config->values[key]);
    *config = (tw_config){0};
}

tw_status tw_config_find(const char *name, tw_key *out, tw_error *err) {
    tw_suggestion suggestion = {.typed = name};
    for (tw_key key = 0; key < TW_KEY_COUNT; key++) {
        tw_suggestion_offer(&suggestion, tw_key_rows[key].name);
        if (strcmp(tw_key_rows[key].name, name) != 0) continue;
        *out = key;
        return TW_OK;
    }
    return tw_fail(err, TW_ERR_ARGUMENT, "unknown key \"%.64s\"; did you mean %s?", name,
                   suggestion.best);
}

static bool is_list(tw_key_type kind) {
    return kind >= TW_TAKES_INTEGERS;
}

static bool is_text(tw_key_type kind) {
    return kind == TW_TAKES_TEXT || kind == TW_TAKES_PATH || kind == TW_TAKES_TEXTS ||
           kind == TW_TAKES_PATHS;
}

static bool item_fits(const tw_key_row *key, const json_t *value) {
    if (key->choices && json_is_string(value)) {
        char quoted[64];
        tw_text_format(quoted, sizeof quoted, "`%s`", json_string_value(value));
        return !strpbrk(json_string_value(value), " `") && strstr(key->choices, quoted);
    }
    if (is_text(key->type)) return json_is_string(value);
    if (key->type == TW_TAKES_FLAG) return json_is_boolean(value);
    if (key->type == TW_TAKES_OBJECT || key->type == TW_TAKES_OBJECTS) return json_is_object(value);
    double number = json_number_value(value);
    return json_is_number(value) && number >= key->low && number <= key->high &&
           (key->type == TW_TAKES_NUMBER || key->type == TW_TAKES_SIZE || number == floor(number));
}

static bool fits(const tw_key_row *key, const json_t *value) {
    if (json_is_null(value)) return strcmp(key->initial, "null") == 0;
    if (!json_is_array(value)) return !is_list(key->type) && item_fits(key, value);
    bool all = is_list(key->type) || (key->type == TW_TAKES_SIZE && json_array_size(value) == 2);
    for (size_t i = 0; i < json_array_size(value); i++)
        all &= item_fits(key, json_array_get(value, i));
    return all;
}

static void describe(const tw_key_row *key, char *out, size_t room) {
    static const char *const names[] = {[TW_TAKES_INTEGER] = "a whole number",
                                        [TW_TAKES_NUMBER] = "a number",
                                        [TW_TAKES_SIZE] = "one or two numbers",
                                        [TW_TAKES_FLAG] = "true or false",
                                        [TW_TAKES_TEXT] = "text",
                                        [TW_TAKES_PATH] = "a path",
                                        [TW_TAKES_OBJECT] = "an object",
                                        [TW_TAKES_INTEGERS] = "a list of whole numbers",
                                        [TW_TAKES_TEXTS] = "a list of names",
                                        [TW_TAKES_PATHS] = "a list of paths",
                                        [TW_TAKES_OBJECTS] = "a list of objects"};
    if (key->high > key->low)
        tw_text_format(out, room, "%s from %.10g to %.10g", names[key->type], key->low, key->high);
    else
        tw_text_format(out, room, "%s", key->choices ? key->choices : names[key->type]);
}

tw_status tw_config_set(tw_config *config, tw_key key, json_t *value, tw_error *err) {
    /* One item stands for a list of one. */
    value = is_list(tw_key_rows[key].type) && !json_is_array(value) && !json_is_null(value)
                ? json_pack("[O]", value)
                : json_incref(value);
    if (fits(&tw_key_rows[key], value)) {
        json_decref(config->values[key]);
        config->values[key] = value;
        return TW_OK;
    }
    char expected[96],
        *given = tw_allocated(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    describe(&tw_key_rows[key], expected, sizeof expected);
    tw_error_set(err, (tw_place){0}, "%s must be %s, not %.64s", tw_key_rows[key].name, expected,
                 given);
    free(given);
    json_decref(value);
    return TW_ERR_ARGUMENT;
}

/* As JSON if it can be read so and is not wanted as text. NULL if it is not UTF-8. */
static json_t *parse_item(const tw_key_row *key, const char *text, size_t length) {
    json_t *value = is_text(key->type) ? NULL : json_loadb(text, length, JSON_DECODE_ANY, NULL);
    return value ? value : json_stringn(text, length);
}

static json_t *parse_list(const tw_key_row *key, const char *text) {
    json_t *list = json_array();
    for (const char *at = text; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        json_t *item = parse_item(key, at, length);
        json_array_append_new(list, item ? item : json_null());
        at += length;
    }
    return list;
}

tw_status tw_config_set_text(tw_config *config, tw_key key, const char *text, tw_error *err) {
    const tw_key_row *wanted = &tw_key_rows[key];
    bool several = is_list(wanted->type) || (wanted->type == TW_TAKES_SIZE && strchr(text, ','));
    json_t *value = several && *text == '[' ? json_loads(text, 0, NULL) : NULL;
    if (!value) value = several ? parse_list(wanted, text) : parse_item(wanted, text, strlen(text));
    if (!value) return tw_fail(err, TW_ERR_ARGUMENT, "%s is not UTF-8", wanted->name);
    tw_status status = tw_config_set(config, key, value, err);
    json_decref(value);
    return status;
}

typedef struct {
    tw_config *config;
    const char *path; /* NULL if the settings are for one map. */
    bool seen[TW_KEY_COUNT];
    tw_arena scratch;
} file_reader;

static void resolve_paths(file_reader *reader, json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        resolve_paths(reader, json_array_get(value, i));
    const char *path = json_string_value(value);
    if (path && *path && strcmp(path, "none") != 0 && !tw_map_is_generated(path) &&
        !strstr(path, "://"))
        json_string_set_nocheck(value, tw_file_resolve(&reader->scratch, reader->path, path));
}

static tw_status read_object(file_reader *reader, const char *prefix, json_t *object,
                             tw_error *err) {
    const char *part;
    json_t *value;
    json_object_foreach (object, part, value) {
        char name[128];
        tw_text_format(name, sizeof name, "%s%s%s", prefix, *prefix ? "." : "", part);
        tw_key key = 0;
        tw_status status = tw_config_find(name, &key, err);
        /* `http` is both a key and the start of others. */
        if (json_is_object(value) && (status != TW_OK || key == TW_KEY_HTTP)) {
            TW_TRY(read_object(reader, name, value, err));
            continue;
        }
        TW_TRY(status);
        if (reader->seen[key]) return tw_fail(err, TW_ERR_ARGUMENT, "%s is set twice", name);
        reader->seen[key] = true;
        if (!reader->path && !tw_key_rows[key].per_map)
            return tw_fail(err, TW_ERR_ARGUMENT, "%s cannot differ from map to map", name);
        if (tw_key_rows[key].type == TW_TAKES_PATH || tw_key_rows[key].type == TW_TAKES_PATHS)
            resolve_paths(reader, value);
        TW_TRY(tw_config_set(reader->config, key, value, err));
    }
    return TW_OK;
}

tw_status tw_config_read(tw_config *config, const char *path, tw_error *err) {
    json_t *root;
    TW_TRY(tw_json_read(path, 1 << 20, JSON_REJECT_DUPLICATES, &root, err));
    file_reader reader = {.config = config, .path = path};
    tw_status status = json_is_object(root)
                           ? read_object(&reader, "", root, err)
                           : tw_fail(err, TW_ERR_FORMAT, "expected an object of settings");
    json_decref(root);
    tw_arena_clear(&reader.scratch);
    if (status == TW_OK) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, ((tw_place){path, 0}), "%s", err->message);
}

tw_status tw_config_override(tw_config *config, json_t *settings, tw_error *err) {
    if (settings && !json_is_null(settings) && !json_is_object(settings))
        return tw_fail(err, TW_ERR_ARGUMENT, "expected an object of settings");
    file_reader reader = {.config = config};
    tw_status status = read_object(&reader, "", settings, err);
    tw_arena_clear(&reader.scratch);
    return status;
}

const char *tw_config_name(tw_key key) {
    return tw_key_rows[key].name;
}

bool tw_config_is_live(tw_key key) {
    return tw_key_rows[key].live;
}

bool tw_config_is_per_map(tw_key key) {
    return tw_key_rows[key].per_map;
}

double tw_config_number(const tw_config *config, tw_key key) {
    return json_number_value(config->values[key]);
}

uint32_t tw_config_count(const tw_config *config, tw_key key) {
    return (uint32_t)tw_config_number(config, key);
}

bool tw_config_flag(const tw_config *config, tw_key key) {
    return json_is_true(config->values[key]);
}

const char *tw_config_text(const tw_config *config, tw_key key) {
    return json_string_value(config->values[key]);
}

double tw_config_side(const tw_config *config, tw_key key, size_t axis) {
    const json_t *value = config->values[key];
    return json_number_value(json_is_array(value) ? json_array_get(value, axis) : value);
}

void tw_config_print_reference(FILE *out) {
    fputs("| Key | Default | Takes | Meaning |\n| --- | --- | --- | --- |\n", out);
    for (const tw_key_row *key = tw_key_rows; key < tw_key_rows + TW_KEY_COUNT; key++) {
        char takes[96];
        describe(key, takes, sizeof takes);
        fprintf(out, "| `%s` | `%s` | %s | %s%s |\n", key->name, key->initial, takes, key->summary,
                key->live      ? " (Live.)"
                : key->per_map ? " (Per map.)"
                               : "");
    }
}
