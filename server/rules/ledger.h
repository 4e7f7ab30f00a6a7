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

/* The state as it was last looked at. Zeroed, it has not been. */
typedef struct {
    json_t *root;    /* A tree of records; see ledger.c. */
    json_t *orphans; /* Those that are not in the tree, by key. */
    json_t *unsent;  /* By key, the values of those that have changed; null for one that is gone. */
    bool whole;      /* The state is one record. */
    /* It has met a constant, or what cannot last. Only a look at the whole state can clear this. */
    bool irregular;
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

/* Pops the state, and brings the records up to date. */
void tw_ledger_collect(tw_ledger *ledger, lua_State *lua, tw_ledger_notes *notes);

/* Gives the sink each record that has changed since the last call. */
void tw_ledger_send(tw_ledger *ledger, tw_record_sink sink);

/* Notes a record that was saved before. Call it before the first collection. */
void tw_ledger_recall(tw_ledger *ledger, tw_bytes key, tw_bytes value);

/* Appends those records, as a dump for tw_state_restore. */
void tw_ledger_join(const tw_ledger *ledger, tw_buffer *dump);

/* Replaces the state on top of the stack with the state as it was last collected, which must not
 * have been irregular. That is built from the entries that Lua has used since, and from the large
 * tables themselves, unless Lua has moved or dropped those. The old value is left in pieces. */
void tw_ledger_revert(const tw_ledger *ledger, lua_State *lua);

void tw_ledger_clear(tw_ledger *ledger);
