/* The table of settings: each key's type, range, default and description. */
#pragma once
#include "config/config.h"

typedef enum {
    TW_TAKES_INTEGER,
    TW_TAKES_NUMBER,
    TW_TAKES_SIZE,
    TW_TAKES_FLAG,
    TW_TAKES_TEXT,
    TW_TAKES_PATH,
    TW_TAKES_OBJECT,
    TW_TAKES_INTEGERS,
    TW_TAKES_TEXTS,
    TW_TAKES_PATHS,
    TW_TAKES_OBJECTS
} tw_key_type;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a row reads best.
typedef struct {
    const char *name;
    tw_key_type type;
    const char *initial; /* As JSON. */
    double low, high;
    const char *summary;
    bool live, per_map;
    const char *choices; /* For text: all that it may be, each between backquotes. */
} tw_key_row;

extern const tw_key_row tw_key_rows[TW_KEY_COUNT];
