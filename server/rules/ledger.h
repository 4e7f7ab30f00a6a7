/* The rules' state as many small records, of which only those that have changed are saved again.
 *
 * No variable outlasts a call, so Lua can change a table only by coming down to it from `tw.state`
 * in the same call. Each large table is therefore watched, has a record for each entry, and notes
 * the keys that Lua has used; only those entries are looked at. A record's key is its path.
 *
 * That cannot be done if two records have a table in common. The state is then one record. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>
#include <lua.h>
#include <stdbool.h>

enum { TW_LEDGER_LARGE_ENTRIES = 64 };

/* What has been saved. Zeroed, nothing has. */
typedef struct {
    json_t *root;    /* A tree of records; see ledger.c. */
    json_t *orphans; /* Those that are not in the tree, by key. */
    bool whole;      /* The state is one record. */
} tw_ledger;

typedef struct {
    void *context;
    /* A value whose data is NULL means that the record is gone. Both are borrowed. */
    void (*put)(void *context, tw_bytes key, tw_bytes value);
} tw_record_sink;

typedef struct {
    tw_error fault;   /* As in tw_state_walk. */
    tw_error sharing; /* Unless "", the state has just become one record, and this says why. */
} tw_ledger_notes;

/* Pops the state, and gives the sink each record that is not as it was. */
void tw_ledger_collect(tw_ledger *ledger, lua_State *lua, tw_record_sink sink,
                       tw_ledger_notes *notes);

/* Notes a record that was saved before. All of them together make a dump for tw_state_restore. */
void tw_ledger_recall(tw_ledger *ledger, tw_bytes key, tw_bytes value);
void tw_ledger_join(const tw_ledger *ledger, tw_buffer *dump);

void tw_ledger_clear(tw_ledger *ledger);
