/* The kinds of record that a game is saved as. A number keeps its meaning for ever; docs/saving.md
 * gives each one's key and contents. */
#pragma once

typedef enum {
    /* In the realm's scope, which is "". */
    TW_SAVED_CLOCK = 1,
    TW_SAVED_REALM = 2,
    TW_SAVED_GUILD = 3,
    TW_SAVED_BAN = 4,
    TW_SAVED_PLAYER = 5,
    TW_SAVED_INSTANCE = 6,
    TW_SAVED_LOADED_MAP = 7,

    /* In the scope of a map's name. */
    TW_SAVED_WORLD = 16,
    TW_SAVED_DEFINITION = 17,
    TW_SAVED_RULES = 18,
    TW_SAVED_ENTITY = 19,
    TW_SAVED_TIMER = 20,
    TW_SAVED_PRESENCE = 21,
    TW_SAVED_OBJECTS = 22,
    TW_SAVED_EDITS = 32, /* This and the next 15 are those of edits.h. */
} tw_saved_kind;
