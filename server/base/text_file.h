/* Files that people write. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

/* Reads a file into `out`, which must be empty, less the byte order mark that editors on Windows
 * start it with. It fails as tw_file_read does, and with TW_ERR_FORMAT if there is a zero byte. The
 * caller clears `out` either way. */
tw_status tw_text_file_read(const char *path, size_t limit_bytes, tw_buffer *out, tw_error *err);
