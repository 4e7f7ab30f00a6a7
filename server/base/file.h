/* Files that users name. */
#pragma once
#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

#include <stdio.h>

/* Opens a regular file for reading. Anything else is refused, since a pipe or device named in a
 * map could block for ever. */
tw_status tw_file_open(const char *path, FILE **out, tw_error *err);

/* Appends a whole file to `out`. Fails with TW_ERR_LIMIT if it is longer than `limit_bytes`. */
tw_status tw_file_read(const char *path, size_t limit_bytes, tw_buffer *out, tw_error *err);

/* The path that `reference` means when it stands in the file at `holder`. */
char *tw_file_resolve(tw_arena *arena, const char *holder, const char *reference);

/* A file's name without its folder or ending. */
char *tw_file_stem(tw_arena *arena, const char *path);
