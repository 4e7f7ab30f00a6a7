#include "c/notes.h"

#include "checksum.h"

void tw_notes_clear(tw_notes *notes) {
    size_t cursor = 0;
    for (char *text; (text = tw_table_next(&notes->texts, &cursor));) free(text);
    tw_table_clear(&notes->texts);
}

void tw_notes_set(tw_notes *notes, uint64_t id, const char *text) {
    free(tw_table_get(&notes->texts, id));
    if (*text)
        tw_table_put(&notes->texts, id, tw_strdup(text));
    else
        tw_table_remove(&notes->texts, id);
}

void tw_notes_take(tw_notes *notes, Tileward__Note *const *changes, size_t count) {
    for (size_t i = 0; i < count; i++) tw_notes_set(notes, changes[i]->entity, changes[i]->fields);
}

const char *tw_notes_get(const tw_notes *notes, uint64_t id) {
    return tw_table_get(&notes->texts, id);
}

uint32_t tw_notes_checksum(const tw_notes *notes) {
    uint32_t sum = 0;
    size_t cursor = 0;
    for (const char *text; (text = tw_table_next(&notes->texts, &cursor));)
        sum = tw_checksum_note(sum, notes->texts.rows[cursor - 1].key, text);
    return sum;
}
