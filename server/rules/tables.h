/* Lua's tables, made to behave alike however they were built, and to stay constant on demand. */
#pragma once
#include "rules/vm.h"

/* Like `#`: it obeys __len, and otherwise finds a border that depends only on the keys. */
lua_Integer tw_tables_length(lua_State *lua, int index);

/* The same for a table, with no metamethod. */
lua_Integer tw_tables_border(lua_State *lua, int index);

/* Pushes a list of a table's keys, and returns how many: booleans, then numbers, then strings by
 * their bytes. Keys of other types have no such order; with one, it pushes that and returns -1. */
lua_Integer tw_tables_push_keys(lua_State *lua, int index);

/* Makes any write to a table an error, which calls it `name`. Its entries move to another. */
void tw_tables_freeze(lua_State *lua, int index, const char *name);

/* Pushes the table that has this one's entries, and returns whether this one is frozen. */
bool tw_tables_push_entries(lua_State *lua, int index);

/* Pushes the metatable that Lua code gave a value, if it gave one. */
bool tw_tables_push_metatable(lua_State *lua, int index);

/* Pushes a path such as `state.scores[7]`, from a path and the key at `index`. */
const char *tw_tables_push_path(lua_State *lua, const char *path, int index);

/* Sets the globals `pairs`, `next`, `rawget`, `rawset` and `rawlen`, and defines `#`. */
void tw_tables_open(lua_State *lua);
