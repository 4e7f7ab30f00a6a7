/* The numbers and lengths of protobuf's encoding, for what is spliced or described without a
 * schema.
 */
#pragma once
#include "base/buffer.h"

enum { TW_VARINT_MAX_BYTES = 10 };

/* The low three bits of a field's key. */
enum { TW_VARINT_FIELD = 0, TW_DELIMITED_FIELD = 2 };

void tw_varint_add(tw_buffer *out, uint64_t value);
void tw_varint_add_all(tw_buffer *out, const uint32_t *values, size_t count);

/* Reads the number at the start of `input` and returns its size: 0 if it is cut off or too long. */
size_t tw_varint_read(tw_bytes input, uint64_t *value);

/* Puts their length before the bytes that are added between these two calls. */
size_t tw_varint_begin(tw_buffer *out);
void tw_varint_end(tw_buffer *out, size_t begun);
