/* Lua's tables, made to behave alike however they were built, and to stay constant on demand. */
#pragma once
#include "base/buffer.h"
#include "rules/vm.h"

/* Like `#`: it obeys __len, and otherwise finds a border that depends only on the keys. */
lua_Integer tw_tables_length(lua_State *lua, int index);

/* Where a key stands: booleans come first, then numbers, then strings by their bytes. */
typedef struct {
    int type;
    const char *text; /* Lasts as long as the key. */
    size_t length;
    double number;
    lua_Integer integer; /* Tells apart those that round to one double. */
} tw_key_order;

/* False for a table or function, which has no place in that order. */
bool tw_tables_read_key(lua_State *lua, int index, tw_key_order *out);

/* For qsort, of anything that starts with a tw_key_order. */
int tw_tables_compare_keys(const void *left, const void *right);

/* Pushes a list of a table's keys in order, and returns how many; or -1, if one has no place. */
lua_Integer tw_tables_push_keys(lua_State *lua, int index);

/* Makes any write to a table an error, which calls it `name`. Its entries move to another. */
void tw_tables_freeze(lua_State *lua, int index, const char *name);

/* Has a table note each key under which Lua writes, or reads a table, in a way that Lua cannot tell
 * and is not charged for. Its entries move to another. False if it has a metatable. */
bool tw_tables_watch(lua_State *lua, int index);
bool tw_tables_is_watched(lua_State *lua, int index);

/* Does nothing unless it is watched. */
void tw_tables_unwatch(lua_State *lua, int index);

/* Pushes a table of the keys that a watched one has noted since the last call. Returns whether that
 * call had the same `label`. */
bool tw_tables_push_touched(lua_State *lua, int index, tw_bytes label);

/* Pushes the same table, and leaves the keys noted. False, pushing nothing, unless the value is
 * watched and that call last had this `label`. */
bool tw_tables_peek_touched(lua_State *lua, int index, tw_bytes label);

/* Leaves it with no entry and no metatable. The index may not be relative. */
void tw_tables_empty(lua_State *lua, int index);

/* Moves all that the table at `from` holds, and its watch, to the empty one at `to`. Neither index
 * may be relative. */
void tw_tables_take_over(lua_State *lua, int to, int from);

/* Pushes the table that has this one's entries, and returns whether this one is frozen. */
bool tw_tables_push_entries(lua_State *lua, int index);

/* Pushes the metatable that Lua code gave a value, if it gave one. */
bool tw_tables_push_metatable(lua_State *lua, int index);

/* Pushes a path such as `state.scores[7]`, from a path and the key at `index`. */
const char *tw_tables_push_path(lua_State *lua, const char *path, int index);

/* Sets the globals `pairs`, `next`, `rawget`, `rawset` and `rawlen`, and defines `#`. */
void tw_tables_open(lua_State *lua);
