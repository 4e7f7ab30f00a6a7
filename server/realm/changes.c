#include "realm/changes.h"

void tw_changes_clear(tw_changes *changes) {
    for (tw_fact_kind kind = 0; kind < TW_FACT_POST; kind++) tw_table_clear(&changes->keys[kind]);
    json_decref(changes->posts);
    changes->posts = NULL;
}

void tw_changes_note(tw_changes *changes, tw_fact_kind kind, uint64_t key, uint32_t number) {
    if (changes->is_kept) tw_table_put_number(&changes->keys[kind], key, number + 1);
}

void tw_changes_post(tw_changes *changes, json_t *post) {
    if (changes->is_kept && !changes->posts) changes->posts = json_array();
    json_array_append_new(changes->posts, post);
}
