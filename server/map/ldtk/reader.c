#include "map/ldtk/reader.h"

#include "base/file.h"

#include <math.h>
#include <stdarg.h>
#include <sys/stat.h>

void tw_ldtk_fail(tw_ldtk *r, tw_status status, const char *format, ...) {
    if (r->status != TW_OK) return;
    tw_error *err = r->err;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    if (r->part && *r->part) tw_error_set(err, (tw_place){0}, "\"%s\": %s", r->part, err->message);
    if (r->level) tw_error_set(err, (tw_place){0}, "level \"%s\": %s", r->level, err->message);
    r->status = tw_fail_at(err, status, r->place, "%s", err->message);
}

static tw_status parse(FILE *file, const char *path, tw_arena *arena, const tw_json_value **root,
                       tw_error *err) {
    struct stat info;
    if (fstat(fileno(file), &info) == 0 && info.st_size > TW_LDTK_MAX_BYTES)
        return tw_fail_at(err, TW_ERR_LIMIT, ((tw_place){path, 0}),
                          "is longer than the limit of %d bytes", TW_LDTK_MAX_BYTES);
    const tw_json_format format = {
        .ways = (const char *[]){"worlds", "levels", "layerInstances", NULL},
        .data = (const char *[]){"intGridCsv", "intGrid", "autoLayerTiles", "gridTiles",
                                 "entityInstances", NULL}};
    return tw_json_tree_read(file, path, &format, arena, root, err);
}

const tw_json_value *tw_ldtk_open(tw_ldtk *r, const char *path, tw_arena *arena, FILE **file) {
    const tw_json_value *root = NULL;
    tw_error problem;
    tw_status status = tw_file_open(path, file, &problem);
    if (status == TW_OK && (status = parse(*file, path, arena, &root, &problem)) != TW_OK)
        fclose(*file);
    if (status == TW_OK) {
        r->place = (tw_place){path, root->line};
    } else if (r->level) {
        tw_ldtk_fail(r, status, "%s", problem.message);
    } else {
        r->status = status;
        *r->err = problem;
    }
    return root;
}

/* Returns `value`, which may be NULL. */
static const tw_json_value *look_at(tw_ldtk *r, const tw_json_value *value) {
    if (value) r->place.line = value->line;
    return value;
}

static const tw_json_value *member(tw_ldtk *r, const tw_json_value *object, const char *key) {
    return look_at(r, tw_json_member(look_at(r, object), key));
}

static const tw_json_value *next_datum(tw_ldtk *r) {
    r->datum = NULL;
    if (r->status == TW_OK) r->status = tw_json_items_next(r->data, &r->datum, r->err);
    if (!r->datum) {
        tw_json_items_close(r->data);
        r->data = NULL;
    }
    return look_at(r, r->datum);
}

const tw_json_value *tw_ldtk_first(tw_ldtk *r, const tw_json_value *object, const char *key) {
    const tw_json_value *array = member(r, object, key);
    if (!array || r->status != TW_OK) return NULL;
    if (array->kind == TW_JSON_ARRAY) return look_at(r, array->first);
    if (array->kind == TW_JSON_DATA_ARRAY) {
        r->data = tw_json_items_open(array);
        return next_datum(r);
    }
    tw_ldtk_fail(r, TW_ERR_FORMAT, "%s must be an array", key);
    return NULL;
}

const tw_json_value *tw_ldtk_next(tw_ldtk *r, const tw_json_value *item) {
    if (item == r->datum) return next_datum(r);
    return r->status == TW_OK ? look_at(r, item->next) : NULL;
}

const char *tw_ldtk_peek(const tw_json_value *object, const char *key) {
    const tw_json_value *value = tw_json_member(object, key);
    return tw_json_is(value, TW_JSON_STRING) ? value->text : "";
}

const char *tw_ldtk_text(tw_ldtk *r, const tw_json_value *object, const char *key) {
    const tw_json_value *value = member(r, object, key);
    if (tw_json_is(value, TW_JSON_STRING)) return tw_arena_strdup(&r->map->arena, value->text);
    if (value) tw_ldtk_fail(r, TW_ERR_FORMAT, "%s must be text", key);
    return "";
}

static double number_within(tw_ldtk *r, const tw_json_value *value, const char *key, double low,
                            double high) {
    if (tw_json_is(value, TW_JSON_NUMBER) && value->number >= low && value->number <= high)
        return value->number;
    tw_ldtk_fail(r, TW_ERR_FORMAT, "%s needs a number from %.0f to %.0f", key, low, high);
    return TW_CLAMP(0, low, high);
}

static double coordinate(tw_ldtk *r, const tw_json_value *value, const char *key) {
    return number_within(r, value, key, -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX);
}

double tw_ldtk_number(tw_ldtk *r, const tw_json_value *object, const char *key, double fallback) {
    const tw_json_value *value = member(r, object, key);
    return value ? coordinate(r, value, key) : fallback;
}

int32_t tw_ldtk_int(tw_ldtk *r, const tw_json_value *object, const char *key, int32_t low,
                    int32_t high) {
    const tw_json_value *value = member(r, object, key);
    if (low <= 0 && !value) return 0;
    double number = number_within(r, value, key, low, high);
    if (number != floor(number)) tw_ldtk_fail(r, TW_ERR_FORMAT, "%s must be a whole number", key);
    return (int32_t)number;
}

tw_point tw_ldtk_point(tw_ldtk *r, const tw_json_value *object, const char *x_key,
                       const char *y_key) {
    int32_t x = tw_ldtk_int(r, object, x_key, -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX);
    return (tw_point){x, tw_ldtk_int(r, object, y_key, -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX)};
}

tw_pixels tw_ldtk_pair(tw_ldtk *r, const tw_json_value *object, const char *key) {
    const tw_json_value *x = tw_ldtk_first(r, object, key);
    return (tw_pixels){coordinate(r, x, key), coordinate(r, x ? x->next : NULL, key)};
}

uint64_t tw_ldtk_uid(tw_ldtk *r, const tw_json_value *object, const char *key) {
    return (uint32_t)tw_ldtk_int(r, object, key, INT32_MIN, INT32_MAX);
}

tw_image tw_ldtk_image(tw_ldtk *r, const tw_json_value *object, const char *key) {
    tw_image image = TW_IMAGE_NONE;
    const char *reference = tw_ldtk_text(r, object, key);
    if (*reference) image.path = tw_file_resolve(&r->map->arena, r->map->path, reference);
    return image;
}
