/* The inside of a commit, for the store's own files. */
#pragma once
#include "base/arena.h"
#include "store/commit.h"

typedef enum { TW_PUT, TW_DELETE, TW_DROP, TW_ADD_EVENT, TW_DROP_EVENTS } tw_change_type;

typedef struct {
    tw_change_type type;
    tw_record_id id;
    tw_bytes value;
    uint64_t seq;
} tw_change;

typedef TW_VEC(const tw_change *) tw_change_list;

typedef struct {
    tw_change_list by_id, drops;
} tw_change_index;

struct tw_commit {
    tw_arena arena;
    TW_VEC(tw_change) changes;
    TW_VEC(tw_step) steps;
    size_t size_bytes;
    bool written;
    /* Built by the first tw_commit_find, and never read by the store's thread. */
    bool indexed;
    tw_change_index index;
};

/* The last change that bears on a record, or NULL. Nothing may be added to the commit after. */
const tw_change *tw_commit_find(tw_commit *commit, tw_record_id id);

/* The commit's changes, but for those that a later one undoes. So drops may be applied first, and
 * the rest in any order. Puts and deletes are in the order of their ids. Clear the result. */
tw_change_list tw_commit_outcome(const tw_commit *commit);

tw_status tw_commit_run_steps(const tw_commit *commit, unsigned stage, tw_database *database,
                              tw_error *err);
