/* Checked access to LDtk's JSON. The first failure sticks, and later calls still return values
 * within their bounds, so callers need only look at `status` where they would go on for long. */
#pragma once
#include "map/json_tree.h"
#include "map/map.h"

enum {
    TW_LDTK_MAX_BYTES = 1 << 27, /* Of one file. */
    TW_LDTK_MAX_PX = 1 << 24,    /* Of any position or size. */
    TW_LDTK_MAX_GRID_PX = 1 << 12,
};

typedef struct {
    tw_map *map;
    tw_arena scratch; /* Lasts until the project has been read. */
    /* Where the reader is, for messages. The line is that of the value last asked for, or 0. */
    tw_place place;
    const char *level, *part; /* Or NULL. */
    tw_json_items *data;      /* The data that is being visited, and its latest item. */
    const tw_json_value *datum;
    tw_status status;
    tw_error *err;
} tw_ldtk;

__attribute__((format(printf, 3, 4))) void tw_ldtk_fail(tw_ldtk *r, tw_status status,
                                                        const char *format, ...);

/* Parses a project or a level's file, and moves the reader there. The caller closes `file`, unless
 * this fails and returns NULL. */
const tw_json_value *tw_ldtk_open(tw_ldtk *r, const char *path, tw_arena *arena, FILE **file);

/* Visits the items of an array until something fails. A missing array has none. The cells, tiles
 * and entities of a layer are read as they are visited, and each lasts only for its own turn. */
#define TW_LDTK_EACH(r, item, object, key)                                                         \
    for (const tw_json_value *item = tw_ldtk_first(r, object, key); item;                          \
         item = tw_ldtk_next(r, item))

const tw_json_value *tw_ldtk_first(tw_ldtk *r, const tw_json_value *object, const char *key);
const tw_json_value *tw_ldtk_next(tw_ldtk *r, const tw_json_value *item);

/* A member's text, where another type is no error: it is then "". It lasts as the object does. */
const char *tw_ldtk_peek(const tw_json_value *object, const char *key);

/* Each of these fails on a value of another type. Text belongs to the map, and is "" if missing. */
const char *tw_ldtk_text(tw_ldtk *r, const tw_json_value *object, const char *key);
double tw_ldtk_number(tw_ldtk *r, const tw_json_value *object, const char *key, double fallback);

/* A whole number from `low` to `high`. A missing one counts as 0. */
int32_t tw_ldtk_int(tw_ldtk *r, const tw_json_value *object, const char *key, int32_t low,
                    int32_t high);

/* Two members, or a member with two items, within TW_LDTK_MAX_PX of 0. */
tw_point tw_ldtk_point(tw_ldtk *r, const tw_json_value *object, const char *x_key,
                       const char *y_key);
tw_pixels tw_ldtk_pair(tw_ldtk *r, const tw_json_value *object, const char *key);

/* The key under which a table keeps the definition that this member refers to. */
uint64_t tw_ldtk_uid(tw_ldtk *r, const tw_json_value *object, const char *key);

/* The image that a member names. Its paths start from the project's folder. */
tw_image tw_ldtk_image(tw_ldtk *r, const tw_json_value *object, const char *key);
