/* Writes a large JSON value a part at a time, since that costs more than making it and must not
 * hold up a tick. What comes out is the value as it was, since the game changes no JSON in place.
 */
#pragma once
#include "base/buffer.h"

#include <jansson.h>
#include <stdbool.h>

/* Zeroed, it is idle. */
typedef TW_VEC(struct tw_writer_level) tw_writer;

void tw_writer_clear(tw_writer *writer);

/* Appends any value at once. */
void tw_write_json(const json_t *value, tw_buffer *out);

/* Whether it is an array or object with many members, or an object that has such a member. */
bool tw_writer_is_needed(const json_t *value);

/* Takes over an array or object, and appends its start. */
void tw_writer_start(tw_writer *writer, json_t *value, tw_buffer *out);

static inline bool tw_writer_is_busy(const tw_writer *writer) {
    return writer->count > 0;
}

/* Appends some more. It must be busy. */
void tw_writer_continue(tw_writer *writer, tw_buffer *out);
