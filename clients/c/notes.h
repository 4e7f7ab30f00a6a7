/* Texts by id, such as the fields that are not for everyone, by entity. Zeroed, there are none. */
#pragma once
#include "base/table.h"
#include "wire.h"

typedef struct {
    tw_table texts;
} tw_notes;

void tw_notes_clear(tw_notes *notes);

/* An empty text removes the note. */
void tw_notes_set(tw_notes *notes, uint64_t id, const char *text);
void tw_notes_take(tw_notes *notes, Tileward__Note *const *changes, size_t count);

/* NULL if there is none. */
const char *tw_notes_get(const tw_notes *notes, uint64_t id);

uint32_t tw_notes_checksum(const tw_notes *notes);
