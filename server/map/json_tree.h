/* Parses a map's JSON into plain values that know their lines. Nearly all of a large file is data,
 * such as tiles. That is only located, to be streamed once the keys that describe it have been
 * read: they may come after it. */
#pragma once
#include "base/arena.h"
#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    TW_JSON_NULL,
    TW_JSON_BOOL,
    TW_JSON_NUMBER,
    TW_JSON_STRING,
    TW_JSON_ARRAY,
    TW_JSON_OBJECT,
    TW_JSON_DATA_ARRAY,
    TW_JSON_DATA_STRING,
} tw_json_kind;

/* Where the bytes between the brackets or quotes of some data are. */
typedef struct {
    FILE *file;
    const char *path;
    int64_t start, end;
} tw_json_span;

typedef struct tw_json_value tw_json_value;
struct tw_json_value {
    const char *key;  /* "" outside an object. */
    const char *text; /* Of a string, or a number or boolean as it was written. Otherwise NULL. */
    tw_json_value *first, *next;
    union {
        double number;
        const tw_json_span *span; /* Of data. */
    };
    uint32_t line;
    tw_json_kind kind;
};

#define TW_EACH_VALUE(value, holder)                                                               \
    for (const tw_json_value *value = (holder) ? (holder)->first : NULL; value; value = value->next)

/* Where a format has its data: under one of the keys in `data`, in an object that only arrays and
 * the keys in `ways` lead to, and not in the root. Each list ends with NULL. */
typedef struct {
    const char *const *ways, *const *data;
} tw_json_format;

/* Reads `file` from its start. The values live in `arena`, and their data can be read while the
 * file is open. `path` is for messages. With no `format`, nothing is data. */
tw_status tw_json_tree_read(FILE *file, const char *path, const tw_json_format *format,
                            tw_arena *arena, const tw_json_value **root, tw_error *err);

/* The last member with that key, or NULL if there is none or it is null. `object` may be NULL. */
const tw_json_value *tw_json_member(const tw_json_value *object, const char *key);

static inline bool tw_json_is(const tw_json_value *value, tw_json_kind kind) {
    return value && value->kind == kind;
}

/* The items of a TW_JSON_DATA_ARRAY, one at a time. A file can have one of these open at once. */
typedef struct tw_json_items tw_json_items;

tw_json_items *tw_json_items_open(const tw_json_value *data);
void tw_json_items_close(tw_json_items *items);

/* The item lasts until the next call. After the last, and on failure, it is NULL. */
tw_status tw_json_items_next(tw_json_items *items, const tw_json_value **item, tw_error *err);
