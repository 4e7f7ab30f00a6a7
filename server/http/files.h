/* Files as a browser gets them. */
#pragma once
#include "base/file.h"

#include <stdbool.h>

typedef struct {
    FILE *stream;
    uint64_t size_bytes;
    char tag[64]; /* Its ETag, with the quotes. */
} tw_http_file;

/* Opens a regular file. Fails with TW_ERR_BLOCKED if it is not in the folder `root` once links and
 * ".." have been followed. It may wait for the disk. */
tw_status tw_http_file_open(const char *root, const char *path, tw_http_file *out, tw_error *err);

/* The media type that a name's ending stands for. */
const char *tw_http_file_type(const char *path);
