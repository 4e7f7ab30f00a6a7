/* Whether a state is large, found out at a cost that does not grow with it. */
#pragma once
#include <lua.h>
#include <stddef.h>

/* Pops a value, and gives roughly the bytes of its dump. It stops counting once past `most`. A
 * table that is in two places counts twice. */
size_t tw_weight_of(lua_State *lua, size_t most);
