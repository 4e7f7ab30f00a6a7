/* Checked access to LDtk's JSON. The first failure sticks, and later calls still return values
 * within their bounds, so callers need only look at `status` where they would go on for long. */
#pragma once
#include "map/map.h"

#include <jansson.h>

enum {
    TW_LDTK_MAX_BYTES = 1 << 27, /* Of one file. */
    TW_LDTK_MAX_PX = 1 << 24,    /* Of any position or size. */
    TW_LDTK_MAX_GRID_PX = 1 << 12,
};

typedef struct {
    tw_map *map;
    tw_arena scratch; /* Lasts until the project has been read. */
    /* Where the reader is, for messages: a parsed tree has no lines. Only `file` is never NULL. */
    const char *file, *level, *part;
    tw_status status;
    tw_error *err;
} tw_ldtk;

__attribute__((format(printf, 3, 4))) void tw_ldtk_fail(tw_ldtk *r, tw_status status,
                                                        const char *format, ...);

/* Visits the items of an array until something fails. A missing array has none. */
#define TW_LDTK_EACH(r, item, object, key)                                                         \
    for (tw_ldtk_items item##_left = {tw_ldtk_array(r, object, key), 0};                           \
         (r)->status == TW_OK &&                                                                   \
         ((item) = json_array_get(item##_left.array, item##_left.next++));)

typedef struct {
    const json_t *array;
    size_t next;
} tw_ldtk_items;

/* Whether the member is there and not null. */
bool tw_ldtk_has(const json_t *object, const char *key);

/* Each of these fails on a value of another type. Text belongs to the map, and is "" if missing. */
const json_t *tw_ldtk_array(tw_ldtk *r, const json_t *object, const char *key);
const char *tw_ldtk_text(tw_ldtk *r, const json_t *object, const char *key);
double tw_ldtk_number(tw_ldtk *r, const json_t *object, const char *key, double fallback);

/* A whole number from `low` to `high`. A missing one counts as 0. */
int32_t tw_ldtk_int(tw_ldtk *r, const json_t *object, const char *key, int32_t low, int32_t high);

/* Two members, or a member with two items, within TW_LDTK_MAX_PX of 0. */
tw_point tw_ldtk_point(tw_ldtk *r, const json_t *object, const char *x_key, const char *y_key);
tw_pixels tw_ldtk_pair(tw_ldtk *r, const json_t *object, const char *key);

/* The key under which a table keeps the definition that this member refers to. */
uint64_t tw_ldtk_uid(tw_ldtk *r, const json_t *object, const char *key);

/* The image that a member names. Its paths start from the project's folder. */
tw_image tw_ldtk_image(tw_ldtk *r, const json_t *object, const char *key);
