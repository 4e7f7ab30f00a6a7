/* Streams zlib, gzip or zstd data, in pieces of any size and in bounded memory. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

typedef struct tw_decompressor tw_decompressor;

/* NULL unless `method` is "zlib", "gzip" or "zstd". */
tw_decompressor *tw_decompressor_create(const char *method);
void tw_decompressor_destroy(tw_decompressor *stream);

/* Takes bytes from the front of `input` and writes *size of them to `out`. Call it again until the
 * input is used up and there is room to spare. A message says what the data's owner "has". */
tw_status tw_decompressor_run(tw_decompressor *stream, tw_bytes *input, uint8_t *out, size_t room,
                              size_t *size, tw_error *err);

/* Whether the data so far is complete, with its checksum verified. */
bool tw_decompressor_has_ended(const tw_decompressor *stream);
