/* The text of a game's rules: a file, and those that it requires. Each is read once and kept, so
 * that another interpreter can be built from the very same text. */
#pragma once
#include "base/archive.h"
#include "base/error.h"

#include <lua.h>
#include <stdbool.h>

enum { TW_SCRIPT_MAX_FILE_BYTES = 1 << 20, TW_SCRIPT_MAX_FILES = 256 };

typedef struct {
    char *name; /* Its path from the script's folder. */
    tw_buffer text;
} tw_script_file;

typedef struct {
    char *path;
    size_t folder_length; /* How much of `path` comes before the file's own name. */
    TW_VEC(tw_script_file) files;
    bool complete; /* It has loaded, so no other file is looked for. */
} tw_script;

/* Reads nothing yet. */
void tw_script_init(tw_script *script, const char *path);
void tw_script_copy(tw_script *copy, const tw_script *script);
void tw_script_clear(tw_script *script);

/* All its text. What is read is complete, and is to be cleared even after a problem. */
void tw_script_archive(tw_archive *archive, tw_script *script);

/* Pushes the file of that name as a function. Raises no Lua error.
 *
 * What Lua's `#` gives for a table with holes depends on how the table grew, which a restore
 * changes, and only a metatable on every table could alter that. So each `#` is compiled as
 * `true^`, which binds as tightly, and which the sandbox defines. */
tw_status tw_script_compile(tw_script *script, const char *name, lua_State *lua, tw_error *err);
