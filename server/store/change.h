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

struct tw_commit {
    tw_arena arena;
    TW_VEC(tw_change) changes;
    size_t size_bytes;
    /* Built by the first tw_commit_find, and never read by the store's thread. */
    bool indexed;
    TW_VEC(const tw_change *) by_id, drops;
};

/* The last change that bears on a record, or NULL. Nothing may be added to the commit after. */
const tw_change *tw_commit_find(tw_commit *commit, tw_record_id id);
