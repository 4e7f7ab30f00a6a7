/* Changes to a store, gathered in memory. They are applied in order, and all or none. */
#pragma once
#include "base/buffer.h"

#include <stdbool.h>

/* What a record is filed under. */
typedef struct {
    const char *scope; /* A map's name, or "" for the realm. */
    const char *kind;  /* Such as "entity". */
    tw_bytes key;      /* Any bytes, or none. Keys sort as memcmp has them. */
} tw_record_id;

/* Writes `number` so that keys sort as numbers do. The key borrows `room`. */
tw_bytes tw_key_of_number(uint64_t number, uint8_t room[static 8]);
bool tw_key_to_number(tw_bytes key, uint64_t *out);

static inline tw_bytes tw_key_of_text(const char *text) {
    return (tw_bytes){(const uint8_t *)text, strlen(text)};
}

typedef struct tw_commit tw_commit;

tw_commit *tw_commit_create(void);
void tw_commit_destroy(tw_commit *commit);

/* Each copies its arguments. Deleting what is not there does nothing. */
void tw_commit_put(tw_commit *commit, tw_record_id id, tw_bytes value);
void tw_commit_delete(tw_commit *commit, tw_record_id id);

/* Deletes a scope's records of one kind, or all of them if `kind` is NULL. */
void tw_commit_drop(tw_commit *commit, const char *scope, const char *kind);

void tw_commit_add_event(tw_commit *commit, uint64_t seq, const char *text);

/* Deletes the events up to and including number `seq`. */
void tw_commit_drop_events(tw_commit *commit, uint64_t seq);

/* About how much it holds; 0 if it has no changes. */
size_t tw_commit_size_bytes(const tw_commit *commit);
