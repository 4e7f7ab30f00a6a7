/* Parses a Tiled JSON file into plain values that know their lines. The `data` of layers and
 * chunks is nearly all of a large file, so it is only located, to be streamed once the keys that
 * describe it have been read: they may come after it. */
#pragma once
#include "base/arena.h"
#include "base/error.h"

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

typedef struct tw_json_value tw_json_value;
struct tw_json_value {
    const char *key;  /* "" outside an object. */
    const char *text; /* Of a string, or a number or boolean as it was written. Otherwise NULL. */
    tw_json_value *first, *next;
    const struct tw_json_span {
        int64_t start, end;
    } * span; /* Of data: where the bytes between its brackets or quotes are in the file. */
    uint32_t line;
    tw_json_kind kind;
};

#define TW_EACH_VALUE(value, holder)                                                               \
    for (const tw_json_value *value = (holder) ? (holder)->first : NULL; value; value = value->next)

/* Reads `file` from its start. The values live in `arena`. `path` is for messages. */
tw_status tw_json_tree_read(FILE *file, const char *path, tw_arena *arena,
                            const tw_json_value **root, tw_error *err);

/* The last member with that key, or NULL if there is none or it is null. `object` may be NULL. */
const tw_json_value *tw_json_member(const tw_json_value *object, const char *key);
