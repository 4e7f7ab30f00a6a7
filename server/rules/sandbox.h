/* The part of Lua's library that rules may use. Nothing in it reaches outside the interpreter, runs
 * uncounted, or shows what differs from run to run. */
#pragma once
#include "rules/script.h"

/* Gives the interpreter new globals, and strings a new metatable, which functions that it has
 * already then share. `script`, which `require` reads from, must last while any of these run. */
void tw_sandbox_open(lua_State *lua, tw_script *script);
