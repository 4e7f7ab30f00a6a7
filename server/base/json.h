/* JSON, from files and into buffers. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>

/* Reads a whole file of at most `limit_bytes`, with jansson's decoding `flags`. The caller owns the
 * result. */
tw_status tw_json_read(const char *path, size_t limit_bytes, size_t flags, json_t **out,
                       tw_error *err);

/* A JSON string of `text`, made plain as tw_text_make_plain does. */
json_t *tw_json_plain(const char *text);

/* With jansson's encoding `flags`. */
void tw_json_append(tw_buffer *out, const json_t *value, size_t flags);
