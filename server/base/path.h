/* Paths as text. Like Tiled, these do not follow links, so the files need not exist. */
#pragma once
#include "base/arena.h"

#include <stdbool.h>

/* `path` from the root, with no "." or ".." in it and no slash at its end. The root is "". */
char *tw_path_absolute(tw_arena *arena, const char *path);

/* How the file at `holder` would refer to `path`. */
char *tw_path_from(tw_arena *arena, const char *holder, const char *path);

/* Ignores letter case. */
bool tw_path_ends_with(const char *path, const char *ending);
