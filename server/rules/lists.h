/* Lua's `table` library, with its work charged, and the same results on every run. */
#pragma once
#include <lua.h>

/* Pushes the library. */
void tw_lists_open(lua_State *lua);
