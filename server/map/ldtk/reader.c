#include "map/ldtk/reader.h"

#include "base/file.h"

#include <math.h>
#include <stdarg.h>

void tw_ldtk_fail(tw_ldtk *r, tw_status status, const char *format, ...) {
    if (r->status != TW_OK) return;
    tw_error *err = r->err;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    if (r->part) tw_error_set(err, (tw_place){0}, "\"%s\": %s", r->part, err->message);
    if (r->level) tw_error_set(err, (tw_place){0}, "level \"%s\": %s", r->level, err->message);
    r->status = tw_fail_at(err, status, ((tw_place){r->file, 0}), "%s", err->message);
}

bool tw_ldtk_has(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return value && !json_is_null(value);
}

const json_t *tw_ldtk_array(tw_ldtk *r, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    if (json_is_array(value)) return value;
    if (tw_ldtk_has(object, key)) tw_ldtk_fail(r, TW_ERR_FORMAT, "%s must be an array", key);
    return NULL;
}

const char *tw_ldtk_text(tw_ldtk *r, const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    if (text) return tw_arena_strdup(&r->map->arena, text);
    if (tw_ldtk_has(object, key)) tw_ldtk_fail(r, TW_ERR_FORMAT, "%s must be text", key);
    return "";
}

static double number_within(tw_ldtk *r, const json_t *value, const char *key, double low,
                            double high) {
    double number = json_number_value(value);
    if (json_is_number(value) && number >= low && number <= high) return number;
    tw_ldtk_fail(r, TW_ERR_FORMAT, "%s needs a number from %.0f to %.0f", key, low, high);
    return TW_CLAMP(0, low, high);
}

double tw_ldtk_number(tw_ldtk *r, const json_t *object, const char *key, double fallback) {
    if (!tw_ldtk_has(object, key)) return fallback;
    return number_within(r, json_object_get(object, key), key, -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX);
}

int32_t tw_ldtk_int(tw_ldtk *r, const json_t *object, const char *key, int32_t low, int32_t high) {
    if (low <= 0 && !tw_ldtk_has(object, key)) return 0;
    double number = number_within(r, json_object_get(object, key), key, low, high);
    if (number != floor(number)) tw_ldtk_fail(r, TW_ERR_FORMAT, "%s must be a whole number", key);
    return (int32_t)number;
}

tw_point tw_ldtk_point(tw_ldtk *r, const json_t *object, const char *x_key, const char *y_key) {
    int32_t x = tw_ldtk_int(r, object, x_key, -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX);
    return (tw_point){x, tw_ldtk_int(r, object, y_key, -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX)};
}

tw_pixels tw_ldtk_pair(tw_ldtk *r, const json_t *object, const char *key) {
    const json_t *pair = tw_ldtk_array(r, object, key);
    return (tw_pixels){
        number_within(r, json_array_get(pair, 0), key, -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX),
        number_within(r, json_array_get(pair, 1), key, -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX)};
}

uint64_t tw_ldtk_uid(tw_ldtk *r, const json_t *object, const char *key) {
    return (uint32_t)tw_ldtk_int(r, object, key, INT32_MIN, INT32_MAX);
}

tw_image tw_ldtk_image(tw_ldtk *r, const json_t *object, const char *key) {
    tw_image image = TW_IMAGE_NONE;
    const char *reference = tw_ldtk_text(r, object, key);
    if (*reference) image.path = tw_file_resolve(&r->map->arena, r->map->path, reference);
    return image;
}
