/* Changes to a store, gathered in memory. They are applied in order, and all or none. */
#pragma once
#include "store/sql.h"

/* What a record is filed under. */
typedef struct {
    const char *scope; /* A map's name, or "" for the realm. */
    const char *kind;  /* Such as "entity". */
    tw_bytes key;      /* Any bytes, or none. Keys sort as memcmp has their first 1,024. */
} tw_record_id;

/* Writes `number` so that keys sort as numbers do. The key borrows `room`. */
tw_bytes tw_key_of_number(uint64_t number, uint8_t room[static 8]);
bool tw_key_to_number(tw_bytes key, uint64_t *out);

int tw_key_compare(tw_bytes a, tw_bytes b);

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

/* Further statements in a commit's transaction, which are run on the store's thread. A commit that
 * is tried again runs them again, unless it turns out to have been written. So they take effect
 * once, and whatever they leave in `context` is from the attempt that did. */
typedef struct {
    /* Before the changes, or after them, or after all else. Steps of one stage run in the order of
     * adding. Let the last only tw_database_send: they then travel with the COMMIT, and hold their
     * locks for no round trip. */
    enum { TW_STEP_FIRST, TW_STEP_AFTER, TW_STEP_LAST } stage;
    /* Any failure undoes the commit. TW_ERR_BLOCKED fences the store: see tw_store_state. */
    tw_status (*run)(tw_database *database, void *context, tw_error *err);
    /* Optional. Called as the commit is destroyed: by the tw_store_poll that learns that it was
     * written, or else when it is abandoned, in which case it may have been written even so. It
     * must not submit a commit. */
    void (*finish)(void *context, bool written);
    void *context; /* The store's thread's from the commit's submission until `finish`. */
    bool is_guard; /* A commit that has nothing but guards is not written, and runs none. */
} tw_step;

void tw_commit_add_step(tw_commit *commit, tw_step step);

/* About how much it holds; 0 if it has no changes, and no steps but guards. */
size_t tw_commit_size_bytes(const tw_commit *commit);
