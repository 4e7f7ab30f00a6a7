/* Fields that are not for everyone, by entity. Zeroed, there are none. */
#pragma once
#include "base/table.h"
#include "wire.h"

typedef struct {
    tw_table texts;
} tw_notes;

void tw_notes_clear(tw_notes *notes);

void tw_notes_take(tw_notes *notes, Tileward__Note *const *changes, size_t count);

/* A JSON object, or NULL. */
const char *tw_notes_get(const tw_notes *notes, uint64_t entity);

uint32_t tw_notes_checksum(const tw_notes *notes);
