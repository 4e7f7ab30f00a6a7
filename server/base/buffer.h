/* Growable bytes. A buffer is an array of vec.h, whose macros apply. */
#pragma once
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

typedef TW_VEC(uint8_t) tw_buffer;

/* Borrowed bytes. */
typedef struct {
    const uint8_t *data;
    size_t size;
} tw_bytes;

/* They last until the buffer next grows. */
static inline tw_bytes tw_buffer_bytes(const tw_buffer *buffer) {
    return (tw_bytes){buffer->items, buffer->count};
}

static inline bool tw_bytes_equal(tw_bytes a, tw_bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

/* Adds `size` bytes for the caller to fill. The pointer lasts until the buffer next grows. */
static inline uint8_t *tw_buffer_add(tw_buffer *buffer, size_t size) {
    tw_vec_reserve(buffer, buffer->count + size);
    buffer->count += size;
    return buffer->items + buffer->count - size;
}

static inline void tw_buffer_append(tw_buffer *buffer, const void *data, size_t size) {
    if (size) memcpy(tw_buffer_add(buffer, size), data, size);
}
