#include "base/varint.h"

static size_t write_varint(uint8_t *out, uint64_t value) {
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) out[size++] = (uint8_t)(value | 0x80);
    out[size++] = (uint8_t)value;
    return size;
}

void tw_varint_add(tw_buffer *out, uint64_t value) {
    tw_vec_reserve(out, out->count + TW_VARINT_MAX_BYTES);
    out->count += write_varint(out->items + out->count, value);
}

void tw_varint_add_all(tw_buffer *out, const uint32_t *values, size_t count) {
    tw_vec_reserve(out, out->count + count * TW_VARINT_MAX_BYTES);
    uint8_t *end = out->items + out->count;
    for (size_t i = 0; i < count; i++) end += write_varint(end, values[i]);
    out->count = (size_t)(end - out->items);
}

size_t tw_varint_read(tw_bytes input, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < input.size && i < TW_VARINT_MAX_BYTES; i++) {
        *value |= (uint64_t)(input.data[i] & 0x7f) << (7 * i);
        if (input.data[i] < 0x80) return i + 1;
    }
    return 0;
}

size_t tw_varint_begin(tw_buffer *out) {
    tw_buffer_add(out, 1); /* Most lengths fit one byte; the rest make room afterwards. */
    return out->count;
}

void tw_varint_end(tw_buffer *out, size_t begun) {
    size_t size = out->count - begun, extra = 0;
    for (size_t rest = size >> 7; rest; rest >>= 7) extra++;
    if (extra) {
        tw_buffer_add(out, extra);
        memmove(out->items + begun + extra, out->items + begun, size);
    }
    write_varint(out->items + begun - 1, size);
}
