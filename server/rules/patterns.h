/* Lua's patterns, as its manual defines them. Lua's own matcher cannot be interrupted, and a short
 * pattern can keep it busy for years; this one charges for each step. */
#pragma once
#include <lua.h>

/* Sets `find`, `match`, `gmatch` and `gsub` in the table on top of the stack. */
void tw_patterns_open(lua_State *lua);
